"""What a tolerance costs a tank: python benches/tolerance.py OURS [THEIRS].

It plans 60 seeded pairs on dem/san_gabriel.tif with --snap 50, through each binary. With no THEIRS, the second run is
ours with no tolerance and free pivots.
"""

import argparse
import json
import random
import statistics
import subprocess
import time
from pathlib import Path

DEM = Path(__file__).parent.parent / "dem" / "san_gabriel.tif"
CELLS = 1200
PAIRS = 60


def plan(command: list[str], ends: list[str]) -> tuple[float, float | None]:
    """The seconds taken, and the route's length if there is one."""
    trip = ["--from", ends[0], "--to", ends[1], "--vehicle", "tank", "--snap", "50", "--no-explain", "--json"]
    began = time.perf_counter()
    done = subprocess.run([command[0], "plan", str(DEM), *trip, *command[1:]], capture_output=True, check=False)
    seconds = time.perf_counter() - began
    result = json.loads(done.stdout)
    return seconds, result["route"]["length_m"] if result["status"] == "ok" else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ours")
    parser.add_argument("theirs", nargs="?")
    options = parser.parse_args()
    other = [options.theirs] if options.theirs else [options.ours, "--tolerance", "0", "--safe-pivots", "no"]
    chance = random.Random(1)
    pairs = [[f"cell:{chance.randrange(CELLS)},{chance.randrange(CELLS)}" for _ in range(2)] for _ in range(PAIRS)]
    runs = [(plan([options.ours], ends), plan(other, ends)) for ends in pairs]
    for name, side in zip(("ours", "theirs"), zip(*runs, strict=True), strict=True):
        seconds = [run[0] for run in side]
        routed = sum(run[1] is not None for run in side)
        print(
            f"{name}: {routed} of {PAIRS} routed, {sum(seconds):.1f} s in all, median {statistics.median(seconds):.3f} s"
        )
    extras = [ours / theirs - 1 for (_, ours), (_, theirs) in runs if ours and theirs]
    print(f"extra length: median {statistics.median(extras):.1%}, most {max(extras):.1%}")


if __name__ == "__main__":
    main()
