//! Lays out the lines of an area or a corridor, so that the photos overlap on the real ground.

use std::sync::Arc;

use nalgebra::{Point2, Point3, Vector2};

use super::ground::Ground;
use super::job::Survey;
use super::track::{Track, across, beside, length_m, part, posts, spans_near};
use crate::layers::Spans;
use crate::mission::{Datum, Estimator};
use crate::route::simplified;
use crate::vehicle::{Spec, Vehicle};

/// On the sharpest ridge, the side overlap may be this much less than was asked. More lines would cost more than the
/// closer photos along them, which make up the count.
const SIDE_OVERLAP_SPARED: f64 = 0.1;
/// No ridge brings lines or photos closer than this fraction of their level spacing.
const LEAST_SPACING_FRACTION: f64 = 0.5;
/// The relief is looked at this often, as a fraction of a photo's length.
const LOOK_FRACTION: f64 = 0.15;
/// An aeroplane turns out and back in at a corridor's corner that is sharper than this.
const SHARPEST_BEND_DEG: f64 = 30.0;

/// A line to be flown, in metres.
#[derive(Clone)]
pub(super) struct FlightLine {
    pub track: Track,
    pub datum: Datum,
    pub photo_every_m: f64,
}

pub(super) struct Layout<'a> {
    pub ground: &'a Ground,
    pub estimator: &'a Estimator<'a>,
    pub vehicle: &'a Vehicle,
    pub survey: &'a Survey,
}

