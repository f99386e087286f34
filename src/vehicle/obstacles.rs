//! Blocked cells, cost factors and closed zones, and whether a leg keeps away from them.

use std::sync::Arc;

use nalgebra::{Point2, Point3, Vector2};

use super::margin::{cells_near, within_capsule};
use super::{Fit, HEIGHT_SLACK_M, PlacedZone, Rules, Zone};

use crate::{Error, Frame, Layer, Result};

/// The gap that the planner leaves beside a blocked cell, so that a route still misses it when rounded in a file.
const GAP_CELLS: f64 = 1e-3;

#[derive(Debug, Clone)]
pub(crate) struct Obstacles {
    pub masks: Vec<Layer>,
    pub factors: Option<Layer>,
    pub zones: Arc<[PlacedZone]>,
    pub least_factor: f64,
    pub mean_factor: f64,
    /// Whether any cell at all may be blocked.
    pub may_block: bool,
}

impl Obstacles {
    pub fn new(
        frame: &Frame,
        masks: &[Layer],
        factors: Option<&Layer>,
        zones: &[Zone],
    ) -> Result<Self> {
        for (flag, layer) in masks
            .iter()
            .map(|mask| ("--avoid", mask))
            .chain(factors.map(|layer| ("--cost", layer)))
        {
            if !layer.fits(frame) {
                return Err(Error::setting(
                    flag,
                    "the layer was made for another grid; make it with this terrain's frame",
                ));
            }
        }
        let (mut least_factor, mut mean_factor, mut may_block) = (1.0, 1.0, !masks.is_empty());
        if let Some(factors) = factors {
            let statistics = factors.values().statistics()?;
            (least_factor, mean_factor) = (
                statistics.range.map_or(1.0, |(least, _)| least.into()),
                statistics.mean,
            );
            may_block |= statistics.void_cells > 0;
            if least_factor < 0.0 {
                let problem = format!(
                    "a factor is {least_factor}; factors are 0 or more. To block a cell, give it no data"
                );
                return Err(Error::setting("--cost", problem));
            }
        }
        let zones = zones
            .iter()
            .map(|zone| zone.place(frame))
            .collect::<Result<_>>()?;
        Ok(Self {
            masks: masks.to_vec(),
            factors: factors.cloned(),
            zones,
            least_factor,
            mean_factor,
            may_block,
        })
    }

    /// The first failure to read a layer.
    pub fn health(&self) -> Result<()> {
        self.masks
            .iter()
            .chain(&self.factors)
            .try_for_each(|layer| layer.values().health())
    }

    /// A mask blocks where it is not 0, and either kind of layer where it has no data.
    #[inline]
    pub fn blocks(&self, column: i64, row: i64) -> bool {
        self.masks
            .iter()
            .any(|mask| mask.values().get(column, row) != 0.0)
            || self.factor(column, row).is_nan()
    }

    #[inline]
    pub fn factor(&self, column: i64, row: i64) -> f64 {
        self.factors
            .as_ref()
            .map_or(1.0, |factors| factors.values().get(column, row).into())
    }
}

impl Rules {
    /// The share of the leg at which it meets a blocked cell, a zone, or ground that it must keep its margin from.
    #[inline]
    pub fn first_obstacle(&self, from: Point3<f64>, to: Point3<f64>, fit: Fit) -> Option<f64> {
        let leg = [from.xy(), to.xy()];
        let mut first_t = self.first_closed_cell(leg, fit);
        let slack_m = if fit == Fit::Outer {
            HEIGHT_SLACK_M
        } else {
            0.05
        };
        self.zones_met(leg, fit, |zone, span| {
            let [a, b] = span.map(|t| from.z + (to.z - from.z) * t);
            let passes = a.min(b) >= zone.top_m - slack_m || a.max(b) <= zone.floor_m + slack_m;
            if !(self.vehicle.flies() && passes) {
                first_t = Some(first_t.map_or(span[0], |t: f64| t.min(span[0])));
            }
        });
        first_t
    }

