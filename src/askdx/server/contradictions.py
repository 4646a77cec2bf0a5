"""Answers that cannot both be true.

The library lets the later one win. Over HTTP that would hide a client's mistake, and could let a
stray "no" undo a red flag.
"""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from askdx.consult.entries import PREFIX, SIGNS, own_finding, replies
from askdx.domain.catalog import Catalog, Finding, Kind
from askdx.domain.transcript import Entry, Reply, Source

# What is spoken of (a finding, or one option of it), and what is said of it.
Assertion: TypeAlias = tuple[str | tuple[str, str], Any]


def contradiction(
    catalog: Catalog, entries: Sequence[Entry], corrects: bool
) -> tuple[int, int] | None:
    """The places of two valid entries that clash. If `corrects`, a volunteered one never does."""
    indices, findings = catalog.finding_indices, catalog.findings
    # The consultation's own entries are mostly "none of these", and denials alone cannot clash.
    flagged = any(e.reply and e.id not in indices and e.id != SIGNS for e in entries)
    said: dict[object, tuple[int, Any]] = {}
    for place, entry in enumerate(entries):
        if entry.id in indices:
            assertions = _on_finding(findings[indices[entry.id]], entry.reply)
        else:
            assertions = _on_own(entry) if flagged and entry.id != SIGNS else ()
        for topic, answer in assertions:
            if answer is None:
                continue
            earlier = said.get(topic)
            if isinstance(topic, tuple) and (whole := said.get(topic[0])):
                earlier = whole[0], topic[1] in whole[1]
            if (
                earlier
                and earlier[1] != answer
                and not (corrects and entry.source == Source.VOLUNTEERED)
            ):
                return earlier[0], place
            said[topic] = place, answer
    return None


def _on_finding(finding: Finding, reply: Reply) -> Iterable[Assertion]:
    """A whole answer may revise what was told in part, since the question offers every option."""
    found: list[Assertion]
    if reply is None or isinstance(reply, bool):
        found, present = [(finding.id, reply)], bool(reply)
    else:
        if isinstance(reply, dict):
            chosen = {option for option, said in reply.items() if said}
            found = [((finding.id, option), said) for option, said in reply.items()]
            if chosen and finding.kind is not Kind.MULTIPLE:
                found.append((finding.id, chosen))
        else:
            chosen = set(reply) if isinstance(reply, list) else {str(reply)}
            found = [(finding.id, chosen)]
        present = bool(chosen - {finding.default})
    if present and finding.parent is not None:
        found.append((finding.parent, True))
    return found


def _on_own(entry: Entry) -> Iterable[Assertion]:
    about = PREFIX if own_finding(entry.id).kind is Kind.MULTIPLE else entry.id
    return [((about, option), said) for option, said in replies(entry).items()]
