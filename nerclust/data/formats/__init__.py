"""The file formats of documents. Each has a module here, and a line in `registry.FORMATS`.

`columns` and `labels` are not formats, but helpers that several formats share.
"""
