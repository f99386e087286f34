"""Arrays, shapes and places in memory mean what the same things in files do."""

import pickle
import tempfile
from pathlib import Path

import geopandas
import numpy as np
import pytest
import rasterio
import rioxarray
import shapely
from support import EAST, FOOT, SOUTH, ST_HELENS, WEST, flat

import switchback
from switchback import XY, ArgumentError, Cell, Planner, Terrain

CRATER = shapely.box(-122.21, 46.18, -122.17, 46.22)


def flight(terrain=ST_HELENS, **options):
    return switchback.plan(terrain, WEST, EAST, vehicle="helicopter", **options).route


def test_every_kind_of_terrain_gives_the_same_route():
    with rasterio.open(ST_HELENS) as dem:
        place = {"transform": dem.transform, "crs": dem.crs}
        masked = dem.read(1, masked=True)
        terrains = [
            Terrain(masked, **place),
            Terrain(dem.read(), nodata=dem.nodata, **place),
            Terrain(np.asfortranarray(masked.astype(">f8").filled(np.nan)), transform=dem.transform, crs=26710),
            Terrain(rioxarray.open_rasterio(ST_HELENS)),
            Terrain(rioxarray.open_rasterio(ST_HELENS, masked=True).squeeze().transpose("x", "y")),
        ]
    expected = flight()
    for terrain in terrains:
        np.testing.assert_array_equal(terrain.read(), masked.astype("f4").filled(np.nan))
        assert terrain.crs == "EPSG:26710"
        assert flight(terrain).length_m == pytest.approx(expected.length_m, rel=1e-6)


def test_a_slice_of_an_xarray_keeps_its_place():
    whole = rioxarray.open_rasterio(ST_HELENS, masked=True).squeeze()
    part = whole[::-1, 10:100:2]
    x, y = float(part.x[7]), float(part.y[50])
    assert Terrain(part).height_at(XY(x, y)) == pytest.approx(float(whole.sel(x=x, y=y)))
    with pytest.raises(ArgumentError, match="not evenly spaced"):
        Terrain(whole[[10, 11, 12, 20]])
    with pytest.raises(ArgumentError, match="mask_and_scale"):
        Terrain(whole.assign_attrs(scale_factor=0.1))


def test_an_xarray_has_the_unit_of_its_file():
    place = {"crs": "EPSG:32610", "transform": rasterio.Affine(10, 0, 500_000, 0, -10, 5_100_000)}
    with rasterio.open("feet.tif", "w", driver="GTiff", width=4, height=4, count=1, dtype="float32", **place) as dem:
        dem.write(np.full((1, 4, 4), 100, dtype="float32"))
        dem.units = ("ft",)
    array = rioxarray.open_rasterio("feet.tif")
    assert Terrain("feet.tif").read().max() == pytest.approx(30.48)
    assert Terrain(array).read().max() == pytest.approx(30.48)
    assert Terrain(array, z_unit="m").read().max() == 100
    with pytest.raises(switchback.SwitchbackError, match="z_unit"):
        Terrain(array.assign_attrs(units="fathom"))


def test_an_array_is_copied_and_read_by_the_options():
    heights = np.full((5, 5), 100, dtype=np.int16)
    terrain = Terrain(heights, cell_size=2, z_unit="ft")
    heights[:] = 0
    assert terrain.height_at(Cell(2, 2)) == pytest.approx(30.48)
    assert (terrain.shape, terrain.cell_m, terrain.crs) == ((5, 5), (2, 2), None)
    terrain.save("saved.tif")
    np.testing.assert_array_equal(Terrain("saved.tif").read(), terrain.read())


def test_a_value_that_looks_like_no_data_is_warned_of_at_the_callers_line():
    heights = np.full((9, 9), 500.0)
    heights[0, :3] = -9999
    with pytest.warns(switchback.SwitchbackWarning, match="`nodata=-9999`") as caught:
        Terrain(heights, cell_size=10)
    assert caught[0].filename == __file__


