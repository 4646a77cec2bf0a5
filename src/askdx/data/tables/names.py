"""Between a table's names and a catalog's ids."""

import re
from collections.abc import Callable, Iterable, Sequence

from askdx.data.tables.columns import fold
from askdx.domain.catalog import Catalog, Concept, Finding, Kind
from askdx.domain.wording import Term, Wording

_HOW_TO_FILL_IN = re.compile(r"(?i)[(\[](y(es)?/no?|\d+ ?[-–/] ?\d+|[^()]*=[^()]*)[)\]]$")
_QUESTIONS = {
    Kind.BINARY: "",  # the interview has its own way to ask these, in each language
    Kind.SINGLE: "{name}: which fits best?",
    Kind.MULTIPLE: "{name}: which of these apply?",
    Kind.SCALE: "{name}: how much, from {options[0]} to {last}?",
}


def term_for(finding: Finding) -> Term:
    """Wording from a column's name, until the catalog is edited."""
    name = _HOW_TO_FILL_IN.sub("", finding.id).replace("_", " ").strip() or finding.id
    if name.endswith(("?", "？")):
        return Term(name.rstrip("?？ "), name)
    question = _QUESTIONS[finding.kind].format(
        name=name[0].upper() + name[1:], options=finding.options, last="".join(finding.options[-1:])
    )
    return Term(name, question)


class Names:
    """A catalog's indices by id, or by name in any language, as `fold` leaves them."""

    def __init__(self, catalog: Catalog) -> None:
        self._languages = list(catalog.wording.values())
        self.findings = self._keys(_ids(catalog.findings), Wording.finding)
        self.conditions = self._keys(_ids(catalog.conditions), Wording.condition)

    def options(self, finding: Finding) -> dict[str, int]:
        return self._keys(finding.options, lambda words, id: words.option(finding.id, id))

    def _keys(self, ids: Sequence[str], term: Callable[[Wording, str], Term]) -> dict[str, int]:
        keys = {fold(id): index for index, id in enumerate(ids)}
        for words in self._languages:
            keys = {fold(term(words, id).name): index for index, id in enumerate(ids)} | keys
        return keys


def _ids(concepts: Iterable[Concept]) -> list[str]:
    return [concept.id for concept in concepts]
