//! Which reader a file of shapes goes to. Formats are told by their content, where they have a signature.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use zip::ZipArchive;

use super::gather::Gatherer;
use super::{fence, geopackage, json, kml, openair, shp};
use crate::error::{Error, Result};
use crate::foreign::{self, Holds};
use crate::text::{LARGEST_BYTES, decode, read_bytes};

/// How much of a file tells its format. OpenAir files open with long comments.
const START_BYTES: u64 = 1 << 16;
/// What is looked for in a zip file.
const PACKED_EXTENSIONS: [&str; 4] = ["shp", "kml", "geojson", "gpkg"];
const FORMATS: &str =
    "GeoJSON, KML, KMZ, shapefile, GeoPackage, ED-269, ED-318, OpenAIP, OpenAir, or a fence";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Zip,
    Shapefile,
    GeoPackage,
    Json,
    Kml,
    OpenAir,
    WaypointFence,
    Corners { is_fence: bool },
}

fn extension(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

fn start_of(path: &Path) -> Result<Vec<u8>> {
    let unreadable = |cause| Error::unreadable(path, &cause);
    // Asked first, as opening a pipe would wait for a writer.
    if !path.metadata().map_err(unreadable)?.is_file() {
        return Err(Error::file(
            path,
            "is a folder, pipe or device. Give the path of a file",
        ));
    }
    let mut start = Vec::new();
    File::open(path)
        .and_then(|file| file.take(START_BYTES).read_to_end(&mut start))
        .map_err(unreadable)?;
    Ok(start)
}

fn recognise(start: &[u8], extension: &str) -> Option<Format> {
    let text = decode(start);
    let text = text.trim_start();
    let other = foreign::identify(start, extension);
    Some(match start {
        [b'P', b'K', 3, 4, ..] => Format::Zip,
        [0, 0, 0x27, 0x0a, 0, ..] if extension != "shx" => Format::Shapefile,
        _ if start.starts_with(b"SQLite format 3") => Format::GeoPackage,
        _ if text.starts_with(['{', '[']) => Format::Json,
        _ if text.starts_with('<') && (text.contains("<kml") || other.is_none()) => Format::Kml,
        _ if other.is_some() => return None,
        _ if text.starts_with("QGC WPL") => Format::WaypointFence,
        _ if matches!(extension, "fen" | "poly") => Format::Corners {
            is_fence: extension == "fen",
        },
        _ if !text.contains('\0') && openair::is_openair(text) => Format::OpenAir,
        _ => return None,
    })
}

/// Whether a file looks like one of shapes, and not like a raster.
pub(super) fn holds_shapes(path: &Path) -> bool {
    let Ok(start) = start_of(path) else {
        return false;
    };
    let extension = extension(path);
    match recognise(&start, &extension) {
        // Bare numbers may start with any byte.
        _ if matches!(&*extension, "bil" | "bip" | "bsq" | "flt" | "hgt") => false,
        Some(Format::Zip) => Packed::open(path).is_ok_and(|packed| !packed.members().is_empty()),
        Some(_) => true,
        None => {
            foreign::identify(&start, &extension).is_some_and(|other| other.holds == Holds::Shapes)
        }
    }
}

pub(super) fn read(path: &Path, gatherer: &mut Gatherer) -> Result<()> {
    crate::output::refuse_as_output(path)?;
    let start = start_of(path)?;
    let read = match recognise(&start, &extension(path)) {
        Some(Format::Zip) => read_packed(path, gatherer),
        Some(Format::GeoPackage) => geopackage::read(path, gatherer),
        Some(Format::Shapefile) => shp::read(&read_bytes(path)?, |extension| sibling(path, extension), gatherer),
        Some(format) => {
            let text = decode(&read_bytes(path)?);
            read_text(format, &text, gatherer)
        }
        None if matches!(&*extension(path), "dbf" | "shx" | "prj") => {
            Err("is only a part of a shapefile. Give the .shp beside it".to_owned())
        }
        None => Err(foreign::identify(&start, &extension(path)).map_or_else(
            || format!("is not in a format of shapes that can be read ({FORMATS}). Convert it: ogr2ogr out.gpkg FILE"),
            |other| other.not_shapes(),
        )),
    };
    read.map_err(|problem| Error::file(path, problem))
}

fn read_text(format: Format, text: &str, gatherer: &mut Gatherer) -> Result<(), String> {
    match format {
        Format::Json => json::read(text.trim_start(), gatherer),
        Format::OpenAir => openair::read(text, gatherer),
        Format::WaypointFence => fence::read_waypoints(text, gatherer),
        Format::Corners { is_fence } => fence::read_corners(text, is_fence, gatherer),
        _ => kml::read(text.trim_start(), gatherer),
    }
}

fn sibling(path: &Path, extension: &str) -> Result<Option<Vec<u8>>, String> {
    let spellings =
        [extension.to_owned(), extension.to_uppercase()].map(|it| path.with_extension(it));
    let found = spellings.into_iter().find(|other| other.is_file());
    found
        .map(|other| read_bytes(&other).map_err(|error| error.to_string()))
        .transpose()
}

fn read_packed(path: &Path, gatherer: &mut Gatherer) -> Result<(), String> {
    let mut packed = Packed::open(path)?;
    let members = packed.members();
    let stem = |name: &String| {
        Path::new(name)
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    };
    let name = match &members[..] {
        [] => return Err("is a zip file with no shapefile, KML or GeoJSON in it. Unpack it, and give what is inside".to_owned()),
        // The layers of a KMZ are the folders of its KML.
        [only] if extension(Path::new(only)) == "kml" => only,
        _ => &members[gatherer.one_layer(&members.iter().map(stem).collect::<Vec<_>>())?],
    };
    let content = packed.content(name)?.unwrap_or_default();
    let name = Path::new(name);
    match &*extension(name) {
        "shp" => shp::read(
            &content,
            |other| packed.content(&name.with_extension(other).to_string_lossy()),
            gatherer,
        ),
        "kml" => read_text(Format::Kml, &decode(&content), gatherer),
        "geojson" => read_text(Format::Json, &decode(&content), gatherer),
        _ => {
            Err("holds a GeoPackage, which cannot be read while it is packed. Unpack it".to_owned())
        }
    }
}

/// A zip file.
struct Packed {
    archive: ZipArchive<File>,
    names: Vec<String>,
}

fn damaged(cause: impl std::fmt::Display) -> String {
    format!("cannot be read as a zip file: {cause}. Download it again, or unpack it")
}

impl Packed {
    fn open(path: &Path) -> Result<Self, String> {
        let mut archive = ZipArchive::new(File::open(path).map_err(damaged)?).map_err(damaged)?;
        let mut names = Vec::new();
        for index in 0..archive.len() {
            names.push(
                String::from_utf8_lossy(archive.by_index_raw(index).map_err(damaged)?.name_raw())
                    .into_owned(),
            );
        }
        Ok(Self { archive, names })
    }

    /// The files of shapes in it.
    fn members(&self) -> Vec<String> {
        let has_extension =
            |name: &String, wanted: &[&str]| wanted.contains(&&*extension(Path::new(name)));
        let is_member = |name: &&String| {
            has_extension(name, &PACKED_EXTENSIONS) && !name.starts_with("__MACOSX")
        };
        self.names.iter().filter(is_member).cloned().collect()
    }

    fn content(&mut self, name: &str) -> Result<Option<Vec<u8>>, String> {
        let Some(index) = self
            .names
            .iter()
            .position(|own| own.eq_ignore_ascii_case(name))
        else {
            return Ok(None);
        };
        let entry = self.archive.by_index(index).map_err(damaged)?;
        let too_large =
            || "unpacks to over 1 GiB. Cut it down to the DEM, as with ogr2ogr -spat".to_owned();
        if entry.size() > LARGEST_BYTES {
            return Err(too_large());
        }
        let mut content = Vec::new();
        entry
            .take(LARGEST_BYTES + 1)
            .read_to_end(&mut content)
            .map_err(damaged)?;
        if content.len() as u64 > LARGEST_BYTES {
            Err(too_large())
        } else {
            Ok(Some(content))
        }
    }
}
