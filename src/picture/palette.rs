//! The colours and the shading that the picture and the viewer share.

use nalgebra::{Vector2, Vector3};

use crate::route::ReturnHazard;
use crate::survey::{MISSED_FRACTION, THIN_FRACTION};
use crate::terrain::{GridPoint, Rgba, Terrain};

/// Red, green and blue.
pub type Rgb = [u8; 3];

// From Okabe and Ito's palette, which people with any common colour blindness can tell apart.
/// The raw path.
pub const RAW: Rgb = [0, 114, 178];
/// The finished route.
pub const SMOOTHED: Rgb = [213, 94, 0];
/// The start.
pub const START: Rgb = [0, 158, 115];
/// The goal.
pub const GOAL: Rgb = [204, 121, 167];
/// A breach of a limit.
pub const BREACH: Rgb = [190, 20, 50];
/// A zone to keep out of.
pub const ZONE: Rgb = [122, 48, 150];
/// The hazards of a return that are drawn, the gravest first.
pub const RETURN_HAZARDS: [(ReturnHazard, Rgb); 4] = [
    (ReturnHazard::Ground, BREACH),
    (ReturnHazard::Clearance, [240, 200, 40]),
    (ReturnHazard::NoData, [90, 90, 90]),
    (ReturnHazard::Zone, ZONE),
];
/// An area to keep within.
pub const KEPT_AREA: Rgb = [0, 96, 72];
/// A line not to cross.
pub const BARRIER_LINE: Rgb = [0, 60, 170];

/// For further paths, in turn.
pub const OTHERS: [Rgb; 8] = [
    [0, 0, 0],
    [226, 196, 0],
    [86, 180, 233],
    [51, 34, 136],
    [0, 130, 120],
    [136, 34, 85],
    [110, 110, 20],
    [130, 130, 130],
];

/// The colour of a job's sortie, counted from 0.
pub fn sortie_colour(index: usize) -> Rgb {
    const SORTIES: [Rgb; 6] = [
        SMOOTHED,
        RAW,
        [51, 34, 136],
        [0, 0, 0],
        [136, 34, 85],
        [86, 180, 233],
    ];
    SORTIES[index % SORTIES.len()]
}

/// The grades of a survey's cover, the best first: the least fraction of the photos of level ground, a colour and a name.
pub const COVER_GRADES: [(f64, Rgb, &str); 3] = [
    (THIN_FRACTION, [110, 200, 120], "well covered"),
    (MISSED_FRACTION, [250, 215, 60], "thinly covered"),
    (0.0, BREACH, "missed"),
];

/// The colour of ground that is in this fraction of the photos of level ground.
pub fn cover_colour(fraction: f64) -> Rgb {
    COVER_GRADES
        .iter()
        .find(|grade| fraction >= grade.0)
        .map_or(BREACH, |grade| grade.1)
}

/// Muted, so that the paths stand out.
const HEIGHTS: [Rgb; 5] = [
    [122, 152, 118],
    [170, 184, 140],
    [212, 202, 160],
    [196, 178, 160],
    [246, 244, 240],
];

/// The colour at a fraction, from 0 to 1, of the way between two.
pub fn mix(from: Rgb, to: Rgb, fraction: f64) -> Rgb {
    std::array::from_fn(|i| {
        (f64::from(from[i]) + (f64::from(to[i]) - f64::from(from[i])) * fraction.clamp(0.0, 1.0))
            .round() as u8
    })
}

/// The colour at a fraction, from 0 to 1, of a ramp of two or more colours.
pub fn ramp(stops: &[Rgb], fraction: f64) -> Rgb {
    let place = fraction.clamp(0.0, 1.0) * (stops.len() - 1) as f64;
    let before = (place as usize).min(stops.len() - 2);
    mix(stops[before], stops[before + 1], place - before as f64)
}

/// The colour of a fraction, from 0 to 1, of the range of heights.
pub fn height_colour(fraction: f64) -> Rgb {
    ramp(&HEIGHTS, fraction)
}

/// The height at a place, and the rise in metres a column and a row, measured over `spread` cells to each side.
pub fn relief(terrain: &Terrain, at: GridPoint, spread: f64) -> Option<(f64, Vector2<f64>)> {
    let height_m = terrain.height_m(at)?;
    let rise = |right: f64, down: f64| {
        let [before, after] = [-1.0, 1.0].map(|sign| {
            terrain.height_m(GridPoint::new(
                at.column + sign * right,
                at.row + sign * down,
            ))
        });
        let sides = f64::from(u8::from(before.is_some()) + u8::from(after.is_some()));
        (after.unwrap_or(height_m) - before.unwrap_or(height_m)) / (spread * sides.max(1.0))
    };
    Some((height_m, Vector2::new(rise(spread, 0.0), rise(0.0, spread))))
}

/// A colour on ground whose grades to the east and the north are given, lit from the north-west.
pub fn shaded(colour: Rgb, grades: Vector2<f64>) -> Rgb {
    let light = Vector3::new(-0.5, 0.5, std::f64::consts::FRAC_1_SQRT_2);
    let lit = Vector3::new(-grades.x, -grades.y, 1.0)
        .normalize()
        .dot(&light)
        .max(0.0)
        / light.z;
    if lit < 1.0 {
        mix(mix(colour, [28, 34, 52], 0.68), colour, lit)
    } else {
        mix(colour, [255, 253, 240], lit - 1.0)
    }
}

/// Shaded ground with a pixel of imagery over it. A photograph has shadows of its own, so it is shaded only lightly.
pub fn draped(ground: Rgb, [red, green, blue, alpha]: Rgba, grades: Vector2<f64>) -> Rgb {
    const SHADED_FRACTION: f64 = 0.5;
    let photo = [red, green, blue];
    let lit = mix(photo, shaded(photo, grades), SHADED_FRACTION);
    mix(ground, lit, f64::from(alpha) / f64::from(u8::MAX))
}
