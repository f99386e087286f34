"""The comparisons. Each makes its inputs, then returns its commands and a way to report their samples."""

import itertools
import json
import math
import random
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from . import grass
from .inputs import CELL_M, CROP_SIDE, Cell, Inputs, share_reached
from .measure import BenchError, Command, Sample, run

HEADER = "| Work | Side | Wall time | Times the first | Peak memory | Bytes a cell |\n" + "| --- " * 6 + "|"
EXACT = ["--moves", "8", "--no-smooth"]


@dataclass(frozen=True)
class Setup:
    binary: Path
    inputs: Inputs
    big_side: int


@dataclass(frozen=True)
class Report:
    lines: list[str]
    note: str


Comparison = tuple[list[Command], Callable[[list[Sample]], Report]]


def table(work: str, sides: Sequence[tuple[str, int]], samples: Sequence[Sample]) -> list[str]:
    return [
        f"| {work} | {name} | {s.seconds:.3f} s | {s.seconds / samples[0].seconds:.2f} "
        f"| {s.peak_bytes / 1e6:.0f} MB | {s.peak_bytes / cells:.2f} |"
        for (name, cells), s in zip(sides, samples, strict=True)
    ]


def point(cell: Cell, shift: int = 0) -> str:
    return f"cell:{cell[0] + shift},{cell[1] + shift}"


def route_cost(sample: Sample) -> float:
    return float(json.loads(sample.output)["route"]["cost"])


def check_equal(ours: float, theirs: float, side: str) -> None:
    if not math.isclose(ours, theirs, rel_tol=1e-3):
        raise BenchError(f"the costs differ by over 0.1%: {ours} against {theirs} from {side}")


