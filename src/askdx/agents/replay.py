"""From people's transcripts to an agent's state."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from askdx.agents.contract import Agent
from askdx.domain.arrays import NO, NOT_ASKED, SEXES, UNKNOWN_SEX, UNSURE, YES, Codes, Ints
from askdx.domain.catalog import Catalog
from askdx.domain.state import Answers, Patients, State
from askdx.domain.transcript import Entry, Goal, Source, Transcript, encode

_SEX_CODES = {None: UNKNOWN_SEX} | {sex: code for code, sex in enumerate(SEXES)}


def replay(agent: Agent[Any], transcript: Transcript, goal: Goal) -> State:
    """The state, a batch of one, that the agent had at the end of this transcript.

    Entries that are not in the catalog are the consultation's, and are passed over.
    """
    return replay_all(agent, [transcript], goal)


def replay_all(
    agent: Agent[Any], transcripts: Sequence[Transcript], goal: Goal, asked_from: Ints | None = None
) -> State:
    """The same for several people, a row each. Together they cost little more than one.

    `asked_from` has, for each finding without a parent, the age below which it is not asked.
    """
    opened = [_opening_length(transcript) for transcript in transcripts]
    openings = [t.entries[:length] for t, length in zip(transcripts, opened, strict=True)]
    age = np.array([transcript.age for transcript in transcripts], np.float32)
    sex = np.array([_SEX_CODES[transcript.sex] for transcript in transcripts], np.int8)
    state = agent.start(Patients(age, sex, answers_in(agent.catalog, *openings)))
    if asked_from is not None:
        state.askable &= ~(age[:, None] < asked_from)

    remaining = []
    for row, (transcript, done) in enumerate(zip(transcripts, opened, strict=True)):
        for verdict in sorted(transcript.verdicts, key=lambda verdict: verdict.after):
            one = state[row : row + 1]
            _catch_up(agent, one, [transcript.entries[done : max(done, verdict.after)]], goal)
            one.review(agent.catalog.condition_index(verdict.condition), verdict.confirmed)
            state[row : row + 1], done = one, max(done, verdict.after)
        remaining.append(transcript.entries[done:])
    _catch_up(agent, state, remaining, goal)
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


def answers_in(catalog: Catalog, *people: Iterable[Entry]) -> Answers:
    """What each person's entries say about the catalog's findings."""
    codes = np.zeros((len(people), catalog.slots.count), np.int8)
    for row, entries in zip(codes, people, strict=True):
        _write(catalog, entries, row)
    return Answers.of(codes)


def _write(catalog: Catalog, entries: Iterable[Entry], codes: Codes) -> None:
    indices, layout = catalog.finding_indices, catalog.slots
    told: set[int] = set()
    for entry in entries:
        if (index := indices.get(entry.id)) is None:
            continue
        finding, reply = catalog.findings[index], entry.reply
        if isinstance(reply, bool) and not finding.options:  # most are, and need no array
            codes[layout.start[index]] = YES if reply else NO
        else:
            said, span = encode(finding, reply), layout.span(index)
            if index in told:
                earlier = codes[span]
                stands = (said == NOT_ASKED) | ((said == UNSURE) & (earlier != NOT_ASKED))
                said = np.where(stands, earlier, said)
            codes[span] = said
        told.add(index)


def _opening_length(transcript: Transcript) -> int:
    entries, opening = transcript.entries, Source.OPENING
    return next((at for at, entry in enumerate(entries) if entry.source != opening), len(entries))


def _catch_up(
    agent: Agent[Any], state: State, people: Sequence[Sequence[Entry]], goal: Goal
) -> None:
    """Give each row of the state its person's entries."""
    findings, asked = agent.catalog.finding_indices, Source.ASKED
    told = [[entry for entry in entries if entry.id in findings] for entries in people]
    rows = np.flatnonzero([len(entries) for entries in told])
    if agent.sequential:
        for row in rows:
            one = state[row : row + 1]
            for entry in told[row]:
                advance(agent, one, entry, goal)
            state[row : row + 1] = one
    elif len(rows):
        speaking = state[rows]
        agent.observe(speaking, answers_in(agent.catalog, *filter(None, told)), asked=False)
        speaking.asked += [sum(e.source == asked for e in entries) for entries in told if entries]
        state[rows] = speaking
