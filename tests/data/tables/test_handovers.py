import json

import numpy as np
import pytest

import askdx
from askdx.domain.handover import Handover
from askdx.domain.transcript import Entry, Source, Transcript, Verdict
from askdx.errors import DataError
from askdx.research.updating import update

ENTRIES = (
    Entry("cough", True, Source.OPENING),
    Entry("screen:signs", {"fever": True}, Source.OPENING),
    Entry("where it hurts", ["chest"]),
    Entry("vomiting", "maybe"),
)


@pytest.fixture(scope="module")
def model(examples):
    return askdx.train(examples / "visits.csv")


@pytest.fixture
def hand_over(tmp_path):
    def write(name, condition, entries=ENTRIES, id=None, created="2026-03-01T10:00:00Z"):
        verdicts = (Verdict(condition, True, len(entries)),) if condition else ()
        transcript = Transcript(40, "male", entries, verdicts)
        handover = Handover(id or name, created, "visits", transcript, complaint="I am Ada Quill")
        (tmp_path / f"{name}.json").write_text(json.dumps(handover.to_json()))

    return write


def test_the_last_confirmed_file_of_each_patient_is_a_case(hand_over, tmp_path, replies, model):
    hand_over("a", "Influenza")
    hand_over("a (1)", "Pneumonia", id="a", created="2026-03-01T11:00:00Z")
    hand_over("b", None)
    (tmp_path / "bundle.json").write_text('{"resourceType": "Bundle"}')
    data = askdx.read(tmp_path, like=model.catalog)
    assert [data.catalog.conditions[c].id for c in data.train.condition] == ["Pneumonia"]
    told = [replies(data, id)[0] for id in ("cough", "where it hurts", "vomiting", "headache")]
    assert told == [True, ["chest"], None, "-"]
    assert all(name in str(data.notes) for name in ("'a.json'", "'b.json'", "'bundle.json'"))
    assert list(askdx.read(tmp_path).catalog.finding_indices) == [
        "cough",
        "vomiting",
        "where it hurts",
    ]


def test_bad_files_are_named_together(hand_over, tmp_path, model):
    hand_over("a", "Influenza", (Entry("cough", 3),))
    hand_over("b", "Influenza", (Entry("E_66", True),))
    with pytest.raises(DataError, match=r"a\.json.*'cough'.*\n.*b\.json.*from the model"):
        askdx.read(tmp_path, like=model.catalog)


def test_an_update_learns_and_scores_on_cases_that_it_has_not_counted(hand_over, tmp_path, model):
    unusual = (Entry("vomiting", True, Source.OPENING), Entry("where it hurts", ["chest"]))
    unusual += (Entry("diarrhoea", True),)
    for number in range(40):
        hand_over(str(number), "Pneumonia", unusual)
    hand_over("new", "Gout")
    counts = model.agent.weights["counts.cases"].copy()
    result = update(model, tmp_path)
    assert (result.before.metrics["accuracy"], result.after.metrics["accuracy"]) == (0, 100)
    assert result.model.origin.cases == model.origin.cases + 40
    assert "'Gout'" in result.notes[-1]
    np.testing.assert_array_equal(model.agent.weights["counts.cases"], counts)
    result.model.save(tmp_path / "new.askdx")
    assert b"Quill" not in (tmp_path / "new.askdx").read_bytes()
    with pytest.raises(DataError, match="already learned"):
        update(result.model, tmp_path)


def test_a_growing_folder_teaches_each_patient_once(hand_over, tmp_path, model):
    hand_over("a", "Influenza")
    update(model, tmp_path).model.save(tmp_path / "first.askdx")
    hand_over("b", "Pneumonia")
    second = update(tmp_path / "first.askdx", tmp_path)
    assert (second.cases, second.model.origin.cases) == (1, model.origin.cases + 2)
    assert "already in the model: 'a.json'" in str(second.notes)


def test_a_lone_case_cannot_vouch_for_itself(hand_over, tmp_path, model):
    hand_over("a", "Bladder infection")
    result = update(model, tmp_path / "a.json")
    assert result.after == result.before


def test_the_training_table_is_no_update(model, examples):
    with pytest.raises(DataError, match="already learned"):
        update(model, examples / "visits.csv")
