"""How the results look when they are added to the map."""

from collections.abc import Callable, Iterable
from itertools import cycle
from typing import Any, ClassVar

from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsColorRampShader,
    QgsFillSymbol,
    QgsGradientColorRamp,
    QgsGradientStop,
    QgsLineSymbol,
    QgsMarkerSymbol,
    QgsProcessingLayerPostProcessorInterface,
    QgsRasterShader,
    QgsRendererCategory,
    QgsSingleBandPseudoColorRenderer,
    QgsSingleSymbolRenderer,
)
from qgis.PyQt.QtGui import QColor

_ORANGE = "#f07818"
_DISTINCT_COLOURS = ("#d7191c", "#2c7bb6", "#fdae61", "#7b3294", "#1a9641", "#8c510a", "#f781bf", "#35c4c4")
_RAMP_COLOURS = ("#fde725", "#5ec962", "#21918c", "#3b528b", "#440154")
_SHARES_OF_RAMP = (0.0, 0.25, 0.5, 0.75, 1.0)
# The ground shows through.
_OPACITY = 0.65


class Styler(QgsProcessingLayerPostProcessorInterface):
    """Applies a style when its layer is loaded, which is after the tool has gone."""

    # QGIS holds only the C++ half of each, so the Python half is kept alive here.
    _alive: ClassVar[list["Styler"]] = []

    def __init__(self, style: Callable[[Any], None]) -> None:
        super().__init__()
        self._style = style
        self._alive.append(self)

    def postProcessLayer(self, layer: Any, context: Any, feedback: Any) -> None:
        self._style(layer)
        layer.triggerRepaint()


def route(layer: Any) -> None:
    """Orange on a white casing, which shows on any ground."""
    symbol = QgsLineSymbol.createSimple({"color": "white", "width": "1.4", "joinstyle": "round", "capstyle": "round"})
    inner = QgsLineSymbol.createSimple({"color": _ORANGE, "width": "0.8", "joinstyle": "round", "capstyle": "round"})
    symbol.appendSymbolLayer(inner.symbolLayer(0).clone())
    layer.setRenderer(QgsSingleSymbolRenderer(symbol))


def breaches(layer: Any) -> None:
    """A colour for each limit that is broken."""
    categories = []
    for limit, colour in zip(_values(layer, "limit"), cycle(_DISTINCT_COLOURS)):
        symbol = QgsMarkerSymbol.createSimple({"color": colour, "outline_color": "white", "size": "3.2"})
        categories.append(QgsRendererCategory(limit, symbol, limit))
    layer.setRenderer(QgsCategorizedSymbolRenderer("limit", categories))


def isochrones(layer: Any) -> None:
    """From yellow for the least cost to purple for the greatest."""
    names = [feature["name"] for feature in sorted(layer.getFeatures(), key=lambda feature: feature["cost"])]
    shares = (index / max(len(names) - 1, 1) for index in range(len(names)))
    _fill_by(layer, "name", zip(names, (_cost_ramp().color(share).name() for share in shares), strict=True))


def catchments(layer: Any) -> None:
    _fill_by(layer, "site", zip(_values(layer, "site"), cycle(_DISTINCT_COLOURS)))


def corridor(layer: Any) -> None:
    """Only an outline, since it lies over its own raster."""
    symbol = QgsFillSymbol.createSimple({"style": "no", "outline_color": _ORANGE, "outline_width": "0.5"})
    layer.setRenderer(QgsSingleSymbolRenderer(symbol))


def ramp(greatest: float, unit: str) -> Callable[[Any], None]:
    """The style of a raster whose values run from 0."""

    def style(layer: Any) -> None:
        colours = QgsColorRampShader(0, greatest, _cost_ramp())
        values = [(share * greatest, _cost_ramp().color(share)) for share in _SHARES_OF_RAMP]
        items = [QgsColorRampShader.ColorRampItem(value, colour, f"{value:,.1f} {unit}") for value, colour in values]
        colours.setColorRampItemList(items)
        shader = QgsRasterShader(0, greatest)
        shader.setRasterShaderFunction(colours)
        renderer = QgsSingleBandPseudoColorRenderer(layer.dataProvider(), 1, shader)
        renderer.setClassificationMin(0)
        renderer.setClassificationMax(greatest)
        renderer.setOpacity(_OPACITY)
        layer.setRenderer(renderer)

    return style


def _cost_ramp() -> Any:
    first, *between, last = map(QColor, _RAMP_COLOURS)
    stops = [QgsGradientStop(share, colour) for share, colour in zip(_SHARES_OF_RAMP[1:-1], between, strict=True)]
    return QgsGradientColorRamp(first, last, False, stops)


def _values(layer: Any, column: str) -> list[Any]:
    return sorted(layer.uniqueValues(layer.fields().indexOf(column)))


def _fill_by(layer: Any, column: str, colours: Iterable[tuple[Any, str]]) -> None:
    categories = []
    for value, colour in colours:
        symbol = QgsFillSymbol.createSimple({"color": colour, "outline_color": "#303030", "outline_width": "0.15"})
        categories.append(QgsRendererCategory(value, symbol, str(value)))
    layer.setRenderer(QgsCategorizedSymbolRenderer(column, categories))
    layer.setOpacity(_OPACITY)
