"""Plan a route."""

import os
from typing import Any

from qgis.core import (
    QgsProcessing,
    QgsProcessingOutputNumber,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterPoint,
    QgsWkbTypes,
)

from . import layers, package, styles
from .tool import Run, Tool

_MISSION_EXTENSIONS = (".plan", ".waypoints", ".kmz")
_FILE_TYPES = (
    "GPX (*.gpx);;KML (*.kml);;Profile (*.csv);;QGroundControl mission (*.plan);;"
    "Mission Planner mission (*.waypoints);;DJI mission (*.kmz)"
)


class PlanRoute(Tool):
    NAME = "plan"
    TITLE = "Plan a route"
    HELP = """Finds a short route that keeps the vehicle's limits along the whole of every leg. The line has altitudes,
    and the route's figures as its attributes. If the file is a mission, the route is planned from take-off to landing
    and the line is that flight; read the log before you fly it."""

    def add_inputs(self) -> None:
        self.addParameter(QgsProcessingParameterPoint("START", "Start"))
        self.addParameter(QgsProcessingParameterPoint("GOAL", "Goal"))
        kinds = [QgsProcessing.SourceType.TypeVectorPoint]
        self.addParameter(QgsProcessingParameterFeatureSource("VIA", "Places to pass, in order", kinds, optional=True))

    def add_outputs(self) -> None:
        self.addParameter(QgsProcessingParameterFeatureSink("OUTPUT", "Route", QgsProcessing.SourceType.TypeVectorLine))
        for name, title, types in (
            ("FILE", "File for a device", _FILE_TYPES),
            ("PICTURE", "Map and profile", "PNG (*.png);;Brief (*.html)"),
        ):
            self.addParameter(
                QgsProcessingParameterFileDestination(name, title, types, optional=True, createByDefault=False)
            )
        self.addOutput(QgsProcessingOutputNumber("LENGTH_M", "Length in metres"))

    def work(self, run: Run) -> dict[str, Any]:
        options = run.settings_of(package.load().options.MissionOptions)
        via = run.places("VIA")
        if via:
            options["via"] = via
        extension = os.path.splitext(run.text("FILE") or "")[1].lower()
        if extension == ".kmz":
            options.setdefault("autopilot", "dji")
        planner = run.planner()
        is_mission = extension in _MISSION_EXTENSIONS or "autopilot" in options or "altitude" in options
        find = planner.plan_mission if is_mission else planner.plan
        plan = find(run.place("START"), run.place("GOAL"), **options)
        run.report(plan)

        figures = {name: value for name, value in plan.route.figures.items() if isinstance(value, int | float | None)}
        columns = {"vehicle": str} | dict.fromkeys(figures, float)
        route = layers.feature(layers.line(plan.route.points), [plan.details["vehicle"], *figures.values()])
        return {
            **run.save("FILE", plan),
            **run.save("PICTURE", plan),
            **run.write("OUTPUT", columns, QgsWkbTypes.Type.LineStringZ, [route], styles.route),
            "LENGTH_M": plan.route.length_m,
        }
