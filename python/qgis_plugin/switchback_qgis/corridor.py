"""Corridor."""

from typing import Any

from qgis.core import (
    QgsProcessing,
    QgsProcessingOutputNumber,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterNumber,
    QgsProcessingParameterPoint,
    QgsProcessingParameterRasterDestination,
    QgsWkbTypes,
)

from . import layers, styles
from .tool import LAND_VEHICLES, Run, Tool


class FindCorridor(Tool):
    NAME = "corridor"
    TITLE = "Corridor"
    HELP = """Finds all the ground on routes that are nearly as good as the best, for a vehicle on the ground. The
    raster says by how many percent the cheapest route through each cell is dearer than the best."""
    VEHICLES = LAND_VEHICLES

    def add_inputs(self) -> None:
        self.addParameter(QgsProcessingParameterPoint("START", "Start"))
        self.addParameter(QgsProcessingParameterPoint("GOAL", "Goal"))
        number = QgsProcessingParameterNumber.Type.Double
        self.addParameter(QgsProcessingParameterNumber("WITHIN", "Percent over the best", number, 5, minValue=0))

    def add_outputs(self) -> None:
        self.addParameter(QgsProcessingParameterRasterDestination("EXCESS", "Percent over the best", optional=True))
        self.addParameter(
            QgsProcessingParameterFeatureSink("OUTPUT", "Corridor", QgsProcessing.SourceType.TypeVectorPolygon)
        )
        self.addOutput(QgsProcessingOutputNumber("BEST_COST", "The least cost"))

    def work(self, run: Run) -> dict[str, Any]:
        within = self.parameterAsDouble(run.parameters, "WITHIN", run.context)
        corridor = run.planner().corridor(run.place("START"), run.place("GOAL"), within=within)
        run.report(corridor)

        best_cost = corridor.details["best_cost"]
        columns = {"percent": float, "best_cost": float, "unit": str, "area_m2": float}
        area = layers.area(corridor.region, [within, best_cost, corridor.unit, corridor.area_m2])
        return {
            **run.save_raster("EXCESS", corridor, styles.ramp(within, "%")),
            **run.write("OUTPUT", columns, QgsWkbTypes.Type.MultiPolygon, [area], styles.corridor),
            "BEST_COST": best_cost,
        }
