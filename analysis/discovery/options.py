"""What a discovery run can be asked for. Light to import, for commands and forms."""

METHODS = ("calibrated", "mitra", "mccarthy", "lau")
SOURCES = ("text", "senses", "thesaurus", "topics")
MIN_COUNT = 20
