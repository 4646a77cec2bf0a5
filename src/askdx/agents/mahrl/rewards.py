"""The rewards: equations 3 and 8 to 13. N is the question limit.

Answered questions are masked, so the penalty of 2N for a repeat can never arise.
"""

import numpy as np

from askdx.domain.arrays import Bools, Floats, Ints

OUTCOME, HIT = 3, 2  # in units of N
_LEAST_FIRST_ENTROPY = 0.1


def entropy_reward(before: Floats, after: Floats, first: Floats) -> Floats:
    """Equations 10 and 11: the fall in entropy, as a share of the entropy at the opening.

    The floor and the cap keep an opening that is already certain from paying without bound.
    """
    share: Floats = np.clip((before - after) / np.maximum(first, _LEAST_FIRST_ENTROPY), 0, 1)
    return share


def diagnosis_reward(right: Bools | Floats, limit: int, penalty: float) -> Floats:
    """Equation 12, for a diagnosis that is right, wrong, or right with this probability.

    A wrong one costs `penalty` times N: 0 in the equation, though the paper's text penalises it.
    """
    chance = right.astype(np.float32)
    return limit * (OUTCOME * chance - penalty * (1 - chance))


def master_reward(at_limit: Bools, entropy: Floats, limit: int) -> Floats:
    """Equation 12, for a question."""
    return entropy - np.float32(OUTCOME * limit) * at_limit


def worker_reward(hit: Bools, entropy: Floats, limit: int) -> Floats:
    """Equation 13."""
    return entropy + np.float32(HIT * limit) * hit


def subtask_return(so_far: Floats, reward: Floats, question: Ints, gamma: float) -> Floats:
    """Equation 3, a term at a time. The subtask's questions count from 1."""
    total: Floats = so_far + gamma**question * reward
    return total
