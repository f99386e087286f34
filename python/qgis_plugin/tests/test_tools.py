import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal
from qgis.core import (
    QgsApplication,
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsGeometry,
    QgsPointXY,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingFeedback,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingUtils,
    QgsProject,
    QgsRasterLayer,
    QgsRasterRange,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QEventLoop, QTimer

import switchback

DEM = str(Path(__file__).resolve().parents[3] / "dem" / "san_gabriel.tif")
START, GOAL = (34.25, -118.15), (34.27, -118.13)
TRIP = {"DEM": DEM, "START": "-118.15,34.25 [EPSG:4326]", "GOAL": "-118.13,34.27 [EPSG:4326]"}
BETWEEN = "POLYGON((-118.143 34.257, -118.137 34.257, -118.137 34.263, -118.143 34.263, -118.143 34.257))"


def cells(layer):
    raster = gdal.Open(layer.source())
    band = raster.GetRasterBand(1)
    values = np.frombuffer(band.ReadRaster(buf_type=gdal.GDT_Float32), np.float32).reshape(band.YSize, band.XSize)
    return np.where(values == band.GetNoDataValue(), np.nan, values)


class Log(QgsProcessingFeedback):
    def __init__(self):
        super().__init__()
        self.warnings = []
        self.errors = []
        self.stages = []

    def reportError(self, error, is_fatal=False):
        self.errors.append(error)

    def pushWarning(self, warning):
        self.warnings.append(warning)

    def setProgressText(self, text):
        self.stages.append(text)


def tool(name):
    return QgsApplication.processingRegistry().createAlgorithmById(f"switchback:{name}")


def new_context():
    context = QgsProcessingContext()
    context.setProject(QgsProject.instance())
    return context


def run(name, parameters, log=None):
    """The tool's results, with each layer loaded and styled as the toolbox does it."""
    algorithm, context, log = tool(name), new_context(), log or Log()
    to_load = QgsProcessingOutputLayerDefinition("TEMPORARY_OUTPUT", QgsProject.instance())
    outputs = {
        it.name(): to_load for it in algorithm.destinationParameterDefinitions() if it.type() != "fileDestination"
    }
    results, is_done = algorithm.run(outputs | parameters, context, log)
    if not is_done:
        raise QgsProcessingException("\n".join(log.errors))
    for key, value in results.items():
        if isinstance(value, str) and context.willLoadLayerOnCompletion(value):
            layer = QgsProcessingUtils.mapLayerFromString(value, context)
            context.layerToLoadOnCompletionDetails(value).postProcessor().postProcessLayer(layer, context, log)
            results[key] = QgsProject.instance().addMapLayer(context.takeResultLayer(layer.id()))
    return results


def raster_layer(path, name):
    """The project owns it and frees it. A traceback would keep it until QGIS has gone, and then freeing it crashes."""
    return QgsProject.instance().addMapLayer(QgsRasterLayer(path, name))


def memory_layer(definition, *rows):
    layer = QgsVectorLayer(definition, "sketch", "memory")
    for wkt, *attributes in rows:
        feature = QgsFeature()
        feature.setGeometry(QgsGeometry.fromWkt(wkt))
        feature.setAttributes(attributes)
        layer.dataProvider().addFeature(feature)
    return QgsProject.instance().addMapLayer(layer)


def test_a_route_is_the_packages_with_its_figures_and_a_style():
    log = Log()
    results = run("plan", TRIP | {"VEHICLE": "hiker", "MAX_CLIMB": "25", "SETTINGS": "Minimize = distance"}, log)
    expected = switchback.plan(DEM, START, GOAL, vehicle="hiker", max_climb=25, minimize="distance").route
    [route] = results["OUTPUT"].getFeatures()
    np.testing.assert_allclose([(at.x(), at.y(), at.z()) for at in route.geometry().vertices()], expected.points)
    assert route["length_m"] == results["LENGTH_M"] == pytest.approx(expected.length_m)
    assert route["vehicle"] == "hiker"
    assert results["OUTPUT"].renderer().symbol().symbolLayerCount() == 2
    assert log.progress() == 100


def test_a_survey_gives_a_line_and_a_mission_for_each_sortie(tmp_path):
    area = "POLYGON((-118.153 34.266, -118.149 34.266, -118.149 34.269, -118.153 34.269, -118.153 34.266))"
    job = {
        "DEM": DEM,
        "SHAPE": memory_layer("Polygon?crs=EPSG:4326", (area,)),
        "START": "-118.1536,34.2703 [EPSG:4326]",
    }
    photos = {"SENSOR": "m3e", "GSD": "2.5cm", "OVERLAP": "75,70", "SETTINGS": "battery=110Wh"}
    files = {"FILE": str(tmp_path / "job.plan"), "BRIEF": str(tmp_path / "job.html")}
    results = run("survey", job | photos | files)
    sorties = list(results["OUTPUT"].getFeatures())
    assert len(sorties) == results["SORTIES"] == len(list(tmp_path.glob("job-*.plan"))) >= 2
    assert all(sortie["photos"] > 10 for sortie in sorties)
    assert "Sortie 2" in (tmp_path / "job.html").read_text()


def test_zones_keep_their_attributes_their_selection_and_their_curves():
    flight = TRIP | {"VEHICLE": "helicopter"}
    direct_m = run("plan", flight)["LENGTH_M"]
    zones = memory_layer("Polygon?crs=EPSG:4326&field=floor_m:double", (BETWEEN, 5000.0), (BETWEEN, None))
    around = run("plan", flight | {"AVOID": zones})
    assert around["LENGTH_M"] > direct_m + 100
    assert not next(around["OUTPUT"].getFeatures()).geometry().crosses(QgsGeometry.fromWkt(BETWEEN).buffer(-1e-7, 1))
    zones.selectByExpression("floor_m = 5000")
    high_zone = QgsProcessingFeatureSourceDefinition(zones.id(), selectedFeaturesOnly=True)
    assert run("plan", flight | {"AVOID": high_zone})["LENGTH_M"] == pytest.approx(direct_m, rel=0.005)
    circle = "CURVEPOLYGON(CIRCULARSTRING(394500 3791575, 395500 3791575, 394500 3791575))"
    in_utm = memory_layer("CurvePolygon?crs=EPSG:32611", (circle,))
    assert run("plan", flight | {"AVOID": in_utm})["LENGTH_M"] > direct_m + 100


def test_places_to_pass_come_from_a_layer_in_any_crs():
    via = memory_layer("Point?crs=EPSG:32611", ("POINT(396000 3790500)",))
    [route] = run("plan", TRIP | {"VEHICLE": "helicopter", "VIA": via})["OUTPUT"].getFeatures()
    assert route.geometry().distance(QgsGeometry.fromWkt("POINT(-118.1294 34.2504)")) < 2e-4


@pytest.mark.filterwarnings("ignore:the ground at the .* slopes")
def test_a_missions_file_makes_the_layer_its_flight(tmp_path):
    files = {"FILE": str(tmp_path / "flight.plan"), "PICTURE": str(tmp_path / "flight.png")}
    results = run("plan", TRIP | {"VEHICLE": "multirotor"} | files)
    mission = switchback.Planner(DEM, "multirotor").plan_mission(START, GOAL)
    mission.save("expected.plan")
    assert Path("flight.plan").read_bytes() == Path("expected.plan").read_bytes()
    assert Path("flight.png").read_bytes().startswith(b"\x89PNG")
    assert results["LENGTH_M"] == mission.route.length_m
    assert run("check", {"DEM": DEM, "VEHICLE": "multirotor", "ROUTE_FILE": files["FILE"]})["KEEPS_LIMITS"]


def test_a_raster_is_read_as_qgis_sees_it():
    hike = TRIP | {"VEHICLE": "hiker", "SETTINGS": "minimize=distance; moves=16; smooth=false"}
    subprocess.run(["gdal_translate", "-q", "-of", "HFA", DEM, "dem.img"], check=True)
    assert run("plan", hike | {"DEM": os.path.abspath("dem.img")})["LENGTH_M"] == pytest.approx(
        run("plan", hike)["LENGTH_M"]
    )
    flooded = raster_layer(DEM, "dem")
    flooded.dataProvider().setUserNoDataValue(1, [QgsRasterRange(0, 3000)])
    with pytest.raises(QgsProcessingException, match="no data"):
        run("plan", hike | {"DEM": flooded})
    switchback.Terrain(np.zeros((20, 20)), cell_size=10).save("local.tif")
    in_feet = raster_layer(os.path.abspath("local.tif"), "local")
    in_feet.setCrs(QgsCoordinateReferenceSystem("EPSG:2229"))
    ends = {"START": "50,100 [EPSG:2229]", "GOAL": "150,100 [EPSG:2229]", "SETTINGS": "z_unit=ft"}
    assert run("plan", {"DEM": in_feet, "VEHICLE": "land"} | ends)["LENGTH_M"] == pytest.approx(30.48, rel=0.05)


def test_a_check_marks_each_breach_by_its_limit():
    straight = memory_layer("LineString?crs=EPSG:4326", ("LINESTRING(-118.15 34.25, -118.13 34.27)",))
    results = run("check", {"DEM": DEM, "VEHICLE": "tank", "ROUTE": straight})
    expected = switchback.Planner(DEM, "tank").check([START[::-1], GOAL[::-1]]).breaches
    found = [(it["limit"], it["value"], it.geometry().constGet().x()) for it in results["OUTPUT"].getFeatures()]
    assert found == [(it.limit, it.value, it.at[0]) for it in expected] != []
    assert results["KEEPS_LIMITS"] is False
    assert {it.value() for it in results["OUTPUT"].renderer().categories()} == {it.limit for it in expected}

    planned = run("plan", TRIP | {"VEHICLE": "helicopter"})["OUTPUT"]
    results = run("check", {"DEM": DEM, "VEHICLE": "helicopter", "ROUTE": planned})
    assert (results["KEEPS_LIMITS"], results["OUTPUT"].featureCount()) == (True, 0)


@pytest.mark.parametrize(
    ("parameters", "words"),
    [
        ({"MAX_CLIMB": "steep"}, "max_climb"),
        ({"SETTINGS": "margin 20"}, "NAME=VALUE"),
        ({"SETTINGS": "margn=20"}, "margn is not a setting"),
        ({"SETTINGS": "max-climb=20", "MAX_CLIMB": "10"}, "also given above"),
        ({"SETTINGS": "max_slope=1; explain=False"}, "no route"),
        ({"AVOID": "missing.gpkg"}, "missing.gpkg"),
        ({"COST": "missing.tif"}, "missing.tif"),
    ],
)
def test_a_mistake_stops_the_tool_with_its_cause(parameters, words):
    with pytest.raises(QgsProcessingException, match=words):
        run("plan", TRIP | {"VEHICLE": "hiker"} | parameters)


def test_a_warning_reaches_the_log():
    log = Log()
    far_away = memory_layer("Polygon?crs=EPSG:4326", ("POLYGON((8 47, 9 47, 9 48, 8 47))",))
    run("plan", TRIP | {"VEHICLE": "helicopter", "AVOID": far_away}, log)
    assert ["outside the DEM" in warning for warning in log.warnings] == [True]


def test_a_task_in_the_background_shows_progress_and_is_cancelled():
    switchback.Terrain(np.zeros((3000, 3000)), cell_size=10).save("wide.tif")
    parameters = {"DEM": os.path.abspath("wide.tif"), "START": "10,10", "GOAL": "29990,29990", "VEHICLE": "land"}
    parameters |= {"SETTINGS": "moves=48; weight=0", "OUTPUT": os.path.abspath("route.gpkg")}

    class Impatient(Log):
        def setProgressText(self, text):
            super().setProgressText(text)
            if text == "Searching":
                self.cancel()

    algorithm, context, log, loop, ended = tool("plan"), new_context(), Impatient(), QEventLoop(), []
    task = QgsProcessingAlgRunnerTask(algorithm, parameters, context, log)
    task.executed.connect(lambda _, results: (ended.append(results), loop.quit()))
    QgsApplication.taskManager().addTask(task)
    QTimer.singleShot(120_000, loop.quit)
    loop.exec()
    assert ended == [{}]
    assert log.stages[-1] == "Searching"
    assert 0 < log.progress() < 100
    assert not Path("route.gpkg").exists()


def test_the_vehicles_are_the_packages_presets():
    from switchback._settings import SETTINGS

    presets = SETTINGS["vehicle"].help.split("preset: ")[1].split(", ")
    assert sorted(tool("plan").parameterDefinition("VEHICLE").options()) == sorted(presets)


def test_without_the_package_each_tool_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "switchback", None)
    for algorithm in QgsApplication.processingRegistry().providerById("switchback").algorithms():
        can_run, advice = algorithm.canExecute()
        assert not can_run
        assert "pip install" in advice


