//! Shapes that ordinary layers have and that are no zones as they stand: flat outlines, and pins that label an area.

use super::feature::{Feature, Geometry};
use super::found::{Found, Purpose};
use super::heights::Heights;
use super::locate::numbers;
use crate::geometry::{encloses, sides};
use crate::layers::globe::Bounds;
use crate::terrain::Location;

/// A polygon without its rings that enclose nothing, such as a sliver that was rounded flat or the wall of a solid.
///
/// A flat outline is still a line that must not be crossed, or one to arrive at. It has no inside to keep within.
pub(super) fn without_flat_rings(
    geometry: Geometry<Location>,
    purpose: Purpose,
) -> Option<Geometry<Location>> {
    let Geometry::Polygon(mut rings) = geometry else {
        return Some(geometry);
    };
    let outline = rings.first()?;
    if outline.len() < 3 {
        let is_line = outline.len() == 2 && matches!(purpose, Purpose::Avoid | Purpose::Places);
        return is_line.then(|| Geometry::Line(rings.swap_remove(0)));
    }
    rings.retain(|ring| ring.len() >= 3);
    Some(Geometry::Polygon(rings))
}

/// Removes each point that lies in a polygon of the same file, unless it has heights that the polygon has not.
pub(super) fn remove_pins(found: &mut [Found]) {
    let is_point = |geometry: &Geometry<Location>| matches!(geometry, Geometry::Point(_));
    let has_point = |found: &Found| {
        found
            .feature
            .parts
            .iter()
            .any(|part| is_point(&part.geometry))
    };
    if !found.iter().any(has_point) {
        return;
    }
    let heights = |feature: &Feature<Location>| {
        Heights::of(feature.properties.iter().map(|(key, value)| (key, value)))
    };
    let mut areas = Vec::new();
    for Found { feature, .. } in &*found {
        for part in &feature.parts {
            if let Geometry::Polygon(rings) = &part.geometry {
                let rings: Vec<Vec<_>> = rings
                    .iter()
                    .map(|ring| ring.iter().map(numbers).collect())
                    .collect();
                areas.push((Bounds::around(rings.concat()), rings, heights(feature)));
            }
        }
    }
    for Found { feature, .. } in found.iter_mut().filter(|found| has_point(found)) {
        let own_heights = heights(feature);
        let has_none = own_heights == Heights::of([]);
        let is_covered = |at| {
            areas.iter().any(|(bounds, rings, heights)| {
                bounds.low <= at
                    && at <= bounds.high
                    && encloses(rings.iter().flat_map(|ring| sides(ring)), at)
                    && (has_none || *heights == own_heights)
            })
        };
        feature.parts.retain(
            |part| !matches!(&part.geometry, Geometry::Point(at) if is_covered(numbers(at))),
        );
    }
}
