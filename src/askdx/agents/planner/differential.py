"""The differential head: the list that a doctor would keep, which is far wider than the belief."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from askdx.agents.contract import Progress
from askdx.agents.planner.network import Network, Told, sigmoid
from askdx.agents.planner.settings import PlannerSettings
from askdx.domain.arrays import Array, Bools, Floats, softmax
from askdx.simulation.metrics import LISTED

_BATCH = 256
_MIN_SIGHTINGS = 0.001  # an answer rarer than this share of the interviews is no input
_ON_THE_LIST = 0.45
_PLAUSIBLE = 0.02  # a condition this likely is listed whatever the head says
_LEAST_SHARE = 1.05 * LISTED


class DifferentialHead:
    """Networks that give each condition a chance of being listed, and a share of the list."""

    def __init__(self, weights: Mapping[str, Array], settings: PlannerSettings) -> None:
        self.columns = weights["differential.columns"]
        self.networks = [
            Network.from_weights(weights, f"differential.{n}") for n in range(settings.head_count)
        ]

    def shares(self, told: Told, belief: Floats, possible: Bools) -> Floats:
        """Every listed condition gets more than 0.01, and the rest nothing."""
        inputs = _inputs(told, self.columns, belief)
        outputs = np.mean([network(inputs) for network in self.networks], axis=0)
        listing, sharing = np.split(outputs, 2, axis=1)
        certain = (belief >= _PLAUSIBLE) | (belief == belief.max(axis=1, keepdims=True))
        claim = np.where(certain, 1 + belief, sigmoid(listing)) * possible
        # Shares above 0.01 leave room for only so many.
        place = np.argsort(np.argsort(-claim, axis=1, kind="stable"), axis=1)
        listed = (claim > _ON_THE_LIST) & (place < int(1 / _LEAST_SHARE))
        spare = 1 - _LEAST_SHARE * listed.sum(axis=1, keepdims=True, dtype=np.float32)
        shares: Floats = listed * _LEAST_SHARE + spare * softmax(np.where(listed, sharing, -np.inf))
        return shares


def learn_differential(
    views: Sequence[tuple[Told, Floats]],
    truth: Floats,
    settings: PlannerSettings,
    rng: np.random.Generator,
    progress: Progress,
) -> dict[str, Array]:
    """Each view is one interview of every case, with its belief. The first is the thorough one.

    An epoch shows every case twice: in the first view, and in one of the others.
    """
    told = Told(*map(np.concatenate, zip(*(told for told, _ in views), strict=True)))
    belief = np.concatenate([belief for _, belief in views])
    cases = len(truth)
    columns = np.flatnonzero(views[0][0].flags().mean(axis=0) >= _MIN_SIGHTINGS)
    columns = columns[_distinct(views[0][0].flags()[:, columns])]
    steps = settings.head_epochs * -(-2 * cases // _BATCH)

    def batches(network: int) -> Iterator[tuple[Floats, Callable[[Floats], Floats]]]:
        for epoch in range(settings.head_epochs):
            other = rng.integers(1, len(views), cases) * cases + np.arange(cases)
            order = rng.permutation(np.concatenate([np.arange(cases), other]))
            for start in range(0, len(order), _BATCH):
                rows = order[start : start + _BATCH]
                inputs = _inputs(told.take(rows), columns, belief[rows])
                yield inputs, partial(_slope, truth[rows % cases])
            done = network * settings.head_epochs + epoch + 1
            progress("Learning the differential", done, settings.head_count * settings.head_epochs)

    weights: dict[str, Array] = {"differential.columns": columns}
    size = _inputs(told.take(np.zeros(1, int)), columns, belief[:1]).shape[1]
    for number in range(settings.head_count):
        width = settings.head_width
        network = Network.random((size, width, width, 2 * truth.shape[1]), rng)
        network.train(batches(number), steps, rate=RATE, decay=DECAY)
        weights |= network.to_weights(f"differential.{number}")
    return weights


RATE, DECAY = 6e-3, 0.1


def _inputs(told: Told, columns: Array, belief: Floats) -> Floats:
    return np.concatenate([told.features(columns), belief], axis=1)


def _distinct(flags: Bools) -> Array:
    """One of each set of columns that always agree, such as the sites that nobody ever names."""
    return np.sort(np.unique(np.packbits(flags, axis=0), axis=1, return_index=True)[1])


def _slope(truth: Floats, outputs: Floats) -> Floats:
    """Binary cross-entropy on being listed, and cross-entropy on the shares."""
    listing, sharing = np.split(outputs, 2, axis=1)
    return np.concatenate([sigmoid(listing) - (truth > LISTED), softmax(sharing) - truth], axis=1)
