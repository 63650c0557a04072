"""Whole rounds, through the real forms on the real server."""

import json
from collections import Counter, defaultdict

import pytest
from statsmodels.stats.inter_rater import fleiss_kappa

from benchmarks.harness import pools
from benchmarks.harness.annotators import Annotator, Crowd, votes_in

pytestmark = pytest.mark.slow


def check_round(crowd, export, *, items):
    assert crowd.errors == []
    assert votes_in(export) == Counter(crowd.acknowledged)
    assert {row["status"] for row in export} == {"counted"}
    assert list(Counter(row["item"] for row in export).values()) == [3] * items
    assert len({(row["item"], row["annotator"]) for row in export}) == len(export)


def count_by_hand(items):
    """The measures as (count, total), from each item's list of (Q1, Q2)."""
    answers = [answer for item in items for answer in item]
    both, second_no = ("yes", "yes"), ("yes", "no")
    margins = [item.count(both) - item.count(second_no) for item in items]
    unasked = sum(all(first == "no" for first, _ in item) for item in items)
    asked = answers.count(both) + answers.count(second_no)
    distinct = sum(margin > 0 for margin in margins)
    return {
        "representation_majority": (sum(item.count(("no", "")) < 2 for item in items), len(items)),
        "representation_average": (asked, len(answers)),
        "discrimination_majority": (distinct, sum(margin != 0 for margin in margins)),
        "discrimination_majority_all_items": (distinct, len(items)),
        "discrimination_average": (answers.count(both), asked),
        "undecided": (margins.count(0) - unasked, len(items)),
        "no_valid_answer": (unasked, len(items)),
        "overall_majority": (sum(item.count(both) >= 2 for item in items), len(items)),
        "overall_average": (answers.count(both), len(answers)),
    }


def check_report(report, export):
    groups = defaultdict(lambda: defaultdict(list))
    for row in export:
        for period in {row["period"] or "all", "all"}:
            groups[row["method"], period][row["item"]].append((row["representative"], row["distinct"]))
    rows = {(row["table"], row["method"], row["period"], row["measure"]): row for row in report}
    for group, items in groups.items():
        for measure, (count, total) in count_by_hand(list(items.values())).items():
            row = rows["accuracy", *group, measure]
            assert (row["count"], row["total"], row["value"]) == (count, total, pytest.approx(count / total))
        kinds = [("no", ""), ("yes", "no"), ("yes", "yes")]
        three_ways = [[item.count(kind) for kind in kinds] for item in items.values()]
        two_ways = [[no, 3 - no] for no, _, _ in three_ways]
        for measure, table in [("fleiss_q1", two_ways), ("fleiss_q2_with_na", three_ways)]:
            assert rows["agreement", *group, measure]["value"] == pytest.approx(fleiss_kappa(table))


def test_27_people_fill_the_papers_round_and_the_report_matches_their_answers(site):
    site.run("import", "study", pools.EXAMPLE)
    site.start()

    crowd = Crowd(list(map(Annotator, site.open_round())), at_once=20).run()

    export = site.export()
    check_round(crowd, export, items=180)
    assert list(Counter(row["annotator"] for row in export).values()) == [20] * 27
    check_report(json.loads(site.run("report", "study", "--round", "main", "--format", "json")), export)
    for process in site.family():
        loaded = " ".join(region.path for region in getattr(process, "memory_maps", list)())
        assert "pandas" not in loaded and "matplotlib" not in loaded


def test_a_class_of_200_at_once_behind_one_address(make_site, database, pool_file):
    site = make_site(database)
    site.environment["SENSESURVEY_URL"] = site.url
    site.run("import", "study", pool_file)
    site.start("--workers", 2 if database == "postgresql" else 1)
    people = list(map(Annotator, site.open_round("--per-method", 444)))
    for person in people:
        person.session.headers["X-Forwarded-For"] = "203.0.113.7"
    assert len(people) == 200

    crowd = Crowd(people, at_once=200, seconds=400).run()

    check_round(crowd, site.export(), items=3 * 444)
