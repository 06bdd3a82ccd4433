"""The kinds of tagger that a name such as `rules:FILE` stands for.

Each module here is one kind, and is called as the part before the colon. Its `open_step` takes the
part after the colon, and the encoding of any text files.
"""
