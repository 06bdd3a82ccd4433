"""The exchange algorithm, on the objective of Faruqui and Dyer (2013)."""
