//! What lies beside a leg: the geometry of the band that a margin sweeps.

use std::f64::consts::{PI, TAU};
use std::sync::LazyLock;

use nalgebra::{Point2, Vector2};

use super::Rules;
use crate::terrain::TOUCH_CELLS;

const SIDES: usize = 16;
static CORNERS: LazyLock<[Vector2<f64>; SIDES]> = LazyLock::new(|| {
    std::array::from_fn(|corner| TAU * corner as f64 / SIDES as f64)
        .map(|angle| Vector2::new(angle.cos(), angle.sin()))
});

/// Which way a doubt is settled.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fit {
    /// For planning: a little more room than the margin.
    Outer,
    /// For checking: only what is surely within the margin.
    Inner,
}

impl Rules {
    /// Visits heights of the ground within an aircraft's margin of a leg, each with the share of the leg that must
    /// clear it, until `visit` returns false. A straight or arched profile that clears these clears all of that ground.
    ///
    /// The margin's disc is taken as a polygon. Bilinear ground less a plane is highest on a region's border or at a
    /// cell centre, so the polygon at both ends, the tracks of its corners and the centres in between are enough.
    pub fn ground_beside(
        &self,
        leg: [Point2<f64>; 2],
        fit: Fit,
        mut visit: impl FnMut(f64, f64) -> bool,
    ) -> bool {
        if self.margin_m == 0.0 || !self.vehicle.flies() {
            return true;
        }
        let radius_m = if fit == Fit::Outer {
            self.margin_m / (PI / SIDES as f64).cos()
        } else {
            self.margin_m * 0.999
        };
        let frame = self.terrain.frame();
        let polygons = leg.map(|end| {
            let metric = frame.metric(end);
            CORNERS.map(|corner| end + metric.cells(corner * radius_m))
        });
        let mut along = |line: [Point2<f64>; 2], t_range: [f64; 2]| {
            self.terrain.walk(line, TOUCH_CELLS, |piece| {
                if piece.patch.is_void() {
                    return true;
                }
                let (ground, t) = (piece.ground(), |share| {
                    t_range[0] + (t_range[1] - t_range[0]) * piece.t(share)
                });
                let mut going = visit(t(0.0), ground.entry) && visit(t(1.0), ground.exit);
                ground.cover(0.01, |share, ground_m| {
                    going = going && visit(t(share), ground_m)
                });
                going
            })
        };
        let outline_clear = (0..SIDES).all(|i| {
            let [first, last] = polygons
                .each_ref()
                .map(|polygon| [polygon[i], polygon[(i + 1) % SIDES]]);
            along([first[0], last[0]], [0.0, 1.0])
                && along(first, [0.0; 2])
                && along(last, [1.0; 2])
        });
        let metric = frame.metric(nalgebra::center(&leg[0], &leg[1]));
        let travel = metric.metres(leg[1] - leg[0]);
        outline_clear
            && cells_near(leg, metric.span(radius_m), frame.last(), |column, row| {
                let ground_m = f64::from(self.terrain.heights().get(column, row));
                let centre = metric.metres(Point2::new(column as f64, row as f64) - leg[0]);
                ground_m.is_nan()
                    || within_disc(travel, centre, radius_m)
                        .is_none_or(|span| span.iter().all(|&t| visit(t, ground_m)))
            })
    }

    /// The highest ground within an aircraft's margin of a place.
    pub fn highest_near_m(&self, at: Point2<f64>) -> f64 {
        let mut highest_m = self.terrain.ground_m(at);
        self.ground_beside([at, at], Fit::Outer, |_, ground_m| {
            highest_m = highest_m.max(ground_m);
            true
        });
        highest_m
    }
}

/// Visits each cell of the raster whose centre is within `reach` columns and rows of some point of the leg,
/// from the leg's start onwards, until `visit` returns false.
#[inline]
pub(super) fn cells_near(
    [from, to]: [Point2<f64>; 2],
    reach: Vector2<f64>,
    last: Vector2<f64>,
    mut visit: impl FnMut(i64, i64) -> bool,
) -> bool {
    let change = to - from;
    let in_order = |a: f64, b: f64, reach: f64, last: f64| {
        let (low, high) = ((a.min(b) - reach).max(0.0), (a.max(b) + reach).min(last));
        let (first, end) = (
            low as i64 + i64::from((low as i64 as f64) < low),
            if high < 0.0 { -1 } else { high as i64 },
        );
        (first..=end).map(move |index| if a <= b { index } else { first + end - index })
    };
    in_order(from.y, to.y, reach.y, last.y).all(|row| {
        let t_at = |y: f64| ((y - from.y) / change.y).clamp(0.0, 1.0);
        let [a, b] = if change.y == 0.0 {
            [0.0, 1.0]
        } else {
            [t_at(row as f64 - reach.y), t_at(row as f64 + reach.y)]
        };
        in_order(
            from.x + change.x * a.min(b),
            from.x + change.x * a.max(b),
            reach.x,
            last.x,
        )
        .all(|column| visit(column, row))
    })
}

/// The shares of a leg from the origin between which it is within `radius` of `centre`.
fn within_disc(travel: Vector2<f64>, centre: Vector2<f64>, radius: f64) -> Option<[f64; 2]> {
    let length_squared = travel.norm_squared();
    if length_squared < 1e-18 {
        return (centre.norm() <= radius).then_some([0.0, 1.0]);
    }
    let room = radius * radius * length_squared - travel.perp(&centre).powi(2);
    if room < 0.0 {
        return None;
    }
    let [first, last] =
        [-room.sqrt(), room.sqrt()].map(|half| (travel.dot(&centre) + half) / length_squared);
    (first <= 1.0 && last >= 0.0).then_some([first.max(0.0), last.min(1.0)])
}

/// The shares of a leg from the origin between which it is within `radius` of a segment.
pub(super) fn within_capsule(
    travel: Vector2<f64>,
    [a, b]: [Vector2<f64>; 2],
    radius: f64,
) -> Option<[f64; 2]> {
    let beside = (b - a).try_normalize(1e-12).and_then(|unit| {
        let slabs = [
            (unit, 0.0, (b - a).norm()),
            (Vector2::new(-unit.y, unit.x), -radius, radius),
        ];
        slabs
            .into_iter()
            .try_fold([0.0_f64, 1.0], |[first, last], (axis, low, high)| {
                let (start, rate) = (-a.dot(&axis), travel.dot(&axis));
                if rate == 0.0 {
                    return (low..=high).contains(&start).then_some([first, last]);
                }
                let (p, q) = ((low - start) / rate, (high - start) / rate);
                Some([first.max(p.min(q)), last.min(p.max(q))])
                    .filter(|[first, last]| first <= last)
            })
    });
    let parts = [
        beside,
        within_disc(travel, a, radius),
        within_disc(travel, b, radius),
    ];
    parts
        .into_iter()
        .flatten()
        .reduce(|all, part| [all[0].min(part[0]), all[1].max(part[1])])
}
