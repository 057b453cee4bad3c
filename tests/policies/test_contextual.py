"""The policies that take a context, against direct solves and known answers."""

import pickle

import numpy as np
import pytest
from helpers import assert_mean
from scipy import special, stats

from socialbandit import check_policy, compare, policies, problems
from socialbandit.engine import Batch, Runs, run_keys
from socialbandit.policies import Setup

NAMES = [name for name, cls in policies.catalogue.items() if cls.needs_context]
KINDS = ["linucb", "square-cb", "exp4"]  # one for each kind of learner


class Reads(policies.Policy):
    needs_context = True

    def learner(self, setup):
        return Reader(setup)


class Reader(policies.BanditLearner):
    def __init__(self, setup):
        super().__init__(setup)
        self.context = setup.context

    def choose(self):
        return self.context[1]

    def update(self, action, reward):
        if action != self.context[1]:
            raise ValueError("the context is of another round")


def regret(problem, policy, horizon, runs, **more):
    return compare(problem, {"it": policy}, horizon, runs, **more).regret("it")


def weights_of(agent):
    return agent.learner.weights.read().reshape(-1, agent.learner.features)


@pytest.mark.parametrize("name", KINDS)
def test_the_contract_holds(name):
    check_policy(policies.catalogue.build(name))


def test_the_contract_holds_for_drawn_weights():
    check_policy(policies.LinearThompson(), features=(3, 3))


@pytest.mark.parametrize("name", NAMES)
def test_it_beats_a_policy_that_is_blind_to_the_context(name):
    entries = {"it": policies.catalogue.build(name), "blind": policies.Uniform()}
    result = compare(problems.Linear(3, 3, logistic=True), entries, 2000, 32)
    assert result.regret("it").mean() < 0.75 * result.regret("blind").mean()


@pytest.mark.parametrize("name", KINDS)
def test_it_learns_under_delay_among_options_that_sleep(name):
    problem = problems.Sleeping(problems.Linear(3, 3, logistic=True))
    entries = {"it": policies.catalogue.build(name), "blind": policies.Uniform()}
    result = compare(problem, entries, 2000, 32, delay=20)
    assert result.regret("it").mean() < 0.75 * result.regret("blind").mean()
    assert result.regret("it").min() >= 0


@pytest.mark.parametrize("context, indices", [([0, 1], [0.574597, 1]), ([1, 0], [1.032456, 1])])
def test_linucb_has_the_indices_worked_by_hand(context, indices):
    agent = policies.LinUCB().agent(2, 10, features=2)
    agent.update(0, 1.0, context=[1, 0])
    agent.update(0, 0.0, context=[1, 1])
    for j in range(2):
        assert agent.act(context=context, available=np.arange(2) == j) == j
        assert agent.learner.indices.read()[0, j] == pytest.approx(indices[j], abs=1e-6)


@pytest.mark.parametrize("shape", [(3,), (5, 3), (150,)])
def test_linucb_plays_the_largest_index_of_a_direct_solve(shape):
    rng, features, shared = np.random.default_rng(0), shape[-1], len(shape) == 2
    agent = policies.LinUCB(0.7, 2).agent(5, 300, features=shape)
    grams, moments = np.tile(2 * np.eye(features), (5, 1, 1)), np.zeros((5, features))
    models = np.arange(5) * (not shared)
    for _ in range(150):
        context = rng.normal(size=shape) * (rng.random(shape) < 0.7)
        x, available = np.broadcast_to(context, (5, features)), rng.permutation(5) > 0
        gains = np.linalg.solve(grams[models], x[..., None])[..., 0]
        indices = (gains * moments[models]).sum(1) + 0.7 * np.sqrt((gains * x).sum(1))
        action = agent.act(context=context, available=available)
        assert indices[action] == pytest.approx(indices[available].max(), abs=1e-9)
        agent.update(action, reward := x[action, action % 3] + rng.normal())
        grams[models[action]] += np.outer(x[action], x[action])
        moments[models[action]] += reward * x[action]


@pytest.mark.parametrize("shared", [False, True])
def test_thompson_plays_each_option_with_its_posterior_chance(shared):
    rows, runs = np.array([[1, 0.5, 0], [1, 1, 0.2]]), 20_000
    shown = np.array([[1, 2, 1], [2, 1.5, 0]]) if shared else np.array([1.0, 2, 1])
    shape = shown.shape
    agents = policies.LinearThompson(0.8, 0.5).agents(2, 10, range(runs), features=shape)
    for row, reward in zip(rows, [1.0, 0.2], strict=True):
        context = np.broadcast_to(row, (runs, *shape))
        agents.update(np.zeros(runs, int), np.full(runs, reward), context=context)
    inverse = np.linalg.inv(0.5 * np.eye(3) + rows.T @ rows)
    x = shown[0] - shown[1] if shared else shown
    variance = x @ inverse @ x + (0 if shared else x @ x / 0.5)
    chance = stats.norm.cdf(x @ inverse @ rows.T @ [1, 0.2] / (0.8 * np.sqrt(variance)))
    assert_mean(agents.act(context=np.broadcast_to(shown, (runs, *shape))) == 0, chance)


@pytest.mark.parametrize(
    "policy, known", [(policies.LinUCB(), 179), (policies.LinearThompson(), 229)]
)
def test_regret_agrees_with_a_plain_numpy_simulation(policy, known):
    found = regret(problems.Linear(10, 10, 0.5), policy, 1000, 256)
    assert abs(found.mean() - known) < 4 * np.hypot(stats.sem(found), 1)


def test_a_compiled_policy_of_ones_own_gets_the_context_of_each_late_action():
    rows = np.tile(np.eye(2), (20, 1))
    problem = problems.Classification(rows, rows[:, 1])
    assert (regret(problem, Reads(), 40, 1, delay=5) == 0).all()


