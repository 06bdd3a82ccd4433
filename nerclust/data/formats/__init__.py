"""The file formats of documents. Each has a module here, and a line in `table.FORMATS`."""
