"""Entity scores and significance tests."""
