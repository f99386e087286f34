"""Results as xarray's arrays and geopandas' frames, in a CRS that other packages take."""

import pickle

import numpy as np
import pyproj
import pytest
import rasterio
import rioxarray
from affine import Affine
from support import EAST, FOOT, SOUTH, ST_HELENS, WEST, flat

from switchback import XY, Cell, Planner, Terrain

NO_CODE = "+proj=laea +lat_0=46 +lon_0=-122 +datum=WGS84"


def test_a_terrain_as_an_xarray_is_the_one_that_rioxarray_reads():
    ours, theirs = Terrain(ST_HELENS).to_xarray(), rioxarray.open_rasterio(ST_HELENS, masked=True).squeeze()
    np.testing.assert_array_equal(ours, theirs)
    np.testing.assert_allclose(ours.x, theirs.x, rtol=1e-12)
    np.testing.assert_allclose(ours.y, theirs.y, rtol=1e-12)
    assert (ours.rio.crs.to_epsg(), ours.rio.transform(), ours.units) == (26710, theirs.rio.transform(), "m")
    assert Terrain(ours).height_at(FOOT) == pytest.approx(Terrain(ST_HELENS).height_at(FOOT))


def test_a_rotated_grid_has_coordinates_for_each_cell():
    transform = Affine(8, 6, 500_000, 6, -8, 5_100_000)
    array = Terrain(np.ones((4, 6)), transform=transform, crs=32610).to_xarray()
    assert (array.xc[3, 1], array.yc[3, 1]) == (500_033, 5_099_981)
    assert array.rio.transform().almost_equals(transform)


def test_a_reach_and_a_corridor_as_xarrays():
    planner = Planner(ST_HELENS, "hiker")
    reach, corridor = planner.reach(SOUTH, max_cost="1h"), planner.corridor(SOUTH, FOOT)
    for result, values, unit in ((reach, reach.costs, "s"), (corridor, corridor.excess_percent, "%")):
        array = pickle.loads(pickle.dumps(result)).to_xarray()
        array.rio.to_raster("array.tif")
        with rasterio.open("array.tif") as saved:
            np.testing.assert_array_equal(saved.read(1), values)
            assert saved.transform.almost_equals(result.transform)
            assert (saved.crs.to_epsg(), array.units) == (26710, unit)


def test_a_crs_with_no_code_is_one_that_pyproj_and_rasterio_take():
    terrain = Terrain(np.ones((9, 9)), transform=Affine(10, 0, 1000, 0, -10, 2000), crs=NO_CODE)
    plan = Planner(terrain, "land").plan(XY(1015, 1985), XY(1075, 1935))
    expected = pyproj.Transformer.from_crs(NO_CODE, 4326, always_xy=True).transform(1015, 1985)
    for crs in (terrain.crs, plan.route.crs, rasterio.CRS.from_user_input(terrain.crs), terrain.to_xarray().rio.crs):
        found = pyproj.Transformer.from_crs(crs, 4326, always_xy=True).transform(1015, 1985)
        assert found == pytest.approx(expected, abs=1e-8)


def test_routes_as_frames():
    planner = Planner(ST_HELENS, "helicopter")
    plan, mission = planner.plan(SOUTH, FOOT), planner.plan_mission(SOUTH, FOOT)
    for result, route in ((plan, plan.route), (plan.raw, plan.raw), (mission, mission.route)):
        frame = result.to_geodataframe()
        np.testing.assert_array_equal(frame.geometry[0].coords, route.points)
        assert (frame.crs.to_epsg(), list(frame.length_m)) == (26710, [route.length_m])


def test_regions_as_frames():
    planner = Planner(flat(), "land")
    reach = planner.reach(Cell(30, 20))
    for region in (*reach.isochrones(150), *reach.catchments(), planner.corridor(Cell(5, 5), Cell(50, 30)).region):
        frame = region.to_geodataframe()
        assert frame.area[0] == pytest.approx(region.area_m2) == frame.area_m2[0]
        assert (frame.crs, frame.name[0]) == (None, region.name)


def test_a_report_as_a_frame_of_its_breaches():
    planner = Planner(ST_HELENS, "helicopter")
    plan = planner.plan(WEST, EAST)
    report = Planner(ST_HELENS, "helicopter", clearance=200).check(plan)
    frame, empty = report.to_geodataframe(), planner.check(plan).to_geodataframe()
    assert [point.coords[0] for point in frame.geometry] == [breach.at for breach in report.breaches]
    assert (set(frame.limit), set(frame.allowed)) == ({"clearance"}, {200})
    assert (len(empty), list(empty.columns), empty.crs.to_epsg()) == (0, list(frame.columns), 26710)
