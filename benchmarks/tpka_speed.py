"""How much faster TPKA answers than CASANDE, and what that costs.

    python benchmarks/tpka_speed.py data/ddxplus casande.askdx tpka.askdx

Times whole interviews, simulated patient included, in CPU time on one thread. The agents take
turns, so that a busy machine slows them alike.
"""

import argparse
from dataclasses import replace
from time import process_time

import numpy as np
import torch

import askdx
from askdx.agents.rollout import Evaluation, interview_all
from askdx.agents.threads import one_blas_thread
from askdx.simulation.simulator import Simulator

SCORES = ("il", "per", "gtpa", "ddf1", "dshm")


def milliseconds(agents, batches):
    """Each agent's time for an interview."""
    spent = dict.fromkeys(agents, 0.0)
    for simulators in batches:
        for name, agent in agents.items():
            began = process_time()
            for simulator in simulators:
                interview_all(agent, simulator)
            spent[name] += process_time() - began
    patients = sum(len(simulator.cases) for simulators in batches for simulator in simulators)
    return {name: 1000 * seconds / patients for name, seconds in spent.items()}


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
    torch.set_num_threads(1)

    casande, tpka = (askdx.load(path).agent for path in (options.casande, options.tpka))
    sizes = {sum(p.numel() for p in agent.network.parameters()) for agent in (casande, tpka)}
    if len(sizes) > 1:
        parser.error(f"the networks differ in size: {sorted(sizes)} parameters")
    agents = {"casande": casande, "tpka": tpka}
    for most in options.most:
        k = (*(min(k, most) for k in tpka.settings.k_questions[:2]), most)
        settings = replace(tpka.settings, k_questions=k)
        agents[f"tpka, K_q ≤ {most}"] = type(tpka)(
            tpka.catalog, settings, tpka.weights, tpka.max_questions
        )

    cases = askdx.read(options.data).split(options.split)
    results = {name: scores_and_passes(agent, cases) for name, agent in agents.items()}
    catalog = casande.catalog
    batches = [[Simulator(catalog, batch)] for batch in cases.batches(casande.batch_size)]
    few = cases[np.random.default_rng(0).permutation(len(cases))[: options.singles]]
    singles = [[Simulator(catalog, one) for one in group.batches(1)] for group in few.batches(25)]
    with one_blas_thread():
        timings = milliseconds(agents, batches), milliseconds(agents, singles)

    print(f"{len(cases):,} {options.split} cases, {sizes.pop():,} parameters, ms an interview\n")
    print(f"| | {' | '.join(SCORES).upper()} | Passes | Batched | One at a time |")
    print("|---" * (len(SCORES) + 4) + "|")
    for name, (metrics, passes) in results.items():
        cells = [name, *(f"{metrics.get(score, np.nan):.2f}" for score in SCORES), f"{passes:.1f}"]
        cells += [f"{ms[name]:.2f} ({ms['casande'] / ms[name]:.2f}×)" for ms in timings]
        print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
