"""Read and write documents. Each format has a module below, and a line in `registry.FORMATS`."""
