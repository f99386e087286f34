"""What the tools share: the DEM, the vehicle and the ground; progress, cancelling and errors."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from qgis.core import (
    QgsFeatureSink,
    QgsProcessing,
    QgsProcessingAlgorithm,
    QgsProcessingException,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterEnum,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterFile,
    QgsProcessingParameterRasterLayer,
    QgsProcessingParameterString,
)

from . import layers, package
from .styles import Styler

LAND_VEHICLES = ("hiker", "offroad", "tank", "truck", "rover", "land")
AIRCRAFT = ("multirotor", "helicopter", "fixed-wing", "air", "vtol")
VEHICLES = (*LAND_VEHICLES, "road", *AIRCRAFT)

# Each parameter is named for the package's argument, in capitals.
_LAND_LIMITS = {
    "MAX_CLIMB": "Steepest climb (degrees, or as 10%)",
    "MAX_DESCENT": "Steepest descent (degrees, or as 10%)",
    "MAX_SIDE_SLOPE": "Steepest side slope on land (degrees)",
}
_AIR_LIMITS = {
    "CLEARANCE": "Least height above the ground (metres, or as 100ft)",
    "MAX_AGL": "Greatest height above the ground (metres, or as 400ft)",
}
_SHAPES = {
    "AVOID": ("Areas to keep out of", QgsProcessing.SourceType.TypeVectorAnyGeometry),
    "BARRIERS": ("Lines not to cross", QgsProcessing.SourceType.TypeVectorLine),
    "KEEP_WITHIN": ("Areas to stay inside", QgsProcessing.SourceType.TypeVectorPolygon),
    "ROADS": ("Roads to follow", QgsProcessing.SourceType.TypeVectorLine),
}
_RASTERS = {
    "MASK": "Mask, whose cells that are not 0 are closed",
    "COST": "Cost factors",
    "LAND_COVER": "Land cover (give its classes in the other settings)",
}
_SETTING = re.compile(r"-{0,2}([A-Za-z][\w-]*)\s*[=:]\s*(\S.*)")
_SWITCHES = {"true": True, "false": False}
_HELP = """
<p>A limit that is left empty is the vehicle's own, and <i>none</i> lifts it. <b>Other settings</b> takes any argument
of the Python package, one a line or parted by semicolons, as in <i>minimize=time; margin=20; smooth=false</i>.</p>
"""
# A search cannot tell how much of it is left, so the bar moves by stages.
_PERCENT_WHEN_READ = 20
_PERCENT_WHEN_FOUND = 80


class _Cancelled(Exception):
    pass


class Tool(QgsProcessingAlgorithm):
    """A subclass gives its words, adds its own parameters, and does its work in `work`."""

    NAME: str
    TITLE: str
    HELP: str
    VEHICLES: tuple[str, ...] = VEHICLES

    def add_inputs(self) -> None:
        raise NotImplementedError

    def add_outputs(self) -> None:
        raise NotImplementedError

    def work(self, run: Run) -> dict[str, Any]:
        raise NotImplementedError

    def name(self) -> str:
        return self.NAME

    def displayName(self) -> str:
        return self.TITLE

    def shortHelpString(self) -> str:
        return f"<p>{self.HELP}</p>{_HELP}".replace("\n", " ")

    def createInstance(self) -> Tool:
        return type(self)()

    def canExecute(self) -> tuple[bool, str]:
        trouble = package.trouble()
        return not trouble, trouble

    def initAlgorithm(self, config: Any = None) -> None:
        self.addParameter(QgsProcessingParameterRasterLayer("DEM", "Elevation", optional=True))
        title = "Or download the Copernicus DEM (30 m, with trees and buildings)"
        self.addParameter(QgsProcessingParameterBoolean("DOWNLOAD", title, defaultValue=False))
        self.add_inputs()
        vehicles = list(self.VEHICLES)
        self.addParameter(
            QgsProcessingParameterEnum("VEHICLE", "Vehicle", vehicles, defaultValue=vehicles[0], usesStaticStrings=True)
        )
        limits = _LAND_LIMITS | (_AIR_LIMITS if "air" in vehicles else {})
        for name, title in limits.items():
            self.addParameter(QgsProcessingParameterString(name, title, optional=True))
        for name, (title, kind) in _SHAPES.items():
            parameter = QgsProcessingParameterFeatureSource(name, title, [kind], optional=True)
            if name == "AVOID":
                self.addParameter(parameter)
            else:
                self.add_advanced(parameter)
        for name, title in _RASTERS.items():
            self.add_advanced(QgsProcessingParameterRasterLayer(name, title, optional=True))
        title = "Vehicle file, in place of the preset"
        self.add_advanced(QgsProcessingParameterFile("VEHICLE_FILE", title, extension="toml", optional=True))
        self.add_advanced(QgsProcessingParameterString("SETTINGS", "Other settings", multiLine=True, optional=True))
        self.add_outputs()

    def add_advanced(self, parameter: Any) -> None:
        parameter.setFlags(parameter.flags() | QgsProcessingParameterDefinition.Flag.FlagAdvanced)
        self.addParameter(parameter)

    def prepareAlgorithm(self, parameters: dict[str, Any], context: Any, feedback: Any) -> bool:
        """Runs on the main thread, where the layers live."""
        self.rasters = {}
        for name in ("DEM", *_RASTERS):
            layer = self.parameterAsRasterLayer(parameters, name, context)
            if layer is not None:
                self.rasters[name] = layers.Raster(layer)
            elif parameters.get(name):
                raise QgsProcessingException(self.invalidRasterError(parameters, name))
        if ("DEM" in self.rasters) == self.parameterAsBoolean(parameters, "DOWNLOAD", context):
            raise QgsProcessingException("Either choose an elevation layer or tick the download")
        return True

    def processAlgorithm(self, parameters: dict[str, Any], context: Any, feedback: Any) -> dict[str, Any]:
        switchback = package.load()
        run = Run(self, parameters, context, feedback)
        try:
            with switchback.watch(run.watch, warn=feedback.pushWarning):
                results = self.work(run)
        except _Cancelled:
            return {}
        except switchback.SwitchbackError as error:
            raise QgsProcessingException(str(error)) from error
        feedback.setProgress(100)
        return results


class Run:
    """One run of a tool: its parameters as Python values, and its outputs."""

    def __init__(self, tool: Tool, parameters: dict[str, Any], context: Any, feedback: Any) -> None:
        self.tool = tool
        self.parameters = parameters
        self.context = context
        self.feedback = feedback
        self._doing = ""
        self._settings = parse_settings(self.text("SETTINGS") or "")

    def watch(self, doing: str) -> None:
        if self.feedback.isCanceled():
            raise _Cancelled
        # Each text is also a line of the log, so a count that ticks up is left out.
        stage = doing.partition(":")[0]
        if stage != self._doing:
            self._doing = stage
            self.feedback.setProgressText(stage.capitalize())

    def text(self, name: str) -> str | None:
        if self.tool.parameterDefinition(name) is None:
            return None
        return str(self.tool.parameterAsString(self.parameters, name, self.context)).strip() or None

    def place(self, name: str) -> Any:
        """In the DEM's own coordinates, so that the place is where QGIS draws it, by its datum shift."""
        if self.text(name) is None:
            return None
        point = self.tool.parameterAsPoint(self.parameters, name, self.context, self.dem_crs)
        return package.load().XY(point.x(), point.y())

    def places(self, name: str) -> list[Any]:
        """The points of a layer, in the order of its features."""
        source = self.source(name)
        if source is None:
            return []
        return [package.load().XY(*xy) for xy in layers.points(source, self.dem_crs, self.context.transformContext())]

    def source(self, name: str) -> Any:
        source = self.tool.parameterAsSource(self.parameters, name, self.context)
        if source is None and self.parameters.get(name):
            raise QgsProcessingException(self.tool.invalidSourceError(self.parameters, name))
        return source

    @property
    def dem_crs(self) -> Any:
        dem = self.tool.rasters.get("DEM")
        return dem.crs if dem else layers.WGS84

    def settings_of(self, options: Any) -> dict[str, Any]:
        """Takes out those of the other settings that one of the package's typed dictionaries lists."""
        return {name: self._settings.pop(name) for name in options.__annotations__ if name in self._settings}

    def planner(self) -> Any:
        """Is asked for after any settings of the tool's own have been taken."""
        switchback = package.load()
        self.watch("reading the layers")
        of_terrain = self.settings_of(switchback.options.TerrainOptions)
        if "crs" in of_terrain or "cell_size" in of_terrain:
            raise QgsProcessingException("Other settings: the DEM's place comes from its layer. Set the CRS there")
        options = self.settings_of(switchback.options.PlannerOptions)
        if self._settings:
            raise QgsProcessingException(f"Other settings: {next(iter(self._settings))} is not a setting of this tool")
        for name, value in self._ground_and_limits().items():
            if name in options:
                raise QgsProcessingException(f"Other settings: {name} is also given above. Drop one of the two")
            options[name] = value
        dem = self.tool.rasters.get("DEM")
        terrain = switchback.Terrain(dem.path() if dem else "auto", **of_terrain)
        planner = switchback.Planner(terrain, self.text("VEHICLE_FILE") or self.text("VEHICLE"), **options)
        self.feedback.setProgress(_PERCENT_WHEN_READ)
        return planner

    def _ground_and_limits(self) -> dict[str, Any]:
        given: dict[str, Any] = {name: self.text(name) for name in (*_LAND_LIMITS, *_AIR_LIMITS)}
        for name in _SHAPES:
            source = self.source(name)
            given[name] = (
                None if source is None else layers.shapes(source, self.dem_crs, self.context.transformContext())
            )
        given |= {name: raster.path() for name, raster in self.tool.rasters.items() if name in _RASTERS}
        obstacles = (given.pop(name, None) for name in ("AVOID", "BARRIERS", "MASK"))
        given["AVOID"] = [layer for layer in obstacles if layer is not None] or None
        return {name.lower(): value for name, value in given.items() if value is not None}

    def report(self, result: Any) -> None:
        """Logs a result's summary. Its warnings are in the log already."""
        self.feedback.setProgress(_PERCENT_WHEN_FOUND)
        notes = (it["text"] for it in result.details.get("notices", ()) if it["level"] == "note")
        self.feedback.pushConsoleInfo("\n".join([result.summary, *notes]))

    def save(self, name: str, result: Any) -> dict[str, str]:
        """Writes the file of a parameter, if one is asked for."""
        path = self.tool.parameterAsFileOutput(self.parameters, name, self.context)
        if not path:
            return {}
        for note in result.save(path):
            if note not in result.notes:
                self.feedback.pushInfo(note)
        return {name: path}

    def save_raster(self, name: str, result: Any, style: Callable[[Any], None]) -> dict[str, str]:
        path = self.tool.parameterAsOutputLayer(self.parameters, name, self.context)
        if not path:
            return {}
        result.save(path)
        self.style(path, style)
        return {name: path}

    def write(
        self,
        name: str,
        columns: Mapping[str, type],
        geometry_type: Any,
        features: Iterable[Any],
        style: Callable[[Any], None],
    ) -> dict[str, str]:
        """Fills the vector layer of a parameter, in the DEM's coordinates."""
        sink, destination = self.tool.parameterAsSink(
            self.parameters, name, self.context, layers.fields(columns), geometry_type, self.dem_crs
        )
        if sink is None:
            if self.parameters.get(name):
                raise QgsProcessingException(self.tool.invalidSinkError(self.parameters, name))
            return {}
        if not sink.addFeatures(list(features), QgsFeatureSink.Flag.FastInsert):
            raise QgsProcessingException(f"{destination} cannot be written: {sink.lastError()}")
        self.style(destination, style)
        return {name: destination}

    def style(self, destination: str, style: Callable[[Any], None]) -> None:
        if self.context.willLoadLayerOnCompletion(destination):
            self.context.layerToLoadOnCompletionDetails(destination).setPostProcessor(Styler(style))


def parse_settings(text: str) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for line in filter(None, map(str.strip, re.split(r"[;\r\n]", text))):
        setting = _SETTING.fullmatch(line)
        if setting is None:
            raise QgsProcessingException(f"Other settings: {line!r} is not NAME=VALUE, as in margin=20")
        name = setting[1].lower().replace("-", "_")
        if name in settings:
            raise QgsProcessingException(f"Other settings: {name} is given twice. Drop one of the two")
        value = setting[2].strip("\"'")
        settings[name] = _SWITCHES.get(value.lower(), value)
    return settings
