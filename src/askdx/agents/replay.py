"""From one person's transcript to an agent's state."""

from collections.abc import Iterable
from itertools import takewhile
from typing import Any

import numpy as np

from askdx.agents.contract import Agent
from askdx.domain.arrays import NOT_ASKED, SEXES, UNKNOWN_SEX, UNSURE
from askdx.domain.catalog import Catalog
from askdx.domain.state import Answers, Patients, State
from askdx.domain.transcript import Entry, Goal, Source, Transcript, encode


def replay(agent: Agent[Any], transcript: Transcript, goal: Goal) -> State:
    """The state, a batch of one, that the agent had at the end of this transcript.

    Entries that are not in the catalog are the consultation's, and are passed over.
    """
    entries = transcript.entries
    opening = list(takewhile(lambda entry: entry.source == Source.OPENING, entries))
    age = np.array([transcript.age], np.float32)
    sex = np.array([SEXES.index(transcript.sex) if transcript.sex else UNKNOWN_SEX], np.int8)
    state = agent.start(Patients(age, sex, answers_in(agent.catalog, opening)))

    done = len(opening)
    for verdict in sorted(transcript.verdicts, key=lambda verdict: verdict.after):
        _catch_up(agent, state, entries[done : max(done, verdict.after)], goal)
        done = max(done, verdict.after)
        state.review(agent.catalog.condition_index(verdict.condition), verdict.confirmed)
    _catch_up(agent, state, entries[done:], goal)
    return state


def advance(agent: Agent[Any], state: State, entry: Entry, goal: Goal) -> None:
    """Bring a state up to date with one more entry after the opening."""
    if entry.id not in agent.catalog.finding_indices:
        return
    answers = answers_in(agent.catalog, [entry])
    asked = entry.source == Source.ASKED
    if asked and agent.sequential:
        asked = agent.decide(state, goal)[0] == agent.catalog.finding_index(entry.id)
    agent.observe(state, answers, bool(asked))


def answers_in(catalog: Catalog, entries: Iterable[Entry]) -> Answers:
    """What the entries say about the catalog's findings, for a batch of one."""
    codes = np.zeros((1, catalog.slots.count), np.int8)
    told: set[int] = set()
    for entry in entries:
        if (finding := catalog.finding_indices.get(entry.id)) is None:
            continue
        said = encode(catalog.findings[finding], entry.reply)
        span = catalog.slots.span(finding)
        if finding in told:
            earlier = codes[0, span]
            stands = (said == NOT_ASKED) | ((said == UNSURE) & (earlier != NOT_ASKED))
            said = np.where(stands, earlier, said)
        codes[0, span] = said
        told.add(finding)
    return Answers.of(codes)


def _catch_up(agent: Agent[Any], state: State, entries: tuple[Entry, ...], goal: Goal) -> None:
    if agent.sequential:
        for entry in entries:
            advance(agent, state, entry, goal)
    elif entries := tuple(entry for entry in entries if entry.id in agent.catalog.finding_indices):
        agent.observe(state, answers_in(agent.catalog, entries), asked=False)
        state.asked += sum(entry.source == Source.ASKED for entry in entries)
