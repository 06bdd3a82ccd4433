"""Data that ships with nerclust, installed as `nerclust.corpora`."""
