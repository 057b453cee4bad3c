"""The SB3 environment, real training, and trained models in `compare`."""

import base64
import importlib
import json
import pickle
import runpy
import sys
import zipfile
from pathlib import Path

import cloudpickle
import gymnasium
import numpy as np
import pytest
import torch
from helpers import assert_mean, run_cli
from stable_baselines3 import A2C, DQN, PPO, SAC, TD3
from stable_baselines3.common import env_util
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import SubprocVecEnv, VecNormalize
from test_envs import KINDS, MAIN, NEEDED

from socialbandit import compare, envs, policies, problems, sb3

SCRIPT = Path(__file__).parent.parent / "baselines/train.py"
torch.set_num_threads(1)


def assert_same_play(ours, theirs):
    np.testing.assert_equal(ours.reset(), theirs.reset())
    ours.action_space.seed(0)
    for _ in range(9):
        actions = np.array([ours.action_space.sample() for _ in range(ours.num_envs)])
        outcomes = [each.step(actions) for each in (ours, theirs)]
        for info in (*outcomes[0][3], *outcomes[1][3]):
            if episode := info.get("episode"):
                episode.update(t=None, r=round(episode["r"], 6))
        np.testing.assert_allclose(outcomes[0][1], outcomes[1][1], rtol=1e-7)
        np.testing.assert_equal(*[(each[0], each[2], list(each[3])) for each in outcomes])


def sb3s_own(env_id, count, settings, **more):
    def make():
        return gymnasium.make(f"socialbandit:{env_id}", **settings)

    return env_util.make_vec_env(make, count, seed=4, **more)


@pytest.mark.parametrize(
    "env_id, kind",
    [(each, NEEDED.get(each, {})) for each in envs.IDS]
    + [(MAIN, kind) for kind in [*KINDS[1:], {"max_episode_steps": 3}]],
)
def test_it_gives_what_dummy_vec_env_gives(env_id, kind):
    settings = kind | {"horizon": 4}
    assert_same_play(sb3.make_vec_env(env_id, 3, seed=4, **settings), sb3s_own(env_id, 3, settings))


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_subprocesses_after_the_parent_has_run_compare(method):
    compare(problems.Bernoulli(), [policies.UCB1()], horizon=2000, runs=1024, workers=2)
    more = {"vec_env_cls": SubprocVecEnv, "vec_env_kwargs": {"start_method": method}}
    workers = sb3s_own(MAIN, 1, {"horizon": 4}, **more)
    try:
        assert_same_play(sb3.make_vec_env(MAIN, 1, seed=4, env_kwargs={"horizon": 4}), workers)
    finally:
        workers.close()


def test_frames():
    for mode in ("ansi", "rgb_array"):
        env = sb3.make_vec_env(MAIN, 2, render_mode=mode)
        env.reset()
        frame = env.render()
        assert frame.count("round 0") == 2 if mode == "ansi" else frame.shape == (800, 640, 3)


def test_the_scripts_ppo_learns_to_beat_thompson_on_unseen_seeds():
    script, problem = runpy.run_path(str(SCRIPT)), problems.Redrawn(5)
    model = script["train"]("ppo", problem, horizon=100, steps=120_000, seed=0)
    result = script["evaluate"]("ppo", model, problem, horizon=100, runs=2048)
    assert result.difference("ppo", "thompson").high < 0


@pytest.mark.parametrize("algorithm", ["a2c", "dqn"])
def test_the_script_saves_and_prints(algorithm, tmp_path, capsys):
    script = runpy.run_path(str(SCRIPT))
    path = tmp_path / "model.zip"
    script["main"](script["Algorithm"](algorithm), horizon=20, steps=12_800, runs=64, save=path)
    assert f"{algorithm} minus thompson" in capsys.readouterr().out
    entries = {"model": sb3.Trained(path), "uniform": policies.Uniform()}
    result = compare(problems.Redrawn(5), entries, horizon=20, runs=512, seed=1000)
    assert result.difference("model", "uniform").high < 0


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_continuous_policy_learns_a_mixed_strategy():
    env = sb3.make_vec_env(MAIN, 16, qualities=[0.1, 0.9, 0.1], horizon=20, actions="mixed")
    model = PPO("MlpPolicy", env, n_steps=20, batch_size=320, gamma=0, learning_rate=3e-3, seed=0)
    earned, _ = evaluate_policy(model.learn(3200), env, n_eval_episodes=64)
    assert earned > 16  # the best option earns 18, and the uniform mix 7.3


def untrained(algorithm=PPO, env_id=MAIN, **settings):
    """With weights large enough that its actions depend on what it sees."""
    model = algorithm("MlpPolicy", gymnasium.make(env_id, horizon=12, **settings), seed=0)
    for weights in model.policy.parameters():
        torch.nn.init.normal_(weights, std=0.3)
    return model


