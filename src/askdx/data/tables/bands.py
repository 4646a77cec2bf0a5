"""Measurements, cut into a few bands that a patient can choose from.

A band's id spells out its edges, so a model's catalog is all it takes to band new cases alike.
"""

import math
import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from askdx.domain.arrays import Floats

_FEVER_EDGES = [36.0, 37.5, 38.0, 39.0, 40.0]
_ONE_OF_SEVERAL = re.compile(r"((?<![\d.])1 (?:minute|hour|day|week|month|year))s")
_BAND = re.compile(r"(?:(-?[\d.]+) to )?under (-?[\d.]+)|(-?[\d.]+) or more")


def choose_edges(amounts: Floats, unit: str) -> list[float]:
    """Round numbers near the quantiles. A human's temperature has its usual edges."""
    amounts = amounts[~np.isnan(amounts)]
    if not len(amounts):
        return []
    if unit == "°C" and _FEVER_EDGES[0] <= np.median(amounts) <= _FEVER_EDGES[-1]:
        return list(_FEVER_EDGES)
    # With cases to spare the tails get bands of their own: that is where illness shows.
    shares = (0.1, 0.3, 0.5, 0.7, 0.9) if len(amounts) >= 200 else (0.25, 0.5, 0.75)
    quantiles = np.quantile(amounts, shares)
    low, high = amounts.min(), amounts.max()
    if low == high:
        return []
    gaps = np.diff(np.unique(quantiles))
    digits = -math.floor(math.log10(gaps.min() if len(gaps) else (high - low) / 2))
    digits = min(digits, 0 if _are_whole(amounts) else 9)
    edges = {round(float(quantile), digits) for quantile in quantiles}
    return sorted(e for e in edges if low < e <= high) or [float(amounts[amounts > low].min())]


def band_ids(edges: Sequence[float]) -> tuple[str, ...]:
    texts = [_text(edge) for edge in edges]
    between = (f"{low} to under {high}" for low, high in pairwise(texts))
    return (f"under {texts[0]}", *between, f"{texts[-1]} or more")


def band_names(edges: Sequence[float], unit: str, amounts: Floats) -> list[str]:
    """With the unit, and a temperature on both scales."""
    if unit != "°C":
        whole = _are_whole(amounts) and _are_whole(np.array(edges))
        return _names(edges, unit and f" {unit}", whole)
    fahrenheit = _names([round(edge * 1.8 + 32, 1) for edge in edges], " °F")
    return [f"{c} ({f})" for c, f in zip(_names(edges, " °C"), fahrenheit, strict=True)]


def _names(edges: Sequence[float], unit: str, whole: bool = False) -> list[str]:
    """Whole amounts read better as "3 to 5" than as "3 to under 6"."""
    names = [f"{id}{unit}" for id in band_ids(edges)[:-1]]
    if whole:
        names[1:] = [
            f"{_text(low)}{'' if high - low == 1 else f' to {_text(high - 1)}'}{unit}"
            for low, high in pairwise(edges)
        ]
    names.append(f"{_text(edges[-1])}{unit} or more")
    return [_ONE_OF_SEVERAL.sub(r"\1", name) for name in names]


def lower_edge(option: str) -> float | None:
    """Where a band begins; None for any other option."""
    found = _BAND.fullmatch(option)
    try:
        return float(found[1] or found[3] or "-inf") if found else None
    except ValueError:
        return None


def edges_of(options: Sequence[str]) -> list[float]:
    """The edges, if these options are the bands of a measurement."""
    edges = [edge for edge in map(lower_edge, options[1:]) if edge is not None]
    return edges if edges and band_ids(edges) == tuple(options) else []


def _are_whole(amounts: Floats) -> bool:
    return not (amounts % 1 > 0).any()


def _text(number: float) -> str:
    return np.format_float_positional(number + 0.0, trim="-")
