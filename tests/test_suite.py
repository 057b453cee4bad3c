import json
from pathlib import Path

import numpy as np
import pytest
from helpers import run_cli
from scipy import stats

from socialbandit import policies, run_suite, suite

ROOT = Path(__file__).parents[1]
SHIPPED = {scores.label: scores for scores in suite.reference_scores()}
FAVOURED = {
    "redrawn": ("thompson", "ucb1"),
    "rare": ("imed", "ucb1"),
    "captions": ("thompson", "ucb1"),
    "brief": ("gittins", "ucb1"),
    "hundred": ("gittins", "ucb1"),
    "many": ("gittins", "ucb1"),
    "narrow": ("ucb-tuned", "ucb1"),
    "large": ("gaussian-thompson", "greedy"),
    "heavy": ("robust-ucb:noise=1", "gaussian-thompson"),
    "rise": ("sliding-window-ucb", "ucb1"),
    "drift": ("change-detection", "thompson"),
    "adversary": ("exp3", "ucb1"),
    "constrained": ("tsallis-inf", "thompson", "ucb1"),
    "batches": ("thompson", "ucb1"),
    "sleeping": ("thompson", "exp3"),
    "turnover": ("thompson", "exp3"),
    "logistic": ("linucb", "thompson"),
    "linear": ("linucb", "gaussian-thompson"),
}


@pytest.fixture(scope="module")
def run():
    return run_suite([policies.GaussianThompson(), policies.Uniform()])


@pytest.mark.parametrize("name", suite.tasks())
def test_each_problem_favours_the_policy_that_theory_does(name):
    favoured, *others = (SHIPPED[label].by_problem[name] for label in FAVOURED[name])
    margin = 0.5 if name == "adversary" else 0.1
    assert all(favoured.mean - other.mean >= margin for other in others)
    assert all(favoured.low > other.high for other in others)


def test_uniform_play_and_the_comparator_are_well_apart(run):
    assert list(run.results) == list(suite.tasks())
    for result in run.results.values():
        regret = result.regret("uniform")
        assert regret.mean() > 0.015 * result.horizon
        assert regret.mean() > 20 * stats.sem(regret)


def test_a_score_is_the_share_of_uniforms_regret_that_is_saved(run):
    thompson, uniform = run.scores()
    assert uniform.overall == (0, 0, 0)
    gaps = 0.06 - np.array([0.06, 0.03, 0.02, 0.02, 0.01])
    expected = 1 - run.results["rare"].regret("gaussian-thompson").mean() / (5000 * gaps.mean())
    assert thompson.by_problem["rare"].low < expected < thompson.by_problem["rare"].high


def test_each_skill_counts_the_same_and_unbounded_problems_do_not(run):
    scores = run.scores()[0]
    by_skill = scores.by_skill | {
        "scale": scores.by_problem["narrow"].mean,
        "context": scores.by_problem["logistic"].mean,
    }
    assert len(by_skill) == 9
    assert scores.overall.mean == pytest.approx(np.mean(list(by_skill.values())))


def test_the_reference_scores_are_current(run):
    assert SHIPPED.keys() >= policies.catalogue.keys()
    for scores in run.scores():
        for name, estimate in scores.by_problem.items():
            assert SHIPPED[scores.label].by_problem[name] == pytest.approx(estimate, abs=2e-3)
    assert run_cli("suite").stdout == (ROOT / "baselines/suite.txt").read_text("utf-8")


def test_change_detection_leads_the_bandit_track():
    assert suite.ranking_tables(feedback="bandit")[0].rows[0][0] == "change-detection"


def test_a_policy_is_ranked_on_the_problems_that_it_can_take():
    class Five(policies.GaussianThompson):
        options = 5

    table = run_suite({"five": Five()}, runs=4, quick=True).tables()[0]
    assert "many" not in table.columns
    assert "Left out" in table.notes[-1]


@pytest.fixture(scope="module")
def scored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scored")
    done = run_cli(
        "suite", "--policy", "gaussian-thompson", "--quick", "--save", folder / "suite.nc",
        "--plot", folder / "radar.png", "--format", "json",
    )  # fmt: skip
    return folder, json.loads(done.stdout)["scores"][0]


def test_the_suite_command_saves_the_scores_that_it_prints(scored):
    folder, printed = scored
    saved = suite.SuiteRun.load(folder / "suite.nc").scores()[0]
    assert printed == saved.as_data() | {"reference": False}


def test_the_suite_command_plots(scored):
    assert (scored[0] / "radar.png").read_bytes().startswith(b"\x89PNG")


def test_a_saved_suite_run_has_a_report(scored):
    assert run_cli("report", scored[0] / "suite.nc").exit_code == 0
    page = (scored[0] / "suite.html").read_text("utf-8")
    assert page.count("<img") == 1 + 9
    assert '<td class="words">2. uniform play</td><td><b>' in page


def test_a_version_1_run_is_never_ranked_against_this_version():
    (table,) = suite.SuiteRun.load(ROOT / "tests/stored/v1/suite.nc").tables()
    assert table.title == "Suite version 1, by problem"
