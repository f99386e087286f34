"""Reach and isochrones."""

from __future__ import annotations

from typing import Any

from qgis.core import (
    QgsProcessing,
    QgsProcessingException,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterPoint,
    QgsProcessingParameterRasterDestination,
    QgsProcessingParameterString,
    QgsWkbTypes,
)

from . import layers, styles
from .tool import LAND_VEHICLES, Run, Tool


class ReachAndIsochrones(Tool):
    NAME = "reach"
    TITLE = "Reach and isochrones"
    HELP = """Maps the least cost from one or more sites to everywhere, or from everywhere to them, for a vehicle on the
    ground. A cost is in seconds, metres or joules, by what the vehicle minimises: time for a hiker, and distance for
    the others unless the other settings say <i>minimize=time</i>. Each isochrone holds all the ground within its cost.
    A catchment is the ground for which one site is the cheapest; sites are numbered from 1."""
    VEHICLES = LAND_VEHICLES

    def add_inputs(self) -> None:
        points = [QgsProcessing.SourceType.TypeVectorPoint]
        for parameter in (
            QgsProcessingParameterPoint("START", "Site", optional=True),
            QgsProcessingParameterFeatureSource("SITES", "Or a layer of sites", points, optional=True),
            QgsProcessingParameterBoolean("TOWARDS", "Travel is towards the sites", defaultValue=False),
            QgsProcessingParameterString("MAX_COST", "Go no further than (as 2h or 5km)", optional=True),
            QgsProcessingParameterString("LEVELS", "Costs of the isochrones (as 30min,1h,2h)", optional=True),
        ):
            self.addParameter(parameter)

    def add_outputs(self) -> None:
        polygons = QgsProcessing.SourceType.TypeVectorPolygon
        for parameter in (
            QgsProcessingParameterRasterDestination("COSTS", "Costs", optional=True),
            QgsProcessingParameterFeatureSink("ISOCHRONES", "Isochrones", polygons, optional=True),
            QgsProcessingParameterFeatureSink("CATCHMENTS", "Catchments", polygons, None, True, createByDefault=False),
        ):
            self.addParameter(parameter)

    def work(self, run: Run) -> dict[str, Any]:
        start = run.place("START")
        sites = ([] if start is None else [start]) + run.places("SITES")
        if not sites:
            raise QgsProcessingException("Give a site, or a layer with at least one")
        levels = _levels(run.text("LEVELS"))
        end = "goal" if self.parameterAsBoolean(run.parameters, "TOWARDS", run.context) else "start"
        reach = run.planner().reach(**{end: sites}, max_cost=run.text("MAX_COST"))
        run.report(reach)

        results: dict[str, Any] = {}
        if run.parameters.get("ISOCHRONES"):
            # The largest first, so that the others are drawn over it.
            regions = sorted(reach.isochrones(levels), key=lambda region: -region.cost)
            columns = {"name": str, "cost": float, "unit": str, "area_m2": float}
            features = [layers.area(it, [it.name, it.cost, reach.unit, it.area_m2]) for it in regions]
            results |= run.write("ISOCHRONES", columns, QgsWkbTypes.Type.MultiPolygon, features, styles.isochrones)
        if run.parameters.get("CATCHMENTS"):
            columns = {"site": int, "area_m2": float}
            features = [layers.area(it, [number, it.area_m2]) for number, it in enumerate(reach.catchments(), 1)]
            results |= run.write("CATCHMENTS", columns, QgsWkbTypes.Type.MultiPolygon, features, styles.catchments)
        return results | run.save_raster("COSTS", reach, styles.ramp(reach.details["greatest_cost"], reach.unit))


def _levels(text: str | None) -> list[str] | None:
    if text is None:
        return None
    levels = [level.strip() for level in text.replace(";", ",").split(",") if level.strip()]
    if len({level[-1].isalpha() for level in levels}) > 1:
        raise QgsProcessingException("Give each cost its unit, as in 1h,2h, and write decimals with a point")
    return levels
