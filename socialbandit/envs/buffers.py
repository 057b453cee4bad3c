"""Moves actions into a batch, and observations out of it. NumPy would take longer than a round."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from socialbandit.engine import Batch, Runs
from socialbandit.envs.episodes import Episodes
from socialbandit.rounds.actions import as_actions, checked_actions, checked_weights, is_option


class _Transposer(Batch):
    """Between the engine's arrays, of shape (group, row, lane), and arrays by run."""

    def __init__(self, episodes: Episodes) -> None:
        super().__init__(Runs(1, 1))
        self.choices = episodes.task.interface.choices
        self.lane_actions = episodes.actor.action.array
        self.lane_values = episodes.observer.values.array
        groups, rows, width = self.lane_values.shape
        self.actions = np.zeros(episodes.runs.count, np.int64)
        self.values = np.zeros((groups * width, rows), np.float32)

    def load(self) -> bool:
        """Pass the actions in, if all of them are valid."""
        actions, lanes, valid = self.actions, self.lane_actions.reshape(-1), True
        for i in range(len(actions)):
            valid &= is_option(actions[i], self.choices)
        if valid:
            for i in range(len(actions)):
                lanes[i] = actions[i]
        return bool(valid)

    def unload(self) -> None:
        groups, rows, width = self.lane_values.shape
        for group in range(groups):
            source, target = self.lane_values[group], self.values[group * width :]
            for row in range(rows):
                for lane in range(width):
                    target[lane, row] = source[row, lane]

    def unload_played(self) -> None:
        """After a bandit round, a summary has changed in three places only."""
        groups, _, width = self.lane_values.shape
        options = np.uint64(self.choices)  # unsigned, which spares Numba a test of each index
        for group in range(groups):
            source, target = self.lane_values[group], self.values[group * width :]
            actions = self.actions[group * width : (group + 1) * width]
            for lane in range(len(actions)):
                action = np.uint64(actions[lane])
                for row in (action, action + options, options + options):
                    target[lane, row] = source[row, lane]


class Buffers:
    """Everything that it gives is a fresh copy."""

    def __init__(self, episodes: Episodes) -> None:
        self._actor, self._count = episodes.actor, episodes.runs.count
        interface = episodes.task.interface
        self._mixed, self._reward = interface.mixed, episodes.reward
        self._transposer = _Transposer(episodes)
        self._load = self._transposer.method("load")
        self._unload = self._transposer.method("unload")
        rule = (interface.feedback, interface.observation, interface.actions)
        is_sparse = rule == ("bandit", "summary", "discrete") and not (
            episodes.offer or episodes.arrivals
        )
        self._unload_round = self._transposer.method("unload_played") if is_sparse else self._unload

    def take(self, given: Any) -> None:
        """Set each run's action, or else refuse them all."""
        size = (self._count, self._actor.choices)
        if self._mixed:
            self._actor.weights.write(checked_weights(given, *size))
            return
        self._transposer.actions[:] = as_actions(given, *size)
        if not self._load():
            checked_actions(given, *size)

    def observations(self, one_round_on: bool = False) -> NDArray[np.float32]:
        """`one_round_on` promises that nothing else has happened since the last call."""
        (self._unload_round if one_round_on else self._unload)()
        return self._transposer.values[: self._count].copy()

    def rewards(self) -> NDArray[np.float64]:
        return self._reward.values.copy()
