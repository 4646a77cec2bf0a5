"""The knowledge graph, and its part in a worker's choice: equations 14 to 16."""

import numpy as np

from askdx.domain.arrays import Bools, Floats
from askdx.simulation.metrics import ratio


def edge_weights(counts: Floats) -> Floats:
    """Equation 14. From [conditions, findings] counts, each finding's share of its condition's."""
    return ratio(counts, counts.sum(axis=1, keepdims=True)).astype(np.float32)


def expected_findings(edges: Floats, belief: Floats) -> Floats:
    """Equation 15: [patients, findings], from their belief within a group."""
    return belief @ edges


def mixed(values: Floats, expected: Floats, legal: Bools) -> Floats:
    """Equation 16's scores, with both terms standardised over the legal questions.

    As printed, one sigmoid saturates and the other barely moves, so one term alone would choose.
    """
    return _sigmoid(standardised(values, legal)) + _sigmoid(standardised(expected, legal))


def standardised(scores: Floats, legal: Bools) -> Floats:
    """Each row's z-scores among its legal entries; 0 elsewhere, and where they are all alike."""
    weights = legal / np.maximum(legal.sum(axis=1, keepdims=True, dtype=np.float32), 1)
    centred = (scores - (scores * weights).sum(axis=1, keepdims=True)) * legal
    spread = np.sqrt((centred**2 * weights).sum(axis=1, keepdims=True))
    z: Floats = centred / np.where(spread > 1e-6, spread, np.inf)
    return z


def _sigmoid(x: Floats) -> Floats:
    squashed: Floats = 1 / (1 + np.exp(-x))
    return squashed
