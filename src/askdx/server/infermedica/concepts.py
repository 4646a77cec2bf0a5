"""A model as the vendor would list it: yes/no observations and conditions, each under a slug."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from askdx import builtin
from askdx.consult.entries import DURATION, INTENSITY, flags_id, own_finding
from askdx.consult.questions import Statement
from askdx.consult.red_flags import Flag, flags
from askdx.consult.signs import own_language
from askdx.consult.situation import practice_of
from askdx.domain.catalog import Condition, Finding, Kind
from askdx.domain.transcript import Entry
from askdx.model import Model
from askdx.server.infermedica import wire

TRIAGE_LEVELS = {
    "emergency": "emergency",
    "same-day": "consultation_24",
    "routine": "consultation",
    "self-care": "self_care",
}
SERIOUSNESS = {"emergency": "emergency", "same-day": "serious"}
_SEVERITY = {"emergency": "severe", "same-day": "moderate", "routine": "mild", "self-care": "mild"}


@dataclass(frozen=True)
class Observation:
    """A yes/no finding, one option of any other finding, or a red flag."""

    id: str
    name: str
    question: str
    finding: Finding
    option: str | None = None
    urgency: str | None = None  # a red flag's

    @property
    def type(self) -> wire.ConceptType:
        return "risk_factor" if self.finding.antecedent else "symptom"

    @property
    def named(self) -> wire.Named:
        return wire.Named(self.id, self.name, self.name)


class Concepts:
    """One model's, in one language."""

    def __init__(self, model: Model, language: str) -> None:
        self.model, self.language = model, language
        self.words = builtin.section(own_language(model.catalog, language), "page")
        self.practice = practice_of(model.agent, language)
        self._phrasebook = self.practice.phrasebook

        catalog = model.catalog
        findings = [*catalog.findings, own_finding(DURATION), own_finding(INTENSITY)]
        findings += map(_as_finding, flags().values())
        slugs = slugs_of(finding.id for finding in findings)
        listed = [each for f in findings for each in self._observations(f, slugs[f.id])]
        self.observations = {each.id: each for each in listed}
        self._by_answer = {(each.finding.id, each.option): each for each in listed}
        self._children: dict[str | None, list[Observation]] = {}
        for each in listed:
            self._children.setdefault(each.finding.parent, []).append(each)

        slugs = slugs_of(catalog.condition_indices)
        names = zip(catalog.conditions, self._phrasebook.condition_names, strict=True)
        self.named_conditions = {c.id: wire.Named(f"c_{slugs[c.id]}", n, n) for c, n in names}
        self.conditions = {self.named_conditions[c.id].id: c for c in catalog.conditions}

    def observation(self, id: str, option: str | None = None) -> Observation:
        """By askdx's ids. An option of a question about red flags is the flag itself."""
        return self._by_answer.get((id, option)) or self._by_answer[flags_id([option or id]), None]

    def stated(self, statement: Statement) -> list[Observation]:
        """What a statement is about. "None of these" is about every option."""
        if (statement.id, None) in self._by_answer:
            return [self.observation(statement.id)]
        options = statement.options or [
            o.id for o in self._phrasebook.question(statement.id).options
        ]
        return [self.observation(statement.id, option) for option in options]

    def described(self, observation: Observation) -> wire.Observation:
        finding = observation.finding
        children = [
            {"id": child.id, "parent_relation": self._relation(child)}
            for child in self._children.get(finding.id, ())
        ]
        return wire.Observation(
            **vars(observation.named),
            sex_filter=finding.sex
            or self.practice.site_sexes.get(observation.option or "", "both"),
            category="Risk factors" if finding.antecedent else "Signs and symptoms",
            question=observation.question,
            seriousness=SERIOUSNESS.get(observation.urgency or "", "normal"),
            parent_id=finding.parent and self.observation(finding.parent).id,
            parent_relation=finding.parent and self._relation(observation),
            children=children,
            extras={"askdx_id": finding.id, "askdx_option": observation.option},
        )

    def described_condition(self, condition: Condition) -> wire.Condition:
        level = self._phrasebook.messages["levels"][condition.urgency or "unknown"]
        return wire.Condition(
            **vars(self.named_conditions[condition.id]),
            sex_filter=condition.sex or "both",
            categories=[condition.group] if condition.group else [],
            prevalence=None,
            acuteness=None,
            severity=_SEVERITY.get(condition.urgency or ""),
            triage_level=TRIAGE_LEVELS.get(condition.urgency or ""),
            extras={
                "hint": level["headline"],
                "icd10_code": condition.icd10,
                "askdx_id": condition.id,
            },
        )

    def _relation(self, child: Observation) -> str:
        if child.option in self.model.catalog.regions:
            return "location"
        return "severity" if child.finding.kind is Kind.SCALE else "character"

    def _observations(self, finding: Finding, slug: str) -> Iterator[Observation]:
        id = ("p_" if finding.antecedent else "s_") + slug
        question = self._phrasebook.question(finding.id)
        if not finding.options:
            name = self._phrasebook.statements(Entry(finding.id, True))[0].text
            if question.options:
                flag = question.options[0]
                text = self._as_question(flag.text)
                yield Observation(id, name, text, finding, urgency=flags()[flag.id].urgency)
            else:
                yield Observation(id, name, question.text, finding)
        for option, slug in slugs_of(finding.options).items():
            name = self._phrasebook.statements(Entry(finding.id, {option: True}))[0].text
            yield Observation(f"{id}--{slug}", name, self._as_question(name), finding, option)

    def _as_question(self, text: str) -> str:
        return str(self.words["question.applies"].format(text=text))


def slugs_of(ids: Iterable[str]) -> dict[str, str]:
    """A URL-safe name for each id. Where letters are lost or two would clash, a hash is added."""
    plain, lossy = {}, set()
    for id in ids:
        letters = "".join(
            c for c in unicodedata.normalize("NFKD", id) if not unicodedata.combining(c)
        )
        plain[id] = "-".join(re.findall("[a-z0-9_]+", letters.lower()))
        if not plain[id] or any(c.isalnum() and not c.isascii() for c in letters):
            lossy.add(id)
    counts = Counter(plain.values())
    return {
        id: slug
        if counts[slug] == 1 and id not in lossy
        else f"{slug}-{hashlib.sha256(id.encode()).hexdigest()[:10]}".lstrip("-")
        for id, slug in plain.items()
    }


def _as_finding(flag: Flag) -> Finding:
    return Finding(flags_id([flag.id]), sex=flag.sex, min_age=flag.min_age, max_age=flag.max_age)
