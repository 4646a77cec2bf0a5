"""A logistic regression over the transcript, blended into the belief where that pays.

Counts treat findings as independent. In real records they overlap, and a discriminative model
makes different mistakes.
"""

from collections.abc import Sequence

import numpy as np

from askdx.agents.contract import Weights
from askdx.domain.arrays import MAYBE, NO, YES, Array, Bools, Floats, Ints, softmax
from askdx.domain.state import State

_REGULARISATION = 0.3  # scikit-learn's C, for one view of each case
_BLENDS = (0.0, 0.25, 0.5)
_LEAST_GAIN = 0.005  # in nats a patient
_FOLDS = 4


def blended(weights: Weights, state: State, logits: Floats) -> Floats:
    if "opinion.blend" not in weights:
        return logits
    opinion = flags(state) @ weights["opinion.slopes"] + weights["opinion.intercepts"]
    mixed: Floats = logits + weights["opinion.blend"] * (opinion - logits)
    return mixed


def flags(state: State) -> Bools:
    yes = state.answers == YES
    return np.concatenate(
        [yes, state.answers == NO, state.answers == MAYBE, yes & state.opening], axis=1
    )


def learn_opinion(views: Sequence[tuple[Bools, Floats]], condition: Ints) -> dict[str, Array]:
    """Each view holds the flags and the belief of one interview with every case.

    Returns nothing if cross-validation finds no gain.
    """
    told, belief = map(np.concatenate, zip(*views, strict=True))
    label = np.tile(condition, len(views))
    fold = np.tile(np.arange(len(condition)) % _FOLDS, len(views))
    logits = np.log(belief)
    shape = (belief.shape[1], _REGULARISATION / len(views))

    opinion = np.empty_like(logits)
    for held in (fold == number for number in range(_FOLDS)):
        slopes, intercepts = _regress(told[~held], label[~held], *shape)
        opinion[held] = told[held] @ slopes + intercepts

    def loss(blend: float) -> float:
        mixed = softmax(logits + blend * (opinion - logits))
        return float(-np.log(mixed[np.arange(len(label)), label] + 1e-9).mean())

    blend = min(_BLENDS, key=loss)
    if loss(blend) > loss(0) - _LEAST_GAIN:
        return {}
    slopes, intercepts = _regress(told, label, *shape)
    return {
        "opinion.blend": np.array(blend, np.float32),
        "opinion.slopes": slopes,
        "opinion.intercepts": intercepts,
    }


def _regress(told: Bools, label: Ints, conditions: int, c: float) -> tuple[Floats, Floats]:
    from scipy.sparse import csr_array, vstack
    from sklearn.linear_model import LogisticRegression

    # One blank case of each condition, so that every one gets a column.
    inputs = vstack([csr_array(told, dtype=np.float64), csr_array((conditions, told.shape[1]))])
    fitted = LogisticRegression(C=c, tol=1e-3, max_iter=500).fit(
        inputs, [*label, *range(conditions)]
    )
    table = np.vstack([fitted.coef_.T, fitted.intercept_]).astype(np.float32)
    table = np.pad(table, ((0, 0), (conditions - table.shape[1], 0)))  # two classes give one column
    return table[:-1], table[-1]
