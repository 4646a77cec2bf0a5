"""Time from process start to what a person sees, against `python -c "import numpy"`.

    python benchmarks/start_up.py

The interview runs on a pseudo-terminal, and each prompt is answered the moment that it shows.
"""

import os
import resource
import statistics
import sys
import time
from pathlib import Path

import pexpect

RUNS = 7
ASKDX = str(Path(sys.executable).with_name("askdx"))
OPENING = [
    ("8 months", "34\r"),
    ("Female", "f\r"),
    ("troubling", "a sore throat and a cough since Monday\r"),
    ("Untick", "\r"),
]
CASES = {
    "import numpy": ([sys.executable, "-c", "import numpy"], [], pexpect.EOF),
    "askdx --help": ([ASKDX, "--help"], [], pexpect.EOF),
    "first prompt": ([ASKDX], [], "8 months"),
    "first question after a complaint": ([ASKDX], OPENING, "Question 1"),
}


def children_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(command, steps, goal):
    """Seconds on the clock, and of CPU, until the goal shows."""
    before, start = children_cpu(), time.perf_counter()
    child = pexpect.spawn(command[0], command[1:], env=os.environ | {"TERM": "xterm"})
    child.delaybeforesend = child.delayafterread = None
    for prompt, keys in steps:
        child.expect_exact(prompt)
        child.send(keys)
    child.expect_exact(goal)
    wall = time.perf_counter() - start
    child.close()
    return wall, children_cpu() - before


def main():
    runs = [[timed(*case) for case in CASES.values()] for _ in range(RUNS)]
    medians = [
        list(map(statistics.median, zip(*case, strict=True))) for case in zip(*runs, strict=True)
    ]
    for name, (wall, cpu) in zip(CASES, medians, strict=True):
        ratios = (
            f"{wall / medians[0][0]:.1f}x   CPU {1000 * cpu:4.0f} ms {cpu / medians[0][1]:.1f}x"
        )
        print(f"{name:<34}{1000 * wall:5.0f} ms {ratios}")


if __name__ == "__main__":
    main()
