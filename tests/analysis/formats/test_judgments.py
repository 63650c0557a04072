import pytest

from analysis.errors import InputError
from analysis.formats.judgments import read_judgments
from tests.conftest import ROOT

LONG = "item,annotator,label\na,ann,1\na,bob,2\nb,ann,2\n"


def triples(path, **options):
    return [tuple(row) for row in read_judgments(path, **options).frame.values.tolist()]


def people(path, **options):
    return list(read_judgments(path, **options).frame.annotator.unique())


def test_the_sample_files_need_no_options():
    long = read_judgments(ROOT / "fixtures" / "judgments-long.csv")
    assert long.frame.label.value_counts().to_dict() == {"money": 5, "river": 4, "other": 2}
    assert long.notes[-1] == "Missing ratings, which are left out: 1."
    wide = triples(ROOT / "fixtures" / "judgments-wide.csv")
    assert (len(wide), wide[2]) == (14, ("chain.1", "rater3", 3.5))


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("fleiss1971.csv", (180, 30, 6, 5)),
        ("four-raters.csv", (41, 12, 4, 5)),
        ("snow-wsd.tsv", (1770, 177, 34, 3)),
        ("wssim.tsv", (22_000, 2750, 8, 5)),
    ],
)
def test_published_files_need_no_options(reference_data, name, shape):
    frame = read_judgments(reference_data / "agreement" / name).frame
    assert (len(frame), *frame.nunique()) == shape


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (LONG + "b,bob,NA\n", {}),
        (LONG + "b,bob,0.0\n", {"missing": ["0"]}),
        (LONG + "b,bob,-\n", {"missing": "-"}),
        (LONG.replace(",", ";").replace("bob;2", "bob;2,0").replace("b;ann", "b;ann "), {}),
        ("Id,Instance ID,WorkerId,Rating\n1,a,ann,1\n2,a,bob,2\n3,b,ann,2\n", {}),
        ("x,y,z\na,ann,1\na,bob,2\nb,ann,2\n", {"item": "x", "annotator": "y", "label": "z"}),
        (
            "\n".join(
                f'{{"item":"{i}","coder":"{a}","label":{n}}}'
                for i, a, n in (("a", "ann", 1), ("a", "bob", 2.0), ("b", "ann", 2))
            ),
            {},
        ),
        ("Ratings\n\nitem,ann,bob\na,1,2\nb,2,\n", {"wide": True}),
        ("x,ann,bob,cy\na,1,2,1\nb,2,,1\n", {"wide": True, "item": "x", "annotator": "ann,bob"}),
        (",ann,bob\na,1,2\nb,2,\n", {"wide": True}),
    ],
)
def test_every_layout_gives_the_same_judgments(save, content, options):
    assert triples(save(content), **options) == [("a", "ann", 1), ("a", "bob", 2), ("b", "ann", 2)]


def test_one_label_typed_in_several_ways_is_one_category(save):
    judgments = read_judgments(save("rater1,rater2\nyes,Yes\nyes,yes.\n1,1.0\n"))
    assert judgments.frame.label.tolist() == ["yes"] * 4 + ["1"] * 2
    assert judgments.notes[-1] == "Labels that count as their commoner spelling: 'Yes', 'yes.'."


def test_ratings_that_equal_a_header_of_numbers_are_kept(save):
    assert [label for _, _, label in triples(save("0,1\n0,1\n1,1\n0,0\n"), wide=True)] == [0, 1, 1, 1, 0, 0]


def test_signs_can_be_labels(save):
    assert [label for _, _, label in triples(save("r1,r2\n+,-\n-,?\n"))] == ["+", "-", "-", "?"]


