"""A package of third-party agents, installed as pip would leave it."""

import os

import pytest

from askdx.data.toy import toy_dataset

_AGENTS = '''
import os, signal
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from askdx.agents.bed import Bed, BedSettings


@dataclass(frozen=True)
class DiarySettings(BedSettings):
    diary: str = ""  # a file with a line for each training begun
    fate: str = ""  # what befalls the first training with seed 1


class Seeded(Bed):
    """BED on a seeded half of the cases, with a K that counts down."""

    settings_type = DiarySettings

    @classmethod
    def learn(cls, data, settings, run):
        from dataclasses import replace

        with Path(settings.diary).open("a") as diary:
            print(run.seed, file=diary)
        if run.seed == 1 and Path(settings.diary).read_text().split().count("1") == 1:
            if settings.fate == "killed":
                os.kill(os.getpid(), signal.SIGKILL)
            if settings.fate == "interrupted":
                raise KeyboardInterrupt
        run.note("half the cases")
        log = (f'{{"dialogues": {n}000, "accuracy": {n + run.seed}}}\\n' for n in (1, 2, 3))
        (run.folder / "metrics.jsonl").write_text("".join(log) + '{"dialo')
        half = np.random.default_rng(run.seed).random(len(data.train)) < 0.5
        return super().learn(replace(data, train=data.train[half]), settings, run)

    def start(self, patients):
        state = super().start(patients)
        state.memory["k_questions"] = np.full(len(state), 9)
        return state

    def observe(self, state, answers, asked=True):
        super().observe(state, answers, asked)
        state.memory["k_questions"] -= 1


class Clumsy(Bed):
    def choose(self, state, goal):
        raise RuntimeError("dropped it\\nand here is a long account")
'''
_ENTRY_POINTS = """
[askdx.agents]
seeded = visiting_agents:Seeded
clumsy = visiting_agents:Clumsy
absent = no_such_module:Agent
"""


@pytest.fixture(scope="module")
def visitors(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    (folder / "visiting_agents.py").write_text(_AGENTS)
    (metadata := folder / "visiting_agents-1.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: visiting-agents\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text(_ENTRY_POINTS)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        patch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
        yield


@pytest.fixture(scope="module")
def data():
    return toy_dataset(300)


@pytest.fixture
def diary(tmp_path, visitors):
    return tmp_path / "diary"


@pytest.fixture
def no_plots(monkeypatch):
    monkeypatch.setattr("askdx.research.comparison_plots.write_plots", lambda *_: [])
