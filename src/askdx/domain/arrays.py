"""Array types, and the codes in which answers, ages and sexes are held."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Bools: TypeAlias = NDArray[np.bool_]
Codes: TypeAlias = NDArray[np.int8]
Ints: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Array: TypeAlias = NDArray[Any]
Rows: TypeAlias = Ints | Bools | slice

# What is known of a slot: a binary finding, or one option of any other finding.
NOT_ASKED, YES, NO, UNSURE = 0, 1, 2, 3
# A yes/no finding that the patient suspects but cannot confirm, as a record's UNSURE is told. It
# says more than "don't know" only in dialogues that recorded it, so `>= UNSURE` covers both.
MAYBE = 4

# In place of a finding: the interview is over.
STOP = -1

SEXES = ("female", "male")
UNKNOWN_SEX = -1

# Where each age band starts, in years. SymCat and CASANDE use the same ones.
AGE_BANDS = (0, 1, 5, 15, 30, 45, 60, 75)
# Finer, for a doctor's differential: on DDXPlus they are worth a point of DDF1 over the bands.
AGE_STEPS = (1, 2, 4, 6, 10, 12, 14, 16, 18, 20, 25, 30, 35, 40, 45, 50, 55, 60, 65, 75)
MAX_AGE = 125


def age_band(age: Floats) -> Ints:
    """The index of each age's band, and -1 where the age is unknown (NaN)."""
    return np.where(np.isnan(age), -1, np.searchsorted(AGE_BANDS, age, side="right") - 1)


def softmax(logits: Floats) -> Floats:
    """Probabilities along the last axis."""
    weights: Floats = logits - logits.max(axis=-1, keepdims=True)
    np.exp(weights, out=weights)
    weights /= weights.sum(axis=-1, keepdims=True)
    return weights


def plogp(p: Floats) -> Floats:
    """p · ln p, which is 0 at p = 0."""
    terms: Floats = np.maximum(p, 1e-30)
    np.log(terms, out=terms)
    terms *= p
    return terms


def entropy(p: Floats) -> Floats:
    """The entropy along the last axis, in nats."""
    total: Floats = -plogp(p).sum(axis=-1)
    return total


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """`arange(start, start + length)` for each pair, end to end."""
    offsets = starts - (np.cumsum(lengths) - lengths)
    indices: Ints = np.repeat(offsets, lengths) + np.arange(lengths.sum())
    return indices
