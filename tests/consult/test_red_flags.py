import json
from dataclasses import replace
from pathlib import Path
from string import Formatter

import pytest

from askdx import builtin
from askdx.consult.entries import _known_signs
from askdx.consult.red_flags import Rule, flags, matches, rules
from askdx.consult.signs import _expanded, affirmed, age_signs, reader_for
from askdx.domain.wording import Term, Wording

# Model-labelled complaints, by the emergency that each must raise in a 50-year-old.
COMPLAINTS = json.loads((Path(__file__).parent / "complaints.json").read_text("utf-8"))


def emergencies(text, language="en", age=50):
    signs = affirmed(reader_for(language).read(text)) | age_signs(age)
    return [flag.id for flag in matches(signs).raised if flag.urgency == "emergency"]


def offered(questions):
    return {o.id for q in questions if q.id.startswith("screen:") for o in q.options}


@pytest.mark.parametrize(
    ("language", "flag"),
    [(language, flag) for language, by in COMPLAINTS.items() for flag in by if flag != "harmless"],
)
def test_a_flag_is_caught_in_lay_words(language, flag):
    texts = COMPLAINTS[language][flag]
    assert [text for text in texts if flag not in emergencies(text, language)] == []


@pytest.mark.parametrize("language", COMPLAINTS)
def test_denials_history_and_figures_of_speech_raise_nothing(language):
    assert [t for t in COMPLAINTS[language]["harmless"] if emergencies(t, language)] == []


@pytest.mark.parametrize("language", builtin.languages())
def test_every_phrase_gives_its_sign(language):
    """The grammar drops small words, so an exception can end up cancelling its own phrase."""
    words = builtin.section(language, "red_flags")
    patterns = words["signs"] | {id: f.get("phrases", []) for id, f in words["flags"].items()}
    dead = [
        text
        for sign, listed in patterns.items()
        for pattern in listed
        if not pattern.startswith("-")
        for text in _expanded(pattern.lstrip("="))
        if not reader_for(language).read(text).get(sign)
    ]
    assert dead == []


def test_the_rules_speak_only_of_signs_that_exist():
    used = {
        sign
        for listed in [
            map(Rule.parse, rules()["not_minor"]),
            *(flag.raised_by + flag.asked_for for flag in flags().values()),
        ]
        for rule in listed
        for term in (*(group for _, group in rule.needed), rule.excluded)
        for sign in term
    }
    used.update(*rules()["implies"].values(), rules()["implies"], rules()["background"])
    from_scales = {"rated", "rated_severe"}
    used.update(*rules()["findings"].values(), rules()["vague"], rules()["fresh"])
    used.update(*rules()["cold"].values())
    assert used - _known_signs() == from_scales


@pytest.mark.parametrize("language", builtin.languages()[1:])
def test_a_language_has_all_that_english_has(language):
    def shape(node):
        if isinstance(node, dict):
            return {key: shape(value) for key, value in node.items()}
        return {field for _, field, _, _ in Formatter().parse(node) if field}

    english, other = (builtin.section(code, "red_flags") for code in ("en", language))
    assert other["signs"].keys() == english["signs"].keys()
    for id in flags():
        assert {"name", "question", "reason"} <= other["flags"][id].keys()
        assert ("action" in other["flags"][id]) == ("action" in english["flags"][id])
    assert shape(builtin.section(language, "consult")) == shape(builtin.section("en", "consult"))


def test_age_decides_whether_a_fever_is_an_emergency():
    assert emergencies("temperature of 38.2", age=0.1) == ["infant_fever"]
    assert emergencies("temperature of 38.2", age=4) == []
    assert emergencies("temperature of 37.1", age=0.1) == []


def test_a_long_history_does_not_make_a_new_pain_old():
    assert emergencies("diabetic for 12 years, crushing chest pain") == ["heart_attack"]
    assert emergencies("squeezing in my chest, on and off for 3 months") == []


def test_a_hit_in_the_complaint_ends_the_interview(acute):
    talk = acute.interview(age=71, complaint="her face is drooping and her speech is slurred")
    result = talk.assessment()
    assert talk.next_question() is None
    assert (result.urgency, [flag.id for flag in result.red_flags]) == ("emergency", ["stroke"])
    assert result.red_flags[0].action in result.advice
    assert result.likely == ()


def test_a_yes_ends_the_interview_and_back_reopens_it(acute):
    talk = acute.interview(age=24, sex="male", complaint="my belly hurts")
    question = talk.next_question()
    talk.answer(question.id, ["appendicitis"])
    assert talk.next_question() is None
    assert talk.assessment().urgency == "emergency"
    talk.back()
    assert talk.next_question() == question
    assert talk.assessment().red_flags == ()


