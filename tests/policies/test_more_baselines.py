"""Rules for variance, heavy tails, change and experts, each against its formula in plain NumPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import special

from socialbandit import compare, policies, problems, social


def tuned(own, t):
    level = np.log(t) / len(own)
    return np.mean(own) + np.sqrt(level * min(1 / 4, np.var(own) + np.sqrt(2 * level)))


def bernstein(own, t):
    level = 1.2 * np.log(t) / len(own)
    return np.mean(own) + np.sqrt(2 * np.var(own) * level) + 3 * level


def robust(own, t):
    means = [np.mean(own[k::5]) for k in range(min(5, len(own)))]
    return np.median(means) + 2 * 0.3 * (2 * np.log(t) / len(own)) ** (1 / 3)


@pytest.mark.parametrize(
    "policy, index",
    [
        (policies.UCBTuned(), tuned),
        (policies.UCBV(1.2), bernstein),
        (policies.RobustUCB(0.3, moment=1.5, exploration=2, blocks=5), robust),
    ],
    ids=lambda each: getattr(each, "name", ""),
)
def test_indices(policy, index):
    random, agent, seen = np.random.default_rng(0), policy.agent(2, 600), [[], []]
    for t in range(600):
        action = agent.act()
        if t >= 2:
            expected = [index(own, t) for own in seen]
            np.testing.assert_allclose(agent.learner.indices.read()[0], expected)
        seen[action].append(random.beta(1 + 2 * action, 2))
        agent.update(action, seen[action][-1])


def test_softmax_tries_each_option_and_then_weighs_the_means():
    agent = policies.Softmax(2).agent(3, 10)
    agent.update(0, -4.0)
    np.testing.assert_allclose(agent.probabilities, [0, 0.5, 0.5])
    for action, reward in [(1, 1.0), (2, 3.0), (1, 2.0)]:
        agent.update(action, reward)
    np.testing.assert_allclose(agent.probabilities, special.softmax([-2, 0.75, 1.5]))


@pytest.mark.parametrize("baseline", [True, False])
def test_the_gradient_bandit(baseline):
    random, agent = np.random.default_rng(0), policies.GradientBandit(0.1, baseline).agent(3, 99)
    preferences, rewards = np.zeros(3), []
    for _ in range(99):
        np.testing.assert_allclose(agent.probabilities, p := special.softmax(preferences))
        action = agent.act()
        rewards.append(random.normal(4 + action))
        agent.update(action, rewards[-1])
        preferences += 0.1 * (rewards[-1] - baseline * np.mean(rewards)) * (np.eye(3)[action] - p)


def test_exp3_s():
    agent, weights = policies.EXP3S(0.2, 0.01).agent(3, 300), np.ones(3)
    for t in range(300):
        np.testing.assert_allclose(agent.probabilities, p := 0.8 * weights / sum(weights) + 0.2 / 3)
        action = agent.act()
        agent.update(action, reward := (t // 100 + action) % 3 / 2)
        estimates = np.eye(3)[action] * reward / p
        weights = weights * np.exp(0.2 * estimates / 3) + np.e * 0.01 / 3 * sum(weights)


def bernoulli_kl(p, q):
    return special.rel_entr(p, q) + special.rel_entr(1 - p, 1 - q)


@pytest.mark.parametrize(
    "base, kl",
    [
        (policies.KLUCB(), bernoulli_kl),
        (policies.IMED(noise=0.4), lambda p, q: (p - q) ** 2 / 0.32),
    ],
    ids=["kl-ucb", "imed"],
)
def test_a_restart_comes_when_the_likelihood_ratio_passes_its_threshold(base, kl):
    agent, own, restarts = policies.ChangeDetection(base, 0.1).agent(2, 1200), [], 0
    qualities = np.repeat([0.9, 0.3, 0.7, 0.05], 300)
    for reward in np.random.default_rng(0).random(1200) < qualities:
        own.append(float(reward))
        agent.update(1, own[-1])
        n, mean = len(own), np.mean(own)
        splits = {s & -s: s for s in range(1, n + 1)}.values()  # the latest for each lowest bit
        evidence = [
            s * kl(np.mean(own[:s]), mean) + (n - s) * kl(np.mean(own[s:]), mean)
            for s in splits
            if s < n
        ]
        if max(evidence, default=0) >= np.log(3 * n**1.5 / 0.1):
            own, restarts = [], restarts + 1
        assert agent.learner.pulls.read()[0, 1] == len(own)
    assert restarts == 3


@pytest.mark.parametrize(
    "name, plain", [("change-detection", "thompson"), ("discounted-thompson", "thompson")]
)
def test_a_rule_for_change_beats_its_plain_form_on_switches(name, plain):
    problem = problems.Switching([[0.9, 0.5, 0.1], [0.1, 0.9, 0.5], [0.5, 0.1, 0.9]] * 2)
    result = compare(problem, map(policies.catalogue.build, (name, plain)), 6000, 64)
    assert result.difference(name, plain).high < 0


@pytest.mark.parametrize("base", [policies.Gittins(), policies.Gittins(0.9)], ids=["long", "0.9"])
def test_after_a_restart_every_option_has_the_priors_index(base):
    agent = policies.ChangeDetection(base).agent(2, 2000)
    for action, reward in [(0, 0.0)] * 100 + [(1, 1.0)] * 100:
        agent.act(), agent.update(action, reward)
    while agent.learner.pulls.read().any():
        agent.update(1, 0.0)
    assert {agent.act() for _ in range(30)} == {0, 1}


tables = arrays(float, (40, 3), elements=st.integers(0, 4).map(lambda k: k / 4), fill=st.nothing())


@given(tables)
def test_adanormalhedge(table):
    agent, regrets, sizes = policies.AdaNormalHedge().agent(3, 40), np.zeros(3), np.zeros(3)
    for rewards in table:
        high, low = (np.exp(np.maximum(regrets + d, 0) ** 2 / (3 * sizes + 3)) for d in (1, -1))
        np.testing.assert_allclose(
            agent.probabilities, p := (high - low) / sum(high - low), 0, 1e-9
        )
        agent.update(None, rewards)
        regrets, sizes = regrets + rewards - p @ rewards, sizes + abs(rewards - p @ rewards)


def test_flipflop():
    def mix(totals, rate):
        if rate == np.inf:
            return (totals == totals.max()) / sum(totals == totals.max()), totals.max()
        return special.softmax(rate * totals), special.logsumexp(rate * totals) / rate

    agent = policies.FlipFlop().agent(3, 400)
    totals = np.zeros(3)
    gaps = [0, 0]
    hedges = 0
    turns = 0
    for rewards in np.random.default_rng(0).random((400, 3)):
        rate = np.log(3) / gaps[1] if hedges and gaps[1] else np.inf
        p, before = mix(totals, rate)
        np.testing.assert_allclose(agent.probabilities, p, atol=1e-9)
        agent.update(None, rewards)
        totals = totals + rewards
        gap = mix(totals, rate)[1] - before - p @ rewards
        gaps[hedges] += gap if gap > 1e-12 else 0
        if gaps[hedges] > [2.37 / 1.243, 1.243][hedges] * gaps[1 - hedges]:
            hedges, turns = 1 - hedges, turns + 1
    assert turns > 2


GROUP = policies.SocialGroup(1000, beta="auto", mu="auto")


@pytest.mark.parametrize("options, horizon", [(2, 100), (3, 10_000), (10, 1000), (10, 10_000)])
def test_a_tuned_group_is_near_multiplicative_weights(options, horizon):
    problem = problems.Bernoulli([0.55] + [0.45] * (options - 1))
    entries = [GROUP, policies.StochasticMWU("auto", "auto"), policies.MultiplicativeWeights()]
    result = compare(problem, entries, horizon, 256)
    *own, theirs = (result.regret(label).mean() for label in result.labels)
    assert max(own) < 1.5 * theirs


def test_the_tuning_by_hand():
    rule, rate, delta = GROUP.tuned(8, 10_000).infinite(), 0.0407867, 0.28
    assert (rule.delta, rule.mu) == pytest.approx((delta, delta * rate / 32), rel=1e-5)


@given(st.integers(1, 10**6), st.integers(1, 10**12), st.integers(1, 10**12))
def test_a_tuned_group_meets_the_papers_conditions(options, horizon, size):
    group = policies.SocialGroup(size, "auto", "auto").tuned(options, horizon)
    assert all(group.infinite().conditions.values())


def test_the_exact_chain_takes_a_tuned_group():
    group = policies.SocialGroup(3, "auto", "auto")
    found, expected = (social.exact_regret([0.8, 0.5], g, 50) for g in (group, group.tuned(2, 50)))
    assert found == expected


def test_auto_has_no_value_until_the_problem_is_known():
    with pytest.raises(ValueError, match="call tuned"):
        GROUP.infinite()
