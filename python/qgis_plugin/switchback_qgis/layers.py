"""Between QGIS's layers and what the package takes and gives."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsFeature,
    QgsField,
    QgsFields,
    QgsGeometry,
    QgsJsonUtils,
    QgsLineString,
    QgsMultiPolygon,
    QgsPolygon,
    QgsProcessingException,
    QgsProcessingUtils,
    QgsRasterFileWriter,
    QgsRasterPipe,
)
from qgis.PyQt.QtCore import QMetaType, QVariant

WGS84 = QgsCoordinateReferenceSystem("EPSG:4326")
# Rasters that the package reads in place, and only where the search goes.
_READ_IN_PLACE = (".tif", ".tiff", ".hgt", ".asc", ".dem", ".dt0", ".dt1", ".dt2", ".bil", ".flt")
# Fields take QMetaType from QGIS 3.38 on, and Qt 6 has no QVariant.Type.
if Qgis.QGIS_VERSION_INT >= 33800:
    _FIELD_TYPES = {str: QMetaType.Type.QString, int: QMetaType.Type.Int, float: QMetaType.Type.Double}
else:
    _FIELD_TYPES = {str: QVariant.Type.String, int: QVariant.Type.Int, float: QVariant.Type.Double}


def crs_text(crs: Any) -> str:
    code = str(crs.authid())
    return code if code.startswith("EPSG:") else str(crs.toWkt(QgsCoordinateReferenceSystem.WktVariant.WKT1_GDAL))


class Raster:
    """A raster layer. It is made on QGIS's main thread, where the layer lives, and may be used on any."""

    def __init__(self, layer: Any) -> None:
        provider = layer.dataProvider()
        self.crs = layer.crs()
        self._source = str(layer.source())
        self._name = str(layer.name())
        self._provider = provider.clone()
        self._provider.moveToThread(None)
        is_plain_file = os.path.isfile(self._source) and self._source.lower().endswith(_READ_IN_PLACE)
        is_as_stored = layer.crs() == provider.crs() and not provider.userNoDataValues(1)
        self._is_read_in_place = is_plain_file and is_as_stored

    def path(self) -> str:
        """Its own file, or a GeoTIFF of it as QGIS sees it, with any CRS and no-data values that were set there."""
        if self._is_read_in_place:
            return self._source
        provider = self._provider
        if provider.xSize() == 0:
            raise QgsProcessingException(f"{self._name} has no cells of its own. Export it as a GeoTIFF first")
        path = str(QgsProcessingUtils.generateTempFilename("raster.tif"))
        pipe = QgsRasterPipe()
        pipe.set(provider.clone())
        error = QgsRasterFileWriter(path).writeRaster(
            pipe, provider.xSize(), provider.ySize(), provider.extent(), self.crs
        )
        if error != QgsRasterFileWriter.WriterError.NoError:
            raise QgsProcessingException(f"{self._name} cannot be copied to {path}. Export it as a GeoTIFF first")
        return path


def _geometries(source: Any, crs: Any, transform_context: Any) -> Iterator[tuple[Any, Any]]:
    """Each feature that has a geometry, and that geometry in `crs` with its curves made of straight pieces."""
    if crs.isValid() and not source.sourceCrs().isValid():
        raise QgsProcessingException(f"{source.sourceName()} has no CRS. Set one in the layer's properties")
    for feature in source.getFeatures():
        geometry = feature.geometry()
        if not geometry.isEmpty():
            geometry.convertToStraightSegment()
            geometry.transform(QgsCoordinateTransform(source.sourceCrs(), crs, transform_context))
            yield feature, geometry


def points(source: Any, crs: Any, transform_context: Any) -> list[tuple[float, float]]:
    geometries = _geometries(source, crs, transform_context)
    return [(vertex.x(), vertex.y()) for _, geometry in geometries for vertex in geometry.vertices()]


def shapes(source: Any, dem_crs: Any, transform_context: Any) -> dict[str, Any]:
    """A feature source as GeoJSON, with its selection and its unsaved edits.

    It stays in its own CRS, where its sides are straight.
    """
    crs = source.sourceCrs() if source.sourceCrs().isValid() else dem_crs
    features = [
        {
            "type": "Feature",
            "properties": json.loads(QgsJsonUtils.exportAttributes(feature)),
            "geometry": json.loads(geometry.asJson()),
        }
        for feature, geometry in _geometries(source, crs, transform_context)
    ]
    named = {"type": "name", "properties": {"name": crs_text(crs)}} if crs.isValid() else None
    return {"type": "FeatureCollection", "features": features, "crs": named}


def routes(source: Any, crs: Any, transform_context: Any) -> list[tuple[int, list[list[float]]]]:
    """Each part of each line, by its feature's id. An altitude that it lacks is NaN."""
    return [
        (feature.id(), [[vertex.x(), vertex.y(), vertex.z()] for vertex in part.vertices()])
        for feature, geometry in _geometries(source, crs, transform_context)
        for part in geometry.constParts()
    ]


def fields(kinds: Mapping[str, type]) -> Any:
    made = QgsFields()
    for name, kind in kinds.items():
        made.append(QgsField(name, _FIELD_TYPES[kind]))
    return made


def feature(geometry: Any, attributes: Iterable[Any]) -> Any:
    made = QgsFeature()
    made.setGeometry(geometry)
    made.setAttributes(list(attributes))
    return made


def line(points: Any) -> Any:
    """From a route's N x 3 array."""
    return QgsGeometry(QgsLineString(*points.T.tolist()))


def area(region: Any, attributes: Iterable[Any]) -> Any:
    """A feature from one of the package's regions."""
    parts = QgsMultiPolygon()
    for outline, *holes in region.polygons:
        polygon = QgsPolygon()
        polygon.setExteriorRing(QgsLineString(*outline.T.tolist()))
        for hole in holes:
            polygon.addInteriorRing(QgsLineString(*hole.T.tolist()))
        parts.addGeometry(polygon)
    return feature(QgsGeometry(parts), attributes)
