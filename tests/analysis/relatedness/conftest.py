from tests.analysis.wordnet.tiny import tiny_wordnet  # noqa: F401