def test_without_screening_a_flag_is_reported_but_stops_nothing(acute, finish):
    talk = acute.interview(age=60, complaint="crushing chest pain", screen=False)
    questions = finish(talk)
    assert questions
    assert not offered(questions)
    assert talk.assessment().urgency == "emergency"


def test_the_questions_fit_the_complaint_age_and_sex(acute, finish):
    def asked(age, sex, complaint):
        return offered(finish(acute.interview(age=age, sex=sex, complaint=complaint)))

    woman, boy = asked(28, "female", "belly ache"), asked(13, "male", "belly ache")
    assert "pregnancy_pain_or_bleeding" in woman - boy
    assert "testicular_pain" in boy - woman
    assert "pregnancy_pain_or_bleeding" not in asked(80, "female", "belly ache")
    assert {"infant_fever", "very_ill_child"} <= asked(0.1, "male", "runny nose")
    assert not {"appendicitis", "infant_fever"} & asked(30, "male", "runny nose, itchy eyes")


@pytest.mark.parametrize("complaint", ["", "asdf qwer", "me duele mucho"])
def test_what_is_not_understood_leads_to_broad_screening(acute, finish, complaint):
    talk = acute.interview(age=40, sex="female", complaint=complaint)
    questions = finish(talk)
    assert {"stroke", "poisoning", "suicide", "sepsis", "serious_injury"} <= offered(questions[:4])
    assert any(not question.id.startswith("screen:") for question in questions)
    assert talk.assessment().out_of_scope


def test_dont_know_is_no_denial(acute, finish):
    def urgency(reply):
        talk = acute.interview(age=30, complaint="runny nose, cough and a sore throat")
        talk.answer(talk.next_question().id, reply)
        finish(talk)
        return talk.assessment().urgency

    assert (urgency([]), urgency(None)) == ("self-care", "same-day")


def test_a_doubt_is_asked_first_and_counts_unless_it_is_denied(acute):
    def urgency(reply):
        talk = acute.interview(age=40, complaint="not sure if he is confused")
        question = talk.next_question()
        assert question.options[0].id == "confusion"
        talk.answer(question.id, reply)
        return talk.assessment().urgency

    assert urgency(None) == "emergency"
    assert urgency([]) != "emergency"


def test_a_finding_that_is_the_flag_itself_outweighs_a_denial(acute):
    talk = acute.interview(age=50, findings={"E_173": True, "screen:gut_bleeding": False})
    assert talk.assessment().red_flags == ()
    talk.answer("E_210", True)
    assert [flag.id for flag in talk.assessment().red_flags] == ["gut_bleeding"]
    assert talk.next_question() is None


def test_a_past_illness_among_the_findings_is_no_flag(acute):
    talk = acute.interview(age=70, findings={"E_107": True, "E_105": True, "E_201": True})
    assert talk.assessment().red_flags == ()


def test_any_model_raises_flags_through_its_findings_names(toy):
    names = {"sign 0": Term("Vomiting blood"), "sign 1": Term("Neck stiffness")}
    model = toy.with_catalog(replace(toy.catalog, wording={"en": Wording(findings=names)}))
    assert model.interview(findings={"sign 0": True}).assessment().urgency == "emergency"

    talk = model.interview(age=20, findings={"sign 1": True, "fever": True})
    assert talk.next_question().options[0].id == "meningitis"


def test_a_rule_can_need_several_signs_of_a_group():
    rule = Rule.parse("2*pale|drowsy|rigors fever !long")
    assert rule.holds(frozenset({"pale", "rigors", "fever"}))
    assert not rule.holds(frozenset({"pale", "fever"}))
    assert not rule.holds(frozenset({"pale", "rigors", "fever", "long"}))


def test_an_exact_phrase_ends_at_punctuation_and_can_be_denied():
    assert emergencies("He ISN’T breathing") == ["unresponsive"]
    assert emergencies("A fever? I think not. Breathing is fine") == []
    assert emergencies("no word salad") == []


def test_answers_that_add_up_to_a_denied_emergency_still_count(acute, finish):
    talk = acute.interview(age=20, complaint="I feel feverish")
    finish(talk)
    assert talk.assessment().urgency != "emergency"
    talk.answer("E_192", True)  # a neck too stiff to turn
    result = talk.assessment()
    assert (result.urgency, result.red_flags) == ("emergency", ())
    assert "meningitis" in result.grounds[0]


def test_a_flag_that_was_misread_in_the_complaint_can_be_taken_back(acute, finish):
    talk = acute.interview(age=30, complaint="I was up coughing, my speech today is garbled")
    assert talk.assessment().urgency == "emergency"
    talk.answer("screen:stroke", False)
    finish(talk)
    assert talk.assessment().urgency != "emergency"
