"""From a person's transcript to an agent's state."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from askdx.agents.contract import Agent
from askdx.domain.arrays import NO, NOT_ASKED, SEXES, UNKNOWN_SEX, UNSURE, YES, Bools
from askdx.domain.catalog import Catalog
from askdx.domain.state import Answers, Patients, State
from askdx.domain.transcript import Entry, Goal, Source, Transcript, encode, one_by_one

_SEX_CODES = {None: UNKNOWN_SEX} | {sex: code for code, sex in enumerate(SEXES)}


def replay(
    agent: Agent[Any], transcript: Transcript, goal: Goal, askable: Bools | bool = True
) -> State:
    """The state, a batch of one, that the agent had at the end of this transcript.

    Entries that are not in the catalog are the consultation's, and are passed over. `askable`
    limits the findings that the agent may choose.
    """
    catalog, entries, done = agent.catalog, transcript.entries, _opening_length(transcript)
    age = np.array([transcript.age], np.float32)
    sex = np.array([_SEX_CODES[transcript.sex]], np.int8)
    state = agent.start(Patients(age, sex, answers_in(catalog, entries[:done])))
    state.askable &= askable
    for verdict in sorted(transcript.verdicts, key=lambda verdict: verdict.after):
        advance(agent, state, entries[done : max(done, verdict.after)], goal)
        done = max(done, verdict.after)
        if verdict.condition in catalog.condition_indices or not verdict.confirmed:
            state.review(catalog.condition_index(verdict.condition), verdict.confirmed)
    advance(agent, state, entries[done:], goal)
    state.askable &= askable  # a parent's answer may have opened more
    return state


def advance(agent: Agent[Any], state: State, entries: Iterable[Entry], goal: Goal) -> None:
    """Bring a state up to date with entries from after the opening."""
    catalog = agent.catalog
    findings = catalog.finding_indices
    told = [entry for entry in one_by_one(entries, findings) if entry.id in findings]
    if agent.sequential:
        for entry in told:
            asked = entry.source == Source.ASKED
            chosen = asked and bool(agent.decide(state, goal)[0] == findings[entry.id])
            agent.observe(state, answers_in(catalog, [entry]), chosen)
            state.asked += asked and not chosen  # it counts towards the limit all the same
    elif told:
        agent.observe(state, answers_in(catalog, told), asked=False)
        state.asked += sum(entry.source == Source.ASKED for entry in told)


def answers_in(catalog: Catalog, entries: Iterable[Entry]) -> Answers:
    """What one person's entries say about the catalog's findings."""
    indices, layout = catalog.finding_indices, catalog.slots
    codes = np.zeros(layout.count, np.int8)
    for entry in one_by_one(entries, indices):
        if (index := indices.get(entry.id)) is None:
            continue
        finding, reply = catalog.findings[index], entry.reply
        if isinstance(reply, bool) and not finding.options:  # most are, and need no array
            codes[layout.start[index]] = YES if reply else NO
        else:
            said, earlier = encode(finding, reply), codes[layout.span(index)]
            stands = (said == NOT_ASKED) | ((said == UNSURE) & (earlier != NOT_ASKED))
            np.copyto(earlier, said, where=~stands)
    return Answers.of(codes[None])


def _opening_length(transcript: Transcript) -> int:
    entries, opening = transcript.entries, Source.OPENING
    return next((at for at, entry in enumerate(entries) if entry.source != opening), len(entries))
