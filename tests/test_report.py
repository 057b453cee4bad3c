import html
import re

import numpy as np
import pytest
from scipy import stats

from socialbandit import compare, policies, problems, write_report
from socialbandit.results.ranking import Ranking


def test_intervals_are_corrected_for_the_number_of_pairs():
    random, false_verdicts = np.random.default_rng(0), 0
    for _ in range(400):
        ranking = Ranking(dict(zip("abcdef", random.normal(size=(6, 30)), strict=True)))
        false_verdicts += set(ranking.places().values()) != {range(1, 7)}
    assert 0 < false_verdicts <= 400 * 0.05 + 3 * np.sqrt(400 * 0.05 * 0.95)
    first, last = (ranking._costs[place] for place in (0, 5))
    expected = stats.ttest_rel(last, first).confidence_interval(1 - 0.05 / 15)
    assert ranking.gap(0, 5).estimate.interval == pytest.approx(expected)


@pytest.fixture
def twins():
    entrants = {
        "<script>alert(1)</script>": policies.UCB1(),
        "twin": policies.UCB1(),
        "dice": policies.Uniform(),
    }
    return compare(problems.Bernoulli([0.9, 0.1]), entrants, 200, 30)


@pytest.fixture
def page(twins, tmp_path):
    write_report(twins, tmp_path / "page.html")
    return (tmp_path / "page.html").read_text("utf-8")


def test_a_report_runs_no_script_and_fetches_nothing(page):
    assert "<script" not in page
    assert not re.search(r'(src|href)="(?!data:|#)', page)


def test_a_report_calls_ties_ties(page):
    assert (page.count(">1–2<"), page.count("(tie)"), page.count("<b>")) == (2, 1, 2 + 2)


def test_a_reports_code_gives_its_result_again(twins, page):
    names = {}
    exec(html.unescape(re.search(r"<pre>(.*)</pre>", page, re.DOTALL)[1]), names)
    assert str(names["result"]) == str(twins)
