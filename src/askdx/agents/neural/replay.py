"""Experience replay on preallocated arrays."""

from typing import Any

import numpy as np

from askdx.agents.neural.resumable import Resumable
from askdx.domain.arrays import Array, Ints
from askdx.errors import InputError


class Replay(Resumable):
    """The last `capacity` transitions, in named columns that the first `add` lays out."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.added = 0
        self.columns: dict[str, Array] = {}

    def __len__(self) -> int:
        return min(self.added, self.capacity)

    def __getitem__(self, places: Ints) -> dict[str, Array]:
        return {name: column.take(places, axis=0) for name, column in self.columns.items()}

    def add(self, **batch: Array) -> Ints:
        """Store a batch, one array a column, over the oldest transitions. Returns its places."""
        self.columns = self.columns or self._allocate(batch)
        count = len(next(iter(batch.values())))
        places = np.arange(self.added, self.added + count) % self.capacity
        for name, column in self.columns.items():
            column[places] = batch[name]
        self.added += count
        return places

    def sample(self, count: int, rng: np.random.Generator) -> dict[str, Array]:
        """Uniformly, with replacement."""
        return self[rng.integers(len(self), size=count)]

    def state_dict(self) -> dict[str, Any]:
        filled = {name: column[: len(self)] for name, column in self.columns.items()}
        return super().state_dict() | {"columns": filled}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        super().load_state_dict(state)
        filled, self.columns = self.columns, self._allocate(self.columns)
        for name, column in self.columns.items():
            column[: len(self)] = filled[name]

    def _allocate(self, like: dict[str, Array]) -> dict[str, Array]:
        try:
            return {
                name: np.zeros((self.capacity, *values.shape[1:]), values.dtype)
                for name, values in like.items()
            }
        except MemoryError:
            raise InputError(f"buffer={self.capacity} needs more memory than there is.") from None