@pytest.mark.parametrize(
    "content",
    [
        "ann,bob,cy\n1,2,1\n2,2,2\n1,1,1\n",
        "ann,bob,cy\n1.1,2.3,1.4\n2.2,2.5,2.6\n0.7,1.8,1.9\n",
        ",ann,bob,cy\n0,1,2,1\n1,2,2,2\n2,1,1,1\n",
        "X,word,ann,bob,cy,gold,notes\n1,a,1,2,1,1,\n2,b,2,2,2,2,hard\n3,c,1,1,1,1,\n",
        "stimulus,ann,bob,cy\n907,1,2,1\n35,2,2,2\n410,1,1,1\n",
        "ann,bob,cy,stimulus\nx,y,x,s1\ny,y,y,s2\nx,x,x,s3\n",
    ],
)
def test_ids_and_remarks_in_a_wide_file_are_not_annotators(save, content):
    assert people(save(content), wide=True) == ["ann", "bob", "cy"]


def test_an_item_may_take_several_columns(save):
    path = save("one,two,annotator,label\na,b,x,1\na,c,x,1\na,b,y,2\n")
    assert read_judgments(path, item="one,two").frame.item.cat.codes.tolist() == [0, 1, 0]


def test_our_own_export_is_read_by_round_and_without_answers_that_do_not_count(save):
    path = save(
        "round,item,annotator,distinct,status\nr,1,a,yes,counted\nr,1,b,no,excluded\ns,1,a,no,counted\n"
    )
    frame = read_judgments(path, label="distinct").frame
    assert (frame.item.nunique(), frame.annotator.tolist()) == (2, ["r/a", "s/a"])


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (LONG + "a,Ann,1\n", {}, "line 5: the judgment of item 'a' by 'ann' is on line 2 too"),
        (LONG + ",bob,1\n", {}, "line 5, column item: it is empty"),
        (LONG + "b,bob,?\n", {}, "line 5, column label: '?' may be a gap or a label"),
        (LONG + "b,bob,high\n", {"numeric": True}, "'high' is not a number, which this level needs"),
        (LONG, {"label": "nope"}, "no free column 'nope' for label"),
        (LONG, {"label": "item", "item": "item"}, "one column of their own"),
        (LONG, {"label": "label", "wide": True}, "Leave out --label or --wide"),
        ("x,y,z\na,b,c\n", {}, "name its columns with --item and --annotator and --label, or add --wide"),
        ("item,annotator,label\na,b,\n", {}, "it holds no judgments"),
        ("item,r1,r2\na,1,2\na,1,1\n", {}, "line 3: item 'a' is on line 2 too"),
        ("item,r1,r2\na,1,2\nb,1,1\nTotal,2,3\n", {}, "line 4: 'Total' is no item"),
        (
            "r1,r2\n" + "1,2\n" * 6 + "1,about 2\n",
            {},
            "line 8, column r2: 'about 2' stands alone among numbers",
        ),
        ("r1,r2,r2\n1,2,1\n", {}, "a different name for each"),
        ("r1,,r3\n1,2,1\n2,2,1\n", {}, "column 2 holds labels, but has no name"),
        ("2,1\n1,1\n2,2\n", {"wide": True}, "this row holds labels"),
        ("yes,no\nyes,yes\nno,no\n", {"wide": True}, "this row holds labels"),
        (
            "ann,bob,cy\nyes,yes,Y\nno,no,N\nno,no,N\n",
            {"wide": True},
            "'cy' has labels that no other column has",
        ),
        ("ann,bob,cy\n1,2,3\n2,1,1\n3,3,2\n", {"wide": True}, "'ann' may number the items, or rank them"),
        (LONG, {"wide": True}, "item 'a' is on line 2 too"),
    ],
)
def test_what_is_wrong_or_unclear_is_refused(save, content, options, message):
    with pytest.raises(InputError) as caught:
        read_judgments(save(content), **options)
    assert message in str(caught.value)


def test_a_name_that_starts_as_a_summarys_does_is_an_annotators(save):
    path = save("Goldberg,Sumit,ann,MajorityVote\n1,2,1,1\n2,2,2,2\n1,1,2,1\n")
    assert people(path, wide=True) == ["Goldberg", "Sumit", "ann"]


def test_a_subtitle_that_is_a_columns_name_is_no_header(save):
    path = save("Our pilot\n\nRatings\nann,bob\n" + "1,2\n2,2\n1,1\n" * 3)
    assert people(path, wide=True) == ["ann", "bob"]
