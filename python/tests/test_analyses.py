"""Reach, corridors and matrices: the command's answers, as arrays and polygons."""

import json
import pickle
from pathlib import Path

import geopandas
import numpy as np
import pytest
import rasterio
import shapely
from support import ACROSS, EAST, SOUTH, ST_HELENS, WEST, command, flat

import switchback
from switchback import XY, Cell, Planner

HUTS = {"West": WEST, "East": EAST, "South": SOUTH}


@pytest.fixture
def huts():
    Path("huts.csv").write_text("name,lat,lon\n" + "".join(f"{n},{lat},{lon}\n" for n, (lat, lon) in HUTS.items()))
    points = [shapely.Point(place[::-1]) for place in HUTS.values()]
    return geopandas.GeoDataFrame({"name": list(HUTS)}, geometry=points, crs=4326)


def band(path, unreached):
    with rasterio.open(path) as raster:
        return raster.read(1, masked=True).filled(unreached)


def geometries(path):
    return [feature["geometry"] for feature in json.loads(Path(path).read_text())["features"]]


def test_reach_towards_several_sites(huts):
    files = ["-o", "costs.tif", "-o", "lines.geojson", "--nearest", "nearest.tif", "--nearest", "nearest.geojson"]
    command("reach", ST_HELENS, "--to", "huts.csv", "--vehicle", "hiker", "--isochrones", "1h,30min", *files)
    planner = Planner(ST_HELENS, "hiker")
    for sites in (list(HUTS.values()), "huts.csv", huts):
        reach = planner.reach(goal=sites)
        np.testing.assert_array_equal(reach.costs, band("costs.tif", np.nan))
        np.testing.assert_array_equal(reach.nearest, band("nearest.tif", 0) - 1)
    isochrones = reach.isochrones([3600, "30min"])
    assert [region.cost for region in isochrones] == [3600, 1800]
    assert [region.__geo_interface__["geometry"] for region in isochrones] == geometries("lines.geojson")
    assert [region.__geo_interface__["geometry"] for region in reach.catchments()] == geometries("nearest.geojson")
    assert list(geopandas.GeoDataFrame.from_features(reach.catchments())["name"]) == reach.sites == list(HUTS)
    reach.save_isochrones("our_lines.geojson", ["30min", "1h"])
    reach.save_nearest("our_nearest.tif")
    reach.save_nearest("our_nearest.geojson")
    for name in ("lines.geojson", "nearest.tif", "nearest.geojson"):
        assert Path("our_" + name).read_bytes() == Path(name).read_bytes()


def test_an_isochrone_on_level_ground_is_a_disc():
    reach = Planner(flat(), "land", moves=48).reach(XY(305, 195), max_cost=180)
    [disc] = reach.isochrones([150])
    assert shapely.geometry.shape(disc).area == pytest.approx(disc.area_m2) == pytest.approx(np.pi * 150**2, rel=0.02)
    np.testing.assert_allclose(np.hypot(*(disc.polygons[0][0] - (305, 195)).T), 150, rtol=0.02)
    assert reach.isochrones()[-1].cost == 180
    for costs in ([200], [-1], ["1h"]):
        with pytest.raises(switchback.ArgumentError, match="`costs`"):
            reach.isochrones(costs)


def test_the_costs_at_many_places(huts):
    reach = Planner(ST_HELENS, "hiker").reach(SOUTH, max_cost="1h")
    near = (46.15, -122.2)
    expected = [reach.cost_at(near), np.nan, np.nan]
    assert expected[0] > 0
    for places in ([near, EAST, (0, 0)], np.array([near, EAST, WEST])):
        np.testing.assert_array_equal(reach.cost_at(places), expected)
    np.testing.assert_allclose(reach.cost_at(huts.to_crs(32610).geometry), [np.nan, np.nan, 0], atol=30)
    assert reach.cost_at(shapely.Point(near[::-1])) == expected[0]
    assert reach.cost_at([near]).shape == (1,)
    assert reach.cost_at([]).shape == (0,)


def test_a_weighted_cost_has_no_unit():
    planner = Planner(flat(), "hiker", cost=np.full((40, 60), 2))
    reach = planner.reach(Cell(5, 5))
    assert (reach.unit, reach.isochrones(100)[0].name) == ("", "100")
    assert "units" not in reach.to_xarray().attrs
    assert reach.isochrones("2min")[0].name == "120"


def test_a_corridor():
    flags = [*ACROSS, "--vehicle", "hiker", "--within", "10", "-o", "excess.tif", "-o", "area.geojson"]
    expected = command("corridor", ST_HELENS, *flags)
    corridor = pickle.loads(pickle.dumps(Planner(ST_HELENS, "hiker").corridor(WEST, EAST, within=10)))
    assert corridor.details == expected
    np.testing.assert_array_equal(corridor.excess_percent, band("excess.tif", np.nan))
    assert [corridor.__geo_interface__["geometry"]] == geometries("area.geojson")
    # A long move may pass half a cell from the centres that the outline is drawn round.
    half_cell_deg = 0.0005
    outline = shapely.geometry.shape(corridor).buffer(half_cell_deg)
    assert outline.contains(shapely.geometry.shape(corridor.best))
    assert corridor.picture().startswith(b"\x89PNG")


def test_a_matrix(huts):
    expected = command("matrix", ST_HELENS, "huts.csv", "--vehicle", "hiker", "-o", "theirs.csv")
    matrix = Planner(ST_HELENS, "hiker").matrix(huts)
    assert matrix.details == expected
    assert matrix.starts == matrix.goals == list(HUTS)
    assert "South" in str(matrix)
    matrix.save("ours.csv")
    assert Path("ours.csv").read_bytes() == Path("theirs.csv").read_bytes()


def test_a_matrix_has_nan_for_what_is_too_far():
    matrix = Planner(flat(), "land").matrix([Cell(0, 0), Cell(0, 30)], [Cell(0, 10), Cell(50, 0)], max_cost=510)
    np.testing.assert_allclose(matrix.costs, [[100, 500], [200, np.nan]], rtol=1e-5)
