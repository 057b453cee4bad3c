"""What must hold of every built-in policy."""

import pickle

import numpy as np
import pytest
from helpers import assert_mean

from socialbandit import check_policy, compare, policies, problems

WITH_NO_CONTEXT = [name for name, cls in policies.catalogue.items() if not cls.needs_context]
SIGNALS = (np.random.default_rng(1).random((100, 3)) < [0.3, 0.5, 0.7]).astype(float)


# The scope keeps a policy's tests together, so that one process compiles it.
@pytest.fixture(scope="module", params=WITH_NO_CONTEXT)
def any_policy(request):
    return policies.catalogue.build(request.param)


@pytest.fixture
def policy(any_policy):
    if isinstance(any_policy, policies.BayesOptimal):
        pytest.skip("the horizon is beyond its limit")
    return any_policy


def play(policy, agent, rounds):
    actions = []
    for signals in rounds:
        action = agent.act((signals > 0) * 1) if policy.feedback == "advice" else agent.act()
        agent.update(action, signals[action] if policy.feedback == "bandit" else signals)
        actions.append(action)
    return actions


def regret(policy, qualities, horizon, runs, seed=0):
    return compare(problems.Bernoulli(qualities), {"it": policy}, horizon, runs, seed).regret("it")


def test_the_contract_holds(any_policy):
    check_policy(any_policy)


def test_bad_rewards_are_named_and_change_nothing(policy):
    agent = policy.agent(3, 100, reward_range=(0, 1))
    for bad in (np.nan, np.inf, 1.5, -0.1):
        with pytest.raises(ValueError, match=str(bad)):
            agent.update(0, bad if policy.feedback == "bandit" else [1, 0, bad])
    with pytest.raises((TypeError, ValueError)):
        agent.update(0, [1, 0])
    untouched = policy.agent(3, 100, reward_range=(0, 1))
    assert play(policy, agent, SIGNALS) == play(policy, untouched, SIGNALS)


def test_a_range_rescales_rewards(policy):
    scaled = play(policy, policy.agent(3, 100, reward_range=(0, 10)), 10 * SIGNALS)
    assert scaled == play(policy, policy.agent(3, 100, reward_range=(0, 1)), SIGNALS)


def test_a_pickled_agent_goes_on(policy):
    agent = policy.agent(3, 100)
    early = play(policy, agent, SIGNALS[:50])
    late = play(policy, pickle.loads(pickle.dumps(agent)), SIGNALS[50:])
    assert early + late == play(policy, policy.agent(3, 100), SIGNALS)


def test_degenerate_problems_have_right_answers(policy):
    if policy.feedback == "advice":
        assert (regret(policy, [1], 50, 9) == 0).all()
    else:
        assert (regret(policy, [0.4], 50, 9) == 0).all()
        assert (regret(policy, [0.4, 0.4, 0.4], 50, 9) == 0).all()
    assert np.isfinite(regret(policy, [0, 1, 0], 200, 1)).all()


def test_extreme_rewards_and_logged_actions_are_survived(policy):
    if policy.feedback == "advice":
        pytest.skip("a voter is told only who was right")
    random, agent = np.random.default_rng(5), policy.agent(3, 400)
    rounds = np.r_[[[1 - 1e-9, 0.5, 1e-300]] * 100, random.beta(0.1, 0.1, (200, 3))]
    play(policy, agent, rounds)
    for action, reward in [(0, 0)] * 20 + [(0, 1), (1, 1), (2, 0)] * 9:
        agent.update(action, reward if policy.feedback == "bandit" else np.eye(3)[action] * reward)
    assert 0 <= agent.act() < 3
    assert np.isfinite(getattr(agent, "probabilities", 0)).all()


def test_the_order_of_options_does_not_matter(any_policy):
    forward = regret(any_policy, [0.8, 0.5, 0.2], 12, 4000)
    assert_mean(forward - regret(any_policy, [0.2, 0.5, 0.8], 12, 4000, seed=1), 0)


def test_ties_are_broken_at_random(any_policy):
    if any_policy.feedback != "bandit":
        pytest.skip("it is scored on its probabilities or its vote")
    for option in range(3):
        first_plays = 3000 - regret(any_policy, np.eye(3)[option], 1, 3000).sum()
        assert abs(first_plays - 1000) <= 100


def test_it_learns_and_keeps_its_bound(policy):
    qualities = np.linspace(0.95, 0.35, 13)  # enough options to index each run's own row
    result = compare(problems.Bernoulli(qualities), {"it": policy}, 20_000, 32)
    mean = result.regret("it").mean()
    assert mean <= result.record("it").about.bounds.get("pseudo", np.inf)
    uniforms = 20_000 * (qualities.max() - qualities.mean())
    assert mean < 2 / 3 * uniforms or policy.name == "uniform"


def test_bayes_optimal_has_right_answers_within_its_sizes():
    assert (regret(policies.BayesOptimal(), [0.4], 50, 9) == 0).all()
    assert np.isfinite(regret(policies.BayesOptimal(), [0, 1, 0], 20, 1)).all()


@pytest.mark.parametrize(
    "policy",
    [
        policies.MultiplicativeWeights(1000),
        policies.OptimisticMultiplicativeWeights(1000),
        policies.FixedShare(1000, 1e-9),
        policies.StochasticMWU(beta=1 - 1e-12, mu=0),
        policies.SwapRegret(policies.MultiplicativeWeights(1000)),
        policies.AdaHedge(),
        policies.FlipFlop(),
        policies.AdaNormalHedge(),
        policies.Softmax(1e-6),
        policies.GradientBandit(1000),
        policies.EXP3S(0.9, share=0),
        policies.DiscountedThompson(0.5),
        policies.EXP3(50),
        policies.EXP3IX(50),
        policies.TsallisINF(),
        policies.DiscountedUCB(0.5),
    ],
    ids=lambda policy: policy.name,
)
def test_a_million_rounds_at_a_large_rate_stay_finite(policy):
    result = compare(problems.Bernoulli([0.6, 0.5, 0]), [policy], 10**6, runs=1)
    assert 0 <= result.regret(policy.name)[0] <= 0.6 * 10**6
    assert 0 <= result.best_share(policy.name)[0] <= 1 + 1e-9
