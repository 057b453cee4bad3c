"""The group of individual agents."""

import copy
import pickle
import random

import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import data_equivalence
from helpers import assert_mean
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test
from pettingzoo.utils import parallel_to_aec

from socialbandit.pettingzoo import ADOPT, NOBODY, SIT_OUT, View, parallel_env


def step(env, *actions):
    return env.step(dict(zip(env.agents, actions, strict=True)))


def shown(observations):
    return [View(each).option for each in observations.values()]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "settings", [{"size": 4}, {"size": 1, "qualities": [1], "horizon": 1}, {"problem": "adversary"}]
)
def test_pettingzoos_own_tests(settings):
    settings = {"horizon": 5, "render_mode": "ansi"} | settings
    parallel_api_test(parallel_env(**settings))
    parallel_seed_test(lambda: parallel_env(**settings))
    api_test(parallel_to_aec(parallel_env(**settings)))


@pytest.mark.parametrize(
    "size, qualities, horizon, exact",
    [
        (1, [0.8, 0.5], 50, 6.629325),
        (3, [0.8, 0.5], 50, 5.379212),
        (5, [0.8, 0.5, 0.5], 100, 14.544855),
    ],
)
def test_the_papers_rule_has_the_exact_regret_of_the_social_group(size, qualities, horizon, exact):
    chance, beta, mu = random.Random(0), 0.7, 0.1

    def rule(view):
        if not view.considering:
            return int(chance.random() < (beta if view.signal else 1 - beta))
        explores = view.option == NOBODY or chance.random() < mu
        return chance.randrange(len(qualities)) if explores else view.option

    env, regrets = parallel_env(size=size, qualities=qualities, horizon=horizon), []
    for episode in range(30_000 // horizon):
        seen, _ = env.reset(seed=None if episode else 0)
        while env.agents:
            seen, *_, infos = env.step({name: rule(View(each)) for name, each in seen.items()})
        regrets.append(infos["individual_0"]["regret"])
    assert_mean(regrets, exact)


TWO_ROUNDS = [(0, 0, 1), (ADOPT, SIT_OUT, SIT_OUT), (1, 1, 1), (ADOPT, ADOPT, ADOPT)]


def after(steps):
    """A group of three, and what the last of these steps gave."""
    env = parallel_env(size=3, problem="replay", rewards=[[1, 0], [0.25, 1]], render_mode="ansi")
    given = env.reset(seed=0)
    for actions in TWO_ROUNDS[:steps]:
        given = step(env, *actions)
    return env, given


def test_nobody_is_shown_in_the_first_round():
    _, (seen, _) = after(0)
    assert shown(seen) == [NOBODY] * 3


def test_each_sees_the_signal_of_the_option_that_it_considers():
    _, (seen, *_) = after(1)
    assert [each.tolist() for each in seen.values()][1:] == [[0, 1, 1, 0, 1, 0], [0, 1, 0, 0, 0, 1]]


def test_only_those_who_adopted_are_copied():
    env, (seen, *_) = after(2)
    assert shown(seen) == [0, 0, 0]
    assert env.render().splitlines()[0] == "round 1 of 2: 2 sat out"


def test_an_adoption_is_paid_in_the_next_round():
    (_, (_, at_once, *_)), (_, (_, on_considering, *_)) = after(2), after(3)
    assert not any([*at_once.values(), *on_considering.values()])
    assert list(after(4)[1][1].values()) == [0.25, 0, 0]


def test_the_episode_ends_after_its_last_round_and_gives_its_regret():
    for steps in (2, 3):
        assert not any(after(steps)[1][2].values())
    assert not any(after(3)[1][4].values())
    _, (_, _, terminated, _, infos) = after(4)
    assert all(terminated.values())
    assert infos["individual_2"]["regret"] == 1.25 - (0.5 + 0.25)


def test_a_step_after_the_end_is_refused():
    env, _ = after(4)
    with pytest.raises(ResetNeeded):
        env.step({})


def test_companions_are_drawn_evenly_from_the_adopters():
    env = parallel_env(size=3000, qualities=[0.5] * 3)
    env.reset(seed=0)
    step(env, 0, 0, 1, *[2] * 2997)
    companions = shown(step(env, *[ADOPT] * 3, *[SIT_OUT] * 2997)[0])
    assert set(companions) == {0, 1}
    assert_mean(companions, 1 / 3)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_in_mid_round_carries_on_apart(clone):
    env, script = parallel_env(size=6), np.random.default_rng(0).integers(3, size=(20, 6))
    env.reset(seed=0)
    step(env, *script[0])
    plays = [[step(each, *actions) for actions in script] for each in (clone(env), env)]
    assert data_equivalence(*plays, exact=True)


@pytest.mark.parametrize(
    "actions, message",
    [
        ({"individual_0": 3}, "from 0 to 2"),
        ({"individual_0": 0.5}, "from 0 to 2"),
        ({}, "has no action"),
        ({"individual_0": 0, "stranger": 0}, "not an agent"),
    ],
)
def test_bad_actions_are_refused(actions, message):
    env = parallel_env(size=1)
    env.reset()
    with pytest.raises(ValueError, match=message):
        env.step(actions)


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"size": 0}, "size"),
        ({"problem": "gaussian"}, "bounded"),
        ({"feedback": "full"}, "fixes"),
        ({"delay": 2}, "fixes"),
        ({"problem": "sleeping"}, "mask"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises((ValueError, TypeError), match=message):
        parallel_env(**settings)


def test_on_a_network_a_companion_is_an_adopter_who_is_watched():
    env = parallel_env(size=5, network="ring", qualities=[0.5] * 5)
    companions = set()
    for seed in range(30):
        env.reset(seed=seed)
        step(env, 0, 1, 2, 3, 4)
        companions |= {*enumerate(shown(step(env, ADOPT, SIT_OUT, ADOPT, SIT_OUT, SIT_OUT)[0]))}
    assert companions == {(0, NOBODY), (1, 0), (1, 2), (2, NOBODY), (3, 2), (4, 0)}
