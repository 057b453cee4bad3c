"""The single environment, over the whole catalogue."""

import runpy
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env, data_equivalence
from helpers import assert_mean

from socialbandit import compare, envs, policies, problems

MAIN, REPLAY = "socialbandit/OptionQuality-v0", "socialbandit/Replay-v0"
TABLE = np.random.default_rng(0).integers(2, size=(100, 3))
# Checkers sample their actions with no mask.
NEEDED = {REPLAY: {"rewards": TABLE}, "socialbandit/Sleeping-v0": {"awake": 1}}
NEEDED["socialbandit/Classification-v0"] = {"features": TABLE[:, 1:], "labels": TABLE[:, 0]}
KINDS = [
    {},
    {"feedback": "full"},
    {"feedback": "advice"},
    {"observation": "last"},
    {"actions": "mixed"},
    {"actions": "mixed", "feedback": "bandit"},
]


def make(env_id=MAIN, **settings):
    return gymnasium.make(env_id, **NEEDED.get(env_id, {}) | settings)


def check_for_sb3(env):
    pytest.importorskip("stable_baselines3.common.env_checker").check_env(env)


def rollout(env, actions, seed=0):
    return [env.reset(seed=seed), *map(env.step, actions)]


def test_every_problem_has_an_id():
    made = {type(make(env_id).unwrapped.task.problem) for env_id in envs.IDS}
    assert made == set(problems.catalogue.values())


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("feedback", [None, "bandit", "full"])
@pytest.mark.parametrize("env_id", envs.IDS)
def test_checkers_pass_without_warnings(env_id, feedback):
    env = make(env_id, feedback=feedback)
    check_env(env, skip_render_check=True)
    check_for_sb3(env)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("horizon", [1, 5])
@pytest.mark.parametrize("kind", KINDS)
def test_checkers_pass_on_every_interface(kind, horizon):
    env = make(horizon=horizon, **kind)
    check_env(env, skip_render_check=bool(kind))
    check_for_sb3(env)


@pytest.mark.parametrize("env_id", envs.IDS)
@pytest.mark.parametrize(
    "policy, kind",
    [
        (policies.GaussianThompson(), {"feedback": "bandit"}),
        (policies.AdaHedge(), {"actions": "mixed"}),
    ],
)
def test_an_episode_is_run_0_of_compare(env_id, policy, kind):
    env = make(env_id, horizon=40, **kind)
    info = envs.play(policy, env, seed=7).info
    result = compare(env.task.problem, {"it": policy}, horizon=40, runs=1, seed=7)
    for kind in (None, "pseudo", "hindsight", "dynamic"):
        expected = result.regret("it", kind)[0]
        assert info[f"{kind}_regret" if kind else "regret"] == pytest.approx(expected, abs=1e-9)


def test_later_episodes_are_later_runs_each_with_its_own_qualities():
    class First:
        def agent(self, options, horizon, seed):
            return self

        def act(self):
            return 0

        def update(self, action, feedback):
            pass

    env = make(options=4, horizon=10)
    regrets = [rollout(env, [0] * 10, seed)[-1][-1]["hindsight_regret"] for seed in (3, None)]
    result = compare(problems.Redrawn(4), {"first": First()}, horizon=10, runs=2, seed=3)
    assert regrets == result.regret("first", "hindsight").tolist()
    # The largest of four uniforms has mean 4/5, and the first has mean 1/2.
    assert_mean([rollout(env, [0] * 10, None)[-1][-1]["regret"] for _ in range(2000)], 3)


def test_a_voter_plays_expert_advice_as_in_compare():
    env, voter = make("socialbandit/ExpertAdvice-v0", horizon=30), policies.WeightedMajority()
    result = compare(env.task.problem, {"it": voter}, horizon=30, runs=1, seed=2)
    assert envs.play(voter, env, seed=2).info["regret"] == result.regret("it")[0] > 0


def test_advice_is_of_the_coming_round():
    env = make(qualities=[1, 0], feedback="advice", horizon=20)
    observation, _ = env.reset(seed=0)
    for t in range(20):
        assert observation[-2] == -observation[-1] != 0
        observation, reward, *_, info = env.step(int(observation[-1 - t % 2] > 0))
        assert reward == t % 2
        assert info["signals"].tolist() == [1, 0]
    assert observation[-2:].tolist() == [0, 0]


