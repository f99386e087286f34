"""Small stand-ins for the user's own files that the manual's commands name."""

from pathlib import Path

import geopandas
import numpy as np
import rasterio
from affine import Affine
from shapely import LineString

# The south-west corners of the Copernicus tiles that the manual's places need.
_SQUARES = [(46, -123), (46, -122), (34, -119), (47, 8)]
_TILE_CELLS = 120
_SWISS_CELLS = Affine(0.0005, 0, 7.99, 0, -0.0005, 47.05)


def _geotiff(values, transform):
    rows, columns = values.shape
    with rasterio.MemoryFile() as file:
        shape = {"width": columns, "height": rows, "count": 1, "dtype": values.dtype}
        with file.open(driver="GTiff", crs="EPSG:4326", transform=transform, **shape) as raster:
            raster.write(values, 1)
        return file.read()


def _slope(rows, columns):
    return np.fromfunction(lambda row, column: 500 + (row + column) / 4, (rows, columns), dtype="float32")


def files_on_the_mirror():
    files = {"/survey/dem.tif": _geotiff(_slope(100, 140), _SWISS_CELLS)}
    cell_deg = 1 / _TILE_CELLS
    for lat, lon in _SQUARES:
        name = f"Copernicus_DSM_COG_10_N{lat:02}_00_{'W' if lon < 0 else 'E'}{abs(lon):03}_00_DEM"
        transform = Affine(cell_deg, 0, lon - cell_deg / 2, 0, -cell_deg, lat + 1 + cell_deg / 2)
        files[f"/copernicus-dem-30m/{name}/{name}.tif"] = _geotiff(_slope(_TILE_CELLS, _TILE_CELLS), transform)
    return files


def _open_street_map(name):
    for layer, key, value, points in (
        ("waterways", "type", "river", [(8.025, 47.01), (8.025, 47.03)]),
        ("roads", "highway", "primary", [(8.015, 47.021), (8.035, 47.021)]),
        ("waterways", "type", "canal", [(8.05, 47.01), (8.05, 47.03)]),
        ("lines", "highway", "track", [(-122.20, 46.156), (-122.18, 46.156)]),
    ):
        frame = geopandas.GeoDataFrame({key: [value]}, geometry=[LineString(points)], crs=4326)
        frame.to_file(name, layer=layer, mode="a" if Path(name).exists() else "w")


def _text(content):
    return lambda name: Path(name).write_text(content)


def _raster(values):
    return lambda name: Path(name).write_bytes(_geotiff(values, _SWISS_CELLS))


_AIRSPACE = "AC R\nAN Range\nAL GND\nAH 3000 ft AMSL\nV X=47:01:12 N 008:01:30 E\nDC 0.1\n"
_PERMIT = """<kml xmlns="http://www.opengis.net/kml/2.2"><Placemark><Polygon><outerBoundaryIs><LinearRing>
<coordinates>8,47.01 8.05,47.01 8.05,47.04 8,47.04 8,47.01</coordinates>
</LinearRing></outerBoundaryIs></Polygon></Placemark></kml>"""
# A level flight at 60 m above its home, over rising ground.
_SURVEY = """{"fileType": "Plan", "version": 1, "groundStation": "QGroundControl", "mission": {
"version": 2, "firmwareType": 3, "vehicleType": 2, "plannedHomePosition": [46.16, -122.16, 0], "items": [
{"type": "SimpleItem", "command": 22, "frame": 3, "autoContinue": true, "params": [0, 0, 0, null, 46.16, -122.16, 60]},
{"type": "SimpleItem", "command": 16, "frame": 3, "autoContinue": true, "params": [0, 0, 0, null, 46.17, -122.17, 60]},
{"type": "SimpleItem", "command": 21, "frame": 3, "autoContinue": true, "params": [0, 0, 0, null, 46.17, -122.17, 0]}
]}}"""
_TRACK = """<gpx version="1.1" creator="test" xmlns="http://www.topografix.com/GPX/1/1"><trk><trkseg>
<trkpt lat="46.16" lon="-122.16"><ele>2000</ele></trkpt><trkpt lat="46.16" lon="-122.22"><ele>2000</ele></trkpt>
</trkseg></trk></gpx>"""

# Each takes the file's name.
MAKERS = {
    "dem.tif": _raster(_slope(100, 140)),
    "worldcover.tif": _raster(np.full((100, 140), 30, "uint8")),
    "people.tif": _raster(np.full((100, 140), 0.5, "float32")),
    "osm.gpkg": _open_street_map,
    "airspace.txt": _text(_AIRSPACE),
    "permit.kml": _text(_PERMIT),
    "survey.plan": _text(_SURVEY),
    "line.geojson": _text('{"type": "LineString", "coordinates": [[-122.2, 46.145], [-122.198, 46.1447]]}'),
    "other.gpx": _text(_TRACK),
}