def test_a_logistic_update_is_one_newton_step():
    rng, agent = np.random.default_rng(0), policies.LogisticUCB(ridge=2).agent(1, 50, features=3)
    hessian, weights = 2 * np.eye(3), np.zeros(3)
    for x, reward in zip(rng.normal(size=(50, 3)), rng.integers(2, size=50), strict=True):
        agent.update(0, reward, context=x)
        chance = special.expit(weights @ x)
        hessian += chance * (1 - chance) * np.outer(x, x)
        weights += np.linalg.solve(hessian, x) * (reward - chance)
    assert weights_of(agent)[0] == pytest.approx(weights)


def test_square_cb_weighs_by_the_inverse_gap():
    agent = policies.SquareCB(gamma=4).agent(3, 10, features=1)
    agent.update(0, 1.0, context=[1])
    other = 1 / (3 + 4 * np.sqrt(2) * 0.5)
    assert agent.probabilities == pytest.approx([1 - 2 * other, other, other])


def test_greedy_plays_the_best_that_is_available():
    agent = policies.LinearGreedy().agent(3, 10, features=1)
    for action, reward in enumerate([3.0, 2.0, 1.0]):
        agent.update(action, reward, context=[1])
    assert {agent.act(context=[1], available=[False, True, True]) for _ in range(20)} == {1}


def test_exp4_with_an_expert_for_each_option_is_exp3():
    exp4 = policies.EXP4("context").agent(3, 50, features=(3, 3))
    exp3 = policies.EXP3().agent(3, 50)
    for reward in np.random.default_rng(0).random(50):
        action = exp4.act(context=np.eye(3))
        exp4.update(action, reward)
        exp3.update(int(action), reward)
    assert exp4.probabilities == pytest.approx(exp3.probabilities)


def test_exp4_follows_the_rules_that_it_is_given():
    agent = policies.EXP4([[[1], [0]], [[1], [2]], [[0], [2]]]).agent(2, 10, features=1)
    agent.act(context=[1])
    assert agent.probabilities == pytest.approx([1 / 3, 2 / 3])


def test_feedback_in_any_order_gives_the_same_model():
    rng, agent = np.random.default_rng(0), policies.LinUCB().agent(1, 20, features=3)
    contexts, rewards = rng.normal(size=(20, 3)), rng.normal(size=20)
    actions = [agent.act(context=x) for x in contexts]
    for t in rng.permutation(20):
        agent.update(actions[t], rewards[t])
    direct = np.linalg.solve(np.eye(3) + contexts.T @ contexts, contexts.T @ rewards)
    assert weights_of(agent)[0] == pytest.approx(direct)


def test_a_replaced_option_starts_afresh():
    agent = policies.LinUCB().agent(2, 10, features=1)
    for option in (0, 1):
        agent.update(option, 1.0, context=[1])
    agent.forget(0)
    agent.update(0, 4.0, context=[1])
    assert weights_of(agent).ravel() == pytest.approx([2, 0.5])


@pytest.mark.parametrize(
    "context, message",
    [([1, np.nan], "nan"), ([1, 2, 3], "shape"), (None, "needs context"), ([1e200, 0], "rescale")],
)
def test_a_bad_context_is_named_and_changes_nothing(context, message):
    agent, untouched = (policies.SquareCB().agent(2, 10, features=2) for _ in range(2))
    with pytest.raises((TypeError, ValueError), match=message):
        agent.update(0, 1.0, context=context)
    for each in (agent := pickle.loads(pickle.dumps(agent)), untouched):
        each.update(1, 1.0, context=[1, 2])
    assert agent.probabilities.tolist() == untouched.probabilities.tolist()


@pytest.mark.parametrize(
    "problem, policy, message",
    [
        (problems.Bernoulli(), policies.LinUCB(), "needs a context"),
        (problems.Linear(10, 10_000), policies.LinUCB(), "the limit is 500,000,000"),
        (problems.Linear(logistic=True), policies.EXP4("context"), "advice of shape"),
        (problems.Linear(), policies.LogisticUCB(), "use linucb"),
    ],
)
def test_a_pairing_that_cannot_work_is_refused(problem, policy, message):
    with pytest.raises(ValueError, match=message):
        compare(problem, [policy])


class Feeder(Batch):
    def __init__(self, rows, rewards):
        super().__init__(runs := Runs(1, 1))
        setup = Setup(runs, 1, 1, run_keys(0), context_shape=(3,), context=runs.table(3), late=True)
        self.learner, self.rows, self.rewards = policies.LinUCB().learner(setup), rows, rewards

    def feed(self, passes):
        for _ in range(passes):
            for t in range(len(self.rows)):
                for i in range(3):
                    self.learner.context[i] = self.rows[t, i]
                self.learner.learn(0.0, self.rewards[t])


@pytest.mark.parametrize(
    "mix", [[[1, 1, 1], [0, 1e-6, 0], [0, 0, 1e-4]], np.diag([1e8, 1, 1e-6])], ids=["near", "scale"]
)
def test_ten_million_ill_conditioned_updates_agree_with_a_direct_solve(mix):
    rng, passes = np.random.default_rng(0), 1000
    sources = rng.normal(size=(10_000, 3))
    feeder = Feeder(sources @ mix, sources.sum(axis=1) + rng.normal(size=10_000))
    feeder.method("feed", int)(passes)
    q, r = np.linalg.qr(np.vstack([feeder.rows, np.eye(3) / np.sqrt(passes)]))
    direct = np.linalg.solve(r, q[:-3].T @ feeder.rewards)
    assert feeder.learner.weights.read()[0] == pytest.approx(direct, rel=1e-6)
