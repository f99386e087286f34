//! A wire that hangs between towers, and so does not follow the ground.

use nalgebra::{Point2, Point3};

use super::zone::{Shape, Zone};
use crate::geometry::{first_contact, nearest_fraction, nearest_point};
use crate::terrain::Terrain;

/// The straight lines between the feet of neighbouring towers, in cells and metres. A wire sags under the line between
/// their tops, so it is nowhere higher over these than the towers are tall.
#[derive(Debug, Clone, Default)]
pub(crate) struct Spans(Vec<[Point3<f64>; 2]>);

impl Spans {
    /// There are none unless the zone is a line of spans.
    pub fn of(zone: &Zone, terrain: &Terrain) -> Self {
        let (Shape::Barrier(towers), true) = (&zone.shape, zone.is_spanned) else {
            return Self::default();
        };
        // A tower on unknown ground may stand at any height.
        let foot = |at: Point2<f64>| {
            at.coords
                .push(terrain.height_m(at.into()).unwrap_or(f64::INFINITY))
                .into()
        };
        let feet = Vec::from_iter(
            towers
                .iter()
                .filter_map(|&at| terrain.frame().position(at))
                .map(foot),
        );
        Self(feet.array_windows().copied().collect())
    }

    /// The greatest altitude of any span where it is within so many cells of a leg.
    pub fn highest_near_m(&self, leg: [Point2<f64>; 2], within_cells: f64) -> f64 {
        let is_near = |span: &&[Point3<f64>; 2]| {
            let span = span.map(|foot| foot.xy());
            let is_within = |line, end| off_cells(line, end) <= within_cells;
            first_contact(span, leg).is_some()
                || leg.iter().any(|&end| is_within(span, end))
                || span.iter().any(|&end| is_within(leg, end))
        };
        let altitudes_m = self
            .0
            .iter()
            .filter(is_near)
            .flat_map(|span| leg.map(|end| altitude_beside_m(span, end)));
        altitudes_m.fold(f64::NEG_INFINITY, f64::max)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The altitude of the nearest point of any span.
    pub fn nearest_m(&self, at: Point2<f64>) -> Option<f64> {
        let off = |span: &&[Point3<f64>; 2]| off_cells(span.map(|foot| foot.xy()), at);
        let nearest = self.0.iter().min_by(|a, b| off(a).total_cmp(&off(b)))?;
        Some(altitude_beside_m(nearest, at))
    }
}

fn off_cells(line: [Point2<f64>; 2], at: Point2<f64>) -> f64 {
    (nearest_point(line, at) - at).norm()
}

fn altitude_beside_m([from, to]: &[Point3<f64>; 2], at: Point2<f64>) -> f64 {
    match from.z + to.z {
        f64::INFINITY => f64::INFINITY,
        _ => from.z + (to.z - from.z) * nearest_fraction(at - from.xy(), (to - from).xy()),
    }
}
