"""Learners: each turns numbered features into a model that decodes, and knows nothing of words."""
