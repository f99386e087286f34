//! Sea level as the EGM96 geoid (NASA and NIMA, 1996), for heights that are given above the WGS84 ellipsoid.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::{Frame, GridPoint, LatLon, Source, Window};
use crate::error::Result;

/// The model's shortest wave is 110 km long, so between nodes this close it is straight to a centimetre.
const NODE_SPACING_M: f64 = 3000.0;

/// The metres by which sea level lies above the ellipsoid.
pub(crate) fn geoid_height_m(at: LatLon) -> f64 {
    egm96::egm96_compute_altitude_offset(at.lat, at.lon)
}

/// Heights above sea level, from a source of heights above the ellipsoid.
pub(crate) struct AboveGeoid {
    above_ellipsoid: Arc<dyn Source>,
    frame: Frame,
    /// The height given to cells with no data, which is above sea level already.
    void_m: f32,
    node_spacing_cells: usize,
    /// A node takes 65,000 terms to work out, so each is kept.
    nodes_m: Mutex<FxHashMap<[usize; 2], f64>>,
}

impl AboveGeoid {
    pub fn new(above_ellipsoid: Arc<dyn Source>, frame: &Frame, void_m: f32) -> Self {
        let [width_m, height_m] = frame.cell_m();
        Self {
            above_ellipsoid,
            frame: frame.clone(),
            void_m,
            node_spacing_cells: ((NODE_SPACING_M / width_m.max(height_m)) as usize).max(1),
            nodes_m: Mutex::default(),
        }
    }

    /// The geoid at a node of the lattice; NaN where the node has no latitude and longitude.
    fn node_m(&self, node: [usize; 2]) -> f64 {
        let mut known = self.nodes_m.lock().unwrap_or_else(PoisonError::into_inner);
        *known.entry(node).or_insert_with(|| {
            let [column, row] = node.map(|index| (index * self.node_spacing_cells) as f64);
            let on_map = self.frame.to_map(GridPoint::new(column, row));
            self.frame
                .to_lat_lon(on_map)
                .map_or(f64::NAN, geoid_height_m)
        })
    }

    /// The geoid at a column of nodes, on a row of cells.
    fn between_rows_m(&self, node_column: usize, row: usize) -> f64 {
        let node_row = row / self.node_spacing_cells;
        let upper_m = self.node_m([node_column, node_row]);
        let lower_m = self.node_m([node_column, node_row + 1]);
        upper_m + (lower_m - upper_m) * self.fraction(row)
    }

    /// How far a column or a row is from the node before it to the next.
    fn fraction(&self, index: usize) -> f64 {
        (index % self.node_spacing_cells) as f64 / self.node_spacing_cells as f64
    }
}

impl Source for AboveGeoid {
    fn read(&self, window: Window, values: &mut [f32]) -> Result<()> {
        self.above_ellipsoid.read(window, values)?;
        for (row, line) in (window.row..).zip(values.chunks_exact_mut(window.width)) {
            let mut sides_m = [0.0; 2];
            for (column, value) in (window.column..).zip(line) {
                if column == window.column || column % self.node_spacing_cells == 0 {
                    let left = column / self.node_spacing_cells;
                    sides_m = [left, left + 1].map(|node| self.between_rows_m(node, row));
                }
                let geoid_m = sides_m[0] + (sides_m[1] - sides_m[0]) * self.fraction(column);
                *value = if value.is_nan() {
                    self.void_m
                } else {
                    *value - geoid_m as f32
                };
            }
        }
        Ok(())
    }

    fn block(&self) -> (usize, usize) {
        self.above_ellipsoid.block()
    }
}
