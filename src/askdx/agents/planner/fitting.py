"""Fit the planner: count the cases, then tune it on interviews of patients it has not counted."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from askdx.agents.contract import Run, Weights
from askdx.agents.planner.counts import Counts
from askdx.agents.planner.differential import learn_differential
from askdx.agents.planner.likelihood import pooled
from askdx.agents.planner.network import Told
from askdx.agents.planner.posterior import log_weights
from askdx.agents.planner.settings import PlannerSettings
from askdx.agents.rollout import final_state
from askdx.domain.arrays import YES, Array, Bools, Floats, Ints, softmax
from askdx.domain.cases import Cases
from askdx.domain.dataset import Dataset
from askdx.domain.state import State
from askdx.domain.transcript import Goal
from askdx.simulation.simulator import TRUTHFUL, Misreporting, Simulator

if TYPE_CHECKING:
    from askdx.agents.planner.agent import Planner

_FOLDS = 5
_TRIAL_CELLS = 12_000_000  # patients x (slots + conditions): this bounds the tuning's cost
_TRIAL_PATIENTS = 12_000
_TABLE_CASES = 1000  # what a knowledge table counts for when it is all there is
_SMOOTHINGS = np.geomspace(0.1, 100, 10)
_SHARPNESSES = np.geomspace(0.3, 2, 39)
_HORIZON = 30  # budgets are calibrated on interviews of at least this limit


def fit(
    data: Dataset, settings: PlannerSettings, run: Run, build: Callable[[Weights], "Planner"]
) -> Weights:
    rng = np.random.default_rng(run.seed)
    cases = Cases.join([data.train, data.validation])
    counts = _count(data, cases, settings)
    from_visits = data.knowledge is not None and data.knowledge.reasons_for_visit
    weights: dict[str, Array] = {
        **counts.to_weights(),
        **({} if data.links is None else {"links": data.links}),
        "dialogues": np.array(data.dialogues),
        "synthetic": np.array(data.synthetic),
        "reasons_for_visit": np.array(from_visits),
        "complaints": _complaints(data, cases[:_TRIAL_PATIENTS]),
        "smoothing": np.array(_SMOOTHINGS[0] if data.synthetic else _smoothing(data, counts)),
        "sharpness": np.array(1, np.float32),
    }

    catalog = data.catalog
    size = min(_TRIAL_PATIENTS, _TRIAL_CELLS // (catalog.slots.count + len(catalog.conditions)))
    trials = _Trials(data, cases[rng.permutation(len(cases))[:size]], build, rng)
    careless = Misreporting(2 * settings.miss, 2 * settings.false_yes)
    # Patients drawn from reasons for the visit are tidier than people, and would teach too much
    # confidence.
    if not from_visits:
        weights["sharpness"] = _sharpness(trials, weights, careless)
    for done, mode in enumerate(("quick", "thorough"), 1):
        weights |= _budget_curve(trials, weights, mode)
        run.progress("Calibrating budgets", done, 2)
    if trials.cases.differential is not None:
        views = [
            trials.collect(weights, Goal("thorough")),
            trials.collect(weights, Goal("quick")),
            trials.collect(weights, Goal("thorough"), cut_short=True),
            trials.collect(weights, Goal("thorough"), careless, cut_short=True),
        ]
        weights |= learn_differential(views, trials.cases.differential, settings, rng, run.progress)
    return weights


class _Trials:
    """Cross-validation: each patient meets a planner that has not counted their fold."""

    def __init__(
        self,
        data: Dataset,
        cases: Cases,
        build: Callable[[Weights], "Planner"],
        rng: np.random.Generator,
    ) -> None:
        self.catalog, self.build, self.rng = data.catalog, build, rng
        fold = cases.folds(1 if data.synthetic else _FOLDS)
        self.counted = not data.synthetic
        self.folds = [cases[fold == number] for number in np.unique(fold)]
        self.cases = Cases.join(self.folds)

    def batches(
        self, weights: Weights, misreporting: Misreporting = TRUTHFUL
    ) -> Iterator[tuple["Planner", Simulator]]:
        """In the order of `self.cases`."""
        for fold in self.folds:
            counts = Counts.from_weights(weights)
            if self.counted:
                counts -= Counts.of_cases(self.catalog, fold)
            planner = self.build({**weights, **counts.to_weights()})
            for batch in fold.batches(planner.batch_size):
                yield planner, Simulator(self.catalog, batch, misreporting, self.rng)

    def interviews(
        self,
        weights: Weights,
        goal: Goal,
        misreporting: Misreporting = TRUTHFUL,
        cut_short: bool = False,
    ) -> Iterator[tuple["Planner", State]]:
        """The states in which the interviews end; if cut short, each at a random length."""
        for planner, simulator in self.batches(weights, misreporting):
            lengths = self.rng.integers(planner.limit(goal) + 1, size=len(simulator.cases))
            yield planner, final_state(planner, simulator, goal, lengths if cut_short else None)[1]

    def collect(
        self,
        weights: Weights,
        goal: Goal,
        misreporting: Misreporting = TRUTHFUL,
        cut_short: bool = False,
    ) -> tuple[Told, Floats]:
        parts = [
            (state.answers, state.age, state.sex, planner.belief(state))
            for planner, state in self.interviews(weights, goal, misreporting, cut_short)
        ]
        answers, age, sex, belief = map(np.concatenate, zip(*parts, strict=True))
        return Told(answers, age, sex), belief


def _count(data: Dataset, cases: Cases, settings: PlannerSettings) -> Counts:
    if data.knowledge is None:
        return Counts.of_cases(data.catalog, cases)
    if data.synthetic:
        return Counts.of_knowledge(data.catalog, data.knowledge, _TABLE_CASES)
    prior = Counts.of_knowledge(data.catalog, data.knowledge, settings.knowledge_cases)
    return prior + Counts.of_cases(data.catalog, cases)


def _complaints(data: Dataset, cases: Cases) -> Bools:
    """The slots that patients open with, if nearly every one opens with a single symptom."""
    catalog = data.catalog
    is_symptom = np.array([not (f.options or f.antecedent or f.parent) for f in catalog.findings])
    symptoms: Bools = is_symptom[catalog.slots.finding]
    lone = sum(
        ((batch.opening() & (batch.answers() == YES) & symptoms).sum(axis=1) == 1).sum()
        for batch in cases.batches()
    )
    return symptoms & (not data.dialogues and lone >= 0.95 * len(cases))


def _smoothing(data: Dataset, counts: Counts) -> float:
    """The strength that best predicts each case's answers from all the other cases."""
    layout = data.catalog.slots
    seen = counts.cases[:, None] if data.dialogues else counts.yes + counts.no
    links = None if data.links is None else data.links[:, layout.finding]
    rate = pooled(counts.yes, seen, links, ~layout.positive)

    def fit(strength: float) -> float:
        total = np.log((seen - 1).clip(0) + strength)
        return sum(
            float((count * (np.log((count - 1).clip(0) + strength * share) - total)).sum())
            for count, share in ((counts.yes, rate), (seen - counts.yes, 1 - rate))
        )

    return float(max(_SMOOTHINGS, key=fit))


