import asyncio
import socket

import httpx
import pytest
from fastapi import FastAPI

from askdx.consult.interview import Interview
from askdx.errors import InputError
from askdx.server import Access, create_app
from askdx.server.access import access_for
from askdx.server.guard import MAX_BODY_BYTES
from tests.server.running import running

KEY = "correct-horse"
FRIEND = "https://clinic.example"


@pytest.fixture(scope="module")
def locked(toy):
    access = access_for("127.0.0.1", KEY, False, ["Proxy.example"], [f"{FRIEND}/"])
    with running([toy], access) as url, httpx.Client(base_url=url, trust_env=False) as client:
        yield client


@pytest.mark.parametrize("path", ["/", "/health", "/v1/models", "/v3/info"])
def test_only_loopback_names_are_answered(client, path):
    def status(host):
        return client.get(path, headers={"Host": host}).status_code

    assert {status(host) for host in ("localhost", "LOCALHOST:80", "[::1]:8000", "[::1]")} == {200}
    assert {status(host) for host in ("other.example", "localhost.other.example:80")} == {403}


def test_a_named_host_is_answered(locked):
    assert locked.get("/health", headers={"Host": "proxy.example"}).json()["status"] == "ok"


@pytest.mark.parametrize("path", ["/v1/models", "/v3/info"])
def test_the_key_opens_the_apis(locked, path):
    for headers in ({}, {"App-Key": "wrong"}, {"Authorization": "Bearer wrong"}):
        assert locked.get(path, headers=headers).status_code == 401
    for headers in ({"App-Key": KEY}, {"Authorization": f"Bearer {KEY}"}):
        assert locked.get(path, headers=headers).status_code == 200


def test_mounted_in_another_application_it_behaves_the_same(toy):
    outer = FastAPI()
    outer.mount("/triage", create_app([toy], Access(KEY)))
    client = httpx.AsyncClient(
        transport=httpx.ASGITransport(outer), base_url="http://localhost/triage"
    )
    assert asyncio.run(client.get("/v1/models")).status_code == 401
    assert asyncio.run(client.get("/page/main.js")).is_success
    refused = asyncio.run(client.post("/v3/diagnosis", json={}, headers={"App-Key": KEY}))
    assert refused.status_code == 400


def test_no_other_site_is_let_in_unless_named(client, locked):
    def allowed(session, origin):
        asking = {"Origin": origin, "Access-Control-Request-Method": "POST"}
        preflight = session.options("/v1/next", headers=asking)
        plain = session.get("/v1/models", headers={"Origin": origin, "App-Key": KEY})
        return {each.headers.get("access-control-allow-origin") for each in (preflight, plain)}

    assert allowed(client, FRIEND) == allowed(locked, "https://other.example") == {None}
    assert allowed(locked, FRIEND) == {FRIEND}


def test_answers_are_not_cached_and_the_page_runs_only_its_own_code(client):
    assert client.post("/v1/next", json={}).headers["cache-control"] == "no-store"
    policy = client.get("/").headers["content-security-policy"]
    assert "default-src 'none'; script-src 'self';" in policy
    assert "unsafe" not in policy


@pytest.mark.parametrize(("path", "status"), [("/v1/next", b"413"), ("/v3/diagnosis", b"400")])
@pytest.mark.parametrize(
    "start",
    [
        b"Content-Length: 1000000000\r\n\r\n",
        b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%s" % (10**9, b" " * (MAX_BODY_BYTES + 1)),
    ],
    ids=["declared", "chunked"],
)
def test_a_large_body_is_refused_before_its_end(client, path, status, start):
    with socket.create_connection(("127.0.0.1", client.base_url.port), timeout=30) as connection:
        connection.sendall(b"POST %s HTTP/1.1\r\nHost: localhost\r\n%s" % (path.encode(), start))
        answer = b""
        while not answer.endswith(b"}") and (more := connection.recv(4096)):
            answer += more
    assert answer.split()[1] == status
    assert b"256 KiB" in answer


def test_a_failure_is_logged_without_its_message(client, monkeypatch, caplog):
    def fail(interview):
        raise RuntimeError(interview.transcript.entries[0].id)

    monkeypatch.setattr(Interview, "next_question", fail)
    response = client.post("/v1/next", json={"entries": [{"id": "E_91", "reply": True}]})
    assert response.status_code == 500
    assert "RuntimeError" in caplog.text
    assert "E_91" not in caplog.text + response.text


def test_another_address_needs_a_key_or_consent():
    with pytest.raises(InputError, match=r"--api-key.*--public"):
        access_for("0.0.0.0", None, False, [], [])
    assert access_for("0.0.0.0", KEY, False, [], []) == Access(KEY, hosts=None)
    assert access_for("0.0.0.0", None, True, [], []) == Access(hosts=None)
    assert "[::1]" in access_for("::1", None, False, [], []).hosts


@pytest.mark.parametrize(("key", "origin"), [("", FRIEND), ("short", FRIEND), (KEY, "*")])
def test_a_weak_key_or_a_wildcard_origin_is_refused(key, origin):
    with pytest.raises(InputError):
        access_for("127.0.0.1", key, False, [], [origin])
