"""The interview loop between an agent and simulated patients, and the scoring of it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from time import perf_counter
from typing import Any, TypeAlias

import numpy as np

from askdx.agents.contract import Agent, Progress, ignore
from askdx.agents.threads import map_on_threads, one_blas_thread
from askdx.domain.arrays import STOP, Ints
from askdx.domain.cases import Cases
from askdx.domain.state import State
from askdx.domain.transcript import Goal
from askdx.simulation.metrics import Outcome, score
from askdx.simulation.report import Report, Tally
from askdx.simulation.simulator import TRUTHFUL, Misreporting, Simulator

DEFAULT_GOAL = Goal()
Batch: TypeAlias = tuple[int, Cases]  # with its number, which seeds the misreporting
# Like `map`, and in order; it may run elsewhere.
Mapper: TypeAlias = Callable[[Callable[[Batch], Tally], list[Batch]], Iterable[Tally]]


def turns(
    agent: Agent[Any], simulator: Simulator, goal: Goal = DEFAULT_GOAL, limits: Ints | None = None
) -> Iterator[tuple[Ints, State, Ints]]:
    """Interview every patient. Each turn yields the rows still in it, their state and decisions.

    `limits` cuts each patient's interview short at a length of its own.
    """
    rows = np.arange(len(simulator.cases))
    everything = np.ones((len(rows), agent.catalog.slots.count), bool) if agent.offline else None
    state = agent.start(simulator.patients(rows, everything))
    while True:
        decisions = agent.decide(state, goal)
        if limits is not None:
            decisions[state.asked >= limits[rows]] = STOP
        yield rows, state, decisions
        going = np.flatnonzero(decisions != STOP)
        if not len(going):
            return
        if len(going) < len(rows):
            rows, state, decisions = rows[going], state[going], decisions[going]
        agent.observe(state, simulator.answer(rows, decisions))


def final_state(
    agent: Agent[Any], simulator: Simulator, goal: Goal = DEFAULT_GOAL, limits: Ints | None = None
) -> tuple[Ints, State]:
    """The questions that each patient was asked, and the state in which they were left."""
    questions = np.full((len(simulator.cases), agent.limit(goal) + 1), STOP)
    final: State | None = None
    for turn, (rows, state, decisions) in enumerate(turns(agent, simulator, goal, limits)):
        questions[rows, turn] = decisions
        if final is None:
            final = state[rows]
        elif len(stopped := np.flatnonzero(decisions == STOP)):
            final[rows[stopped]] = state[stopped]
    assert final is not None
    return questions[:, :-1], final


def interview_all(agent: Agent[Any], simulator: Simulator, goal: Goal = DEFAULT_GOAL) -> Outcome:
    questions, state = final_state(agent, simulator, goal)
    return Outcome(questions, agent.belief(state), agent.differential(state))


@dataclass(frozen=True)
class Evaluation:
    """An agent and the terms on which it is scored."""

    agent: Agent[Any]
    goal: Goal = DEFAULT_GOAL
    dialogues: bool = False  # Dataset.dialogues
    misreporting: Misreporting = TRUTHFUL
    seed: int = 0

    def run(
        self, cases: Cases, progress: Progress = ignore, mapper: Mapper | None = None
    ) -> Report:
        began, total = perf_counter(), Tally()
        with one_blas_thread() as threads:
            mapper = mapper or partial(
                map_on_threads, threads=threads if self.agent.threaded else 1
            )
            for tally in mapper(self.tally, list(enumerate(cases.batches(self.agent.batch_size)))):
                total.add(tally)
                progress("Interviewing", total.patients, len(cases))
        return total.report(perf_counter() - began)

    def tally(self, batch: Batch) -> Tally:
        number, cases = batch
        rng = np.random.default_rng([self.seed, number])
        simulator = Simulator(self.agent.catalog, cases, self.misreporting, rng)
        outcome = interview_all(self.agent, simulator, self.goal)
        return Tally.of(score(simulator, outcome, self.dialogues), outcome.belief, cases.condition)
