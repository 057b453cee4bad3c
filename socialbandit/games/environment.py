"""A repeated game against other policies, as a Gymnasium environment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np
from gymnasium.utils.seeding import np_random
from numpy.typing import NDArray

from socialbandit import checks
from socialbandit.engine import Lanes, Runs, Table, run_keys
from socialbandit.envs.episodes import Episodes, Flags
from socialbandit.envs.single import BanditEnv
from socialbandit.envs.task import DEFAULT_HORIZON, Task
from socialbandit.envs.vector import BanditVectorEnv
from socialbandit.games.game import Game
from socialbandit.games.named import as_game
from socialbandit.games.players import Entrant, checked_players, terms_of
from socialbandit.policies.base import Feedback, blaming, checked_learner, is_compiled
from socialbandit.policies.learner import Setup
from socialbandit.problems import Problem, Source
from socialbandit.rounds.actors import Actor, CompiledActor
from socialbandit.rounds.messages import Round
from socialbandit.rounds.order import Part, Steps
from socialbandit.rounds.players import Player
from socialbandit.rounds.python_actor import PythonActor


@dataclass(frozen=True)
class RepeatedGame(Problem):
    """The problem that one player faces, given the others' actions."""

    game: Game
    place: int

    headline = "hindsight"
    changing = True
    binary = False

    @property
    def options(self) -> int:
        return self.game.shape[self.place]

    @property
    def option_names(self) -> tuple[str, ...]:
        return self.game.option_names[self.place]

    @property
    def reward_range(self) -> checks.Range:
        return self.game.payoff_range(self.place)

    def source(self, runs: Runs, horizon: int) -> Source:
        return _Payoffs(self.game, self.place, runs.table(self.game.players))


class _Payoffs(Source):
    """What each of one player's options pays against everyone else's `actions`."""

    def __init__(self, game: Game, place: int, actions: Table) -> None:
        super().__init__(actions.runs, game.shape[place])
        self.qualities, self.actions, self.place = self.rewards, actions, place
        self.payoffs = game.payoffs[place].reshape(-1)
        self.strides = np.array(game.payoffs[place].strides) // self.payoffs.itemsize

    def bind(self, actor: Actor) -> None:
        self.action, self.reward = actor.action, actor.choice.reward

    def publish(self) -> None:
        self.actions[self.place] = self.action

    def draw(self, t: Lanes) -> None:
        first = 0 * self.action
        for other in range(len(self.actions)):
            if other != self.place:
                first += self.actions[other] * self.strides[other]
        for j in range(self.options):
            self.rewards[j] = self.payoffs[first + j * self.strides[self.place]]

    def pay(self) -> None:
        self.draw(0)
        self.reward = self.rewards[self.action]


class _Opponent:
    def __init__(self, game: Game, entrant: Entrant, horizon: int, actions: Table) -> None:
        place, self.policy, _, self.label = entrant
        runs, payoffs = actions.runs, _Payoffs(game, place, actions)
        terms = terms_of(game, place, horizon)._replace(reward_range=game.payoff_range(place))
        round = Round.blank(runs, terms)._replace(rewards=payoffs.rewards)
        self.terms = terms
        self.setup = Setup(runs, terms.options, horizon, run_keys([0] * runs.count))
        self.actor = self._fresh(self.setup, round, [0] * runs.count)
        payoffs.bind(self.actor)
        steps: Steps = {"act": [(payoffs, "publish")], "resolve": [(payoffs, "pay")]}
        self.part = Player(self.actor, terms, round, label=self.label).part(steps)

    def _fresh(self, setup: Setup, round: Round, seeds: Sequence[int]) -> Actor:
        with blaming(self.label):
            if is_compiled(self.policy):
                return CompiledActor(checked_learner(self.policy, setup), setup, round, True)
            return PythonActor(self.policy, round, setup, seeds, draws=True, alone=True)

    def restart(self, chosen: NDArray[np.int64], seeds: Sequence[int]) -> None:
        """Put agents with these seeds in the place of the chosen runs' own."""
        setup = replace(self.setup, runs=Runs(len(seeds), 1), keys=run_keys(seeds))
        old, new = self.actor, self._fresh(setup, Round.blank(setup.runs, self.terms), seeds)
        if isinstance(old, PythonActor) and isinstance(new, PythonActor):
            for run, agent in zip(chosen, new.agents.agents, strict=True):
                old.agents.agents[run] = agent
        for table, fresh in zip(old.tables(), new.tables(), strict=False):
            table.array.reshape(old.runs.count, -1)[chosen] = fresh.array.reshape(len(seeds), -1)


