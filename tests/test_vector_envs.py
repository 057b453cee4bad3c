"""The native vector environment, against Gymnasium's own loop over single environments."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode
from hypothesis import given
from hypothesis import strategies as st
from test_envs import KINDS, MAIN, make

from socialbandit import compare, envs, policies, problems


def native_and_loop(env_id, count, mode=AutoresetMode.NEXT_STEP, **settings):
    native = gymnasium.make_vec(env_id, count, autoreset_mode=mode, **settings)
    loop = gymnasium.make_vec(env_id, count, "sync", {"autoreset_mode": mode}, **settings)
    return native, loop


def assert_same(ours, theirs):
    assert data_equivalence(ours, theirs, exact=True), (ours, theirs)


def assert_same_play(native, loop, steps, resets=()):
    """`resets` maps a step to the sub-environments that are reset before it."""
    assert_same(native.reset(seed=11), loop.reset(seed=11))
    native.action_space.seed(0)
    due = np.zeros(native.num_envs, bool)
    for step in range(steps):
        if step in resets:
            due[resets[step]] = True
        if due.any():
            seed = 99 if step % 2 else None
            assert_same(*(e.reset(seed=seed, options={"reset_mask": due}) for e in (native, loop)))
        actions = native.action_space.sample()
        assert_same(outcome := native.step(actions), loop.step(actions))
        due = (outcome[2] | outcome[3]) & (native.autoreset_mode is AutoresetMode.DISABLED)


@pytest.mark.parametrize("env_id", envs.IDS)
def test_every_problem_matches_its_single_environments(env_id):
    problem = make(env_id).task.problem
    for feedback in (None, "full"):
        pair = native_and_loop(MAIN, 35, problem=problem, horizon=6, feedback=feedback)
        assert_same_play(*pair, steps=24, resets={9: [1, 33]})


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("count, horizon", [(2, 1), (5, 4)])
def test_every_interface_matches_in_every_mode(mode, kind, count, horizon):
    pair = native_and_loop(MAIN, count, mode, options=7, horizon=horizon, **kind)
    assert_same_play(*pair, steps=20, resets={6: [0], 13: [1]})


@given(
    mode=st.sampled_from(AutoresetMode),
    feedback=st.sampled_from(["bandit", "advice"]),
    horizon=st.integers(1, 5),
    limit=st.none() | st.integers(1, 6),
    resets=st.dictionaries(st.integers(0, 15), st.lists(st.integers(0, 3), min_size=1)),
)
def test_any_resets_and_time_limits_match(mode, feedback, horizon, limit, resets):
    settings = {"horizon": horizon, "max_episode_steps": limit, "feedback": feedback}
    assert_same_play(*native_and_loop(MAIN, 4, mode, options=3, **settings), 16, resets)


@pytest.mark.parametrize("mode", AutoresetMode)
def test_the_reset_step_is_not_a_round(mode):
    env = gymnasium.make_vec(MAIN, 3, autoreset_mode=mode, qualities=[1], horizon=2)
    env.reset(seed=0)
    earned, returns = 0, []
    while len(returns) < 3:
        _, rewards, terminated, *_ = env.step([0, 0, 0])
        earned += rewards
        if terminated.all():
            earned, returns = 0, [*returns, earned.tolist()]
            if mode is AutoresetMode.DISABLED:
                env.reset()
    assert returns == [[2, 2, 2]] * 3


def test_a_list_of_seeds():
    native, loop = native_and_loop(MAIN, 3, horizon=5, feedback="advice", options=9)
    for seeds in ([5, 2**64 - 1, 0], [None, 1, None]):
        assert_same(native.reset(seed=seeds), loop.reset(seed=seeds))


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_carries_on_apart_and_outputs_are_never_reused(clone):
    env, actions = gymnasium.make_vec(MAIN, 40, horizon=8), np.arange(40) % 3
    env.reset(seed=0)
    kept = [env.step(actions) for _ in range(3)]
    snapshot, twin = copy.deepcopy(kept), clone(env)
    assert_same(*([each.step(actions) for _ in range(12)] for each in (twin, env)))
    assert_same(kept, snapshot)


@pytest.mark.parametrize("bad", [[0, 0, 3], [0, -1, 0], [0, 0], [0.0, 1.0, 0.0], 0, None])
def test_invalid_actions_are_refused_and_change_nothing(bad):
    native, loop = native_and_loop(MAIN, 3, horizon=5)
    assert_same(native.reset(seed=0), loop.reset(seed=0))
    with pytest.raises(ValueError, match="must be"):
        native.step(bad)
    assert_same(*(each.step(np.ones(3, int)) for each in (native, loop)))


def test_steps_out_of_order_are_refused():
    env = gymnasium.make_vec(MAIN, 3, horizon=1, autoreset_mode="Disabled")
    with pytest.raises(ResetNeeded):
        env.step([0, 0, 0])
    with pytest.raises(ResetNeeded):
        env.reset(options={"reset_mask": np.array([True, False, False])})
    env.reset()
    env.step([0, 0, 0])
    with pytest.raises(ResetNeeded):
        env.step([0, 0, 0])


@pytest.mark.parametrize(
    "bad", [{"seed": -1}, {"seed": [1, 2]}, {"options": {"reset_mask": [0, 1, 2]}}]
)
def test_a_bad_reset_is_refused(bad):
    with pytest.raises(ValueError, match=r"seed|reset_mask"):
        gymnasium.make_vec(MAIN, 3, autoreset_mode="Disabled").reset(**bad)


def test_very_many_options_match_until_the_batch_is_too_large():
    assert_same_play(*native_and_loop(MAIN, 3, options=20_000, horizon=2), steps=5, resets={1: [2]})
    with pytest.raises(ValueError, match="too many"):
        gymnasium.make_vec(MAIN, 10**6, options=1000)


def test_each_sub_environment_has_its_own_frame():
    native, loop = native_and_loop(MAIN, 35, horizon=9, render_mode="ansi")
    assert_same_play(native, loop, steps=5)
    assert native.render() == loop.render()


@pytest.mark.parametrize("context", ["fork", "spawn"])
def test_worker_processes_after_the_parent_has_run_compare(context):
    compare(problems.Bernoulli(), [policies.UCB1()], horizon=2000, runs=1024, workers=2)
    workers = gymnasium.make_vec(MAIN, 2, "async", {"context": context}, horizon=4)
    try:
        assert_same_play(gymnasium.make_vec(MAIN, 2, horizon=4), workers, steps=10)
    finally:
        workers.close()
