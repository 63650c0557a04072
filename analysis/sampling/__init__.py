"""Drawing samples and planning who judges what."""
