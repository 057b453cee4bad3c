"""A channel gives an actor the feedback that it is due, when it is due, and no more."""

from typing import Any

from socialbandit.checks import UNIT
from socialbandit.engine import Batch, Step, Table, While, in_any_run, where
from socialbandit.problems.laws import Law
from socialbandit.rounds.actors import Actor
from socialbandit.rounds.masks import Sleepers
from socialbandit.rounds.messages import Feedback, Round
from socialbandit.rounds.order import Steps, joined
from socialbandit.rounds.queues import Buffer, FixedQueue, Queue, RandomQueue
from socialbandit.rounds.scales import Scale
from socialbandit.rounds.terms import Terms


class Channel:
    """On its way, feedback may lose the sleepers' rewards, wait in a queue, and be rescaled.

    `key` has each run's key, from which random delays are drawn.
    """

    def __init__(self, terms: Terms, round: Round, actor: Actor, key: Any = None) -> None:
        self.batches: list[Batch] = []
        """All that have state."""
        self.opening: list[Step] = []
        """What clears that state, and must come before the first round."""
        self._sending: list[Step] = []
        self._receiving: list[Step] = []
        self._queue: Queue | None = None
        self._stale: _Stale | None = None
        action, propensity, _, reward = actor.choice
        rewards, sees_all = round.rewards, actor.sees != "bandit"

        if sees_all and terms.masked:
            sleepers = Sleepers(round, actor.choice)
            self._sending.append((sleepers, "pay_as_strategy" if actor.mixes else "pay_as_earned"))
            self.batches.append(sleepers)
            rewards = sleepers.rewards

        if terms.timing.is_late:
            self._open_queue(terms, actor, key)
            reward = self._delayed(reward)
            if sees_all:
                rewards = self._delayed(rewards, rewards.runs.table(len(rewards)))
            action = self._delayed(action)
            if actor.weighs:
                propensity = self._delayed(propensity)
            if actor.context is not round.context:
                self._delayed(round.context, actor.context)
            if terms.replaces and not sees_all:
                self._stale = stale = _Stale(round, action)
                stale.sent = self._delayed(stale.t)
                self.batches.append(stale)
                self.opening.append((stale, "begin"))

        signal, signals = reward, rewards
        start = terms.for_feedback(actor.sees).widens_from
        if (ends := start or terms.reward_range or UNIT) != UNIT or start:
            scale = Scale(ends, start is not None, reward, rewards)
            self._receiving.append((scale, "rescale_rewards" if sees_all else "rescale_reward"))
            self.batches.append(scale)
            self.opening.append((scale, "begin"))
            signal, signals = scale.signal, scale.signals
        self.feedback = Feedback(action, propensity, reward, signal, rewards, signals)

    def around(self, steps: Steps, on_arrival: Steps) -> Steps:
        """An actor's steps with the channel's. It learns once for each feedback that arrives."""
        learn = list(steps["learn"])
        if stale := self._stale:
            steps = joined({"offer": [(stale, "note_replaced")]}, steps)
            learn = [(stale, "judge"), While((stale, "is_fresh"), [*learn, (stale, "use")])]
        learn = [*self._receiving, *on_arrival.get("learn", ()), *learn]
        if self._queue is not None:
            learn = [While((self._queue, "is_due"), learn)]
        return joined(
            {"deliver": self._sending}, {**on_arrival, "learn": []}, {**steps, "learn": learn}
        )

    def _open_queue(self, terms: Terms, actor: Actor, key: Any) -> None:
        size, delay = (actor.runs, terms.timing, terms.horizon), terms.timing.delay
        queue = (
            RandomQueue(*size, delay, key) if isinstance(delay, Law) else FixedQueue(*size, delay)
        )
        self._queue = queue
        self.batches.append(queue)
        self.opening.append((queue, "begin"))
        self._sending.append((queue, "admit"))
        self._receiving.append((queue, "release"))

    def _delayed(self, source: Any, table: Table | None = None) -> Any:
        """Where a message comes out of the queue: in `table`, or else in a new cell."""
        assert self._queue is not None
        target, kind = (source.runs.cell(), "cell") if table is None else (table, "table")
        self.batches.append(buffer := Buffer(self._queue, source, target))
        self._sending.append((buffer, f"store_{kind}"))
        self._receiving.append((buffer, f"load_{kind}"))
        return target


class _Stale(Batch):
    """Late news of an option that has since been replaced is dropped. A run needs its own group."""

    sent: Any

    def __init__(self, round: Round, action: Any) -> None:
        super().__init__(runs := round.rewards.runs)
        self.replaced, self.action = round.replaced, action
        self.t = runs.cell()
        self.births = runs.table(len(round.rewards))
        self.fresh = runs.counter()

    def begin(self) -> None:
        self.t = 0
        for j in range(len(self.births)):
            self.births[j] = 0

    def note_replaced(self) -> None:
        self.t += 1
        for j in range(len(self.births)):
            self.births[j] = where(self.replaced[j] > 0, self.t, self.births[j])

    def judge(self) -> None:
        self.fresh = in_any_run(self.sent >= self.births[self.action])

    def is_fresh(self) -> bool:
        return self.fresh > 0

    def use(self) -> None:
        self.fresh = 0
