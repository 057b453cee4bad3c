"""`fit`, on groups simulated here in plain NumPy."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from socialbandit.policies import SocialGroup, StochasticMWU
from socialbandit.social import exact_regret, fit


def chances(before, signals, mu, alpha, beta):
    adopting = ((1 - mu) * before + mu / len(before)) * beta**signals * alpha ** (1 - signals)
    return [*adopting, max(0, 1 - adopting.sum())]


def shares(counts):
    return counts / counts.sum() if counts.any() else np.full(len(counts), 1 / len(counts))


def observe(seed, size, rule, rounds=40, qualities=(0.7, 0.5, 0.4), graded=False):
    random = np.random.default_rng(seed)
    signals = random.random((rounds, len(qualities)))
    signals = signals if graded else 1.0 * (signals < qualities)
    counts = [np.zeros(len(qualities))]
    for row in signals:
        counts.append(random.multinomial(size, chances(shares(counts[-1]), row, *rule))[:-1])
    return np.array(counts[1:]), signals


@pytest.mark.parametrize("graded", [False, True])
def test_estimates_and_intervals_agree_with_scipy(graded):
    counts, signals = observe(0, 200, (0.1, 0.3, 0.8), graded=graded)
    full = np.c_[counts, 200 - counts.sum(axis=1)][1:]

    def loss(rule):
        p = [chances(shares(c), s, *rule) for c, s in zip(counts[:-1], signals[1:], strict=True)]
        return -stats.multinomial.logpmf(full, 200, p).sum()

    def least(function, start):
        options = {"xatol": 1e-5, "fatol": 1e-5}
        return optimize.minimize(function, start, method="Nelder-Mead", options=options)

    found, best = fit(counts, signals, 200), least(loss, [0.1, 0.3, 0.8])
    assert [found.mu[0], found.alpha[0], found.beta[0]] == pytest.approx(best.x, abs=1e-4)
    at_ends = [
        least(lambda x: loss([found.mu.low, *x]), [0.3, 0.8]),
        least(lambda x: loss([*x, found.beta.high]), [0.1, 0.3]),
        least(lambda x: loss([*x, x[1] * found.ratio.low]), [0.1, 0.3]),
    ]
    assert [2 * (end.fun - best.fun) for end in at_ends] == pytest.approx([3.8415] * 3, abs=5e-3)


@pytest.mark.parametrize("size, rule", [(300, (0.05, 0.3, 0.8)), (300, (0, 0.45, 0.55))])
def test_intervals_cover_95_times_in_100(size, rule):
    fits = [fit(*observe(seed, size, rule), size) for seed in range(200)]
    for name, truth in zip(
        ("mu", "alpha", "beta", "ratio"), (*rule, rule[2] / rule[1]), strict=True
    ):
        covered = sum(getattr(f, name).low <= truth <= getattr(f, name).high for f in fits)
        assert covered >= stats.binom.ppf(0.001, 200, 0.95)
        assert covered < 200 or truth == 0


def test_intervals_from_shares_cover_too():
    observed = [observe(seed, 1000, (0.05, 0.3, 0.6)) for seed in range(200)]
    fits = [
        fit(counts / counts.sum(axis=1, keepdims=True), signals) for counts, signals in observed
    ]
    assert 178 <= sum(f.ratio.low <= 2 <= f.ratio.high for f in fits) < 200
    assert 178 <= sum(f.mu.low <= 0.05 <= f.mu.high for f in fits) < 200


def test_a_huge_group_gives_many_digits():
    found = fit(*observe(0, 10**12, (0.01, 0.2, 0.7)), 10**12)
    assert [found.mu[0], found.alpha[0], found.beta[0]] == pytest.approx([0.01, 0.2, 0.7], abs=1e-6)
    assert 0 < found.beta.high - found.beta.low < 1e-6


def test_exploring_that_is_never_seen_obeys_the_rule_of_three():
    # Option 1 would have drawn 100 rounds * 50 people * mu / 2 * beta adopters.
    found = fit([[25, 0]] * 100, np.ones((100, 2)), 50, start=[1, 0])
    assert found.mu[:2] == (0, 0)
    assert found.mu.high == pytest.approx(-np.log(0.05) / 1250, rel=0.01)


def test_without_the_size_only_the_ratio_is_known():
    counts, signals = observe(1, 10**6, (0.05, 0.2, 0.6))
    for found in (fit(counts, signals), fit(counts / counts.sum(axis=1)[:, None], signals, 10**6)):
        assert not found.alpha.identified
        assert not found.beta.identified
        assert found.ratio.estimate == pytest.approx(3, abs=0.02)
        assert isinstance(found.group, StochasticMWU)
        assert "do not identify alpha, beta" in str(found)


def test_a_symmetric_rule_is_known_without_the_size():
    counts, signals = observe(1, 10**6, (0.05, 0.2, 0.6))
    assert fit(counts, signals, symmetric=True).beta.estimate == pytest.approx(0.75, abs=0.002)


@pytest.mark.parametrize(
    "qualities, size, unknown",
    [
        ((1, 1), 100, ["alpha", "beta/alpha"]),
        ((0, 0), 100, ["beta", "beta/alpha"]),
        ((0.5,), 100, ["mu"]),
        ((1, 1), None, ["alpha", "beta", "beta/alpha"]),
    ],
)
def test_what_cannot_be_known_is_said(qualities, size, unknown):
    summary = fit(*observe(0, 100, (0.1, 0.3, 0.7), qualities=qualities), size).summary()
    assert [
        name for name in ("mu", "alpha", "beta", "beta/alpha") if not summary[name]["identified"]
    ] == unknown
    assert summary["regret"] is None


def test_regret_is_compared_with_the_best_betas():
    counts, signals = observe(0, 6, (0.1, 0.4, 0.6), rounds=300, qualities=(0.8, 0.4))
    found = fit(counts, signals, 6)
    regret = json.loads(json.dumps(found.summary(), allow_nan=False))["regret"]
    qualities = signals.mean(axis=0)
    groups = {"fitted": found.group, "best": SocialGroup(6, regret["best_beta"], found.mu.estimate)}
    for name, group in groups.items():
        mean, low, high = regret[name].values()
        assert mean == pytest.approx(exact_regret(qualities, group, 300), abs=high - low)
    assert regret["excess"]["low"] > 0


def test_several_groups_narrow_the_intervals():
    counts, signals = np.swapaxes([observe(seed, 100, (0.1, 0.3, 0.7)) for seed in range(16)], 0, 1)
    one, many = fit(counts[0], signals[0], 100).beta, fit(counts, signals, [100] * 40).beta
    assert (one.high - one.low) / (many.high - many.low) == pytest.approx(4, rel=0.2)


def test_data_that_contradict_the_model_are_pointed_out():
    counts, signals = observe(0, 1000, (0.1, 0.3, 0.7))
    assert fit(counts, signals, 1000).notes() == []
    assert "rules out" in str(fit(counts, 1 - signals, 1000))


def test_people_who_act_in_blocks_of_ten_count_as_one():
    counts, signals = observe(0, 1000, (0.1, 0.3, 0.7), rounds=200)
    plain, blocks = fit(counts, signals, 1000), fit(counts * 10, signals, 10_000)
    assert "widened" in blocks.notes()[0]
    for name, each in blocks.parameters.items():
        width = plain.parameters[name].high - plain.parameters[name].low
        # Over 600 degrees of freedom, the dispersion's root has a standard error of 3%.
        assert each.high - each.low == pytest.approx(width, rel=0.09)


@pytest.mark.parametrize("absent", [0, 0.01, 0.2])
def test_a_forced_choice_is_fitted_by_its_shares(absent):
    random = np.random.default_rng(0)
    signals, counts = 1.0 * (random.random((1000, 3)) < [0.7, 0.5, 0.4]), [np.zeros(3)]
    for row in signals:
        appeal = np.array(chances(shares(counts[-1]), row, 0.2, 0.3, 0.6)[:-1])
        counts.append(random.multinomial(random.binomial(8, 1 - absent), appeal / appeal.sum()))
    found = fit(counts[1:], signals, size=8, level=0.999)
    assert 1.5 < found.ratio.low < 2 < found.ratio.high < 2.6
    assert found.mu.low < 0.2 < found.mu.high
    assert not found.beta.identified
    assert "forced choice" in found.notes()[1]


def test_the_order_of_a_groups_options_does_not_matter():
    counts, signals = observe(0, 100, (0.1, 0.3, 0.7), qualities=(0.8, 0.3))
    one = fit(counts, signals, 100).tuning
    both = fit([counts, counts[:, ::-1]], [signals, signals[:, ::-1]], 100).tuning
    assert both.beta == one.beta
    assert both.own_regret == pytest.approx(one.own_regret, rel=1e-3)
    assert both.best_regret == pytest.approx(one.best_regret, rel=1e-3)


def test_each_group_is_judged_on_its_own_options():
    observed = [observe(0, 6, (0.1, 0.3, 0.7), 100, each) for each in ((0.9, 0.1), (0.4, 0.6))]
    counts, signals = np.swapaxes(observed, 0, 1)
    found = fit(counts, signals, 6)
    exact = np.mean([exact_regret(each[1:].mean(axis=0), found.group, 100) for each in signals])
    mean, low, high = found.tuning.own_regret
    assert mean == pytest.approx(exact, abs=high - low)


@pytest.mark.parametrize(
    "counts, signals, size, message",
    [
        ([[1, 2]] * 3, [[1, 0]] * 2, None, "shape"),
        ([[1, -2]] * 2, [[1, 0]] * 2, None, r"counts\[0, 1\]"),
        ([[1, 2]] * 2, [[1, np.nan]] * 2, None, r"signals\[0, 1\]"),
        ([[1, 2], [1]], [[1, 0]] * 2, None, "equal length"),
        ([[1, 2], [4, 4]], [[1, 0]] * 2, 5, "row 1 of counts has 8"),
        ([[1.5, 2]] * 2, [[1, 0]] * 2, None, "whole numbers"),
        ([[1, 2]], [[1, 0]], None, "at least 2 rounds"),
        ([[1, 2]] * 2, [[1, 0]] * 2, [5] * 3, "size has 3 values"),
    ],
)
def test_bad_data_are_named(counts, signals, size, message):
    with pytest.raises((ValueError, TypeError), match=message):
        fit(counts, signals, size)


@given(st.integers(0, 1000), st.integers(1, 30), st.tuples(*[st.floats(0, 1)] * 3), st.booleans())
def test_any_small_data_give_ordered_intervals(seed, size, rule, is_counted):
    found = fit(*observe(seed, size, rule, rounds=2 + seed % 9), size if is_counted else None)
    for each in found.parameters.values():
        assert not each.identified or 0 <= each.low <= each.estimate <= each.high
