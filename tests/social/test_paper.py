"""`socialbandit paper`."""

import json

import pytest
from helpers import run_cli

from socialbandit.paper import STUDIES
from socialbandit.paper.study import verdict
from socialbandit.policies import StochasticMWU
from socialbandit.results.statistics import Estimate
from socialbandit.social import bounds


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("paper")


@pytest.fixture(scope="module")
def studies(folder):
    printed = run_cli("paper", "--quick", "--out", folder, "--format", "json")
    assert printed.exit_code == 0
    return json.loads(printed.stdout)


def test_every_study_runs_and_is_plotted(studies, folder):
    assert {path.stem for path in folder.iterdir()} == set(studies) == set(STUDIES)


def test_the_infinite_groups_theorem_holds_where_it_says_anything(studies):
    verdicts = [row["verdict"] for row in studies["theorem-4.3"]["rows"]]
    assert verdicts == ["holds"] * 4 + ["says nothing"] * 2


def test_the_finite_groups_theorem_applies_to_no_size_that_can_be_run(studies):
    assert {row["verdict"] for row in studies["theorem-4.4"]["rows"]} == {"does not apply"}


@pytest.mark.parametrize(
    "name, finding",
    {
        "lemma-4.5": "The gap falls as 1/sqrt(N)",
        "both-steps": "Both steps are needed",
        "size": "the smallest group within 10%",
        "topology": "least with everyone",
        "change": "0 for fixed",
        "best-beta": "regret falls as 1/sqrt(T)",
        "fit": "intervals cover",
    }.items(),
)
def test_a_study_bears_the_paper_out(studies, name, finding):
    assert finding in " ".join(studies[name]["findings"])


def test_a_broken_rule_fails_the_command(tmp_path, monkeypatch):
    learner = StochasticMWU.learner
    monkeypatch.setattr(
        StochasticMWU, "learner", lambda _, setup: learner(StochasticMWU(mu=1), setup)
    )
    printed = run_cli("paper", "theorem-4.6", "--quick", "--out", tmp_path, "--workers", 1)
    assert printed.exit_code == 1
    assert "VIOLATED" in printed.stdout
    assert "violated in: theorem-4.6" in printed.stderr


def test_an_unknown_study_is_refused_before_any_work(tmp_path):
    printed = run_cli("paper", "size", "topolgy", "--out", tmp_path / "new")
    assert "Did you mean 'topology'" in printed.stderr
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    "beta, horizon, mean, expected",
    [
        (0.55, 100, 0.3, "holds"),
        (0.55, 100, 0.6, "too close"),
        (0.55, 100, 0.7, "VIOLATED"),
        (0.55, 10, 0.7, "does not apply"),
        (0.6, 100, 0.3, "says nothing"),
    ],
)
def test_verdicts(beta, horizon, mean, expected):
    bound = bounds.infinite_regret(beta, 0, 10, horizon)
    assert verdict(bound, Estimate(mean, mean - 0.01, mean + 0.01)) == expected
