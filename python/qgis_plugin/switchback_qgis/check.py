"""Check a route."""

from __future__ import annotations

from typing import Any

from qgis.core import (
    QgsGeometry,
    QgsPoint,
    QgsProcessing,
    QgsProcessingException,
    QgsProcessingOutputBoolean,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterFile,
    QgsWkbTypes,
)

from . import layers, styles
from .tool import Run, Tool

_COLUMNS = {"limit": str, "allowed": float, "value": float, "place": str, "feature_id": int}


class CheckRoute(Tool):
    NAME = "check"
    TITLE = "Check a route"
    HELP = """Marks each place where the lines of a layer, or a track or a mission in a file, break the vehicle's
    limits. A line for an aircraft or a road to be built needs altitudes above sea level as its Z. A mission is followed
    as its autopilot flies it."""

    def add_inputs(self) -> None:
        kinds = [QgsProcessing.SourceType.TypeVectorLine]
        self.addParameter(QgsProcessingParameterFeatureSource("ROUTE", "Lines to check", kinds, optional=True))
        self.addParameter(QgsProcessingParameterFile("ROUTE_FILE", "Or a track's or a mission's file", optional=True))

    def add_outputs(self) -> None:
        self.addParameter(
            QgsProcessingParameterFeatureSink("OUTPUT", "Breaches", QgsProcessing.SourceType.TypeVectorPoint)
        )
        self.addOutput(QgsProcessingOutputBoolean("KEEPS_LIMITS", "All was checked, and keeps every limit"))

    def work(self, run: Run) -> dict[str, Any]:
        routes = _routes(run)
        planner = run.planner()
        features = []
        keeps_limits = True
        for feature_id, route in routes:
            run.watch("checking")
            report = planner.check(route)
            run.report(report)
            keeps_limits &= bool(report)
            for words in report.unchecked:
                run.feedback.pushWarning(words)
            for breach in report.breaches:
                attributes = [breach.limit, breach.allowed, breach.value, breach.where, feature_id]
                features.append(layers.feature(QgsGeometry(QgsPoint(*breach.at)), attributes))
        written = run.write("OUTPUT", _COLUMNS, QgsWkbTypes.Type.PointZ, features, styles.breaches)
        return {**written, "KEEPS_LIMITS": keeps_limits}


def _routes(run: Run) -> list[tuple[int | None, Any]]:
    source = run.source("ROUTE")
    path = run.text("ROUTE_FILE")
    if (source is None) == (path is None):
        raise QgsProcessingException("Give either a layer of lines or a file to check")
    if source is None:
        return [(None, path)]
    routes = layers.routes(source, run.dem_crs, run.context.transformContext())
    if not routes:
        raise QgsProcessingException(f"{source.sourceName()} has no line to check")
    return list(routes)
