//! Which reader a file goes to.

use std::path::Path;

use super::bytes::Bytes;
use super::grid::{Grid, Purpose};
use super::{archive, ascii, bil, dted, geotiff, heightmap, hgt, sidecar, usgs, xyz};
use crate::{Error, Result};

struct Format {
    name: &'static str,
    extensions: &'static [&'static str],
    /// Given the file's start. `None` for bare numbers, which only their name tells.
    recognises: Option<fn(&[u8]) -> bool>,
    read: fn(Bytes, Purpose) -> Result<Grid>,
}

/// The surer signatures come first.
const FORMATS: [Format; 8] = [
    Format {
        name: "GeoTIFF",
        extensions: &["tif", "tiff"],
        recognises: Some(geotiff::is_tiff),
        read: geotiff::read,
    },
    Format {
        name: "PNG",
        extensions: &["png"],
        recognises: Some(heightmap::is_png),
        read: heightmap::read,
    },
    Format {
        name: "DTED",
        extensions: &["dt0", "dt1", "dt2"],
        recognises: Some(dted::is_dted),
        read: dted::read,
    },
    Format {
        name: "USGS DEM",
        extensions: &["dem"],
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
        extensions: &["asc"],
        recognises: Some(ascii::is_ascii_grid),
        read: ascii::read,
    },
    Format {
        name: "XYZ",
        extensions: &["xyz"],
        recognises: Some(xyz::is_xyz),
        read: xyz::read,
    },
];

/// In lower case.
pub(super) fn extension(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

pub(super) fn is_raster_extension(extension: &str) -> bool {
    FORMATS
        .iter()
        .any(|format| format.extensions.contains(&extension))
}

pub(super) fn read(bytes: Bytes, purpose: Purpose) -> Result<Grid> {
    let path = bytes.path().to_owned();
    let no_dem = || {
        Error::file(
            &path,
            "holds no file named as a DEM. Unpack it, and give the DEM itself",
        )
    };
    let bytes = archive::unpacked(bytes)?.ok_or_else(no_dem)?;
    read_unpacked(bytes, purpose)
}

pub(super) fn read_unpacked(bytes: Bytes, purpose: Purpose) -> Result<Grid> {
    let (start, extension, sidecars) =
        (bytes.start()?, bytes.extension(), bytes.sidecars().clone());
    if let Some(problem) = failed_download(&start) {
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
            let fix = "Convert it to GeoTIFF, as with gdal_translate";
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
    sidecar::complete(&mut grid, &sidecars)?;
    Ok(grid)
}

/// Whether a file says by its content, and not only by having three columns of numbers, that it is a raster.
pub(super) fn has_signature(start: &[u8]) -> bool {
    FORMATS
        .iter()
        .any(|format| format.name != "XYZ" && format.recognises.is_some_and(|test| test(start)))
}

fn failed_download(start: &[u8]) -> Option<&'static str> {
    let is_text = !start.iter().any(|&byte| byte < b'\t');
    match start.trim_ascii_start() {
        [] if start.len() < 1024 => Some("is empty. Download or export it again"),
        [b'<', b'!' | b'?' | b'A'..=b'z', ..]
            if is_text
                && start.contains(&b'>')
                && str::from_utf8(&start[..start.len().min(16)]).is_ok() =>
        {
            Some(
                "is a web page or XML, not a raster. The download may have needed a login; fetch it again",
            )
        }
        text if text.starts_with(b"version https://git-lfs") => {
            Some("is a Git LFS pointer. Run git lfs pull")
        }
        _ => None,
    }
}
