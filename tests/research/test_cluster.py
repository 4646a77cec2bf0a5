"""Ray, on a cluster of two nodes on loopback."""

import os
import socket
import sys
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from tempfile import TemporaryDirectory
from threading import Thread

import numpy as np
import pytest

import askdx
from askdx.errors import AskdxError
from askdx.research.cluster import ClusterError, connect, loopback_only
from askdx.research.comparison import compare

pytestmark = pytest.mark.usefixtures("no_plots")


@pytest.fixture(scope="module")
def cluster(visitors):
    utilities = pytest.importorskip("ray.cluster_utils")
    with loopback_only(), TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        # Otherwise Ray writes to the home folder, and to where other clusters keep their address.
        patch.setenv("RAY_TMPDIR", folder)
        patch.setenv("RAY_AUTH_TOKEN", os.urandom(16).hex())
        nodes = utilities.Cluster()
        try:
            nodes.add_node(num_cpus=1, include_dashboard=False)
            nodes.add_node(num_cpus=1)
            assert nodes.address.startswith("127.0.0.1:")
            assert "dashboard" not in nodes.head_node.all_processes
            with connect(nodes.address) as connected:
                yield connected
        finally:
            nodes.shutdown()


def scores(comparison):
    return [
        replace(run, metrics={k: v for k, v in run.metrics.items() if "seconds" not in k})
        for row in comparison.standings.rows
        for run in row.runs
    ]


def test_both_nodes_take_tasks(cluster, tmp_path):
    def meet(number):
        """Neither task ends until the other has begun."""
        import time

        import ray

        (tmp_path / str(number)).touch()
        while len(list(tmp_path.iterdir())) < 2:
            time.sleep(0.01)
        return ray.get_runtime_context().get_node_id()

    assert len(set(cluster.map(meet, [0, 1]))) == 2


def test_an_evaluation_equals_that_of_one_process(cluster, data):
    model = askdx.train(data, "bed")
    many = replace(data, test=data.test[np.arange(5000) % len(data.test)])
    alone = askdx.evaluate(model, many, miss=0.1, seed=3)
    assert askdx.evaluate(model, many, miss=0.1, seed=3, mapper=cluster.map) == alone


def test_a_killed_worker_costs_only_its_task(cluster, data, diary, tmp_path):
    agents = [f"seeded:diary={diary},fate=killed", "clumsy", "bed"]
    notes = []
    spread = compare(data, agents, seeds=3, out=tmp_path, cluster=cluster, note=notes.append)
    assert sum(line.endswith("half the cases") for line in notes) == 1
    assert sorted(diary.read_text().split()) == ["0", "1", "1", "2"]
    alone = compare(data, agents, seeds=3, out=tmp_path / "alone")
    assert len(scores(spread)) == 6 and scores(spread) == scores(alone)
    assert spread.failures == alone.failures == ["clumsy failed: RuntimeError: dropped it"]


def test_a_comparison_begun_in_one_process_resumes_on_the_cluster(cluster, data, diary, tmp_path):
    agents = [f"seeded:diary={diary},fate=interrupted"]
    with pytest.raises(KeyboardInterrupt):
        compare(data, agents, seeds=3, out=tmp_path)
    assert len(scores(compare(data, agents, seeds=3, out=tmp_path, cluster=cluster))) == 3
    assert sorted(diary.read_text().split()) == ["0", "1", "1", "2"]


def test_a_task_that_kills_every_worker_is_given_up(cluster):
    results = dict(cluster.as_completed(lambda n: os._exit(1) if n == 1 else -n, [0, 1, 2]))
    assert (results[0], results[2]) == (0, -2)
    assert isinstance(results[1], ClusterError) and "\n" not in str(results[1])


def test_a_closed_port_gets_one_line():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(ClusterError, match=f"Cannot reach .* {address}"), connect(address):
            pass


def test_a_port_with_another_server_gets_one_line():
    with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as server:
        Thread(target=server.handle_request, daemon=True).start()
        address = f"127.0.0.1:{server.server_port}"
        with pytest.raises(ClusterError, match="Cannot reach"), connect(address):
            pass


@pytest.mark.parametrize("address", ["", "somewhere", "127.0.0.1:many", "127.0.0.1:99999"])
def test_a_malformed_address_gets_one_line(address):
    with pytest.raises(AskdxError, match="'local' or HOST:PORT"), connect(address):
        pass


def test_without_ray_the_loop_works_and_a_cluster_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with connect() as loop:
        assert list(loop.map(abs, [-1, -2])) == [1, 2]
    with pytest.raises(AskdxError, match=r'pip install "\.\[ray\]"'), connect("local"):
        pass
