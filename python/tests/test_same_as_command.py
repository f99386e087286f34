"""Each method gives the command's answer and the command's files."""

import json
from pathlib import Path

import numpy as np
import pytest
import rasterio
import shapely
from support import ACROSS, EAST, FOOT, SAN_GABRIEL, SOUTH, ST_HELENS, UPHILL, WEST, command

import switchback
from switchback import Planner


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({"vehicle": "helicopter"}, "--vehicle helicopter"),
        (
            {"vehicle": "air", "max_climb": "20%", "clearance": "300ft", "ceiling": 2000, "max_slope": None},
            "--vehicle air --max-climb 20% --clearance 300ft --ceiling 2000",
        ),
        ({"vehicle": "hiker", "moves": 8, "smooth": False}, "--vehicle hiker --moves 8 --no-smooth"),
        ({"vehicle": "tank", "max_side_slope": "none"}, "--vehicle tank --max-side-slope none"),
        (
            {"vehicle": "fixed-wing", "wind": (270, "8kt"), "start_heading": 0, "via": (46.23, -122.19)},
            "--vehicle fixed-wing --wind 270,8kt --from-heading 0 --via 46.23,-122.19",
        ),
    ],
)
def test_a_plan(options, flags):
    expected = command("plan", ST_HELENS, *ACROSS, *flags.split())
    plan = switchback.plan(ST_HELENS, WEST, EAST, **options)
    for route, path in ((plan.route, expected["route"]), (plan.raw, expected["raw"])):
        assert route.points.tolist() == path.pop("points")
        assert route.figures == path
    assert plan.route.length_m == expected["route"]["length_m"]


def test_a_kept_planner_answers_as_a_new_one():
    planner = Planner(SAN_GABRIEL, "hiker", moves=16)
    trips = [((34.25, -118.15), (34.27, -118.13)), ((34.27, -118.13), (34.25, -118.15))] * 2
    for start, goal in trips:
        fresh = switchback.plan(SAN_GABRIEL, start, goal, vehicle="hiker", moves=16)
        assert planner.plan(start, goal).details["route"] == fresh.details["route"]


def test_a_prepared_planner_finds_the_same_cost_with_less_search():
    plain, prepared = (Planner(ST_HELENS, "hiker", moves=16, prepare=it).plan(WEST, EAST) for it in (False, True))
    assert prepared.raw.cost == pytest.approx(plain.raw.cost, rel=1e-5)
    assert prepared.details["search"]["expanded"] < plain.details["search"]["expanded"]


@pytest.mark.parametrize("extension", ["json", "geojson", "gpx", "kml", "csv", "png", "plan", "waypoints", "kmz"])
def test_a_saved_file(extension):
    command("plan", ST_HELENS, *ACROSS, "--vehicle", "helicopter", "--speed", 12, "-o", f"theirs.{extension}")
    switchback.plan(ST_HELENS, WEST, EAST, vehicle="helicopter", speed=12).save(f"ours.{extension}")
    assert Path(f"ours.{extension}").read_bytes() == Path(f"theirs.{extension}").read_bytes()


def test_a_road_to_a_line_with_its_earthwork_and_its_legs():
    existing = shapely.LineString([(-122.22, 46.148), (-122.18, 46.144)])
    Path("existing.geojson").write_text(shapely.to_geojson(existing))
    flags = ["--from", "46.155,-122.19", "--to", "existing.geojson", "--vehicle", "road", "--road-width", 7]
    expected = command("plan", ST_HELENS, *flags, "--legs", "-o", "theirs.geojson", "-o", "theirs.dxf")
    planner = Planner(ST_HELENS, "road", road_width=7)
    for goal in ("existing.geojson", existing):
        plan = planner.plan((46.155, -122.19), goal)
        assert plan.details["route"] == expected["route"]
    assert plan.route.cut_m3 == expected["route"]["cut_m3"] > 0
    plan.save("ours.geojson", legs=True)
    plan.save("ours.dxf")
    for extension in ("geojson", "dxf"):
        assert Path(f"ours.{extension}").read_bytes() == Path(f"theirs.{extension}").read_bytes()


