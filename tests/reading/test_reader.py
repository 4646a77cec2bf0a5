import pytest

from askdx.reading import MAX_LENGTH, Reader
from askdx.reading.mentions import SURE

READER = Reader()


def contexts(text, age=None):
    return {m.concept: m.context for m in READER.read(text, age).mentions if m.confidence >= SURE}


@pytest.mark.parametrize(
    ("text", "finding", "context"),
    [
        ("no rash, vomiting or wheeze", "wheeze", "denied"),
        ("denies nausea, fever and chills", "chills", "denied"),
        ("No lower limb swelling", "leg-swelling", "denied"),
        ("no pain", "pain", "denied"),
        ("non smoker", "smoker", "denied"),
        ("no rash cant breathe", "breathless-severe", "affirmed"),
        ("Cough: yes\nWheeze: no\nRash: yes", "wheeze", "denied"),
        ("Cough: yes\nWheeze: no\nRash: yes", "rash", "affirmed"),
        ("no pain except in my chest", "chest-pain", "affirmed"),
        ("pt c/o SOB and h/a", "breathless", "affirmed"),
        ("my ankle is swollen and painful", "ankle-pain", "affirmed"),
        ("I feel like passing out", "near-fainting", "affirmed"),
        ("not sure if I have a fever", "fever", "uncertain"),
        ("Earache. I fainted in 2016", "fainting", "past"),
        ("I have earache. My uncle has chest pain", "chest-pain", "other-person"),
        ("I have a sore throat. My sister has seizures", "seizure", "other-person"),
        ("I have a cough. What if I get chest pain?", "chest-pain", "hypothetical"),
        ("my daughter has a fever", "fever", "affirmed"),
        ("smelly discharge, had my baby five days ago", "recently-gave-birth", "affirmed"),
        ("allergic to penicillin", "has-drug-allergy", "affirmed"),
        ("I take warfarin", "takes-blood-thinner", "affirmed"),
        ("j'ai de la fie\u0300vre", "fever", "affirmed"),
        ("je ne tousse pas", "cough", "denied"),
        ("j'ai une douleur dans la poitrine", "chest-pain", "affirmed"),
    ],
)
def test_each_mention_has_its_context(text, finding, context):
    assert contexts(text).get(finding) == context


@pytest.mark.parametrize(
    ("text", "age", "finding"),
    [
        ("temp 34.2", 70, "temperature-very-low"),
        ("fever of 104.5F", 30, "fever-very-high"),
        ("pulse 35", 70, "pulse-very-slow"),
        ("heart rate 145", 30, "pulse-very-fast"),
        ("BP 80/50", 50, "blood-pressure-low"),
        ("blood pressure 210/125", 50, "blood-pressure-very-high"),
        ("sats 86%", 50, "oxygen-very-low"),
        ("glucose 45 mg/dl", 50, "blood-sugar-very-low"),
        ("sugar is 27 mmol", 50, "blood-sugar-very-high"),
        ("peak flow 40% of my best", 20, "peak-flow-very-low"),
        ("took 8 g of paracetamol", 20, "overdose-paracetamol"),
        ("swallowed 25 tablets", 20, "overdose"),
    ],
)
def test_a_reading_gives_its_finding(text, age, finding):
    assert contexts(text, age).get(finding) == "affirmed"


@pytest.mark.parametrize(
    ("text", "age", "finding"),
    [
        ("heart rate 145", 0.5, "pulse-fast"),
        ("took 1 g of paracetamol", 20, "overdose-paracetamol"),
        ("itchy", 30, "pain-severe"),
        ("my knee hurts", 30, "both-sides"),
        ("back pain", 30, "upper-back-pain"),
        ("a strong smell", 30, "loss-of-smell"),
        ("I have a sore throat", 30, "recent-sore-throat"),
        ("a bit of a sore throat", 30, "vulval-pain"),
    ],
)
def test_it_claims_only_what_was_said(text, age, finding):
    assert finding not in contexts(text, age)


@pytest.mark.parametrize(
    ("text", "age", "sex", "by_carer"),
    [
        ("67M with a cough", 67, "male", False),
        ("my 4 year old daughter has earache", 4, "female", True),
        ("I am 31 and I have a rash", 31, None, False),
    ],
)
def test_the_patient_as_the_text_has_them(text, age, sex, by_carer):
    reading = READER.read(text)
    assert (reading.age, reading.sex, reading.by_carer) == (age, sex, by_carer)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("me duele el pecho", "es"),
        ("a cough, ich kann nicht atmen", "de"),
        ("у меня болит грудь", "ru"),
        ("feaver and a caugh", None),
        ("amlodipine ramipril", None),
    ],
)
def test_a_language_that_it_lacks_is_named(text, language):
    assert READER.read(text).other_language == language


def test_a_text_as_long_as_the_limit_is_read_to_its_end():
    text = ("arm, leg, " * MAX_LENGTH)[: MAX_LENGTH - 12] + ". A fever."
    assert contexts(text)["fever"] == "affirmed"


@pytest.mark.parametrize(
    ("word", "opposite"),
    [("microcephaly", "large-head"), ("hypoactive", "hyperactivity"), ("hypohidrosis", "sweating")],
)
def test_a_word_is_never_corrected_into_its_opposite(word, opposite):
    assert opposite not in contexts(f"my son is {word}")
