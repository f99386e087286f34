//! USGS `.dem` and Canada's CDED: a header of fixed fields, then profiles from south to north.

use super::bytes::Bytes;
use super::grid::{Grid, Purpose, Stated, Unread, centre_to_corner};
use super::options::HeightUnit;
use crate::message::{Setting, message};
use crate::terrain::Stored;
use crate::{Crs, Error, Result};

const RECORD_BYTES: usize = 1024;
const NO_DATA: f64 = -32767.0;

fn fortran(word: &[u8]) -> Option<f64> {
    let word = str::from_utf8(word).ok()?.trim();
    word.parse()
        .ok()
        .or_else(|| word.replace(['D', 'd'], "E").parse().ok())
        .filter(|value: &f64| value.is_finite())
}

fn field(header: &[u8], at: usize, len: usize) -> Option<f64> {
    fortran(header.get(at..at + len)?)
}

pub(super) fn is_usgs_dem(start: &[u8]) -> bool {
    let is_one_line = start
        .get(150..864)
        .is_some_and(|fields| !fields.contains(&b'\n'));
    is_one_line
        && field(start, 150, 6) == Some(1.0)
        && field(start, 540, 6) == Some(4.0)
        && field(start, 546, 24).is_some()
}

pub(super) fn read(bytes: Bytes, _: Purpose) -> Result<Grid> {
    let (path, header) = (bytes.path(), bytes.start()?);
    let need = |at, len| {
        field(&header, at, len)
            .ok_or_else(|| bytes.damaged(format!("its header has no number at byte {at}")))
    };
    let (dx, dy, dz) = (need(816, 12)?, need(828, 12)?, need(840, 12)?);
    if dx.min(dy).min(dz) <= 0.0 {
        return Err(bytes.damaged("its resolution is not above 0"));
    }
    if field(&header, 786, 24).is_some_and(|angle| angle != 0.0) {
        return Err(Error::file(
            path,
            "has rotated profiles, which cannot be placed. Get it as a GeoTIFF",
        ));
    }
    let corners_y = [
        need(570, 24)?,
        need(618, 24)?,
        need(666, 24)?,
        need(714, 24)?,
    ];
    let top = (corners_y.into_iter().fold(f64::MIN, f64::max) / dy - 1e-6).ceil();
    let bottom = (corners_y.into_iter().fold(f64::MAX, f64::min) / dy + 1e-6).floor();
    let (width, height) = (need(858, 6)? as usize, (top - bottom + 1.0) as usize);
    Grid::check_size(path, width, height)?;
    if width as u64 * height as u64 > bytes.len() {
        return Err(bytes.damaged(format!(
            "{} bytes cannot hold {width} x {height} cells",
            bytes.len()
        )));
    }
    let body = if bytes.is_for_header() {
        bytes.at(0, bytes.len().min(2048) as usize)?
    } else {
        bytes.whole()?
    };
    let line_end = header
        .iter()
        .skip(864)
        .position(|&byte| byte == b'\n')
        .map(|at| at + 864);
    let profiles = Fields {
        rest: body
            .get(line_end.unwrap_or(RECORD_BYTES)..)
            .unwrap_or_default(),
    };
    let first =
        Profile::read(&mut profiles.clone()).ok_or_else(|| bytes.damaged("it has no profile"))?;
    // Profiles need not start on a multiple of the spacing.
    let north = first.y + (top - first.y / dy).round() * dy;
    let grid = if bytes.is_for_header() {
        Grid::new(path, width, height, Unread)
    } else {
        let values = values(profiles, (width, height), north, dy, dz).map_err(|column| {
            bytes.damaged(format!("profile {} of {width} cannot be read", column + 1))
        })?;
        Grid::new(path, width, height, Stored { width, values })
    };
    let ground_unit = need(528, 6)?;
    let per_unit = if ground_unit == 3.0 {
        3600.0
    } else if ground_unit == 0.0 {
        1.0_f64.to_radians()
    } else {
        1.0
    };
    let transform =
        centre_to_corner([first.x, dx, 0.0, north, 0.0, -dy].map(|value| value / per_unit));
    let unknown = |setting, what| {
        Error::ambiguous(
            path,
            setting,
            message!("its {what} is not one that can be read. Give {}", setting),
        )
    };
    let height_unit_m = match need(534, 6)? {
        1.0 => Ok(HeightUnit::Foot.length_m()),
        2.0 => Ok(1.0),
        _ => Err(unknown(Setting::ZUnit, "unit of height")),
    };
    Ok(Grid {
        transform: Stated::Known(transform),
        crs: crs(&header, ground_unit)
            .ok_or_else(|| unknown(Setting::Crs, "CRS"))
            .into(),
        height_unit_m: height_unit_m.into(),
        ..grid
    })
}

