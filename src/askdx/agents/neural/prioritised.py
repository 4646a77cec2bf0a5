"""Prioritised replay (Schaul et al. 2016), on a sum tree that takes whole batches."""

import numpy as np

from askdx.agents.neural.replay import Replay
from askdx.domain.arrays import Array, Floats, Ints

_LEAST_ERROR = 1e-6  # every transition keeps a chance


class PrioritisedReplay(Replay):
    """Draws a transition in proportion to its last error, raised to `exponent`."""

    def __init__(self, capacity: int, exponent: float) -> None:
        super().__init__(capacity)
        self._exponent = exponent
        self._depth = (capacity - 1).bit_length()
        self._sums = np.zeros(2 << self._depth)  # node n is the sum of nodes 2n and 2n + 1
        self._highest = 1.0

    def add(self, **batch: Array) -> Ints:
        """New transitions get the highest priority so far."""
        places = super().add(**batch)
        self._set(places, self._highest)
        return places

    def draw(self, count: int, correction: float, rng: np.random.Generator) -> tuple[Ints, Floats]:
        """Places, and importance weights of at most 1. A `correction` of 1 removes all bias."""
        left_over = (np.arange(count) + rng.random(count)) / count * self._sums[1]
        nodes = np.ones(count, np.int64)
        for _ in range(self._depth):
            nodes *= 2
            left = self._sums[nodes]
            # Rounding must not lead into a part that is still empty.
            right = (left_over >= left) & (self._sums[nodes + 1] > 0)
            left_over -= left * right
            nodes += right
        weights = self._sums[nodes] ** -correction
        return nodes - (1 << self._depth), (weights / weights.max()).astype(np.float32)

    def reprioritise(self, places: Ints, errors: Floats) -> None:
        priorities = np.fmax(errors, _LEAST_ERROR) ** self._exponent
        self._highest = max(self._highest, float(priorities.max()))
        self._set(places, priorities)

    def _set(self, places: Ints, priorities: Floats | float) -> None:
        nodes = places + (1 << self._depth)
        self._sums[nodes] = priorities
        for _ in range(self._depth):
            nodes //= 2
            self._sums[nodes] = self._sums[2 * nodes] + self._sums[2 * nodes + 1]
