"""Errors have types, and speak of Python's arguments."""

import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
import shapely
from affine import Affine
from support import ACROSS, EAST, FOOT, SOUTH, ST_HELENS, WEST, command, flat

import switchback
from switchback import XY, ArgumentError, Planner, Terrain


@pytest.mark.parametrize(
    ("options", "argument", "words"),
    [
        ({"max_climb": 200}, "max_climb", "90"),
        ({"vehicle": "tnak"}, "vehicle", "tank"),
        ({"start": (-122.242, 46.2005)}, "start", "-122.242"),
        ({"goal": (47.0, -122.0)}, "goal", "47"),
        ({"goal": []}, "goal", "needed"),
        ({"start": [WEST, EAST]}, "start", "one value"),
        ({"start": 46.2}, "start", "not a place"),
        ({"start": (float("nan"), 1.0)}, "start", "not a point"),
        ({"via": shapely.box(-122.2, 46.2, -122.19, 46.21)}, "via", "polygon"),
        ({"resolution": "coarse"}, "resolution", "give a length"),
        ({"max_expansions": -1}, "max_expansions", "'-1'"),
        ({"moves": 7}, "moves", "16"),
        ({"smooth": "no"}, "smooth", "True or False"),
        ({"smooth": False, "turn_radius": 50}, "smooth", "`turn_radius`"),
        ({"avoid": 3}, "avoid", "give a path"),
        ({"avoid": {"type": "Polygon", "coordinates": [[[-122.2, 46.2], [-122.1, "x"]]]}}, "avoid", "<avoid>"),
        ({"land_cover": "cover.tif"}, "land_cover", "Give `classes`"),
        ({"start": (558_000, 5_116_000)}, "start", "XY(x, y)"),
        ({"goal": shapely.Point(558_000, 5_116_000)}, "goal", "look projected"),
        ({"vehicle": {"max_climb": 5}}, "vehicle", "base"),
        ({"vehicle": {"base": "air", "max_clim": 5}}, "vehicle", "max-climb"),
    ],
)
def test_a_bad_argument_is_named(options, argument, words):
    with pytest.raises(ValueError) as caught:
        switchback.plan(ST_HELENS, **{"start": WEST, "goal": EAST, "vehicle": "helicopter", **options})
    error = pickle.loads(pickle.dumps(caught.value))
    assert (type(error), error.argument) == (ArgumentError, argument)
    assert argument in str(error)
    assert words in str(error)
    assert "--" not in str(error)


def test_an_unknown_or_misplaced_argument_is_a_type_error():
    with pytest.raises(TypeError, match="Did you mean 'max_climb'"):
        switchback.plan(ST_HELENS, WEST, EAST, vehicle="tank", max_clim=3)
    with pytest.raises(TypeError, match=r"Give it to Planner\(\)"):
        Planner(ST_HELENS, "tank").plan(WEST, EAST, max_climb=3)
    with pytest.raises(TypeError, match=r"Give it to Terrain\(\)"):
        switchback.plan(Terrain(ST_HELENS), WEST, EAST, vehicle="tank", z_unit="ft")
    with pytest.raises(TypeError, match="plan_mission"):
        switchback.plan(ST_HELENS, WEST, EAST, vehicle="helicopter", autopilot="px4")


def test_a_missing_file_keeps_its_name_as_it_is():
    with pytest.raises(OSError) as caught:
        Terrain("a--max-climb.tif")
    error = pickle.loads(pickle.dumps(caught.value))
    assert (type(error), error.path) == (switchback.FileError, str(Path("a--max-climb.tif").absolute()))
    assert str(error).startswith(error.path)


def test_an_array_that_could_be_read_in_two_ways_is_refused():
    heights = np.zeros((9, 9))
    with pytest.raises(switchback.AmbiguousError, match='`crs="EPSG:4326"`') as caught:
        Terrain(heights, transform=Affine(0.001, 0, 8, 0, -0.001, 47))
    assert caught.value.argument == "crs"
    with pytest.raises(ArgumentError, match="from_gdal"):
        Terrain(heights, transform=(0, 10, 0, 0, 0, -10))
    with pytest.raises(ArgumentError, match="cell_size"):
        Terrain(heights)
    with pytest.raises(ArgumentError, match="rows and columns"):
        Terrain(np.zeros((3, 9, 9)), cell_size=1)


def test_no_route_says_what_would_work():
    expected = command("plan", ST_HELENS, *ACROSS, "--vehicle", "rover", "--max-slope", 8, status=1)
    with pytest.raises(switchback.NoRouteError) as caught:
        switchback.plan(ST_HELENS, WEST, EAST, vehicle="rover", max_slope=8)
    error = pickle.loads(pickle.dumps(caught.value))
    assert {**error.details, "reason": None} == {**expected, "reason": None}
    assert error.cause == expected["cause"].replace("-", "_")
    assert "--" not in str(error)
    assert error.works_with
    assert switchback.plan(ST_HELENS, WEST, EAST, **{"vehicle": "rover", "max_slope": 8, **error.works_with})
    caught.value.save("why.png")
    assert Path("why.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(switchback.FileError, match="picture"):
        caught.value.save("why.gpx")


def test_no_route_has_a_cause():
    planner = Planner(flat(), "land", avoid=shapely.box(500, 150, 590, 250))
    with pytest.raises(switchback.NoRouteError) as caught:
        planner.plan(XY(50, 200), XY(550, 200), explain=False)
    assert (caught.value.cause, caught.value.details["cause_at"]) == ("blocked", "goal")


def test_a_pair_of_numbers_on_a_dem_with_no_crs_is_told_of_xy():
    with pytest.raises(ArgumentError, match=r"no CRS.*XY\(x, y\)"):
        flat().height_at((50, 50))


def test_a_budget_stops_a_search():
    with pytest.raises(switchback.StoppedError, match="Raise `max_expansions`"):
        switchback.plan(ST_HELENS, WEST, EAST, vehicle="hiker", max_expansions=5)


def test_what_cannot_be_mended_lists_its_breaches():
    planner = Planner(flat(), "land", avoid=shapely.box(295, -50, 305, 500))
    with pytest.raises(switchback.BreachError) as caught:
        planner.smooth([(50, 200), (550, 200)])
    assert [breach.limit for breach in caught.value.breaches] == ["avoid"]
    mission = Planner(ST_HELENS, "helicopter").plan_mission(SOUTH, FOOT)
    with pytest.raises(switchback.BreachError, match="no heights were found"):
        Planner(ST_HELENS, "helicopter", ceiling=1000).lift(mission)


def test_an_input_is_never_written_over():
    shutil.copy(ST_HELENS, "dem.tif")
    with pytest.raises(switchback.FileError, match="is an input"):
        Planner("dem.tif", "hiker").reach(SOUTH, max_cost=600).save("./dem.tif")
    assert Path("dem.tif").read_bytes() == ST_HELENS.read_bytes()
    with pytest.raises(switchback.FileError, match="among the tiles"):
        Planner(".", "hiker").reach(SOUTH, max_cost=600).save("hours.tif")


def test_a_format_that_cannot_hold_the_plan_leaves_no_file():
    plan = Planner(flat(), "land").plan(XY(50, 50), XY(90, 90))
    for name in ("route.gpx", "route.docx"):
        with pytest.raises(switchback.FileError):
            plan.save(name)
    assert not list(Path().iterdir())
