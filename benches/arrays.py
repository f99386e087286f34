"""The Python package beside scikit-image, in one process: python benches/arrays.py [DEM]

Both find the cheapest 8-move path from corner to corner of the same 3601 x 3601 array of cost factors, which is made
from the DEM's slopes. Each side's time runs from that array to the path.
"""

import math
import statistics
import sys
import time
from collections.abc import Callable

import numpy as np
import switchback
from numpy.typing import NDArray
from skimage.graph import MCP_Geometric

DEFAULT_DEM = "dem/san_gabriel.tif"
SIDE = 3601
LAST = SIDE - 1
CELL_M = 30.0
RUNS = 5
TARGET = 15
# Costs are summed in single precision on our side.
SAME_COST = 1e-5

Factors = NDArray[np.float32]


def factors_from(dem: str) -> Factors:
    """1 on level ground and 20 from 45 degrees. A smaller DEM is mirrored to fill the array."""
    heights = switchback.Terrain(dem).read()[:SIDE, :SIDE]
    heights = np.nan_to_num(heights, nan=float(np.nanmin(heights)))
    heights = np.pad(heights, [(0, SIDE - size) for size in heights.shape], mode="symmetric")
    slope = np.hypot(*np.gradient(heights, CELL_M))
    return np.asarray(1 + 19 * np.minimum(slope, 1), dtype=np.float32)


def ours(factors: Factors) -> float:
    level = switchback.Terrain(np.zeros(factors.shape, np.float32), cell_size=CELL_M)
    start, goal = switchback.Cell(0, 0), switchback.Cell(LAST, LAST)
    return switchback.plan(level, start, goal, vehicle="land", cost=factors, moves=8, smooth=False).route.cost


def theirs(factors: Factors) -> float:
    search = MCP_Geometric(factors, fully_connected=True)
    costs, _ = search.find_costs([(0, 0)], [(LAST, LAST)])
    search.traceback((LAST, LAST))
    return float(costs[LAST, LAST]) * CELL_M


def main() -> None:
    factors = factors_from(sys.argv[1] if len(sys.argv) > 1 else DEFAULT_DEM)
    sides: list[Callable[[Factors], float]] = [ours, theirs]
    seconds: list[list[float]] = [[], []]
    costs = [0.0, 0.0]
    # In turns, so that a change in the machine's load falls on both.
    for _ in range(RUNS):
        for index, side in enumerate(sides):
            began = time.perf_counter()
            costs[index] = side(factors)
            seconds[index].append(time.perf_counter() - began)
    if not math.isclose(costs[0], costs[1], rel_tol=SAME_COST):
        sys.exit(f"the costs differ: {costs[0]} against scikit-image's {costs[1]}")
    for name, times, cost in zip(("Switchback", "scikit-image"), seconds, costs, strict=True):
        spread = f"{min(times):.3f} to {max(times):.3f}"
        print(f"{name}: median {statistics.median(times):.3f} s ({spread}), cost {cost:.2f}")
    ratio = statistics.median(seconds[1]) / statistics.median(seconds[0])
    print(f"{ratio:.1f} times faster (target: at least {TARGET})")


if __name__ == "__main__":
    main()
