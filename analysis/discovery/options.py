"""What a discovery run can be asked for. Light to import, for commands and forms."""

from dataclasses import dataclass
from pathlib import Path

METHODS = ("calibrated", "mitra", "mccarthy", "lau")
# Each source, with the methods that can work from it. The first is its default.
SOURCES = {"text": METHODS, "senses": ("mitra",), "thesaurus": ("mitra", "mccarthy"), "topics": ("lau",)}
MIN_COUNT = 20


@dataclass(frozen=True)
class Thresholds:
    """What a sense must pass to be specific to one corpus. Those of the paper's methods are the paper's."""

    gap: float = 0
    coherence: float = 0.35
    novelty: float = 0.8
    min_words: int = 10
    nps: float = 0.4
    other_nps: float = 0.1
    similarity: float = 0.35


@dataclass(frozen=True)
class Input:
    """One of the two corpora. With no name, it is called after its file."""

    path: Path
    name: str = ""
    years: tuple[int, int] | None = None
    thresholds: Thresholds = Thresholds()


@dataclass(frozen=True)
class Settings:
    source: str = "text"
    methods: tuple[str, ...] = ()
    period: str = ""
    seed: int = 0
    min_count: int = MIN_COUNT
    # The size of a word's graph, and the edges that each node starts.
    neighbours: int = 50
    edges: int = 20
    # The name of an information-content file. Without one it is counted from text, or else is ic-bnc.
    ic: str = ""
    false_alarms: bool = True