def test_an_end_is_snapped_off_an_obstacle():
    pond = shapely.Point(FOOT[::-1]).buffer(0.001)
    Path("pond.geojson").write_text(shapely.to_geojson(pond))
    expected = command("plan", ST_HELENS, *UPHILL, "--vehicle", "hiker", "--avoid", "pond.geojson", "--snap", 300)
    planner = Planner(ST_HELENS, "hiker", avoid=pond, snap=300)
    assert planner.plan(SOUTH, FOOT).details["snapped"] == expected["snapped"] != []
    assert planner.reach(FOOT, max_cost="1h").cost_at(SOUTH) > 0


def test_the_geometry_is_that_of_the_geojson_file():
    plan = switchback.plan(ST_HELENS, WEST, EAST, vehicle="helicopter")
    plan.save("flight.geojson")
    line = shapely.geometry.shape(plan.route)
    assert line.equals_exact(shapely.geometry.shape(json.loads(Path("flight.geojson").read_text())["features"][0]), 0)
    assert line.coords[0][:2] == pytest.approx(WEST[::-1])
    assert plan.__geo_interface__["properties"]["length_m"] == plan.route.length_m


def test_a_notebook_gets_the_picture_and_print_the_summary():
    plan = switchback.plan(ST_HELENS, WEST, EAST, vehicle="helicopter")
    assert plan._repr_png_().startswith(b"\x89PNG")
    assert f"{plan.route.length_m:.0f} m" in str(plan)
    profile = plan.profile()
    assert profile["height_above_ground_m"].min() >= 49.9
    assert profile["altitude_above_sea_m"][-1] == pytest.approx(plan.route.points[-1, 2])


@pytest.mark.parametrize(
    ("options", "flags", "name"),
    [
        ({}, [], "flight.plan"),
        ({"autopilot": "ardupilot", "altitude": "sea"}, ["--autopilot=ardupilot", "--altitude=sea"], "f.waypoints"),
        (
            {"autopilot": "litchi", "return_altitude": 490},
            ["--autopilot=litchi", "--return-altitude=490"],
            "flight.csv",
        ),
        ({"autopilot": "dji"}, [], "flight.kmz"),
    ],
)
def test_a_mission(options, flags, name):
    expected = command("plan", ST_HELENS, *UPHILL, "--vehicle", "multirotor", *flags, "-o", name)
    planner = Planner(ST_HELENS, "multirotor")
    mission = planner.plan_mission(SOUTH, FOOT, **options)
    mission.save("our_" + name)
    planner.plan(SOUTH, FOOT).save("late_" + name, **options)
    assert Path("our_" + name).read_bytes() == Path(name).read_bytes() == Path("late_" + name).read_bytes()
    assert mission.route.points.tolist() == expected["route"]["points"]
    assert mission.items == expected["mission"]["items"]
    assert planner.check(mission, home=SOUTH)


def test_a_check_of_each_kind_of_route():
    plan = switchback.plan(ST_HELENS, WEST, EAST, vehicle="helicopter")
    plan.save("flight.json")
    expected = command("check", ST_HELENS, "flight.json", "--vehicle", "helicopter", "--clearance", 200, status=1)
    planner = Planner(ST_HELENS, "helicopter", clearance=200)
    for route in ("flight.json", plan, plan.route, plan.route.points):
        assert planner.check(route).details == expected
    report = planner.check(shapely.geometry.shape(plan.route))
    assert not report
    assert {breach.limit for breach in report.breaches} == {"clearance"}
    assert min(breach.value for breach in report.breaches) == pytest.approx(plan.route.least_clearance_m, abs=0.1)
    assert report.breaches[0].lat_lon == pytest.approx(WEST, abs=0.05)
    assert report.routes[0].length_m == pytest.approx(plan.route.length_m, abs=0.1)
    assert report.picture().startswith(b"\x89PNG")
    assert Planner(ST_HELENS, "helicopter").check(plan)


