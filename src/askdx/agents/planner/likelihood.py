"""From counts to P(answer | condition), for patients who are sometimes wrong."""

from collections.abc import Mapping

import numpy as np

from askdx.agents.planner.counts import Counts
from askdx.agents.planner.settings import PlannerSettings
from askdx.domain.arrays import MAYBE, UNSURE, Array, Bools, Floats
from askdx.domain.catalog import Catalog, Kind

_NEVER = 1e-4  # the rate of a finding that was never seen
# A lone complaint is what made the patient come, so it is wrong far less often than an answer.
_FALSE_COMPLAINT = 3e-4
# A table of reasons for the visit says little about direct questions. People own to far fewer
# symptoms than it lists, so a no is weak evidence; and their stray yeses are to common symptoms.
_OWNED, _RARE_SLIP, _UNREPORTED = 0.55, 0.1, 0.2
_LEAST_COMPLAINING, _SUREST = 0.1, 0.95
# Most questions meet silence in a recorded dialogue, and only an answer can be wrong.
_ANSWERED_IN_DIALOGUES = 0.2


class Likelihood:
    """Tables of [conditions, slots]. A child's are given that its parent is present."""

    def __init__(
        self, catalog: Catalog, settings: PlannerSettings, weights: Mapping[str, Array]
    ) -> None:
        layout = catalog.slots
        counts = Counts.from_weights(weights)
        dialogues = bool(weights["dialogues"])
        self.multiple = np.flatnonzero([f.kind is Kind.MULTIPLE for f in catalog.findings])

        seen = counts.seen(dialogues)
        links = weights["links"][:, layout.finding] if "links" in weights else None
        smoothing = float(weights["smoothing"])
        # The share of patients who truly have each finding, as the records show it.
        self.recorded = smoothed(counts.yes, seen, smoothing, links, ~layout.positive)
        answered = seen if layout.flat or dialogues else seen[:, layout.start]
        self.positive: Floats = counts.positive / np.maximum(answered, 1)  # by finding

        cases = counts.cases + 1 / len(counts.cases)  # one more case, spread evenly
        self.prevalence: Floats = cases / cases.sum()
        self.age, self.sex = _shares(counts.age, 4), _shares(counts.sex, 2)

        # The findings that a patient could come in with, if each tells just one of theirs.
        self.complaints: Bools = weights["complaints"]
        rate, self.prior = self.recorded, self.prevalence
        if self.complaints.any() and not weights["synthetic"]:
            rate, self.prior = _before_selection(rate, self.prevalence, self.complaints)
        if weights["reasons_for_visit"]:
            rate, self.prior = _among_complainers(rate, self.prior)
        self.rate = rate
        self.complaint: Floats = rate + np.float32(_FALSE_COMPLAINT)

        slip = settings.false_yes * (_ANSWERED_IN_DIALOGUES if dialogues else 1)
        false_yes = (slip / layout.width[layout.finding]).astype(np.float32)
        if weights["reasons_for_visit"]:
            false_yes = _RARE_SLIP * false_yes + _UNREPORTED * rate.mean(axis=0)
            rate = rate * np.float32(_OWNED)
        self.yes: Floats = rate * (np.float32(1 - settings.miss) - false_yes) + false_yes
        for finding in np.flatnonzero(layout.pick_one):
            span = layout.span(finding)
            missed = ~layout.positive[span] + 1 / layout.width[finding]
            self.yes[:, span] += settings.miss * missed / missed.sum()
            self.yes[:, span] /= self.yes[:, span].sum(axis=1, keepdims=True)

        self.no: Floats = (1 - self.yes).clip(1e-6)  # a choice may have a single option
        # The chances of the other answers by code, where those are evidence too.
        self.others: dict[int, Floats] = {}
        if dialogues:
            denied = smoothed(counts.no, seen, smoothing) + slip
            hedged = smoothed(counts.unsure, seen, smoothing) + slip / 3
            room = np.minimum(0.99 * self.no / (denied + hedged), 1)
            self.no, hedged = denied * room, hedged * room
            self.others = {UNSURE: 1 - self.yes - self.no - hedged, MAYBE: hedged}


def smoothed(
    count: Floats,
    seen: Floats,
    strength: float,
    links: Bools | None = None,
    defaults: Bools | None = None,
) -> Floats:
    """Rates, drawn toward the rate among all the conditions that can have the finding."""
    rates: Floats = count + np.float32(strength) * pooled(count, seen, links, defaults)
    rates /= seen + np.float32(strength)
    return rates


def pooled(
    count: Floats, seen: Floats, links: Bools | None = None, defaults: Bools | None = None
) -> Floats:
    if links is None or defaults is None:
        rate = count.sum(axis=0) / np.maximum(seen.sum(axis=0), 1)
    else:
        among_linked = (count * links).sum(axis=0) / np.maximum((seen * links).sum(axis=0), 1)
        rate = np.where(links, among_linked, defaults)
    clipped: Floats = rate.clip(_NEVER, 1 - _NEVER)
    return clipped


def _shares(counts: Floats, strength: float) -> Floats:
    """Each row as a distribution, drawn toward the one over all rows."""
    overall = counts.sum(axis=0) + 1
    weights = counts + strength * overall / overall.sum()
    shares: Floats = weights / weights.sum(axis=1, keepdims=True)
    return shares


def _among_complainers(rate: Floats, prior: Floats) -> tuple[Floats, Floats]:
    """Leave out the visits without a symptom, such as check-ups, which would gain on every no."""
    complains = (1 - (1 - rate).prod(axis=1, keepdims=True)).clip(_LEAST_COMPLAINING)
    return (rate / complains).clip(max=_SUREST), prior * complains[:, 0]


def _before_selection(rate: Floats, prior: Floats, complaints: Bools) -> tuple[Floats, Floats]:
    """Undo the records' bias: only someone with a complaint becomes a case.

    That inflates each rate by 1 / P(any complaint), which is solved for as a fixed point.
    """
    complains = np.ones((len(rate), 1), np.float32)
    for _ in range(20):
        complains = 1 - (1 - rate[:, complaints] * complains).prod(axis=1, keepdims=True)
        complains = complains.clip(0.2)
    return np.where(complaints, rate * complains, rate), prior / complains[:, 0]
