"""A table of how often each condition shows each finding, from those who know the field."""

import math
import re
from dataclasses import replace

import numpy as np

from askdx.data.tables import headers, limits
from askdx.data.tables.columns import Column, fold, numbered
from askdx.data.tables.conditions import (
    FACTS,
    by_condition,
    conditions_of,
    diagnosis_column,
    fact,
    filled_down,
    proper,
)
from askdx.data.tables.lists import SEPARATOR
from askdx.data.tables.matching import matched_conditions, term_for, with_advice
from askdx.data.tables.names import Names
from askdx.data.tables.numbers import NUMBER, Numbers
from askdx.data.tables.schema import Schema
from askdx.data.tables.table import Table, counted, listing, quoted
from askdx.data.tables.vocabulary import (
    FREQUENCIES,
    NO_WORDS,
    NONE_WORDS,
    PLACEHOLDERS,
    URGENCY_WORDS,
    YES_WORDS,
)
from askdx.domain.arrays import Floats, Ints
from askdx.domain.catalog import Catalog, Finding, Kind
from askdx.domain.dataset import Knowledge
from askdx.domain.wording import Wording
from askdx.errors import DataError

_ABOUT_CONDITIONS = ("prevalence", *FACTS)
_SHARE = re.compile(rf"[<>~]? ?({NUMBER}) ?(%?)(?: ?(?:-|–|to) ?({NUMBER}) ?(%?))?")
_ODDS = re.compile(rf"({NUMBER}) ?(?:in|/|of|out of|per|sur) ?({NUMBER})")
_EXPECTED = 'is not a probability. Write 0.4, 40%, "2 in 5" or a word such as "often".'


def is_knowledge(table: Table, schema: Schema) -> bool:
    """Whether it has a row for each condition and finding, or is a grid of frequencies."""
    by_role = {_role(column): column for column in table.columns}
    if {"list", "probability"} <= by_role.keys():
        # Beside a case's list of findings, "frequency" is a symptom, and "P" the pulse.
        column = by_role["probability"]
        return "probabilit" in column.name.lower() or not (
            {"age", "sex", "split", "opening"} & by_role.keys()
            or any(map(SEPARATOR.search, by_role["list"].values))
            or column.share(column.where((YES_WORDS | NO_WORDS).__contains__)) > 0.5
        )
    diagnosis = diagnosis_column(table, schema)
    if "list" in by_role and _are_pairs(table, diagnosis, by_role["list"]):
        raise DataError(
            f"{table.title}: each row gives a condition one of its findings, and is no patient. "
            'Add a column "probability", with a share or a word such as "often" in each row.'
        )
    cells = [c for c in _grid_columns(table, diagnosis) if not headers.why_no_finding(c.name)]
    if diagnosis.counts.max() > 1 or any(len(column.values) > 1000 for column in cells):
        return False
    keys = {key for column in cells for key in column.keys[1:]} - PLACEHOLDERS - {"0", "1"}
    graded = sum(key in FREQUENCIES or bool(re.match(r"0[.,]\d|.*%$", key)) for key in keys)
    return graded > len(keys) / 2


def _are_pairs(table: Table, diagnosis: Column, names: Column) -> bool:
    """Patients with one finding each would repeat one another, or have an id to tell them apart."""
    others = [column for column in table.columns if column not in (diagnosis, names)]
    if len(table) < 20 or any(len(by_condition(diagnosis, c)[1]) for c in others):
        return False
    if names.counts.max() == 1 or any(re.search("[,;|\n]", value) for value in names.values):
        return False
    named_once = diagnosis.filled < len(table) / 2
    return named_once or len(numbered([diagnosis, names])[1]) > 0.9 * len(table)


def read_knowledge(
    table: Table, schema: Schema, like: Catalog | None = None
) -> tuple[Catalog, Knowledge]:
    numbers, named = Numbers(table, schema.decimal), diagnosis_column(table, schema)
    long = {"list", "probability"} <= set(map(_role, table.columns))
    name = (filled_down(table, named) if long else named).name
    stated = np.logical_or.reduce([c.codes > 0 for c in table.columns if c.name != name])
    table.drop(~stated | (table.named(name).codes == 0), "without a condition and a finding")
    if not len(table):
        raise DataError(f"{table.title}: there are no conditions in it.")
    diagnosis = table.named(name).unified()
    about = _by_role(table, name, (*_ABOUT_CONDITIONS, *("list", "probability", "option") * long))

    facts = {}
    for role in FACTS.keys() & about.keys():
        column = about[role]
        wrong = [bool(value) and not fact(role, value) for value in column.values]
        table.reject(column, wrong, f"is not {FACTS[role]}.")
        facts[role] = proper(role, column)
        _reject_contradictions(table, diagnosis, facts[role])
    conditions = tuple(conditions_of(table, diagnosis, dict(sorted(facts.items()))))
    prevalence = _prevalence(table, numbers, diagnosis, about.get("prevalence"))
    findings, yes = (
        _rows(table, numbers, diagnosis, about) if long else _grid(table, numbers, diagnosis, name)
    )
    table.check()

    catalog = Catalog(findings, conditions, {"en": Wording({f.id: term_for(f) for f in findings})})
    matches = matched_conditions(list(catalog.condition_indices)) | schema.conditions
    catalog = _as_in(catalog, like) if like else with_advice(table, catalog, matches)
    table.notes[:0] = [
        f"Read what {table.title} knows of {counted(len(conditions), 'condition')} and "
        f"{counted(len(findings), 'finding')}. A finding that is not listed for a condition is "
        "taken to be absent in it."
    ]
    return catalog, Knowledge(yes, prevalence)


