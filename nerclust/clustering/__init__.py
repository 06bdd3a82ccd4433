"""The objective of Faruqui and Dyer (2013) and the search for its minimum."""
