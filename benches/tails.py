"""The slowest plans, through the binary, in seconds of processor time.

    python3 benches/tails.py cases FILE.jsonl --bin OURS --other THEIRS
    python3 benches/tails.py mixed --bin OURS [--count N]

`cases` runs each line's "args", from the file's own folder, with both programs in turn. `mixed` plans seeded random
trips on dem/san_gabriel.tif that each combine three or more features.
"""

import argparse
import json
import math
import os
import random
import statistics
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

DEM = Path(__file__).resolve().parent.parent / "dem" / "san_gabriel.tif"
CAP_S = 30
# The DEM's north-west corner, and the degrees that it spans.
NORTH, WEST, SPAN = 34.5, -118.3333, 1 / 3
METRES_PER_DEGREE = 111_195.0
VEHICLES = ["tank", "offroad", "hiker", "truck", "road", "helicopter", "multirotor", "fixed-wing"]


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_mb: float
    status: str


def run(binary: Path, arguments: list[str], folder: Path) -> Run:
    # The shell sets the cap, and then becomes the program.
    command = ["sh", "-c", f'ulimit -t {CAP_S}; exec "$@"', "sh", str(binary), *arguments, "--json"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        output = child.stdout.read() if child.stdout else b""
        _, code, usage = os.wait4(child.pid, 0)
    status = "capped" if os.WIFSIGNALED(code) else json.loads(output)["status"]
    return Run(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, status)


def cases(path: Path, binaries: list[Path]) -> None:
    helps = [subprocess.run([it, "plan", "--help"], capture_output=True, text=True, check=True) for it in binaries]
    totals = [0.0] * len(binaries)
    for case in map(json.loads, path.read_text().splitlines()):
        row = []
        for side, binary in enumerate(binaries):
            with tempfile.TemporaryDirectory() as folder:
                arguments = [word.replace("{tmp}", folder) for word in case["args"]]
                # A program that knows nothing of cold air plans for the standard atmosphere.
                if "--temperature" in helps[side].stdout and any(it.endswith(".waypoints") for it in arguments):
                    arguments += ["--temperature", "standard"]
                done = run(binary, arguments, path.parent)
            totals[side] += done.seconds
            row.append(f"{done.seconds:5.1f} s {done.status:8}")
        print(f"{case['name']:36}", *row, flush=True)
    print(f"{path.stem}: {totals[0]:.1f} s against {totals[1]:.1f} s, or {totals[1] / totals[0]:.1f} times less")


def mixed_trips(count: int, folder: Path) -> Iterator[list[str]]:
    chance = random.Random(1)
    for index in range(count):
        lat, lon = NORTH - SPAN * chance.uniform(0.2, 0.8), WEST + SPAN * chance.uniform(0.2, 0.8)
        length_m, bearing = chance.uniform(1000, 5000), chance.uniform(0, math.tau)

        def place(along: float, aside: float = 0.0, trip: tuple[float, ...] = (lat, lon, length_m, bearing)) -> complex:
            north_east = complex(along, aside) * complex(math.cos(trip[3]), math.sin(trip[3])) * trip[2]
            east = north_east.imag / math.cos(math.radians(trip[0]))
            return complex(trip[0], trip[1]) + complex(north_east.real, east) / METRES_PER_DEGREE

        def text(at: complex) -> str:
            return f"{at.real:.6f},{at.imag:.6f}"

        corners = [place(0.3 + along, aside) for along, aside in [(0, -0.1), (0.1, -0.1), (0.1, 0.08), (0, 0.08)]]
        ring = [[at.imag, at.real] for at in [*corners, corners[0]]]
        (folder / "zone.geojson").write_text(json.dumps({"type": "Polygon", "coordinates": [ring]}))
        vehicle = VEHICLES[index % len(VEHICLES)]
        features = ["--avoid zone.geojson", f"--via {text(place(0.6, chance.uniform(-0.3, 0.3)))}"]
        features.append(f"--margin {chance.randrange(5, 40)}")
        if vehicle in ("helicopter", "multirotor", "fixed-wing"):
            features += [f"--wind {chance.randrange(360)},4", f"--max-agl {chance.randrange(150, 300)}", "-o m.plan"]
        else:
            features.append("--snap 100")
        if vehicle != "road":
            features.append(f"--minimize {chance.choice(['time', 'energy'])}")
        chosen = " ".join(chance.sample(features, chance.randint(3, min(5, len(features)))))
        ends = ["--from", text(place(0)), "--to", text(place(1))]
        yield ["plan", str(DEM), *ends, "--vehicle", vehicle, *chosen.split()]


def mixed(binary: Path, count: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        runs = [(run(binary, trip, Path(name)), trip) for trip in mixed_trips(count, Path(name))]
    print(dict(Counter(done.status for done, _ in runs)))
    for title, some in (("all", runs), ("with a route", [it for it in runs if it[0].status == "ok"])):
        for unit, values in (("s", [it.seconds for it, _ in some]), ("MB", [it.peak_mb for it, _ in some])):
            median, high = statistics.median(values), statistics.quantiles(values, n=100, method="inclusive")[-1]
            print(
                f"{title}: median {median:.2f} {unit}, 99th percentile {high:.2f} ({high / median:.0f} times),", end=""
            )
            print(f" worst {max(values):.2f}")
    for done, trip in sorted(runs, key=lambda it: -it[0].seconds)[:8]:
        print(f"{done.seconds:5.1f} s {done.status:8}", *trip[2:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("trial", choices=["cases", "mixed"])
    parser.add_argument("file", nargs="?", type=Path)
    parser.add_argument("--bin", type=Path, default=Path("target/release/switchback"))
    parser.add_argument("--other", type=Path)
    parser.add_argument("--count", type=int, default=300)
    options = parser.parse_args()
    if options.trial == "mixed":
        mixed(options.bin.resolve(), options.count)
    elif options.file and options.other:
        cases(options.file.resolve(), [options.bin.resolve(), options.other.resolve()])
    else:
        parser.error("cases needs a file and --other")


if __name__ == "__main__":
    main()
