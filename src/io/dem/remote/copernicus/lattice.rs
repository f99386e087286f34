//! The squares of one degree that cover the Earth, and the lattices of samples on them.
//!
//! Columns count east from 180 degrees west, and may go on round the Earth a second time. Rows count south from the
//! north pole. A square's first sample is on its north-west corner, and its east and south edges are its neighbours'.

use crate::io::dem::remote::area::Area;
use crate::io::dem::resample::{Axis, Sampling};
use crate::terrain::Window;

const SQUARES_ACROSS: usize = 360;
const SQUARES_DOWN: usize = 180;
const FIRST_LON_DEG: f64 = -180.0;
const FIRST_LAT_DEG: f64 = 90.0;
const GLO_30_ROWS: usize = 3600;
/// GLO-30's columns in a degree, from each latitude to the next, north or south.
const GLO_30_COLUMNS: [(f64, usize); 6] = [
    (0.0, 3600),
    (50.0, 2400),
    (60.0, 1800),
    (70.0, 1200),
    (80.0, 720),
    (85.0, 360),
];

/// A square degree.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Square {
    across: usize,
    down: usize,
}

impl Square {
    pub fn new(across: usize, down: usize) -> Self {
        Self {
            across: across % SQUARES_ACROSS,
            down,
        }
    }

    /// Its south-west corner as a tile's name has it, such as `N46_00_E007_00`.
    pub fn name(self) -> String {
        let lat = FIRST_LAT_DEG as i32 - 1 - self.down as i32;
        let lon = FIRST_LON_DEG as i32 + self.across as i32;
        let north = if lat < 0 { 'S' } else { 'N' };
        let east = if lon < 0 { 'W' } else { 'E' };
        format!("{north}{:02}_00_{east}{:03}_00", lat.abs(), lon.abs())
    }
}

/// So many samples in each square, all over the Earth.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Lattice {
    pub columns: usize,
    pub rows: usize,
}

impl Lattice {
    /// That of the tiles of GLO-30 in an area that are nearest the equator.
    pub fn finest_in(area: &Area) -> Self {
        let lat_deg = area.widest_lat_deg().abs();
        let band = GLO_30_COLUMNS
            .iter()
            .rfind(|&&(from_deg, _)| lat_deg >= from_deg);
        Self {
            columns: band.unwrap_or(&GLO_30_COLUMNS[0]).1,
            rows: GLO_30_ROWS,
        }
    }

    /// The least window whose samples enclose an area. It is at least two samples each way.
    pub fn window_round(self, area: &Area) -> Window {
        let column = |lon_deg: f64| (lon_deg - FIRST_LON_DEG) * self.columns as f64;
        let row = |lat_deg: f64| (FIRST_LAT_DEG - lat_deg) * self.rows as f64;
        let left = column(area.west).floor();
        let top = row(area.north).floor();
        Window {
            column: left as usize,
            row: top as usize,
            width: (column(area.east).ceil() - left).max(1.0) as usize + 1,
            height: (row(area.south).ceil() - top).max(1.0) as usize + 1,
        }
    }

    pub fn window_of(self, square: Square) -> Window {
        Window {
            column: square.across * self.columns,
            row: square.down * self.rows,
            width: self.columns,
            height: self.rows,
        }
    }

    /// A window's transform, in GDAL's order. Each sample is the centre of a cell.
    pub fn transform(self, window: Window) -> [f64; 6] {
        let width_deg = 1.0 / self.columns as f64;
        let height_deg = 1.0 / self.rows as f64;
        let west = FIRST_LON_DEG + (window.column as f64 - 0.5) * width_deg;
        let north = FIRST_LAT_DEG - (window.row as f64 - 0.5) * height_deg;
        [west, width_deg, 0.0, north, 0.0, -height_deg]
    }

    /// How its samples are interpolated from those of another lattice.
    pub fn sampling_of(self, other: Self) -> Sampling {
        let axis = |own: usize, others: usize, squares: usize| {
            let rate = others as f64 / own as f64;
            Axis {
                // The first centres coincide.
                start: 0.5 - 0.5 * rate,
                rate,
                cells: others * squares,
            }
        };
        Sampling {
            columns: axis(self.columns, other.columns, 2 * SQUARES_ACROSS),
            rows: axis(self.rows, other.rows, SQUARES_DOWN),
            blends: true,
        }
    }
}