@pytest.mark.parametrize(
    "env_id, kind",
    [(MAIN, kind) for kind in KINDS[:-1]]
    + [("socialbandit/Gaussian-v0", {})]
    + [("socialbandit/Adversary-v0", KINDS[4])],
)
def test_a_model_plays_in_compare_as_in_its_environment(env_id, kind):
    model, env = untrained(env_id=env_id, **kind), gymnasium.make(env_id, horizon=12, **kind)
    regrets = []
    for run in range(5):
        (seen, info), ended = env.reset(seed=None if run else 3), False
        while not ended:
            seen, _, ended, _, info = env.step(model.predict(seen, deterministic=True)[0])
        regrets.append(info["hindsight_regret"])
    policy = sb3.Trained(model, deterministic=True)
    result = compare(env.task.problem, {"it": policy}, horizon=12, runs=5, seed=3)
    assert result.regret("it", "hindsight") == pytest.approx(regrets, abs=1e-4)
    assert envs.play(policy, env, seed=3).info["hindsight_regret"] == pytest.approx(regrets[0])


@pytest.mark.parametrize("kind", [{}, KINDS[1]])
def test_the_adversary_foresees_a_deterministic_model(kind):
    policy = sb3.Trained(untrained(env_id="socialbandit/Adversary-v0", **kind), deterministic=True)
    episode = envs.play(policy, gymnasium.make("socialbandit/Adversary-v0", horizon=12, **kind), 3)
    assert episode.rewards.tolist() == [-1] * 12
    result = compare(problems.Adversary(), {"it": policy}, horizon=12, runs=1, seed=3)
    assert result.regret("it") == episode.info["regret"]


def test_a_stochastic_model_draws_from_its_law_by_seed():
    policy = sb3.Trained(model := untrained())
    law = model.policy.get_distribution(torch.zeros(1, 7)).distribution.probs[0].tolist()
    actions = policy.agents(3, 12, range(4000)).act()
    assert_mean(actions == np.argmax(law), max(law))
    assert [policy.agent(3, 12, seed).act() for seed in range(20)] == actions[:20].tolist()
    assert policy.agent(3, 12).probabilities == pytest.approx(law)


def test_observations_are_normalised_as_in_training():
    env = VecNormalize(sb3.make_vec_env(MAIN, 4, actions="mixed"))
    model = A2C("MlpPolicy", env, seed=0).learn(40)
    seen = np.full((1, 7), 0.3, np.float32)
    expected = model.predict(env.normalize_obs(seen), deterministic=True)[0]
    np.testing.assert_equal(sb3.Trained(model).predict(seen), expected)


@pytest.mark.parametrize(
    "algorithm, actions, settings",
    [
        (PPO, "discrete", {"policy_kwargs": {"activation_fn": torch.nn.ReLU, "net_arch": [8]}}),
        (PPO, "mixed", {"use_sde": True}),
        (DQN, "discrete", {"buffer_size": 10}),
        (SAC, "mixed", {"buffer_size": 10}),
        (TD3, "mixed", {"buffer_size": 10}),
    ],
)
def test_a_saved_or_pickled_model_predicts_the_same(algorithm, actions, settings, tmp_path):
    model = algorithm("MlpPolicy", gymnasium.make(MAIN, actions=actions), seed=0, **settings)
    model.save(tmp_path / "model")
    seen = np.random.default_rng(0).random((50, 7), np.float32)
    expected, digests = model.predict(seen, deterministic=True)[0], set()
    for source in (tmp_path / "model", model, algorithm.load(tmp_path / "model")):
        policy = pickle.loads(cloudpickle.dumps(sb3.Trained(source, deterministic=True)))
        np.testing.assert_equal(policy.predict(seen), expected)
        digests.add(policy.weights_sha256)
    assert len(digests) == 1


def test_loading_runs_no_code_from_the_file(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return Path.mkdir, (tmp_path / "made",)

    untrained().save(tmp_path / "model.zip")
    with zipfile.ZipFile(tmp_path / "model.zip") as old:
        data, weights = json.loads(old.read("data")), old.read("policy.pth")
    data["policy_class"][":serialized:"] = base64.b64encode(pickle.dumps(MakesAFolder())).decode()
    with zipfile.ZipFile(tmp_path / "edited.zip", "w") as new:
        new.writestr("data", json.dumps(data))
        new.writestr("policy.pth", weights)
    with pytest.raises(ValueError, match="not one of the standard parts"):
        sb3.Trained(tmp_path / "edited.zip")
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    "problem, cause",
    [
        (problems.Redrawn(5), "trained with 3 options, and cannot play 5"),
        (problems.Gaussian(), "unbounded"),
    ],
)
def test_a_problem_that_does_not_fit_the_model_is_refused(problem, cause):
    with pytest.raises(ValueError, match=cause):
        compare(problem, [sb3.Trained(untrained())])