def test_cost_factors_and_masks_as_arrays():
    factors = np.full((40, 60), 3.0)
    assert Planner(flat(), "land", cost=factors).plan(Cell(5, 20), Cell(55, 20)).route.cost == pytest.approx(1500)
    wall = np.zeros((40, 60), dtype=bool)
    wall[:35, 30] = True
    route = Planner(flat(), "land", avoid=[np.zeros((40, 60)), wall]).plan(Cell(5, 20), Cell(55, 20)).route
    assert route.length_m == pytest.approx(2 * np.hypot(245, 145) + 10, rel=0.01)
    with pytest.raises(ArgumentError, match="<cost>: has 40 x 60 cells, and the DEM has 60 x 40") as caught:
        Planner(flat(), "land", cost=factors.T)
    assert caught.value.argument == "cost"


def test_land_cover_as_an_array():
    Path("classes.csv").write_text("class,speed\n1,1\n2,0.25\n")
    open_ground = Planner(flat(), "hiker").plan(Cell(5, 20), Cell(55, 20))
    planner = Planner(flat(), "hiker", land_cover=np.full((40, 60), 2), classes="classes.csv")
    assert planner.plan(Cell(5, 20), Cell(55, 20)).route.time_s == pytest.approx(4 * open_ground.route.time_s)


def test_zones_from_shapes_are_those_from_a_file():
    frame = geopandas.GeoDataFrame({"name": ["crater"]}, geometry=[CRATER], crs=4326)
    frame.to_file("crater.gpkg")
    expected = flight(avoid="crater.gpkg")
    assert not shapely.geometry.shape(expected).intersects(CRATER.buffer(-1e-6))
    assert expected.length_m > flight().length_m + 500
    for zones in (CRATER, [CRATER], frame, frame.geometry, shapely.geometry.mapping(CRATER), frame.iloc[0].geometry):
        np.testing.assert_array_equal(flight(avoid=zones).points, expected.points)
    np.testing.assert_array_equal(flight(avoid=frame.iloc[:0]).points, flight().points)


@pytest.mark.parametrize("crs", ["EPSG:32610", "+proj=laea +lat_0=46 +lon_0=-122 +datum=WGS84"])
def test_a_frame_in_another_crs_keeps_its_place_and_its_heights(crs):
    frame = geopandas.GeoDataFrame({"floor_m": [np.int64(100)]}, geometry=[CRATER], crs=4326).to_crs(crs)
    assert flight(avoid=frame).length_m == pytest.approx(flight(avoid=CRATER).length_m, rel=1e-3)
    assert flight(avoid=frame.assign(floor_m=5000)).length_m == pytest.approx(flight().length_m, rel=3e-3)


def test_with_no_crs_shapes_are_in_the_dems_coordinates():
    wall = shapely.box(295, 50, 305, 500)
    planner = Planner(flat(), "land", avoid=wall)
    route = planner.plan(shapely.Point(55, 195), XY(545, 195)).route
    assert route.length_m == pytest.approx(2 * np.hypot(240, 145) + 10, rel=0.01)
    assert not shapely.geometry.shape(route).intersects(wall.buffer(-0.01))
    assert [breach.limit for breach in planner.check(shapely.LineString([(55, 195), (545, 195)])).breaches] == ["avoid"]


def test_a_road_bridges_a_barrier():
    river = shapely.LineString([(300, -100), (300, 500)])
    bridge = shapely.LineString([(280, 100), (320, 100)])
    with pytest.raises(switchback.NoRouteError):
        Planner(flat(), "land", avoid=river).plan(XY(50, 300), XY(550, 300), explain=False)
    route = Planner(flat(), "land", avoid=river, roads=bridge).plan(XY(50, 300), XY(550, 300)).route
    assert shapely.geometry.shape(route).intersection(river).y == pytest.approx(100, abs=1)


def test_shapes_in_a_list_are_one_area_to_keep_within():
    halves = [shapely.box(20, 100, 310, 300), shapely.box(290, 100, 580, 300)]
    plan = Planner(flat(), "land", keep_within=halves).plan(XY(50, 200), XY(550, 200))
    assert plan.route.length_m == pytest.approx(500)
    with pytest.raises(ArgumentError, match="holds no shape"):
        Planner(flat(), "land", keep_within=[])


