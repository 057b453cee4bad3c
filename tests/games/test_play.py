import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from socialbandit import PolicyError, games, policies

MW = policies.MultiplicativeWeights()


def random_game(*shape, seed=0):
    return np.random.default_rng(seed).uniform(-3, 7, (len(shape), *shape))


def best_gains(payoffs, joint):
    """Each player's gain from the best constant, and the best of all, maps of its options."""
    for player, payoff in enumerate(payoffs):
        options = range(joint.shape[player])
        gains = {
            swap: np.sum(joint * (np.take(payoff, swap, axis=player) - payoff))
            for swap in itertools.product(options, repeat=len(options))
        }
        yield max(gains[(j,) * len(options)] for j in options), max(gains.values())


def by_hand(payoffs, rate, horizon, alternating, power):
    """The joint play of multiplicative weights, straight from its definition."""
    totals, joint = [np.zeros(m) for m in payoffs.shape[1:]], 0

    def strategies():
        return [np.exp(rate * each) / np.exp(rate * each).sum() for each in totals]

    def product(vectors):
        return math.prod(np.meshgrid(*vectors, indexing="ij"))

    for t in range(1, horizon + 1):
        joint = joint + t**power * product(before := strategies())
        for i, payoff in enumerate(payoffs):
            seen = strategies() if alternating else before
            others = product([np.ones(len(p)) if j == i else p for j, p in enumerate(seen)])
            expected = np.moveaxis(others * (payoff - payoff.min()) / np.ptp(payoff), i, 0)
            totals[i] = totals[i] + expected.reshape(len(expected), -1).sum(axis=1)
    return joint / joint.sum()


class Scripted:
    """A policy in plain Python that keeps what it is told."""

    def __init__(self, actions, feedback="bandit"):
        self.actions, self.feedback, self.told, self.seeds = actions, feedback, [], []

    def agent(self, options, horizon, seed):
        self.seeds.append(seed)
        return self

    def act(self):
        return self.actions[len(self.told)]

    def update(self, action, feedback):
        self.told.append(np.array(feedback).tolist())


@pytest.mark.parametrize("shape", [(3,), (2, 3), (9, 21), (3, 1, 4, 2)])
@pytest.mark.parametrize("alternating", [False, True])
@pytest.mark.parametrize("power, averaging", [(0, "uniform"), (1, "linear"), (2, "quadratic")])
def test_the_loop_follows_its_definition(shape, alternating, power, averaging):
    payoffs, policy = random_game(*shape), policies.MultiplicativeWeights(0.7)
    outcome = games.play(payoffs, policy, 40, alternating=alternating, averaging=averaging)
    assert outcome.joint == pytest.approx(by_hand(payoffs, 0.7, 40, alternating, power), abs=1e-12)
    assert tuple(map(len, outcome.strategies)) == shape


@given(st.data(), array_shapes(min_dims=2, max_dims=3, max_side=3))
def test_regrets_are_the_gains_of_the_best_deviations(data, shape):
    payoffs = data.draw(arrays(float, (len(shape), *shape), elements=st.integers(-9, 9)))
    joint = data.draw(arrays(float, shape, elements=st.integers(0, 3)).filter(np.any))
    found = games.incentives(payoffs, joint := joint / joint.sum())
    external, swap = zip(*best_gains(payoffs, joint), strict=True)
    assert found.external_regret == pytest.approx(external, abs=1e-12)
    assert found.swap_regret == pytest.approx(swap, abs=1e-12)
    assert found.payoffs == pytest.approx([np.sum(joint * each) for each in payoffs], abs=1e-12)


def test_a_coarse_equilibrium_need_not_be_correlated():
    never_tie = games.incentives("rock-paper-scissors", (1 - np.eye(3)) / 6)
    assert never_tie.coarse_distance == pytest.approx(0, abs=1e-15)
    assert never_tie.correlated_distance == pytest.approx(0.5)


def test_a_correlated_equilibrium_need_not_be_nash():
    lights = games.incentives("chicken", [[0.5, 0.25], [0.25, 0]])
    assert lights.correlated_distance == 0
    assert lights.nash_distance == pytest.approx(0.75 * (5.25 - 5))


