"""Propose what a schema leaves open: each column's role, kind, codes, unit and question."""

import re
from typing import Any

import numpy as np

from askdx.data.tables import headers, matching, patients, vocabulary
from askdx.data.tables.bands import lower_edge
from askdx.data.tables.columns import Column, fold
from askdx.data.tables.conditions import FACTS, by_condition, diagnosis_column, proper
from askdx.data.tables.limits import MAX_OPTIONS
from askdx.data.tables.lists import SEPARATOR, Items
from askdx.data.tables.names import Names
from askdx.data.tables.numbers import QUANTITY, Numbers
from askdx.data.tables.privacy import why_personal
from askdx.data.tables.schema import ColumnSchema, Schema
from askdx.data.tables.table import Table, listing
from askdx.data.tables.yes_no import OTHER, YesNo
from askdx.domain.arrays import NO, YES
from askdx.domain.catalog import Catalog
from askdx.errors import DataError

Proposal = dict[str, Any]  # fields of a ColumnSchema
_SAMPLE, _MOSTLY = 5000, 0.7
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    r"\d{4}([-/.年])\d\d?[-/.月]\d\d?(?!\d)|\d\d?([-/.])\d\d?\2(?:\d\d){1,2}(?!\d)|\d\d?:\d\d"
    rf"|\d\d?[ -]{_MONTH},?[ -]\d\d|{_MONTH} \d\d?,? \d{{4}}|(?:19|20)\d\d[01]\d[0-3]\d$"
)
_CODES = "codes of unknown meaning (give --codes 'COLUMN:1=…,2=…', or --yes and --no)"


def propose(table: Table, schema: Schema, like: Catalog | None) -> Schema:
    """A whole schema, with an entry for each column under its own name."""
    schema = schema.model_copy(update={"no": schema.no + _marks_for_no(table, schema)})
    diagnosis, stated = diagnosis_column(table, schema), dict[Column, Proposal]()
    for name, given in schema.columns.items():
        stated.setdefault(table.named(name), {}).update(given.model_dump(exclude_none=True))
    proposer = _Proposer(table, schema, diagnosis, like)
    columns = {c: proposer.completed(c, stated.get(c, {})) for c in table.columns}
    binary = {
        column.decoded(entry.codes): entry
        for column, entry in columns.items()
        if (entry.role, entry.kind) == ("finding", "binary")
    }
    # A blank is no where only positives are marked: in all columns, or with ticks in most.
    ticked = [column for column in binary if NO not in proposer.yes_no.codes(column)]
    if len(ticked) < len(binary):
        ticked = [column for column in ticked if set(column.keys[1:]) <= vocabulary.TICKS]
        ticked *= 3 * len(ticked) > 2 * len(binary)
    for column, entry in binary.items():
        entry.blank = schema.blank or entry.blank or ("no" if column in ticked else "not-asked")
    conditions = matching.matched_conditions([] if like else list(diagnosis.unified().values[1:]))
    by_name = {column.name: entry for column, entry in columns.items()}
    return schema.model_copy(
        update={"columns": by_name, "conditions": conditions | schema.conditions}
    )


def _marks_for_no(table: Table, schema: Schema) -> list[str]:
    """Dashes where the table has no other way to say no, and crosses beside check marks."""
    yes_no, stated = YesNo(schema), {*schema.yes, *schema.no, *schema.unsure}
    answered = [c for c in table.columns if yes_no.fits(c) and yes_no.codes(c).any()]
    used = {key for column in answered for key in column.keys} - set(map(fold, stated))
    denies = any(NO in yes_no.codes(column) for column in answered)
    marks = sorted(used & vocabulary.DASHES) * ("+" in used or not denies)
    marks += sorted(used & vocabulary.CROSSES) * bool(used & vocabulary.CHECKS)
    if used & vocabulary.CHECKS and "x" in used and not (denies or marks):
        raise DataError(f"{table.title}: beside check marks, 'x' needs --yes x or --no x.")
    table.notes += [f"In a yes/no column, {listing(marks)} is read as no."] * bool(marks)
    return marks


def _ignored(why: str) -> Proposal:
    return {"role": "ignore", "why": why}


def _finding(kind: str) -> Proposal:
    return {"role": "finding", "kind": kind}


