"""Each rule against a hand-worked case, or its paper's formula in plain NumPy and SciPy."""

import numpy as np
import pytest
from helpers import assert_mean
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, optimize, special, stats

from socialbandit import compare, policies, problems

HORIZON = 300


def taught(policy, history, options=2):
    agent = policy.agent(options, HORIZON)
    for action, reward in history:
        agent.update(action, reward)
    return agent


def kl(p, q):
    return special.rel_entr(p, q) + special.rel_entr(1 - p, 1 - q)


def totals(actions, rewards, weights=1.0):
    weights = np.broadcast_to(weights, len(actions))
    n = np.bincount(actions, weights, 4)
    return n, np.bincount(actions, weights * rewards, 4) / n


def ucb1(actions, rewards):
    n, mean = totals(actions, rewards)
    return mean + np.sqrt(2 * np.log(len(actions)) / n)


def moss(actions, rewards):
    n, mean = totals(actions, rewards)
    return mean + np.sqrt(np.maximum(np.log(HORIZON / (4 * n)), 0) / n)


def kl_ucb(actions, rewards, level=lambda t, n: np.log(t)):
    def index(n, mean):
        def excess(q):
            return n * kl(mean, q) - level(len(actions), n)

        return optimize.brentq(excess, mean, 1 - 1e-15) if mean < 1 and excess(1 - 1e-15) > 0 else 1

    return np.array(list(map(index, *totals(actions, rewards))))


def imed(actions, rewards):
    n, mean = totals(actions, rewards)
    return -n * kl(mean, mean.max()) - np.log(n)


def sliding(actions, rewards):
    n, mean = totals(actions[-20:], rewards[-20:])
    return np.where(n > 0, mean + np.sqrt(0.6 * np.log(min(len(actions), 20)) / n), np.inf)


def discounted(actions, rewards):
    n, mean = totals(actions, rewards, 0.95 ** np.arange(len(actions))[::-1])
    return mean + np.sqrt(0.6 * np.log(n.sum()) / n)


def bounds_by(divergence, level):
    def indices(actions, rewards):
        def index(n, mean):
            def excess(q):
                return n * divergence(mean, q) - level(len(actions), n)

            return optimize.brentq(excess, mean, 1e9) if mean else level(len(actions), n) / n

        return np.array(list(map(index, *totals(actions, rewards))))

    return indices


def imed_by(divergence):
    def indices(actions, rewards):
        n, mean = totals(actions, rewards)
        return -n * divergence(mean, mean.max()) - np.log(n)

    return indices


def log_t(t, n):
    return np.log(t)


def gaussian_kl(p, q):
    return (p - q) ** 2 / (2 * 3**2)


def exponential_kl(p, q):
    return p / q - 1 - np.log(p / q)


def kl_ucb_plus(actions, rewards):
    return kl_ucb(actions, rewards, lambda t, n: 1.5 * np.log(t / n))


def greedy(actions, rewards):
    return totals(actions, rewards)[1]


def commit(actions, rewards):
    return -totals(actions, rewards)[0] if len(actions) < 20 else greedy(actions[:20], rewards[:20])


@pytest.mark.parametrize("binary", [True, False])
@pytest.mark.parametrize(
    "policy, index",
    [
        (policies.UCB1(), ucb1),
        (policies.MOSS(), moss),
        (policies.KLUCB(), kl_ucb),
        (policies.KLUCB(exploration=1.5, plus=True), kl_ucb_plus),
        (policies.IMED(), imed),
        (policies.SlidingWindowUCB(20), sliding),
        (policies.DiscountedUCB(0.95), discounted),
        (policies.EpsilonGreedy(0), greedy),
        (policies.ExploreThenCommit(5), commit),
    ],
    ids=lambda each: getattr(each, "name", ""),
)
def test_an_index_policy_tries_each_option_then_plays_the_largest_index(policy, index, binary):
    random, agent = np.random.default_rng(2), policy.agent(4, HORIZON)
    actions, rewards = [], []
    for t in range(HORIZON):
        action = agent.act()
        if t < 4:
            assert action not in actions
        else:
            with np.errstate(divide="ignore", invalid="ignore"):
                indices = index(np.array(actions), np.array(rewards))
            assert indices[action] >= indices.max() - 1e-6
        reward = random.beta(1 + action, 2)
        rewards.append(float(random.random() < reward) if binary else reward)
        actions.append(action)
        agent.update(action, rewards[-1])


RECORD = st.tuples(st.sampled_from([1, 2, 7, 60, 500]), st.sampled_from([0, 0.02, 0.5, 0.98, 1]))


