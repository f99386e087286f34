//! SRTM `.hgt`: bare big-endian heights, placed by the file's name.

use super::bytes::Bytes;
use super::grid::{Grid, Purpose, Stated, centre_to_corner};
use super::raw::{Raw, Sample};
use crate::{Crs, Error, Result};

/// The columns and rows of tiles at 3 and 1 arc seconds, and of those with halved columns far from the equator.
const SIZES: [(usize, usize); 3] = [(1201, 1201), (3601, 3601), (1801, 3601)];

pub(super) fn read(bytes: Bytes, _: Purpose) -> Result<Grid> {
    let Some((width, height)) = SIZES
        .into_iter()
        .find(|(width, height)| (2 * width * height) as u64 == bytes.len())
    else {
        return Err(bytes.damaged(format!(
            "it has {} bytes, and an SRTM tile has 2884802 or 25934402",
            bytes.len()
        )));
    };
    let path = bytes.path().to_owned();
    let transform = south_west_deg(&bytes.name()).map(|(lat, lon)| {
        centre_to_corner([
            lon,
            1.0 / (width - 1) as f64,
            0.0,
            lat + 1.0,
            0.0,
            -1.0 / (height - 1) as f64,
        ])
    });
    let unplaced =
        "is an SRTM tile, which only its name places. Give it back its name, such as N46W123.hgt";
    let (sample, row_bytes) = (Sample::I16, 2 * width as u64);
    let source = Raw {
        bytes,
        sample,
        is_big_endian: true,
        first_byte: 0,
        row_bytes,
        cell_bytes: 2,
    };
    Ok(Grid {
        transform: transform.ok_or_else(|| Error::file(&path, unplaced)).into(),
        crs: Crs::parse("EPSG:4326").into(),
        nodata: Some(-32768.0),
        height_unit_m: Stated::Known(1.0),
        ..Grid::new(&path, width, height, source)
    })
}

/// The latitude and longitude in a name such as `N46W123.SRTMGL1.hgt`.
fn south_west_deg(name: &str) -> Option<(f64, f64)> {
    let degrees = |field: &[u8], signs: [u8; 2]| {
        let sign = [1.0, -1.0][signs.iter().position(|&sign| sign == field[0])?];
        let digit =
            |sum: f64, &digit: &u8| Some(sum * 10.0 + f64::from(char::from(digit).to_digit(10)?));
        Some(sign * field[1..].iter().try_fold(0.0, digit)?)
    };
    let corner = |text: &[u8]| Some((degrees(&text[..3], *b"ns")?, degrees(&text[3..], *b"ew")?));
    name.as_bytes()
        .windows(7)
        .find_map(corner)
        .filter(|(lat, lon)| (-90.0..90.0).contains(lat) && lon.abs() <= 180.0)
}
