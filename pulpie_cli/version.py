"""The version. It has its own module so that any layer can import it."""

__version__ = "0.2.0"
