"""The exact chain, the examples, popularity and the bounds."""

import math

import numpy as np
import pytest
from helpers import assert_mean
from scipy import integrate, stats

from socialbandit import compare, problems
from socialbandit.cli import specs
from socialbandit.policies import SocialGroup, StochasticMWU
from socialbandit.social import (
    best_beta,
    bounds,
    copy_trading,
    exact_regret,
    popularity,
    word_of_mouth,
)


@pytest.mark.parametrize("horizon", [1, 2, 3, 77, 10**6 + 1, 10**12])
def test_the_chain_of_a_lone_explorer_by_hand(horizon):
    # From round 2 on they hold option 1 with chance .25, or sit out, with chance .44.
    later = 0.3 * (0.25 + 0.44 / 2)
    exact = exact_regret([0.8, 0.5], SocialGroup(1, beta=0.7, mu=1), horizon)
    assert exact == pytest.approx(0.15 + (horizon - 1) * later, rel=1e-10)


def test_a_chain_that_mixes_slowly_is_not_taken_for_settled():
    group, mu = SocialGroup(1, beta=1, alpha=1, mu=1e-9, start=[1, 0]), 1e-9
    kept = (1 - mu) * -math.expm1(10**9 * math.log1p(-mu)) / mu
    assert exact_regret([1, 0], group, 10**9) == pytest.approx((10**9 - kept) / 2, rel=1e-6)


@pytest.mark.parametrize(
    "options, group",
    [
        (2, SocialGroup(70)),
        (2, SocialGroup(10**12)),
        (40, SocialGroup(1)),
        (2, SocialGroup(8, network="ring")),
    ],
)
def test_a_large_chain_is_refused(options, group):
    with pytest.raises(ValueError, match="too large"):
        exact_regret([0.5] * options, group, 10)


def test_a_chain_needs_independent_rounds():
    with pytest.raises(TypeError, match="not drifting"):
        exact_regret(problems.Drifting(), SocialGroup(2), 10)


@pytest.mark.parametrize(
    "laws, lead, noise",
    [
        (
            (stats.norm(1, 2), stats.norm(), stats.norm(5, 3)),
            stats.norm(1, 5**0.5),
            stats.norm(0, 6),
        ),
        (
            (stats.cauchy(), stats.cauchy(1), stats.cauchy()),
            stats.cauchy(-1, 2),
            stats.cauchy(0, 4),
        ),
        ((stats.expon(), stats.expon(), stats.norm()), stats.laplace(), stats.norm(0, 2)),
    ],
)
def test_word_of_mouth_against_integrals(laws, lead, noise):
    def adopted(low, high):
        return integrate.quad(lambda d: noise.cdf(d) * lead.pdf(d), low, high)[0]

    problem, group = word_of_mouth(*laws, size=50)
    assert problem.fixed_qualities == pytest.approx([lead.sf(0), lead.cdf(0)], abs=1e-3)
    assert group.beta == pytest.approx(adopted(0, np.inf) / lead.sf(0), abs=1e-3)
    assert group.alpha == pytest.approx(adopted(-np.inf, 0) / lead.cdf(0), abs=1e-3)
    assert (group.mu, group.size) == (0, 50)


def test_word_of_mouth_has_one_good_option_a_round():
    problem, group = word_of_mouth(stats.norm(1), stats.norm(), stats.norm(), size=3)
    signals = popularity(problem, group, 5000).signals[0]
    assert (signals.sum(axis=1) == 1).all()
    assert_mean(signals[:, 0], stats.norm.cdf(0.5**0.5))
    regrets = compare(problem, {"": group}, 20, 20_000).regret("")
    assert_mean(regrets, exact_regret(problem, group, 20))


def test_distributions_can_be_named():
    named = specs.problem("word-of-mouth:first=gamma(a=2),second=expon,shocks=norm(scale=2)")
    given = problems.WordOfMouth(stats.gamma(2), stats.expon(), stats.norm(0, 2))
    assert named.reduction == given.reduction
    assert named.reduction.quality == pytest.approx(0.75, abs=1e-3)
    assert (
        given.settings()
        != problems.WordOfMouth(stats.gamma(3), stats.expon(), stats.norm(0, 2)).settings()
    )


@pytest.mark.parametrize(
    "first, message",
    [
        (stats.poisson(2), "continuous"),
        (3.0, "continuous"),
        ("nrom", "Did you mean 'norm'"),
        ("gamma", "first must be"),
        (stats.norm(0, -1), "does not allow"),
        (stats.norm(100), "overlap"),
    ],
)
def test_bad_distributions_are_named(first, message):
    with pytest.raises((ValueError, TypeError), match=message):
        problems.WordOfMouth(first)


def test_copy_trading_is_one_good_trader_among_coins():
    problem, group = copy_trading(3, 0.8, size=5, beta=0.7, mu=0.1)
    assert_mean(compare(problem, {"": group}, 100, 20_000).regret(""), 14.544855)


@pytest.mark.parametrize("problem", [problems.Bernoulli(), problems.LeaderTrap()])
def test_popularity_replays_the_runs_of_compare(problem):
    group, chosen = SocialGroup(40), [7, 0, 33]
    seen = popularity(problem, group, 60, chosen, seed=5)
    played = np.concatenate(
        [np.full_like(seen.shares[:, :1], 1 / problem.options), seen.shares[:, :-1]], 1
    )
    regrets = seen.signals.sum(axis=1).max(axis=1) - (played * seen.signals).sum(axis=(1, 2))
    expected = compare(problem, {"": group}, 60, 40, seed=5).regret("", "hindsight")
    assert regrets == pytest.approx(expected[chosen])


