"""Switchback's tools for the QGIS Processing toolbox."""

from typing import Any


def classFactory(iface: Any) -> Any:
    """QGIS loads the plugin by this name. Outside the desktop program `iface` is None."""
    from .provider import Plugin

    return Plugin(iface)
