import pandas as pd
import pytest

from analysis.errors import InputError
from analysis.formats.answers import read_answers
from tests.conftest import ROOT

SAMPLE = ROOT / "fixtures" / "table4-row.csv"
HEADER = "item,method,word,annotator,representative,distinct"


def test_a_plain_file_is_one_round_of_equal_weights_in_which_every_row_counts():
    answers = read_answers(SAMPLE)
    assert answers.representative.value_counts().to_dict() == {"yes": 70, "no": 20}
    assert (answers.distinct.value_counts().to_dict(), answers.distinct.isna().sum()) == (
        {"yes": 55, "no": 15},
        20,
    )
    assert answers[["round", "status", "inclusion_probability"]].drop_duplicates().values.tolist() == [
        ["", "counted", 1]
    ]
    assert "slots" not in answers


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("no,\n", "No,NA\n").replace("yes", " YES"),
        lambda text: text.replace("yes", "TRUE").replace(",no", ",FALSE").replace(",", ";"),
        lambda text: text.replace("yes,yes", "1,1.0").replace("yes,no", "1,0.0"),
        lambda text: text.replace("mccarthy", "McCarthy", 1).replace("a9", "A9", 1),
        lambda text: "Answers\n\n" + text.replace("representative,distinct", "Q1,Q2"),
    ],
)
def test_answers_read_the_same_however_they_were_typed(save, change):
    changed = save(change(SAMPLE.read_text(encoding="utf-8")))
    pd.testing.assert_frame_equal(read_answers(changed), read_answers(SAMPLE))


def test_an_export_keeps_its_statuses_weights_and_words(save):
    answers = read_answers(
        save(
            f"round,{HEADER},status,slots,inclusion_probability,seconds,comment\n"
            "r,1,lau,NA,a,yes,no,counted,3,0.25,4.5,'=fine\n"
            "r,1,lau,NA,b,,,skipped,3,0.25,,\n"
            "s,1,lau,007,a,no,,excluded,2,1,2,\n"
        )
    )
    assert answers[
        ["round", "word", "status", "slots", "inclusion_probability", "comment"]
    ].values.tolist() == [
        ["r", "NA", "counted", 3, 0.25, "=fine"],
        ["r", "NA", "skipped", 3, 0.25, ""],
        ["s", "007", "excluded", 2, 1.0, ""],
    ]
    assert answers.seconds.fillna(-1).tolist() == [4.5, -1, 2]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("i1,m,w,b,no,", "line 4: the answer of 'b' to item 'i1' is on line 3 too"),
        ("i1,m,w,c,maybe,", "line 4, column representative: 'maybe' is neither yes nor no"),
        ("i1,m,w,c,yes,NA", "column distinct: it needs yes or no"),
        ("i1,m,w,c,no,yes", "column distinct: it must be empty or NA"),
        ("i1,m,w,c,,", "column representative: it is empty"),
        ("i1,m,w,,no,", "column annotator: it is empty"),
        ("i1,m,other,c,no,", "item 'i1' has 'other' here, but 'w' on line 2"),
        ("I1,m,w,c,no,", "column item: 'I1' is spelled 'i1' on other lines"),
    ],
)
def test_a_bad_row_is_named(save, row, message):
    with pytest.raises(InputError) as caught:
        read_answers(save(f"{HEADER}\ni1,m,w,a,yes,no\ni1,m,w,b,no,\n{row}\n"))
    assert message in str(caught.value)
    assert "faults" not in str(caught.value)


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("status", "done", "not one of counted"),
        ("slots", "2.5", "number of annotators"),
        ("inclusion_probability", "0", "above 0"),
    ],
)
def test_the_exports_own_columns_are_checked(save, column, value, message):
    with pytest.raises(InputError, match=f"line 2, column {column}: .*{message}"):
        read_answers(save(f"{HEADER},{column}\ni1,m,w,a,no,,{value}\n"))


def test_one_of_several_methods_cannot_have_the_name_of_the_pooled_row(save):
    alone = f"{HEADER}\n1,all,bar,a,no,\n"
    assert read_answers(save(alone)).method.tolist() == ["all"]
    with pytest.raises(InputError, match="line 2, column method: reports call all methods together"):
        read_answers(save(alone + "2,lau,bar,a,no,\n"))
