"""Play any policy on a Gymnasium environment, ours or another library's."""

from typing import Any, NamedTuple

import gymnasium
import numpy as np
from numpy.typing import NDArray

from socialbandit import checks
from socialbandit.checks import UNIT
from socialbandit.engine import Program, Runs, run_keys
from socialbandit.envs.observer import Interface
from socialbandit.envs.single import BanditEnv
from socialbandit.policies.base import FEEDBACKS
from socialbandit.policies.learner import Setup
from socialbandit.rounds.messages import Round
from socialbandit.rounds.order import Part, Steps, together
from socialbandit.rounds.players import Player
from socialbandit.rounds.terms import Terms
from socialbandit.settings import describe


class Episode(NamedTuple):
    """Each round's action and reward, and the last step's info."""

    actions: NDArray[Any]
    rewards: NDArray[np.float64]
    info: dict[str, Any]


def play(
    policy: Any,
    env: gymnasium.Env[Any, Any],
    seed: int = 0,
    *,
    horizon: int | None = None,
    reward_range: checks.Range | None = None,
) -> Episode:
    """Play one run with a fresh agent. On our environments it is run 0 of `compare`.

    Args:
        policy: Anything with an `agent` method.
        env: One of ours; or any environment with discrete actions, which is played as a bandit,
            and reset whenever it ends before the horizon.
        seed: Fixes the environment's draws and the agent's, which are independent.
        horizon: The most rounds to play. By default the environment's horizon or time limit.
        reward_range: What the policy sees as [0, 1]. By default the environment's, if it is ours.

    >>> from socialbandit import policies
    >>> env = gymnasium.make("socialbandit/OptionQuality-v0", qualities=[1, 0], horizon=2)
    >>> play(policies.UCB1(), env).info["regret"]
    1.0
    """
    seed, (interface, terms) = checks.seed(seed), _terms(env, policy, horizon)
    if reward_range is not None:
        terms = terms._replace(reward_range=checks.reward_range(reward_range), widens_from=None)
    terms.check(policy, "the policy")
    setup = Setup(Runs(1, 1), terms.options, terms.horizon, run_keys(seed))
    round = Round.blank(setup.runs, terms)
    label = describe(policy)["name"]
    player = Player.of(policy, label, setup, terms, round, draws=not interface.mixed)
    arena = _Environment(env, seed, terms, round, player)
    program = Program(together([Part(arena.steps), player.part()]))
    while len(arena.rewards) < terms.horizon and not arena.is_over:
        program.once()
    return Episode(np.array(arena.actions), np.array(arena.rewards), arena.info)


def _terms(env: Any, policy: Any, horizon: int | None) -> tuple[Interface, Terms]:
    if isinstance(env.unwrapped, BanditEnv):
        interface, terms = env.unwrapped.task.interface, env.unwrapped.task.terms
        horizon = terms.horizon if horizon is None else horizon
    elif isinstance(env.action_space, gymnasium.spaces.Discrete):
        interface = Interface(int(env.action_space.n))
        ends = UNIT if getattr(policy, "needs_range", False) else None
        terms = Terms("the environment", interface.options, 1, reward_range=ends)
        horizon = getattr(env.spec, "max_episode_steps", None) if horizon is None else horizon
    else:
        raise TypeError(f"env must have Discrete actions, not {env.action_space}")
    if horizon is None:
        raise ValueError("the environment has no time limit: give horizon=")
    given = {interface.feedback} | ({"bandit"} if interface.feedback == "full" else set())
    terms = terms.withholding(f"the environment gives {interface.feedback}", *{*FEEDBACKS} - given)
    if interface.mixed:
        terms = terms.withholding("it picks its own option: use actions='discrete'", "bandit")
    return interface, terms._replace(
        horizon=checks.whole("horizon", horizon, 1, checks.MOST_ROUNDS)
    )


class _Environment:
    """An environment as an arena."""

    def __init__(self, env: Any, seed: int, terms: Terms, round: Round, player: Player) -> None:
        self.env, self.terms, self.round, self.actor = env, terms, round, player.actor
        self.first = int(getattr(env.action_space, "start", 0))
        _, self.info = env.reset(seed=seed)
        self.actions: list[Any] = []
        self.rewards: list[float] = []
        self.is_over = False
        self.own: Any = env.unwrapped.episodes if isinstance(env.unwrapped, BanditEnv) else None
        offer = [self.offer] if self.own and self.own.offer else []
        self.steps: Steps = {"offer": offer, "resolve": [self.resolve]}

    def offer(self) -> None:
        """From the environment's own tables, since an observation has only single precision."""
        for offered, table in zip(self.own.arena.round[:4], self.round, strict=False):
            table.array[...] = offered.array

    def resolve(self) -> None:
        actor, ends = self.actor, self.terms.reward_range or ()
        if self.terms.adaptive:
            self.own.announce(self.round.shown.read())
        is_mixed = actor.plays == "mix"
        action = actor.strategy.read()[0] if is_mixed else self.first + int(actor.action.values[0])
        drawn = self.own.arena.round.rewards.read()[0] if self.own and self.own.offer else None
        _, reward, terminated, truncated, self.info = self.env.step(action)
        self.actions.append(action)
        self.rewards.append(float(reward))
        rewards = self.info.get("signals")
        if self.terms.timing.is_late or self.terms.masked:  # the player's channel holds it back
            reward = self.own.actor.choice.reward.values[0]
            rewards = self.own.arena.round.rewards.read()[0] if drawn is None else drawn
        actor.choice.reward.values[0] = reward
        if actor.sees == "bandit":
            checks.number("the reward", float(reward), *ends)
        else:
            self.round.rewards.write(checks.array("signals", rewards, 1, *ends))
        if terminated or truncated:
            self.is_over = self.own is not None
            if not self.is_over and len(self.rewards) < self.terms.horizon:
                self.env.reset()
