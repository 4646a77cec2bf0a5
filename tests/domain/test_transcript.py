import pytest
from hypothesis import given
from hypothesis import strategies as st

from askdx import AskdxError
from askdx.domain.arrays import NO, NOT_ASKED, YES
from askdx.domain.transcript import Goal, Transcript, decode, encode
from tests.strategies import catalogs, replies, seeded


@seeded
@given(st.data())
def test_a_reply_survives_encoding(data):
    for finding in data.draw(catalogs()).findings:
        reply = data.draw(replies(finding))
        assert decode(finding, encode(finding, reply)) == reply


def test_naming_one_site_denies_no_other(toy_data):
    site = toy_data.catalog.finding("site")
    assert encode(site, {"chest": True}).tolist() == [NOT_ASKED, YES, NOT_ASKED]
    assert encode(site, {"chest": False}).tolist() == [NOT_ASKED, NO, NOT_ASKED]
    assert encode(site, ["chest"]).tolist() == [NO, YES, NO]
    assert encode(site, ["nowhere"]).tolist() == encode(site, []).tolist() == [NO, NO, NO]


@pytest.mark.parametrize(
    ("id", "reply", "message"),
    [
        ("fever", "yes", "true or false"),
        ("fever", 1, "true or false"),
        ("intensity", True, "whole number"),
        ("intensity", 9, "'9'"),
        ("site", "chest", "list"),
        ("site", ["chets"], "Did you mean 'chest'"),
        ("travel", {"north": True, "south": True}, "one option"),
    ],
)
def test_a_wrong_reply_is_explained(toy_data, id, reply, message):
    with pytest.raises(AskdxError, match=message):
        encode(toy_data.catalog.finding(id), reply)


@pytest.mark.parametrize("age", [-1, 200, float("nan"), "forty", True])
def test_an_impossible_age_is_refused(age):
    with pytest.raises(AskdxError, match="Impossible age"):
        Transcript(age)


@pytest.mark.parametrize(
    "terms", [{"mode": "fast"}, {"budget": -1}, {"budget": float("nan")}, {"max_questions": 1.5}]
)
def test_a_senseless_goal_is_refused(terms):
    with pytest.raises(AskdxError, match=next(iter(terms))):
        Goal(**terms)