def test_each_way_to_give_a_place():
    planner = Planner(ST_HELENS, "helicopter")
    expected = planner.plan(SOUTH, FOOT).route.points[0]
    in_utm = geopandas.GeoSeries([shapely.Point(SOUTH[::-1])], crs=4326).to_crs(32610)
    for start in (
        list(SOUTH),
        np.array(SOUTH),
        "46.145N 122.2W",
        shapely.Point(SOUTH[::-1]),
        XY(*expected[:2]),
        in_utm,
    ):
        np.testing.assert_allclose(planner.plan(start, FOOT).route.points[0], expected, atol=1e-3, rtol=0)
    assert planner.plan((*SOUTH, 150), FOOT).route.points[0, 2] == pytest.approx(expected[2] + 100)
    assert planner.plan((*SOUTH, "2000msl"), FOOT).route.points[0, 2] == pytest.approx(2000)


@pytest.mark.parametrize("kind", [list, tuple, np.array, lambda goals: shapely.MultiPoint([g[::-1] for g in goals])])
def test_several_goals_end_at_the_cheapest(kind):
    assert switchback.plan(ST_HELENS, SOUTH, kind([EAST, FOOT]), vehicle="helicopter").goal == 1


def test_nothing_passes_through_a_temporary_file(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    monkeypatch.setenv("TMPDIR", str(tmp_path / "missing"))
    planner = Planner(ST_HELENS, "helicopter", avoid=CRATER)
    plan = planner.plan(SOUTH, FOOT)
    assert planner.check(plan) and planner.check(planner.plan_mission(SOUTH, FOOT))
    assert plan.picture() and len(plan.profile())
    assert not list(tmp_path.iterdir())


def test_a_dictionary_is_a_vehicle():
    vehicle = {"base": "air", "name": 'the "kite"', "max_climb": "20%", "clearance": np.float32(70), "ceiling": None}
    planner = pickle.loads(pickle.dumps(Planner(ST_HELENS, vehicle, clearance=90)))
    plan = planner.plan(WEST, EAST)
    expected = switchback.plan(ST_HELENS, WEST, EAST, vehicle="air", max_climb="20%", clearance=90)
    assert plan.details["route"] == expected.details["route"]
    assert plan.details["vehicle"] == 'the "kite"'


def test_a_dictionary_is_a_table_of_classes():
    cover, trip = np.full((40, 60), 2), (Cell(5, 20), Cell(55, 20))
    slowed = Planner(flat(), "hiker", land_cover=cover, classes={1: 1, np.uint8(2): 0.25}).plan(*trip)
    assert slowed.route.time_s == pytest.approx(4 * Planner(flat(), "hiker").plan(*trip).route.time_s)
    with pytest.raises(ArgumentError, match="share") as caught:
        Planner(flat(), "hiker", land_cover=cover, classes={2: 25})
    assert caught.value.argument == "classes"


def test_dry_land_below_the_sea_and_ground_at_zero():
    basin = Terrain(np.full((40, 60), -80.0), cell_size=10)
    for level, altitude_m in (("none", -30), (0, 50)):
        plan = Planner(basin, "helicopter", water_level=level).plan(Cell(5, 20), Cell(55, 20))
        assert plan.route.points[0, 2] == pytest.approx(altitude_m, abs=0.1)
    heights = np.full((40, 60), 900.0)
    heights[:, :20] = 0
    assert Terrain(heights, cell_size=10, nodata="none").height_at(Cell(5, 5)) == 0


def test_the_pressure_places_a_flight_level():
    zone = geopandas.GeoDataFrame({"floor": ["FL100"]}, geometry=[CRATER.buffer(0.1)], crs=4326)
    planner = Planner(ST_HELENS, "helicopter", avoid=zone, qnh=(1010, 1015))
    line = [(*point[:2], 2900) for point in flight().points[[0, -1]]]
    assert planner.check(line)
    assert not Planner(ST_HELENS, "helicopter", avoid=zone, qnh=960).check(line)
