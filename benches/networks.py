"""How much longer `reach` takes with a lattice of roads: python3 benches/networks.py BINARY DEM SOUTH WEST.

The roads cover the square degree whose corner is given, in 100,000 segments that wind a little.
"""

import json
import math
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

LINES_EACH_WAY = 50
SEGMENTS_A_LINE = 1000
RUNS = 3


def roads(south: float, west: float) -> str:
    features = []
    for line in range(LINES_EACH_WAY):
        steps = [step / SEGMENTS_A_LINE for step in range(SEGMENTS_A_LINE + 1)]
        # It is straight at each junction, so the two lines share a point there.
        wind = [0.001 * math.sin(math.pi * step * LINES_EACH_WAY) for step in steps]
        across = [line / LINES_EACH_WAY + offset for offset in wind]
        for pairs in (zip(steps, across, strict=True), zip(across, steps, strict=True)):
            geometry = {
                "type": "LineString",
                "coordinates": [[round(west + x, 7), round(south + y, 7)] for x, y in pairs],
            }
            features.append({"type": "Feature", "properties": {"highway": "tertiary"}, "geometry": geometry})
    return json.dumps({"type": "FeatureCollection", "features": features})


def seconds(command: list[str]) -> float:
    began = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - began


def main(binary: str, dem: str, south: float, west: float) -> None:
    with tempfile.TemporaryDirectory() as folder:
        layer = Path(folder) / "roads.geojson"
        layer.write_text(roads(south, west))
        command = [binary, "reach", dem, "--from", f"{south + 0.7},{west + 0.7}", "--vehicle", "hiker", "--snap", "100"]
        cases = {
            "no roads": [],
            "walking on roads": ["--roads", str(layer)],
            "riding": ["--roads", str(layer), "--ride"],
        }
        medians = {
            name: statistics.median(seconds(command + flags) for _ in range(RUNS)) for name, flags in cases.items()
        }
    for name, median in medians.items():
        print(f"{name}: {median:.1f} s, {median / medians['no roads']:.2f} times")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], float(sys.argv[3]), float(sys.argv[4]))
