"""The guides' commands and code run as they are written, and make the files that they promise."""

import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from support import ROOT

RUNNERS = {"sh": ["bash", "-e", "-c"], "python": [sys.executable, "-c"]}


@pytest.mark.parametrize(
    ("guide", "language", "files"),
    [
        ("drone-mission.md", "sh", "flight.plan flight.png"),
        ("forest-road.md", "sh", "shortest.png road.png road.dxf road.csv road.geojson"),
        ("python.md", "python", "huts.gpkg seconds.tif huts.png west_to_south.gpx"),
    ],
)
def test_a_guide(guide, language, files, monkeypatch):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    Path("dem").symlink_to(ROOT / "dem")
    blocks = re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / "guides" / guide).read_text(), re.DOTALL)
    subprocess.run([*RUNNERS[language], "\n".join(blocks)], check=True, timeout=600)
    assert all(Path(name).stat().st_size > 100 for name in files.split())
