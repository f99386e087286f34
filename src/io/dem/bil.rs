//! ESRI's binary grids (BIL, BIP, BSQ and FLT), which a `.hdr` file describes.

use super::bytes::Bytes;
use super::grid::{Grid, Purpose};
use super::header::Header;
use super::raw::{Raw, Sample};
use crate::io::text::quoted;
use crate::message::Message;
use crate::{Error, Result};

pub(super) fn read(bytes: Bytes, _: Purpose) -> Result<Grid> {
    let path = bytes.path().to_owned();
    let Some((header_path, text)) = bytes.sidecars().text(&["hdr"])? else {
        return Err(Error::file(
            path,
            "needs the .hdr file that came with it. Put that beside it, with the same name",
        ));
    };
    if text.starts_with("ENVI") {
        return Err(Error::file(
            header_path,
            "is an ENVI header. Convert the raster to GeoTIFF, as with gdal_translate",
        ));
    }
    let header = Header::new(&header_path, text.lines());
    let (width, height) = header.size()?;
    let sample = sample(&header, &bytes, width as u64 * height as u64)?;
    let bands = u64::from(
        header
            .count(&["nbands"])?
            .unwrap_or(1)
            .clamp(1, u16::MAX.into()),
    );
    let sample_bytes = sample.bytes() as u64;
    if bands >= 3 && sample_bytes == 1 {
        return Err(Grid::colour_error(&path));
    }
    let band_row_bytes = header
        .count(&["bandrowbytes"])?
        .map_or(width as u64 * sample_bytes, u64::from);
    let total_row_bytes = header.count(&["totalrowbytes"])?.map(u64::from);
    let by_name = ["bip", "bsq"]
        .into_iter()
        .find(|layout| bytes.extension() == *layout);
    let (cell_bytes, row_bytes, planes) =
        match header.word(&["layout"]).or(by_name).unwrap_or("bil") {
            "bil" => (
                sample_bytes,
                total_row_bytes.unwrap_or(bands * band_row_bytes),
                1,
            ),
            "bip" => (
                bands * sample_bytes,
                total_row_bytes.unwrap_or(bands * sample_bytes * width as u64),
                1,
            ),
            "bsq" => (sample_bytes, band_row_bytes, bands),
            other => {
                return Err(header.error(format!(
                    "its layout is {}, not BIL, BIP or BSQ",
                    quoted(other)
                )));
            }
        };
    if row_bytes < width as u64 * cell_bytes {
        return Err(header.error(format!(
            "its rows of {row_bytes} bytes cannot hold {width} cells"
        )));
    }
    let first_byte = u64::from(header.count(&["skipbytes"])?.unwrap_or(0));
    let promised = row_bytes
        .saturating_mul(height as u64 * planes)
        .saturating_add(first_byte);
    // A wrong size or sample type would shear the ground, so spare rows are refused too.
    if promised > bytes.len() || (planes == 1 && bytes.len() - promised >= row_bytes.max(512)) {
        return Err(bytes.damaged(format!(
            "it has {} bytes, and its .hdr file promises {promised}",
            bytes.len()
        )));
    }
    let mut warnings = Vec::from_iter(
        (bands > 1).then(|| format!("it has {bands} bands, and the first is taken as heights")),
    );
    let is_big_endian = match header.word(&["byteorder"]) {
        Some("m" | "msbfirst" | "motorola") => true,
        Some("i" | "lsbfirst" | "intel") => false,
        Some(other) => {
            return Err(header.error(format!("its byteorder is {}, not I or M", quoted(other))));
        }
        None => {
            let doubt = "its .hdr file has no BYTEORDER, so I (little-endian) is assumed. Add BYTEORDER M if not";
            warnings.extend((sample_bytes > 1).then(|| doubt.to_owned()));
            false
        }
    };
    let source = Raw {
        bytes,
        sample,
        is_big_endian,
        first_byte,
        row_bytes,
        cell_bytes: cell_bytes as usize,
    };
    let grid = Grid::new(&path, width, height, source);
    Ok(Grid {
        transform: header.transform(height),
        nodata: header.nodata()?,
        warnings: warnings.into_iter().map(Message::from).collect(),
        ..grid
    })
}

fn sample(header: &Header, bytes: &Bytes, cells: u64) -> Result<Sample> {
    let is_flt = bytes.extension() == "flt";
    let by_size = if is_flt {
        32
    } else {
        (bytes.len() / cells).clamp(1, 8) as u32 * 8
    };
    let bits = header.count(&["nbits"])?.unwrap_or(by_size);
    Ok(match (header.word(&["pixeltype"]), bits) {
        (Some("float" | "floatingpoint"), 32) => Sample::F32,
        (Some("float" | "floatingpoint") | None, 64) => Sample::F64,
        (None, 32) if is_flt => Sample::F32,
        (None, 32) => return Err(header.error("it needs PIXELTYPE FLOAT or PIXELTYPE SIGNEDINT")),
        (Some("signedint"), 8) => Sample::I8,
        // Ground below sea level is likelier than ground above 32767.
        (Some("signedint") | None, 16) => Sample::I16,
        (Some("signedint"), 32) => Sample::I32,
        (Some("unsignedint") | None, 8) => Sample::U8,
        (Some("unsignedint"), 16) => Sample::U16,
        (Some("unsignedint"), 32) => Sample::U32,
        (kind, _) => {
            return Err(header.error(format!(
                "{bits} bits of {} cannot be read",
                quoted(kind.unwrap_or("integer"))
            )));
        }
    })
}