def _by_role(table: Table, diagnosis: str, roles: tuple[str, ...]) -> dict[str, Column]:
    found: dict[str, Column] = {}
    unused = []
    for column in table.columns:
        role = _role(column)
        if role in found:
            raise DataError(
                f"{table.title}: both {quoted(found[role].name)} and {quoted(column.name)} could "
                "be the same thing. Skip one with --leave-out."
            )
        if role is not None and role in roles:
            found[role] = column.without(column.where(PLACEHOLDERS.__contains__))
        elif column.name != diagnosis:
            unused.append(column.name)
    table.left_out("it is no part of a knowledge table", unused * ("list" in roles))
    return found


def _role(column: Column) -> str | None:
    """By its header, or else by its cells."""
    keys = set(column.keys[1:]) if len(column.values) < 20 else {""}
    is_urgency = bool(keys) and keys <= URGENCY_WORDS.keys()
    return headers.role_of(column.name) or ("urgency" if is_urgency else None)


def _as_in(own: Catalog, like: Catalog) -> Catalog:
    """With a model's ids, facts and wording, for the conditions and yes/no findings that it has."""
    names, findings, conditions = Names(like), list(own.findings), list(own.conditions)
    for at, finding in enumerate(findings):
        index = names.findings.get(fold(finding.id))
        if index is not None and finding.kind is like.findings[index].kind is Kind.BINARY:
            findings[at] = replace(like.findings[index], parent=None, implies=None)
    for at, condition in enumerate(conditions):
        if (index := names.conditions.get(fold(condition.id))) is not None:
            known = like.conditions[index]
            conditions[at] = replace(
                known, urgency=condition.urgency or known.urgency, subtype_of=None
            )
    terms = own.words().findings
    wording = {
        code: replace(w, findings={**terms, **w.findings}) for code, w in like.wording.items()
    }
    return Catalog(tuple(findings), tuple(conditions), wording or own.wording, policy=like.policy)


def _rows(
    table: Table, numbers: Numbers, diagnosis: Column, about: dict[str, Column]
) -> tuple[tuple[Finding, ...], Floats]:
    names, probability = about["list"].unified(), about["probability"]
    limits.check(table.title, len(names.values) - 1, limits.MAX_COLUMNS, "findings")
    chance = probability.spread(_chances(table, numbers, [probability])[0])
    for column, other in ((names, probability), (probability, names)):
        gaps = np.flatnonzero((column.codes == 0) & (other.codes > 0))
        table.blame(column, gaps, "the cell is blank.")
    table.check()
    if not names.filled:
        raise DataError(f"{table.title}: there are no findings in it.")

    options = about["option"].unified() if "option" in about else names.without(names.counts > 0)
    findings, blocks = [], []
    order = np.argsort(names.codes, kind="stable")
    groups = np.split(order, np.searchsorted(names.codes[order], np.arange(1, len(names.values))))
    for id, rows in zip(names.values[1:], groups[1:], strict=True):
        used, place = np.unique(options.codes[rows], return_inverse=True)
        if len(used) > 1 and not used[0]:
            problem = f"the cell is blank, though {quoted(id)} has options in other rows."
            table.blame(options, rows[place == 0], problem)
        block = np.zeros((len(diagnosis.values) - 1, len(used)), np.float32)
        cells = np.ravel_multi_index((diagnosis.codes[rows] - 1, place), block.shape)
        stated, first = np.unique(cells, return_index=True)
        block.flat[stated] = chance[rows[first]]
        _reject_rows(table, probability, rows[abs(block.flat[cells] - chance[rows]) > 1e-6])
        finding, block = _finding(id, [options.values[code] for code in used if code], block)
        findings.append(finding)
        blocks.append(block)
    return tuple(findings), np.concatenate(blocks, axis=1)


def _finding(id: str, options: list[str], chances: Floats) -> tuple[Finding, Floats]:
    """Options that never add up to more than certainty exclude each other."""
    if not options:
        return Finding(id), chances
    total = chances.sum(axis=1, keepdims=True)
    if total.max() > 1.011:
        return Finding(id, Kind.MULTIPLE, tuple(options)), chances
    default = next((option for option in options if option.lower() in NONE_WORDS), None)
    if default is None and (total.min() < 0.95 or len(options) == 1):
        default = "none of these"
        options, chances = [*options, default], np.hstack([chances, (1 - total).clip(0)])
    return Finding(id, Kind.SINGLE, tuple(options), default), chances


def _grid_columns(table: Table, diagnosis: Column) -> list[Column]:
    return [
        column
        for column in table.columns
        if column.name != diagnosis.name and _role(column) not in _ABOUT_CONDITIONS
    ]


