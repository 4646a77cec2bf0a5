"""What a column's name says about it."""

import re
from collections.abc import Sequence

from askdx.data.tables.columns import fold
from askdx.data.tables.vocabulary import TIME_UNITS, meanings, words

_DIAGNOSIS_WORDS = words(
    "diagnosis, diagnoses, diagnose, diagnostic, diagnóstico, diagnostico, diagnosi, dx, диагноз"
)
_DIAGNOSIS_NAMES = words(
    "condition, disease, illness, pathology, prognosis, label, diag, disease tag, disease name, "
    "condition name, maladie, pathologie, krankheit, enfermedad, 疾病, 病名"
)
_ABOUT_DIAGNOSIS = words(
    "date, code, id, icd, icd10, snomed, notes, note, by, group, category, differential, age, "
    "test, imaging, certainty, previous, prior, past"
)
_ROLES = meanings(
    age="patient age, age group, age band, age range, age at visit, âge, alter, edad, idade, età, "
    "возраст, 年龄, 年齡",
    sex="gender, patient sex, patient gender, sex at birth, m f, f m, sexe, genre, sexo, sesso, "
    "geschlecht, пол, 性别, 性別",
    split="partition",
    opening="opening finding, opening findings, initial evidence",
    complaint="chief complaint, presenting complaint, main complaint, reason for visit, "
    "motif, 主诉",
    list="findings, finding, symptoms, symptom, signs, sign, signs and symptoms, signs symptoms, "
    "complaints, evidences, evidence, positives, present, positive findings, symptoms present, "
    "finding name, symptom name, finding id, "
    "presenting symptoms, symptom list, symptômes, symptomes, symptôme, symptome, síntomas, "
    "sintomas, 症状",
    denials="denied, denies, absent, negatives, negative findings, absent findings, "
    "denied findings, absent symptoms, denied symptoms, symptoms denied, symptoms absent",
    probability="prob, p, frequency, freq, likelihood, chance, how often, percent, percentage, "
    "probabilité, fréquence, häufigkeit, 概率, 频率",
    option="answer, value, choice",
    prevalence="prior, prévalence, how common, 患病率",
    urgency="urgence, triage, triage level, 紧急程度",
    group="diagnosis group, condition group, disease group, group id, groupe",
    icd10="icd, icd 10, icd code, icd10 code, icd 10 code, cim 10, cim10",
    snomed="snomed ct, snomed code, snomed id",
)

DATE, IDENTIFIER, FREE_TEXT = "a date", "an identifier", "free text"
# A name is of a kind if it has any of the first words, or only the second, or one of the third
# within it: Chinese has no spaces.
_NOT_FINDINGS = {
    DATE: (
        words(
            "date, dob, birthday, birthdate, timestamp, datetime, datum, geburtsdatum, fecha, "
            "naissance"
        ),
        words("time, year, month, day, visit, arrival, created, updated, at, of, birth, born"),
        ("日期", "出生"),
    ),
    IDENTIFIER: (
        words(
            "id, uuid, identifier, mrn, nhs, ssn, name, names, surname, firstname, lastname, "
            "initials, phone, telephone, tel, email, address, postcode, zip, zipcode, passport, "
            "insurance, doctor, physician, clinician, provider, nurse, unnamed, nom, prénom, "
            "adresse, téléphone, médecin, nombre, vorname, nachname, pid, patientid, visitid, "
            "subjid, usubjid, attending, practitioner, guardian, kin"
        ),
        words(
            "patient, pt, client, owner, caller, case, record, chart, file, visit, encounter, row, "
            "index, serial, no, nr, n, o, num, number, code, ref, reference, postal, mobile, mail, "
            "e, seen, entered, by, dr, gp, vet, staff, clinic, hospital, room, bed, city, town, "
            "street, village, dossier, who, person, subject, member, resident, participant, "
            "pat, hn"
        ),
        ("姓名", "编号", "序号", "病历号", "门诊号", "住院号", "身份证", "电话", "地址", "医生"),
    ),
    FREE_TEXT: (
        words("note, notes, comment, comments, remark, remarks, narrative, commentaire, bemerkung"),
        words("free, text, description, summary, details, memo"),
        ("备注",),
    ),
}
_AFTERWARDS = words(
    "treatment, therapy, prescription, prescribed, rx, plan, outcome, disposition, referral, "
    "referred, admitted, discharged, follow, up, followup, billing, billed, fee, "
    "traitement, 治疗, 处方"
)
_AFTERWARDS_FILLERS = words("given, code, to, drug, medication, antibiotic, antibiotics")
_BIRTH = words("dob, birth, birthday, birthdate, born, naissance, geburtsdatum, 出生日期")
_ANSWERS = words("present, presence, answer, value, response, status, reported, result")
_UNIT = re.compile(r"[(\[（]([^()\[\]（）]{1,60})[)\]）]\s*$")