def tank(setup: Setup, side: int, start: Cell, goal: Cell) -> Command:
    """Plans between two offsets from the middle of a mirrored DEM."""
    ends = ["--from", point(start, side // 2), "--to", point(goal, side // 2)]
    return [setup.binary, "plan", setup.inputs.mirrored(side), *ends, "--vehicle", "tank", "--no-explain", "--json"]


def expanded(command: Command) -> int | None:
    """The cells that a plan searches, or None if it finds no route."""
    # The budget ends the flood that a goal out of reach would start.
    result = json.loads(run([*command, "--max-expansions", 10_000_000], allowed=(0, 1, 3)))
    return int(result["search"]["expanded"]) if result["status"] == "ok" else None


def ten_km_ends(setup: Setup) -> tuple[Cell, Cell]:
    """The first fixed random pair, 10 km apart, that a tank can join on the crop."""
    rng = random.Random(1)
    for _ in range(1000):
        start = setup.inputs.gentle_near((rng.randint(-250, 250), rng.randint(-250, 250)))
        goal = setup.inputs.gentle_near((rng.randint(-250, 250), rng.randint(-250, 250)))
        if 10_000 <= math.dist(start, goal) * CELL_M <= 10_500 and expanded(tank(setup, CROP_SIDE, start, goal)):
            return start, goal
    raise BenchError("found no 10 km tank route near the DEM's middle: use a gentler DEM")


def cost(setup: Setup) -> Comparison:
    inputs = setup.inputs
    factors, corner = inputs.factors(), (inputs.width - 1, inputs.height - 1)
    start, goal = inputs.coordinates((0, 0)), inputs.coordinates(corner)
    ours = [setup.binary, "plan", inputs.flat(), "--from", point((0, 0)), "--to", point(corner)]
    ours += ["--vehicle", "land", "--cost", factors, *EXACT, "--json"]
    ends = [f"start_coordinates={start}", f"stop_coordinates={goal}"]
    modules = [
        ["r.in.gdal", f"input={factors}", "output=factors"],
        ["r.cost", "input=factors", "output=total", "outdir=back", *ends, grass.memory(inputs.cells)],
        ["r.path", "input=back", "format=degree", f"start_coordinates={goal}", "vector_path=route"],
        ["r.what", "map=total", f"coordinates={goal}"],
    ]

    def report(samples: list[Sample]) -> Report:
        metres = route_cost(samples[0])
        # r.cost counts in cells.
        peers = float(samples[1].output), float(samples[2].output.split("|")[-1]) * CELL_M
        check_equal(metres, peers[0], "scikit-image")
        check_equal(metres, peers[1], "r.cost")
        names = "Switchback", "scikit-image `MCP_Geometric`", "GRASS `r.cost`"
        ratio = min(s.seconds for s in samples[1:]) / samples[0].seconds
        return Report(
            table("cost", [(name, inputs.cells) for name in names], samples),
            f"The faster peer takes {ratio:.1f} times as long (target: at least 10). "
            f"The costs are {metres:.0f}, {peers[0]:.0f} and {peers[1]:.0f}.",
        )

    return [ours, [sys.executable, Path(__file__).with_name("mcp.py"), factors], grass.script(factors, modules)], report


def reach(setup: Setup) -> Comparison:
    """The default moves beside the knight's, which are the most that `r.walk` has."""
    return walk_from_middle(setup, "reach", [], ["-k"], target=5)


def reach_by_eight(setup: Setup) -> Comparison:
    return walk_from_middle(setup, "reach-8", ["--moves", "8"], [], target=10)


def walk_from_middle(setup: Setup, work: str, our_moves: list[str], their_moves: list[str], target: int) -> Comparison:
    inputs = setup.inputs
    terrain, our_map, their_map = inputs.terrain(), inputs.folder / "reach.tif", inputs.folder / "walk.tif"

    def ours(start: Cell) -> Command:
        flags = ["--vehicle", "hiker", *our_moves, "-o", our_map, "--json"]
        return [setup.binary, "reach", terrain, "--from", point(start), *flags]

    # A start walled in by cliffs would leave our side nothing to do.
    offsets = [inputs.gentle_near((step, step)) for step in (0, -50, 50)]
    starts = [(inputs.width // 2 + column, inputs.height // 2 + row) for column, row in offsets]
    start = max(starts, key=lambda cell: json.loads(run(ours(cell)))["reached_cells"])
    walk = [f"start_coordinates={inputs.coordinates(start)}", grass.memory(inputs.cells)]
    modules = [
        ["r.in.gdal", f"input={terrain}", "output=terrain"],
        ["r.walk", *their_moves, "elevation=terrain", "friction=friction", "output=total", *walk],
        ["r.out.gdal", "-cf", "input=total", f"output={their_map}", "type=Float32", "nodata=-9999"],
    ]
    # r.walk insists on a friction map. Making it is not timed.
    friction = ["r.mapcalc", "expression=friction=0"]

    def report(samples: list[Sample]) -> Report:
        return Report(
            table(work, [("Switchback", inputs.cells), ("GRASS `r.walk`", inputs.cells)], samples),
            f"`r.walk` takes {samples[1].seconds / samples[0].seconds:.1f} times as long (target: at least {target}). "
            f"The walking models differ, so costs are not compared. From `{point(start)}` Switchback reaches "
            f"{share_reached(our_map):.1%} of the cells and `r.walk` {share_reached(their_map):.1%}.",
        )

    return [ours(start), grass.script(terrain, modules, before=[friction])], report


def big(setup: Setup) -> Comparison:
    start, goal = ten_km_ends(setup)
    sides = CROP_SIDE, setup.big_side

    def report(samples: list[Sample]) -> Report:
        crop, whole = samples
        check_equal(route_cost(whole), route_cost(crop), "the crop")
        return Report(
            table("big", [(f"{side} x {side}", side**2) for side in sides], samples),
            f"A tank route between points {math.dist(start, goal) * CELL_M / 1000:.1f} km apart takes "
            f"{whole.seconds / crop.seconds:.2f} times as long as on the crop (target: at most 2) and "
            f"{whole.peak_bytes / 1e6:.0f} MB (target: under 300). "
            f"The costs are {route_cost(crop):.1f} and {route_cost(whole):.1f}.",
        )

    return [tank(setup, side, start, goal) for side in sides], report


def scale(setup: Setup) -> Comparison:
    start, _ = ten_km_ends(setup)
    farthest = min(setup.big_side // 2 - 50, 3000)
    goals = [setup.inputs.gentle_near((round(farthest * 0.8**step),) * 2) for step in range(10)]
    commands = [[*tank(setup, setup.big_side, start, goal), *EXACT] for goal in goals]
    found = sorted(((cells, c) for c in commands if (cells := expanded(c))), key=lambda search: search[0])
    pairs = [(small, large) for small, large in itertools.combinations(found, 2) if 7 <= large[0] / small[0] <= 14]
    if not pairs:
        raise BenchError(f"no two searches differ about tenfold, among {[n for n, _ in found]}: raise --big-side")
    # The largest pair, in which start-up hides the least.
    (few, small), (many, large) = max(pairs, key=lambda pair: (pair[1][0], -abs(pair[1][0] / pair[0][0] - 10)))

    def report(samples: list[Sample]) -> Report:
        to_tenfold = 10 * few / many
        return Report(
            table("scale", [(f"{cells:,} cells searched", cells) for cells in (few, many)], samples),
            f"Scaled in proportion from {many / few:.1f} to 10 times the cells, the search takes "
            f"{samples[1].seconds / samples[0].seconds * to_tenfold:.1f} times the time (target: at most 13) and "
            f"{samples[1].peak_bytes / samples[0].peak_bytes * to_tenfold:.1f} times the memory (target: at most 11). "
            "Its bytes a cell are for each cell searched.",
        )

    return [small, large], report


ROWS = {"cost": cost, "reach": reach, "reach-8": reach_by_eight, "big": big, "scale": scale}
