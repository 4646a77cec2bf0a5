import json
import pickle
from dataclasses import replace
from fractions import Fraction
from hashlib import sha256

import pytest

import askdx
from askdx.data.public import PUBLIC_SETS, Remote
from askdx.domain.arrays import NO, NOT_ASKED, UNSURE, YES


def goal(disease, explicit, implicit):
    slots = {"explicit_inform_slots": explicit, "implicit_inform_slots": implicit}
    return {"disease_tag": disease, "group_id": "1", "goal": slots}


def write_goals(folder, content):
    (folder / "goal_set.p").write_bytes(pickle.dumps(content))
    return folder


def test_a_set_of_positives_is_complete_and_gets_a_validation_split(tmp_path):
    train = [goal("cold", {"cough": True}, {})] * 10 + [goal("flu", {"fever": True}, {})] * 10
    test = [goal("flu", {"fever": True}, {"ache": True})]
    data = askdx.read(write_goals(tmp_path, {"train": train, "validate": [], "test": test}))
    assert [finding.id for finding in data.catalog.findings] == ["ache", "cough", "fever"]
    assert data.test.answers().tolist() == [[YES, NO, YES]]
    assert data.test.opening().tolist() == [[False, False, True]]
    assert (len(data.train), sorted(data.validation.condition)) == (18, [0, 1])
    assert (data.max_questions, data.dialogues) == (28, False)


def test_real_dialogues_keep_no_unsure_and_unrecorded_apart(tmp_path):
    case = {"label": "感冒", "exp_sxs": {"a": "1"}, "imp_sxs": {"a": "0", "b": "0", "c": "2"}}
    other = {"label": "感冒", "exp_sxs": {}, "imp_sxs": {"d": "1"}}
    (tmp_path / "train_set.json").write_text(json.dumps([case]))
    (tmp_path / "test_set.json").write_text(json.dumps([other]))
    data = askdx.read(tmp_path)
    assert data.train.answers().tolist() == [[YES, NO, UNSURE, NOT_ASKED]]
    assert (data.max_questions, data.dialogues) == (10, True)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (pickle.dumps({"train": [Fraction(1)]}), "names fractions.Fraction"),
        (b"", "not a readable goal set"),
        (pickle.dumps({"train": [goal("flu", {}, {})]})[:-9], "not a readable goal set"),
        (pickle.dumps([1]), "maps train"),
        (pickle.dumps({}), "no cases"),
        (pickle.dumps({"train": [{"goal": {}}]}), "train, case 1: it has no 'disease_tag'"),
        (pickle.dumps({"test": [goal("flu", {"a": "maybe"}, {})]}), "case 1: 'a' .* 'maybe'"),
    ],
)
def test_a_bad_goal_set_is_explained(tmp_path, content, message):
    (tmp_path / "goal_set.p").write_bytes(content)
    with pytest.raises(askdx.AskdxError, match=message):
        askdx.read(tmp_path)


def test_a_missing_path_or_strange_folder_is_named(tmp_path):
    for path in (tmp_path / "nowhere", tmp_path):
        with pytest.raises(askdx.AskdxError, match=path.name):
            askdx.read(path)


def test_only_a_public_sets_own_file_gets_its_credit(tmp_path, monkeypatch):
    write_goals(tmp_path, {"train": [goal("cold", {"cough": True}, {})]})
    assert not askdx.read(tmp_path).credit
    pinned = Remote("", sha256((tmp_path / "goal_set.p").read_bytes()).hexdigest())
    monkeypatch.setitem(PUBLIC_SETS, "dxy", replace(PUBLIC_SETS["dxy"], files={"a": pinned}))
    assert "Xu et al." in askdx.train(tmp_path).origin.credit
