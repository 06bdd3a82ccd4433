"""Replace the entities of confidential documents by placeholders."""
