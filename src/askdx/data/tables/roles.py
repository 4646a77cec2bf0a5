"""Sort a case table's rows and columns: which are cases, and what each column is for."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from askdx.data.tables import headers
from askdx.data.tables.columns import Column, fold
from askdx.data.tables.conditions import FACTS, by_condition, diagnosis_column, proper
from askdx.data.tables.numbers import QUANTITY
from askdx.data.tables.options import FINDING_KINDS, Options
from askdx.data.tables.privacy import gives_someone_away
from askdx.data.tables.table import Table, quoted
from askdx.data.tables.vocabulary import NO_DIAGNOSIS, PLACEHOLDERS
from askdx.data.tables.yes_no import YesNo
from askdx.errors import DataError

_SINGLE = ("age", "sex", "split", "opening")


@dataclass
class Roles:
    diagnosis: Column  # unified
    single: dict[str, Column] = field(default_factory=dict)  # age, sex, split, opening, complaint
    facts: dict[str, Column] = field(default_factory=dict)  # about each condition
    lists: list[Column] = field(default_factory=list)
    denials: list[Column] = field(default_factory=list)
    # The other columns, each with the kind that the user gave it, if any.
    others: dict[Column, str | None] = field(default_factory=dict)
    left_out: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # by reason


def keep_cases(table: Table, options: Options) -> None:
    """Leave out the rows without a diagnosis, and lines of text below the table."""
    diagnosis = diagnosis_column(table, options.diagnosis)
    table.notes.append(f"{quoted(diagnosis.name)} is the diagnosis.")
    undiagnosed = diagnosis.spread([not key or key in NO_DIAGNOSIS for key in diagnosis.keys])
    if undiagnosed.mean() > 0.5:
        raise DataError(
            f"{table.title}: {quoted(diagnosis.name)} gives no diagnosis in {undiagnosed.sum():,} "
            f"of {len(table):,} rows. Each row must be one case; merged cells count as blank."
        )
    personal = diagnosis.spread(gives_someone_away(diagnosis))[~undiagnosed]
    table.drop(undiagnosed, "without a diagnosis")
    table.drop(personal, "with a person's name, number or a date in the diagnosis")

    diagnosis = diagnosis_column(table, options.diagnosis)
    others = [column.codes > 0 for column in table.columns if column is not diagnosis]
    remark = diagnosis.spread(diagnosis.counts == 1) & ~np.logical_or.reduce(others)
    if others and not remark.all():
        table.drop(remark, "with nothing but a line of text")


def spell_out_codes(table: Table) -> None:
    """Where a header explains all of its column's codes, put the meanings in their place."""
    for index, column in enumerate(table.columns):
        legend = headers.legend(column.name)
        if legend and set(column.keys[1:]) - PLACEHOLDERS <= legend.keys():
            table.columns[index] = column.rewritten(legend.get(key, "") for key in column.keys)
            table.notes.append(f"{quoted(column.name)} is read as its header explains.")


def assign_roles(table: Table, options: Options, yes_no: YesNo) -> Roles:
    diagnosis = diagnosis_column(table, options.diagnosis)
    roles = Roles(diagnosis.unified())
    given = {table.named(name): kind for name, kind in options.kinds.items()}
    for column in table.columns:
        if column is diagnosis:
            continue
        role = given.get(column) or _own_role(column, yes_no)
        if not column.filled:
            roles.others[column] = None
        elif column not in given and role in _SINGLE and role in given.values():
            roles.left_out[f"a second {role} column"].append(column.name)
        elif role in _SINGLE or (role == "complaint" and role not in roles.single):
            if role in roles.single:
                raise DataError(
                    f"{table.title}: both {quoted(roles.single[role].name)} and "
                    f"{quoted(column.name)} could be the {role}. Skip one with --leave-out."
                )
            roles.single[role] = column
        elif role in ("list", "denials"):
            (roles.lists if role == "list" else roles.denials).append(column)
        elif role in FACTS:
            _assign_fact(roles, role, column)
        elif role == "diagnosis" or (not role and _repeats(column, roles.diagnosis)):
            roles.left_out["another diagnosis, and so gives it away"].append(column.name)
        else:
            roles.others[column] = role if role in FINDING_KINDS else None
    return roles


def _own_role(column: Column, yes_no: YesNo) -> str | None:
    role = headers.role_of(column.name)
    if role in ("age", "sex", "split", "group"):
        return role
    # A column called "Symptom 1" or "Urgency" may be a finding like any other.
    if yes_no.fits(column):
        return None
    if role == "list" and all(map(QUANTITY.fullmatch, column.keys[1:20])):
        return None
    return "diagnosis" if headers.names_diagnosis(column.name) else role


def _repeats(column: Column, diagnosis: Column) -> bool:
    """Whether most of a column's first cells are their rows' diagnoses."""
    rows = np.flatnonzero(column.codes[:1000])[:20].tolist()
    same = sum(fold(column.cell(row)) == fold(diagnosis.cell(row)) for row in rows)
    # Diagnoses coded as numbers agree with a yes/no column or a scale by chance.
    return same > max(len(rows) / 2, 2) and not column.cell(rows[0]).isdigit()


def _assign_fact(roles: Roles, name: str, column: Column) -> None:
    column = column.without(column.where(PLACEHOLDERS.__contains__))
    facts = proper(name, column)
    _, contradictions = by_condition(roles.diagnosis, facts)
    if facts.filled == column.filled and not len(contradictions):
        roles.facts[name] = facts
    elif name == "group":
        roles.others[column] = None
    else:
        reason = "a clinician's judgement that differs within a diagnosis, and may give it away"
        roles.left_out[reason].append(column.name)
