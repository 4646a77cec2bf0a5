import pytest

from askdx.consult.parsing import PhraseMatcher, Stance

MATCHER = PhraseMatcher(
    {
        "pain": ["pain"],
        "chest": ["chest pain"],
        "airless": ["can't breathe"],
        "muddled": ["not making sense"],
    }
)


@pytest.mark.parametrize(
    ("text", "stance"),
    [
        ("my chest really hurts", Stance.AFFIRMED),
        ("I don't have any chest pain", Stance.DENIED),
        ("no chest pain when I rest", Stance.PARTLY_DENIED),
        ("never had chest pain before", Stance.DOUBTED),
        ("I had no chest pain yesterday", Stance.DOUBTED),
        ("no chest pain until this morning", Stance.AFFIRMED),
        ("chest pain, but it has gone", Stance.ENDED),
        ("chest pain that went away and came back", Stance.AFFIRMED),
        ("chest pain as a child", Stance.PAST),
    ],
)
def test_stances(text, stance):
    (hit,) = (hit for hit in MATCHER.read(text).hits if hit.key == "chest")
    assert hit.stance is stance
    assert hit.negated == (stance in (Stance.DENIED, Stance.PARTLY_DENIED))


def test_overlapping_hits_are_all_kept_with_their_spans():
    text = "Awful pain in my chest"
    found = {hit.key: text[hit.start : hit.end] for hit in MATCHER.read(text).hits}
    assert found == {"pain": "pain", "chest": "pain in my chest"}


def test_a_phrases_own_negation_affirms_it():
    hits = MATCHER.read("he isn't making any sense and is unable to breath").hits
    assert [(hit.key, hit.negated) for hit in hits] == [("muddled", False), ("airless", False)]


def test_difficulty_is_less_than_inability():
    assert MATCHER.read("trouble breathing").hits == []