    /// Visits each stretch of the leg that is within the margin of a zone, seen from above.
    pub fn zones_met(
        &self,
        leg: [Point2<f64>; 2],
        fit: Fit,
        mut visit: impl FnMut(&PlacedZone, [f64; 2]),
    ) {
        for zone in self.obstacles.zones.iter() {
            let metric = self
                .terrain
                .frame()
                .metric(nalgebra::center(&leg[0], &leg[1]));
            zone.spans(leg, &metric, self.room_m(metric.cell_m(), fit), |span| {
                visit(zone, span)
            });
        }
    }

    /// Whether a land vehicle keeps its margin from ground over its greatest slope.
    pub fn shuns_steep_ground(&self) -> bool {
        self.margin_m > 0.0 && self.slope_grade.is_finite()
    }

    /// Whether any part of the patch is over the greatest slope.
    pub fn is_steep(&self, column: i64, row: i64) -> bool {
        let patch = self.terrain.patch(column, row);
        let metric = self
            .terrain
            .frame()
            .metric(Point2::new(column as f64 + 0.5, row as f64 + 0.5));
        SQUARE
            .iter()
            .any(|&corner| metric.grade(patch.gradient(corner)) > self.slope_grade * 1.0001 + 1e-4)
    }

    #[inline]
    pub fn first_closed_cell(&self, leg: [Point2<f64>; 2], fit: Fit) -> Option<f64> {
        let blocked = self.obstacles.may_block.then(|| {
            self.first_square(leg, -0.5, fit, |column, row| {
                self.obstacles.blocks(column, row)
            })
        });
        let steep = || {
            self.shuns_steep_ground()
                .then(|| self.first_square(leg, 0.0, fit, |x, y| self.is_steep(x, y)))
        };
        blocked.flatten().or_else(|| steep().flatten())
    }

    fn room_m(&self, cell_m: f64, fit: Fit) -> f64 {
        match fit {
            Fit::Outer => self.margin_m * 1.001 + GAP_CELLS * cell_m,
            Fit::Inner => self.margin_m * 0.995 + 1e-9 * cell_m,
        }
    }

    /// Squares are a cell wide, and start at `corner` from their cell's centre.
    fn first_square(
        &self,
        leg: [Point2<f64>; 2],
        corner: f64,
        fit: Fit,
        closed: impl Fn(i64, i64) -> bool,
    ) -> Option<f64> {
        let frame = self.terrain.frame();
        let metric = frame.metric(nalgebra::center(&leg[0], &leg[1]));
        let (room_m, travel) = (
            self.room_m(metric.cell_m(), fit),
            metric.metres(leg[1] - leg[0]),
        );
        let from_centres = leg.map(|end| end - Vector2::repeat(corner + 0.5));
        let mut first_t = None;
        cells_near(
            from_centres,
            metric.span(room_m).add_scalar(0.5),
            frame.last(),
            |column, row| {
                if closed(column, row) {
                    let origin = Point2::new(column as f64 + corner, row as f64 + corner) - leg[0];
                    let side =
                        |i: usize| [i, (i + 1) % 4].map(|end| metric.metres(origin + SQUARE[end]));
                    let starts_inside = origin.iter().all(|cells| (-1.0..=0.0).contains(cells));
                    let met = (0..4)
                        .filter_map(|i| within_capsule(travel, side(i), room_m))
                        .map(|span| span[0]);
                    first_t = met.chain(starts_inside.then_some(0.0)).reduce(f64::min);
                }
                first_t.is_none()
            },
        );
        first_t
    }
}

const SQUARE: [Vector2<f64>; 4] = [
    Vector2::new(0.0, 0.0),
    Vector2::new(1.0, 0.0),
    Vector2::new(1.0, 1.0),
    Vector2::new(0.0, 1.0),
];
