//! Where a limit of slope holds a route on the ground back.

use nalgebra::{Point2, Point3};

use super::survey::Survey;
use crate::legs::LegValidator;
use crate::vehicle::Limit;

/// A limit binds on a leg that comes within this of it...
const NEAR_DEG: f64 = 0.5;
/// ...where the leg may be moved by this many times its tolerance.
const STRAYS: f64 = 1.25;

/// For each leg off the roads that is held by a limit, the limit and the place. `path` is in cells.
pub(crate) fn binding_slopes(
    legs: &LegValidator,
    path: &[Point3<f64>],
) -> Vec<(Limit, Point2<f64>)> {
    let mut strayed = (**legs).clone();
    strayed.tolerance_m *= STRAYS;
    let strayed = LegValidator::new(strayed);
    let parts = path
        .array_windows()
        .flat_map(|&[from, to]| legs.surface_parts(from, to));
    let binding = parts.filter(|part| !part.is_on_road()).filter_map(|part| {
        let [from, to] = part.ends;
        let surveys = [
            Survey::of(legs, from, to),
            Survey::beside(&strayed, [from.xy(), to.xy()]),
        ];
        let peaks = surveys.iter().flat_map(|it| {
            [
                (Limit::MaxClimb, it.climb),
                (Limit::MaxDescent, it.descent),
                (Limit::MaxSideSlope, it.side),
                (Limit::MaxSlope, it.slope),
            ]
        });
        let excesses = peaks.filter_map(|(limit, peak)| {
            Some((
                peak.in_degrees().value - legs.vehicle.limit(limit)?,
                limit,
                peak.t,
            ))
        });
        let (excess_deg, limit, t) = excesses.max_by(|a, b| a.0.total_cmp(&b.0))?;
        (excess_deg > -NEAR_DEG).then(|| (limit, from.lerp(&to, t).xy()))
    });
    binding.collect()
}