def test_smoothing():
    planner = Planner(ST_HELENS, "hiker")
    raw = planner.plan(SOUTH, FOOT).raw
    Path("raw.json").write_text(json.dumps(raw.points.tolist()))
    expected = command("smooth", ST_HELENS, "raw.json", "--vehicle", "hiker")
    assert planner.smooth(raw).details["route"] == expected["route"]
    assert len(planner.smooth(raw.points[:, :2]).route) < len(raw)


def test_a_smoothed_mission_keeps_its_fences():
    planner = Planner(ST_HELENS, "helicopter")
    planner.plan_mission(SOUTH, FOOT).save("given.plan")
    mission = json.loads(Path("given.plan").read_text())
    corners = [[46.13, -122.22], [46.18, -122.22], [46.18, -122.17], [46.13, -122.17]]
    mission["geoFence"]["polygons"] = [{"inclusion": True, "polygon": corners, "version": 1}]
    Path("given.plan").write_text(json.dumps(mission))
    command("smooth", ST_HELENS, "given.plan", "--vehicle", "helicopter", "-o", "theirs.plan")
    planner.smooth("given.plan").save("ours.plan")
    assert json.loads(Path("ours.plan").read_text())["geoFence"]["polygons"][0]["polygon"] == corners
    assert Path("ours.plan").read_bytes() == Path("theirs.plan").read_bytes()


def test_the_command_repeats_a_saved_request():
    pond = shapely.Point(-122.195, 46.155).buffer(0.002)
    plan = Planner(ST_HELENS, {"base": "hiker", "max_climb": 25}, avoid=pond).plan(SOUTH, FOOT)
    plan.save_request("job.toml")
    assert command("run", "job.toml")["route"] == plan.details["route"]


def test_lifting():
    low = Planner(ST_HELENS, "helicopter").plan_mission(SOUTH, FOOT)
    low.save("low.plan")
    command("lift", ST_HELENS, "low.plan", "--vehicle", "helicopter", "--clearance", 90, "-o", "theirs.plan")
    planner = Planner(ST_HELENS, "helicopter", clearance=90)
    planner.lift(low).save("ours.plan")
    assert Path("ours.plan").read_bytes() == Path("theirs.plan").read_bytes()
    assert not planner.check(low)
    assert planner.check("ours.plan")


def test_reach():
    flags = ["--from", "46.145,-122.20", "--vehicle", "hiker", "--max-cost", "90min"]
    expected = command("reach", ST_HELENS, *flags, "-o", "theirs.tif")
    reach = Planner(ST_HELENS, "hiker").reach(SOUTH, max_cost="90min")
    with rasterio.open("theirs.tif") as theirs:
        np.testing.assert_array_equal(reach.costs, theirs.read(1, masked=True).filled(np.nan))
        assert reach.transform == theirs.transform
    assert (reach.unit, reach.area_m2, reach.crs) == ("s", expected["area_m2"], "EPSG:26710")
    assert reach.path(FOOT).cost == pytest.approx(reach.cost_at(FOOT), rel=1e-4)
    assert reach.cost_at(EAST) is None
    assert reach.path(EAST) is None
    reach.save("ours.tif")
    assert Path("ours.tif").read_bytes() == Path("theirs.tif").read_bytes()


def test_a_batch_keeps_its_order_and_its_failures():
    planner = Planner(ST_HELENS, "tank", avoid=shapely.box(-122.15, 46.0, -122.14, 46.4))
    trips = [(SOUTH, FOOT), (SOUTH, (0.0, 0.0)), (SOUTH, EAST), (FOOT, SOUTH)]
    results = planner.batch(trips, threads=3)
    kinds = [switchback.Plan, switchback.ArgumentError, switchback.NoRouteError, switchback.Plan]
    assert [type(result) for result in results] == kinds
    assert results[0].details["route"] == planner.plan(SOUTH, FOOT).details["route"]
    assert results[3].details["route"] == planner.plan(FOOT, SOUTH).details["route"]
    assert [type(result) for result in planner.batch([("here", FOOT), (SOUTH, FOOT)])] == kinds[1::2]
    assert planner.batch([]) == []
    with pytest.raises(switchback.ArgumentError, match="`threads`"):
        planner.batch(trips, threads=0)
