"""Threads, signals, pickles and other processes."""

import multiprocessing
import os
import pickle
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest
import shapely
from support import EAST, FOOT, ROOT, SAN_GABRIEL, SOUTH, ST_HELENS, WEST, flat

import switchback
from switchback import XY, Cell, Planner, Terrain


def slow_planner():
    """Its search from corner to corner takes many seconds."""
    return Planner(flat(3000, 3000), "land", moves=48, weight=0), Cell(0, 0), Cell(2999, 2999)


def wait_until_idle():
    """Fails if cancelled work goes on in the background."""
    for _ in range(20):
        before = time.process_time()
        time.sleep(0.2)
        if time.process_time() - before < 0.01:
            return
    pytest.fail("the process is still at work")


@pytest.fixture
def ctrl_c_interrupts():
    """A shell starts a background job with SIGINT ignored, and Python then leaves it so."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("ctrl_c_interrupts")
@pytest.mark.parametrize("method", ["plan", "reach", "batch"])
def test_ctrl_c_stops_the_work_and_the_planner_goes_on(method):
    planner, start, goal = slow_planner()
    arguments = {"plan": (start, goal), "reach": (start,), "batch": ([(start, goal)] * 8,)}[method]
    # The timer's thread can send the signal only if the GIL is free.
    timer = threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        getattr(planner, method)(*arguments)
    wait_until_idle()
    assert planner.plan(start, Cell(3, 4)).route.length_m == pytest.approx(50)


def test_a_watcher_is_told_of_progress_and_can_cancel():
    planner, start, goal = slow_planner()

    def give_up(doing):
        if "nodes expanded" in doing:
            raise TimeoutError

    with pytest.raises(TimeoutError), switchback.watch(give_up):
        planner.plan(start, goal)
    wait_until_idle()


def test_a_planner_is_pickled_with_its_arrays_and_shapes():
    planner = Planner(flat(), "land", avoid=shapely.box(295, 50, 305, 500), cost=np.full((40, 60), 2))
    expected = planner.plan(XY(55, 195), XY(545, 195)).details["route"]
    stored = pickle.dumps(planner)
    del planner
    assert pickle.loads(stored).plan(XY(55, 195), XY(545, 195)).details["route"] == expected


def test_a_pickled_plan_holds_its_figures_and_can_still_be_saved(tmp_path, monkeypatch):
    shutil.copy(ST_HELENS, "dem.tif")
    plan = switchback.plan("dem.tif", WEST, EAST, vehicle="helicopter")
    plan.save("before.kml")
    stored = pickle.dumps(plan)
    assert len(stored) < 50_000
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    pickle.loads(stored).save("after.kml")
    assert Path("after.kml").read_bytes() == Path("../before.kml").read_bytes()

    dem = Terrain(ST_HELENS)
    Terrain(dem.read() * 1.1, transform=dem.transform, crs=dem.crs).save(tmp_path / "dem.tif")
    again = pickle.loads(stored)
    assert again.__geo_interface__ == plan.__geo_interface__
    with pytest.raises(switchback.SwitchbackError, match="now gives another"):
        again.save("changed.kml")


def test_other_results_are_pickled():
    planner = Planner(ST_HELENS, "hiker")
    reach = planner.reach(SOUTH, max_cost="2h")
    results = [reach, planner.check(planner.plan(SOUTH, FOOT)), planner.plan_mission(SOUTH, FOOT)]
    copies = pickle.loads(pickle.dumps(results))
    assert [copy.picture() for copy in copies] == [result.picture() for result in results]
    np.testing.assert_array_equal(copies[0].costs, reach.costs)


def test_calls_in_a_row_share_their_threads():
    def threads():
        return set(os.listdir("/proc/self/task"))

    terrain = flat()
    before = threads()

    def look(_doing):
        assert threads() <= before
        raise TimeoutError

    planner, start, goal = slow_planner()
    assert terrain.height_at(start) == 0
    with pytest.raises(TimeoutError), switchback.watch(look):
        planner.plan(start, goal)


def exact_cost(planner):
    trip = (34.25, -118.15), (34.35, -118.05)
    return [plan.route.cost for plan in (planner.plan(*trip), *planner.batch([trip] * 2))]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("start_method", multiprocessing.get_all_start_methods())
def test_a_child_process_plans_after_its_parent_has(start_method):
    planner = Planner(SAN_GABRIEL, "hiker", moves=8)
    expected = exact_cost(planner)
    with multiprocessing.get_context(start_method).Pool(1) as pool:
        assert pool.apply_async(exact_cost, (planner,)).get(timeout=60) == expected


def test_the_dask_example_gives_what_one_planner_does():
    example = ROOT / "python" / "examples" / "dask_batch.py"
    subprocess.run([sys.executable, example, SAN_GABRIEL, "24", "times.csv"], check=True, timeout=240)
    rows = np.genfromtxt("times.csv", delimiter=",", names=True)
    trips = [(Cell(row["from_column"], row["from_row"]), Cell(row["to_column"], row["to_row"])) for row in rows]
    plans = Planner(SAN_GABRIEL, "hiker").batch(trips)
    expected = [plan.route.time_s if isinstance(plan, switchback.Plan) else np.nan for plan in plans]
    np.testing.assert_array_equal(rows["time_s"], expected)
    assert np.isfinite(expected).sum() > 12
