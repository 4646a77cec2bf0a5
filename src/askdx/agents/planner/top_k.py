"""Scoring on the likeliest conditions alone, and on the answers linked to them."""

import numpy as np

from askdx.agents.planner.likelihood import Likelihood
from askdx.agents.planner.posterior import log_weights
from askdx.agents.planner.scoring import EXCLUDED, Scorer, Scores
from askdx.domain.arrays import Bools, Floats, Ints
from askdx.domain.catalog import Catalog

POOLS_A_PLACE = 4  # pruning needs this many conditions for each of the K places

_LINKED = 2e-3  # a condition is linked to an answer that it makes this much likelier than the least
_NEGLIGIBLE = 7.0  # in nats below the leading condition
_SEVERE_GRACE = 3.0  # a severe condition stays in play until it is this much less likely still


class TopKScorer(Scorer):
    def __init__(
        self, catalog: Catalog, likelihood: Likelihood, bonus: float, power: float, k: int
    ) -> None:
        super().__init__(catalog, likelihood, bonus, power)
        self.k = k
        self.noise = 0  # sums run in a fixed order here, whatever the batch
        severe = catalog.severe | np.array([c.urgency == "emergency" for c in catalog.conditions])
        self.grace = (_SEVERE_GRACE * severe).astype(np.float32) if severe.any() else None

        # Each table becomes a background row and a short list of departures for each condition.
        # One complex number carries both tables' departures, so one scatter serves both.
        background = self.answers.min(axis=0)
        self.background = background + 1j * self.negative_entropy(background.copy())
        conditions, columns = np.nonzero(self.answers > background + _LINKED)
        place = np.arange(len(conditions)) - np.searchsorted(conditions, conditions)
        shape = (len(self.answers), place.max(initial=0) + 1)
        self.columns, self.departures = np.zeros(shape, np.intp), np.zeros(shape, np.complex64)
        self.columns[conditions, place] = columns
        linked = self.answers[conditions, columns] + 1j * self.offsets[conditions, columns]
        self.departures[conditions, place] = linked - self.background[columns]

    def scores(self, evidence: Floats, possible: Bools, exact: bool = False) -> Scores:
        rows, conditions, share = self.shortlist(evidence, possible)
        width = len(self.background)
        cells = self.columns.take(conditions, axis=0)
        # Only linked answers are worth anything. In a batch, that is soon all of them.
        live = np.unique(cells) if 4 * cells.size < width else slice(None)
        cells += (rows * width)[:, None]
        departures = self.departures.take(conditions, axis=0)
        departures.view(np.float32)[:] *= share[:, None]
        totals = np.tile(self.background, (len(evidence), 1))
        np.add.at(totals.ravel(), cells.ravel(), departures.ravel())

        worth = np.zeros(totals.shape, np.float32)
        totals = totals[:, live]
        worth[:, live] = totals.imag - self.negative_entropy(totals.real.copy(), live)
        structured = len(self.multiple) or self.layout.families
        belief = np.zeros(possible.shape if structured else 0, np.float32)
        if structured:
            belief[rows, conditions] = share
        lead = np.maximum.reduceat(share, np.searchsorted(rows, np.arange(len(evidence))))
        return Scores(self.by_finding(worth, belief), lead)

    def shortlist(self, evidence: Floats, possible: Bools) -> tuple[Ints, Ints, Floats]:
        """The conditions in play: each one's patient, index and share of that patient's belief.

        The K-th best of a few pools' leaders is a close lower bound on the K-th best of all, and
        far cheaper to find.
        """
        logits = evidence[:, 0] if possible.all() else np.where(possible, evidence[:, 0], EXCLUDED)
        patients, count = logits.shape
        pools = POOLS_A_PLACE * self.k
        whole = count - count % pools
        leaders = logits[:, :whole].reshape(patients, -1, pools).max(axis=1)
        np.maximum(leaders[:, : count - whole], logits[:, whole:], out=leaders[:, : count - whole])
        leaders.sort(axis=1)
        best, just_out = leaders[:, -1:], leaders[:, -self.k - 1, None]
        cut = np.maximum(just_out + 1e-4, best - _NEGLIGIBLE / self.power).clip(max=best)
        kept = np.flatnonzero(logits >= (cut if self.grace is None else cut - self.grace))
        rows = kept // count

        cells = kept + rows * count  # in the evidence, whose rows are twice as long
        pairs = evidence.take(cells + np.array([[0], [count]])).T
        share = np.exp((log_weights(pairs) - best.take(rows)) * self.power)
        share /= np.bincount(rows, share).astype(np.float32).take(rows)
        return rows, kept - rows * count, share
