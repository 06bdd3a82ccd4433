"""Large plain text and bitexts, as the clusterer, the aligner and the translator read them."""
