"""Train, store and apply the CRF."""
