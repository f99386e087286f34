"""The plugin, which only registers the provider."""

from typing import Any

from qgis.core import QgsApplication, QgsProcessingProvider

from . import package
from .check import CheckRoute
from .corridor import FindCorridor
from .plan import PlanRoute
from .reach import ReachAndIsochrones
from .survey import PlanSurvey


class Provider(QgsProcessingProvider):
    def id(self) -> str:
        return "switchback"

    def name(self) -> str:
        return "Switchback"

    def warningMessage(self) -> str:
        return package.trouble()

    def loadAlgorithms(self) -> None:
        for tool in (PlanRoute, PlanSurvey, ReachAndIsochrones, FindCorridor, CheckRoute):
            self.addAlgorithm(tool())


class Plugin:
    def __init__(self, iface: Any) -> None:
        self._iface = iface
        self._provider = Provider()

    def initProcessing(self) -> None:
        QgsApplication.processingRegistry().addProvider(self._provider)

    def initGui(self) -> None:
        self.initProcessing()
        if trouble := package.trouble():
            self._iface.messageBar().pushWarning("Switchback", trouble)

    def unload(self) -> None:
        QgsApplication.processingRegistry().removeProvider(self._provider)
