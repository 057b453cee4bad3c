import json
import math
from pathlib import Path

import gymnasium
import networkx
import numpy as np
import pandas as pd
import pytest
from helpers import run_cli

from socialbandit import compare, envs, load, policies
from socialbandit.problems import Bernoulli, Replay

SAMPLES = Path(__file__).parent.parent / "samples"
PRICES = "date,[,$a$\n2024-01-01,100,10\n2024-01-02,200,10\n2024-01-03,400,5\n"


@pytest.fixture
def prices(tmp_path):
    (path := tmp_path / "prices.csv").write_text(PRICES)
    return path


def leader(problem):
    return compare(problem, {"ftl": policies.FollowTheLeader()}, runs=1)


@pytest.fixture
def of_prices(prices, tmp_path):
    leader(Replay(prices, kind="prices")).save(tmp_path / "result.nc")
    return load(tmp_path / "result.nc")


def test_prices_become_log_returns(of_prices):
    assert of_prices.regret("ftl") == pytest.approx(math.log(2 / 1.5))  # it starts half and half


def test_a_saved_result_says_that_its_rewards_are_log_returns(of_prices):
    assert "prices.csv, log returns of prices in [-0.6931, 0.6931]" in str(of_prices)
    assert "hindsight is [, with a total log return of 1.38629" in str(of_prices)
    assert "Options: [, $a$." in str(of_prices)


def test_a_plot_of_prices_is_dated(of_prices, tmp_path):
    axes = of_prices.plot(tmp_path / "plot.png").axes[0]
    assert [each.get_text() for each in axes.get_xticklabels()] == ["2024-01-02", "2024-01-03"]


@pytest.mark.parametrize("reward_range", ["auto", (0, 100), None])
def test_regret_on_losses_is_in_their_units(reward_range):
    result = leader(Replay({"a": [10, 50, 50], "b": [30, 20, 20]}, reward_range, "losses"))
    assert result.regret("ftl") == pytest.approx((20 + 50 + 20) - 70)
    assert "is b, with a total loss of 70." in str(result)


def test_settings_identify_the_content(prices):
    before = Replay(prices, kind="prices").settings()
    assert Replay(pd.read_csv(prices), kind="prices").settings() == before
    prices.write_text(PRICES.replace("400", "401"))
    assert Replay(prices, kind="prices").settings() != before


def test_an_environment_replays_a_file(prices):
    envs.register()
    env = gymnasium.make("socialbandit/Replay-v0", rewards=prices, kind="prices")
    env.reset(seed=0)
    steps = [env.step(1) for _ in range(2)]
    assert [step[2] for step in steps] == [False, True]
    assert steps[1][4]["regret"] == pytest.approx(3 * math.log(2))


@pytest.mark.parametrize(
    "table, options, message",
    [
        ({"a": [0.5, 2]}, {}, "row 1, column 'a': a value must be in .* unless kind"),
        ({"a": [0.5, None], "b": [1, None]}, {}, "row 1, column 'a': a round needs a number"),
        ({"a": [1, 0]}, {"kind": "prices"}, "row 1, column 'a': a price must be above 0"),
        ({"a": [1]}, {"kind": "prices"}, "two rows"),
        ({"a": [1, 1, 9]}, {"kind": "prices", "reward_range": (-1, 1)}, "row 2, .* log return"),
        ({"a": [1]}, {"kind": "costs"}, "unknown kind"),
        ({"a": [1]}, {"kind": "advice"}, "go together"),
        ({"a": [2], "y": [1]}, {"kind": "advice", "outcome": "y"}, r"up \(1\) or down"),
        ({"a": [-1], "y": [0]}, {"kind": "advice", "outcome": "y"}, "column 'y': where -1 is"),
    ],
)
def test_bad_tables_are_refused(table, options, message):
    with pytest.raises(ValueError, match=message):
        Replay(table, **options)


@pytest.mark.parametrize("outcome, mistakes", [(1, 0), (0, 1)])
def test_a_tied_vote_meets_the_real_outcome(outcome, mistakes):
    problem = Replay([[1, 0]], kind="advice", outcome=[outcome])
    result = compare(problem, {"vote": policies.WeightedMajority()}, runs=20)
    assert result.regret("vote").tolist() == [mistakes] * 20


def test_voters_mistakes_stand_beside_their_bound():
    ups = (pd.read_csv(SAMPLES / "advice.csv", index_col=0) == "up").to_numpy()
    errors, mistakes = np.zeros(5), 0
    for *advice, outcome in ups:
        weights = 0.9**errors
        mistakes += (weights @ advice >= weights @ np.logical_not(advice)) != outcome
        errors += np.not_equal(advice, outcome)
    command = ["compare", "--advice", SAMPLES / "advice.csv", "--outcome", "Market", "--runs", 1]
    command += ["--policy", "weighted-majority"]
    (row,) = json.loads(run_cli(*command, "--format", "json").stdout)["policies"]
    assert row["mistakes"] == mistakes
    assert row["mistakes_bound"] == pytest.approx(2.2 * errors.min() + 20 * math.log(5))
    assert "mistake bound" in run_cli(*command).stdout


def test_a_group_on_an_edge_list_is_the_group_on_that_graph(tmp_path):
    (path := tmp_path / "edges.txt").write_text("# a path\nb c\na b\n")
    spec = f"social-group:network={path},directed=true"
    printed = run_cli("compare", "--policy", spec, "--horizon", 50, "--runs", 1, "--format", "json")
    group = policies.SocialGroup(network=networkx.path_graph(3, networkx.DiGraph))
    expected = compare(Bernoulli([0.8, 0.5, 0.5]), {"group": group}, 50, 1).regret("group")
    assert json.loads(printed.stdout)["policies"][0]["pseudo_regret"] == expected


