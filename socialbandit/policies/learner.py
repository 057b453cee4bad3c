"""The batch contract: a policy's state and rule, written once for any number of runs."""

import difflib
import inspect
import math
import sys
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from socialbandit.engine import Batch, Lanes, Purpose, Runs, Stream, Table, is_ours, maximum, where

HOOKS = ("choose", "update", "rank", "refresh", "strategy", "propensity_of", "decide")
LARGEST = sys.float_info.max


class OptionTable(Table):
    """A table with a row for each option."""


@dataclass(frozen=True)
class Setup:
    """What a policy is told before it plays."""

    runs: Runs
    options: int
    horizon: int
    keys: NDArray[np.uint64]
    """Each run's `run_key`."""
    player: int = 0
    bounded: bool = True
    """Whether rewards lie in [0, 1]."""
    gives_regrets: bool = False
    """Whether each reward is already less what was earned, which for a forecast is not a mean."""
    context_shape: tuple[int, ...] = ()
    """`(features,)`, or `(options, features)`, or `()` where there is no context."""
    context: Any = None
    """A table of the context, flat: this round's in `choose`, and the action's own in `update`."""
    available: Any = None
    """A table with 1 for each option that may be chosen now. Without masks, it is None."""
    late: bool = False
    """Whether an `update` may be of another round than the latest `choose`."""

    def table(self, fill: ArrayLike = 0.0) -> Table:
        """One number for each option and run."""
        return OptionTable(self.runs, self.options, fill)

    def stream(self, purpose: Purpose = Purpose.POLICY) -> Stream:
        return Stream(self.runs, purpose, self.keys, self.player)


class Learner(Batch):
    """`t` counts the rounds learnt from. Inside `update`, that includes the present one."""

    feedback: str
    explicit: ClassVar[bool]
    """Whether it has a mixed strategy, which an adversary may see, apart from its own draws."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup.runs)
        self.options = setup.options
        self.t = setup.runs.counter()

    def check_methods(self) -> None:
        """Refuse a user's method that is misspelt or missing, in any learner within too."""
        for value in vars(self).values():
            if isinstance(value, Learner):
                value.check_methods()
        if is_ours(cls := type(self)):
            return
        methods = dict(inspect.getmembers(cls, inspect.isfunction))
        ours = [name for each in cls.__mro__ if is_ours(each) for name in vars(each)]
        called = {name for method in methods.values() for name in method.__code__.co_names}
        hooks = [name for name in HOOKS if name in methods and is_ours(methods[name])]
        for name in sorted(methods.keys() - called - {*ours}):
            for meant in difflib.get_close_matches(name.lower(), hooks, 1, cutoff=0.7):
                raise TypeError(
                    f"{cls.__name__} defines {name}, which nothing calls. Did you mean {meant}?"
                )
        for name in ("choose", "update", *["rank"] * ("choose" in hooks)):
            if name in hooks and "NotImplementedError" in methods[name].__code__.co_names:
                raise TypeError(f"{cls.__name__} must define {name}")


class FullLearner(Learner):
    """Sees every reward. A subclass supplies `update`, which sets the next `probabilities`."""

    feedback, explicit = "full", True

    def __init__(self, setup: Setup, start: ArrayLike | None = None) -> None:
        super().__init__(setup)
        self.probabilities = setup.table(1 / setup.options if start is None else start)

    def update(self, rewards: Table) -> None:
        raise NotImplementedError

    def learn(self, rewards: Table) -> None:
        self.t += 1
        self.update(rewards)


class BanditLearner(Learner):
    """Sees its own reward only. A subclass supplies `choose` and `update`."""

    feedback, explicit = "bandit", False
    obeys_mask: ClassVar[bool] = False
    """Whether `choose` keeps to `available` while `masked`. An explicit one need not."""
    restarts: ClassVar[bool] = False
    """Whether a replaced option's row of each `setup.table()` goes back to its first value."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.available = setup.runs.table(0) if setup.available is None else setup.available
        self.awake_scores = setup.runs.table(len(self.available))
        self.masked, self.choices = setup.runs.counter(), setup.runs.counter()
        self.random = setup.stream()
        self.propensity = setup.runs.cell()

    def choose(self) -> Lanes:
        raise NotImplementedError

    def update(self, action: Lanes, reward: Lanes) -> None:
        raise NotImplementedError

    def strategy(self, probabilities: Table) -> None:
        """Write the law of the next `choose`. Supply this, and set `explicit`, if it is known."""

    def propensity_of(self, action: Lanes) -> Lanes:
        """The probability that `choose` gives this action now.

        Supply this if `update` weighs by it. It then finds in `propensity` what this gave when its
        action was chosen, however long ago that was.
        """
        raise NotImplementedError

    def played(self) -> int:
        """The rounds before this one, for a schedule. Under a delay, they are more than `t`."""
        return max(self.t, self.choices)

    def awake(self, scores: Table) -> Table:
        """The scores, with those of unavailable options below all others."""
        if not self.masked:
            return scores
        for j in range(self.options):
            own = maximum(scores[j], -LARGEST)
            self.awake_scores[j] = where(self.available[j] > 0, own, -math.inf)
        return self.awake_scores

    def learn(self, action: Lanes, reward: Lanes) -> None:
        self.t += 1
        self.update(action, reward)