impl Layout<'_> {
    fn footprint_m(&self) -> [f64; 2] {
        self.survey.camera.footprint_m(self.survey.height_m())
    }

    /// On level ground: from one photo to the next, and from one line to the next.
    pub fn spacing_m(&self) -> [f64; 2] {
        [0, 1].map(|axis| {
            self.footprint_m()[axis] * (1.0 - self.survey.overlap_percent[axis] / 100.0)
        })
    }

    /// An aeroplane cannot slow down for its camera, and may have the wind behind it.
    pub fn least_photo_spacing_m(&self) -> f64 {
        let fastest_m_s = self.vehicle.spec(Spec::Speed) + self.vehicle.wind().speed_m_s();
        fastest_m_s * self.survey.camera.least_interval_s * f64::from(self.estimator.radius_m > 0.0)
    }

    pub fn speed_m_s(&self, line: &FlightLine) -> f64 {
        let camera_m_s =
            (100.0 * line.photo_every_m / self.survey.camera.least_interval_s).floor() / 100.0;
        match self.estimator.radius_m {
            0.0 => self.vehicle.spec(Spec::Speed).min(camera_m_s.max(0.01)),
            _ => self.vehicle.spec(Spec::Speed),
        }
    }

    /// How far a line runs on beyond its ground, so that the edge too is in most of the photos that the middle is.
    fn overshoot_m(&self) -> f64 {
        self.footprint_m()[0] / 4.0 + self.estimator.settling_m
    }

    /// The least fraction of a level view that any place on a track has, along it (axis 0) or across it.
    fn least_view_fraction(&self, track: &[Point2<f64>], axis: usize) -> f64 {
        let (height_m, footprint_m) = (self.survey.height_m(), self.footprint_m());
        let fractions = posts(track, LOOK_FRACTION * footprint_m[0])
            .into_iter()
            .map(|post| {
                let direction = [post.course, across(post.course)][axis];
                self.ground
                    .view_fraction(post.at, direction, height_m, footprint_m[axis])
            });
        fractions.fold(1.0, f64::min)
    }

    /// To the next line, over the ground of these tracks.
    fn line_spacing_m(&self, tracks: &[Track]) -> f64 {
        let level_m = self.spacing_m()[1];
        let fraction = tracks
            .iter()
            .map(|it| self.least_view_fraction(it, 1))
            .fold(1.0, f64::min);
        ((level_m + SIDE_OVERLAP_SPARED * self.footprint_m()[1]) * fraction)
            .clamp(LEAST_SPACING_FRACTION * level_m, level_m)
    }

    fn line(&self, track: Track, datum: Datum, heeds_relief: bool) -> FlightLine {
        let fraction = if heeds_relief {
            self.least_view_fraction(&track, 0)
        } else {
            1.0
        };
        let every_m =
            (10.0 * self.spacing_m()[0] * fraction.max(LEAST_SPACING_FRACTION)).floor() / 10.0;
        FlightLine {
            track,
            datum,
            photo_every_m: every_m.max(self.least_photo_spacing_m()).max(0.1),
        }
    }

    /// Parallel lines over closed outlines. Unless it `heeds_relief`, they are spaced as on level ground, which is quick.
    pub fn area(&self, outlines: &[Track], angle_deg: f64, heeds_relief: bool) -> Vec<FlightLine> {
        let along = Vector2::new(angle_deg.to_radians().sin(), angle_deg.to_radians().cos());
        let turned =
            |at: &Point2<f64>| Point2::new(at.coords.dot(&along), at.coords.dot(&across(along)));
        let outlines = Vec::from_iter(
            outlines
                .iter()
                .map(|outline| Vec::from_iter(outline.iter().map(turned))),
        );
        let level_m = self.spacing_m()[1];
        // The outermost lines lie this far outside, for the same reason as the overshoot.
        let margin_m = self.footprint_m()[1] / 4.0 - level_m / 3.0;
        let tracks_at = |y: f64| {
            let mut spans = spans_near(&outlines, y, (margin_m + level_m / 4.0).max(level_m / 2.0));
            // A short gap is not worth stopping the camera for.
            spans.dedup_by(|later, earlier| {
                let is_joined =
                    later[0] - earlier[1] < 2.0 * self.overshoot_m() + self.footprint_m()[0] / 2.0;
                earlier[1] = if is_joined {
                    earlier[1].max(later[1])
                } else {
                    earlier[1]
                };
                is_joined
            });
            let ends = |[from, to]: [f64; 2]| [from - self.overshoot_m(), to + self.overshoot_m()];
            let track = |span| {
                ends(span)
                    .map(|x| Point2::from(along * x + across(along) * y))
                    .to_vec()
            };
            Vec::from_iter(spans.into_iter().map(track))
        };
        let ys = || outlines.iter().flatten().map(|at| at.y);
        let (first, last) = (
            ys().fold(f64::INFINITY, f64::min) - margin_m,
            ys().fold(f64::NEG_INFINITY, f64::max) + margin_m,
        );
        let mut offsets_m = vec![0.0];
        while let Some(&offset_m) = offsets_m.last().filter(|&&it| first + it < last) {
            let between = || tracks_at(first + offset_m + level_m / 2.0);
            offsets_m.push(
                offset_m
                    + if heeds_relief {
                        self.line_spacing_m(&between())
                    } else {
                        level_m
                    },
            );
        }
        // They are drawn together, so that the last is as far outside as the first.
        let whole_m = offsets_m[offsets_m.len() - 1];
        let y_of = |offset_m: f64| {
            if whole_m > 0.0 {
                first + offset_m / whole_m * (last - first)
            } else {
                first.midpoint(last)
            }
        };
        let datum = self.ground.datum(along, level_m);
        let tracks = offsets_m
            .into_iter()
            .flat_map(|offset_m| tracks_at(y_of(offset_m)));
        tracks
            .map(|track| self.line(track, datum.clone(), heeds_relief))
            .collect()
    }

    /// Lines that are centred on a track, and how many lie side by side. Heights are taken from any `wire`.
    pub fn corridor(
        &self,
        middle: &[Point2<f64>],
        width_m: f64,
        wire: Option<Datum>,
    ) -> (Vec<FlightLine>, usize) {
        let cells = Vec::from_iter(
            middle
                .iter()
                .map(|&at| Point3::from(self.ground.cells(at).coords.push(0.0))),
        );
        let kept = simplified(
            self.ground.terrain.frame(),
            &cells,
            self.spacing_m()[1] / 10.0,
        );
        let middle = Vec::from_iter(kept.into_iter().map(|index| middle[index]));
        let heeds_relief = wire.is_none();
        let spacing_m = if heeds_relief {
            self.line_spacing_m(std::slice::from_ref(&middle))
        } else {
            self.spacing_m()[1]
        };
        let count = (width_m / spacing_m).ceil();
        let terrain = self.ground.terrain.clone();
        let datum = wire.unwrap_or_else(|| Arc::new(move |at| terrain.height_m(at.into())));
        let mut lines = Vec::new();
        for section in self.sections(&middle) {
            let section = part(
                section,
                [-self.overshoot_m(), length_m(section) + self.overshoot_m()],
            );
            let offsets_m =
                (0..count as u32).map(|index| (f64::from(index) - (count - 1.0) / 2.0) * spacing_m);
            let tracks = offsets_m
                .map(|offset_m| beside(&section, offset_m))
                .filter(|track| track.len() > 1);
            lines.extend(tracks.map(|track| self.line(track, datum.clone(), heeds_relief)));
        }
        (lines, count as usize)
    }

    /// The parts of a track that can be flown without leaving it.
    fn sections<'t>(&self, track: &'t [Point2<f64>]) -> Vec<&'t [Point2<f64>]> {
        let is_sharp = |&index: &usize| {
            let [before, after] = [index, index + 1].map(|to| track[to] - track[to - 1]);
            self.estimator.radius_m > 0.0 && before.angle(&after) > SHARPEST_BEND_DEG.to_radians()
        };
        let ends = [0]
            .into_iter()
            .chain((1..track.len() - 1).filter(is_sharp))
            .chain([track.len() - 1]);
        Vec::from_iter(ends)
            .array_windows()
            .map(|&[first, last]| &track[first..=last])
            .collect()
    }
}

/// The top of a wire's towers, as a datum. `None` unless the zone is such a wire.
pub(super) fn wire_of(zone: &crate::layers::Zone, ground: &Ground) -> Option<Datum> {
    let (spans, top) = (Spans::of(zone, &ground.terrain), zone.extent.top);
    let datum: Datum =
        Arc::new(move |at| Some(top.altitude_m(spans.nearest_m(at)?)).filter(|it| it.is_finite()));
    (zone.is_spanned && top.exists()).then_some(datum)
}
