//! Lines of equal value on a map, such as contours and isochrones.

use super::canvas::{Pixel, pixel};
use super::window::MapWindow;
use crate::GridPoint;

const LATTICE_PX: f64 = 3.0;

/// A quantity at the nodes of a lattice over a map. It is NaN where it is not known.
pub(super) struct Sampled {
    /// Row by row.
    nodes: Vec<(Pixel, f64)>,
    columns: usize,
}

impl Sampled {
    pub fn over(window: &MapWindow, value: impl Fn(GridPoint) -> f64) -> Self {
        let [columns, rows] = [0, 1].map(|axis| (window.size_px[axis] / LATTICE_PX) as usize + 1);
        let nodes = (0..rows * columns)
            .map(|index| pixel((index % columns) as f64, (index / columns) as f64) * LATTICE_PX);
        Self {
            nodes: nodes.map(|at| (at, value(window.place(at)))).collect(),
            columns,
        }
    }

    pub fn known(&self) -> impl Iterator<Item = f64> {
        self.nodes
            .iter()
            .map(|node| node.1)
            .filter(|value| value.is_finite())
    }

    /// Marching squares. A line stops where the quantity is not known.
    pub fn line_at(&self, level: f64) -> Vec<[Pixel; 2]> {
        let (lattice, columns) = (&self.nodes, self.columns);
        let mut strokes = Vec::new();
        for first in
            (0..lattice.len().saturating_sub(columns)).filter(|index| (index + 1) % columns != 0)
        {
            let corners = [0, 1, columns + 1, columns, 0].map(|offset| lattice[first + offset]);
            let mut crossings = corners
                .array_windows()
                .filter(|&&[(_, a), (_, b)]| a < level && b >= level || b < level && a >= level)
                .map(|&[(from, a), (to, b)]| from + (to - from) * ((level - a) / (b - a)));
            while let (Some(from), Some(to)) = (crossings.next(), crossings.next()) {
                strokes.push([from, to]);
            }
        }
        strokes
    }
}

/// Strokes as one line with gaps in it.
pub(super) fn with_gaps(strokes: &[[Pixel; 2]]) -> impl Iterator<Item = Pixel> {
    strokes
        .iter()
        .flat_map(|&[from, to]| [from, to, pixel(f64::NAN, f64::NAN)])
}
