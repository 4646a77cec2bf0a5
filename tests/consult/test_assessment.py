from dataclasses import replace

import pytest

import askdx
from askdx.consult.red_flags import rules

PNEUMONIA = ("E_201", "E_77", "E_91", "E_94", "E_220", "E_161", "E_118", "E_175", "E_144")
HEART_ATTACK = {"E_55": ["V_29", "V_101"], "E_57": ["V_31", "V_33"], "E_54": ["V_183", "V_196"]}


def labelled(model, *urgencies):
    conditions = zip(model.catalog.conditions, urgencies, strict=True)
    relabelled = tuple(replace(condition, urgency=urgency) for condition, urgency in conditions)
    return model.with_catalog(replace(model.catalog, conditions=relabelled))


def test_a_plain_cold_gets_self_care_only_once_it_is_screened(acute, finish):
    talk = acute.interview(age=30, sex="male", complaint="runny nose, cough and a sore throat")
    assert talk.assessment().urgency != "self-care"
    finish(talk)
    result = talk.assessment()
    assert (result.urgency, result.out_of_scope, result.red_flags) == ("self-care", False, ())
    assert result.likely[0] == result.conditions[0]


@pytest.mark.parametrize(
    ("age", "replies", "urgency"),
    [
        (30, {"screen:duration": "months"}, "routine"),
        (30, {"screen:intensity": "severe"}, "same-day"),
        (30, {"E_56": 9}, "same-day"),
        (85, {}, "routine"),
        (0.1, {}, "same-day"),
    ],
)
def test_duration_intensity_and_age_raise_the_same_cold(acute, finish, age, replies, urgency):
    talk = acute.interview(age=age, complaint="runny nose, cough and a sore throat")
    for id, reply in replies.items():
        talk.answer(id, reply)
    finish(talk)
    assert talk.assessment().urgency == urgency


def test_a_likely_emergency_needs_no_red_flag(acute, finish):
    talk = acute.interview(age=62, sex="male", findings={"E_53": True, **HEART_ATTACK})
    finish(talk, yes=("E_50", "E_148", "E_66", "E_105", "E_104", "E_79", "E_71", "E_69", "E_225"))
    result = talk.assessment()
    assert result.urgency == "emergency"
    assert "emergency" not in [flag.urgency for flag in result.red_flags]


@pytest.mark.parametrize(
    "complaint",
    ["bad belly ache since last night, threw up twice", "burning when I pee", "my heel hurts"],
)
def test_what_acute_does_not_know_is_out_of_scope(acute, finish, complaint):
    talk = acute.interview(age=30, sex="female", complaint=complaint)
    finish(talk)
    result = talk.assessment()
    assert (result.out_of_scope, result.likely, result.suggested_model) == (True, (), "general")
    assert result.urgency in ("same-day", "routine")
    assert "general" in result.scope_note
    assert len(result.conditions) == 49
    assert not any(c.name in " ".join(result.grounds) for c in result.conditions)


def test_reasons_for_and_against(acute):
    findings = dict.fromkeys(PNEUMONIA, True) | {"E_66": False, "E_170": True}
    talk = acute.interview(age=50, findings=findings)
    pneumonia = talk.explain("Pneumonia")
    assert {s.id for s in pneumonia.supporting} <= set(PNEUMONIA)
    assert len(pneumonia.supporting) >= 4
    assert {(s.id, s.present) for s in pneumonia.opposing} == {("E_66", False), ("E_170", True)}
    assert talk.assessment().conditions[0] == pneumonia


def test_reasons_from_an_agent_without_tables(toy_data):
    model = askdx.train(toy_data, "svm-ex")
    talk = model.interview(findings={"sign 4": True, "sign 5": True, "sign 10": True})
    assert {s.id for s in talk.explain("illness 2").supporting} == {"sign 4", "sign 5"}


def test_a_model_without_urgencies_speaks_only_of_red_flags(toy, finish):
    talk = toy.interview(age=30, findings={"sign 0": True})
    finish(talk)
    assert talk.assessment().urgency is None
    assert talk.assessment().advice
    talk.answer("screen:breathless", True)
    assert talk.assessment().urgency == "same-day"


