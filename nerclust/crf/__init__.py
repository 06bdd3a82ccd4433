"""The CRF: its learners, its layers, its first pass over a document, and decoding."""