@pytest.mark.parametrize("shape", [(4, 3), (2, 3, 4)])
def test_no_external_regret_gives_a_coarse_correlated_equilibrium(shape):
    outcome = games.play(payoffs := random_game(*shape), MW, horizon := 20_000)
    bounds = [
        np.ptp(payoff) * math.sqrt(math.log(m) / (2 * horizon))
        for payoff, m in zip(payoffs, shape, strict=True)
    ]
    gains = np.array([gain for gain, _ in best_gains(payoffs, outcome.joint)])
    assert (gains <= bounds).all()
    assert outcome.coarse_distance == pytest.approx(max(0, *gains))


def test_no_swap_regret_gives_a_correlated_equilibrium_where_no_external_regret_does_not():
    start, horizon = [[0.8, 0.1, 0.1], [0.1, 0.8, 0.1]], 100_000
    plain = [policies.StochasticMWU(beta=0.505, mu=0, start=each) for each in start]
    cycling = games.play("shapley", plain, horizon)
    settled = games.play("shapley", [policies.SwapRegret(each) for each in plain], horizon)
    assert cycling.coarse_distance < 0.01 < 0.1 < cycling.correlated_distance
    gains = [gain for _, gain in best_gains(games.shapley().payoffs, settled.joint)]
    assert settled.correlated_distance == pytest.approx(max(gains))
    assert max(gains) < 3 * (0.02 / 8 + math.log(10) / (0.02 * horizon))


@pytest.mark.parametrize("policy", [MW, "regret-matching", "follow-the-leader"])
def test_average_strategies_approach_the_minimax_solution(policy):
    outcome = games.play(games.Game.zero_sum([[2, -1], [-1, 1]]), policy, 200_000)
    assert np.ravel(outcome.strategies) == pytest.approx([0.4, 0.6] * 2, abs=0.01)
    assert outcome.nash_regret.sum() == pytest.approx(outcome.external_regret.sum())


def test_fictitious_play_converges_on_a_large_zero_sum_game():
    outcome = games.fictitious_play([a := random_game(30, 50)[0], -a], 100_000, start=(3, 7))
    x, y = outcome.strategies
    assert (a @ y).max() - (x @ a).min() < 0.01 * np.ptp(a)
    assert outcome.history.payoffs[0, 0] == pytest.approx(a[3, 7])


def test_fictitious_play_cycles_on_shapleys_game_with_growing_periods():
    counts = [np.zeros((3, 3))]
    counts += [
        t * games.fictitious_play("shapley", t, (0, 1), checkpoints=1).joint for t in range(1, 400)
    ]
    played = np.diff(counts, axis=0).reshape(-1, 9)
    pure = played.argmax(axis=1)[played.max(axis=1) > 0.99]
    visits, lengths = zip(*((at, len([*run])) for at, run in itertools.groupby(pure)), strict=True)
    assert len(visits) > 8
    assert visits[6:] == visits[:-6]
    assert (np.diff(lengths[2:-1]) > 0).all()


def test_fictitious_play_on_shapleys_game_converges_only_from_the_diagonal():
    late = games.fictitious_play("shapley", 10**6, (0, 1))
    assert late.history.nash_distance[late.rounds > 100].min() > 0.1
    assert games.fictitious_play("shapley", 10**6, (0, 0)).nash_distance < 0.01


@pytest.mark.parametrize("policy", ["social-group", "ucb1", "exp3", "thompson"])
def test_other_policies_learn_to_defect_against_no_regret(policy):
    outcome = games.play("prisoners-dilemma", [policy, MW], 5000)
    assert outcome.joint[1, 1] > 0.9


def test_bandit_play_averages_actions_that_each_player_draws():
    first = games.play("chicken", "exp3", 501)
    assert first.joint * 501 == pytest.approx((first.joint * 501).round())
    assert first.joint[0, 1] > 0, "the players must not share their draws"


def test_bandit_play_follows_the_seed():
    first, again, other = (games.play("chicken", "exp3", 501, seed) for seed in (0, 0, 1))
    assert np.array_equal(first.joint, again.joint)
    assert not np.array_equal(first.joint, other.joint)