@pytest.fixture
def seen():
    group = SocialGroup(10**12, beta=0.7, alpha=0.1, start=np.arange(1, 9) / 36)
    return popularity(problems.CopyTrading(8), group, 1500, [0, 1])


def test_a_huge_group_shadows_the_infinite_population(seen):
    assert seen.shares == pytest.approx(seen.infinite_shares, abs=1e-3)
    assert seen.sitting_out == pytest.approx(seen.infinite_sitting_out, abs=1e-3)


def test_popularity_as_a_frame(seen):
    frame = seen.to_frame().set_index(["run", "round", "option"])
    assert frame.loc[(1, 10, "2"), "adopters"] == seen.counts[1, 9, 2]


def test_a_plot_of_many_options_gathers_the_least_popular(seen, tmp_path):
    legend = [text.get_text() for text in seen.plot(tmp_path / "a.png").legends[0].get_texts()]
    assert legend[:2] == ["sitting out", "others"]


@pytest.mark.parametrize(
    "runs, horizon", [(3, 5), ([], 5), ([-1], 5), ([0], 10**9), (range(10**12), 5)]
)
def test_popularity_refuses_bad_runs(runs, horizon):
    with pytest.raises((ValueError, TypeError), match="run"):
        popularity(problems.Bernoulli(), SocialGroup(), horizon, runs)


def test_the_infinite_groups_bound_says_nothing_from_a_beta_of_0_583():
    assert bounds.infinite_regret(0.582, 0.001, 10, 1000).informative
    vacuous = bounds.infinite_regret(0.583, 0.001, 10, 1000)
    assert (vacuous.applies, vacuous.caveat) == (True, "says nothing")


def test_a_bound_above_the_gap_says_nothing():
    assert not bounds.infinite_regret(0.55, 0.001, 10, 1000, gap=0.3).informative


def test_the_finite_groups_bound_says_nothing_from_a_beta_of_0_542():
    assert bounds.group_regret(0.541, 0.001, 10, 1000, 10**2000).informative
    assert bounds.group_regret(0.542, 0.001, 10, 1000, 10**2000).caveat == "says nothing"


def test_a_bound_applies_from_its_shortest_horizon():
    assert [bounds.infinite_regret(0.55, 0, 10, T).applies for T in (57, 58)] == [False, True]
    handicapped = [bounds.regret_from_start(0.55, 0, [0.01, 0.99], T) for T in (114, 115)]
    assert [each.applies for each in handicapped] == [False, True]


@pytest.mark.parametrize(
    "bound",
    [
        bounds.regret_from_start(0.55, 0, [0, 1], 10**9),
        bounds.group_regret(0.54, 0.001, 10, 1000, 10**12),
        bounds.best_share(0.51, 0, 2, 1000, lead=0),
    ],
    ids=["an option with no share", "too few people", "no lead"],
)
def test_a_bound_does_not_apply_outside_its_conditions(bound):
    assert not bound.applies


@pytest.mark.parametrize("beta", [0.5, 0.75, 1])
def test_no_bound_applies_outside_the_papers_range_of_beta(beta):
    assert not bounds.infinite_regret_at_any_horizon(beta, 0, 2, 10).applies
    assert not bounds.group_regret(beta, 0, 2, 10, 100).applies
    assert not bounds.closeness(beta, 0, 2, 10**6, 100).applies


def test_the_size_needed_by_hand():
    delta = math.log(0.54 / 0.46)
    assert 1300 < bounds.log10_size_needed(0.54, delta**2 / 6, 10) < 1310
    assert bounds.log10_size_needed(0.54, delta**2 / 6, 10, True) == pytest.approx(550, abs=1)


@pytest.mark.parametrize(
    "bound, value",
    [
        (bounds.closeness(0.7, 0.1, 3, 2, 10**10), 0.092923),
        (bounds.best_share(0.54, 0, 2, 100, 0.8), 0.398715),
        (bounds.infinite_regret_at_any_horizon(0.54, 0.001, 2, 100), 0.240992),
    ],
)
def test_a_bound_by_hand(bound, value):
    assert bound.value == pytest.approx(value, abs=1e-6)


def test_the_best_beta_is_the_one_that_the_chain_prefers():
    group, betas = SocialGroup(3, beta=0.55, mu=0.1), (0.5, 0.7, 0.9)
    exact = {
        beta: exact_regret([0.8, 0.5], SocialGroup(3, beta, 0.1), 50) for beta in (*betas, 0.55)
    }
    found = best_beta(problems.Bernoulli([0.8, 0.5]), group, 50, 10_000, betas=betas)
    assert found.beta == min(betas, key=exact.get)
    margin = found.excess.high - found.excess.low
    assert found.excess.mean == pytest.approx(exact[0.55] - exact[found.beta], abs=margin)


def test_the_infinite_limit_averages_the_types():
    limit = SocialGroup(size=[3, 1], beta=[0.5, 1], alpha=[0.5, 0]).infinite()
    assert limit == StochasticMWU(beta=0.625, alpha=0.375)
