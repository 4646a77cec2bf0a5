"""A complaint in a person's own words, as answers to a catalog's findings."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import groupby

from askdx import builtin
from askdx.consult.parsing.grammar import grammar_of
from askdx.consult.parsing.lexicon import Lexicon, Target
from askdx.consult.parsing.matcher import PhraseMatcher, Reading
from askdx.consult.parsing.people import about_the_patient
from askdx.consult.parsing.search import SearchIndex
from askdx.consult.parsing.selection import Found, select
from askdx.consult.parsing.stance import Stance
from askdx.consult.parsing.tokens import EMPTY, JOINERS, NEGATORS, Role, Token, content, roles
from askdx.domain.catalog import Catalog, Kind
from askdx.domain.transcript import Reply

_PARSED_SCORE = 0.96  # below a name that is being typed
_HISTORY_COST = 0.06  # "head" is likelier to mean a headache than a past head injury
_SAYS_LITTLE = EMPTY | NEGATORS | {Role.DEGREE, Role.SIDE, Role.PERSON}


@dataclass(frozen=True)
class Mention:
    finding: str
    option: str | None
    present: bool
    words: str  # as they stand in the text
    label: str  # the catalog's name for it, to show for confirmation


@dataclass(frozen=True)
class Complaint:
    findings: dict[str, Reply]  # a multiple choice is answered in part, as {option: bool}
    mentions: tuple[Mention, ...]
    unread: tuple[str, ...]  # the stretches of text that gave no finding
    duration_days: float | None
    temperature_c: float | None


@dataclass(frozen=True)
class Suggestion:
    finding: str
    option: str | None
    label: str
    score: float  # from 0 to 1


class ComplaintParser:
    def __init__(self, catalog: Catalog, language: str = "en") -> None:
        self._catalog = catalog
        self._words = catalog.words(language)
        # A clinic may word its catalog in a language for which askdx has no grammar.
        self._names_only = language in catalog.wording and language not in builtin.languages()
        if self._names_only:
            language = "en"
        self._lexicon = Lexicon(catalog, self._words, grammar_of(language))
        self._matcher = PhraseMatcher(self._lexicon.phrases, language)

    def parse(self, text: str) -> Complaint:
        reading = self._matcher.read(text)
        found = select(reading.hits, self._catalog, self._lexicon)
        hits = about_the_patient(found, reading.tokens, self._catalog)
        hits = self._without_stretched_denials([hit for hit in hits if self._counts(hit)])
        mentions = self._mentions(hits, text)
        return Complaint(
            findings=self.replies(mentions),
            mentions=mentions,
            unread=tuple(_unread(text, reading.tokens, hits)),
            duration_days=self._duration(reading, found, hits),
            temperature_c=reading.temperature_c,
        )

    def replies(self, mentions: Sequence[Mention]) -> dict[str, Reply]:
        """The answers that these mentions give: all of them, or those that a person confirmed."""
        replies: dict[str, Reply] = {}
        choices: dict[str, dict[str, bool | None]] = {}
        for mention in mentions:
            finding = self._catalog.finding(mention.finding)
            if mention.present and finding.parent is not None:
                replies[finding.parent] = True
            if mention.option is None:
                denial: Reply = [] if finding.kind is Kind.MULTIPLE else finding.default
                replies.setdefault(finding.id, denial if finding.options else mention.present)
            elif finding.kind is Kind.MULTIPLE:
                replies[finding.id] = choices.setdefault(finding.id, {})
                choices[finding.id][mention.option] = mention.present
            else:
                scale = finding.kind is Kind.SCALE
                replies[finding.id] = int(mention.option) if scale else mention.option
        # "No pain" has answered every question about the pain.
        return {
            id: reply
            for id, reply in replies.items()
            if replies.get(self._catalog.finding(id).parent or "") is not False
        }

    def search(self, text: str, limit: int = 10) -> list[Suggestion]:
        """The findings and body sites most like the text, which may be half typed."""
        mentions = self.parse(text).mentions
        scores = self._index.scores(text)
        for mention in mentions:
            if (target := Target(mention.finding, mention.option)) in self._searchable:
                scores[target] = max(scores.get(target, 0), _PARSED_SCORE)
        for target in scores:
            scores[target] -= _HISTORY_COST * self._catalog.finding(target.finding).antecedent
        ranked = sorted(scores.items(), key=lambda item: -item[1])[: max(limit, 0)]
        return [
            Suggestion(*target, self._lexicon.label(target), round(score, 3))
            for target, score in ranked
        ]

    @cached_property
    def _searchable(self) -> dict[Target, list[str]]:
        searchable = {}
        for target, phrases in self._lexicon.phrases.items():
            finding = self._catalog.finding(target.finding)
            if finding.kind is Kind.BINARY:
                searchable[target] = [self._lexicon.label(target), *phrases]
            elif target.option is not None and finding.kind is Kind.MULTIPLE:
                anchor = self._words.finding(self._lexicon.anchors[finding.id]).name
                searchable[target] = [f"{phrase} {anchor}" for phrase in phrases]
        return searchable

    @cached_property
    def _index(self) -> SearchIndex:
        return SearchIndex(self._matcher.grammar, self._searchable)

    def _counts(self, hit: Found) -> bool:
        finding = self._catalog.finding(hit.key.finding)
        if self._names_only and not hit.tokens.issuperset(content(hit.clause)):
            return False  # any other word might be a negation
        if hit.stance in (Stance.PAST, Stance.ENDED):
            return Role.PAST in roles(self._name(hit))  # as for "Past pneumonia"
        if hit.stance is Stance.DENIED and finding.kind in (Kind.SINGLE, Kind.SCALE):
            return hit.key.option is None and finding.default is not None
        return hit.stance in (Stance.AFFIRMED, Stance.DENIED)

    def _without_stretched_denials(self, hits: list[Found]) -> list[Found]:
        """Vomiting suggests nausea too, but "no vomiting" denies only what it names."""

        def names(hit: Found) -> bool:
            terms = {token.term for token in content(hit.tokens)}
            return any(token.term in terms for token in self._name(hit))

        denials = [hit for hit in hits if hit.negated and hit.key.option is None]
        named = {hit for hit in denials if names(hit)}
        spoken_for = {hit.tokens for hit in named}
        stretched = {hit for hit in denials if hit.tokens in spoken_for} - named
        return [hit for hit in hits if hit not in stretched]

    def _name(self, hit: Found) -> list[Token]:
        return self._matcher.grammar.tokens(self._words.finding(hit.key.finding).name)

    def _mentions(self, hits: Sequence[Found], text: str) -> tuple[Mention, ...]:
        """One mention for each thing said. What is both affirmed and denied is affirmed."""
        affirmed = {hit.key for hit in hits if not hit.negated}
        details = {target.finding for target in affirmed if target.option is not None}
        implied = details | {self._catalog.finding(id).parent for id in details}
        said: dict[Target, Found] = {}
        for hit in hits:
            if hit.key.option is None and hit.key.finding in implied:
                continue
            if hit.negated and hit.key in affirmed:
                continue
            one_answer = self._catalog.finding(hit.key.finding).kind is not Kind.MULTIPLE
            slot = Target(hit.key.finding) if one_answer else hit.key
            if slot not in said or _is_figure(hit):  # "8/10" says more than "bad"
                said[slot] = hit
        return tuple(
            Mention(
                *hit.key, not hit.negated, text[hit.start : hit.end], self._lexicon.label(hit.key)
            )
            for hit in said.values()
        )

    def _duration(
        self, reading: Reading[Target], found: Sequence[Found], hits: Sequence[Found]
    ) -> float | None:
        """The first duration of a symptom, which "diabetic for ten years" is not."""
        symptoms = [
            hit
            for hit in hits
            if not hit.negated and not self._catalog.finding(hit.key.finding).antecedent
        ]
        theirs = _starts(hit.clause for hit in symptoms)
        others = _starts(hit.clause for hit in found)
        if symptoms:  # then "it started on Monday" is theirs too, but not "I flew home on Monday"
            others |= _starts(filter(content, reading.clauses))
        skipped = others - theirs
        return next((days for days, start in reading.durations if start not in skipped), None)


@lru_cache(maxsize=8)
def parser_for(catalog: Catalog, language: str = "en") -> ComplaintParser:
    return ComplaintParser(catalog, language)


def _starts(clauses: Iterable[Sequence[Token]]) -> set[int]:
    distinct = {id(clause): clause for clause in clauses}
    return {token.start for clause in distinct.values() for token in clause}


def _is_figure(hit: Found) -> bool:
    return any(token.term == hit.key.option for token in hit.tokens)


def _unread(text: str, tokens: Sequence[Token], hits: Sequence[Found]) -> Iterator[str]:
    """Each clause that says something and gave nothing, or the rest of one that gave little."""
    read = {token.start for hit in hits for token in hit.tokens}
    if not tokens and text.strip():
        yield text.strip()
    for _, group in groupby(tokens, key=lambda token: token.role in JOINERS):
        for was_read, part in groupby(group, key=lambda token: token.start in read):
            stretch = list(part)
            if not was_read and roles(stretch) - _SAYS_LITTLE:
                yield text[stretch[0].start : stretch[-1].end]