def test_a_models_agent_refuses_a_bad_reward():
    policy = sb3.Trained(untrained())
    with pytest.raises(ValueError, match="the reward"):
        policy.agent(3, 10).update(0, np.nan)


def test_a_model_of_another_environment_is_refused():
    with pytest.raises(ValueError, match="not trained on a socialbandit"):
        sb3.Trained(PPO("MlpPolicy", "CartPole-v1"))


def test_a_network_with_an_unknown_memory_is_refused():
    (recurrent := untrained()).policy.memory = torch.nn.LSTM(1, 1)
    with pytest.raises(ValueError, match="recurrent"):
        sb3.Trained(recurrent)


def test_a_file_that_is_no_model_is_refused(tmp_path):
    with pytest.raises(FileNotFoundError):
        sb3.Trained(tmp_path / "missing")
    with pytest.raises(ValueError, match="cannot read"):
        sb3.Trained(__file__)


def test_a_misspelt_environment_gets_a_suggestion():
    with pytest.raises(ValueError, match="Did you mean"):
        sb3.make_vec_env("socialbandit/OptionQuality-v1")


@pytest.mark.parametrize("extra, needs", [("sb3", "stable_baselines3"), ("pettingzoo",) * 2])
def test_a_missing_extra_gives_the_install_command(extra, needs, monkeypatch):
    monkeypatch.setitem(sys.modules, needs, None)
    monkeypatch.delitem(sys.modules, f"socialbandit.{extra}", raising=False)
    with pytest.raises(ModuleNotFoundError, match=rf"pip install '.\[{extra}\]'"):
        importlib.import_module(f"socialbandit.{extra}")


def test_a_file_that_lacks_its_normalisation_is_refused(tmp_path):
    env = VecNormalize(sb3.make_vec_env(MAIN, 4, seed=0))
    PPO("MlpPolicy", env, n_steps=16, n_epochs=1, seed=0).learn(64).save(tmp_path / "model")
    for model in (tmp_path / "model.zip", PPO.load(tmp_path / "model")):
        with pytest.raises(ValueError, match="VecNormalize"):
            sb3.Trained(model)


def test_a_saved_model_competes_on_the_command_line_under_its_files_name(tmp_path):
    untrained(options=5).save(tmp_path / "mine.zip")
    done = run_cli(
        "compare",
        "--model",
        tmp_path / "mine.zip",
        "--problem",
        "redrawn",
        "--horizon",
        5,
        "--policy",
        "ucb1",
    )
    assert "\nmine " in done.stdout


def test_a_model_refuses_a_context_of_another_size():
    from stable_baselines3 import PPO

    env = sb3.make_vec_env("socialbandit/Linear-v0", 2, options=3, features=3)
    trained = sb3.Trained(PPO("MlpPolicy", env, n_steps=32, seed=0))
    assert compare(problems.Linear(3, 3), {"it": trained}, 20, 2).regret("it").min() > 0
    with pytest.raises(RuntimeError, match="context of 3 numbers, not 4"):
        compare(problems.Linear(3, 4), [trained], 20, 2)


@pytest.mark.parametrize("algorithm", [PPO, DQN])
def test_loading_with_a_plain_environment_does_not_hide_normalisation(algorithm, tmp_path):
    env = VecNormalize(sb3.make_vec_env(MAIN, 4, seed=0))
    small = {"n_steps": 16, "n_epochs": 1} if algorithm is PPO else {"buffer_size": 100}
    algorithm("MlpPolicy", env, seed=0, **small).learn(64).save(tmp_path / "model")
    with pytest.raises(ValueError, match="VecNormalize"):
        sb3.Trained(algorithm.load(tmp_path / "model", env=env.venv))


def test_more_training_leaves_the_policy_as_it_was():
    model = A2C("MlpPolicy", sb3.make_vec_env(MAIN, 4), seed=0).learn(40)
    policy, seen = sb3.Trained(model), np.full((1, 7), 0.3, np.float32)
    before = policy.predict(seen)
    model.learn(40)
    np.testing.assert_equal(policy.predict(seen), before)


def test_the_seeds_of_separate_environments_are_refused():
    model = A2C("MlpPolicy", sb3s_own(MAIN, 3, {})).learn(15)
    policy = sb3.Trained(model)
    assert [s for s in range(10) if policy.has_seen(problems.Bernoulli(), s)] == [4, 5, 6]
