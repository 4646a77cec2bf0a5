"""What each question is worth: its information gain in nats, plus a bonus for a likely positive.

With belief p and a table P of answer probabilities, the gain is H(p @ P) - p @ H(P). The bonus is
linear in p too, so it is folded into the second table and costs nothing.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from askdx.agents.planner.likelihood import Likelihood
from askdx.agents.planner.posterior import log_weights
from askdx.domain.arrays import Bools, Floats, Ints, entropy
from askdx.domain.catalog import Catalog

EXCLUDED = np.float32(-1e9)  # the log-weight of an impossible condition

# No condition falls further behind than this, in nats. So a settled interview still ranks its
# questions, by how well they would expose a mistake, instead of by rounding errors.
_DOUBT = 15.0


class Scores(NamedTuple):
    worth: Floats  # [patients, findings]
    lead: Floats  # [patients]: the leading condition's share of the belief that was scored


class Scorer:
    """Scores every question on every condition, for the posterior raised to a power."""

    def __init__(self, catalog: Catalog, likelihood: Likelihood, bonus: float, power: float):
        self.layout = layout = catalog.slots
        self.power = np.float32(power)
        # Rounding can move a score by this much between batches of different sizes.
        self.noise = 2e-6 if layout.flat else 5e-5

        # A column is one answer. A two-sided column stands for its opposite too.
        self.answers: Floats = likelihood.yes
        self.two_sided: Bools = ~layout.pick_one[layout.finding]
        self.starts = layout.start
        if likelihood.others:
            outcomes = np.stack(
                [likelihood.yes, likelihood.no, *likelihood.others.values()], axis=2
            )
            self.answers = outcomes.reshape(len(outcomes), -1)
            self.two_sided = np.zeros(self.answers.shape[1], bool)
            self.starts = outcomes.shape[2] * layout.start
        self.all_two_sided = bool(self.two_sided.all())

        self.multiple = likelihood.multiple
        self.multiple_bonus = np.float32(bonus) * likelihood.positive[:, self.multiple]
        folded = np.float32(bonus) * likelihood.positive
        folded[:, self.multiple] = 0
        self.offsets = self.negative_entropy(self.answers.copy())
        self.offsets[:, self.starts] += folded

    def scores(self, evidence: Floats, possible: Bools, exact: bool = False) -> Scores:
        """`exact` works in float64."""
        logits = log_weights(evidence)
        if not possible.all():
            logits[~possible] = EXCLUDED
        logits -= logits.max(axis=1, keepdims=True)
        logits *= self.power
        belief = np.exp(logits.clip(-_DOUBT, out=logits), dtype=np.float64 if exact else None)
        lead = 1 / belief.sum(axis=1)
        belief *= lead[:, None]

        answers, offsets = self._exact_tables if exact else (self.answers, self.offsets)
        worth = belief @ offsets
        worth -= self.negative_entropy(belief @ answers)
        return Scores(self.by_finding(worth, belief), lead)

    def negative_entropy(self, chance: Floats, columns: Ints | slice = slice(None)) -> Floats:
        """Each column's term; `chance` is overwritten. No chance is ever quite 0 or 1."""
        terms: Floats = np.log(chance)
        terms *= chance
        opposite = np.subtract(1, chance, out=chance)
        if not self.all_two_sided:
            opposite[..., ~self.two_sided[columns]] = 1
        opposite *= np.log(opposite)
        terms += opposite
        return terms

    def by_finding(self, worth: Floats, belief: Floats) -> Floats:
        if worth.shape[1] > len(self.starts):
            worth = np.add.reduceat(worth, self.starts, axis=1)
        if len(self.multiple):
            # Options overlap, and no answer can tell more than is still uncertain.
            uncertain = entropy(belief)[:, None] + 1e-6
            gain = -uncertain * np.expm1(-worth[:, self.multiple].clip(0) / uncertain)
            worth[:, self.multiple] = gain + belief @ self.multiple_bonus
        for family in self.layout.families:
            # A parent opens the way to its children, so it is worth the pair's gain per question.
            present = belief @ self.answers[:, self.starts[family.parent]]
            own, child = worth[:, family.parent], worth[:, family.children].max(axis=1)
            worth[:, family.parent] = np.maximum(own, (own + present * child) / (1 + present))
        return worth

    @cached_property
    def _exact_tables(self) -> tuple[Floats, Floats]:
        return self.answers.astype(np.float64), self.offsets.astype(np.float64)