class _Proposer:
    def __init__(
        self, table: Table, schema: Schema, diagnosis: Column, like: Catalog | None
    ) -> None:
        self.table, self.diagnosis, self.like = table, diagnosis, like
        self.yes_no, self.numbers = YesNo(schema), Numbers(table, schema.decimal)
        self.taken = {column.role for column in schema.columns.values()}
        self.known = Names(like).findings if like else {}

    def completed(self, column: Column, stated: Proposal) -> ColumnSchema:
        if column is self.diagnosis:
            return ColumnSchema(role="diagnosis", codes=stated.get("codes"))
        stated = {
            key: value for key, value in stated.items() if (key, value) != ("role", "diagnosis")
        }
        if len(column.values) > _SAMPLE:
            column = column.take(np.flatnonzero(column.codes)[:: max(1, column.filled // _SAMPLE)])
        codes = stated["codes"] if "codes" in stated else self._codes(column)
        column = column.decoded(codes)
        if stated.keys() & {"role", "kind"}:
            proposal = self._kind(column) if stated.get("role") == "finding" else {}
            proposal = (
                _finding(proposal.get("kind", "single")) if proposal or "kind" in stated else {}
            )
        elif fold(column.name) in self.known:
            proposal = _finding("binary" if self.yes_no.fits(column) else "single")
        else:
            proposal = self._role(column) or self._kind(column)
        entry = ColumnSchema(**{**proposal, "codes": codes or None, **stated})
        if entry.role == "finding" and self.like and fold(column.name) not in self.known:
            return ColumnSchema(**_ignored("no finding of the model"))
        if entry.role == "finding" and entry.kind == "measurement" and entry.unit is None:
            entry.unit = self.numbers.unit_of(column)
        entry.why = entry.why if entry.role == "ignore" else None
        return entry

    def _codes(self, column: Column) -> dict[str, str]:
        """Those that the header explains, or a number such as 999 that lies far from the rest."""
        legend = headers.legend(column.name)
        if legend and set(column.keys[1:]) - vocabulary.PLACEHOLDERS <= set(map(fold, legend)):
            return legend
        if (
            "none" in column.keys
            and {"0", "no", "false"} & {*column.keys}
            and self.yes_no.fits(column)
        ):
            return {"None": ""}  # as programs write a blank
        odd = column.where(lambda key: key.removesuffix(".0") in vocabulary.MISSING_NUMBERS)
        if not odd.any():
            return {}
        amounts = np.array([self.numbers.quantity(key).amount for key in column.keys])
        if not len(rest := amounts[~odd & ~np.isnan(amounts)]):
            return {}
        far = (amounts > max(2 * rest.max(), rest.max() + 6)) | ((amounts < 0) & (rest.min() >= 0))
        if headers.mentions(column.name, "never-zero") or headers.vital_sign(column.name):
            far |= (amounts == 0) & (rest.min() >= 10)
        return dict.fromkeys(column.chosen(odd & far), "")

    def _role(self, column: Column) -> Proposal | None:
        role, is_yes_no = headers.role_of(column.name), self.yes_no.fits(column)
        column = column.without(column.where(vocabulary.UNSTATED.__contains__))
        is_numeric = column.share(column.where(QUANTITY.fullmatch)) > _MOSTLY
        if self.table.is_headless:
            if is_yes_no or is_numeric:
                raise DataError(f"{self.table.title}: it has no header. Give one with --header.")
            return {"role": "list"}
        if role == "list" and any(c.name.startswith(f"{column.name}/") for c in self.table.columns):
            return _ignored("repeated in a column for each choice")
        if role in ("age", "sex", "split", "opening") and role in self.taken:
            return _ignored(f"a second {role} column")
        if role == "sex" and is_numeric and not column.where(patients.sex_of).any():
            return _ignored(_CODES)
        if role in ("age", "sex", "split", "patient", "birth-date") and column.filled:
            return {"role": role}
        if role in FACTS and column.filled and (role == "group" or not is_yes_no):
            facts = proper(role, column)
            whole = self.table.named(column.name)
            if facts.filled == column.filled and not len(
                by_condition(self.diagnosis.unified(), proper(role, whole))[1]
            ):
                return {"role": role}
            return (
                None if role == "group" else _ignored("a judgement that differs within a diagnosis")
            )
        if is_yes_no or is_numeric:
            return None
        if role == "complaint" and (column.share(column.where(self._tells_findings)) > 0.3):
            return {"role": role}
        rows = np.flatnonzero(column.codes[:1000])[:20].tolist()
        if sum(fold(column.cell(r)) == fold(self.diagnosis.cell(r)) for r in rows) > max(
            len(rows) / 2, 2
        ):
            return _ignored("another diagnosis, and so gives it away")
        return {"role": role} if role in ("list", "denials", "opening") else None

    def _tells_findings(self, key: str) -> bool:
        return any(key == fold(c.name) for c in self.table.columns) or bool(matching.told_in(key))

    def _kind(self, column: Column) -> Proposal:
        why, words = headers.why_no_finding(column.name), headers.header_words(column.name)
        answers = column.without(column.where(vocabulary.UNSTATED.__contains__))
        codes = self.yes_no.codes(column)
        is_graded = set(answers.keys[1:]) <= {*vocabulary.GRADES, *"01234"} and len(words) > 2
        # "Trouble recalling names" is no identifier, and "cannot stay asleep" no length of stay.
        is_personal = why in (headers.IDENTIFIER, headers.DATE)
        if why and not (is_graded or (OTHER not in codes and (is_personal or len(words) > 2))):
            return _ignored(why)
        if not answers.filled and not (codes == NO).any():
            return _ignored("empty")
        numeric, other = answers.where(QUANTITY.fullmatch), column.without(codes != OTHER).unified()
        if not other.filled or (YES in codes and _are_slips(other, column.filled)):
            return _finding("binary")
        if answers.share(answers.where(_DATE.match)) > _MOSTLY:
            return _ignored(headers.DATE)
        if answers.where(lambda key: lower_edge(key) is not None)[1:].all():
            return _finding("single")
        if answers.share(numeric) > _MOSTLY:
            is_coded = answers.where(re.compile(r"[a-z]\d\d").match).any()  # V202 among ICD codes
            return _ignored(_CODES) if is_coded else self._numeric_kind(answers.without(~numeric))
        if len(set(answers.keys)) <= 2:
            return _ignored("the same wherever it is filled (if that means yes, give --yes)")
        return _choice_kind(answers, is_alone=len(self.table.columns) == 2)

    def _numeric_kind(self, column: Column) -> Proposal:
        quantities = [self.numbers.quantity(key) for key in column.keys[1:]]
        amounts, name = np.array([quantity.amount for quantity in quantities]), column.name
        has_unit = headers.unit_of(name)[:1].isalpha() or any(each.unit for each in quantities)
        is_measured = has_unit or headers.mentions(name, "counting") or headers.vital_sign(name)
        if is_measured or not (amounts % 1 == 0).all():
            return _finding("measurement")
        steps = np.diff(column.spread([0, *amounts])[column.codes > 0])
        is_serial = (steps > 0).all() or np.ptp(amounts) < 1.2 * len(amounts)
        is_long = column.share(column.where(re.compile(r"\+?\d{7,}$|0\d\d+$").match)) > _MOSTLY
        if is_long or (len(set(amounts)) == column.filled >= 10 and is_serial):
            return _ignored(headers.IDENTIFIER)
        if not 0 <= amounts.min() < amounts.max() <= 10:
            return _finding("measurement")
        if len(amounts) > 2 and (headers.mentions(name, "scale") or matching.told_in(name)):
            return _finding("scale")
        if amounts.min() > 0:
            return _ignored(_CODES)
        self.table.notes.append(f"Unsure: {name!r} is read as a scale, but may be {_CODES}.")
        return _finding("scale")


def _are_slips(other: Column, filled: int) -> bool:
    """Whether cells that are neither yes nor no are mistakes, and not answers like "sometimes"."""
    is_answer = other.where(lambda key: key in vocabulary.GRADES or key == "2").any()
    is_rare = other.filled < (1 - _MOSTLY) * filled and other.counts.max() < max(3, filled / 20)
    return is_rare and not is_answer and other.where(QUANTITY.fullmatch).sum() < 2


def _choice_kind(column: Column, is_alone: bool) -> Proposal:
    proposal, options = _finding("single"), column.unified()
    if any(SEPARATOR.search(value) or re.search("[,，]", value) for value in column.values):
        items = Items.of(column)
        first, codes = np.diff(items.rows, prepend=-1) > 0, items.names.codes
        mixed = np.isin(codes[first], codes[~first]).any() or (np.bincount(items.rows) == 1).any()
        # "head, chest" recombines its items, which "Yes, mild" and "Smith, Ann" do not.
        recombined = mixed and len(items.names.values) <= len(options.values)
        if recombined or any(map(SEPARATOR.search, column.values)):
            proposal, options = {"role": "list"} if is_alone else _finding("multiple"), items.names
    distinct, filled = len(options.values) - 1, options.filled
    lone = options.share(options.counts == 1)
    wordy = options.share(options.where(lambda key: key.count(" ") > 4 or len(key) > 50)) > 0.5
    too_many = distinct > min(MAX_OPTIONS, max(filled / 2, 6), max(filled / 10, 25))
    if (
        too_many
        or lone > (0.3 if filled >= 20 else 0.8)
        or (wordy and (distinct > 8 or lone > 0.1))
    ):
        return _ignored("free text or an identifier")
    return _ignored(why) if (why := why_personal(options)) else proposal