class GameEpisodes(Episodes):
    """Each run has a group of lanes to itself, since a learner counts rounds for a whole group."""

    def __init__(self, task: Task, count: int, game: Game, entrants: Sequence[Entrant]) -> None:
        self._game, self._entrants = game, entrants
        self._generators: dict[int, np.random.Generator] = {}
        super().__init__(task, count)

    @classmethod
    def of(  # type: ignore[override]
        cls,
        count: int,
        apart: bool,
        /,
        game: Any = "rock-paper-scissors",
        opponent: Any = "multiplicative-weights",
        player: int = 0,
        horizon: int = DEFAULT_HORIZON,
        feedback: Feedback = "bandit",
        observation: str = "summary",
        delay: Any = 0,
        batch: int = 1,
    ) -> "GameEpisodes":
        game = as_game(game)
        problem = RepeatedGame(game, checks.whole("player", player, 0, game.players - 1))
        checks.one_of("feedback", feedback, ("bandit", "full"))
        task = Task.of(problem, horizon, feedback, observation, delay=delay, batch=batch)
        others = [place for place in range(game.players) if place != player]
        return cls(task, count, game, checked_players(game, opponent, others, task.horizon))

    def _runs(self, count: int) -> Runs:
        return Runs(count, 1)

    def _parts(self) -> list[Part]:
        self._own = own = cast(_Payoffs, self.arena.source)
        own.bind(self.actor)
        self._opponents = [
            _Opponent(self._game, each, self.task.horizon, own.actions) for each in self._entrants
        ]
        agent = self._caller({"act": [(own, "publish")]})
        return [self.arena.part, agent, *(opponent.part for opponent in self._opponents)]

    def seed(self, seeds: Mapping[int, int]) -> None:
        self._generators |= {run: np_random(seed)[0] for run, seed in seeds.items()}

    def begin(self, chosen: Flags | None = None) -> None:
        super().begin(chosen)
        runs = np.arange(self.runs.count) if chosen is None else np.flatnonzero(chosen)
        for opponent in self._opponents if len(runs) else ():
            opponent.restart(
                runs, [int(self._generators[run].integers(2**32)) for run in runs.tolist()]
            )

    def idle(self, chosen: Flags) -> None:
        for opponent in self._opponents:  # which must not play past its horizon
            opponent.restart(np.flatnonzero(chosen), [0] * chosen.sum())

    def feedback(self) -> dict[str, NDArray[Any]]:
        info = super().feedback()
        if "signals" in info and not self.arrivals:  # or they would tell of the payoff too soon
            info["actions"] = self._own.actions.read().astype(np.int64)
        return info


class RepeatedGameEnv(BanditEnv):
    """The agent is one `player`; the others run `opponent`, afresh in each episode.

    All draw their actions at once, and the reward is the agent's payoff. docs/games.md
    specifies it.

    >>> leader = {"name": "follow-the-leader", "start": [1, 0]}
    >>> env = RepeatedGameEnv(game="prisoners-dilemma", opponent=leader)
    >>> observation, info = env.reset(seed=0)
    >>> [env.step(1)[1] for _ in range(3)]
    [5.0, 1.0, 1.0]
    """

    episodes_class = GameEpisodes


class RepeatedGameVectorEnv(BanditVectorEnv):
    episodes_class = GameEpisodes
