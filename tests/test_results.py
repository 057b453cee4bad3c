import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import xarray
from matplotlib import pyplot
from scipy import stats

from socialbandit import Experiment, Sweep, compare, load, policies, problems
from socialbandit.display import as_csv, number
from socialbandit.harness.worst import worst_regret
from socialbandit.settings import spell

STORED = Path(__file__).parent / "stored" / "v1"
PROBLEM = problems.Bernoulli([0.8, 0.5, 0.5])
ENTRANTS = {
    "mw": policies.MultiplicativeWeights(),
    "ucb": policies.UCB1(),
    "vote": policies.WeightedMajority(),
}


@pytest.fixture(scope="module")
def result():
    return compare(PROBLEM, ENTRANTS, 5000, 40, seed=2**64 - 1, swap=True)


def test_a_difference_is_a_paired_t_interval(result):
    expected = stats.ttest_rel(result.regret("ucb", "hindsight"), result.regret("mw", "hindsight"))
    assert result.difference("ucb", "mw", "hindsight").interval == pytest.approx(
        expected.confidence_interval()
    )


def test_a_bound_stands_only_beside_its_kind(result):
    assert "52.41" in str(result.table("hindsight"))  # sqrt(5000 ln 3 / 2)
    assert "52.41" not in str(result.table("dynamic"))
    assert set(result.record("ucb").about.bounds) == {"pseudo"}


def test_a_bound_scales_with_the_range():
    scaled = compare(
        problems.Replay(np.eye(3).repeat(9, 0) * 10, reward_range=(0, 10)), ENTRANTS, runs=1
    )
    assert scaled.record("mw").about.bounds["hindsight"] == pytest.approx(
        10 * np.sqrt(27 * np.log(3) / 2)
    )


def test_streaks_leave_pseudo_regret_without_a_bound():
    result = compare(problems.Correlated(), [policies.MultiplicativeWeights()], 100, 9)
    assert set(result.records[0].about.bounds) == {"hindsight"}


def test_a_bound_that_says_nothing_is_not_shown():
    assert compare(PROBLEM, [policies.UCB1()], 20, 3).record("ucb1").about.bounds == {}


def test_one_run_has_no_interval():
    single = compare(PROBLEM, ENTRANTS, 50, runs=1)
    assert "±" not in str(single)
    assert "nan" not in str(single)
    assert np.isnan(single.difference("mw", "ucb").low)
    assert not single.plot().axes[0].collections
    pyplot.close("all")


def test_views_hold_the_same_numbers(result):
    expected = result.regret("ucb", "hindsight")
    assert (result.to_xarray().hindsight_regret.sel(policy="ucb") == expected).all()
    assert (result.to_frame().query("policy == 'ucb'").hindsight_regret == expected).all()
    assert result.summary()[1]["hindsight_regret"] == expected.mean()


def test_a_saved_result_loads_whole(result, tmp_path):
    result.save(tmp_path / "result.nc")
    loaded = load(tmp_path / "result.nc")
    xarray.testing.assert_identical(loaded.to_xarray(), result.to_xarray())
    assert (str(loaded), loaded.seed) == (str(result), 2**64 - 1)
    assert loaded.record("vote").about.policy == {"name": "weighted-majority", "epsilon": 0.1}


@pytest.mark.parametrize(
    "name, arguments",
    [
        ("r.nc", "compare --policy ucb1 --runs 9 --horizon 99 --save"),
        ("r.png", "compare --policy ucb1 --runs 9 --horizon 99 --plot"),
        ("r.nc", "suite --policy weighted-majority --runs 2 --save"),
        ("r.html", "report stored/v1/result.nc --out"),
    ],
    ids=["result", "plot", "suite run", "report"],
)
def test_a_save_with_no_room_is_one_line_and_leaves_the_old_file(name, arguments, tmp_path):
    resource = pytest.importorskip("resource")
    (path := tmp_path / name).write_bytes(b"old")
    done = subprocess.run(
        [sys.executable, "-B", "-m", "socialbandit", *arguments.split(), path],
        cwd=Path(__file__).parent,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192)),
        capture_output=True,
        text=True,
    )
    said = [line for line in done.stderr.splitlines() if not line.startswith("Compiling")]
    assert (done.returncode, said) == (1, [f"Error: [Errno 27] File too large: '{path}'"])
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]


def test_load_says_what_a_suite_run_is():
    with pytest.raises(ValueError, match="suite.nc is a suite run.*SuiteRun.load"):
        load(STORED / "suite.nc")


def test_load_opens_an_experiments_folder():
    assert str(load(STORED / "experiment")) == str(load(STORED / "experiment" / "result.nc"))


def test_other_files_are_refused_by_name(result, tmp_path):
    (text := tmp_path / "notes.txt").write_text("hello")
    with pytest.raises(ValueError, match="notes.txt is not a socialbandit result"):
        load(text)
    result.to_xarray().assign_attrs(format_version=99).to_netcdf(
        tmp_path / "new.nc", engine="h5netcdf"
    )
    with pytest.raises(ValueError, match="format version 99"):
        load(tmp_path / "new.nc")


def test_wrong_names_get_the_nearest_right_one(result):
    with pytest.raises(ValueError, match="Did you mean 'ucb'"):
        result.regret("ucb1")
    with pytest.raises(ValueError, match="swap=True"):
        compare(PROBLEM, ENTRANTS, 2, 3).regret("mw", "swap")