@given(st.lists(RECORD, min_size=4, max_size=4), st.lists(st.booleans(), min_size=3, max_size=3))
def test_kl_ucb_plays_the_largest_index_and_all_its_ties_after_any_history(records, awake):
    history = [(j, mean) for j, (pulls, mean) in enumerate(records) for _ in range(pulls)]
    agent, available = taught(policies.KLUCB(), history, options=4), [True, *awake]
    indices = np.where(available, kl_ucb(*map(np.array, zip(*history, strict=True))), -1)
    played = {agent.act(available=available) for _ in range(60)}
    assert all(indices[action] >= indices.max() - 1e-6 for action in played)
    leading = {records[action] for action in played}
    assert played == {j for j in range(4) if available[j] and records[j] in leading}


def widened(index):
    """With noise 3, a bonus is six times as wide."""
    return lambda actions, rewards: 6 * index(actions, rewards / 6)


DRAWS = {
    "gaussian": lambda random, mean: random.normal(mean - 2, 3),
    "poisson": lambda random, mean: random.poisson(mean),
    "exponential": lambda random, mean: random.exponential(mean),
}


@pytest.mark.parametrize(
    "policy, law, index",
    [
        (policies.UCB1(noise=3), "gaussian", widened(ucb1)),
        (policies.MOSS(noise=3), "gaussian", widened(moss)),
        (policies.SlidingWindowUCB(20, noise=3), "gaussian", widened(sliding)),
        (policies.DiscountedUCB(0.95, noise=3), "gaussian", widened(discounted)),
        (policies.KLUCB(noise=3), "gaussian", bounds_by(gaussian_kl, log_t)),
        (policies.KLUCB(law="poisson"), "poisson", bounds_by(special.kl_div, log_t)),
        (policies.KLUCB(law="exponential"), "exponential", bounds_by(exponential_kl, log_t)),
        (policies.IMED(noise=3), "gaussian", imed_by(gaussian_kl)),
        (policies.IMED(law="poisson"), "poisson", imed_by(special.kl_div)),
        (policies.IMED(law="exponential"), "exponential", imed_by(exponential_kl)),
    ],
    ids=lambda each: each if isinstance(each, str) else getattr(each, "name", ""),
)
def test_the_indices_for_unbounded_rewards(policy, law, index):
    random, agent = np.random.default_rng(3), policy.agent(4, HORIZON)
    actions, rewards = [], []
    for t in range(100):
        action = agent.act()
        if t >= 4:
            with np.errstate(divide="ignore", invalid="ignore"):
                expected = index(np.array(actions), np.array(rewards))
            np.testing.assert_allclose(agent.learner.indices.read()[0], expected, 1e-7, 1e-9)
        actions.append(action)
        rewards.append(float(DRAWS[law](random, 0.5 + action)))
        agent.update(action, rewards[-1])


@pytest.mark.parametrize(
    "name, advice", [("ucb1", "set noise"), ("imed", "law="), ("thompson", "GaussianThompson")]
)
def test_a_refusal_of_unbounded_rewards_says_what_to_do(name, advice):
    with pytest.raises(ValueError, match=advice):
        compare(problems.Gaussian(), [policies.catalogue.build(name)])


def test_a_reward_that_the_law_rules_out_changes_nothing():
    agent = policies.KLUCB(law="poisson").agent(2, 10)
    with pytest.raises(ValueError, match="negative"):
        agent.update(0, -1.0)
    assert not np.c_[agent.learner.t.read(), agent.learner.pulls.read()].any()


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"name": "kl-ucb", "law": "gaussian"}, "needs noise"),
        ({"name": "imed", "law": "poisson", "noise": 1}, "noise is for"),
        ({"name": "imed", "law": "poison"}, "Did you mean 'poisson'"),
        ({"name": "thompson", "prior": [1, 0]}, r"prior\[1\]"),
        ({"name": "ucb1", "prior": [1, 1, 1]}, "successes, failures"),
        ({"name": "epsilon-greedy", "prior": [1, 1], "step": 0.1}, "plain averages"),
        ({"name": "gaussian-thompson", "prior": [0, 1]}, "needs noise"),
        ({"name": "social-group", "beta": "auto", "alpha": 0.1}, "leave alpha out"),
    ],
)
def test_settings_that_make_no_sense_are_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        policies.catalogue.build(settings)