def test_qgis_itself_loads_the_plugin_and_plans(home):
    """Debian's `qgis_process` is a script that passes an option which the program does not know."""
    program = shutil.which("qgis_process.bin") or "qgis_process"
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    environment["PATH"] = "/usr/bin" + os.pathsep + environment["PATH"]
    subprocess.run([program, "plugins", "enable", "switchback_qgis"], env=environment, check=True)
    arguments = [f"{name}={value}" for name, value in (TRIP | {"VEHICLE": "hiker", "OUTPUT": "route.gpkg"}).items()]
    command = [program, "--json", "run", "switchback:plan", "--", *arguments]
    done = subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE)
    expected_m = switchback.plan(DEM, START, GOAL, vehicle="hiker").route.length_m
    assert json.loads(done.stdout)["results"]["LENGTH_M"] == pytest.approx(expected_m)
    assert QgsVectorLayer("route.gpkg").featureCount() == 1


def test_reach_gives_styled_costs_isochrones_and_catchments():
    sites = memory_layer("Point?crs=EPSG:4326", ("POINT(-118.15 34.25)",), ("POINT(-118.13 34.27)",))
    limits = {"MAX_COST": "1h", "LEVELS": "15min, 30min; 1h", "TOWARDS": True}
    results = run("reach", {"DEM": DEM, "VEHICLE": "hiker", "SITES": sites} | limits)
    expected = switchback.Planner(DEM, "hiker").reach(goal=[START, GOAL], max_cost="1h")
    np.testing.assert_allclose(cells(results["COSTS"]), expected.costs)
    assert results["COSTS"].renderer().classificationMax() == pytest.approx(3600, rel=0.01)

    isochrones = list(results["ISOCHRONES"].getFeatures())
    assert [it["cost"] for it in isochrones] == [3600, 1800, 900]
    assert isochrones[0]["area_m2"] == pytest.approx(expected.area_m2, rel=0.03)
    assert all(it.geometry().isGeosValid() for it in isochrones)
    assert isochrones[2].geometry().contains(QgsGeometry.fromWkt("POINT(-118.13 34.27)"))
    assert len({it.symbol().color().name() for it in results["ISOCHRONES"].renderer().categories()}) == 3

    second_site = QgsGeometry.fromWkt("POINT(-118.13 34.27)")
    assert [it["site"] for it in results["CATCHMENTS"].getFeatures() if it.geometry().contains(second_site)] == [2]