def test_a_dangerous_runner_up_is_asked_about_and_counts(toy, finish):
    model = labelled(toy, "emergency", *["self-care"] * 5)

    def play(yes):
        talk = model.interview(age=30, findings={"pain": True}, budget=0)
        rule_outs = [question for question in finish(talk, yes) if question.condition]
        assert (rule_outs[0].id, rule_outs[0].condition) == ("sign 0", "illness 0")
        assert "rule out" in rule_outs[0].why
        return talk.assessment()

    assert play(yes=["sign 0"]).urgency == "emergency"
    assert play(yes=[]).urgency == "self-care"


def test_urgency_is_not_the_top_conditions_alone(toy):
    model = labelled(toy, "emergency", "emergency", *["self-care"] * 4)
    findings = {"pain": True, "sign 0": True, "sign 2": True, "sign 4": True, "sign 3": False}
    result = model.interview(findings=findings | {"sign 1": False}, screen=False).assessment()
    assert result.conditions[0].urgency == "self-care"
    assert result.urgency in ("emergency", "same-day")


@pytest.mark.parametrize("complaint", ["runny nose", "sore throat", "I have a cold"])
def test_a_cold_with_a_single_symptom_is_in_scope_and_soon_done(acute, finish, complaint):
    talk = acute.interview(age=30, sex="female", complaint=complaint)
    assert len(finish(talk)) <= 20
    result = talk.assessment()
    assert (result.urgency, result.out_of_scope) == ("self-care", False)
    assert result.likely[0].urgency == "self-care"


def test_only_a_screened_infant_is_spared_questions_for_adults(acute, finish):
    def asked(age, screen):
        talk = acute.interview(age=age, findings={"E_201": True, "E_91": True}, screen=screen)
        return {question.id for question in finish(talk)} & rules()["asked_from"].keys()

    assert asked(0.7, screen=False)
    assert asked(40, screen=True)
    assert not asked(0.7, screen=True)


def test_a_cold_that_is_getting_worse_gets_no_self_care(acute, finish):
    talk = acute.interview(age=30, complaint="runny nose, cough and a sore throat, getting worse")
    finish(talk)
    assert talk.assessment().urgency == "routine"


@pytest.mark.parametrize("reply", ["maybe", None])
def test_a_doubt_about_vomiting_blood_is_followed_up_and_gets_no_self_care(acute, finish, reply):
    talk = acute.interview(age=30, sex="male", complaint="runny nose, cough and a sore throat")
    talk.answer("E_210", reply)
    asked = {option.id for question in finish(talk) for option in question.options}
    assert "gut_bleeding" in asked
    assert talk.assessment().urgency == "routine"


def test_a_denial_that_is_taken_back_no_longer_stands(acute, finish):
    talk = acute.interview(age=30, sex="male", complaint="runny nose, cough and a sore throat")
    flag = next(q for q in finish(talk) if q.id.startswith("screen:")).options[0].id
    assert talk.assessment().urgency == "self-care"
    talk.answer(f"screen:{flag}", None)
    assert talk.assessment().urgency != "self-care"


def test_mostly_unsure_answers_get_no_self_care_however_sure_the_agent(toy, finish):
    def urgency(reply):
        model = labelled(toy, *["self-care"] * len(toy.catalog.conditions))
        first, *others = (f.id for f in toy.catalog.findings if f.kind == "binary")
        findings = {first: True} | dict.fromkeys(others, reply)
        talk = model.interview(age=30, findings=findings)
        finish(talk)
        return talk.assessment().urgency

    assert (urgency(False), urgency("maybe")) == ("self-care", "routine")


@pytest.mark.parametrize("new", ["since this morning chest pain", "chest pain for 2 days"])
def test_an_old_symptom_does_not_make_a_new_one_look_chronic(acute, new):
    def lasting(complaint):
        screening = acute.interview(age=60, complaint=complaint)._now.screening
        return "long" in screening.signs, screening.told.duration

    assert lasting("cough for 3 months") == (True, "months")
    assert lasting(f"cough for 3 months, and {new}") == (False, None)
