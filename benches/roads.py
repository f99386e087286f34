"""Trials of the binary: earthwork against the shortest road, how still a road holds, and snapping.

python3 benches/roads.py still [--dem DEM] [--other BINARY]
python3 benches/roads.py earthwork [--cases SUITE.jsonl] [-- FLAG...]
python3 benches/roads.py snap [--dem DEM] [-- FLAG...]
"""

import argparse
import json
import math
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SEED = 1980
APART_M = (2000.0, 5000.0)
STILL_APART_M = (1500.0, 3000.0)
HAUL_ROAD = [
    "--vehicle",
    "road",
    "--turn-radius",
    "15",
    "--max-curve-grade",
    "6%",
    "--minimize",
    "earthwork",
    "--no-explain",
]
# A plan exits with this when it has no route. Any other failure is an error.
NO_ROUTE = 1


@dataclass
class Run:
    result: dict[str, Any]
    seconds: float

    @property
    def has_route(self) -> bool:
        return bool(self.result["status"] == "ok")

    @property
    def cost(self) -> float:
        return float(self.result["route"]["cost"]) if self.has_route else math.inf

    @property
    def earth_m3(self) -> float:
        return float(self.result["route"]["cut_m3"] + self.result["route"]["fill_m3"])


def run(binary: Path, arguments: list[str]) -> Run:
    began = time.perf_counter()
    done = subprocess.run([binary, *arguments, "--json"], capture_output=True, text=True, check=False)
    if done.returncode not in (0, NO_ROUTE):
        sys.exit(f"{' '.join(arguments)}: {done.stderr}")
    return Run(json.loads(done.stdout), time.perf_counter() - began)


def random_trips(binary: Path, dem: str, count: int, range_m: tuple[float, float] = APART_M) -> Iterator[list[str]]:
    """Between places anywhere in a cell, as clicks on a map are."""
    info = run(binary, ["info", dem]).result
    generator = random.Random(SEED)
    while count > 0:
        ends = [[generator.uniform(0, info[side] - 1) for side in ("width", "height")] for _ in range(2)]
        apart_m = math.hypot(*((a - b) * cell_m for a, b, cell_m in zip(*ends, info["cell_m"], strict=True)))
        if range_m[0] <= apart_m <= range_m[1]:
            count -= 1
            start, goal = (f"cell:{column:.3f},{row:.3f}" for column, row in ends)
            yield ["plan", dem, "--from", start, "--to", goal, "--no-explain"]


def roads_of(suite: Path) -> Iterator[tuple[str, list[str]]]:
    """The cases of an acceptance suite that plan a road to be built."""
    for case in map(json.loads, suite.read_text().splitlines()):
        command, dem, *flags = case["args"]
        if "--max-cut-fill" in flags:
            yield case["name"], [command, str(suite.parent / dem), *flags, "--no-explain"]


def earthwork(binary: Path, roads: Iterator[tuple[str, list[str]]], flags: list[str]) -> None:
    print("| Road | Length (m) | Earth (m³) | Share | Hairpins | Time (s) | Times |")
    print("| --- | --- | --- | --- | --- | --- | --- |")
    shares, slowdowns = [], []
    for name, arguments in roads:
        shortest = run(binary, arguments + flags)
        if not shortest.has_route:
            print(f"| {name} | no route |")
            continue
        least = run(binary, [*arguments, *flags, "--minimize", "earthwork"])
        shares.append(least.earth_m3 / shortest.earth_m3 if least.has_route else math.inf)
        slowdowns.append(least.seconds / shortest.seconds)
        if not least.has_route:
            print(f"| {name} | no route for the least earthwork |")
            continue
        before, after = shortest.result["route"], least.result["route"]
        print(
            f"| {name} | {before['length_m']:.0f} to {after['length_m']:.0f} "
            f"| {shortest.earth_m3:.0f} to {least.earth_m3:.0f} | {shares[-1]:.2f} "
            f"| {before['hairpins']} to {after['hairpins']} "
            f"| {shortest.seconds:.2f} to {least.seconds:.2f} | {slowdowns[-1]:.1f} |"
        )
    print(f"\nShare of the earth: median {statistics.median(shares):.2f}, worst {max(shares):.2f}.")
    print(f"Times as long: median {statistics.median(slowdowns):.1f}, worst {max(slowdowns):.1f}.")


