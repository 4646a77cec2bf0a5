"""Algorithms 1 to 3, for a batch of patients.

The paper steers them by recall and GTPA@K, which need the hidden record. Here both are estimated
from the belief, so they work the same in training and with a live patient.
"""

import numpy as np

from askdx.agents.tpka.settings import TpkaSettings
from askdx.domain.arrays import STOP, Bools, Floats, Ints


def estimated_recall(found: Ints, chances: Floats, askable: Bools) -> Floats:
    """The positives found, over those and the ones still expected: `chances` is m(e)."""
    recall: Floats = found / (found + (chances * askable).sum(axis=1) + 1e-9)
    return recall


def adapt_questions(k: Ints, recall: Floats, precision: Floats, settings: TpkaSettings) -> Ints:
    """Algorithm 1, lines 5 to 9: ask more while recall is low, and fewer once precision is high."""
    least, _, most = settings.k_questions
    step = settings.k_questions_step
    fewer = np.maximum(k - step * (precision > settings.precision_threshold), least)
    return np.where(recall < settings.recall_threshold, np.minimum(k + step, most), fewer)


def select_round(values: Floats, k: Ints, settings: TpkaSettings) -> Ints:
    """Algorithm 1, line 10: each patient's best k questions, in order, then STOP.

    `values` ends with stop's. A question that is no better than stopping is left out, and so is
    one that trails the best by more than the margin: it can wait for what this round brings.
    """
    ranked = np.argsort(-values, axis=1)[:, : settings.k_questions[-1] + 1]
    ranked_values = values[np.arange(len(values))[:, None], ranked]
    worthwhile = (
        (np.arange(ranked.shape[1]) < k[:, None])
        & (ranked_values > values[:, STOP:])
        & (ranked_values >= ranked_values[:, :1] - settings.round_margin)
    )
    return np.where(worthwhile, ranked, STOP)


def conditions_needed(belief: Floats, settings: TpkaSettings) -> Ints:
    """The least K at which the estimated GTPA@K, the belief in the top K, is high enough."""
    coverage = np.sort(belief, axis=1)[:, :0:-1].cumsum(axis=1)
    needed: Ints = (coverage < settings.coverage_threshold).sum(axis=1) + 1
    return needed


def adapt_conditions(k: Ints, belief: Floats, settings: TpkaSettings) -> Ints:
    """Algorithm 2, lines 4 to 7: grow while GTPA@K is low, and shrink if it would stay high."""
    least, _, most = settings.k_conditions
    step, needed = settings.k_conditions_step, conditions_needed(belief, settings)
    moved = np.where(k < needed, k + step, k - step * (k - step >= needed))
    return np.minimum(np.maximum(moved, least), min(most, belief.shape[1]))


def leading(belief: Floats, k: Ints) -> Bools:
    """Algorithm 2, line 8: [patients, conditions], the top k and any that tie with the last."""
    last = np.sort(belief, axis=1)[np.arange(len(belief)), -np.minimum(k, belief.shape[1])]
    kept: Bools = belief >= last[:, None]
    return kept


def adapt_shift(shift: Floats, recall: Floats, settings: TpkaSettings) -> Floats:
    """Algorithm 3, lines 9 to 15: how much weight has moved from confirmation to exploration."""
    step = settings.shift_step
    moved = shift + np.where(recall < settings.recall_threshold, step, -step)
    bounded: Floats = np.minimum(np.maximum(moved, -settings.max_shift), settings.max_shift)
    return bounded
