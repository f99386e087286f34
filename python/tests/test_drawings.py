"""A road's drawings and tables, read by code that shares nothing with what wrote them."""

import csv
import math
from itertools import pairwise
from xml.etree import ElementTree

import ezdxf
import numpy as np
import pytest
import rasterio
from affine import Affine
from shapely import LineString, Point

import switchback

LANDXML = "{http://www.landxml.org/schema/LandXML-1.2}"
SURVEY_FOOT_M = 1200 / 3937
# A CRS, its unit, and the south-west corner of the ground.
GROUNDS = {"metres": ("EPSG:32610", 1.0, (500_000, 5_100_000)), "feet": ("EPSG:2229", SURVEY_FOOT_M, (6.5e6, 1.9e6))}


def height_m(east_m, north_m):
    return 300 + 0.2 * north_m + 9 * np.sin(east_m / 70) + 4 * np.cos(north_m / 55 + east_m / 130)


class Road:
    def __init__(self, folder, crs, unit_m, corner):
        self.folder, self.unit_m, self.corner = folder, unit_m, corner
        cell = 5 / unit_m
        heights = np.fromfunction(lambda row, column: height_m(5 * column + 2.5, 997.5 - 5 * row), (200, 200))
        transform = Affine(cell, 0, corner[0], 0, -cell, corner[1] + 200 * cell)
        with rasterio.open(folder / "dem.tif", "w", "GTiff", 200, 200, 1, crs, transform, "float32") as raster:
            raster.write(heights, 1)
        terrain = switchback.Terrain(folder / "dem.tif", z_unit="m")
        self.planner = switchback.Planner(terrain, "road", turn_radius=15, max_curve_grade="6%", minimize="earthwork")
        self.plan = self.planner.plan("cell:80,180", "cell:130,70")
        self.points = np.array(self.plan.route.points) / [1, 1, unit_m]

    def table(self, save):
        save(self.folder / "table.csv")
        with open(self.folder / "table.csv", newline="") as file:
            unit = "_m" if self.unit_m == 1 else "_ft"
            return [{key.removesuffix(unit): value for key, value in row.items()} for row in csv.DictReader(file)]


@pytest.fixture(scope="module", params=GROUNDS)
def road(request, tmp_path_factory):
    return Road(tmp_path_factory.mktemp("road"), *GROUNDS[request.param])


def place(element, tag):
    northing, easting = map(float, element.find(LANDXML + tag).text.split())
    return complex(easting, northing)


def traced(geometry):
    """Walks the elements by their lengths and radii alone, from the first one's start, so any kink would add up."""
    at = place(geometry[0], "Start")
    ahead = (place(geometry[0], "End") - at) / abs(place(geometry[0], "End") - at)
    stations, places = [0.0], [at]
    for element in geometry:
        length, start = float(element.get("length")), stations[-1]
        along = np.linspace(0, length, math.ceil(length * 4) + 1)[1:]
        if element.tag == LANDXML + "Curve":
            radius = float(element.get("radius")) * {"ccw": 1, "cw": -1}[element.get("rot")]
            centre = at + 1j * ahead * radius
            assert abs(centre - place(element, "Center")) < 0.05
            places.extend(centre + (at - centre) * np.exp(1j * along / radius))
            ahead *= np.exp(1j * length / radius)
        else:
            places.extend(at + ahead * along)
        stations.extend(start + along)
        at = places[-1]
    return np.array(stations), np.array(places)


def profile_at(pvis, station):
    height = np.interp(station, [it[0] for it in pvis], [it[1] for it in pvis])
    for before, (middle, level, length), after in zip(pvis, pvis[1:], pvis[2:], strict=False):
        if abs(station - middle) < length / 2:
            change = (after[1] - level) / (after[0] - middle) - (level - before[1]) / (middle - before[0])
            height += change * (length / 2 - abs(station - middle)) ** 2 / (2 * length)
    return height


def test_the_road_is_rebuilt_from_its_landxml_to_5_cm(road):
    road.plan.save(road.folder / "road.xml")
    root = ElementTree.parse(road.folder / "road.xml").getroot()
    assert root.find(LANDXML + "Units")[0].get("linearUnit") == ("meter" if road.unit_m == 1 else "USSurveyFoot")
    geometry = root.find(f".//{LANDXML}CoordGeom")
    kinds = [element.tag.removeprefix(LANDXML) for element in geometry]
    assert kinds == ["Line", "Curve"] * (len(kinds) // 2) + ["Line"]
    assert len({round(float(it.get("radius"))) for it in geometry[1::2]}) > 2
    stations, places = traced(geometry)
    pvis = [(*map(float, it.text.split()), float(it.get("length", 0))) for it in root.find(f".//{LANDXML}ProfAlign")]
    assert all(b[0] - a[0] >= (a[2] + b[2]) / 2 for a, b in pairwise(pvis))
    line = LineString(np.column_stack([places.real, places.imag]))
    assert line.length == pytest.approx(stations[-1], abs=0.01)
    for x, y, z in road.points:
        assert line.distance(Point(x, y)) * road.unit_m < 0.05
        assert abs(profile_at(pvis, line.project(Point(x, y))) - z) * road.unit_m < 0.05


def test_ezdxf_reads_true_arcs_stations_and_banks_that_end_on_the_ground(road):
    road.plan.save(road.folder / "road.dxf")
    drawing = ezdxf.readfile(road.folder / "road.dxf")
    assert not drawing.audit().has_errors
    space, centre_line = drawing.modelspace(), LineString(road.points[:, :2])
    arcs = space.query('ARC[layer=="ALIGNMENT"]')
    assert len(arcs) == sum(row["curve"].startswith("H") for row in road.table(road.plan.save_curves)) > 5
    for arc in arcs:
        assert all(centre_line.distance(Point(it.x, it.y)) * road.unit_m < 0.05 for it in arc.flattening(0.01))
    names = [text.dxf.text for text in space.query("TEXT")]
    assert names[:2] == (["0+000", "0+100"] if road.unit_m == 1 else ["0+00", "2+50"])
    for layer in ("CUT", "FILL"):
        catches = np.array([it for line in space.query(f'POLYLINE[layer=="{layer}"]') for it in line.points()])
        east_m, north_m = ((catches[:, :2] - road.corner) * road.unit_m).T
        assert np.abs(catches[:, 2] * road.unit_m - height_m(east_m, north_m)).max() < 0.1


def test_each_slope_stake_is_on_its_side_and_on_its_bank(road):
    rows = road.table(road.plan.save_stakes)
    assert {row["point"] for row in rows} == {"Start", "BC", "EC", "End", ""}
    for row, following in pairwise(rows):
        centre, next_centre = (complex(float(it["x"]), float(it["y"])) for it in (row, following))
        for side, sign in (("left", 1), ("right", -1)):
            aside = complex(float(row[f"{side}_x"]), float(row[f"{side}_y"])) - centre
            assert sign * (aside / (next_centre - centre)).imag > 0
            slope = 1 if row[f"{side}_bank"] == "cut" else 1.5
            assert abs(aside) == pytest.approx(2.5 / road.unit_m + slope * float(row[f"{side}_depth"]), abs=0.01)


def test_the_line_alone_is_given_a_profile_that_moves_no_more_earth(road):
    fitted = road.planner.fit_profile(road.points[:, :2])
    earth_m3 = [it.route.figures["cut_m3"] + it.route.figures["fill_m3"] for it in (fitted, road.plan)]
    assert earth_m3[0] == pytest.approx(earth_m3[1], rel=0.05)
