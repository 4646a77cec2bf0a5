import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import askdx
from askdx.data.toy import toy_dataset
from askdx.domain.arrays import NO
from askdx.domain.cases import Cases

DATA = toy_dataset()


def scores(name, data=DATA):
    return askdx.evaluate(askdx.train(data, name), data).metrics


def test_the_whole_record_beats_the_opening_which_beats_chance():
    opening, record = scores("svm-ex"), scores("svm-ex-im")
    assert 40 < opening["accuracy"] < record["accuracy"] - 15
    assert opening["questions"] == record["questions"] == 0
    assert record["ece"] < 0.1


@pytest.mark.parametrize("seen", [[4], [1, 4], [0, 1, 4]])
def test_conditions_without_cases_are_never_named(seen):
    def kept(cases):
        return cases[np.isin(cases.condition, seen)]

    data = replace(DATA, train=kept(DATA.train), test=kept(DATA.test))
    report = askdx.evaluate(askdx.train(data, "svm-ex-im"), data)
    assert report.metrics["accuracy"] > 85
    assert {named for _, named in report.confusion} == set(seen)


def test_age_is_used_where_the_data_has_it():
    def told_by_age(cases):
        answers = np.full_like(cases.answers(), NO)
        age = np.array([0.5, 3, 10, 20, 40, 80])[cases.condition]
        return Cases.of(cases.condition, answers, answers != NO, age)

    data = replace(DATA, train=told_by_age(DATA.train), test=told_by_age(DATA.test))
    assert scores("svm-ex", data)["accuracy"] == 100


def test_the_upper_bound_refuses_a_live_interview():
    with pytest.raises(askdx.AskdxError, match="whole record"):
        askdx.train(DATA, "svm-ex-im").interview()


def test_it_needs_no_pytorch():
    code = "import sys, askdx.agents.svm; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
