"""How much faster TPKA answers than CASANDE, and what that costs.

    python benchmarks/tpka_speed.py data/ddxplus casande.askdx tpka.askdx

Times whole interviews on the clock, with PyTorch's default threads: in batches, and one at a time
through `model.interview`, without and with the red-flag screening. The agents take turns, so that a
busy machine slows them alike.
"""

import argparse
from dataclasses import replace
from functools import partial
from time import perf_counter

import numpy as np

import askdx
from askdx.agents.rollout import Evaluation, interview_all
from askdx.agents.threads import one_blas_thread
from askdx.research.patients import FromFacts, Profile
from askdx.simulation.simulator import Simulator
from askdx.simulation.transcripts import reply_of, transcript_of

SCORES = ("il", "per", "gtpa", "ddf1", "dshm")


def milliseconds(models, groups, interview):
    """Each model's time for a patient."""
    spent = dict.fromkeys(models, 0.0)
    for group in groups:
        for name, model in models.items():
            began = perf_counter()
            interview(model, group)
            spent[name] += perf_counter() - began
    return {name: 1000 * seconds / sum(map(len, groups)) for name, seconds in spent.items()}


def batched(model, cases):
    with one_blas_thread():
        interview_all(model.agent, Simulator(model.catalog, cases))


def live(model, people, screen):
    """From the opening to the assessment. Red flags are denied."""
    for opening, patient in people:
        talk = model.interview(**opening, screen=screen)
        while question := talk.next_question():
            talk.answer(question.id, patient.answer(question).reply)
        talk.assessment()


def people_of(catalog, cases):
    simulator = Simulator(catalog, cases)
    for row in range(len(cases)):
        told = transcript_of(simulator, row)
        findings = {entry.id: entry.reply for entry in told.entries}
        facts = {f.id: reply_of(simulator, row, at) for at, f in enumerate(catalog.findings)}
        yield (
            {"age": told.age, "sex": told.sex, "findings": findings},
            FromFacts(Profile("", facts)),
        )


def scores_and_passes(agent, cases):
    """The metrics, and how often the network ran for each patient."""
    rows = []
    hook = agent.network.policy.register_forward_hook(lambda _, __, out: rows.append(len(out)))
    metrics = Evaluation(agent).run(cases).metrics
    hook.remove()
    return metrics, sum(rows) / len(cases)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data")
    parser.add_argument("casande", help="a trained casande model")
    parser.add_argument("tpka", help="a trained tpka model of the same network size")
    parser.add_argument("--split", default="test")
    parser.add_argument("--singles", type=int, default=500, help="patients to interview alone")
    parser.add_argument("--most", type=int, nargs="*", default=[], help="also cap K_q at these")
    options = parser.parse_args()

    casande, tpka = (askdx.load(path) for path in (options.casande, options.tpka))
    sizes = {sum(p.numel() for p in m.agent.network.parameters()) for m in (casande, tpka)}
    if len(sizes) > 1:
        parser.error(f"the networks differ in size: {sorted(sizes)} parameters")
    models, agent, catalog = {"casande": casande, "tpka": tpka}, tpka.agent, tpka.catalog
    for most in options.most:
        k = (*(min(k, most) for k in agent.settings.k_questions[:2]), most)
        settings = replace(agent.settings, k_questions=k)
        capped = type(agent)(catalog, settings, agent.weights, agent.max_questions)
        models[f"tpka, K_q ≤ {most}"] = replace(tpka, agent=capped)

    cases = askdx.read(options.data).split(options.split)
    results = {name: scores_and_passes(model.agent, cases) for name, model in models.items()}
    few = cases[np.random.default_rng(0).permutation(len(cases))[: options.singles]]
    people = [list(people_of(catalog, group)) for group in few.batches(25)]
    timings = [milliseconds(models, list(cases.batches(agent.batch_size)), batched)]
    for screen in (False, True):
        milliseconds(models, people, partial(live, screen=screen))  # the first are slower
        timings.append(milliseconds(models, people, partial(live, screen=screen)))

    print(f"{len(cases):,} {options.split} cases, {sizes.pop():,} parameters, ms an interview\n")
    print(f"| | {' | '.join(SCORES).upper()} | Passes | Batched | Live | Live, screened |")
    print("|---" * (len(SCORES) + 5) + "|")
    for name, (metrics, passes) in results.items():
        cells = [name, *(f"{metrics.get(score, np.nan):.2f}" for score in SCORES), f"{passes:.1f}"]
        cells += [f"{ms[name]:.2f} ({ms['casande'] / ms[name]:.2f}×)" for ms in timings]
        print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
