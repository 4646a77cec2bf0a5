"""Random catalogs, replies and cases for property tests."""

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st

from askdx.data.synthetic import synthetic_dataset
from askdx.domain.catalog import Catalog, Condition, Finding, Kind
from askdx.domain.dataset import Knowledge
from askdx.domain.wording import Term, Wording

seeded = settings(derandomize=True, deadline=None, max_examples=25, database=None)


@st.composite
def catalogs(draw):
    ids = draw(st.lists(st.text(min_size=1, max_size=6), min_size=2, max_size=8, unique=True))
    findings = [Finding(ids[0])]
    for id in ids[1:]:
        kind = draw(st.sampled_from(Kind))
        options = () if kind is Kind.BINARY else tuple(map(str, range(draw(st.integers(1, 4)))))
        default = draw(st.sampled_from([None, "0"])) if kind in (Kind.SINGLE, Kind.SCALE) else None
        findings.append(Finding(id, kind, options, default, draw(st.sampled_from([None, ids[0]]))))
    conditions = tuple(Condition(f"c{n}", severity=n) for n in range(draw(st.integers(1, 4))))
    wording = Wording({ids[0]: Term(draw(st.text(max_size=8)), synonyms=("é", "=1"))})
    return Catalog(tuple(findings), conditions, {"en": wording})


def replies(finding):
    options = st.sampled_from(finding.options or [""])
    by_kind = {
        Kind.BINARY: st.sampled_from([True, False, "maybe"]),
        Kind.SINGLE: options,
        Kind.SCALE: options.map(int),
        Kind.MULTIPLE: st.sets(options).map(sorted),
    }
    return st.none() | by_kind[finding.kind]


@st.composite
def datasets(draw):
    catalog = draw(catalogs())
    rng = np.random.default_rng(draw(st.integers(0, 99)))
    count = len(catalog.conditions)
    yes = (
        rng.uniform(0.2, 0.8, (count, catalog.slots.count))
        / catalog.slots.width[catalog.slots.finding]
    )
    knowledge = Knowledge(yes.astype(np.float32), np.full(count, 1 / count))
    return synthetic_dataset("random", catalog, knowledge, sizes=(40, 10, 20), max_questions=6)
