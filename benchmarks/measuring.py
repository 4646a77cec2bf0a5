"""What the speed benchmarks share: a stopwatch, made-up catalogs, and live patients."""

import resource
import sys
from time import perf_counter

import numpy as np

from askdx.data.synthetic import synthetic_dataset
from askdx.domain.catalog import Catalog, Condition, Finding
from askdx.domain.dataset import Knowledge
from askdx.simulation.simulator import Simulator
from askdx.simulation.transcripts import reply_of, transcript_of


def timed(job, repeats=1):
    """The job's result, and its best time in seconds."""
    best = np.inf
    for _ in range(repeats):
        began = perf_counter()
        result = job()
        best = min(best, perf_counter() - began)
    return result, best


def peak_mb():
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


def made_up(conditions, findings, sizes, seed=0):
    """Twelve findings a condition, in ten groups. As in SymCat, a few findings are common."""
    rng = np.random.default_rng(seed)
    popularity = 1 / (np.arange(findings) + 10)
    yes = np.zeros((conditions, findings), np.float32)
    for row in yes:
        linked = rng.choice(findings, 12, replace=False, p=popularity / popularity.sum())
        row[linked] = rng.beta(1.2, 2.5, 12)
    catalog = Catalog(
        tuple(Finding(f"sign {n}") for n in range(findings)),
        tuple(Condition(f"illness {n}", group=str(n % 10)) for n in range(conditions)),
    )
    knowledge = Knowledge(yes, np.full(conditions, 1 / conditions))
    return synthetic_dataset("made-up", catalog, knowledge, sizes=sizes, max_questions=20)


def live_turns(model, cases, **options):
    """Interview each case through the public API. Yields (seconds, interview) for each turn."""
    simulator, indices = Simulator(model.catalog, cases), model.catalog.finding_indices
    for row in range(len(cases)):
        start = transcript_of(simulator, row)
        opening = {entry.id: entry.reply for entry in start.entries}
        talk = model.interview(age=start.age, sex=start.sex, findings=opening, **options)
        question = talk.next_question()
        while question:
            if question.id in indices:
                reply = reply_of(simulator, row, indices[question.id])
            else:
                reply = [] if question.kind == "multiple" else None
            began = perf_counter()
            talk.answer(question.id, reply)
            question = talk.next_question()
            yield perf_counter() - began, talk
