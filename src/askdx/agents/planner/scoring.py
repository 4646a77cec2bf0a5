"""What each question is worth: its information gain in nats, plus a bonus for a likely positive.

With belief p and a table P of answer probabilities, the gain is H(p @ P) - p @ H(P). The bonus is
linear in p too, so it is folded into the second table and costs nothing.
"""

from functools import cached_property

import numpy as np

from askdx.agents.planner.likelihood import Likelihood
from askdx.agents.planner.posterior import log_weights
from askdx.domain.arrays import Bools, Floats, Ints, entropy, plogp, softmax
from askdx.domain.catalog import Catalog

EXCLUDED = np.float32(-1e9)  # the log-weight of an impossible condition

# No condition falls further behind than this, in nats. So a settled interview still ranks its
# questions, by how well they would expose a mistake, instead of by rounding errors.
_DOUBT = 15.0
_LINKED = 2e-3  # a condition is linked to an answer that it makes this much likelier than the least
_NEGLIGIBLE = 7.0  # in nats below the leading condition
_SEVERE_GRACE = 3.0  # a severe condition stays in play until it is this much less likely still


class Scorer:
    """Scores every question on every condition."""

    def __init__(self, catalog: Catalog, likelihood: Likelihood, bonus: float, power: float):
        layout = catalog.slots
        self.catalog = catalog
        self.power = np.float32(power)
        # Rounding can move a score by this much between batches of different sizes.
        self.noise = 2e-6 if layout.flat else 5e-5

        # A column is one answer. A two-sided column stands for its opposite too.
        self.answers: Floats = likelihood.yes
        self.two_sided: Bools = ~layout.pick_one[layout.finding]
        self.starts = layout.start
        if likelihood.unsure is not None:
            outcomes = np.stack([likelihood.yes, likelihood.no, likelihood.unsure], axis=2)
            self.answers = outcomes.reshape(len(outcomes), -1)
            self.two_sided = np.zeros(self.answers.shape[1], bool)
            self.starts = 3 * layout.start
        self.all_two_sided = bool(self.two_sided.all())

        self.multiple = likelihood.multiple
        self.multiple_bonus = np.float32(bonus) * likelihood.positive[:, self.multiple]
        folded = np.float32(bonus) * likelihood.positive
        folded[:, self.multiple] = 0
        self.offsets = self._negative_entropy(self.answers, slice(None))
        self.offsets[:, self.starts] += folded

    def scores(self, evidence: Floats, possible: Bools, exact: bool = False) -> Floats:
        """[patients, findings]. `exact` works in float64."""
        logits = log_weights(evidence)
        logits *= self.power
        if not possible.all():
            logits[~possible] = EXCLUDED
        np.maximum(logits, logits.max(axis=1, keepdims=True) - _DOUBT, out=logits)
        belief = softmax(logits.astype(np.float64) if exact else logits)
        answers, offsets = self._exact_tables if exact else (self.answers, self.offsets)
        worth = belief @ offsets
        worth -= self._negative_entropy(belief @ answers, slice(None))
        return self._by_finding(worth, belief)

    @cached_property
    def _exact_tables(self) -> tuple[Floats, Floats]:
        return self.answers.astype(np.float64), self.offsets.astype(np.float64)

    def _negative_entropy(self, chance: Floats, columns: Ints | slice) -> Floats:
        """Each column's term. Smoothing keeps every chance strictly between 0 and 1."""
        terms: Floats = np.log(chance)
        terms *= chance
        opposite = plogp(1 - chance)
        if not self.all_two_sided:
            opposite *= self.two_sided[columns]
        terms += opposite
        return terms

    def _by_finding(self, worth: Floats, belief: Floats) -> Floats:
        if worth.shape[1] > len(self.starts):
            worth = np.add.reduceat(worth, self.starts, axis=1)
        if len(self.multiple):
            # Options overlap, and no answer can tell more than is still uncertain.
            uncertain = entropy(belief)[:, None] + 1e-6
            gain = -uncertain * np.expm1(-worth[:, self.multiple].clip(0) / uncertain)
            worth[:, self.multiple] = gain + belief @ self.multiple_bonus
        return worth


class TopKScorer(Scorer):
    """Scores only the likeliest conditions, and only the answers linked to them."""

    def __init__(
        self, catalog: Catalog, likelihood: Likelihood, bonus: float, power: float, k: int
    ) -> None:
        super().__init__(catalog, likelihood, bonus, power)
        self.k = k
        severe = catalog.severe | np.array([c.urgency == "emergency" for c in catalog.conditions])
        self.grace = (_SEVERE_GRACE * severe).astype(np.float32) if severe.any() else None

        # Each table becomes a background row and a short list of departures for each condition.
        # One complex number carries both tables' departures, so one scatter serves both.
        self.background = self.answers.min(axis=0)
        self.background_offsets = self._negative_entropy(self.background, slice(None))
        linked = self.answers > self.background + _LINKED
        conditions, columns = np.nonzero(linked)
        place = np.arange(len(conditions)) - np.searchsorted(conditions, conditions)
        shape = (len(linked), place.max(initial=0) + 1)
        self.columns, self.departures = np.zeros(shape, np.intp), np.zeros(shape, np.complex64)
        self.columns[conditions, place] = columns
        self.departures[conditions, place] = (
            self.answers[conditions, columns] - self.background[columns]
        ) + 1j * (self.offsets[conditions, columns] - self.background_offsets[columns])

    def scores(self, evidence: Floats, possible: Bools, exact: bool = False) -> Floats:
        rows, conditions, share = self.shortlist(evidence, possible)
        width = len(self.background)
        cells = self.columns.take(conditions, axis=0)
        cells += (rows * width)[:, None]
        departures = self.departures.take(conditions, axis=0)
        departures.view(np.float32)[:] *= share[:, None]
        totals = np.zeros(len(evidence) * width, np.complex64)
        np.add.at(totals, cells.ravel(), departures.ravel())

        touched = np.flatnonzero(totals.real > 0)
        columns, totals = touched % width, totals[touched]
        worth = np.zeros((len(evidence), width), np.float32)
        worth.ravel()[touched] = (
            totals.imag
            + self.background_offsets[columns]
            - self._negative_entropy(totals.real + self.background[columns], columns)
        )
        belief = np.zeros(possible.shape if len(self.multiple) else 0, np.float32)
        if len(self.multiple):
            belief[rows, conditions] = share
        return self._by_finding(worth, belief)

    def shortlist(self, evidence: Floats, possible: Bools) -> tuple[Ints, Ints, Floats]:
        """The conditions in play: each one's patient, index and share of that patient's belief."""
        logits = evidence[:, 0] if possible.all() else np.where(possible, evidence[:, 0], EXCLUDED)
        ranked = np.partition(logits, -self.k - 1, axis=1)[:, -self.k - 1 :]
        best = ranked.max(axis=1, keepdims=True)
        cut = np.maximum(ranked[:, :1] + 1e-4, best - _NEGLIGIBLE / self.power).clip(max=best)
        kept = logits >= (cut if self.grace is None else cut - self.grace)
        rows, conditions = np.divmod(np.flatnonzero(kept), logits.shape[1])

        share = np.exp((log_weights(evidence[rows, :, conditions]) - best[rows, 0]) * self.power)
        share /= np.bincount(rows, share)[rows]
        return rows, conditions, share
