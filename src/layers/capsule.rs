//! Where a leg comes within a distance of a point or of a segment.
//!
//! The places within a radius of a segment form a capsule: a rectangle with a disc at each end. A capsule is convex,
//! so a leg is inside it over one stretch. Legs start at the origin, and all lengths are in one unit.

use nalgebra::Vector2;

/// A leg or a segment shorter than this is a point.
const NO_LENGTH: f64 = 1e-9;

/// The fractions of a leg between which it is within `radius` of `centre`.
pub(crate) fn within_disc(
    travel: Vector2<f64>,
    centre: Vector2<f64>,
    radius: f64,
) -> Option<[f64; 2]> {
    let length_squared = travel.norm_squared();
    if length_squared < NO_LENGTH * NO_LENGTH {
        return (centre.norm() <= radius).then_some([0.0, 1.0]);
    }
    let discriminant = radius * radius * length_squared - travel.perp(&centre).powi(2);
    if discriminant < 0.0 {
        return None;
    }
    let first = (travel.dot(&centre) - discriminant.sqrt()) / length_squared;
    let last = (travel.dot(&centre) + discriminant.sqrt()) / length_squared;
    (first <= 1.0 && last >= 0.0).then_some([first.max(0.0), last.min(1.0)])
}

/// The fractions of a leg between which it is within `radius` of a segment.
pub(crate) fn within_capsule(
    travel: Vector2<f64>,
    [start, end]: [Vector2<f64>; 2],
    radius: f64,
) -> Option<[f64; 2]> {
    let parts = [
        within_rectangle(travel, [start, end], radius),
        within_disc(travel, start, radius),
        within_disc(travel, end, radius),
    ];
    parts
        .into_iter()
        .flatten()
        .reduce(|all, part| [all[0].min(part[0]), all[1].max(part[1])])
}

/// Clips the leg to the capsule's rectangle, an axis at a time (Liang and Barsky, 1984).
fn within_rectangle(
    travel: Vector2<f64>,
    [start, end]: [Vector2<f64>; 2],
    radius: f64,
) -> Option<[f64; 2]> {
    let along = (end - start).try_normalize(NO_LENGTH)?;
    let across = Vector2::new(-along.y, along.x);
    let mut fractions = [0.0, 1.0];
    for (axis, bounds) in [
        (along, [0.0, (end - start).norm()]),
        (across, [-radius, radius]),
    ] {
        fractions = within_slab(fractions, -start.dot(&axis), travel.dot(&axis), bounds)?;
    }
    Some(fractions)
}

/// Narrows `fractions` to those at which `start + rate * fraction` is between `low` and `high`.
pub(crate) fn within_slab(
    fractions: [f64; 2],
    start: f64,
    rate: f64,
    [low, high]: [f64; 2],
) -> Option<[f64; 2]> {
    if rate == 0.0 {
        return (low..=high).contains(&start).then_some(fractions);
    }
    let at_low = (low - start) / rate;
    let at_high = (high - start) / rate;
    let first = fractions[0].max(at_low.min(at_high));
    let last = fractions[1].min(at_low.max(at_high));
    (first <= last).then_some([first, last])
}
