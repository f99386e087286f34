"""A mirror of one Copernicus tile on loopback. Every test is pointed at it, so that none can reach the real source."""

import http.server
import threading
from pathlib import Path

import pytest

TILE = "Copernicus_DSM_COG_10_N49_00_E007_00_DEM"
TILE_PATH = f"/copernicus-dem-30m/{TILE}/{TILE}.tif"
_TILE_FILE = Path(__file__).resolve().parents[2] / "tests" / "fixtures" / "copernicus" / f"{TILE}.tif"


class _Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        content = self.server.files.get(self.path)
        if self.server.is_busy or content is None:
            return self.send_error(503 if self.server.is_busy else 404)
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


@pytest.fixture(scope="session")
def server():
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


@pytest.fixture(autouse=True)
def mirror(server, tmp_path, monkeypatch):
    """Each test also has a folder and a cache of its own."""
    server.requests = 0
    server.is_busy = False
    server.files = {TILE_PATH: _TILE_FILE.read_bytes()}
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SWITCHBACK_SOURCE", server.url)
    monkeypatch.setenv("SWITCHBACK_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("SWITCHBACK_OFFLINE", raising=False)
    return server
