"""The frozen states of a Hugging Face encoder. Only network.py and products.py import torch."""
