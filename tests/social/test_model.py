"""The plain group and the infinite population."""

import dataclasses
import pickle

import numpy as np
import pytest
from helpers import assert_mean
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from socialbandit import compare
from socialbandit.policies import SocialGroup, StochasticMWU
from socialbandit.problems import Bernoulli, Replay
from socialbandit.social import exact_regret, popularity

RUNS = 20_000


def assert_binomial(draws, trials, chance):
    """Spread over its atom, each draw's place in the exact law is uniform."""
    law = stats.binom(trials, chance)
    places = law.cdf(draws - 1) + np.random.default_rng(0).random(len(draws)) * law.pmf(draws)
    assert stats.kstest(places, "uniform").pvalue > 1e-4


def test_stochastic_mwu_by_hand():
    agent = StochasticMWU(beta=0.7, mu=0.1).agent(3, 10)
    agent.update(0, [1, 0, 0])
    assert agent.probabilities == pytest.approx([0.538462, 0.230769, 0.230769], abs=1e-6)
    agent.update(0, [1, 1, 0])
    assert agent.probabilities == pytest.approx([0.600680, 0.279524, 0.119796], abs=1e-6)


@pytest.mark.parametrize("mu", [0, 0.1])
@pytest.mark.parametrize("cls", [StochasticMWU, SocialGroup])
def test_a_round_in_which_all_sit_out_leaves_the_uniform(cls, mu):
    agent = cls(beta=1, alpha=0, mu=mu).agent(3, 10)
    agent.update(0, [1, 0, 0])
    assert agent.probabilities == pytest.approx([1, 0, 0])
    agent.update(0, [0, 0, 0])
    assert agent.probabilities == pytest.approx([1 / 3] * 3)


@pytest.mark.parametrize("mu", [0, 0.01])
def test_a_million_rounds_at_a_large_rate_can_be_undone(mu):
    rewards = np.repeat([[1.0, 0.0], [0.0, 1.0]], [300_000, 700_000], axis=0)
    result = compare(Replay(rewards), {"": StochasticMWU(0.999, mu)}, runs=1)
    assert result.regret("", "hindsight")[0] < 10


def test_a_group_stays_at_its_start_until_all_sit_out():
    seen = popularity(Bernoulli([0.5, 0.9]), SocialGroup(4, mu=0, start=[1, 0]), 400, range(32))
    for counts, shares in zip(seen.counts, seen.shares, strict=True):
        empty = np.flatnonzero(counts.sum(axis=1) == 0)[0]
        assert (shares[:empty] == [1, 0]).all()
        assert (shares[empty] == 0.5).all()


def test_exploring_escapes_the_start():
    groups = {str(mu): SocialGroup(mu=mu, start=[1, 0]) for mu in (0, 0.01)}
    result = compare(Bernoulli([0.5, 0.9]), groups, 500, 32)
    assert (result.best_share("0") == 0).all()
    assert (result.best_share("0.01") > 0.7).all()


@pytest.mark.parametrize("size", [1, 2, 7, 100, 10**4, 10**6, 10**9, 10**12])
def test_counts_are_multinomial_at_any_size(size):
    start, signals = np.array([0.5, 0.3, 0.2 - 1e-11, 1e-11]), np.array([1, 0, 0.5, 1])
    group = SocialGroup(size, beta=0.8, alpha=0.3, mu=4e-11, start=start)
    counts = popularity(Replay([signals]), group, runs=range(RUNS)).counts[:, 0]
    chances = ((1 - 4e-11) * start + 1e-11) * 0.8**signals * 0.3 ** (1 - signals)
    for options in ([0], [1], [2], [3], [0, 1], [0, 2], [0, 1, 2, 3]):
        assert_binomial(counts[:, options].sum(axis=1), size, chances[options].sum())


