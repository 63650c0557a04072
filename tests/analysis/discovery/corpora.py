"""Small invented corpora whose senses are known, and the NLTK data that reading them needs."""

import json
import random

import pytest

from tests.analysis.wordnet.tiny import write_wordnet

# Nouns of one family share their adjectives and verbs.
FAMILIES = {
    family: [f"{family}{letter}" for letter in "abcdefghijkl"]
    for family in ("hill", "firm", "tool", "bird", "song")
}
LETTERS = "abcdefghij"


def sentence(rng, noun, family):
    """Rows of form, tag, head and relation."""
    verb, adjective, other = (f"{family}{kind}{rng.choice(LETTERS)}" for kind in ("verb", "adj", "name"))
    return [
        (other, "PROPN", 2, "nsubj"),
        (verb, "VERB", 0, "root"),
        ("the", "DET", 5, "det"),
        (adjective, "ADJ", 5, "amod"),
        (noun, "NOUN", 2, "obj"),
        (".", "PUNCT", 2, "punct"),
    ]


def documents(seed, bank, count=48):
    """Each has every noun three times. `bank` lists the families whose contexts the word "bank" takes."""
    rng = random.Random(seed)
    nouns = [(noun, family) for family, members in FAMILIES.items() for noun in members] * 3
    uses = nouns + [("bank", family) for family in bank]
    return [[sentence(rng, *use) for use in rng.sample(uses, len(uses))] for _ in range(count)]


def as_conllu(document):
    return "".join(
        "".join(
            f"{number}\t{form}\t{form}\t{tag}\t_\t_\t{head}\t{relation}\t_\t_\n"
            for number, (form, tag, head, relation) in enumerate(rows, 1)
        )
        + "\n"
        for rows in document
    )


def as_text(document):
    return "\n".join(" ".join(row[0] for row in rows) for rows in document) + "\n"


def write_corpus(folder, seed, bank, *, form=as_conllu, count=48):
    folder.mkdir(parents=True)
    for number, document in enumerate(documents(seed, bank, count)):
        (folder / f"{number}.txt").write_text(form(document), encoding="utf-8")
    return folder


def write_nltk_data(folder):
    """A tiny WordNet, stop words, and a tagger that knows the invented words and takes others for nouns."""
    write_wordnet(folder)
    (folder / "corpora" / "stopwords").mkdir()
    (folder / "corpora" / "stopwords" / "english").write_text("the\n")
    kinds = {"verb": "VBD", "adj": "JJ", "name": "NNP"}
    fixed = {
        f"{family}{kind}{letter}": tag
        for family in FAMILIES
        for kind, tag in kinds.items()
        for letter in LETTERS
    }
    fixed |= {"the": "DT", ".": ".", "banks": "NNS", "children": "NNS"}
    parts = {
        "weights": {"bias": {"NN": 1.0}},
        "tagdict": fixed,
        "classes": ["NN", *sorted(set(fixed.values()))],
    }
    tagger = folder / "taggers" / "averaged_perceptron_tagger_eng"
    tagger.mkdir(parents=True)
    for name, content in parts.items():
        (tagger / f"averaged_perceptron_tagger_eng.{name}.json").write_text(json.dumps(content))


@pytest.fixture(scope="module")
def invented(tmp_path_factory):
    """A folder with the corpora `rivers`, where a bank is a hill, and `money`, where it is a firm."""
    folder = tmp_path_factory.mktemp("invented")
    write_nltk_data(folder / "nltk_data")
    write_corpus(folder / "rivers", 1, ["hill"] * 3)
    write_corpus(folder / "money", 2, ["firm"] * 3)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NLTK_DATA", str(folder / "nltk_data"))
        patch.setenv("SENSESURVEY_DATA", str(folder / "data"))
        yield folder