fn crs(header: &[u8], ground_unit: f64) -> Option<Crs> {
    // The EPSG codes of the datum's degrees and of its UTM zone 0. Old files name no datum.
    let (degrees, utm) = match field(header, 890, 2).unwrap_or(0.0) {
        0.0 | 1.0 => (4267, Some(26700)),
        2.0 => (4322, Some(32200)),
        3.0 => (4326, Some(32600)),
        4.0 => (4269, Some(26900)),
        5.0 => (4135, None),
        6.0 => (4139, None),
        _ => return None,
    };
    let last_zone = if matches!(degrees, 4267 | 4269) {
        22.0
    } else {
        60.0
    };
    let code = match (field(header, 156, 6)?, ground_unit) {
        (0.0, 0.0 | 3.0) => degrees,
        (1.0, 2.0) => {
            utm? + field(header, 162, 6).filter(|zone| (1.0..=last_zone).contains(zone))? as u32
        }
        _ => return None,
    };
    Crs::parse(&format!("EPSG:{code}")).ok()
}

/// The heights row by row, or the column that is damaged.
fn values(
    mut fields: Fields,
    (width, height): (usize, usize),
    north: f64,
    dy: f64,
    dz: f64,
) -> Result<Vec<f32>, usize> {
    let mut values = vec![f32::NAN; width * height];
    for column in 0..width {
        let profile = Profile::read(&mut fields).ok_or(column)?;
        let south_row = ((north - profile.y) / dy).round();
        if !(profile.cells as f64 - 1.0..height as f64).contains(&south_row) {
            return Err(column);
        }
        for step in 0..profile.cells {
            let stored = fields.next().ok_or(column)?;
            if stored > NO_DATA {
                values[(south_row as usize - step) * width + column] =
                    (stored * dz + profile.base) as f32;
            }
        }
    }
    Ok(values)
}

struct Profile {
    cells: usize,
    x: f64,
    y: f64,
    base: f64,
}

impl Profile {
    fn read(fields: &mut Fields) -> Option<Self> {
        let [_, _, cells, columns, x, y, base, _, _] = std::array::from_fn(|_| fields.next());
        (columns? == 1.0).then_some(Self {
            cells: cells? as usize,
            x: x?,
            y: y?,
            base: base?,
        })
    }
}

/// Numbers in fixed fields. They are found by their gaps, as line ends move the fields.
#[derive(Clone)]
struct Fields<'a> {
    rest: &'a [u8],
}

impl Fields<'_> {
    fn next(&mut self) -> Option<f64> {
        const INTEGER_BYTES: usize = 6;
        let rest = &self.rest[self.rest.iter().position(|&byte| byte > b' ')?..];
        let ends = |pair: &[u8]| pair[1] <= b' ' || (pair[1] == b'-' && pair[0].is_ascii_digit());
        let mut len = rest
            .windows(2)
            .position(ends)
            .map_or(rest.len(), |last| last + 1);
        if len > 256 * INTEGER_BYTES {
            return None;
        } else if !rest[..len].contains(&b'.') {
            // Integers that fill their fields run together.
            len = (len - 1) % INTEGER_BYTES + 1;
        }
        self.rest = &rest[len..];
        fortran(&rest[..len])
    }
}
