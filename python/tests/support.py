"""Sample data, and the command that results are compared with."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

import switchback

ROOT = Path(__file__).resolve().parents[2]
ST_HELENS = ROOT / "dem" / "st_helens.tif"
SAN_GABRIEL = ROOT / "dem" / "san_gabriel.tif"
WEST, EAST = (46.2005, -122.242), (46.2005, -122.135)
SOUTH, FOOT = (46.145, -122.20), (46.165, -122.19)
ACROSS = ["--from", "46.2005,-122.242", "--to", "46.2005,-122.135"]
UPHILL = ["--from", "46.145,-122.20", "--to", "46.165,-122.19"]
# CI names the binary that cargo built. Otherwise it is the package's own command.
COMMAND = (
    [os.environ["SWITCHBACK_BINARY"]] if "SWITCHBACK_BINARY" in os.environ else [sys.executable, "-m", "switchback"]
)


def command(*arguments, status=0):
    """What the command prints with --json."""
    done = subprocess.run([*COMMAND, *map(str, arguments), "--json"], capture_output=True, text=True, timeout=120)
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout)


def flat(rows=40, columns=60):
    """Level ground of 10 m cells with no CRS. Its lower left corner is at 0,0."""
    return switchback.Terrain(np.zeros((rows, columns)), cell_size=10)
