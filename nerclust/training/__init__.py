"""The one function that trains, from documents and a recipe, and `train-ner`."""
