"""Games in normal form."""

import reprlib
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from socialbandit import checks
from socialbandit.rounds.scales import rescaled

MOST_PLAYERS = 24
MOST_PAYOFFS = 10**8
LARGEST_SPREAD = 1e300


class Game:
    """One array of payoffs for each player. Every array has one axis for each player, in order.

    So `payoffs[i][a, b]` is what player `i` earns when player 0 plays `a` and player 1 plays `b`.

    >>> Game([[[3, 0], [5, 1]], [[3, 5], [0, 1]]]).shape
    (2, 2)
    """

    def __init__(
        self,
        payoffs: Iterable[ArrayLike],
        title: str | None = None,
        option_names: Sequence[Sequence[str]] | None = None,
    ) -> None:
        self.payoffs = _checked_payoffs(payoffs)
        self.players, self.shape = len(self.payoffs), self.payoffs[0].shape
        self.title = title or f"A {'×'.join(map(str, self.shape))} game"
        if option_names is not None:
            self.option_names = tuple(tuple(map(str, names)) for names in option_names)
            if (counts := tuple(map(len, self.option_names))) != self.shape:
                raise ValueError(f"option_names has {counts} names, for {self.shape} options")

    @classmethod
    def zero_sum(
        cls,
        payoff: ArrayLike,
        title: str | None = None,
        option_names: Sequence[Sequence[str]] | None = None,
    ) -> Self:
        """The game in which the column player pays `payoff[row, column]` to the row player."""
        matrix = checks.array("payoff", payoff, 2)
        return cls([matrix, 0 - matrix], title, option_names)

    @cached_property
    def option_names(self) -> tuple[tuple[str, ...], ...]:
        return tuple(tuple(map(str, range(options))) for options in self.shape)

    def signals(self, player: int) -> NDArray[np.float64]:
        """A player's payoffs as its policy sees them, in [0, 1], with its own axis last."""
        payoff = np.ascontiguousarray(np.moveaxis(self.payoffs[player], player, -1))
        return rescaled(payoff, *self.payoff_range(player))

    def payoff_range(self, player: int) -> checks.Range:
        low, high = float(self.payoffs[player].min()), float(self.payoffs[player].max())
        return low, high if high > low else low + max(1, abs(low))

    def checked_profile(self, name: str, actions: Any) -> tuple[int, ...]:
        """One option for each player."""
        if np.shape(actions) != (self.players,):
            raise ValueError(
                f"{name} must have an option for each of {self.players} players, not {actions!r}"
            )
        return tuple(
            checks.whole(f"{name}[{player}]", action, 0, self.shape[player] - 1)
            for player, action in enumerate(actions)
        )

    def __repr__(self) -> str:
        return f"<Game {self.title!r}, options {self.shape}>"


def _checked_payoffs(payoffs: Any) -> tuple[NDArray[np.float64], ...]:
    if not isinstance(payoffs, Iterable):
        raise TypeError(f"payoffs must be one array for each player, not {reprlib.repr(payoffs)}")
    given = list(payoffs)
    if len(given) > 1 and _is_flat(given[0]):
        raise ValueError(
            "payoffs must be one array for each player, as in [A, B], not a single matrix."
            " For a zero-sum game, use Game.zero_sum(A)"
        )
    players = checks.whole("the number of players", len(given), 1, MOST_PLAYERS)
    arrays: list[NDArray[np.float64]] = []
    for player, payoff in enumerate(given):
        arrays.append(array := checks.array(f"payoffs[{player}]", payoff, players))
        checks.whole("the number of payoffs", players * array.size, 1, MOST_PAYOFFS)
        if array.shape != arrays[0].shape:
            raise ValueError(
                f"payoffs[{player}] has shape {array.shape}, but payoffs[0] has {arrays[0].shape}:"
                " every array has player 0's options on its first axis, player 1's on its second"
            )
        if float(array.max()) - float(array.min()) > LARGEST_SPREAD:
            raise ValueError(f"payoffs[{player}] spans more than {LARGEST_SPREAD:g}")
        array.flags.writeable = False
    return tuple(arrays)


def _is_flat(row: Any) -> bool:
    return isinstance(row, Iterable) and np.isscalar(next(iter(row), None))
