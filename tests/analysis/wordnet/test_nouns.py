import pytest

from analysis.cache import cache_folder, unpack_lines
from analysis.errors import InputError
from analysis.wordnet import database
from analysis.wordnet.nouns import load_nouns

pytestmark = pytest.mark.usefixtures("tiny_wordnet")


def test_senses_come_in_wordnets_order_with_keys_and_glosses():
    senses = load_nouns().senses("Chair")
    assert [(sense.number, sense.key, sense.words) for sense in senses] == [
        (1, "chair%1:03:01::", ["chair"]),
        (2, "chair%1:03:02::", ["electric chair", "chair"]),
        (3, "chair%1:03:03::", ["chairman", "chair"]),
    ]
    assert senses[0].gloss == 'a seat with a back; "pull up a chair"'
    assert load_nouns().senses("sofa") == []


@pytest.mark.parametrize(
    ("form", "lemma"),
    [
        ("Chairs", "chair"),
        ("benches", "bench"),
        ("children", "child"),
        ("chairmen", "chairman"),
        ("companies", "company"),
        ("electric chairs", "electric_chair"),
        ("sofas", None),
        ("", None),
    ],
)
def test_a_form_gives_its_lemma(form, lemma):
    assert load_nouns().lemmatise(form) == lemma


def test_the_cache_is_used_and_rebuilt_when_damaged_or_stale(tiny_wordnet, monkeypatch):
    folder = tiny_wordnet / "corpora" / "wordnet"
    offsets = database.load_arrays(folder)["offsets"].tolist()
    (cached,) = cache_folder("wordnet").iterdir()
    cached.write_bytes(cached.read_bytes()[:500])
    assert database.load_arrays(folder)["offsets"].tolist() == offsets
    with monkeypatch.context() as patch:
        patch.delattr(database, "_build")
        assert database.load_arrays(folder)["offsets"].tolist() == offsets
    (folder / "noun.exc").write_text("men man\n")
    assert unpack_lines(database.load_arrays(folder)["exceptions"]) == ["men man"]


def test_an_incomplete_wordnet_is_named(tiny_wordnet):
    (tiny_wordnet / "corpora" / "wordnet" / "index.sense").unlink()
    with pytest.raises(InputError, match="damaged or incomplete"):
        load_nouns()
