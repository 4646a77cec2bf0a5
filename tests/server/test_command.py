import os
import re
import signal
import subprocess
import sys

import httpx
import pytest

from askdx.cli import main


@pytest.mark.parametrize("workers", [1, 2])
def test_it_serves_quietly_and_stops_on_ctrl_c(toy, tmp_path, workers):
    toy.save(tmp_path / "clinic.askdx")
    command = [sys.executable, "-m", "askdx", "serve", "--port", "0", "--workers", str(workers)]
    with subprocess.Popen(
        [*command, "--model", "clinic.askdx", "--model", "acute"],
        cwd=tmp_path,
        env={**os.environ, "ASKDX_API_KEY": "correct-horse"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline())[0]
            with httpx.Client(base_url=url, trust_env=False, timeout=120) as client:
                assert client.get("/v1/models").status_code == 401
                client.headers["App-Key"] = "correct-horse"
                models = client.get("/v1/models").json()["models"]
                assert [each["name"] for each in models] == ["clinic", "acute"]
                assert client.get("/v3/search?phrase=fever").json()[0]["id"] == "s_fever"
                assert client.post("/v1/next", json={"complaint": "fever"}).json()["question"]
                assert client.post("/v1/next", json={"fever": True}).status_code == 422
        finally:
            process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60)[0] == ""
    assert process.returncode == 0
    assert [path.name for path in tmp_path.iterdir()] == ["clinic.askdx"]


def test_a_port_in_use_gets_one_line(client):
    port = client.base_url.port
    with pytest.raises(SystemExit, match=rf"^askdx: Port {port} is already in use\.[^\n]*$"):
        main(["serve", "--port", str(port)])


def test_an_unknown_model_gets_one_line():
    with pytest.raises(SystemExit, match="Did you mean 'acute'"):
        main(["serve", "--port", "0", "--model", "acut"])
