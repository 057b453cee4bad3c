"""A group on a network, played person by person."""

from collections.abc import Sequence

import numpy as np

from socialbandit.engine import (
    Bits,
    Lanes,
    Table,
    floor,
    geometric_mix,
    minimum,
    normalise,
    uniform,
    where,
)
from socialbandit.policies.learner import FullLearner, Setup
from socialbandit.policies.social.graphs import Edges
from socialbandit.policies.social.mixed import Types
from socialbandit.policies.social.neighbours import BLOCK, Neighbours, PooledNeighbours


class Network(FullLearner):
    """People who are all alike. `adopters` is how many did not sit the last round out."""

    def __init__(
        self, setup: Setup, mu: float, start: Sequence[float] | None, types: Types, edges: Edges
    ) -> None:
        super().__init__(setup, start)
        runs, options = setup.runs, setup.options
        self.size, self.random, self.adopters = len(edges.starts) - 1, setup.stream(), runs.cell()
        self.neighbours = (PooledNeighbours if runs.width == 1 else Neighbours)(
            runs, options, edges
        )
        self.mu = mu
        self.per_explorer, self.per_copier = 1 / max(mu, 1e-300), 1 / max(1 - mu, 1e-300)
        self.alphas, self.betas, self.deltas = types.alphas, types.betas, types.deltas
        self.chances = setup.table()
        block = min(BLOCK, self.size)
        self.seen, self.ranks, self.own = (runs.table(block, 0, np.int32) for _ in range(3))
        self.spare = runs.table(block)
        first_round = np.cumsum((1 - mu) * self.probabilities.array[0, :, 0] + mu / options)
        self.thresholds = first_round / first_round[-1]

    def update(self, rewards: Table) -> None:
        self.weigh(rewards)
        neighbours, key = self.neighbours, self.random.take(2 * self.size)
        if self.t == 1:
            for person in range(self.size):
                option = self.sample_start(uniform(key, person))
                self.decide(person, option, uniform(key, self.size + person), rewards)
        else:
            for first in range(0, self.size, BLOCK):
                self.play_block(first, min(first + BLOCK, self.size), key, rewards)
        neighbours.advance()
        for j in range(self.options):
            self.probabilities[j] = neighbours.counts[j + 1]
        self.adopters = self.size - neighbours.counts[0]
        normalise(self.probabilities, self.adopters)

    def play_block(self, first: int, stop: int, key: Bits, rewards: Table) -> None:
        """One uniform serves each person: what a decision leaves of it is uniform again.

        Arithmetic and look-ups have loops of their own, so that a single run is vectorised too.
        """
        neighbours, seen, ranks = self.neighbours, self.seen, self.ranks
        own, spare = self.own, self.spare
        neighbours.gather(first, stop)
        for k in range(stop - first):
            seen[k] = neighbours.adopters(first + k)
        for k in range(stop - first):
            u = uniform(key, first + k)
            explores = u < self.mu
            u = where(explores, u * self.per_explorer, (u - self.mu) * self.per_copier)
            is_alone = explores | (seen[k] == 0)
            spread = minimum(u, 1 - 2.0**-53) * where(is_alone, self.options, seen[k])
            pick = floor(spread)
            ranks[k], own[k] = where(is_alone, 0, pick), where(is_alone, pick, -1)
            spare[k] = spread - pick
        for k in range(stop - first):
            seen[k] = neighbours.choice(first + k, ranks[k])
        for k in range(stop - first):
            own[k] = where(own[k] < 0, seen[k] - 1, own[k])
        for k in range(stop - first):
            self.decide(first + k, own[k], spare[k], rewards)

    def decide(self, person: int, option: Lanes, u: Lanes, rewards: Table) -> None:
        self.neighbours.next[person] = where(
            u < self.adopts(person, option, rewards), option + 1, 0
        )

    def weigh(self, rewards: Table) -> None:
        for j in range(self.options):
            self.chances[j] = self.chance(0, rewards[j])

    def adopts(self, person: int, option: Lanes, rewards: Table) -> Lanes:
        return self.chances[option]

    def chance(self, person: int, reward: Lanes) -> Lanes:
        return geometric_mix(reward, self.alphas[person], self.betas[person], self.deltas[person])

    def sample_start(self, u: Lanes) -> Lanes:
        """The first option whose threshold is above `u`, by bisection."""
        option, span = 0 * u, self.options
        while span > 1:
            half = span // 2
            option = where(self.thresholds[option + (half - 1)] <= u, option + half, option)
            span -= half
        return option


class MixedNetwork(Network):
    """`types` has an entry for each person."""

    def adopts(self, person: int, option: Lanes, rewards: Table) -> Lanes:
        return self.chance(person, rewards[option])
