"""Random numbers by counter: draw `k` of a stream is a pure function of its key and `k`.

The generator is SplitMix64 (Steele, Lea and Flood, "Fast splittable pseudorandom number
generators", 2014). A key is a hash of (seed, run, purpose, player), so no run depends on another.
"""

import enum
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from socialbandit.engine._jit.pipelines import compiled
from socialbandit.engine.batch import Batch
from socialbandit.engine.lanes import Bits, Lanes, Mask
from socialbandit.engine.primitives import to_unit_interval, where_bits
from socialbandit.engine.storage import Runs

Keys = TypeVar("Keys", Bits, NDArray[np.uint64])
GOLDEN_GAMMA = np.uint64(0x9E3779B97F4A7C15)
FIRST_MULTIPLIER = np.uint64(0xBF58476D1CE4E5B9)
SECOND_MULTIPLIER = np.uint64(0x94D049BB133111EB)


class Purpose(enum.IntEnum):
    """Each use of randomness has its own stream, so that one never disturbs another."""

    SIGNALS = 0
    OUTCOMES = 1
    POLICY = 2
    ACTIONS = 3
    # Players take the numbers from 0 in fours, so any other purpose is far above those.
    TWIN = 2**40
    DELAYS = 2**41
    AVAILABILITY = 2**42
    RECOMMENDATION = 2**43
    ESTIMATES = 2**49
    EXPERTS = 2**50


@compiled
def word(key: Keys, index: Any) -> Keys:
    """Draw number `index` of the stream at `key`, from 0. It also serves as a new key."""
    z = key + (index * GOLDEN_GAMMA + GOLDEN_GAMMA)
    z = (z ^ (z >> 30)) * FIRST_MULTIPLIER
    z = (z ^ (z >> 27)) * SECOND_MULTIPLIER
    return z ^ (z >> 31)


@compiled
def uniform(key: Bits, index: int) -> Lanes:
    """Draw number `index` of the stream at `key`, uniform on the open interval (0, 1)."""
    return to_unit_interval(word(key, index))


def word_limits(chances: ArrayLike) -> NDArray[np.uint64]:
    """A `word` is below its limit where its `uniform` is below the chance, which is slower to ask.

    For a chance of 1, that is so of all words but the largest.
    """
    cells = np.ceil(np.multiply(chances, 2.0**52) - 0.5).astype(np.uint64)
    return (cells << np.uint64(12)) - (cells >> np.uint64(52))


@compiled
def run_key(seed: Keys, run: Keys) -> Keys:
    """The key of one run of one seed, from which its streams start."""
    return word(word(seed, 0), run)


def subkeys(keys: NDArray[np.uint64], branch: int) -> NDArray[np.uint64]:
    return word(keys, np.array([branch], np.uint64))


def run_keys(seeds: ArrayLike, numbers: ArrayLike = 0) -> NDArray[np.uint64]:
    """`run_key`, for Python."""
    return run_key(*(np.array(each, np.uint64, ndmin=1) for each in (seeds, numbers)))


class Stream(Batch):
    """Each run's own sequence of draws for one purpose.

    All runs of a group advance together. So draw in every round whether or not a run needs the
    number, and in a loop that only some runs need, count from a key that `split` gave before it.
    """

    def __init__(
        self, runs: Runs, purpose: Purpose, keys: NDArray[np.uint64] | None = None, player: int = 0
    ) -> None:
        """`keys` has each run's `run_key`. Without it, call `restart` before the first draw."""
        super().__init__(runs)
        self.branch = 4 * player + int(purpose)
        self.position = runs.cell(dtype=np.uint64)
        if keys is not None:
            self.position.write(subkeys(keys, self.branch))

    def restart(self, keys: Bits) -> None:
        self.position = word(keys, self.branch)

    def rewind(self, chosen: Mask, position: Bits) -> None:
        """Undo the chosen runs' draws since they were at this position."""
        self.position = where_bits(chosen, position, self.position)

    def take(self, count: int) -> Bits:
        """Reserve `count` draws: the key for `uniform(key, 0)` to `uniform(key, count - 1)`."""
        key = self.position
        self.position = key + count * GOLDEN_GAMMA
        return key

    def split(self) -> Bits:
        """A key to a new stream, for a sampler that needs an unknown number of draws."""
        return word(self.take(1), 0)

    def uniform(self) -> Lanes:
        return uniform(self.take(1), 0)