def test_replayed_advice_is_shown_as_recorded():
    env = make(REPLAY, rewards=[[1, 0], [1, 1], [0, 1]], kind="advice", outcome=[1, 0, 1])
    steps = rollout(env, [1, 1, 1])
    assert [step[0][-2:].tolist() for step in steps] == [[1, -1], [1, 1], [-1, 1], [0, 0]]
    assert [step[1] for step in steps[1:]] == [1, 0, 1]


def by_hand(actions, **settings):
    env = make(REPLAY, rewards=[[10, 0], [5, 0], [0, 2]], reward_range=(0, 10), **settings)
    return rollout(env, actions)[-1]


def test_a_step_by_hand():
    seen, reward, terminated, truncated, info = by_hand([0, 0, 1])
    assert seen == pytest.approx([np.log(3) / np.log(4), 0.5, 2 * 2.5 / 4 - 1, 2 * 1.2 / 3 - 1, 1])
    assert (reward, terminated, truncated, info["regret"]) == (2, True, False, -2)


def test_an_observation_of_the_last_round_by_hand():
    assert by_hand([0, 0, 1], observation="last")[0] == pytest.approx([0, 1, 0, -0.6, 1])


def test_an_observation_of_full_feedback_by_hand():
    seen, *_, info = by_hand([1], feedback="full")
    assert seen == pytest.approx([0.5, 0.5, 1 / 3, -1 / 3, 1 / 3])
    assert info["signals"].tolist() == [10, 0]


def test_an_observation_of_unbounded_rewards_by_hand():
    unbounded = make(REPLAY, rewards=[[8, 0], [1, 0]], reward_range=None)
    assert rollout(unbounded, [0, 0])[-1][0] == pytest.approx([1, 0, 3, 0, 1])


@pytest.mark.parametrize("seed", range(3))
def test_always_the_worse_option(seed):
    info = rollout(make(qualities=[0.9, 0.8], horizon=10), [1] * 10, seed)[-1][-1]
    assert (info["regret"], info["best_share"]) == (pytest.approx(1), 0)


@pytest.mark.parametrize(
    "weights, earned",
    [([0.2, 0.3, 0.5], 0.35), ([1, 1, 0], 0.75), ([-1, 0.1, 0], 0.5), ([-1, 0, 0], 0.5)],
)
def test_a_mixed_action_earns_its_expectation(weights, earned):
    env = make(REPLAY, rewards=[[1, 0.5, 0]], actions="mixed")
    assert rollout(env, [weights])[-1][1] == pytest.approx(earned)


def test_under_bandit_feedback_a_mixed_action_is_drawn_from():
    env = make(qualities=[1, 0], actions="mixed", feedback="bandit", horizon=2000)
    steps = rollout(env, [[0.3, 0.7]] * 2000)[1:]
    assert all(reward == (info["action"] == 0) for _, reward, *_, info in steps)
    assert_mean([step[1] for step in steps], 0.3)


def test_the_adversary_sees_the_mix_or_else_only_past_actions():
    adversary = "socialbandit/Adversary-v0"
    info = rollout(make(adversary, actions="mixed"), [[0.5, 0.1, 0.4]])[-1][-1]
    assert info["signals"].tolist() == [-1, 1, -1]
    # A tie for least played goes by an order of the run's own, so look where there is none.
    rewards = [step[1] for step in rollout(make(adversary), [0, 1, 2, 0, 1, 0, 2, 2])[1:]]
    assert [rewards[t] for t in (2, 5, 6)] == [1, -1, 1]


def test_unseeded_environments_differ():
    first, second = (rollout(make(), [1] * 100, None) for _ in range(2))
    assert [step[1] for step in first[1:]] != [step[1] for step in second[1:]]