@pytest.mark.parametrize(
    "qualities, size, horizon, regret",
    [
        ([0.8, 0.5], 1, 50, 6.629325),
        ([0.8, 0.5], 3, 50, 5.379212),
        ([0.8, 0.5, 0.5], 5, 100, 14.544855),
    ],
)
def test_known_regrets(qualities, size, horizon, regret):
    group = SocialGroup(size, beta=0.7, mu=0.1)
    assert exact_regret(qualities, group, horizon) == pytest.approx(regret, abs=1e-6)
    assert_mean(compare(Bernoulli(qualities), {"": group}, horizon, RUNS).regret(""), regret)


@pytest.mark.parametrize(
    "group",
    [
        SocialGroup(beta=[0.55, 0.9, 1.0], alpha=[0.5, 0.0, 0.2], mu=0.1, start=[0.1, 0.9]),
        SocialGroup(size=[5, 1], beta=[0.55, 0.95], mu=0.05),
        SocialGroup(4, beta=1, alpha=1, mu=0.1, start=[0.9, 0.1]),
        SocialGroup(4, beta=0.9, mu=1),
    ],
)
def test_other_groups_follow_their_chains(group):
    regrets = compare(Bernoulli([0.8, 0.4]), {"": group}, 20, RUNS).regret("")
    assert_mean(regrets, exact_regret([0.8, 0.4], group, 20))


def test_huge_types_adopt_at_their_own_rates():
    group = SocialGroup(size=[10**11, 3 * 10**11], beta=[1, 0.6], alpha=[1, 0], mu=0)
    seen = popularity(Replay([[1, 0]]), group, runs=range(2000))
    assert_binomial(seen.counts[:, 0, 1], 10**11, 0.5)
    assert_mean(seen.counts[:, 0, 0], 0.5 * 10**11 + 0.9 * 10**11)
    assert seen.shares == pytest.approx(seen.infinite_shares, abs=1e-4)


def test_people_who_differ_are_known_by_content():
    betas = np.linspace(0.5, 1, 5000)
    group = SocialGroup(beta=betas)
    assert pickle.loads(pickle.dumps(group)) == group == SocialGroup(beta=list(betas))
    betas[2500] += 1e-9
    assert SocialGroup(beta=betas).settings()["beta"] != group.settings()["beta"]


def test_the_settings_of_many_people_are_short():
    group = SocialGroup(beta=np.linspace(0.5, 1, 5000))
    assert len(str(group.settings())) < 300


def test_a_size_that_was_implied_by_a_list_goes_with_it():
    group = SocialGroup(beta=np.linspace(0.5, 1, 5000))
    assert group.size == 5000
    assert dataclasses.replace(group, beta=0.7).size == 1000


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"beta": 0.4}, "alpha is 0.6"),
        ({"beta": [0.6, 0.3]}, r"alpha\[1\] is 0.7"),
        ({"beta": [0.6, np.nan]}, r"beta\[1\]"),
        ({"beta": [0.6, 0.7], "size": 5}, "2 values, but there are 5 people"),
        ({"beta": [0.6, 0.7], "alpha": [0.1] * 3}, "alpha has 3 values"),
        ({"beta": [0.6, 0.7], "size": [1, 2, 3]}, "3 types"),
        ({"beta": "high"}, "beta must be"),
        ({"size": 0}, "size must be"),
        ({"size": None}, "size must be"),
        ({"size": []}, "size must be"),
        ({"size": [10**12, 1]}, "sum of size"),
        ({"start": [0.5, 0.6]}, "sum to 1"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises((ValueError, TypeError), match=message):
        SocialGroup(**settings)


@given(
    st.integers(1, 10**12),
    st.lists(st.floats(0, 1), min_size=3, max_size=3),
    st.lists(st.lists(st.floats(0, 1), min_size=3, max_size=3), min_size=1, max_size=5),
)
def test_shares_are_always_a_distribution(size, rule, rounds):
    alpha, beta = sorted(rule[:2])
    for policy in (SocialGroup(size, beta, rule[2], alpha), StochasticMWU(beta, rule[2], alpha)):
        agent = policy.agent(3, 10)
        for rewards in rounds:
            agent.update(0, rewards)
        assert agent.probabilities.min() >= 0
        assert agent.probabilities.sum() == pytest.approx(1)
