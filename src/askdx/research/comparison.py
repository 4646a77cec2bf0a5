"""Agents, seeds and settings on one data set. Finished runs are not repeated."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from askdx.agents.contract import Progress, ignore
from askdx.agents.registry import AgentSpec, agent_class, register
from askdx.agents.settings import PRESETS
from askdx.data.layouts import read
from askdx.domain.dataset import Dataset
from askdx.errors import AskdxError, InputError, MissingExtraError, unknown
from askdx.research.cluster import Loop, one_line
from askdx.research.contenders import Contender, parse_contenders
from askdx.research.runs import Result, Runner, Task, Terms, forget, training_hash
from askdx.research.standings import PLOT_FILES, TABLE_FILES, Standings
from askdx.research.tables import Table, tables_of, write_tables

DEFAULT_TERMS = Terms()


@dataclass(frozen=True)
class Comparison:
    standings: Standings
    tables: list[Table]
    files: list[Path]
    failures: list[str]  # one line for each contender that broke


def compare(
    data: Dataset | str | Path,
    agents: Sequence[AgentSpec] = (),
    *,
    out: str | Path,
    seeds: int = 1,
    preset: str = "compact",
    grid: Mapping[str, Sequence[Any]] | None = None,
    terms: Terms = DEFAULT_TERMS,
    against: str | None = None,
    again: bool = False,
    cluster: Loop | None = None,
    progress: Progress = ignore,
    note: Callable[[str], None] = ignore,
) -> Comparison:
    """Train and score each agent with each seed, and write the tables and plots into `out`.

    An agent is a class, a name, "module:Class" or an ablation's name. Text may go on with
    ":key=value,...". `grid` lists the values to try of settings, on every agent that has them.
    The paired tests are `against` the row with that label, or else the first.
    With no agents, this reports on the
    runs that `out` holds. `again` discards what it holds of the runs asked for.
    """
    if seeds < 1:
        raise InputError(f"A comparison needs at least one seed, not {seeds}.")
    if preset not in PRESETS:
        raise unknown("preset", preset, PRESETS)
    data, out = data if isinstance(data, Dataset) else read(data), Path(out)
    ledger = _Ledger(terms.result_file(data), note)
    if agents:
        contenders = _plan(parse_contenders(agents, preset), grid or {}, data, ledger)
        labels = [contender.label for contender, _ in contenders]
        if against is not None and against not in labels:
            raise unknown("agent to test against", against, labels)
        hashed = training_hash(data)
        tasks = [
            Task.under(out, contender, seed, settings, hashed)
            for contender, settings in contenders
            for seed in range(seeds)
        ]
        _claim(out)
        for task in tasks if again else ():
            forget(task)
        results = ledger.complete(
            tasks, Runner(data, terms, progress, ledger.tell), cluster or Loop()
        )
    elif not (results := ledger.finished_in(out)):
        raise InputError(f"{out} has no finished run on this data and these terms. Name an agent.")

    standings = Standings.of(data, terms, results)
    tables = tables_of(standings, against) if results else []
    files = [*write_tables(standings, tables, out), *_plot(standings, out, note)] if results else []
    return Comparison(standings, tables, files, ledger.failures)


class _Ledger:
    """Keeps results and failures as they come."""

    def __init__(self, result_file: str, note: Callable[[str], None]) -> None:
        self.result_file, self.note = result_file, note
        self.failures: list[str] = []
        self.told: set[str] = set()

    def tell(self, line: str) -> None:
        """Once, however many seeds it is true of."""
        if line not in self.told:
            self.told.add(line)
            self.note(line)

    def fail(self, contender: Contender, reason: str) -> None:
        if (line := f"{contender.label} failed: {reason}") not in self.failures:
            self.failures.append(line)
        self.tell(line)

    def complete(self, tasks: Sequence[Task], runner: Runner, cluster: Loop) -> list[Result]:
        """The results of the tasks, in order, after running those that have none."""
        by_folder = {task.folder: task for task in tasks}  # two spellings of one run are one
        done = {folder: Result.open(folder / self.result_file) for folder in by_folder}
        waiting = [task for folder, task in by_folder.items() if done[folder] is None]
        if len(waiting) < len(done):
            self.note(f"{len(done) - len(waiting)} of {len(done)} runs were finished before.")
        progress = runner.progress
        if cluster.remote:
            runner = replace(runner, progress=ignore, note=ignore)
        # Seed by seed, so that a comparison cut short has something for every contender.
        waiting.sort(key=lambda task: task.seed)
        if waiting:
            progress("Comparing", 0, len(waiting))
        for count, (task, outcome) in enumerate(cluster.as_completed(runner, waiting), 1):
            if isinstance(outcome, Result):
                _make_folder(task.folder)  # a worker's folder may be on another machine
                outcome.save(task.folder / self.result_file)
                done[task.folder] = outcome
                for line in outcome.notes:
                    self.tell(line)
            else:
                self.fail(task.contender, str(outcome))
            progress("Comparing", count, len(waiting))
        labelled = {(task.contender.label, task.seed): done[task.folder] for task in tasks}
        return [replace(found, label=label) for (label, _), found in labelled.items() if found]

    def finished_in(self, out: Path) -> list[Result]:
        """Where an agent's defaults have changed, only the runs with its latest ones count."""
        latest: dict[str, str] = {}
        by_settings: dict[str, list[Result]] = {}
        for path in sorted(out.glob(f"runs/*/{self.result_file}"), key=lambda p: p.stat().st_mtime):
            if result := Result.open(path):
                latest[result.label] = settings = path.parent.name.rpartition("-seed")[0]
                by_settings.setdefault(settings, []).append(result)
        return [
            replace(result, label=label)
            for label, settings in latest.items()
            for result in by_settings[settings]
        ]


def _plan(
    named: Iterable[Contender], grid: Mapping[str, Sequence[Any]], data: Dataset, ledger: _Ledger
) -> list[tuple[Contender, dict[str, Any]]]:
    """Each contender with all its settings, so that mistakes show before any training."""
    planned = []
    valid: dict[str, None] = {}
    for contender in named:
        try:
            settings_type = agent_class(register(contender.agent)).settings_type
        except Exception as error:
            ledger.fail(contender, one_line(error))
            continue
        own = dict.fromkeys(setting.name for setting in fields(settings_type))
        valid |= own
        for varied in contender.varied({name: grid[name] for name in grid if name in own}):
            try:
                settings = settings_type.configure(varied.preset, varied.overrides, data)
                planned.append((varied, settings.to_json()))
            except Exception as error:
                ledger.fail(varied, one_line(error))
    if planned and (stray := [name for name in grid if name not in valid]):
        raise unknown("setting", stray[0], valid, listed=len(valid))
    return planned


def _claim(out: Path) -> None:
    """Only an earlier comparison's files are ever replaced."""
    taken = [name for name in (*TABLE_FILES, *PLOT_FILES) if (out / name).exists()]
    if taken and not (out / "runs").is_dir():
        raise InputError(f"{out / taken[0]} would be overwritten. Name another folder.")
    _make_folder(out / "runs")


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise AskdxError(f"Cannot make the folder {folder}: {error.strerror}.") from error


def _plot(standings: Standings, out: Path, note: Callable[[str], None]) -> list[Path]:
    try:
        from askdx.research.comparison_plots import write_plots
    except MissingExtraError as error:
        note(f"There are no plots. {error}")
        return []
    return write_plots(standings, out)
