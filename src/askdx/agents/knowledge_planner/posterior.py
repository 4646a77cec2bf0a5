"""Naive Bayes over a tree of findings: each one counts given the nearest one that it implies."""

from functools import cached_property

import numpy as np

from askdx.agents.contract import Weights
from askdx.agents.knowledge_planner.settings import KnowledgeSettings
from askdx.domain.arrays import NO, YES, Bools, Codes, Floats, Ints
from askdx.domain.catalog import Catalog
from askdx.domain.state import State

_OWNED_WHEN_PLAYING_DOWN = 0.1
# The odds fall by this many nats from a condition's peak to the end of its ages, and go on falling.
_OFF_PEAK, _OUT_OF_RANGE, _MOST_AGE_COST = 2.2, 8.0, 12.0
_UNKNOWN_AGES = (2, 10, 20, 27, 35, 42, 50, 60, 72)  # stand for a person of unknown age


class Posterior:
    def __init__(self, catalog: Catalog, settings: KnowledgeSettings, weights: Weights) -> None:
        self._layout = layout = catalog.slots
        self._settings = settings
        # [slots + 1, conditions]. The last row, of ones, is what a top-level finding is given.
        self.rate: Floats = np.ones((layout.count + 1, len(catalog.conditions)), np.float32)
        self.rate[:-1] = weights["rate"]
        self._chains = np.pad(layout.implied, ((0, 0), (0, 1)), constant_values=-1)
        self._weight = weights["weight"] * np.where(self._chains[:, 0] < 0, 1, settings.detail)
        self._weight = self._weight.astype(np.float32)
        groups = [finding.group or finding.id for finding in catalog.findings]
        self.group: Ints = np.unique(groups, return_inverse=True)[1][layout.finding]
        self._symptom: Bools = (
            layout.binary
            & ~np.array([finding.antecedent for finding in catalog.findings])[layout.finding]
        )
        self._deniable = ~layout.pick_one[layout.finding]

        symptoms = self.rate[:-1] * self._symptom[:, None]
        self._hallmarks = np.einsum("sc,sc->c", symptoms, symptoms)
        self._breadth = np.log1p(symptoms.sum(axis=0))
        self._frequency = np.log(weights["prevalence"])
        self._sex = np.pad(np.log(2 * weights["sex"].clip(1e-4)).T, ((0, 1), (0, 0)))
        self._ages = _on_age_scale(weights["age_range"].T)

    def before_answers(self, age: Floats, sex: Codes) -> Floats:
        """[patients, conditions]: the log-odds by age and sex."""
        by_age = self._by_age(np.nan_to_num(age))
        if np.isnan(age).any():
            by_age[np.isnan(age)] = self._at_any_age
        odds: Floats = self._settings.demographics * (by_age + self._sex[sex])
        return odds.astype(np.float32)

    def log_odds(self, state: State) -> Floats:
        """[patients, conditions], up to a constant for each patient."""
        odds: Floats = state.memory["prior"] + state.memory["named"]
        answers = state.answers
        if self._layout.families:
            answers = self._layout.without_inapplicable(answers)
        for row, told in enumerate(answers):
            odds[row] += self._evidence(told, state.opening[row], state.memory["hints"][row])
        return odds * np.float32(self._settings.sharpness)

    def given(self, answers: Codes, slots: Ints) -> Ints:
        """For each slot, the nearest one that it implies and that is present; else -1."""
        chains = self._chains[slots]
        known = (answers[chains] == YES) | (chains < 0)
        nearest: Ints = chains[np.arange(len(slots)), known.argmax(axis=1)]
        return nearest

    def _evidence(self, answers: Codes, opening: Bools, hints: Floats) -> Floats:
        settings = self._settings
        present = np.flatnonzero(answers == YES)
        hinted = np.flatnonzero((hints > 0) & (answers == 0))
        denied = np.flatnonzero((answers == NO) & self._deniable)
        denied = denied[(np.append(answers, 0)[self._chains[denied]] != NO).all(axis=1)]
        slots = np.concatenate([present, hinted, denied])
        rate = self.rate[slots]
        chance = np.minimum(rate / self.rate[self.given(answers, slots)], 1)
        chance, denial = np.split(chance, [len(slots) - len(denied)])

        crowd = np.bincount(self.group[present])[self.group[present]]
        emphasis = 1 + settings.main * hints[present]  # the main complaint counts for more
        weight = self._weight[slots[: len(chance)]] * np.concatenate(
            [emphasis * crowd**-settings.overlap, settings.hint * hints[hinted]]
        ).astype(np.float32)
        weight *= settings.affirmed * max(len(present), 1) ** -settings.redundancy
        evidence: Floats = weight @ np.log(chance)

        answered = rate * (self._symptom[slots] & (answers[slots] != 0))[:, None]
        unmentioned = self._hallmarks - np.einsum("sc,sc->c", answered, answered)
        told = int(np.count_nonzero(self._symptom[present]))
        evidence -= settings.silence * unmentioned + settings.breadth * told * self._breadth

        # Common things are common; but a long story is more often told of something rare.
        evidence += (settings.prior + settings.first_prior / max(told, 1)) * self._frequency

        said = opening[denied]
        frank = np.log1p(-settings.owned * denial)
        evidence += said.astype(np.float32) @ frank
        if not said.all():
            asked = (~said).astype(np.float32)
            yeses = np.count_nonzero(~opening[present] & self._layout.binary[present])
            yeses -= np.count_nonzero(np.isin(present, self._chains[present]) & ~opening[present])
            odds = np.log(settings.playing_down) + yeses * np.log(
                _OWNED_WHEN_PLAYING_DOWN / settings.owned
            )
            evidence += np.logaddexp(
                asked @ frank, np.float32(odds) - _OWNED_WHEN_PLAYING_DOWN * (asked @ denial)
            )
        return evidence

    def _by_age(self, age: Floats) -> Floats:
        youngest, first, last, oldest = self._ages
        at = _on_age_scale(age)[:, None]
        below, above = (first - at).clip(0), (at - last).clip(0)
        off_peak = below / (first - youngest + 0.1) + above / (oldest - last + 0.1)
        outside = (youngest - at).clip(0) + (at - oldest).clip(0)
        cost: Floats = _OFF_PEAK * off_peak.clip(max=1) + _OUT_OF_RANGE * outside
        return -cost.clip(max=_MOST_AGE_COST)

    @cached_property
    def _at_any_age(self) -> Floats:
        odds: Floats = np.log(np.exp(self._by_age(np.array(_UNKNOWN_AGES))).mean(axis=0))
        return odds


def _on_age_scale(years: Floats) -> Floats:
    """A scale on which a baby's months count about as much as an adult's decades."""
    scaled: Floats = 0.5 * np.log(years + 0.1) + years / 60
    return scaled
