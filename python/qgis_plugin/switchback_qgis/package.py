"""Finds the `switchback` package. The tools are listed without it, so that they can say how to get it."""

import importlib
import site
import sys
from typing import Any

from qgis.core import QgsProcessingException

_LEAST_PYTHON = (3, 10)


def load() -> Any:
    if sys.version_info < _LEAST_PYTHON:
        raise QgsProcessingException(
            f"Switchback needs Python {_dotted(_LEAST_PYTHON)} or later, and this QGIS has "
            f"{_dotted(sys.version_info)}. Install a QGIS with a newer Python, such as QGIS 4 or conda-forge's."
        )
    try:
        package = importlib.import_module("switchback")
    except ImportError as cause:
        raise QgsProcessingException(_advice(str(cause))) from cause
    if not hasattr(package, "Planner"):
        raise QgsProcessingException(_advice(f"{package!r} is something else of that name"))
    return package


def trouble() -> str:
    """Why the package cannot be used, or nothing."""
    try:
        load()
    except QgsProcessingException as error:
        return str(error)
    return ""


def _dotted(version: Any) -> str:
    return f"{version[0]}.{version[1]}"


def _advice(cause: str) -> str:
    version = _dotted(sys.version_info)
    # QGIS's own numpy must not be replaced, so pip is told to leave the dependencies alone.
    command = f'python3 -m pip install --no-deps --upgrade --target "{site.getusersitepackages()}" ./python'
    return (
        f"Switchback's Python package cannot be imported by QGIS's Python {version} ({cause}). "
        f"With Rust installed, run this in Switchback's source folder and restart QGIS:\n\n{command}\n\n"
        "If you have the package as a .whl file, name that in place of ./python; it needs no Rust. "
        "On Windows, use the OSGeo4W shell."
    )
