"""The knowledge planner's side of the agent contract."""

from functools import cached_property
from typing import Self

import numpy as np

from askdx.agents.contract import Run, TableAgent, Weights, among_possible
from askdx.agents.knowledge_planner.posterior import Posterior
from askdx.agents.knowledge_planner.settings import KnowledgeSettings
from askdx.agents.planner.counts import Counts
from askdx.domain.arrays import MAX_AGE, STOP, YES, Floats, Ints, plogp, softmax
from askdx.domain.cases import Cases
from askdx.domain.catalog import EMERGENCY, Catalog
from askdx.domain.dataset import Dataset, Knowledge
from askdx.domain.state import Patients, State
from askdx.domain.transcript import Goal

_RAREST = 1e-6
_PRIOR_CASES = 2000  # what the written frequencies weigh against counted cases
# A question must bear on a plausible condition: one that holds this share of the leader's odds,
# and in which the finding is at least so common.
_PLAUSIBLE, _BEARING = 0.04, 0.15
_LEAST_COMPANION = 0.1  # of the best question's worth, to share its screen
_TOLD_APART = 2  # a subtype is named once it is this many times as likely as its parent


class KnowledgePlanner(TableAgent[KnowledgeSettings]):
    settings_type = KnowledgeSettings

    def __init__(
        self, catalog: Catalog, settings: KnowledgeSettings, weights: Weights, max_questions: int
    ) -> None:
        super().__init__(catalog, settings, weights, max_questions)
        self.posterior = Posterior(catalog, settings, weights)
        layout, conditions = catalog.slots, catalog.conditions
        self._caution = np.array(
            [settings.caution if c.urgency == EMERGENCY else 1 for c in conditions]
        )
        # A subtype that is more urgent than its parent must not hide behind it.
        pairs = [
            (at, catalog.condition_index(c.subtype_of))
            for at, c in enumerate(conditions)
            if c.subtype_of and catalog.condition(c.subtype_of).urgency == c.urgency
        ]
        self._subtypes, self._parents = np.array(pairs, np.intp).reshape(-1, 2).T
        # A detail waits until the finding that it narrows down is present: -1 where none does.
        general, group = np.append(layout.implied[:, :1], -1), self.posterior.group
        general = general[: layout.count] if layout.implied.size else np.full(layout.count, -1)
        self._waits_for = np.where(group[general] == group, general, -1)[layout.start]

    @classmethod
    def learn(cls, data: Dataset, settings: KnowledgeSettings, run: Run) -> Weights:
        catalog, count = data.catalog, len(data.catalog.conditions)
        known = data.knowledge or Knowledge(
            np.full((count, catalog.slots.count), 0.1), np.full(count, 1 / count)
        )
        any_age = np.tile([0, 0, MAX_AGE, MAX_AGE], (count, 1))
        weights: Weights = {
            "rate": known.yes.T.clip(_RAREST, 0.99).astype(np.float16),
            "prevalence": known.prevalence.clip(1e-12).astype(np.float32),
            "sex": _stated(known.sex, np.full((count, 2), 0.5)),
            "age_range": _stated(known.age_range, any_age),
            "weight": _stated(known.weight, np.ones(catalog.slots.count)),
        }
        if data.synthetic:
            return weights
        cases = Cases.join([data.train, data.validation])
        return _with_cases(
            weights, catalog, cases, settings.knowledge_cases if data.knowledge else 1
        )

    def start(self, patients: Patients) -> State:
        state = super().start(patients)
        state.memory["prior"] = self.posterior.before_answers(state.age, state.sex)
        state.memory["hints"] = np.zeros(state.answers.shape, np.float32)
        state.memory["named"] = np.zeros(state.possible.shape, np.float32)
        state.memory["belief"] = np.zeros(state.possible.shape)  # when it last chose
        return state

    def suggest(self, state: State, findings: Floats, conditions: Floats) -> None:
        state.memory["hints"][:] = findings
        # The more a person tells, the less their own name for it adds.
        told = np.count_nonzero(state.answers == YES, axis=1).clip(1)[:, None]
        state.memory["named"][:] = self.settings.named * conditions / np.sqrt(told)

    def weigh(self, state: State) -> Floats:
        return self._with_subtypes_merged(self._belief(state))

    def belief_when_chosen(self, state: State) -> Floats:
        return self._with_subtypes_merged(state.memory["belief"].copy())

    def choose(self, state: State, goal: Goal) -> Ints:
        choices = np.full(len(state), STOP)
        state.memory["belief"] = self._belief(state)
        for row, belief in enumerate(state.memory["belief"]):
            if (worth := self._worth(state, row, belief)).max() > self.settings.stop:
                choices[row] = worth.argmax()
        return choices

    def screen(self, state: State, goal: Goal) -> list[int]:
        """The group whose best findings tell most together."""
        settings, layout = self.settings, self.catalog.slots
        most = settings.screens if goal.budget is None else goal.budget
        if state.asked[0] >= min(most, self.limit(goal)):
            return []
        state.memory["belief"] = self._belief(state)
        worth = self._worth(state, 0, state.memory["belief"][0])
        if worth.max() <= settings.stop:
            return []
        candidates = np.flatnonzero(worth > _LEAST_COMPANION * worth.max())
        screens: dict[int, list[int]] = {}
        for finding in candidates[np.argsort(-worth[candidates], kind="stable")].tolist():
            slot = layout.start[finding]
            key = int(self.posterior.group[slot]) if layout.binary[slot] else -1 - finding
            if len(screen := screens.setdefault(key, [])) < settings.options:
                screen.append(finding)
        return max(screens.values(), key=lambda screen: float(worth[screen].sum()))

    @cached_property
    def rates(self) -> Floats:
        return self.posterior.rate[:-1].T

    def knowledge(self) -> Knowledge:
        weights = self.weights
        return Knowledge.by_age_range(
            self.rates,
            weights["prevalence"],
            weights["sex"],
            weights["age_range"],
            weights["weight"],
        )

    def updated(self, cases: Cases) -> Self:
        weights = _with_cases(self.weights, self.catalog, cases, self.settings.knowledge_cases)
        return type(self)(self.catalog, self.settings, weights, self.max_questions)

    def _belief(self, state: State) -> Floats:
        odds = self.posterior.log_odds(state)
        odds[~state.possible] = -np.inf
        return among_possible(softmax(odds), state)

    def _with_subtypes_merged(self, belief: Floats) -> Floats:
        moved = belief[:, self._subtypes]
        moved *= 0.99 * (moved < _TOLD_APART * belief[:, self._parents])
        belief[:, self._subtypes] -= moved
        np.add.at(belief.T, self._parents, moved.T)
        return belief

    def _worth(self, state: State, row: int, belief: Floats) -> Floats:
        """Each finding's information gain in nats, or 0 where it should not be asked."""
        layout, answers, rate = self.catalog.slots, state.answers[row], self.posterior.rate
        odds = belief * self._caution
        count = min(self.settings.shortlist, len(odds))
        leaders = np.argpartition(-odds, count - 1)[:count]
        share = (odds[leaders] / odds[leaders].sum()).astype(np.float32)

        ready = state.askable[row] & ((self._waits_for < 0) | (answers[self._waits_for] == YES))
        plausible = leaders[share >= _PLAUSIBLE * share.max()]
        bearing = self._by_condition[plausible].max(axis=0)[:-1] >= _BEARING
        slots = layout.of(np.flatnonzero(ready & layout.reduce(np.logical_or, bearing)))
        given = self.posterior.given(answers, slots)
        chance = rate[slots[:, None], leaders] / rate[given[:, None], leaders]
        chance = np.minimum(chance, 1) * np.float32(self.settings.owned)
        overall = chance @ share
        gain = plogp(chance) @ share - plogp(overall)
        gain += (plogp(1 - chance) @ share - plogp(1 - overall)) * ~layout.pick_one[
            layout.finding[slots]
        ]
        return np.bincount(layout.finding[slots], gain, len(layout.start)).astype(np.float32)

    @cached_property
    def _by_condition(self) -> Floats:
        return np.ascontiguousarray(self.posterior.rate.T)


def _stated(table: Floats | None, default: Floats) -> Floats:
    return (default if table is None else table).astype(np.float32)


def _with_cases(weights: Weights, catalog: Catalog, cases: Cases, strength: float) -> Weights:
    """Move the rates and the frequencies toward what these cases show."""
    counts = Counts.of_cases(catalog, cases)
    before = weights.get("answered", np.float32(strength))
    answered = before + (counts.yes + counts.no).T
    rate = (weights["rate"] * before + counts.yes.T) / answered
    counted = weights.get("cases", np.float32(_PRIOR_CASES * strength / 20))
    total = counted + len(cases)
    return {
        **weights,
        "rate": rate.clip(_RAREST, 0.99).astype(np.float16),
        "answered": answered.astype(np.float32),
        "prevalence": ((weights["prevalence"] * counted + counts.cases) / total).astype(np.float32),
        "cases": np.array(total, np.float32),
    }
