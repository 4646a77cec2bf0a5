from dataclasses import replace

import numpy as np
import pytest

from askdx import AskdxError
from askdx.domain.alignment import aligned
from askdx.domain.cases import Cases


def test_packing_keeps_every_code():
    rng = np.random.default_rng(0)
    answers, opening = rng.integers(4, size=(5, 19), dtype=np.int8), rng.random((5, 19)) < 0.3
    cases = Cases.of(np.arange(5), answers, opening)
    assert np.array_equal(cases.answers(), answers)
    assert np.array_equal(cases.opening(), opening)


def test_a_hold_out_is_stratified_and_spares_a_lone_case():
    condition = np.array([0] * 9 + [1] + [2] * 40)
    rest, held = Cases.of(condition, np.ones((50, 1), np.int8), np.ones((50, 1), bool)).hold_out(10)
    assert held.condition.tolist() == [2] * 4
    assert len(rest) == 46


def test_cases_follow_their_ids_into_another_catalog_and_back(toy_data):
    catalog, cases = toy_data.catalog, toy_data.test
    other = replace(catalog, findings=catalog.findings[::-1], conditions=catalog.conditions[::-1])
    moved = aligned(cases, catalog, other)
    assert np.array_equal(moved.condition, 5 - cases.condition)
    assert np.array_equal(moved.answers()[:, -1], cases.answers()[:, 0])
    back = aligned(moved, other, catalog)
    assert np.array_equal(back.bits, cases.bits)
    assert np.array_equal(back.differential, cases.differential)


def test_a_condition_that_the_model_lacks_is_named(toy_data):
    smaller = replace(toy_data.catalog, conditions=toy_data.catalog.conditions[1:])
    with pytest.raises(AskdxError, match="illness 0"):
        aligned(toy_data.test, toy_data.catalog, smaller)
