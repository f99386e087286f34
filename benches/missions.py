"""Trials of the binary's missions on seeded random places. Each file that is written is read again by `check`.

python3 benches/missions.py plan|lift|snap [--dem DEM] [--count N]
"""

import argparse
import json
import math
import random
import statistics
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from roads import SEED, random_trips, run

METRES_PER_DEGREE = 111_195.0
# The vehicle's flags, and the file's flags, in turn.
KINDS = [
    ("--vehicle multirotor", "-o m.plan"),
    ("--vehicle fixed-wing", "-o m.plan"),
    ("--vehicle multirotor --temperature -5 --wind 270,5", "--autopilot px4 -o m.plan"),
    ("--vehicle helicopter", "--autopilot ardupilot -o m.waypoints"),
    ("--vehicle multirotor --temperature 25", "-o m.kmz"),
]
NARROW_BAND = ["--vehicle", "multirotor", "--clearance", "75", "--max-agl", "85"]


def in_folder(folder: Path, flags: str) -> list[str]:
    return [str(folder / word) if word.startswith("m.") else word for word in flags.split()]


def outcome(binary: Path, dem: str, made: dict[str, Any], file: str, vehicle: list[str]) -> str:
    if made["status"] != "ok":
        return f"no mission ({made.get('cause') or made['breaches'][-1]['limit']})"
    checked = run(binary, ["check", dem, file, *vehicle]).result
    return "BREACH" if checked["status"] != "ok" else "UNSAFE RETURN" if checked["returns"]["unsafe"] else "safe"


def plan(binary: Path, dem: str, count: int) -> None:
    outcomes: dict[str, Counter[str]] = {}
    seconds: dict[str, list[float]] = {}
    for index, trip in enumerate(random_trips(binary, dem, count)):
        vehicle, output = KINDS[index % len(KINDS)]
        with tempfile.TemporaryDirectory() as folder:
            flags = in_folder(Path(folder), output)
            made = run(binary, [*trip, *vehicle.split(), *flags])
            found = outcome(binary, dem, made.result, flags[-1], vehicle.split())
        outcomes.setdefault(f"{vehicle} {output}", Counter())[found] += 1
        seconds.setdefault(f"{vehicle} {output}", []).append(made.seconds)
    for kind, counts in outcomes.items():
        print(f"{kind}: {dict(counts)}; median {statistics.median(seconds[kind]):.2f} s")


def random_places(binary: Path, dem: str, count: int) -> Iterator[complex]:
    """Longitude and latitude, away from the DEM's edges."""
    info = run(binary, ["info", dem]).result
    generator = random.Random(SEED)
    for _ in range(count):
        column, row = (generator.uniform(0.15, 0.85) * info[side] for side in ("width", "height"))
        spot = run(binary, ["info", dem, "--at", f"cell:{column},{row}"]).result["at"][0]
        yield complex(spot["lon"], spot["lat"])


def moved(place: complex, east_north_m: complex) -> complex:
    east_m = east_north_m.real / math.cos(math.radians(place.imag))
    return place + complex(east_m, east_north_m.imag) / METRES_PER_DEGREE


def level_survey(home: complex, turn: complex) -> str:
    """Six lines of 400 m, 50 m apart and 80 m above home, as a ground station draws them."""
    rows = [f"0 16 0 0 0 0 {home.imag} {home.real} 0", "3 22 0 0 0 0 0 0 80"]
    for line in range(6):
        for along_m, interval_m in zip((50, 450) if line % 2 == 0 else (450, 50), (25, 0), strict=True):
            at = moved(home, complex(along_m, 50 * line) * turn)
            rows += [f"3 16 0 0 0 0 {at.imag} {at.real} 80", f"2 206 {interval_m} 0 1 0 0 0 0"]
    rows.append("2 20 0 0 0 0 0 0 0")
    return "QGC WPL 110\n" + "".join(f"{index} 0 {row} 1\n" for index, row in enumerate(rows))


def lift(binary: Path, dem: str, count: int) -> None:
    outcomes: Counter[str] = Counter()
    for index, home in enumerate(random_places(binary, dem, count)):
        with tempfile.TemporaryDirectory() as folder:
            given, lifted = Path(folder) / "given.waypoints", f"{folder}/lifted.plan"
            given.write_text(level_survey(home, complex(math.cos(index), math.sin(index))))
            made = run(binary, ["lift", dem, str(given), *NARROW_BAND, "-o", lifted])
            outcomes[outcome(binary, dem, made.result, lifted, NARROW_BAND)] += 1
    print(dict(outcomes))


def snap(binary: Path, dem: str, count: int) -> None:
    """Each start is 30 m inside a zone."""
    outcomes: Counter[str] = Counter()
    for index, start in enumerate(random_places(binary, dem, count)):
        turn = complex(math.cos(index), math.sin(index))
        centre, goal = moved(start, 70 * turn), moved(start, 1200j * turn)
        point = {"type": "Point", "coordinates": [centre.real, centre.imag]}
        with tempfile.TemporaryDirectory() as folder:
            zone, file = Path(folder) / "zone.geojson", f"{folder}/m.plan"
            zone.write_text(json.dumps({"type": "Feature", "properties": {"radius_m": 100}, "geometry": point}))
            vehicle = ["--vehicle", "multirotor", "--avoid", str(zone)]
            trip = ["--from", f"{start.imag},{start.real}", "--to", f"{goal.imag},{goal.real}", "--snap", "100"]
            made = run(binary, ["plan", dem, *trip, *vehicle, "--no-explain", "-o", file])
            outcomes[outcome(binary, dem, made.result, file, vehicle)] += 1
    print(dict(outcomes))


def run_chosen(description: str | None, trials: dict[str, tuple[Callable[[Path, str, int], None], int]]) -> None:
    """Runs the trial that the command line names. Each comes with its usual count."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("trial", choices=trials)
    parser.add_argument("--bin", type=Path, default=Path("target/release/switchback"))
    parser.add_argument("--dem", default="dem/san_gabriel.tif")
    parser.add_argument("--count", type=int)
    options = parser.parse_args()
    trial, count = trials[options.trial]
    trial(options.bin, options.dem, options.count or count)


if __name__ == "__main__":
    run_chosen(__doc__, {"plan": (plan, 200), "lift": (lift, 80), "snap": (snap, 30)})
