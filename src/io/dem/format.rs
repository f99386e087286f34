//! Which reader a file goes to.

use super::bytes::{Bytes, START_BYTES};
use super::grid::{Grid, Purpose};
use super::{archive, ascii, bil, completion, dted, geotiff, heightmap, hgt, usgs, xyz};
use crate::error::{Error, Result};
use crate::io::foreign::{self, Holds};
use crate::message::{Message, Setting, message};

struct Format {
    name: &'static str,
    /// For bare numbers, which only their name tells.
    extensions: &'static [&'static str],
    /// Given the file's start.
    recognises: Option<fn(&[u8]) -> bool>,
    read: fn(Bytes, Purpose) -> Result<Grid>,
}

/// The surer signatures come first.
const FORMATS: [Format; 8] = [
    Format {
        name: "GeoTIFF",
        extensions: &[],
        recognises: Some(geotiff::is_tiff),
        read: geotiff::read,
    },
    Format {
        name: "PNG",
        extensions: &[],
        recognises: Some(heightmap::is_png),
        read: heightmap::read,
    },
    Format {
        name: "DTED",
        extensions: &[],
        recognises: Some(dted::is_dted),
        read: dted::read,
    },
    Format {
        name: "USGS DEM",
        extensions: &[],
        recognises: Some(usgs::is_usgs_dem),
        read: usgs::read,
    },
    Format {
        name: "SRTM .hgt",
        extensions: &["hgt"],
        recognises: None,
        read: hgt::read,
    },
    Format {
        name: "BIL or FLT",
        extensions: &["bil", "bip", "bsq", "flt"],
        recognises: None,
        read: bil::read,
    },
    Format {
        name: "ESRI ASCII",
        extensions: &[],
        recognises: Some(ascii::is_ascii_grid),
        read: ascii::read,
    },
    Format {
        name: "XYZ",
        extensions: &[],
        recognises: Some(xyz::is_xyz),
        read: xyz::read,
    },
];

pub(super) fn read(bytes: Bytes, purpose: Purpose) -> Result<Grid> {
    let path = bytes.path().to_owned();
    let no_dem = || {
        Error::file(
            &path,
            message!(
                "holds no file named as a raster. If it has one, unpack it and give that. \
             A KMZ or a zipped shapefile holds shapes, which go to {}, {} or {}",
                Setting::Avoid,
                Setting::KeepWithin,
                Setting::Roads
            ),
        )
    };
    let bytes = archive::unpacked(bytes)?.ok_or_else(no_dem)?;
    read_unpacked(bytes, purpose)
}

pub(super) fn read_unpacked(bytes: Bytes, purpose: Purpose) -> Result<Grid> {
    let (start, extension, sidecars) =
        (bytes.start()?, bytes.extension(), bytes.sidecars().clone());
    if let Some(problem) = not_a_raster(&start, &extension) {
        return Err(Error::file(bytes.path(), problem));
    } else if extension == "hdr" {
        return Err(Error::file(
            bytes.path(),
            "is only a header. Give the .bil or .flt file beside it",
        ));
    }
    let is_its = |format: &&Format| {
        format
            .recognises
            .map_or(format.extensions.contains(&&*extension), |test| {
                test(&start)
            })
    };
    let read = match FORMATS.iter().find(is_its) {
        Some(format) => format.read,
        // GTOPO30 names its BIL files .dem.
        None if matches!(&*extension, "dem" | "bin" | "raw")
            && sidecars.text(&["hdr"])?.is_some() =>
        {
            bil::read
        }
        None if extension == "xyz" => xyz::read,
        None => {
            let names = FORMATS.map(|format| format.name).join(", ");
            let fix = "If it is a raster, convert it to GeoTIFF, as with gdal_translate";
            return Err(Error::file(
                bytes.path(),
                format!("is not in a format that can be read ({names}). {fix}"),
            ));
        }
    };
    if matches!(purpose, Purpose::Colours(_))
        && !heightmap::is_png(&start)
        && !geotiff::is_tiff(&start)
    {
        return Err(Grid::not_encoded_error(bytes.path()));
    }
    let mut grid = read(bytes, purpose)?;
    completion::complete(&mut grid, &sidecars)?;
    Ok(grid)
}

/// Whether a file says by its content, and not only by having three columns of numbers, that it is a raster.
pub(super) fn has_signature(start: &[u8]) -> bool {
    FORMATS
        .iter()
        .any(|format| format.name != "XYZ" && format.recognises.is_some_and(|test| test(start)))
}

/// What is wrong with a file that is plainly something else, or a download that failed.
fn not_a_raster(start: &[u8], extension: &str) -> Option<Message> {
    // Bare numbers can start with any bytes, and the signature of a binary format may be among them by chance.
    let is_bare = FORMATS
        .iter()
        .any(|format| format.extensions.contains(&extension));
    let other = foreign::identify(start, extension)
        .filter(|other| !is_bare || other.holds == Holds::WebPage);
    if let Some(other) = other.filter(|_| !has_signature(start)) {
        return Some(other.not_a_raster());
    }
    let is_text = !start.iter().any(|&byte| byte < b'\t')
        && str::from_utf8(&start[..start.len().min(16)]).is_ok();
    let problem = match start.trim_ascii_start() {
        [] if start.len() < START_BYTES as usize => "is empty. Download or export it again",
        [b'<', b'!' | b'?' | b'A'..=b'z', ..] if is_text && start.contains(&b'>') => {
            "is XML, not a raster. It may be a server's error page, or the metadata that came with the DEM; \
             fetch the raster itself"
        }
        text if text.starts_with(b"version https://git-lfs") => {
            "is a Git LFS pointer. Run git lfs pull"
        }
        _ => return None,
    };
    Some(problem.into())
}
