"""The page's server as a process, asked without a browser."""

import http.client
import json
import time
from urllib.parse import urlsplit

import pytest
from helpers import PATIENCE_S
from installer import run_daemon, run_setup

from camera_daemon.config import MOST_BYTES, load_config

DOOR = {"name": "door", "start": [0.5, 0], "end": [0.5, 1]}
SQUARE = [{"image": [x, y], "metres": [4 * x, 3 * y]} for x in (0, 1) for y in (0, 1)]


class Visitor:
    def __init__(self, url):
        self.url, self.cookie = urlsplit(url), ""

    def ask(self, name="", body=None, **headers):
        own = {"Cookie": self.cookie, "Origin": f"http://{self.url.netloc}"} | headers
        link = http.client.HTTPConnection(self.url.netloc, timeout=PATIENCE_S)
        path = name if name.startswith("/") else self.url.path + name
        sent = {key.replace("_", "-"): value for key, value in own.items() if value}
        link.request("GET" if body is None else "POST", path, body, sent)
        response = link.getresponse()
        self.headers, content = response.headers, response.read()
        link.close()
        self.cookie = self.headers.get("Set-Cookie", self.cookie).split(";")[0]
        is_json = self.headers["Content-Type"] == "application/json"
        return response.status, json.loads(content) if is_json else content

    def save(self, changes, base=None):
        base = base or self.ask("layout")[1]["layout"]
        return self.ask("save", json.dumps({"base": base, "layout": base | changes}))


@pytest.fixture
def site(tmp_path, start, state, parade):
    (tmp_path / "site.toml").write_text("")
    run_daemon(start, tmp_path / "site.toml", state, "--source", parade)
    return tmp_path / "site.toml"


def test_only_the_first_browser_is_served_and_only_from_its_own_page(site, start, state):
    url = run_setup(start, state)[1]
    first, second = Visitor(url), Visitor(url)
    assert [first.ask(path)[0] for path in ("/", f"/{'0' * 32}/", "background")] == [403] * 3
    assert first.ask(Host="example.test", Origin="")[0] == 403
    assert first.ask()[0] == 200
    assert "HttpOnly; SameSite=Strict" in first.headers["Set-Cookie"]
    assert "default-src 'none'" in first.headers["Content-Security-Policy"]
    second.cookie = "setup=guess"
    assert [second.ask(name)[0] for name in ("", "live", "background", "main.js")] == [403] * 4
    assert first.ask("background")[1].startswith(b"\xff\xd8")
    assert first.ask("live", Host="localhost:9000", Origin="http://localhost:9000")[0] == 200
    assert first.ask("live", Host="localhost.example.test", Origin="")[0] == 403
    for origin in ("", "null", "http://127.0.0.1:1", "http://example.test"):
        assert first.ask("awake", "{}", Origin=origin)[0] == 403
    assert first.ask("../server.py")[0] == 404
    assert first.ask("save", "", Content_Length=str(MOST_BYTES + 1))[0] == 413
    for body in ("", "[" * 9999, b"\xff", '{"base": {}, "layout": {}}'):
        assert first.ask("save", body)[0] == 422
    for line in ({}, DOOR | {"start": [None, 0]}, DOOR | {"name": []}, DOOR | {"a": 1}):
        assert first.save({"lines": [line]})[0] == 422
    assert site.read_text() == ""


def test_saving_respects_the_rest_of_the_file_and_its_template(site, start, state):
    visitor = Visitor(run_setup(start, state)[1])
    visitor.ask()
    site.with_name("fleet.toml").write_text('[[lines]]\nname="door"\nstart=[0.5,0]\nend=[0.5,1]')
    site.write_text('template = "fleet.toml"\nfloor.matrix = [1, 0, 0, 0, 1, 0, 0, 0, 1]\n')
    base = visitor.ask("layout")[1]["layout"]
    assert "is the template's" in visitor.save({"lines": []})[1]["error"]
    assert "two lines" in visitor.save({"lines": [DOOR, DOOR]})[1]["error"]
    site.write_text(site.read_text() + "tracker.flow = false  # meanwhile\n")
    drawn = {"lines": [DOOR, DOOR | {"name": "own"}], "floor.points": SQUARE}
    assert visitor.save(drawn, base)[1]["saved"]["daemon"] == "reloaded"
    assert "# meanwhile" in site.read_text() and "door" not in site.read_text()
    floor = load_config(site).floor
    assert (len(floor.points), floor.matrix, floor.aspect) == (4, None, 1.3333)
    status, answer = visitor.save({"lines": [DOOR, DOOR | {"name": "late"}]}, base)
    assert (status, answer["theirs"]) == (409, {"lines": drawn["lines"]})
    visitor.save({"floor.points": []})
    assert load_config(site).floor == load_config().floor


def test_it_prints_the_tunnel_and_stops_though_a_tab_still_polls(site, start, state, monkeypatch):
    monkeypatch.setenv("SSH_CONNECTION", "192.0.2.1 50000 192.0.2.7 2222")
    monkeypatch.setenv("SUDO_USER", "fitter")
    setup = start("camera-ctl", "setup", "--state-dir", state, "--port", 0, "--idle", 2)
    _, tunnel, _, url = (setup.stdout.readline().strip() for _ in range(4))
    visitor = Visitor(url)
    port, deadline = visitor.url.port, time.monotonic() + PATIENCE_S
    assert tunnel == f"ssh -L {port}:127.0.0.1:{port} -N -p 2222 fitter@192.0.2.7"
    visitor.ask()
    with pytest.raises((ConnectionError, http.client.HTTPException)):
        while time.monotonic() < deadline:
            visitor.ask("live")
            time.sleep(0.1)
    assert setup.wait(PATIENCE_S) == 0


def test_it_needs_a_daemon_with_a_file(ctl_refusal, start, state, parade):
    assert "no daemon is running" in ctl_refusal("setup", "--state-dir", state)
    run_daemon(start, None, state, "--source", parade)
    assert "start it with --config" in ctl_refusal("setup", "--state-dir", state)
