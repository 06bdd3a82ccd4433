"""The file formats of documents. Each has a module here, and a line in `registry.FORMATS`.

`columns`, `labels`, `records` and `offsets` are not formats, but helpers that several share.
"""
