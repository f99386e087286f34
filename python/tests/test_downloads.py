"""`auto`, URLs and `fetch`, against a mirror that the test starts on loopback."""

import http.server
import pickle
import threading
import time

import pytest
from support import ROOT, command

import switchback
from switchback import Planner, Terrain

TILE = "Copernicus_DSM_COG_10_N49_00_E007_00_DEM"
TILE_PATH = f"/copernicus-dem-30m/{TILE}/{TILE}.tif"
START, GOAL = (49.5, 7.5), (49.52, 7.53)


class Mirror(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        if self.server.is_busy or self.path != TILE_PATH:
            return self.send_error(503 if self.server.is_busy else 404)
        content = (ROOT / "tests" / "fixtures" / "copernicus" / f"{TILE}.tif").read_bytes()
        first, last = map(int, self.headers["Range"].removeprefix("bytes=").split("-"))
        part = content[first : last + 1]
        self.send_response(206)
        self.send_header("Content-Range", f"bytes {first}-{first + len(part) - 1}/{len(content)}")
        self.send_header("Content-Length", str(len(part)))
        self.send_header("ETag", '"1"')
        self.end_headers()
        self.wfile.write(part)

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(monkeypatch):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.requests = 0
        server.is_busy = False
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever).start()
        monkeypatch.setenv("SWITCHBACK_SOURCE", server.url)
        monkeypatch.delenv("SWITCHBACK_OFFLINE")
        yield server
        server.shutdown()


def test_auto_gives_the_commands_plan_with_the_credit_and_then_works_offline(mirror):
    planner = Planner("auto", "helicopter")
    assert mirror.requests == 0
    plan = planner.plan(START, GOAL)
    assert "COPERNICUS" in str(plan)
    assert "trees and buildings" in str(plan)
    assert "--" not in str(plan)
    requests = mirror.requests
    expected = command("plan", "auto", "--from", "49.5,7.5", "--to", "49.52,7.53", "--vehicle", "helicopter")
    assert plan.details["route"] == expected["route"]
    offline = pickle.loads(pickle.dumps(Planner(Terrain("auto", offline=True), "helicopter")))
    assert offline.check(plan)
    assert mirror.requests == requests > 0


def test_a_url_is_a_terrain(mirror):
    terrain = Terrain(mirror.url + TILE_PATH)
    assert terrain.shape == (3600, 3600)
    # The tile is a plane that rises by 1800 m a degree eastwards and by 900 northwards.
    assert terrain.height_at(START) == pytest.approx(100 + 900 + 450)


def test_fetch_saves_an_area(mirror):
    terrain = switchback.fetch([START, GOAL], "area.tif", surround="1km")
    assert Terrain("area.tif").height_at(START) == pytest.approx(1450)
    assert 120 < terrain.shape[0] < 160
    assert "COPERNICUS" in terrain.notes[0]


def test_offline_with_an_empty_cache_is_an_error(mirror):
    with pytest.raises(switchback.FileError, match="offline"):
        switchback.plan("auto", START, GOAL, vehicle="helicopter", offline=True)
    with pytest.raises(switchback.ArgumentError, match="fetch"):
        Terrain("auto").read()
    assert mirror.requests == 0


def test_cancelling_ends_the_retries(mirror):
    mirror.is_busy = True

    def give_up(_doing):
        if mirror.requests:
            raise TimeoutError

    with pytest.raises(TimeoutError), switchback.watch(give_up):
        switchback.plan("auto", START, GOAL, vehicle="helicopter")
    time.sleep(0.3)
    requests = mirror.requests
    time.sleep(2)
    assert mirror.requests == requests
