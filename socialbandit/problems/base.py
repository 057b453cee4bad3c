"""The contract of a problem: its settings, and the compiled source of its signals."""

import inspect
from typing import ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from socialbandit import checks
from socialbandit.engine import Batch, Lanes, Purpose, Runs, Step, Stream, Table, is_ours, where
from socialbandit.settings import Settings, spell

Kind = Literal["pseudo", "hindsight", "dynamic", "swap", "reward"]
UNSET = 1e-300
"""A quality that nobody has set. To a source that adds to it, it is as good as 0."""


class Source(Batch):
    """Draws each round's `rewards`, and keeps `qualities`, their expected values, up to date.

    If it sets no quality, regret is taken from the rewards.
    """

    def __init__(self, runs: Runs, options: int, qualities: ArrayLike = UNSET) -> None:
        super().__init__(runs)
        self.options = options
        self.rewards = runs.table(options)
        self.qualities = runs.table(options, qualities)
        self.strategy = runs.table(options)  # the player's weights, as an adversary sees them
        self.chosen = runs.cell()  # the player's action, if the problem is `bandit_only`
        # A source whose problem offers any of these makes the table, and `draw` writes it.
        self.context = self.available = self.replaced = runs.table(0)
        self.random = Stream(runs, Purpose.SIGNALS)
        self.coins = Stream(runs, Purpose.OUTCOMES)

    def python_steps(self) -> list[Step]:
        """What plain Python does before each `draw`. It checks what it gives."""
        return []

    def may_change(self, problem: "Problem") -> bool:
        """Whether the qualities may be set after `begin`."""
        return problem.may_change or not self.is_built_in or bool(self.python_steps())

    def running_totals(self) -> Table | None:
        """Each option's rewards so far, if `draw` adds them up as it goes. That saves a pass."""
        return None

    def by_option(self, values: ArrayLike) -> Table:
        """A value for each of the problem's options, in the order in which each run has them."""
        return self.runs.table(self.options, values)

    def begin(self) -> None:
        """Start a run afresh."""

    def draw(self, t: Lanes) -> None:
        """Draw the round that follows `t` played ones. `t` may differ between runs."""
        raise NotImplementedError

    def outcome(self, t: Lanes) -> Lanes:
        """What voters predict in that round: 1 for up, 0 for down."""
        return where(self.coins.uniform() < 0.5, 1, 0)


class Problem(Settings):
    """What generates the signals. A subclass is a frozen dataclass that supplies `source`."""

    headline: ClassVar[Kind] = "pseudo"
    """The kind of regret that tables and plots show unless asked for another."""
    changing: ClassVar[bool] = False
    """Whether a built-in source changes its qualities during a run. A user's always may."""
    adaptive: ClassVar[bool] = False
    """Whether the source reads the player's strategy before it draws."""
    streaky: ClassVar[bool] = False
    """Whether past rewards say more of the next ones than the qualities do."""
    bandit_only: ClassVar[bool] = False
    """Whether the source draws only the `chosen` option's reward. It is then `adaptive` too."""
    unmeasured: ClassVar[tuple[str, ...]] = ()
    """The measures that would need qualities, or rewards, that the source does not know."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "options" in inspect.get_annotations(cls) and "options" not in vars(cls):
            # A dataclass would take the property below for the field's default.
            raise TypeError(f"{cls.__name__}.options needs a default, as in `options: int = 5`")

    def source(self, runs: Runs, horizon: int) -> Source:
        raise NotImplementedError

    @property
    def options(self) -> int:
        raise NotImplementedError

    @property
    def context_shape(self) -> tuple[int, ...]:
        """Of each round's context: `(features,)`, or `(options, features)`, or `()` for none."""
        return ()

    @property
    def masked(self) -> bool:
        """Whether some options may be unavailable in a round."""
        return False

    @property
    def replaces(self) -> bool:
        """Whether an option may be replaced by a new one during a run."""
        return False

    @property
    def may_change(self) -> bool:
        return self.changing or not is_ours(type(self))

    @property
    def title(self) -> str:
        """One line that says what the problem is, for tables and plots."""
        return spell(self.settings())

    @property
    def option_names(self) -> tuple[str, ...]:
        return tuple(str(j) for j in range(self.options))

    @property
    def reward_range(self) -> checks.Range | None:
        """Policies see this range as [0, 1]. None for rewards with no bounds."""
        return (0.0, 1.0)

    @property
    def widens_from(self) -> checks.Range | None:
        """If `reward_range` is known only in hindsight, the range that a policy starts with.

        It widens to hold each reward that the policy is shown.
        """
        return None

    @property
    def compounds(self) -> bool:
        """Whether rewards are log returns, so that a mix earns the log of its mean return."""
        return False

    @property
    def spread(self) -> float:
        """The width of `reward_range`."""
        assert self.reward_range
        return self.reward_range[1] - self.reward_range[0]

    @property
    def binary(self) -> bool:
        """Whether every reward is at one end of the range, as voters need."""
        return True

    @property
    def footprint(self) -> int:
        """How many numbers a run holds, beyond a few for each option."""
        return 0

    @property
    def rounds(self) -> int | None:
        """How many rounds there are, if they run out."""
        return None

    @property
    def fixed_qualities(self) -> NDArray[np.float64] | None:
        """The qualities, if rounds are independent and all runs and rounds have the same ones."""
        return None

    @property
    def fixed_signal_means(self) -> NDArray[np.float64] | None:
        """`fixed_qualities` as policies see them, on the scale [0, 1]."""
        if self.fixed_qualities is None or self.reward_range is None:
            return None
        return (self.fixed_qualities - self.reward_range[0]) / self.spread

    def best_loss(self, horizon: int) -> float | None:
        """At least the best option's expected loss, on the scale [0, 1] a round, if known."""
        qualities = self.fixed_signal_means
        return None if qualities is None else horizon * (1 - float(qualities.max()))

    def best_options(self, horizon: int) -> NDArray[np.bool_] | None:
        """What the best-option share counts. None for whichever are best in each round."""
        return None

    def checked_horizon(self, horizon: int | None, default: int) -> int:
        """The horizon given, or else all the rounds that there are, or else the default."""
        if horizon is None:
            return self.rounds or default
        horizon = checks.whole("horizon", horizon, 1, checks.MOST_ROUNDS)
        if self.rounds is not None and horizon > self.rounds:
            raise ValueError(f"horizon is {horizon:,}, but the table has {self.rounds:,} rounds")
        return horizon
