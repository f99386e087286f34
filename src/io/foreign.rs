//! Tells what a file is when it is not what was wanted, so that the message can name it and give advice that works.
use crate::message::{Message, Setting, message};

/// A kind of file, and what it holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Foreign {
    /// With its article.
    pub name: &'static str,
    pub holds: Holds,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Holds {
    /// A raster that GDAL reads.
    Raster,
    /// Shapes that GDAL reads.
    Shapes,
    /// Either of those.
    RasterOrShapes,
    PointCloud,
    Archive,
    /// Nothing that can be made into a map.
    Document,
    WebPage,
}

/// Bytes at an offset from the start of a file.
const SIGNATURES: [(usize, &[u8], &str, Holds); 29] = [
    (0, b"II*\0", "a TIFF raster", Holds::Raster),
    (0, b"MM\0*", "a TIFF raster", Holds::Raster),
    (0, b"II+\0", "a TIFF raster", Holds::Raster),
    (0, b"\x89PNG", "a PNG image", Holds::Raster),
    (0, b"CDF\x01", "a netCDF file", Holds::Raster),
    (0, b"CDF\x02", "a netCDF file", Holds::Raster),
    (0, b"\x89HDF", "an HDF5 or netCDF-4 file", Holds::Raster),
    (0, b"\x0e\x03\x13\x01", "an HDF4 file", Holds::Raster),
    (0, b"EHFA_HEADER", "an Erdas Imagine raster", Holds::Raster),
    (4, b"jP  ", "a JPEG 2000 image", Holds::Raster),
    (0, b"GRIB", "a GRIB file", Holds::Raster),
    (0, b"DSAA", "a Surfer grid", Holds::Raster),
    (0, b"DSBB", "a Surfer grid", Holds::Raster),
    (0, b"DSRB", "a Surfer grid", Holds::Raster),
    (0, b"GRID1.2", "an Arc/Info binary grid", Holds::Raster),
    (
        0,
        b"\0\0\x27\x0a\xff\xff",
        "an Arc/Info binary grid",
        Holds::Raster,
    ),
    (0, b"\0\0\x27\x0a", "a shapefile", Holds::Shapes),
    (0, b"fgb\x03", "a FlatGeobuf file", Holds::Shapes),
    (0, b"PAR1", "a Parquet file", Holds::Shapes),
    (6, b"OSMHeader", "an OpenStreetMap PBF file", Holds::Shapes),
    (
        0,
        b"SQLite format 3",
        "a GeoPackage or SQLite file",
        Holds::RasterOrShapes,
    ),
    (0, b"LASF", "a LAS or LAZ point cloud", Holds::PointCloud),
    (0, b"7z\xbc\xaf", "a 7-Zip archive", Holds::Archive),
    (0, b"Rar!", "a RAR archive", Holds::Archive),
    (0, b"\xfd7zXZ", "an xz archive", Holds::Archive),
    (4, b"1AY&SY", "a bzip2 archive", Holds::Archive),
    (257, b"ustar", "a tar archive", Holds::Archive),
    (0, b"%PDF", "a PDF document", Holds::Document),
    (0, b"\xff\xd8\xff", "a JPEG picture", Holds::Document),
];

/// Words near the start of a text that opens with a bracket, in lower case.
const MARKUP: [(&str, &str, Holds); 11] = [
    ("<html", "a web page", Holds::WebPage),
    ("<!doctype html", "a web page", Holds::WebPage),
    ("<vrtdataset", "a VRT", Holds::Raster),
    ("<ogrvrtdatasource", "a VRT of shapes", Holds::Shapes),
    ("<kml", "a KML file", Holds::Shapes),
    ("<gpx", "a GPX file", Holds::Shapes),
    ("<osm", "an OpenStreetMap file", Holds::Shapes),
    ("opengis.net/gml", "a GML file", Holds::Shapes),
    ("\"topology\"", "a TopoJSON file", Holds::Shapes),
    ("\"feature", "a GeoJSON file", Holds::Shapes),
    ("\"coordinates\"", "a GeoJSON file", Holds::Shapes),
];

/// Formats that have no signature.
const EXTENSIONS: [(&str, &str, Holds); 7] = [
    ("dbf", "a shapefile's table", Holds::Shapes),
    ("dxf", "a DXF drawing", Holds::Shapes),
    ("tab", "a MapInfo table", Holds::Shapes),
    ("mif", "a MapInfo file", Holds::Shapes),
    (
        "gdbtable",
        "a part of a file geodatabase",
        Holds::RasterOrShapes,
    ),
    ("sdat", "a SAGA grid", Holds::Raster),
    ("adf", "an Arc/Info binary grid", Holds::Raster),
];

/// From a file's first kilobyte, and its extension in lower case.
pub(crate) fn identify(start: &[u8], extension: &str) -> Option<Foreign> {
    for (offset, signature, name, holds) in SIGNATURES {
        if start
            .get(offset..)
            .is_some_and(|rest| rest.starts_with(signature))
        {
            return Some(Foreign { name, holds });
        }
    }
    let text = crate::io::text::decode(start).to_lowercase();
    let is_markup = text.trim_start().starts_with(['<', '{', '[']);
    let by_words = MARKUP
        .into_iter()
        .find(|(word, ..)| is_markup && text.contains(word));
    let by_name = || {
        EXTENSIONS
            .into_iter()
            .find(|(known, ..)| *known == extension)
    };
    let (_, name, holds) = by_words.or_else(by_name)?;
    Some(Foreign { name, holds })
}

impl Foreign {
    /// The cause and the fix, for a file that was given as a raster.
    pub fn not_a_raster(self) -> Message {
        let name = self.name;
        match self.holds {
            Holds::Raster => {
                message!("is {name}, which is not read. Convert it: gdal_translate FILE out.tif")
            }
            Holds::Shapes => message!(
                "is {name}, which holds shapes and not a raster. Shapes go to {}, {} or {}. \
                 If they are spot heights or contours, grid them first, as with gdal_grid",
                Setting::Avoid,
                Setting::KeepWithin,
                Setting::Roads
            ),
            Holds::RasterOrShapes => message!(
                "is {name}. If it holds a raster, convert it: gdal_translate FILE out.tif. \
                 Shapes go to {}, {} or {}",
                Setting::Avoid,
                Setting::KeepWithin,
                Setting::Roads
            ),
            _ => self.not_a_map().into(),
        }
    }

    /// The cause and the fix, for a file that was given as shapes.
    pub fn not_shapes(self) -> String {
        let name = self.name;
        match self.holds {
            Holds::Raster => format!(
                "is {name}, and shapes are needed here. Trace them, as with gdal_polygonize"
            ),
            Holds::Shapes | Holds::RasterOrShapes => {
                format!("is {name}, which is not read. Convert it: ogr2ogr out.gpkg FILE")
            }
            _ => self.not_a_map(),
        }
    }

    /// The cause and the fix, for a file that was given as a route.
    pub fn not_a_route(self) -> String {
        match self.holds {
            Holds::Raster => format!(
                "is {}, not a route. Give the DEM first, and then the route",
                self.name
            ),
            _ => self.not_shapes(),
        }
    }

    fn not_a_map(self) -> String {
        let fix = match self.holds {
            Holds::PointCloud => {
                "Grid its ground points into a GeoTIFF, as with PDAL's writers.gdal"
            }
            Holds::Archive => "Unpack it, and give what is inside",
            Holds::WebPage => "The download may have needed a login; fetch it again",
            _ => "Fetch the data that it was made from",
        };
        format!("is {}, not a map that can be read. {fix}", self.name)
    }
}
