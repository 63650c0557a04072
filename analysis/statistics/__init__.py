"""Shares, agreement and tests, all from one long table of answers."""
