"""Apply a schema to a table with a row for each case."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from askdx.data.tables import limits, matching, patients
from askdx.data.tables.columns import Column, fold, numbered
from askdx.data.tables.conditions import FACTS, conditions_of, proper
from askdx.data.tables.findings import FindingReader
from askdx.data.tables.named_findings import NamedFindings
from askdx.data.tables.names import Names
from askdx.data.tables.numbers import Numbers
from askdx.data.tables.records import MAX_QUESTIONS, Records, divided, draw_splits, mark, unlearned
from askdx.data.tables.schema import Schema
from askdx.data.tables.table import Table, counted, listing, quoted
from askdx.data.tables.vocabulary import NO_WORDS, YES_WORDS
from askdx.data.tables.yes_no import YesNo
from askdx.domain.arrays import NO, YES, Ints
from askdx.domain.catalog import Catalog, Finding
from askdx.domain.dataset import Dataset
from askdx.errors import DataError

_FEWEST_COLUMNS_OF_A_COPY = 10  # with fewer, two patients often agree by chance


class CaseTable:
    """`like` is a model's catalog: its findings are then looked for, and no others are defined."""

    def __init__(self, table: Table, schema: Schema, like: Catalog | None) -> None:
        self.table, self.schema, self.like = table, schema, like
        self.numbers = Numbers(table, schema.decimal)
        self.roles: dict[str | None, list[Column]] = defaultdict(list)
        ignored = defaultdict[str, list[str]](list)
        for column in table.columns:
            entry = schema.columns[column.name]
            self.roles[entry.role].append(column.decoded(entry.codes))
            ignored[entry.why or "asked"] += [column.name] * (entry.role == "ignore")
            if entry.codes and entry.role != "ignore":
                meanings = (f"{cell}={text or 'blank'}" for cell, text in entry.codes.items())
                table.notes.append(f"{quoted(column.name)} is read by codes: {listing(meanings)}.")
        ignored["an identifier"] += [column.name for column in self.roles["patient"]]
        for why, names in ignored.items():
            table.left_out(f"it is {why}", names)
        for role in ("age", "sex", "split", "opening"):
            if len(same := self.roles[role]) > 1:
                both = listing(column.name for column in same)
                raise DataError(f"{table.title}: {both} could be the {role}: use --leave-out.")
        self.diagnosis = self.roles["diagnosis"][0].unified()
        table.notes.append(f"{quoted(self.diagnosis.name)} is the diagnosis.")
        if all(key.isdigit() or key in YES_WORDS | NO_WORDS for key in self.diagnosis.keys[1:]):
            table.notes.append("Unsure: the conditions are codes. Name them with --codes.")

        self.named = NamedFindings(table, self.roles, like)

    def dataset(self, name: str, hold_out: bool, learned: Collection[str]) -> Dataset:
        table, splits = self.table, self._splits(hold_out)
        reader = FindingReader(table, self.schema, YesNo(self.schema), self.numbers, splits == 0)
        catalog, condition = self._catalog(reader)
        age = patients.ages(table, self.schema, self.roles, self.numbers)
        records = Records(catalog, condition, age, patients.sexes(table, self.roles["sex"]))
        names = Names(catalog)
        for column in self.roles["finding"]:
            if (index := names.findings.get(fold(column.name))) is not None:
                records.columns[index] = (
                    column,
                    reader.patterns(column, catalog.findings[index], names),
                )
        reader.tell_blanks()
        self.named.fill(records, names, self.schema.blank)
        table.check()

        cases = records.cases()
        answers = cases[:5000].answers()[:, catalog.slots.width[catalog.slots.finding] == 1]
        yes, no = (np.count_nonzero(answers == code) for code in (YES, NO))
        if dialogues := bool(yes > no > 0 and yes + no < answers.size / 3):
            table.notes.append(
                "Most cells are blank and most answers are yes, so that a finding was recorded at "
                "all counts as evidence. If a blank means no, say so with --blank no."
            )
        hashes = cases.hashes(yes_only=True)
        new = unlearned(hashes, learned)
        if not new.all():
            table.notes.append(f"Left out {counted(int((~new).sum()), 'case')} already learned.")
        train, validation, test = divided(cases, np.where(new, splits, -1))
        notes = (f"Read {counted(len(table), 'case')} from {table.title}.", *table.notes)
        data = Dataset(name, catalog, train, validation, test, MAX_QUESTIONS, dialogues=dialogues)
        return replace(data, notes=notes, handovers=(mark(hashes),))

    def _splits(self, hold_out: bool) -> Ints:
        """A patient's visits stay on one side, and so do copies of a row."""
        table = self.table
        if self.roles["split"] or not hold_out:
            return patients.splits(table, self.roles["split"])
        wide = len(table.columns) >= _FEWEST_COLUMNS_OF_A_COPY
        wide &= all(len(column.values) <= len(table) for column in table.columns)  # and no row id
        if not (keys := self.roles["patient"][:1] or table.columns * wide):
            return draw_splits(self.diagnosis.codes, table.notes)
        group, first = numbered(keys, blanks_differ=bool(self.roles["patient"]))
        if len(first) < len(table):
            what = "patients" if self.roles["patient"] else "distinct rows"
            table.notes.append(f"There are {len(first):,} {what}. None is in both train and test.")
        return draw_splits(self.diagnosis.codes[first], table.notes, group)

    def _catalog(self, reader: FindingReader) -> tuple[Catalog, Ints]:
        """The catalog, and each row's condition in it."""
        table, like, diagnosis = self.table, self.like, self.diagnosis
        facts = {role: proper(role, column) for role in FACTS for column in self.roles[role]}
        conditions = conditions_of(table, diagnosis, facts)
        if like is not None:
            if not (self.roles["finding"] or self.named.listed or self.named.opening):
                raise DataError(f"{table.title}: it has none of the model's findings.")
            known = Names(like).conditions
            catalog = replace(
                like,
                conditions=(*like.conditions, *(c for c in conditions if fold(c.id) not in known)),
            )
            indices = Names(catalog).conditions
            return catalog, diagnosis.spread([indices.get(key, -1) for key in diagnosis.keys])

        defined = (reader.define(column) for column in self.roles["finding"])
        findings = {fold(id): Finding(id) for id in reversed(self.named.ids()) if id}
        findings |= {fold(finding.id): finding for finding in defined if finding}
        if not findings:
            table.check()
            reasons = " ".join(note for note in table.notes if note.startswith("Left out"))
            fix = "See --kind: for patients' own words, give --kind COLUMN=complaint."
            raise DataError(f"{table.title}: no column holds a finding. {reasons} {fix}")
        slots = sum(len(finding.options) or 1 for finding in findings.values())
        limits.check(table.title, slots * len(table), 2 * limits.MAX_CELLS, "answers in all")
        ordered = tuple(findings[key] for key in sorted(findings))
        wording = {"en": reader.wording(ordered)}
        catalog = Catalog(ordered, tuple(conditions), wording, schema=self.schema.stated())
        catalog = matching.with_advice(table, catalog, self.schema.conditions)
        return catalog, diagnosis.codes.astype(np.int32) - 1
