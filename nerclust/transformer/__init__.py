"""The frozen states of a Hugging Face encoder. Only network.py loads torch."""
