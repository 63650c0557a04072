from tests.analysis.discovery.corpora import invented

__all__ = ["invented"]
