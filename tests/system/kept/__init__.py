"""Data folders of past versions, which every later version must open whole. Their answers are simulated."""

from pathlib import Path

FOLDER = Path(__file__).parent
EXPORTS = ("candidates", "items", "answers")
