from dataclasses import replace

import numpy as np
import pytest

from askdx.agents.mahrl.groups import Groups, icd10_chapter
from askdx.data.synthetic import synthetic_dataset
from askdx.data.toy import toy_dataset
from askdx.domain.arrays import NO, NOT_ASKED, YES
from askdx.domain.cases import Cases
from askdx.domain.catalog import Catalog, Condition, Finding
from askdx.domain.dataset import Dataset, Knowledge


def groups_of(data):
    notes = []
    return Groups.of(data, notes.append), notes


def toy_with(**columns):
    data = toy_dataset(300)
    conditions = tuple(
        replace(condition, **{name: values[n] for name, values in columns.items()})
        for n, condition in enumerate(data.catalog.conditions)
    )
    return replace(data, catalog=replace(data.catalog, conditions=conditions))


def test_the_datas_own_groups_are_used_in_silence():
    groups, notes = groups_of(toy_with(group=["12", "4", "4", "12", "4", "4"]))
    assert (groups.names, groups.of_condition.tolist()) == (("4", "12"), [1, 0, 0, 1, 0, 0])
    assert not notes


def test_icd10_chapters_stand_in_for_groups():
    codes = ["j18", "J45.9", "I21", "B20", "A15", "J17, J18"]
    groups, notes = groups_of(toy_with(group=[None] * 6, icd10=codes))
    assert groups.names == ("chapter 1", "chapter 9", "chapter 10")
    assert groups.of_condition.tolist() == [2, 2, 1, 0, 0, 2]
    assert "3 groups were derived from the conditions' ICD-10 chapters" in notes[0]


def test_clustering_finds_the_groups_that_the_data_was_made_with():
    groups, notes = groups_of(toy_with(group=[None] * 5 + ["B"]))
    assert (groups.of_condition == groups.of_condition[0]).tolist() == [True] * 3 + [False] * 3
    assert "5 conditions have no group" in notes[0]
    assert "clustering" in notes[0]


@pytest.mark.parametrize(
    ("code", "chapter"),
    [("D48", 2), ("D64.9", 3), ("H59", 7), ("h66.90", 8), ("T78", 19), ("U07", 22), ("Y10", 20)],
)
def test_chapters_that_share_a_letter(code, chapter):
    assert icd10_chapter(code) == chapter


@pytest.mark.parametrize(("dialogues", "first"), [(False, [1, 0, 0]), (True, [1, 1, 0])])
def test_a_group_has_the_findings_recorded_for_its_training_patients(dialogues, first):
    catalog = Catalog(
        tuple(map(Finding, "xyz")), tuple(Condition(name, group=name) for name in "abc")
    )
    answers = np.array([[YES, NO, NOT_ASKED], [NOT_ASKED, YES, YES]], np.int8)
    train = Cases.of(np.arange(2), answers, answers == YES)
    others = Cases.of(np.zeros(2), answers[::-1], answers == YES)
    groups, _ = groups_of(Dataset("tiny", catalog, train, others, others, 2, dialogues=dialogues))
    assert groups.findings.tolist() == [first, [0, 1, 1], [1, 1, 1]]
    assert groups.edges.tolist() == [[1, 0, 0], [0, 0.5, 0.5], [0, 0, 0]]


def test_a_finding_that_anyone_may_have_by_chance_is_no_groups_own():
    catalog = Catalog(
        tuple(map(Finding, "xyz")), tuple(Condition(name, group=name) for name in "abc")
    )
    table = Knowledge(np.eye(3, dtype=np.float32) * 0.8 + 0.03, np.full(3, 1 / 3))
    data = synthetic_dataset("tiny", catalog, table, sizes=(500, 0, 0), max_questions=2)
    assert np.array_equal(groups_of(data)[0].findings, np.eye(3))