@pytest.mark.parametrize(
    "policy",
    [
        policies.UCB1(exploration=0.1),
        policies.MOSS(exploration=0.1),
        policies.TsallisINF(estimator="reduced-variance"),
    ],
    ids=lambda policy: policy.name,
)
def test_no_bound_is_claimed_for_settings_that_its_proof_leaves_out(policy):
    assert policy.bound(policies.Facts(2, 1000, np.array([0.9, 0.1]))) is None


def test_pseudo_counts_replace_the_first_pulls():
    agent = taught(policies.UCB1(exploration=0.01, prior=(1, 3)), [(0, 1)] * 2)
    assert agent.act() == 0
    expected = np.array([3 / 6, 1 / 4]) + np.sqrt(0.01 * np.log(2) / np.array([6, 4]))
    np.testing.assert_allclose(agent.learner.indices.read()[0], expected)


def test_a_constant_step_moves_the_initial_value():
    agent = taught(policies.EpsilonGreedy(0, initial=5, step=0.1), [(0, 1), (0, -2)])
    np.testing.assert_allclose(agent.learner.means.read()[0], [3.94, 5])


def first_plays(policy, history):
    agent = taught(policy, history)
    return np.array([agent.act() for _ in range(40_000)]) == 0


def chance_of_larger(first, second):
    return integrate.quad(lambda u: second.cdf(first.ppf(u)), 0, 1)[0]


@pytest.mark.parametrize(
    "settings, first, second",
    [
        ({"prior": (0.5, 0.25)}, (2.5, 0.25), (0.5, 1.25)),
        ({"prior": (2, 5)}, (4, 5), (2, 6)),
        ({"discount": 0.5}, (1.75, 1), (1, 2)),
    ],
)
def test_thompson_draws_from_the_posteriors_that_its_settings_give(settings, first, second):
    plays = first_plays(policies.Thompson(**settings), [(0, 1), (0, 1), (1, 0)])
    assert_mean(plays, chance_of_larger(stats.beta(*first), stats.beta(*second)))


def test_optimistic_thompson_never_draws_below_the_mean():
    # The untried option wins with a uniform draw above max(2/3, Beta(2, 1)), whose mean is 62/81.
    assert_mean(first_plays(policies.Thompson(optimistic=True), [(0, 1)]), 62 / 81)


def test_thompson_with_votes_plays_the_majority():
    assert_mean(first_plays(policies.Thompson(votes=3), [(0, 1)]), stats.binom.sf(1, 3, 2 / 3))


def test_thompson_can_try_each_option_first():
    assert not first_plays(policies.Thompson(try_first=True), [(0, 1)] * 9).any()


def test_gaussian_thompson_weighs_its_prior():
    # The posteriors are N(2, 1/2) and N(1, 1).
    plays = first_plays(policies.GaussianThompson(1, prior=(1, 1)), [(0, 3)])
    assert_mean(plays, stats.norm.cdf(1 / np.sqrt(1.5)))


def test_optimistic_gaussian_thompson_never_draws_below_the_mean():
    plays = first_plays(policies.GaussianThompson(1, optimistic=True), [(0, 1), (1, 0)])
    loses = stats.norm.expect(lambda z: stats.norm.sf(1 + max(z, 0)))
    assert_mean(plays, 1 - loses)


def test_tsallis_inf_with_reduced_variance():
    agent, losses = policies.TsallisINF(estimator="reduced-variance").agent(3, 200), np.zeros(3)
    for t in range(1, 200):
        rate = 4 / np.sqrt(t)
        ends = losses.min() - 2 / rate * np.array([2, 0.999])
        x = optimize.brentq(lambda x, r=rate: np.sum(4 / (r * (losses - x)) ** 2) - 1, *ends)
        np.testing.assert_allclose(agent.probabilities, p := 4 / (rate * (losses - x)) ** 2, 1e-6)
        action, centres = agent.act(), (p >= rate**2) / 2
        agent.update(action, reward := 0.4 + action / 10)
        losses[:] += centres
        losses[action] += (1 - reward - centres[action]) / p[action]


def test_ucb1_indices_by_hand():
    agent = taught(policies.UCB1(), [(0, 1)] * 3 + [(1, 0)])
    assert agent.act() == 0
    np.testing.assert_allclose(agent.learner.indices.read()[0], [1.961351, 1.665109], atol=1e-6)


def test_ucb1_matches_a_published_benchmark():
    # DataWraith/banditbench publishes 86.85, for 10 uniform qualities and 500 rounds.
    result = compare(problems.Redrawn(10), [policies.UCB1()], 500, runs=4000)
    assert_mean(result.regret("ucb1"), 86.85)


