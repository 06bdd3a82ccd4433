"""The package's version, which stored folders record."""

VERSION = "0.4.0"
