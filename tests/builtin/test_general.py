import re
from collections import Counter

from askdx import builtin
from askdx.domain.catalog import URGENCIES

FACTS, ENGLISH = builtin.table("general/facts"), builtin.table("general/en")


def test_every_condition_has_an_urgency():
    assert len(FACTS["conditions"]) == 801
    assert {entry["urgency"] for entry in FACTS["conditions"].values()} == set(URGENCIES)


def test_every_symptom_has_a_question_and_synonyms():
    assert len(FACTS["findings"]) == 376
    assert ENGLISH["findings"].keys() == FACTS["findings"].keys()
    for id, term in ENGLISH["findings"].items():
        assert term["name"] and term["question"].endswith("?") and term["synonyms"], id


def test_the_tables_name_only_known_ids():
    assert {*ENGLISH["conditions"], *FACTS["added_symptoms"]} <= FACTS["conditions"].keys()
    for symptoms in FACTS["added_symptoms"].values():
        assert symptoms.keys() <= FACTS["findings"].keys()


def test_a_phrase_stands_for_one_symptom():
    phrases = Counter(
        phrase.lower()
        for term in ENGLISH["findings"].values()
        for phrase in (term["name"], *term["synonyms"])
    )
    assert [phrase for phrase, count in phrases.items() if count > 1] == []


def test_whatever_names_a_sex_is_limited_to_it():
    words = {
        "female": "pregnan|menstrua|menopaus|vagin|vulv|uter[iu]|ovar|endometri|placenta|abortion",
        "male": r"prostat|testic|\btestes|scrot|\bpeni[sl]|erectile",
    }
    for id, entry in (*FACTS["conditions"].items(), *FACTS["findings"].items()):
        for sex, pattern in words.items():
            if re.search(pattern, id):
                assert entry.get("sex") == sex, id
