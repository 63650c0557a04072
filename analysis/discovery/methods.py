"""The methods by name. Each finds, among some words, the senses that one side has and the other lacks."""

from analysis.discovery import calibrated, lau, mccarthy, mitra
from analysis.discovery.findings import Finding
from analysis.discovery.sides import Side

FINDERS = {"calibrated": calibrated.find, "mitra": mitra.find, "mccarthy": mccarthy.find, "lau": lau.find}


def find_both_ways(method: str, a: Side, b: Side, words: list[str]) -> tuple[list[Finding], list[Finding]]:
    return FINDERS[method](a, b, words), FINDERS[method](b, a, words)
