"""Methods that find corpus-specific senses."""
