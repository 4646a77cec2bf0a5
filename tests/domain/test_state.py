from dataclasses import replace

import numpy as np
import pytest

from askdx import AskdxError
from askdx.agents.replay import answers_in
from askdx.domain.state import Patients, State
from askdx.domain.transcript import Entry, decode


def told(catalog, *steps, age=np.nan, sex=-1):
    first, *later = (answers_in(catalog, [Entry(*item) for item in s.items()]) for s in steps)
    state = State.begin(catalog, Patients(np.float32([age]), np.int8([sex]), first))
    for answers in later:
        state.record(answers)
    return state


def known(state, id):
    catalog = state.catalog
    return decode(
        catalog.finding(id), state.answers[0, catalog.slots.span(catalog.finding_index(id))]
    )


def askable(state):
    return {state.catalog.findings[f].id for f in np.flatnonzero(state.askable[0])}


def test_children_wait_for_a_present_parent(toy_data):
    for reply, offered in ((True, True), (False, False), (None, False)):
        assert ("site" in askable(told(toy_data.catalog, {"pain": reply}))) == offered
    assert "site" not in askable(told(toy_data.catalog, {}))


def test_an_absent_parent_gives_its_children_their_defaults(toy_data):
    state = told(toy_data.catalog, {"pain": False})
    assert (known(state, "site"), known(state, "intensity")) == ([], 0)


def test_a_positive_child_shows_its_parent_even_after_a_denial(toy_data):
    state = told(toy_data.catalog, {"pain": False}, {"site": {"chest": True}})
    assert known(state, "pain") is True
    assert known(state, "site") == {"chest": True}
    assert {"site", "intensity"} <= askable(state)


def test_dont_know_erases_nothing(toy_data):
    state = told(toy_data.catalog, {"site": {"chest": True}}, {"site": None})
    assert known(state, "site") == {"chest": True}
    assert "site" not in askable(state)


def test_age_and_sex_exclude_only_when_known(toy_data):
    fever, *rest = toy_data.catalog.findings
    catalog = replace(toy_data.catalog, findings=(replace(fever, sex="female", min_age=10), *rest))
    assert "fever" in askable(told(catalog, {}))
    assert "fever" in askable(told(catalog, {}, age=10, sex=0))
    assert "fever" not in askable(told(catalog, {}, age=9, sex=0))
    assert "fever" not in askable(told(catalog, {}, age=30, sex=1))


def test_the_last_condition_cannot_be_ruled_out(toy_data):
    state = told(toy_data.catalog, {})
    state.review(2, confirmed=True)
    with pytest.raises(AskdxError, match="no condition"):
        state.review(2, confirmed=False)
    assert state.possible[0].tolist() == [False, False, True, False, False, False]
