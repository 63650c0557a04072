"""Mitra et al. (2014), as Mathew et al. (2017, section 4.1) adapt it: a cluster of mostly new words."""

from analysis.discovery.findings import Finding
from analysis.discovery.sides import Side


def find(here: Side, other: Side, words: list[str]) -> list[Finding]:
    """Clusters of `here` whose words are missing from all the word's clusters in `other`."""
    findings = []
    for word in words:
        others = other.senses.get(word)
        if not others:
            continue
        known = {member for cluster in others for member in cluster.words}
        for cluster in here.senses.get(word, ()):
            members = set(cluster.words)
            novelty = len(members - known) / len(members)
            if len(members) >= here.thresholds.min_words and novelty > here.thresholds.novelty:
                # Many clusters are wholly new, and of those a large one is the clearer case.
                strength = novelty + len(members) / 1e6
                findings.append(Finding(word, cluster, others, {"novelty": novelty}, strength))
    return findings