def _sharpness(trials: _Trials, weights: Weights, careless: Misreporting) -> Array:
    """The power of the posterior at which confidence matches accuracy.

    Half of the patients are truthful and half careless, since a real one could be either.
    """
    logits = np.concatenate(
        [
            log_weights(state.memory["evidence"])
            for misreporting in (TRUTHFUL, careless)
            for _, state in trials.interviews(weights, Goal("quick"), misreporting)
        ]
    )
    right = logits.argmax(axis=1) == np.tile(trials.cases.condition, 2)
    accuracy = (right.sum() + 1) / (len(right) + 2)  # few cases never justify certainty
    low, high = _SHARPNESSES[[0, -1]]
    for _ in range(10):
        middle = (low * high) ** 0.5
        confidence = softmax(logits * np.float32(middle)).max(axis=1).mean()
        low, high = (low, middle) if confidence > accuracy else (middle, high)
    return np.array(low, np.float32)


def _budget_curve(trials: _Trials, weights: Weights, mode: str) -> dict[str, Array]:
    """For a falling series of thresholds, the share of interviews that reach each turn."""
    parts = []
    for planner, simulator in trials.batches(weights):
        rows: Ints = np.arange(len(simulator.cases))
        state = planner.start(simulator.patients(rows))
        worths = []
        for _ in range(planner.limit(Goal(max_questions=max(planner.max_questions, _HORIZON)))):
            findings, worth = planner.best(state, mode)
            worths.append(worth)
            planner.observe(state, simulator.answer(rows, findings))
        parts.append(np.minimum.accumulate(worths))
    weakest = np.concatenate(parts, axis=1)  # [turns, patients]: the least worth so far
    thresholds = np.quantile(weakest.clip(-0.25), np.linspace(1, 0, 301))
    reached = [1 - np.searchsorted(turn, thresholds) / len(turn) for turn in np.sort(weakest)]
    return {f"{mode}.thresholds": thresholds, f"{mode}.reached": np.float32(reached).T}
