"""How the results look when they are added to the map."""

from collections.abc import Callable
from typing import Any, ClassVar

from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsLineSymbol,
    QgsMarkerSymbol,
    QgsProcessingLayerPostProcessorInterface,
    QgsRendererCategory,
    QgsSingleSymbolRenderer,
)

_ORANGE = "#f07818"
_BREACH_COLOURS = ("#d7191c", "#7b3294", "#fdae61", "#2c7bb6", "#1a9641", "#000000")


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
    for index, limit in enumerate(sorted(layer.uniqueValues(layer.fields().indexOf("limit")))):
        colour = _BREACH_COLOURS[index % len(_BREACH_COLOURS)]
        symbol = QgsMarkerSymbol.createSimple({"color": colour, "outline_color": "white", "size": "3.2"})
        categories.append(QgsRendererCategory(limit, symbol, limit))
    layer.setRenderer(QgsCategorizedSymbolRenderer("limit", categories))
