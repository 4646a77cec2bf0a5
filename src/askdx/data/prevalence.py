"""Base rates recovered from tables that give only conditional ones."""

import numpy as np
from scipy import optimize, sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import lsqr

from askdx.domain.arrays import Bools, Floats

# Odds come rounded to one decimal, so a printed 0.0 means rare, not impossible.
_LEAST_ODDS = 0.025
# How far rounding moves a row's weighted sum from 1. Rows much further off are disregarded.
_ROUNDING_ERROR = 0.02


def visit_shares(shows: Floats, causes: Floats, visits: Floats) -> tuple[Floats, Bools]:
    """P(condition), and for which conditions it is fitted rather than bounded.

    `shows` is P(symptom | condition) and `causes` is P(condition | symptom), both
    [conditions, symptoms] and 0 where unlisted. `visits` is a rough count of each
    condition's visits, in any unit, and 0 where there is none.
    """
    conditions, symptoms = _solve_bayes(shows, causes)
    fitted = conditions > 0
    if not fitted.any():
        return np.full(len(shows), 1 / len(shows)), fitted

    # A condition missing from a symptom's causes explains less of it than the last one listed.
    last_listed = np.where(causes > 0, causes, 1).min(axis=0)
    missing = (shows > 0) & (causes == 0) & (symptoms > 0)
    bounds = np.divide(
        symptoms * last_listed, shows, out=np.full(shows.shape, np.inf), where=missing
    ).min(axis=1)
    guesses = np.minimum(bounds / 2, np.median(conditions[fitted]))
    counted = visits > 0
    if (both := counted & fitted).any():
        per_visit = np.median(conditions[both] / visits[both])
        guesses[counted] = np.minimum(guesses, per_visit * visits)[counted]
    shares = np.where(fitted, conditions, guesses)
    return shares / shares.sum(), fitted


def group_shares(odds: Floats) -> Floats:
    """[conditions, groups]: P(group | condition), from odds of P(group | condition) / P(group).

    Each row of odds, weighted by P(group), sums to 1, which is enough to solve for P(group).
    """
    even = np.full(odds.shape[1], 1 / odds.shape[1])
    population = optimize.least_squares(
        lambda shares: odds @ shares - 1,
        even,
        jac=lambda _: odds.copy(),
        bounds=(0, 1),
        loss="cauchy",
        f_scale=_ROUNDING_ERROR,
    ).x
    joint: Floats = np.maximum(odds, _LEAST_ODDS) * population
    joint /= joint.sum(axis=1, keepdims=True)
    return joint


def _solve_bayes(shows: Floats, causes: Floats) -> tuple[Floats, Floats]:
    """P(condition) and P(symptom) up to one common factor, and 0 where the tables cannot tell.

    Each pair in both tables gives log P(c) - log P(s) = log P(c | s) - log P(s | c).
    """
    condition, symptom = np.nonzero(shows * causes)
    rates = np.zeros(sum(shows.shape))
    if condition.size:
        unknowns = sparse.eye_array(len(rates), format="csr")
        equations = unknowns[condition] - unknowns[len(shows) + symptom]
        log_ratios = np.log(causes[condition, symptom] / shows[condition, symptom])
        # Only rates that a chain of equations links share a scale: keep the largest such group.
        _, group = connected_components(equations.T @ equations)
        linked = group == np.bincount(group).argmax()
        rates[linked] = np.exp(lsqr(equations, log_ratios)[0][linked])
    return rates[: len(shows)], rates[len(shows) :]
