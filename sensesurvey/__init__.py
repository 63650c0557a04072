"""Settings, URLs and the console entry point."""

__version__ = "0.1.0"