def test_python_policies_get_just_the_feedback_that_they_declare():
    row, column = Scripted([0, 1, 1]), Scripted([0, 0, 1], "full")
    outcome = games.play("prisoners-dilemma", [row, column], 3)
    assert row.told == [0.6, 1, 0.2]
    assert column.told == [[0.6, 1], [0, 0.2], [0, 0.2]]
    assert outcome.joint == pytest.approx(np.array([[1, 0], [1, 1]]) / 3)
    assert row.seeds != column.seeds


@pytest.mark.parametrize("alternating", [False, True])
def test_a_python_policy_plays_as_its_compiled_twin(alternating):
    class Wrapped(policies.MultiplicativeWeights):
        def agent(self, options, horizon, seed):
            return MW.agent(options, horizon, seed)

    ours, twin = (
        games.play(random_game(5, 4), [each, "ucb1"], 200, alternating=alternating)
        for each in (Wrapped(), MW)
    )
    assert ours.joint == pytest.approx(twin.joint, abs=1e-12)


def test_a_policy_that_fails_is_named():
    with pytest.raises(PolicyError, match=r"Scripted.*player 1.*0 to 1, not 2"):
        games.play("chicken", [MW, Scripted([0, 2])], 2)


def test_an_override_that_nothing_would_call_is_refused():
    class Stubborn(policies.UCB1):
        def act(self):
            return 0

    with pytest.raises(TypeError, match="defines act"):
        games.play("chicken", Stubborn())


def test_it_says_when_there_was_nothing_to_learn():
    assert "began at an equilibrium" in str(games.play("rock-paper-scissors", MW, 100))
    assert "began at an equilibrium" not in str(games.play("chicken", MW, 100))


def test_results_are_in_the_users_units():
    payoffs = random_game(3, 4)
    plain, scaled = (games.play(each, MW, 300) for each in (payoffs, 1000 * payoffs - 5e6))
    assert scaled.joint == pytest.approx(plain.joint)
    assert scaled.history.swap_regret == pytest.approx(1000 * plain.history.swap_regret)
    assert scaled.payoffs == pytest.approx(1000 * plain.payoffs - 5e6)


def test_history_is_what_a_shorter_game_ends_with():
    whole = games.play(payoffs := random_game(3, 4), "regret-matching", 1000, checkpoints=4)
    assert whole.rounds.tolist() == [1, 10, 100, 1000]
    short = games.play(payoffs, "regret-matching", 100)
    assert whole.history.swap_regret[2] == pytest.approx(short.swap_regret)


@pytest.mark.parametrize("payoffs", [np.ones((2, 1, 1)), np.zeros((2, 2, 3)), random_game(2, 2, 2)])
def test_small_and_flat_games_print_and_plot(payoffs, tmp_path):
    outcome = games.play(payoffs, MW, 1)
    outcome.plot(tmp_path / "game.png")
    assert (tmp_path / "game.png").read_bytes().startswith(b"\x89PNG")
    assert "nan" not in str(outcome)


@pytest.mark.parametrize(
    "arguments, message",
    [
        ({"game": [np.ones((2, 3)), np.ones((3, 2))]}, r"payoffs\[1\] has shape \(3, 2\)"),
        ({"game": [[[0, math.nan]], [[0, 0]]]}, r"payoffs\[0\]\[0, 1\] must be a finite.*nan"),
        ({"game": [[[0, 1], [2]], [[0, 1], [2, 3]]]}, "rows of equal length"),
        ({"game": [[[1e308, -1e308]], [[0, 0]]]}, "spans more"),
        ({"game": np.ones((2, 2))}, "Game.zero_sum"),
        ({"game": np.ones((3, 2, 2))}, "3 dimensions"),
        ({"game": np.ones((2, 1, 5001))}, "5,000"),
        ({"game": []}, "number of players"),
        ({"game": "chickn"}, "Did you mean 'chicken'"),
        ({"policies": [MW] * 3}, "not a list of 3"),
        ({"policies": policies.WeightedMajority()}, "is a voter"),
        ({"policies": policies.FollowTheLeader([1, 0, 0])}, "3 shares"),
        ({"horizon": 0}, "horizon"),
        ({"averaging": "cubic"}, "averaging"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        games.play(**{"game": "chicken", "policies": MW} | arguments)
