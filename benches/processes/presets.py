"""The time and peak memory of a default plan for each preset: python -m benches.processes.presets [DEM]."""

import argparse
import json
import math
import random
import statistics
from collections.abc import Sequence
from pathlib import Path

from .measure import Sample, run, sample

ROOT = Path(__file__).resolve().parents[2]
PRESETS = [
    "land",
    "tank",
    "offroad",
    "rover",
    "hiker",
    "truck",
    "road",
    "air",
    "helicopter",
    "multirotor",
    "fixed-wing",
]
SHORTEST_M, LONGEST_M = 2000, 10_000
# Those of a route, of no route, and of a search that was stopped.
EXIT_STATUSES = (0, 1, 3)
HEADER = (
    "| Preset | Routes | Median | Worst | No route, median | Worst | Memory, median | Worst |\n" + "| --- " * 8 + "|"
)


def random_ends(binary: Path, dem: Path, count: int) -> list[list[str]]:
    """The flags of seeded random pairs of cells."""
    grid = json.loads(run([binary, "info", dem, "--json"]))
    rng = random.Random(1)
    ends: list[list[str]] = []
    while len(ends) < count:
        columns = [rng.randrange(grid["width"]) for _ in range(2)]
        rows = [rng.randrange(grid["height"]) for _ in range(2)]
        across_m = (columns[1] - columns[0]) * grid["cell_m"][0]
        down_m = (rows[1] - rows[0]) * grid["cell_m"][1]
        if SHORTEST_M <= math.hypot(across_m, down_m) <= LONGEST_M:
            ends.append(["--from", f"cell:{columns[0]},{rows[0]}", "--to", f"cell:{columns[1]},{rows[1]}"])
    return ends


def times(samples: Sequence[Sample]) -> str:
    seconds = [s.seconds for s in samples]
    return f"{statistics.median(seconds):.3f} s | {max(seconds):.2f} s" if seconds else "|"


def row(preset: str, samples: Sequence[Sample]) -> str:
    routed = [s for s in samples if json.loads(s.output)["status"] == "ok"]
    failed = [s for s in samples if s not in routed]
    peaks_mb = [s.peak_bytes / 1e6 for s in samples]
    memory = f"{statistics.median(peaks_mb):.0f} MB | {max(peaks_mb):.0f} MB"
    return f"| `{preset}` | {len(routed)} | {times(routed)} | {times(failed)} | {memory} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dem", nargs="?", type=Path, default=ROOT / "dem/san_gabriel.tif")
    parser.add_argument("--bin", type=Path, default=ROOT / "target/release/switchback")
    parser.add_argument("--only", nargs="+", choices=PRESETS, default=PRESETS)
    parser.add_argument("--pairs", type=int, default=50)
    args = parser.parse_args()
    pairs = random_ends(args.bin, args.dem, args.pairs)
    print(f"{args.dem.name}, {args.pairs} pairs {SHORTEST_M} to {LONGEST_M} m apart.\n\n{HEADER}")
    for preset in args.only:
        plan = [args.bin, "plan", args.dem, "--vehicle", preset, "--json"]
        print(row(preset, [sample([*plan, *ends], EXIT_STATUSES) for ends in pairs]), flush=True)


if __name__ == "__main__":
    main()
