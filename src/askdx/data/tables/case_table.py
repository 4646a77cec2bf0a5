"""A table with a row for each case."""

from dataclasses import replace

import numpy as np

from askdx.data.tables import limits
from askdx.data.tables.columns import Column, fold
from askdx.data.tables.conditions import conditions_of, diagnosis_column
from askdx.data.tables.findings import FindingReader
from askdx.data.tables.kinds import kind_of
from askdx.data.tables.lists import Items
from askdx.data.tables.mentions import named_in, read_lists
from askdx.data.tables.names import Names, term_for
from askdx.data.tables.numbers import Numbers
from askdx.data.tables.options import FINDING_KINDS, Options
from askdx.data.tables.patients import ages_from_dates, read_ages, read_sexes, read_splits
from askdx.data.tables.pivoting import pivot
from askdx.data.tables.privacy import looks_personal
from askdx.data.tables.records import MAX_QUESTIONS, Mentions, Records, divided, draw_splits
from askdx.data.tables.roles import assign_roles, keep_cases, spell_out_codes
from askdx.data.tables.table import Table, counted, listing, quoted
from askdx.data.tables.yes_no import YesNo
from askdx.domain.arrays import NO, UNKNOWN_SEX, YES, Ints
from askdx.domain.cases import Cases
from askdx.domain.catalog import Catalog, Finding, Kind
from askdx.domain.dataset import Dataset
from askdx.errors import DataError, unknown


