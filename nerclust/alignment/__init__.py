"""Word aligners, their links, and link counts."""