def still(binary: Path, other: Path | None, dem: str, count: int) -> None:
    """Plans each road six ways. `other` is an earlier binary, which is compared under the limits that it knows."""
    cell_m = run(binary, ["info", dem]).result["cell_m"][0]
    print(
        "| Cost | Backwards | 1 m | 2 m | Cut of 8 m | Legs of 40 m | Worst | Time (s) | Against the other: cost, time |"
    )
    print("| --- | --- | --- | --- | --- | --- | --- | --- | --- |")
    for command, _, _, start, _, goal, _ in random_trips(binary, dem, 20 * count, STILL_APART_M):

        def plan(program: Path, *flags: str, start: str = start, goal: str = goal, command: str = command) -> Run:
            return run(program, [command, dem, "--from", start, "--to", goal, *HAUL_ROAD, *flags])

        first = plan(binary)
        if not first.has_route:
            continue
        column, row = map(float, start.removeprefix("cell:").split(","))
        moved = [plan(binary, start=f"cell:{column + move_m / cell_m},{row}") for move_m in (1, 2)]
        looser = [plan(binary, "--max-cut-fill", "8"), plan(binary, "--min-leg", "40")]
        costs = [it.cost for it in (first, plan(binary, start=goal, goal=start), *moved, *looser)]
        against = ""
        if other:
            ours, theirs = plan(binary, "--vertical-radius", "none", "--max-end-grade", "none"), plan(other)
            against = f"{ours.cost / theirs.cost:.3f}, {ours.seconds / theirs.seconds:.1f}"
        cells = " | ".join(f"{cost:.0f}" for cost in costs)
        print(f"| {cells} | {max(costs) / min(costs[:4]) - 1:.1%} | {first.seconds:.2f} | {against} |", flush=True)
        count -= 1
        if count == 0:
            return


def snap(binary: Path, trips: Iterator[list[str]], flags: list[str]) -> None:
    plans = [[*trip, *flags] if "--vehicle" in flags else [*trip, "--vehicle", "tank", *flags] for trip in trips]
    print("| `--snap` | Routed | Median move (m) | Median time (s) | Longest time (s) |")
    print("| --- | --- | --- | --- | --- |")
    for within_m in ("0", "50"):
        runs = [run(binary, [*plan, "--snap", within_m]) for plan in plans]
        routed = sum(it.has_route for it in runs)
        moves_m = [move["distance_m"] for it in runs for move in it.result.get("snapped", [])]
        seconds = [it.seconds for it in runs]
        print(
            f"| {within_m} | {routed} of {len(runs)} ({routed / len(runs):.0%}) "
            f"| {statistics.median(moves_m or [0]):.0f} | {statistics.median(seconds):.2f} | {max(seconds):.2f} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("trial", choices=["earthwork", "still", "snap"])
    parser.add_argument("flags", nargs="*", help="further flags for every plan, after --")
    parser.add_argument("--bin", default="target/release/switchback", type=Path)
    parser.add_argument("--dem", default="dem/san_gabriel.tif")
    parser.add_argument("--pairs", type=int, help="60 for snap, 12 for earthwork and 4 for still unless given")
    parser.add_argument("--other", type=Path, help="an earlier binary to compare with")
    parser.add_argument("--cases", type=Path, help="an acceptance suite whose roads replace the random pairs")
    options = parser.parse_intermixed_args()
    if options.trial == "snap":
        snap(options.bin, random_trips(options.bin, options.dem, options.pairs or 60), options.flags)
    elif options.trial == "still":
        still(options.bin, options.other, options.dem, options.pairs or 4)
    elif options.cases:
        earthwork(options.bin, roads_of(options.cases), options.flags)
    else:
        trips = enumerate(random_trips(options.bin, options.dem, options.pairs or 12), start=1)
        roads = ((f"pair {number}", [*trip, "--vehicle", "road"]) for number, trip in trips)
        earthwork(options.bin, roads, options.flags)


if __name__ == "__main__":
    main()