class CaseTable:
    """`like` is a model's catalog: its findings are then looked for, and no others are inferred."""

    def __init__(self, table: Table, options: Options, like: Catalog | None) -> None:
        keep_cases(table, options)
        spell_out_codes(table)
        self.table, self.options, self.like = table, options, like
        self.yes_no = YesNo(table, options)
        pivot(table, diagnosis_column(table, options.diagnosis), self.yes_no)
        self.numbers = Numbers(table, options.decimal)
        self.roles = assign_roles(table, options, self.yes_no)
        self.columns: dict[str, Column] = {}  # by the id of their finding
        self.listed: tuple[Items, Items] | None = None  # affirmed, denied
        self.opening: Items | None = None
        self.blank_is_no = False

    def dataset(self, name: str, hold_out: bool) -> Dataset:
        table, single = self.table, self.roles.single
        age = np.full(len(table), np.nan, np.float32)
        sex = np.full(len(table), UNKNOWN_SEX, np.int8)
        splits: Ints = np.zeros(len(table), np.int8)
        if "age" in single:
            age = read_ages(table, single["age"], self.numbers)
        elif dated := ages_from_dates(table, list(self.roles.others)):
            age, birth = dated
            del self.roles.others[birth]
        if "sex" in single:
            sex = read_sexes(table, single["sex"])
        if "split" in single:
            splits = read_splits(table, single["split"])
        elif hold_out:
            splits = draw_splits(self.roles.diagnosis.codes, table.notes)

        reader = FindingReader(table, self.yes_no, self.numbers, splits == 0)
        catalog, condition = self._catalog(reader)
        records = Records(catalog, condition, age, sex)
        names = Names(catalog)
        self._fill_columns(records, reader, names)
        self._fill_lists(records, names)
        self._fill_opening(records, names)
        table.check()
        for reason, columns in self.roles.left_out.items():
            table.notes.append(f"Left out, as it is {reason}: {listing(columns, 1000)}.")

        cases = records.cases()
        dialogues = not self.blank_is_no and _is_mostly_silent(catalog, cases[:5000])
        if dialogues:
            table.notes.append(
                "Most cells are blank and most answers are yes, so that a finding was recorded at "
                "all counts as evidence. If a blank means no, say so with --blank no."
            )
        train, validation, test = divided(cases, splits)
        notes = (f"Read {counted(len(table), 'case')} from {table.title}.", *table.notes)
        return Dataset(
            name, catalog, train, validation, test, MAX_QUESTIONS, dialogues=dialogues, notes=notes
        )

    def _catalog(self, reader: FindingReader) -> tuple[Catalog, Ints]:
        """The catalog, and each row's condition in it."""
        table, roles, like = self.table, self.roles, self.like
        self._blank_placeholders()
        conditions = conditions_of(table, roles.diagnosis, roles.facts)
        if like is None:
            findings = self._infer_findings(reader)
            catalog = Catalog(findings, tuple(conditions), {"en": reader.wording()})
            return catalog, roles.diagnosis.codes.astype(np.int32) - 1

        names = Names(like)
        self._match_findings(like, names)
        strangers = [c for c in conditions if fold(c.id) not in names.conditions]
        indices = names.conditions | {
            fold(c.id): index for index, c in enumerate(strangers, len(like.conditions))
        }
        catalog = replace(like, conditions=(*like.conditions, *strangers))
        return catalog, roles.diagnosis.spread([indices.get(k, -1) for k in roles.diagnosis.keys])

    def _blank_placeholders(self) -> None:
        others, seen, cells = {}, set[str](), 0
        for column, kind in self.roles.others.items():
            found = self.yes_no.placeholders(column)
            seen.update(column.chosen(found))
            cells += int(column.counts[found].sum())
            others[column.without(found)] = kind
        self.roles.others = others
        if cells:
            self.table.notes.append(
                f"Read as blank, in {counted(cells, 'cell')}: {listing(sorted(seen))}."
            )

    def _infer_findings(self, reader: FindingReader) -> tuple[Finding, ...]:
        table, roles = self.table, self.roles
        self._read_names({fold(column.name) for column in roles.others})
        opened = set(self.opening.names.keys) if self.opening else set()
        kinds = {
            column: kind or kind_of(column, self.yes_no, self.numbers)
            for column, kind in sorted(roles.others.items(), key=lambda pair: fold(pair[0].name))
        }
        usable = [column for column, kind in kinds.items() if kind in FINDING_KINDS]
        only = usable[0] if len(usable) == 1 and not self.listed else None
        if only and kinds[only] == "multiple" and roles.others[only] is None:
            # The only finding, with several answers a cell, is the list under another name.
            del kinds[only]
            roles.lists.append(only)
            self._read_names(set())

        findings = {}
        for column, kind in kinds.items():
            kind = "binary" if kind == "empty" and fold(column.name) in opened else kind
            if kind in FINDING_KINDS and (finding := reader.define(column, kind)):
                findings[fold(finding.id)] = finding
                self.columns[finding.id] = column
            else:
                reason = "the same in every case" if kind in FINDING_KINDS else kind
                roles.left_out[reason].append(column.name)
        for id in self._listed_names():
            if fold(id) not in findings:
                findings[fold(id)] = finding = Finding(id)
                reader.terms[id] = term_for(finding)
        if not findings:
            table.check()
            reasons = "; ".join(f"{listing(c)}: {reason}" for reason, c in roles.left_out.items())
            raise DataError(
                f"{table.title}: no column holds a finding ({reasons or 'there are no others'}). "
                "To read one all the same, give --kind NAME=single, or NAME=list."
            )
        slots = sum(len(finding.options) or 1 for finding in findings.values())
        limits.check(table.title, slots * len(table), 2 * limits.MAX_CELLS, "answers in all")
        return tuple(findings[key] for key in sorted(findings))

    def _listed_names(self) -> list[str]:
        """Beside a list, an opening can name a finding that no list does."""
        if self.listed is None:
            return []
        names = list(self.listed[0].names.values)
        if self.opening:
            names += self.opening.names.chosen(~looks_personal(self.opening.names))
        return [name for name in names if name]

    def _match_findings(self, like: Catalog, names: Names) -> None:
        self._read_names(set(names.findings))
        for column in self.roles.others:
            index = names.findings.get(fold(column.name))
            if index is None or like.findings[index].id in self.columns:
                self.roles.left_out["no finding of the model"].append(column.name)
            else:
                self.columns[like.findings[index].id] = column
        if not self.columns and not self.listed:
            raise DataError(f"{self.table.title}: it has none of the model's findings.")

    def _read_names(self, known: set[str]) -> None:
        """The lists and the opening, whose cells name findings."""
        roles = self.roles
        if roles.lists or roles.denials:
            self.listed = read_lists(self.table, roles.lists, roles.denials, known)
            if self.listed:
                known = known | set(self.listed[0].names.keys)
            else:
                reason = "free text: most of what it lists occurs only once"
                roles.left_out[reason] += [column.name for column in roles.lists + roles.denials]
        if "opening" in roles.single:
            self.opening = named_in(roles.single["opening"], known)
        if complaint := roles.single.pop("complaint", None):
            # A chief complaint is the opening if it names findings, and else a column like any.
            items = named_in(complaint, known)
            strange = ~items.names.where(known.__contains__)
            if self.opening is None and items.names.share(strange) < 0.5:
                self.opening = items.without(strange)
            else:
                roles.others[complaint] = None

    def _fill_columns(self, records: Records, reader: FindingReader, names: Names) -> None:
        catalog, notes = records.catalog, self.table.notes
        binary = [c for id, c in self.columns.items() if catalog.finding(id).kind is Kind.BINARY]
        ticked = binary if self.options.blank == "no" else []
        if self.options.blank is None:
            ticked = self.yes_no.ticked(binary)
        self.blank_is_no, ticks = bool(ticked), set(ticked)
        for id, column in self.columns.items():
            patterns = reader.patterns(column, catalog.finding(id), names)
            if column in ticks:
                patterns[0] = NO
            records.columns[catalog.finding_index(id)] = column, patterns
        if not binary:
            return
        notes.append(f"Yes or no ({len(binary)}): {listing(column.name for column in binary)}.")
        if self.options.blank == "no":
            notes.append("A blank in a yes/no column is read as no, as asked.")
        elif ticked:
            where = "" if len(ticked) == len(binary) else f" in {listing(c.name for c in ticked)}"
            notes.append(
                f"Only positives are marked{where}, so a blank there is read as no. "
                "If it means not asked, say so with --blank not-asked."
            )
        else:
            notes.append('A blank is read as "not asked".')
            if undenied := [
                c.name for c in binary if NO not in self.yes_no.codes(c) and c.filled < len(c.codes)
            ]:
                notes.append(
                    f"Never answered no, and so of little use: {listing(undenied)}. "
                    "If a blank means no, say so with --blank no."
                )

    def _fill_lists(self, records: Records, names: Names) -> None:
        if self.listed is None:
            return
        findings, columns = records.catalog.findings, self.roles.lists + self.roles.denials
        binary = {key: i for key, i in names.findings.items() if findings[i].kind is Kind.BINARY}
        affirmed, denied = (_mentions(items, binary) for items in self.listed)
        records.listed = [(denied, NO), (affirmed, YES)]
        every = self.listed[0].names
        if strange := every.chosen(every.where(lambda key: key not in binary)):
            self.table.notes.append(f"Left out, as no yes/no finding: {listing(strange)}.")
        if len(self.table) >= 20 and np.bincount(affirmed.rows).max(initial=0) == 1:
            self.table.notes.append(
                "Each row lists one finding, and is read as a case of its own. If a visit has "
                "several rows, give them a column with the visit's id."
            )
        blank = self.options.blank or ("not-asked" if len(denied.rows) else "no")
        meaning = '"not asked", since some are denied'
        if blank == "no":
            self.blank_is_no, meaning = True, "no, since only positives are marked"
            records.unlisted = np.fromiter({*binary.values()} - {*records.columns}, np.int64)
            records.with_list = np.logical_or.reduce([column.codes > 0 for column in columns])
            if self.opening:  # the list may hold only what came after it
                records.with_list[self.opening.rows] = True
        meaning = f"{blank}, as asked" if self.options.blank else meaning
        self.table.notes.append(
            f"Each case's findings ({len(every.values) - 1} in all) are listed in "
            f"{listing(column.name for column in columns)}. "
            f"One that a list leaves out is read as {meaning}."
        )

    def _fill_opening(self, records: Records, names: Names) -> None:
        table, opening = self.table, self.opening
        if opening is None:
            records.to_open = np.ones(len(table), bool)
            table.notes.append("No opening is given, so each case opens with a seeded finding.")
            return
        records.opening = _mentions(opening, names.findings)
        table.notes.append(f"{quoted(opening.names.name)} names what each patient came in with.")
        if "opening" not in self.roles.single:
            records.to_open = np.ones(len(table), bool)
            records.to_open[opening.rows] = False
            if count := int(records.to_open.sum()):
                table.notes.append(
                    f"It names no finding in {counted(count, 'case')}: one is drawn."
                )
        elif self.like is None:
            strange = opening.names.where(lambda key: key not in names.findings)
            items = np.flatnonzero(opening.names.spread(strange))
            first = dict(zip(opening.rows[items].tolist(), items.tolist(), strict=True))
            ids = records.catalog.finding_indices
            table.blame(
                opening.names,
                np.unique(opening.rows[items]),
                lambda row: str(unknown("finding", opening.names.cell(first[row]), ids, listed=0)),
            )


def _mentions(items: Items, indices: dict[str, int]) -> Mentions:
    findings = items.names.spread(
        np.array([indices.get(k, -1) for k in items.names.keys], np.int32)
    )
    return Mentions(items.rows[findings >= 0], findings[findings >= 0])


def _is_mostly_silent(catalog: Catalog, cases: Cases) -> bool:
    """Whether the records are like a conversation's: what came up, and mostly what was there."""
    answers = cases.answers()[:, catalog.slots.width[catalog.slots.finding] == 1]
    yes, no = (np.count_nonzero(answers == code) for code in (YES, NO))
    return bool(yes > no > 0 and yes + no < answers.size / 3)
