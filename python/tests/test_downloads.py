"""`auto`, URLs and `fetch`, against a mirror on loopback."""

import pickle
import time

import numpy as np
import pytest
from mirror import TILE_PATH
from support import command

import switchback
from switchback import Planner, Terrain

START, GOAL = (49.5, 7.5), (49.52, 7.53)


def test_auto_gives_the_commands_plan_with_the_credit_and_then_works_offline(mirror):
    planner = Planner("auto", "helicopter")
    assert mirror.requests == 0
    plan = planner.plan(START, GOAL)
    assert "COPERNICUS" in str(plan)
    assert "trees and buildings" in str(plan)
    assert "--" not in str(plan)
    requests = mirror.requests
    expected = command("plan", "auto", "--from", "49.5,7.5", "--to", "49.52,7.53", "--vehicle", "helicopter")
    assert plan.details["route"] == expected["route"]
    offline = pickle.loads(pickle.dumps(Planner(Terrain("auto", offline=True), "helicopter")))
    assert offline.check(plan)
    assert mirror.requests == requests > 0


def test_each_analysis_takes_the_ground_round_its_places():
    planner = Planner("auto", "hiker")
    reach = planner.reach(START, max_cost="1h")
    assert reach.costs.shape == reach.shape
    assert reach.crs == "EPSG:4326"
    time_s = reach.cost_at(GOAL)
    np.testing.assert_allclose(planner.matrix(START, GOAL).costs, [[time_s]], rtol=1e-3)
    assert planner.corridor(START, GOAL).best.cost == pytest.approx(time_s, rel=1e-3)


def test_auto_also_holds_the_places_around():
    reach = Planner(Terrain("auto", around=(49.6, 7.6), surround="2km"), "hiker").reach(START, max_cost="10min")
    costs = reach.to_xarray()
    assert costs.x.max() > 7.6 and costs.y.max() > 49.6


def test_a_url_is_a_terrain(mirror):
    terrain = Terrain(mirror.url + TILE_PATH)
    assert terrain.shape == (3600, 3600)
    # The tile is a plane that rises by 1800 m a degree eastwards and by 900 northwards.
    assert terrain.height_at(START) == pytest.approx(100 + 900 + 450)


def test_fetch_saves_an_area(mirror):
    terrain = switchback.fetch([START, GOAL], "area.tif", surround="1km")
    assert Terrain("area.tif").height_at(START) == pytest.approx(1450)
    assert 120 < terrain.shape[0] < 160
    assert "COPERNICUS" in terrain.notes[0]


def test_offline_with_an_empty_cache_is_an_error(mirror):
    with pytest.raises(switchback.FileError, match="offline"):
        switchback.plan("auto", START, GOAL, vehicle="helicopter", offline=True)
    with pytest.raises(switchback.ArgumentError, match="fetch"):
        Terrain("auto").read()
    assert mirror.requests == 0


def test_cancelling_ends_the_retries(mirror):
    mirror.is_busy = True

    def give_up(_doing):
        if mirror.requests:
            raise TimeoutError

    with pytest.raises(TimeoutError), switchback.watch(give_up):
        switchback.plan("auto", START, GOAL, vehicle="helicopter")
    time.sleep(0.3)
    requests = mirror.requests
    time.sleep(2)
    assert mirror.requests == requests
