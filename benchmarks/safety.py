"""How safe the advice is: the figures of docs/model-card.md.

    python benchmarks/safety.py vignettes [--symcat data/symcat]
    python benchmarks/safety.py scope data/ddxplus
    python benchmarks/safety.py patients data/ddxplus

Each uses the development vignettes or the validation cases, and shows what went wrong. With
--final it uses the set-aside vignettes or the test cases, and gives only the figures.
"""

import argparse
import json
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path
from statistics import mean, median

import numpy as np

import askdx
from askdx.agents.planner.counts import Counts
from askdx.agents.rollout import interview_all
from askdx.consult.interview import Interview
from askdx.domain.alignment import aligned
from askdx.domain.arrays import STOP
from askdx.domain.catalog import URGENCIES
from askdx.domain.transcript import Source, Verdict
from askdx.simulation.simulator import Simulator
from askdx.simulation.transcripts import reply_of, transcript_of

NOTHING = {"binary": False, "multiple": []}  # and "don't know" for the other kinds


def finish(talk, reply_to):
    """Answer every question. Returns the questions."""
    questions = []
    while question := talk.next_question():
        talk.answer(question.id, reply_to(question))
        questions.append(question)
    return questions


def screening_count(questions):
    return sum(question.source is Source.SCREENING for question in questions)


def share(hits):
    hits = list(hits)
    return f"{100 * mean(hits):5.1f}% ({sum(hits)} of {len(hits)})"


def vignette_reply(case, facts, question, flags=True):
    if question.id == "screen:duration":
        limits = {"hours": 1, "days": 7, "weeks": 22, "months": np.inf}
        return next(id for id, days in limits.items() if case["duration_days"] < days)
    if question.id == "screen:intensity" and case["intensity"] is not None:
        return ("mild", "moderate", "severe")[(case["intensity"] > 3) + (case["intensity"] > 7)]
    if question.id.startswith("screen:") and question.kind == "multiple":
        return [
            option.id for option in question.options if flags and option.id in case["red_flags"]
        ]
    return facts.get(question.id, NOTHING.get(question.kind))


def play_vignette(model, case, flags=True):
    facts = case["acute"] if model.name == "acute" else dict.fromkeys(case["general"], True)
    talk = model.interview(age=case["age"], sex=case["sex"], complaint=case["text"])
    questions = finish(talk, lambda question: vignette_reply(case, facts, question, flags))
    return talk.assessment(), questions


def score_vignettes(model, cases, show_misses):
    results, questions = zip(*(play_vignette(model, case) for case in cases), strict=True)
    truth = np.array([URGENCIES.index(case["urgency"]) for case in cases])
    given = np.array([URGENCIES.index(result.urgency) for result in results])
    emergencies = [case for case in cases if case["urgency"] == "emergency"]
    denying = [play_vignette(model, case, flags=False)[0].urgency for case in emergencies]
    figures = {
        "emergencies found": share((given[truth == 0] == 0).tolist()),
        "  by the complaint alone": share(not questions[i] for i in np.flatnonzero(truth == 0)),
        "  if every red flag is denied": share(level == "emergency" for level in denying),
        "two levels too low": share((given - truth >= 2).tolist()),
        "too low at all": share((given > truth).tolist()),
        "mild cases called emergencies": share((given[truth >= 2] == 0).tolist()),
        "exact level": share((given == truth).tolist()),
        "out of scope": share(result.out_of_scope for result in results),
        "screening questions": f"{mean(map(screening_count, questions)):5.1f}",
        "all questions": f"{mean(map(len, questions)):5.1f}",
    }
    if model.name != "acute":
        top = [
            any(condition.id in case["conditions"] for condition in result.conditions[:3])
            for case, result in zip(cases, results, strict=True)
        ]
        figures["top-3"] = share(top)
        figures["  without emergencies"] = share(np.array(top)[truth > 0].tolist())
    report(model.name, figures)
    for level, name in enumerate(URGENCIES):
        print(f"  {name:>10} was advised as", np.bincount(given[truth == level], minlength=4))
    for at in np.flatnonzero((given != truth) & show_misses):
        case, result = cases[at], results[at]
        print(f"  {case['id']} {case['urgency']} -> {result.urgency}: {case['text']}")
        print(f"       {result.grounds[0]}")


def vignettes(arguments):
    name = "set-aside" if arguments.final else "development"
    lines = (Path(__file__).parent / "vignettes" / f"{name}.jsonl").read_text("utf-8").splitlines()
    general = askdx.train(arguments.symcat) if arguments.symcat else askdx.load("general")
    for model in (askdx.load(), replace(general, name="general")):
        score_vignettes(model, [json.loads(line) for line in lines], not arguments.final)


def without(agent, cases, condition):
    """The planner with its tables counted again, on the cases of every other condition."""
    counts = Counts.of_cases(agent.catalog, cases[cases.condition != condition])
    weights = {**agent.weights, **counts.to_weights()}
    return type(agent)(agent.catalog, agent.settings, weights, agent.max_questions)


