"""Plan a survey."""

from typing import Any

from qgis.core import (
    QgsProcessing,
    QgsProcessingOutputNumber,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterPoint,
    QgsProcessingParameterString,
    QgsWkbTypes,
)

from . import layers, package, styles
from .tool import AIRCRAFT, Run, Tool

_MISSION_TYPES = "QGroundControl mission (*.plan);;Mission Planner mission (*.waypoints);;DJI mission (*.kmz)"
# Each parameter is named for the package's argument, in capitals.
_PHOTOS = {
    "GSD": "Ground in a pixel (as 3cm)",
    "HEIGHT": "Or height above the ground (metres, or as 300ft)",
    "OVERLAP": "Overlap along and between lines (percent, as 75,70)",
    "WIDTH": "Width of a corridor along lines (metres)",
}


class PlanSurvey(Tool):
    NAME = "survey"
    TITLE = "Plan a survey"
    HELP = """Plans the flights that photograph polygons, or corridors along lines, following the terrain. There is a
    line for each sortie. If there are several, each has a mission file with its number. Read the log before you fly."""
    VEHICLES = AIRCRAFT

    def add_inputs(self) -> None:
        kinds = [QgsProcessing.SourceType.TypeVectorPolygon, QgsProcessing.SourceType.TypeVectorLine]
        self.addParameter(QgsProcessingParameterFeatureSource("SHAPE", "Areas or lines to photograph", kinds))
        self.addParameter(QgsProcessingParameterPoint("START", "Home"))
        self.addParameter(QgsProcessingParameterString("SENSOR", "Camera (m3e, phantom4pro, p1, mini4pro or a file)"))
        for name, title in _PHOTOS.items():
            self.addParameter(QgsProcessingParameterString(name, title, optional=True))

    def add_outputs(self) -> None:
        lines = QgsProcessing.SourceType.TypeVectorLine
        self.addParameter(QgsProcessingParameterFeatureSink("OUTPUT", "Sorties", lines))
        for name, title, types in (("FILE", "Missions", _MISSION_TYPES), ("BRIEF", "Brief", "HTML (*.html)")):
            self.addParameter(
                QgsProcessingParameterFileDestination(name, title, types, optional=True, createByDefault=False)
            )
        self.addOutput(QgsProcessingOutputNumber("SORTIES", "Number of sorties"))

    def work(self, run: Run) -> dict[str, Any]:
        options = run.settings_of(package.load().options.SurveyOptions)
        options |= {name.lower(): text for name in _PHOTOS if (text := run.text(name))}
        if (run.text("FILE") or "").lower().endswith(".kmz"):
            options.setdefault("autopilot", "dji")
        shape = layers.shapes(run.source("SHAPE"), run.dem_crs, run.context.transformContext())
        job = run.planner().survey(shape, run.place("START"), sensor=run.text("SENSOR"), **options)
        run.report(job)

        columns = {"sortie": float, "photos": float, "length_m": float, "time_s": float}
        sorties = (
            layers.feature(layers.line(route.points), [number, photos, route.length_m, route.figures["time_s"]])
            for number, (route, photos) in enumerate(zip(job.routes, job.survey["photos"], strict=True), 1)
        )
        return {
            **run.save("FILE", job),
            **run.save("BRIEF", job),
            **run.write("OUTPUT", columns, QgsWkbTypes.Type.LineStringZ, sorties, styles.route),
            "SORTIES": len(job.routes),
        }