def header_words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))


def names_diagnosis(name: str) -> bool:
    parts = header_words(name)
    if len(parts) > 4 or re.search(r"[,;|]", name) or _ABOUT_DIAGNOSIS.intersection(parts):
        return False
    return _mentions_diagnosis(parts) or " ".join(header_words(bare(name))) in _DIAGNOSIS_NAMES


def role_of(name: str) -> str | None:
    """The role that a name gives its column, such as "age" for "Age (years)"."""
    parts = header_words(bare(name))
    if role := _ROLES.get(" ".join(parts)):
        return role
    if parts and _ROLES.get(parts[0]) == "age" and set(parts[1:]) <= {"in", *TIME_UNITS}:
        return "age"
    # Symptom 1, Symptom 2, …
    return "list" if _ROLES.get(" ".join(parts).rstrip("0123456789 ")) == "list" else None


def names_birth(name: str) -> bool:
    parts = header_words(name)
    return not _BIRTH.isdisjoint(parts) or "".join(parts) in _BIRTH


def names_answer(name: str) -> bool:
    """Whether the column could say if its row's finding is there."""
    return not _ANSWERS.isdisjoint(header_words(name))


def is_knowledge_header(names: Sequence[str]) -> bool:
    return {"list", "probability"} <= set(map(role_of, names))


def comes_afterwards(name: str) -> bool:
    """Whether the column tells what was done about the diagnosis."""
    parts = set(header_words(name)) - _AFTERWARDS_FILLERS
    return bool(parts) and parts <= _AFTERWARDS


def why_no_finding(name: str) -> str | None:
    """What the name shows a column to be, if that is nothing to ask a patient."""
    parts = header_words(name)
    for what, (any_of, only, within) in _NOT_FINDINGS.items():
        if any_of.intersection(parts) or any(word in name for word in within):
            return what
        if parts and len(name) > 1 and only.issuperset(parts):
            return what
    if _mentions_diagnosis(parts):
        return "about the diagnosis, and so gives it away"
    return None if parts else IDENTIFIER  # "#"


def unit_of(name: str) -> str:
    """The unit in "Weight (kg)" or "days of fever"."""
    bracketed = _UNIT.search(name)
    if bracketed and len(bracketed[1]) <= 12:
        return TIME_UNITS.get(fold(bracketed[1]), bracketed[1].strip())
    times = [word for word in header_words(name) if word in TIME_UNITS and len(word) > 2]
    return TIME_UNITS[times[0]] if times and "per" not in header_words(name) else ""


def bare(name: str) -> str:
    """A name without its unit."""
    return _UNIT.sub("", name).strip() or name


def legend(name: str) -> dict[str, str]:
    """The codes' meanings in a name such as "Sex (1=male, 2=female)"."""
    bracketed = _UNIT.search(name)
    pairs = re.findall(
        r"(\w+) ?= ?([^,;/=]+?) ?(?=[,;/]|$| \w+ ?=)", bracketed[1] if bracketed else ""
    )
    return {fold(code): meaning for code, meaning in pairs}


def _mentions_diagnosis(parts: Sequence[str]) -> bool:
    return any(part in _DIAGNOSIS_WORDS or "诊断" in part for part in parts)
