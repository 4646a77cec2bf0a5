"""A simulated patient's answers as plain replies, to play them in a live interview."""

from collections.abc import Iterable

import numpy as np

from askdx.domain.arrays import SEXES, UNKNOWN_SEX
from askdx.domain.transcript import Entry, Reply, Source, Transcript, decode
from askdx.simulation.simulator import Simulator


def reply_of(simulator: Simulator, row: int, finding: int) -> Reply:
    answers = simulator.answer(np.array([row]), np.array([finding]))
    return decode(simulator.catalog.findings[finding], answers.codes)


def transcript_of(simulator: Simulator, row: int, questions: Iterable[int] = ()) -> Transcript:
    """The patient's opening, then their answers to these questions."""
    catalog = simulator.catalog
    age, sex, opening = simulator.patients(np.array([row]))
    about = catalog.slots.finding[opening.slots]
    entries = [
        Entry(
            catalog.findings[f].id,
            decode(catalog.findings[f], opening.codes[about == f]),
            Source.OPENING,
        )
        for f in np.unique(about)
    ]
    entries += [Entry(catalog.findings[f].id, reply_of(simulator, row, f)) for f in questions]
    return Transcript(
        None if np.isnan(age[0]) else float(age[0]),
        None if sex[0] == UNKNOWN_SEX else SEXES[sex[0]],
        tuple(entries),
    )