def test_fit_recovers_the_samples_parameters(tmp_path):
    pd.read_csv(SAMPLES / "adopters.csv").assign(people=500).to_csv(tmp_path / "sized.csv")
    printed = run_cli("fit", tmp_path / "sized.csv", "--size", "people", "--format", "json")
    found = json.loads(printed.stdout)
    for name, truth in {"mu": 0.1, "alpha": 0.3, "beta": 0.7}.items():
        error = (found[name]["high"] - found[name]["low"]) / 4
        assert abs(found[name]["estimate"] - truth) < 4 * error < 0.05


def test_advice_with_no_outcome_yet_is_left_out():
    problem = Replay({"a": ["up"] * 3, "y": ["up", "down", None]}, kind="advice", outcome="y")
    assert problem.played.tolist() == [[1], [0]]
    assert "no outcome yet: row 2" in problem.table.notes[-1]


def test_an_outcome_series_is_never_matched_to_a_frame_by_position():
    frame = pd.DataFrame({"a": [1, 0], "y": [1, 0]})
    with pytest.raises(TypeError, match="name of one of its columns"):
        Replay(frame[["a"]], kind="advice", outcome=frame.y[::-1])


def test_the_default_policies_include_the_floor(prices):
    assert "uniform" in run_cli("compare", "--prices", prices, "--runs", 1).stdout


def test_the_plot_says_what_regret_is_against(prices, tmp_path):
    figure = leader(Replay(prices, kind="prices")).plot(tmp_path / "plot.png")
    assert "best option so far" in figure.axes[0].get_ylabel()


@pytest.mark.parametrize(
    ("command", "text", "advice"),
    [
        ("compare --prices t.csv", "a,b\n1,\n,2\n3,4\n", "gaps (2 in all)"),
        ("compare --prices t.csv", "a,b\n0.1,-0.1\n0.2,0.1\n", "--rewards"),
        ("compare --advice t.csv --outcome y", "a,y\nup,up\nflat,up\nup,up\n", "yes/no"),
        ("aggregate t.csv --outcome y", "a,y,note\n1,2,promo\n3,4,2024\n", "--experts"),
        ("aggregate t.csv --outcome y --save mix.xlsx", "", "use mix.csv"),
        ("compare --prices t.csv --save p.csv", "", "use p.nc"),
        ("aggregate t.csv --outcome y --policy adahedge --policy ml-poly", "", "one --policy"),
    ],
)
def test_errors_offer_a_way_forward(tmp_path, monkeypatch, command, text, advice):
    monkeypatch.chdir(tmp_path)
    Path("t.csv").write_text(text)
    printed = run_cli(*command.split())
    assert printed.exit_code != 0
    assert advice in printed.stderr


def test_a_mix_of_prices_earns_what_a_rebalanced_portfolio_does():
    class HalfAndHalf:
        feedback, probabilities = "full", (0.5, 0.5)

        def agent(self, options, horizon, seed):
            return self

        def act(self):
            return 0

        def update(self, action, rewards):
            pass

    prices = np.cumprod([[1, 1]] + [[1.1, 0.9], [0.9, 1.1]] * 100, axis=0)
    result = compare(Replay(prices, kind="prices"), {"half": HalfAndHalf()}, runs=1)
    assert result.regret("half") == pytest.approx(-1.005034)
    assert result.summary()[0]["wealth"] == pytest.approx(1)
    assert "mean wealth" in str(result)


@pytest.mark.parametrize(
    "kind, scale", [("prices", 50), ("rewards", 50), ("losses", 50), ("rewards", 1), ("losses", 1)]
)
def test_no_decision_depends_on_a_later_row(kind, scale):
    table = scale * np.random.default_rng(0).uniform(0.2, 1, (41, 3))
    entries = [policies.MultiplicativeWeights(), policies.AdaHedge(), policies.UCB1()]
    entries += [policies.EXP3(), policies.GaussianThompson()]
    curves = []
    for last in (table[-1], [1e-3, 1e3, 5]):
        result = compare(Replay([*table[:-1], last], kind=kind), entries, runs=3)
        curves.append([result.curve(label).mean[:-1] for label in result.labels])
    np.testing.assert_allclose(*curves, atol=1e-9)


def test_a_bandits_scale_tells_nothing_of_unplayed_columns():
    seen = []
    for unplayed in (3, 300):
        table = [[2, unplayed], [6, unplayed], [3, -unplayed]]
        env = gymnasium.make(
            "socialbandit/Replay-v0", rewards=table, kind="rewards", observation="last"
        )
        env.reset()
        seen.append([env.step(0)[0][2] for _ in range(3)])
    assert seen[0] == seen[1] == [0, 1, -0.5]


def test_a_moving_scale_has_no_bound():
    table = np.random.default_rng(0).uniform(5, 9, (500, 2))
    entries = {"scaled": policies.MultiplicativeWeights(), "as they are": policies.AdaHedge()}
    result = compare(Replay(table, kind="rewards"), entries, runs=1)
    assert [bool(record.about.bounds) for record in result.records] == [False, True]


def test_a_tables_regret_is_called_hindsight_and_its_interval_explained():
    table = str(compare(Replay([[1, 0], [0, 1]]), [policies.UCB1()], runs=4))
    assert "hindsight regret" in table
    assert "only the policy's own draws" in table


def test_a_masked_cell_is_missing():
    assert Replay(np.ma.masked_equal([[0.5, 1], [0, 0]], 1)).masked