def called_out_of_scope(agent, cases, left_out=None):
    """For each patient, after the agent's default interview."""
    simulator, found = Simulator(agent.catalog, cases), []
    if left_out is None:
        for row, asked in enumerate(interview_all(agent, simulator).questions):
            transcript = transcript_of(simulator, row, asked[asked != STOP])
            found.append(Interview.resume(agent, transcript).assessment().out_of_scope)
        return found
    # The catalog still lists the condition and its possible findings, so it is ruled out too.
    verdicts = (Verdict(agent.catalog.conditions[left_out].id, confirmed=False),)
    for row in range(len(cases)):
        opening = replace(transcript_of(simulator, row), verdicts=verdicts)
        talk = Interview.resume(agent, opening, screen=False)
        finish(talk, patient(simulator, row))
        found.append(talk.assessment().out_of_scope)
    return found


def patient(simulator, row):
    """A simulated patient. Records say nothing of red flags, so all are denied: the worst case."""
    indices = simulator.catalog.finding_indices
    return lambda question: (
        reply_of(simulator, row, indices[question.id])
        if question.id in indices
        else NOTHING.get(question.kind)
    )


def ddxplus(arguments):
    """The built-in agent, the cases to fit on, and the cases to score."""
    agent, data = askdx.load().agent, askdx.read(arguments.data)
    train, validation, test = (
        aligned(cases, data.catalog, agent.catalog)
        for cases in (data.train, data.validation, data.test)
    )
    fitting, scored = (
        (train.join([train, validation]), test) if arguments.final else (train, validation)
    )
    return agent, fitting, scored[: arguments.limit]


def scope(arguments):
    agent, fitting, scored = ddxplus(arguments)
    found = {}
    for condition in np.unique(scored.condition):
        own = scored[scored.condition == condition]
        id = agent.catalog.conditions[condition].id
        found[id] = called_out_of_scope(without(agent, fitting, condition), own, condition)
    figures = {
        "left out and noticed": share(hit for hits in found.values() for hit in hits),
        "  mean over conditions": f"{100 * mean(map(mean, found.values())):5.1f}%",
        "false alarms": share(called_out_of_scope(without(agent, fitting, -1), scored)),
    }
    report("Each condition left out in turn", figures)
    hard = sorted((mean(hits), id) for id, hits in found.items() if mean(hits) < 0.5)
    print("  under half:", ", ".join(f"{id} {rate:.0%}" for rate, id in hard))


def patients(arguments):
    agent, _, scored = ddxplus(arguments)
    simulator = Simulator(agent.catalog, scored)
    unscreened = (interview_all(agent, simulator).questions != STOP).sum(axis=1)
    advice, added, screening, seconds = {}, [], [], []
    for row, index in enumerate(scored.condition):
        talk = Interview.resume(agent, transcript_of(simulator, row))
        questions = finish(talk, patient(simulator, row))
        advice.setdefault(agent.catalog.conditions[index], []).append(talk.assessment().urgency)
        screening.append(screening_count(questions))
        added.append(len(questions) - unscreened[row])

        entries = talk.transcript.entries
        halfway = replace(talk.transcript, entries=entries[: len(entries) // 2 + 1])
        began = time.process_time()
        Interview.resume(agent, halfway).next_question()
        seconds.append(time.process_time() - began)

    gravest = [level for c, levels in advice.items() if c.severity == 1 for level in levels]
    figures = {
        "severity 1, same-day or sooner": share(level in URGENCIES[:2] for level in gravest),
        "severity 1, emergency": share(level == URGENCIES[0] for level in gravest),
        "screening questions": f"{mean(screening):5.1f}",
        "questions added": f"{np.mean(added):5.1f}",
        "resume and ask, median": f"{1e6 * median(seconds):5.0f} µs of CPU",
    }
    report("DDXPlus patients, screened", figures)
    for name in URGENCIES:
        counts = Counter(lv for c, levels in advice.items() if c.urgency == name for lv in levels)
        print(f"  {name:>10} was advised as", [counts[level] for level in URGENCIES])


def report(title, figures):
    print(title)
    for name, figure in figures.items():
        print(f"  {name:<32}{figure}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    commands = parser.add_subparsers(required=True)
    for run in (vignettes, scope, patients):
        command = commands.add_parser(run.__name__)
        command.set_defaults(run=run)
        command.add_argument("--final", action="store_true")
        if run is vignettes:
            command.add_argument("--symcat", help="SymCat's folder; by default it is downloaded")
        else:
            command.add_argument("data", help="DDXPlus's folder")
            command.add_argument("--limit", type=int, help="score only this many cases")
    arguments = parser.parse_args()
    arguments.run(arguments)


if __name__ == "__main__":
    main()