@pytest.mark.parametrize(
    "kind, bad",
    [({}, each) for each in (-1, 3, 1.0, "1", None, [0], 2**70)]
    + [({"feedback": "advice"}, 2)]
    + [({"actions": "mixed"}, each) for each in (0, [1, 0], [2, 0, 0], [np.nan, 0, 1], "abc")],
)
def test_an_invalid_action_is_refused_and_changes_nothing(kind, bad):
    env = make(**kind)
    good = env.action_space.sample()
    expected = rollout(env, [good])[-1]
    env.reset(seed=0)
    with pytest.raises(ValueError, match="action must be"):
        env.step(bad)
    assert data_equivalence(env.step(good), expected)


def test_no_step_before_reset_or_after_the_end():
    env = make(horizon=1)
    with pytest.raises(ResetNeeded):
        env.step(0)
    with pytest.raises(ResetNeeded):
        rollout(env, [0, 0])


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"qualities": [1.2]}, r"qualities\[0\]"),
        ({"qualities": []}, "empty"),
        ({"horizon": 0}, "horizon"),
        ({"horizn": 5}, "Did you mean 'horizon'"),
        ({"feedback": "ful"}, "Did you mean 'full'"),
        ({"observation": "raw"}, "observation"),
        ({"render_mode": "ansi", "actions": "box"}, "actions"),
        ({"qualities": [0.5], "options": 3}, "redraw"),
        ({"problem": problems.Gaussian(), "noise": 2}, "already built"),
        ({"problem": 3}, "must be a Problem"),
        ({"problem": "gaussian", "feedback": "advice"}, "right or wrong"),
        ({"feedback": "advice", "actions": "mixed"}, "cannot be mixed"),
        ({"problem": "replay"}, "rewards"),
        ({"problem": "replay", "rewards": [[1]], "horizon": 2}, "has 1 round"),
    ],
)
def test_bad_settings_name_their_cause(settings, message):
    with pytest.raises((ValueError, TypeError), match=message):
        make(**settings)


def test_frames_show_what_was_seen_under_the_options_names():
    class Named(problems.Replay):
        option_names = ("$x^$", "\x1b[2Jb")

    problem, frames = Named([[10, 0], [5, 0]], reward_range=(0, 10)), {}
    for mode in ("ansi", "rgb_array"):
        env = make(problem=problem, render_mode=mode)
        env.reset(seed=0)
        before = env.render()
        rollout(env, [0, 0])
        frames[mode] = before, env.render()
    lines = frames["ansi"][1].splitlines()
    assert lines[0] == "round 2 of 2: earned 15"
    assert [line.split() for line in lines[-2:]] == [["$x^$", "2", "7.5"], [r"\x1b[2Jb", "0", "-"]]
    before, after = frames["rgb_array"]
    assert before.shape == after.shape == (400, 640, 3)
    assert (before != after).any()


def test_a_frame_of_many_options_keeps_those_played():
    env = make(options=1000, render_mode="ansi")
    rollout(env, [777])
    assert "20 of 1,000 options" in env.render()
    assert env.render().splitlines()[-1].split()[:2] == ["777", "1"]


class Foreign(gymnasium.Env):
    observation_space = gymnasium.spaces.Discrete(1)
    action_space = gymnasium.spaces.Discrete(3, start=5)

    def reset(self, *, seed=None, options=None):
        return 0, {}

    def step(self, action):
        return 0, 10.0 * (action == 6), False, False, {}


def test_play_on_another_librarys_environment():
    episode = envs.play(policies.KLUCB(), Foreign(), horizon=50, reward_range=(0, 10))
    assert sorted(episode.actions[:3]) == [5, 6, 7]
    assert episode.rewards.sum() == 480


@pytest.mark.parametrize(
    "policy, env, message",
    [
        (policies.StochasticMWU(), {}, "needs full feedback"),
        (policies.UCB1(), {"actions": "mixed"}, "picks its own option"),
        (policies.Thompson(), {"problem": "gaussian"}, "unbounded"),
    ],
)
def test_play_refuses_a_pairing_that_makes_no_sense(policy, env, message):
    with pytest.raises(ValueError, match=message):
        envs.play(policy, make(**env))


def test_the_example_script_runs(capsys):
    runpy.run_path(str(Path(__file__).parent.parent / "envs/use_environment.py"))
    assert "round 200 of 200" in capsys.readouterr().out
