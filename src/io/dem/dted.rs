//! DTED: columns of heights from south to north, each with a checksum.

use super::bytes::Bytes;
use super::grid::{Grid, Purpose, Stated, centre_to_corner};
use crate::{Crs, Result, Source, Window};

/// The UHL, DSI and ACC records.
const HEADER_BYTES: usize = 3428;
const NO_DATA: i16 = -32767;

/// Where the header starts, after any labels of a tape.
fn header_offset(start: &[u8]) -> Option<usize> {
    let is_label = |record: &&[u8]| record.starts_with(b"VOL") || record.starts_with(b"HDR");
    let offset = 80 * start.chunks_exact(80).take_while(is_label).count();
    start[offset..].starts_with(b"UHL1").then_some(offset)
}

pub(super) fn is_dted(start: &[u8]) -> bool {
    header_offset(start).is_some()
}

pub(super) fn read(bytes: Bytes, _: Purpose) -> Result<Grid> {
    let offset = header_offset(&bytes.start()?).unwrap_or(0) as u64;
    let header = bytes
        .at(offset, HEADER_BYTES)
        .map_err(|_| bytes.damaged("it ends before its header does"))?;
    let field = |at: usize, len: usize| {
        let value = str::from_utf8(&header[at..][..len])
            .ok()
            .and_then(|text| text.trim().parse::<u16>().ok());
        value
            .map(f64::from)
            .ok_or_else(|| bytes.damaged(format!("its header has no number at byte {at}")))
    };
    let angle_deg = |at: usize| {
        let size_deg = field(at, 3)? + field(at + 3, 2)? / 60.0 + field(at + 5, 2)? / 3600.0;
        match header[at + 7] {
            b'N' | b'E' => Ok(size_deg),
            b'S' | b'W' => Ok(-size_deg),
            _ => Err(bytes.damaged("its origin has no hemisphere")),
        }
    };
    let (width, height) = (field(47, 4)? as usize, field(51, 4)? as usize);
    Grid::check_size(bytes.path(), width, height)?;
    let (dx_deg, dy_deg) = (field(20, 4)? / 36_000.0, field(24, 4)? / 36_000.0);
    let north_deg = angle_deg(12)? + (height - 1) as f64 * dy_deg;
    let transform = centre_to_corner([angle_deg(4)?, dx_deg, 0.0, north_deg, 0.0, -dy_deg]);
    let crs = Crs::parse(if &header[224..229] == b"WGS72" {
        "EPSG:4322"
    } else {
        "EPSG:4326"
    });
    let first_byte = offset + HEADER_BYTES as u64;
    if !bytes.holds(first_byte, (width * record_bytes(height)) as u64) {
        return Err(bytes.damaged(format!(
            "{} bytes cannot hold {width} x {height} cells",
            bytes.len()
        )));
    }
    let path = bytes.path().to_owned();
    Ok(Grid {
        transform: Stated::Known(transform),
        crs: crs.into(),
        nodata: Some(NO_DATA.into()),
        height_unit_m: Stated::Known(1.0),
        ..Grid::new(
            &path,
            width,
            height,
            Columns {
                bytes,
                first_byte,
                height,
            },
        )
    })
}

fn record_bytes(height: usize) -> usize {
    8 + 2 * height + 4
}

struct Columns {
    bytes: Bytes,
    first_byte: u64,
    height: usize,
}

impl Source for Columns {
    fn read(&self, window: Window, values: &mut [f32]) -> Result<()> {
        let len = record_bytes(self.height);
        for (index, column) in (window.column..window.column + window.width).enumerate() {
            let record = self
                .bytes
                .at(self.first_byte + (column * len) as u64, len)?;
            let (body, checksum) = record.split_at(len - 4);
            let sum: u32 = body.iter().map(|&byte| u32::from(byte)).sum();
            // Some writers leave the checksum blank.
            if body[0] != 0xAA || (checksum != sum.to_be_bytes() && checksum != [0; 4]) {
                return Err(self
                    .bytes
                    .damaged(format!("column {column} fails its checksum")));
            }
            let from_north = body[8..].as_chunks().0.iter().rev().skip(window.row);
            for (out, &pair) in values
                .iter_mut()
                .skip(index)
                .step_by(window.width)
                .zip(from_north)
            {
                *out = height_m(i16::from_be_bytes(pair)).into();
            }
        }
        Ok(())
    }

    fn block(&self) -> (usize, usize) {
        (1, self.height)
    }
}

/// The standard has a sign bit. Some writers use two's complement, which would read as an impossible depth.
fn height_m(stored: i16) -> i16 {
    let signed = if stored < 0 {
        -(stored & i16::MAX)
    } else {
        stored
    };
    if signed < -16_000 && signed != NO_DATA {
        stored
    } else {
        signed
    }
}
