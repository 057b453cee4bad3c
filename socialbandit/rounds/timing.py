"""When feedback arrives."""

import math
import numbers
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from socialbandit import checks
from socialbandit.problems.laws import Law, LawWithMean
from socialbandit.settings import as_data

LONGEST_RANDOM_DELAY = 10**7
RAREST = 2.0**-53  # no uniform draw is nearer to 1


class _DelayLaw(LawWithMean):
    @classmethod
    def of(cls, name: str, value: Any) -> Self:
        """Its mean may be infinite: some feedback then never arrives."""
        try:
            shortest = (law := cls._read(value)).support[0]
        except (AttributeError, TypeError):
            raise TypeError(
                f"{name} must be a number of rounds or a SciPy distribution, not {value!r}"
            ) from None
        if not shortest >= 0:
            raise ValueError(f"{name} must not be negative, but {law} goes down to {shortest}")
        return law


@dataclass(frozen=True)
class Timing:
    """A round's feedback is ready `delay` rounds later, and waits for the end of a `batch`."""

    delay: int | Law = 0
    batch: int = 1

    @classmethod
    def of(cls, delay: Any = 0, batch: Any = 1) -> "Timing":
        """A delay may be a SciPy distribution, or a mapping that names one."""
        batch = checks.whole("batch", batch, 1, checks.MOST_ROUNDS)
        if isinstance(delay, numbers.Real | None | list | tuple):
            return cls(checks.whole("delay", delay, 0, checks.MOST_ROUNDS), batch)
        return cls(_DelayLaw.of("delay", delay), batch)

    @property
    def is_late(self) -> bool:
        return self.delay != 0 or self.batch > 1

    @property
    def is_random(self) -> bool:
        return isinstance(self.delay, Law)

    def settings(self) -> dict[str, Any]:
        """Those that are in use, as JSON data."""
        given = {"delay": as_data(self.delay), "batch": self.batch}
        return {key: value for key, value in given.items() if value != getattr(Timing, key)}

    def capacity(self, horizon: int) -> int:
        """The most rounds whose feedback waits at once."""
        if not isinstance(self.delay, Law):
            return 1 if self.delay >= horizon else min(self.delay + self.batch, horizon)
        # They are a sum of independent indicators, which by Bernstein's inequality passes this
        # with a chance below 1e-26.
        mean = float(np.sum(1 - chances_within(self.delay, horizon)))
        return min(math.ceil(mean + 12 * math.sqrt(mean)) + 40 + self.batch, horizon)


AT_ONCE = Timing()


@lru_cache(maxsize=16)
def chances_within(law: Law, horizon: int) -> NDArray[np.float64]:
    """Of a delay of at most 0, 1, 2, ... rounds. A fraction of a round is rounded up."""
    length = 64
    while length < horizon and law.frozen.cdf(length - 1) < 1 - RAREST:
        length *= 2
    if (length := min(length, horizon)) > LONGEST_RANDOM_DELAY:
        raise ValueError(
            f"a random delay may reach {LONGEST_RANDOM_DELAY:,} rounds, and {law} has a longer tail"
        )
    return np.array(law.frozen.cdf(np.arange(length)), np.float64)
