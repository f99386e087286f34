"""Trials of the binary's surveys and rounds of sites on seeded random places.

python3 benches/jobs.py direction|speed|order [--dem DEM] [--count N]

`order` compares with the LKH solver, and needs `pip install elkai`.
"""

import cmath
import json
import math
import random
import statistics
import tempfile
from functools import partial
from itertools import islice, pairwise
from pathlib import Path

from missions import moved, random_places, run_chosen
from roads import SEED, run

DRONE = ["--vehicle", "multirotor"]
PHOTOS = ["--sensor", "m3e", "--gsd", "2.5cm"]
# A block is steep if its corners and its middle differ by this much.
STEEP_RELIEF_M = 200.0


def point(place: complex) -> str:
    return f"{place.imag},{place.real}"


def block(middle: complex, hectares: float, bearing_deg: float) -> list[complex]:
    """The corners of a rectangle of 3 by 2, whose long sides lie on the bearing."""
    unit = math.sqrt(hectares * 1e4 / 24) * cmath.exp(1j * math.radians(90 - bearing_deg))
    return [moved(middle, unit * corner) for corner in (-3 - 2j, 3 - 2j, 3 + 2j, -3 + 2j)]


def survey(dem: str, corners: list[complex], folder: Path) -> list[str]:
    ring = [[corner.real, corner.imag] for corner in [*corners, corners[0]]]
    shape = folder / "block.geojson"
    shape.write_text(json.dumps({"type": "Polygon", "coordinates": [ring]}))
    return ["survey", dem, str(shape), "--from", point(corners[0]), *DRONE, *PHOTOS]


def direction(binary: Path, dem: str, count: int, folder: Path) -> None:
    def is_steep(middle: complex) -> bool:
        places = [f"--at={point(place)}" for place in [middle, *block(middle, 50, 0)]]
        heights_m = [spot["height_m"] for spot in run(binary, ["info", dem, *places]).result["at"]]
        return bool(max(heights_m) - min(heights_m) >= STEEP_RELIEF_M)

    generator = random.Random(SEED)
    chosen_percent, best_percent = [], []
    for middle in islice(filter(is_steep, random_places(binary, dem, 100 * count)), count):
        bearing_deg = generator.uniform(0, 180)
        line = survey(dem, block(middle, 50, bearing_deg), folder)
        angles = [[], *(["--angle", str(bearing_deg + turn_deg)] for turn_deg in range(0, 180, 15))]
        times_s = [run(binary, [*line, *angle]).result.get("time_s", math.inf) for angle in angles]
        chosen_percent.append(100 * (1 - times_s[0] / times_s[1]))
        best_percent.append(100 * (1 - min(times_s[1:]) / times_s[1]))
    for name, saved in (("chosen", chosen_percent), ("best of 12 directions", best_percent)):
        print(f"{name}: {statistics.median(saved):.1f}% less time, from {min(saved):.1f} to {max(saved):.1f}%")


def speed(binary: Path, dem: str, count: int, folder: Path) -> None:
    seconds: dict[str, list[float]] = {"mission": [], "60 ha": [], "600 ha": []}
    for middle in random_places(binary, dem, count):
        corners = block(middle, 60, 30)
        trip = ["plan", dem, "--from", point(corners[0]), "--to", point(corners[2]), *DRONE]
        lines = {"mission": None, "60 ha": corners, "600 ha": block(middle, 600, 30)}
        for name, shape in lines.items():
            done = run(binary, [*(survey(dem, shape, folder) if shape else trip), "-o", str(folder / "m.plan")])
            print(name, done.result["status"], f"{done.seconds:.2f} s")
            seconds[name] += [done.seconds] if done.has_route else []
    print({name: f"median {statistics.median(times_s):.2f} s" for name, times_s in seconds.items()})


def order(binary: Path, dem: str, count: int, folder: Path) -> None:
    import elkai

    generator = random.Random(SEED)
    for middle in random_places(binary, dem, count):
        offsets_m = (complex(generator.uniform(-2e3, 2e3), generator.uniform(-2e3, 2e3)) for _ in range(101))
        rows = [f"s{index},{point(moved(middle, offset_m))}\n" for index, offset_m in enumerate(offsets_m)]
        (folder / "all.csv").write_text("name,lat,lon\n" + "".join(rows))
        (folder / "sites.csv").write_text("name,lat,lon\n" + "".join(rows[1:]))
        walker = ["--vehicle", "hiker", "--max-side-slope", "none", "--max-climb", "60", "--max-descent", "60"]
        home = rows[0].strip().partition(",")[2]
        sites = ["--via", str(folder / "sites.csv"), "--any-order"]
        done = run(binary, ["plan", dem, "--from", home, "--to", home, *sites, *walker])
        costs_s = run(binary, ["matrix", dem, str(folder / "all.csv"), *walker]).result["costs"]
        ours = [0, *(int(name[1:]) for name in done.result["sites"]), 0]
        theirs = elkai.DistanceMatrix([[round(cost_s) for cost_s in row] for row in costs_s]).solve_tsp()
        ours_s, theirs_s = (sum(costs_s[a][b] for a, b in pairwise(tour)) for tour in (ours, theirs))
        print(f"{100 * (ours_s / theirs_s - 1):+.2f}% against LKH, planned in {done.seconds:.1f} s")


TRIALS = {"direction": (direction, 20), "speed": (speed, 5), "order": (order, 5)}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        in_scratch = {name: (partial(trial, folder=Path(scratch)), count) for name, (trial, count) in TRIALS.items()}
        run_chosen(__doc__, in_scratch)
