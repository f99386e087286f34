"""Walking times between many random pairs of places, on a Dask cluster: dask_batch.py DEM COUNT TIMES.csv

The cluster here is this machine. For a real one, give its address to `Client`; each worker needs the package, and the
DEM at the same path.
"""

import sys

import numpy as np
from dask.distributed import Client, LocalCluster

from switchback import Cell, Plan, Planner

TRIPS_PER_TASK = 8
LONGEST_TRIP_CELLS = 100


def main(dem: str, count: int, output: str) -> None:
    planner = Planner(dem, "hiker")
    rows, columns = planner.terrain.shape
    random = np.random.default_rng(1)
    starts = random.integers(0, (columns, rows), size=(count, 2))
    steps = random.integers(-LONGEST_TRIP_CELLS, LONGEST_TRIP_CELLS, size=(count, 2))
    goals = np.clip(starts + steps, 0, (columns - 1, rows - 1))
    trips = [(Cell(*start), Cell(*goal)) for start, goal in zip(starts, goals, strict=True)]

    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster) as client:
        # Each worker unpickles the planner once, and keeps its terrain and its edges from one task to the next.
        shared = client.scatter(planner, broadcast=True)
        chunks = [trips[first : first + TRIPS_PER_TASK] for first in range(0, count, TRIPS_PER_TASK)]
        tasks = [client.submit(Planner.batch, shared, chunk, threads=1) for chunk in chunks]
        results = [result for chunk in client.gather(tasks) for result in chunk]

    times_s = [result.route.time_s if isinstance(result, Plan) else np.nan for result in results]
    header = "from_column,from_row,to_column,to_row,time_s"
    np.savetxt(output, np.column_stack([starts, goals, times_s]), "%.17g", delimiter=",", header=header, comments="")
    print(f"{np.isfinite(times_s).sum()} of {count} trips have a route")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), sys.argv[3])
