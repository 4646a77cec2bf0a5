"""The differential head: the list that a doctor would keep, which is far wider than the belief."""

from __future__ import annotations  # or the signatures would import numpy.random at start-up

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from askdx.agents.contract import Progress, Weights
from askdx.agents.planner.network import Batch, Network
from askdx.domain.arrays import AGE_STEPS, SEXES, YES, Array, Floats, Ints, softmax
from askdx.domain.catalog import Catalog, Kind
from askdx.domain.state import State
from askdx.simulation.metrics import LISTED

_BATCH = 256
_MOST_CASES_AN_EPOCH = 30_000
_LEAST_SIGHTINGS = 3
_DENIAL = 0.25  # as an input, beside 1 for a positive

# The chance of being on the doctor's list that puts a condition on ours.
_LISTING, _LISTING_IF_SEVERE = 0.5, 0.35
_PLAUSIBLE = 0.02  # a condition with this much belief is listed whatever the head says
_LEAST_SHARE = 1.05 * LISTED


class DifferentialHead:
    """A network that gives each condition a chance of being listed, and a share of the list."""

    def __init__(self, weights: Weights) -> None:
        self.slots = weights["differential.slots"]
        self.network = Network.from_weights(weights, "differential")

    def shares(self, state: State, belief: Floats) -> Floats:
        """Every listed condition gets more than 0.01, and the rest nothing."""
        listing, sharing = np.split(self.network(features(state, belief, self.slots)), 2, axis=1)
        needed = np.where(state.catalog.severe, _LISTING_IF_SEVERE, _LISTING)
        certain = (belief >= _PLAUSIBLE) | (belief == belief.max(axis=1, keepdims=True))
        claim = np.where(certain, 1 + belief, _sigmoid(listing) - needed) * state.possible
        # Shares above 0.01 leave room for only so many.
        place = np.argsort(np.argsort(-claim, axis=1, kind="stable"), axis=1)
        listed = (claim > 0) & (place < int(1 / _LEAST_SHARE))
        spare = 1 - _LEAST_SHARE * listed.sum(axis=1, keepdims=True, dtype=np.float32)
        shares: Floats = listed * _LEAST_SHARE + spare * softmax(np.where(listed, sharing, -np.inf))
        return shares


def input_slots(catalog: Catalog, yes_counts: Floats) -> Ints:
    """The slots that are inputs of their own. A scale is one number instead."""
    layout = catalog.slots
    seen = yes_counts.sum(axis=0) >= _LEAST_SIGHTINGS
    return np.flatnonzero(seen & layout.positive & ~np.isin(layout.finding, _scales(catalog)))


def features(state: State, belief: Floats, slots: Ints) -> Floats:
    layout, yes = state.catalog.slots, state.answers == YES
    positive, answered = layout.positives(state.answers), layout.answered(state.answers)
    levels = [
        yes[:, layout.span(scale)] @ np.linspace(0, 2, layout.width[scale])[:, None]
        for scale in _scales(state.catalog)
    ]
    columns = (
        yes[:, slots],
        *levels,
        positive[:, layout.width > 1],
        (answered & ~positive) * np.float32(_DENIAL),
        np.log1p(answered.sum(axis=1, keepdims=True)) - 3,
        np.nan_to_num((state.age[:, None] - 40) / 25),
        state.age[:, None] >= AGE_STEPS,
        state.sex[:, None] == np.arange(len(SEXES)),
        belief,
    )
    return np.concatenate(columns, axis=1, dtype=np.float32)


def learn_differential(
    views: Sequence[Floats],
    truth: Floats,
    width: int,
    epochs: int,
    rng: np.random.Generator,
    progress: Progress,
) -> dict[str, Array]:
    """Each view holds the features of one interview with every case; the first is the thorough one.

    Two rows in three come from that one, and the rest from the shorter ones.
    """
    steps = epochs * -(-3 * min(len(truth), _MOST_CASES_AN_EPOCH) // (2 * _BATCH))
    inputs = np.stack(views)
    odds = np.array([max(2 * (len(views) - 1), 1)] + [1] * (len(views) - 1))

    def batches() -> Iterator[Batch]:
        order = np.zeros(0, np.int64)
        for step in range(1, steps + 1):
            while len(order) < _BATCH:
                order = np.concatenate([order, rng.permutation(len(truth))])
            rows, order = order[:_BATCH], order[_BATCH:]
            view = rng.choice(len(views), _BATCH, p=odds / odds.sum())
            yield inputs[view, rows], partial(_slope, truth[rows])
            progress("Learning the differential", step, steps)

    network = Network.random((inputs.shape[2], width, width, 2 * truth.shape[1]), rng)
    network.train(batches(), steps, rng)
    return network.to_weights("differential")


def _slope(truth: Floats, outputs: Floats) -> Floats:
    """Binary cross-entropy on being listed, and absolute error on the listed log-shares.

    A softmax ignores a constant, so each row's mean error is forgiven.
    """
    listing, sharing = np.split(outputs, 2, axis=1)
    listed = truth > LISTED
    count = listed.sum(axis=1, keepdims=True, dtype=np.float32).clip(1)

    def centred(values: Floats) -> Floats:
        kept: Floats = (values - (values * listed).sum(axis=1, keepdims=True) / count) * listed
        return kept

    error = centred(sharing - np.log(truth + 1e-9))
    return np.concatenate([_sigmoid(listing) - listed, centred(np.sign(error))], axis=1)


def _scales(catalog: Catalog) -> list[int]:
    return [index for index, finding in enumerate(catalog.findings) if finding.kind is Kind.SCALE]


def _sigmoid(logits: Floats) -> Floats:
    chance: Floats = 0.5 + 0.5 * np.tanh(0.5 * logits)
    return chance
