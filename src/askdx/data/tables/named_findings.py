"""The columns whose cells name findings: lists, denials, openings and chief complaints."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from askdx.data.tables import matching
from askdx.data.tables.columns import Column, fold
from askdx.data.tables.lists import Items, named_in, read_lists
from askdx.data.tables.names import Names
from askdx.data.tables.privacy import looks_personal
from askdx.data.tables.records import Records
from askdx.data.tables.schema import Blank
from askdx.data.tables.table import Table, listing, quoted
from askdx.domain.arrays import NO, YES
from askdx.domain.catalog import Catalog, Kind
from askdx.errors import unknown

_MOST_COMPLAINTS, _FEWEST_COMPLAINING = 5000, 3


class NamedFindings:
    def __init__(
        self, table: Table, roles: Mapping[str | None, list[Column]], like: Catalog | None
    ) -> None:
        self.table, self.roles, self._are_own = table, roles, like is None
        known = set(Names(like).findings) if like else set()
        known |= {fold(column.name) for column in roles["finding"]}
        self.listed = read_lists(table, roles["list"], roles["denials"], known)
        known |= set(self.listed[0].names.keys) if self.listed else set()
        openings = [named_in(column, known) for column in roles["opening"]]
        openings += [_complaints(column, known) for column in roles["complaint"]]
        self.opening = next(iter(openings), None)

    def ids(self) -> list[str]:
        """The findings that these columns add to a catalog."""
        ids = list(self.listed[0].names.values) if self.listed else []
        if self.opening and (self.listed or not self.roles["opening"]):
            ids += self.opening.names.chosen(~looks_personal(self.opening.names))
        return ids

    def fill(self, records: Records, names: Names, blank: Blank | None) -> None:
        table, findings, opening = self.table, records.catalog.findings, self.opening
        binary = {key: at for key, at in names.findings.items() if findings[at].kind is Kind.BINARY}
        columns = self.roles["list"] + self.roles["denials"] + self.roles["complaint"]
        denies = bool(self.listed and len(self.listed[1].rows))
        if columns and (blank or ("not-asked" if denies else "no")) == "no":
            records.unlisted = np.fromiter({*binary.values()} - {*records.columns}, np.int64)
            records.with_list = np.logical_or.reduce([column.codes > 0 for column in columns])
            records.with_list[opening.rows if opening else []] = True
        if self.listed:
            records.listed = [
                (self.listed[1].of_findings(binary), NO),
                (self.listed[0].of_findings(binary), YES),
            ]
            every = self.listed[0].names
            table.left_out(
                "it is no yes/no finding", every.chosen(every.where(lambda k: k not in binary))
            )
            table.notes.append(
                f"Findings are listed in {listing(column.name for column in columns)}. One that a "
                f"list leaves out is read as {'not asked' if records.unlisted is None else 'no'}."
            )
            if len(table) >= 20 and np.bincount(self.listed[0].rows).max(initial=0) == 1:
                table.notes.append("Each row lists one finding, and is read as a case of its own.")
        records.to_open = np.full(len(table), not self.roles["opening"])
        if opening is None:
            table.notes.append("No opening is given, so each case opens with a seeded finding.")
            return
        records.opening = opening.of_findings(names.findings)
        records.to_open[records.opening[0]] = False
        table.notes.append(f"{quoted(opening.names.name)} names what each patient came in with.")
        if self.roles["opening"] and self._are_own:
            strange = opening.names.where(lambda key: key not in names.findings)
            for at in np.flatnonzero(opening.names.spread(strange))[:15].tolist():
                error = unknown(
                    "finding", opening.names.cell(at), records.catalog.finding_indices, 0
                )
                table.blame(opening.names, opening.rows[at : at + 1], str(error))


def _complaints(column: Column, known: set[str]) -> Items:
    """Free text, as the findings that it tells of. Only general's names enter the catalog."""
    words, read = matching.general().words(), set(np.argsort(-column.counts)[:_MOST_COMPLAINTS])
    own = {matching.meant_by(name): name for name in sorted(known)}
    told = [
        {m.concept for m in matching.told_in(text) if m.concept in words.findings}
        if at in read and fold(text) not in known
        else set()
        for at, text in enumerate(column.values)
    ]
    counts = Counter[str]()
    for ids, count in zip(told, column.counts.tolist(), strict=True):
        counts.update(dict.fromkeys(ids, count))
    names = {id: words.finding(id).name for id in counts if counts[id] >= _FEWEST_COMPLAINING} | own
    cells = (
        text if fold(text) in known else "|".join(names[id] for id in sorted(ids & names.keys()))
        for text, ids in zip(column.values, told, strict=True)
    )
    return named_in(column.rewritten(cells), known | set(map(fold, names.values())))