def test_levels_with_a_decimal_comma_are_refused():
    with pytest.raises(QgsProcessingException, match="decimals with a point"):
        run("reach", {"DEM": DEM, "VEHICLE": "hiker", "START": TRIP["START"], "LEVELS": "1,5h"})


def test_a_corridor_holds_the_best_route():
    results = run("corridor", TRIP | {"VEHICLE": "hiker", "WITHIN": 10})
    expected = switchback.Planner(DEM, "hiker").corridor(START, GOAL, within=10)
    assert results["BEST_COST"] == pytest.approx(expected.best.cost, rel=1e-4)
    np.testing.assert_allclose(cells(results["EXCESS"]), expected.excess_percent)
    [corridor] = results["OUTPUT"].getFeatures()
    assert all(corridor.geometry().contains(QgsPointXY(x, y)) for x, y, _ in expected.best.points)
    assert results["EXCESS"].renderer().classificationMax() == 10


def test_nothing_is_downloaded_unless_that_is_ticked(mirror):
    trip = {"START": "7.5,49.5 [EPSG:4326]", "GOAL": "7.53,49.52 [EPSG:4326]", "VEHICLE": "helicopter"}
    with pytest.raises(QgsProcessingException, match="tick the download"):
        run("plan", trip)
    assert mirror.requests == 0
    log = Log()
    [route] = run("plan", trip | {"DOWNLOAD": True}, log)["OUTPUT"].getFeatures()
    # The tile is at 1450 m there.
    assert route.geometry().vertexAt(0).z() == pytest.approx(1500)
    assert "COPERNICUS" in log.textLog()