@pytest.mark.parametrize(
    "records",
    [
        [(0, 0), (0, 0), (0, 0)],
        [(40, 12), (3, 4), (0, 5)],
        [(5, 30), (2, 0), (9, 3)],
        [(900, 100), (85, 15), (420, 60)],
    ],
)
def test_thompson_plays_each_option_with_its_chance_of_being_best(records):
    history = [
        (j, r) for j, (wins, losses) in enumerate(records) for r in [1] * wins + [0] * losses
    ]
    agent = taught(policies.Thompson(), history, options=3)
    actions = np.array([agent.act() for _ in range(300_000)])
    laws, x = [stats.beta(w + 1, lost + 1) for w, lost in records], np.linspace(0, 1, 20_001)
    for j, law in enumerate(laws):
        others_below = np.prod([other.cdf(x) for other in laws if other is not law], axis=0)
        assert_mean(actions == j, integrate.simpson(law.pdf(x) * others_below, x=x))


def test_gaussian_thompson_plays_the_posterior_chance():
    agent = taught(policies.GaussianThompson(2), [(0, 3), (0, 5), (1, 2.5)])
    actions = np.array([agent.act() for _ in range(50_000)])
    assert_mean(actions == 0, stats.norm.cdf(1.5 / (2 * np.sqrt(1.5))))


@pytest.mark.parametrize(
    "policy, exploration, caution",
    [
        (policies.EXP3(0.3), 0, 0),
        (policies.EXP3(0.3, 0.2), 0.2, 0),
        (policies.EXP3IX(0.3), 0, 0.15),
    ],
)
def test_exp3_divides_by_the_probability_played(policy, exploration, caution):
    agent, losses = policy.agent(3, 1000), np.zeros(3)
    for t in range(1000):  # long enough for the weights to be scaled up
        p = (1 - exploration) * special.softmax(-0.3 * losses) + exploration / 3
        np.testing.assert_allclose(agent.probabilities, p, atol=1e-9)
        action, p = agent.act(), agent.probabilities
        agent.update(action, reward := (t + action) % 3 / 2)
        losses[action] += (1 - reward) / (p[action] + caution)


def test_tsallis_inf_solves_for_its_normaliser():
    agent, losses = policies.TsallisINF().agent(3, 200), np.zeros(3)
    for t in range(1, 200):
        ends = losses.min() - np.sqrt(t) * np.array([2, 0.999])
        x = optimize.brentq(lambda x, t=t: np.sum(t / (losses - x) ** 2) - 1, *ends)
        np.testing.assert_allclose(agent.probabilities, p := t / (losses - x) ** 2, atol=1e-8)
        action = agent.act()
        agent.update(action, action / 3)
        losses[action] += (1 - action / 3) / p[action]


@pytest.mark.parametrize(
    "policy",
    [
        policies.Uniform(),
        policies.EpsilonGreedy(0.3),
        policies.EXP3(0.5, 0.2),
        policies.TsallisINF(),
    ],
    ids=lambda policy: policy.name,
)
def test_actions_follow_the_stated_probabilities(policy):
    agent = taught(policy, [(0, 1), (1, 0), (2, 0.5)], options=3)
    actions = np.array([agent.act() for _ in range(20_000)])
    for option, chance in enumerate(agent.probabilities):
        assert_mean(actions == option, chance)


def test_a_sliding_windows_state_does_not_grow_with_the_horizon():
    agents = [policies.SlidingWindowUCB(80).agent(3, horizon) for horizon in (10**3, 10**5)]
    for agent, horizon in zip(agents, (10**3, 10**5), strict=True):
        for _ in range(horizon):
            agent.update(agent.act(), 1)
    short, long = ([table.array.size for table in each.learner.tables()] for each in agents)
    assert short == long


@pytest.mark.parametrize("action", [-1, 2, 0.5, "0", None, 10**30])
def test_a_bad_action_is_refused(action):
    with pytest.raises(ValueError, match="action must be an integer from 0 to 1"):
        policies.UCB1().agent(2, 10).update(action, 1)


@pytest.mark.parametrize("unit, offset", [(5, 0), (0.01, 0), (1e-3, 1e3)])
def test_gaussian_thompson_does_as_well_in_any_units_as_if_told_the_noise(unit, offset):
    problem = problems.Gaussian(offset + unit * np.array([1, 0.5, 0]), noise=unit)
    entries = {"default": policies.GaussianThompson(), "told": policies.GaussianThompson(unit)}
    result = compare(problem, entries, 10_000, runs=256)
    assert result.difference("default", "told").low < 0.05 * result.regret("told").mean()