def test_the_plot_shows_curves_bounds_and_the_lower_rate(result, tmp_path):
    lines = {
        line.get_label(): line
        for line in result.plot(tmp_path / "plot.pdf", bounds=True, lai_robbins=True).axes[0].lines
    }
    assert (lines["ucb (bandit)"].get_ydata() == result.curve("ucb").mean).all()
    rate = 2 * 0.3 / stats.entropy([0.5, 0.5], [0.8, 0.2])
    assert lines["Lai-Robbins rate"].get_ydata()[-1] == pytest.approx(rate * np.log(5000))
    assert "proven bound at the horizon" in lines


@pytest.fixture
def odd():
    labels = ["[red]<b>$\\frac{$", "_hidden", "=1+1", "bell\x1b[2J"]
    return compare(PROBLEM, dict.fromkeys(labels, policies.UCB1()), 5, 3)


def test_labels_stay_text_in_a_terminal(odd):
    assert odd.labels[0] in str(odd)
    assert "\x1b" not in str(odd)


def test_labels_stay_text_in_a_notebook(odd):
    assert "<b>" not in odd._repr_html_()


def test_labels_stay_text_in_a_spreadsheet(odd):
    assert "\n'=1+1," in as_csv(odd.summary())


def test_labels_stay_text_in_a_plot(odd, tmp_path):
    assert len(odd.plot(tmp_path / "plot.png").axes[0].get_legend().get_texts()) == 4


def test_a_voter_in_its_own_panel_still_shows_each_feedback(tmp_path):
    entrants = [policies.UCB1(), policies.WeightedMajority(0.01)]
    figure = compare(problems.Bernoulli([0.7] * 9), entrants, 200, 9).plot(tmp_path / "plot.png")
    legends = [axes.get_legend().get_texts()[0].get_text() for axes in figure.axes]
    assert legends == ["ucb1 (bandit)", "weighted-majority (advice)"]


def test_no_bound_is_above_the_worst_regret_of_that_problem():
    def bounds(qualities):
        result = compare(problems.Bernoulli(qualities), [policies.MOSS()], 10**5, 1)
        return result.record("moss").about.bounds

    assert bounds([0.9, 0.8]) == {}
    assert 10_000 < bounds([0.9, 0.5])["pseudo"] < 40_000


@pytest.mark.parametrize(
    "problem, expected",
    [
        (problems.Bernoulli([0.9, 0.8]), 0.3),
        (problems.Replay([[1, 0.5], [0.25, 0.5], [1, 1]]), 2.25 - 1.75),
        (problems.Switching([[0.9, 0.5], [0.1, 0.2]], period=1), 1.9 - 1.1),
        (problems.Redrawn(4), 3 * (4 / 5 - 1 / 5)),
        (problems.Drifting(), 3),
    ],
    ids=["fixed", "table", "switching", "redrawn", "unknown"],
)
def test_the_worst_regret_by_hand(problem, expected):
    assert worst_regret(problem, 3, "pseudo") == pytest.approx(expected)


def test_the_curves_set_the_axis_and_a_bound_above_it_is_written(tmp_path):
    result = compare(PROBLEM, [policies.UCB1()], 20_000, 9)
    plain, bounded = (result.plot(tmp_path / "plot.png", bounds=b).axes[0] for b in (False, True))
    assert bounded.get_ylim() == plain.get_ylim()
    bound = result.record("ucb1").about.bounds["pseudo"]
    assert f"{number(bound)}, above the axis" in bounded.get_legend_handles_labels()[1]


def test_no_lower_rate_is_above_the_worst_regret():
    result = compare(problems.Bernoulli([0.5, 0.499]), [policies.UCB1()], 100, 1)
    assert result.record("ucb1").about.lai_robbins is None


@pytest.mark.parametrize(
    "values, text",
    [
        ([4e-5, 1e-5], "[4e-05, 1e-05]"),
        ([0.50001, 0.5], "[0.50001, 0.5]"),
        ([1 / 3, 1e-6 / 3, 0.1 + 0.2], "[0.3333, 3.333e-07, 0.3]"),
        ([1 / 3, 1 / 3 + 1e-6], "[0.333333, 0.333334]"),
        ([1 - 1e-7, 0.5], "[0.9999999, 0.5]"),
    ],
)
def test_settings_are_shown_to_significant_figures(values, text):
    assert spell(values) == text


def test_a_sweep_of_small_qualities_is_told_apart_in_labels_and_ticks(tmp_path):
    sweep = Sweep(problems.Bernoulli, qualities=[[4e-5, 1e-5], [2e-5, 1e-5]])
    result = Experiment(sweep, policies.UCB1(), 5, 2).run()
    assert result.labels[1] == "ucb1 on bernoulli(qualities=[2e-05, 1e-05])"
    ticks = result.plot_sweep(path=tmp_path / "plot.png").axes[0].get_xticklabels()
    assert [tick.get_text() for tick in ticks] == ["[4e-05, 1e-05]", "[2e-05, 1e-05]"]


def test_a_small_share_is_not_shown_as_zero():
    problem = problems.Bernoulli([0.9] + [0.1] * 4999)
    assert "0.02%" in str(compare(problem, [policies.FollowTheLeader()], 1, 1))
