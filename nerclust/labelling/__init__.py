"""Choose what is most worth labelling."""
