"""Files that have a layout: each is read as one text, and can be written again with edits."""