def _grid(
    table: Table, numbers: Numbers, diagnosis: Column, name: str
) -> tuple[tuple[Finding, ...], Floats]:
    columns = sorted(_grid_columns(table, diagnosis), key=lambda column: column.name.casefold())
    unused = [c for c in columns if not c.filled or headers.why_no_finding(c.name)]
    table.left_out("it is no finding", [column.name for column in unused])
    columns = [c.without(c.where(PLACEHOLDERS.__contains__)) for c in columns if c not in unused]
    if not columns or diagnosis.counts.max() > 1:
        raise DataError(
            f"{table.title}: not a knowledge table. It needs the columns condition, finding and "
            f"probability, or one row for each {quoted(name)} and a column for each finding."
        )
    yes = np.zeros((len(diagnosis.values) - 1, len(columns)), np.float32)
    for index, chances in enumerate(_chances(table, numbers, columns)):
        yes[diagnosis.codes - 1, index] = np.nan_to_num(columns[index].spread(chances))
    return tuple(Finding(column.name) for column in columns), yes


def _share(key: str, numbers: Numbers) -> tuple[float, bool]:
    """A frequency, NaN if the text is none, and whether it is a bare number."""
    if key in FREQUENCIES:
        return FREQUENCIES[key], False
    if odds := _ODDS.fullmatch(key):
        whole = numbers.plain(re.sub(r"[.,](?=000)", "", odds[2]))
        return numbers.plain(odds[1]) / whole if whole else math.nan, False
    if not (found := _SHARE.fullmatch(key)):
        return math.nan, False
    middle = (numbers.plain(found[1]) + numbers.plain(found[3] or found[1])) / 2
    return (middle / 100, False) if found[2] or found[4] else (middle, True)


def _chances(table: Table, numbers: Numbers, columns: list[Column]) -> list[Floats]:
    """For each column, the probability by value. Bare numbers are fractions, or all percent."""
    parsed = [np.array([_share(key, numbers) for key in column.keys]).T for column in columns]
    amounts = np.concatenate([amount[bare > 0] for amount, bare in parsed])
    above, below = (amounts > 1).sum(), ((amounts > 0) & (amounts < 1)).sum()
    percent = above > below or (above and "%" in columns[0].name)
    if percent:
        table.notes.append("Probabilities without a percent sign are read as percentages too.")
    if words := sorted({key for c in columns for key in c.keys if key in FREQUENCIES}):
        words.sort(key=FREQUENCIES.__getitem__, reverse=True)
        meanings = ", ".join(f"{word} {FREQUENCIES[word]:.0%}" for word in words)
        table.notes.append(f"Words are read as: {meanings}.")
    found = []
    for column, (amount, bare) in zip(columns, parsed, strict=True):
        if percent and "%" not in column.name:
            doubtful = (bare > 0) & (amount > 0) & (amount < 1)
            table.reject(column, doubtful, "is among percentages: write it with a % sign.")
        chance = np.where((bare > 0) & percent, amount / 100, amount)
        chance[(chance < 0) | (chance > 1)] = np.nan
        table.reject(column, np.isnan(chance) & column.where(bool), _EXPECTED)
        found.append(chance)
    return found


def _prevalence(table: Table, numbers: Numbers, diagnosis: Column, column: Column | None) -> Floats:
    """Only the ratios matter, so counts of cases serve as well as shares."""
    count = len(diagnosis.values) - 1
    if column is None or not column.filled:
        table.notes.append("No prevalence is given, so all conditions are taken as equally common.")
        return np.full(count, 1 / count)
    amounts, bare = np.array([_share(key, numbers) for key in column.keys]).T
    if not bare[1:].all() and (amounts[bare > 0] > 1).any():
        doubtful = (bare > 0) & (amounts > 1)
        table.reject(column, doubtful, "is a count or a percentage among shares: add a % sign.")
    amounts[amounts <= 0] = np.nan
    numbers.reject_ambiguous(column)
    wrong = np.isnan(amounts) & column.where(bool)
    table.reject(column, wrong, 'is no prevalence. Write a share, a count or "rare".')
    table.check()
    column = column.rewritten(["", *(f"{amount:.9g}" for amount in amounts[1:])])
    _reject_contradictions(table, diagnosis, column)
    weights = np.array(
        [float(column.values[c] or "nan") for c in by_condition(diagnosis, column)[0]]
    )
    weights = weights[1:]
    if len(unstated := np.flatnonzero(np.isnan(weights))):
        names = listing(diagnosis.values[index + 1] for index in unstated.tolist())
        table.notes.append(f"Without a prevalence, and given the others' median: {names}.")
        weights[unstated] = np.nanmedian(weights)
    shares: Floats = weights / weights.sum()
    return shares


def _reject_contradictions(table: Table, diagnosis: Column, column: Column) -> None:
    _reject_rows(table, column, by_condition(diagnosis, column)[1])


def _reject_rows(table: Table, column: Column, rows: Ints) -> None:
    problem = "contradicts an earlier row for the same condition."
    table.blame(column, rows, lambda row: f"{quoted(column.cell(row))} {problem}")
