//! Where a vehicle can be seen from a lookout: a viewshed by rays, with a running horizon along each (the R2 method
//! of Franklin and Ray, 1994).
//!
//! Each place has a shadow: the altitude under which the ground between hides it. A cell takes the worst of nine
//! places on its square, and is worked out when it is first needed.

use std::f64::consts::{PI, TAU};

use nalgebra::{Point2, Point3, Vector2};

use crate::error::Result;
use crate::message::Setting;
use crate::terrain::{Frame, Layer, Source, TOUCH_CELLS, Terrain, Window, crossings};

/// A vehicle on the ground is seen if a point this far above the ground is: its roof, its aerial or a walker's head.
pub(crate) const SEEN_HEIGHT_M: f64 = 2.0;
/// The Earth's radius, over 1 less the 0.13 by which the air bends light to follow it.
const OPTICAL_RADIUS_M: f64 = 6_371_000.0 / (1.0 - 0.13);
/// Rays are no further apart than this, in cells, and a horizon is kept as often along each.
const SPACING_CELLS: f64 = 0.5;
/// An aircraft keeps this far off a shadow's edge, for the bulge of a patch between its samples.
const GUARD_M: f64 = 0.5;
/// Near the lookout a bulge within a patch hides much, so the ground is sampled more closely there.
const NEAR_CELLS: f64 = 8.0;
/// A place this near the lookout is straight under its eye.
const UNDERFOOT_CELLS: f64 = 1e-3;
/// Stands for a horizon that nothing is above, behind ground with no data. It is finite so that it can be blended.
const BLIND_M_PER_CELL: f64 = 1e9;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stay {
    Visible,
    Hidden,
}

impl Stay {
    pub fn setting(self) -> Setting {
        match self {
            Self::Visible => Setting::StayVisible,
            Self::Hidden => Setting::StayHidden,
        }
    }
}

/// A rule of sight on one terrain. It is cheap to clone.
#[derive(Debug, Clone)]
pub(crate) struct Sight {
    pub stay: Stay,
    /// In cells and metres.
    pub eye: Point3<f64>,
    /// For each cell, the altitude that an aircraft must be above to be seen, or under to be hidden. Where even the
    /// ground is in view it is `f32::MIN`.
    shadows: Layer,
    last: Vector2<f64>,
}

impl Sight {
    /// The lookout is at `at` in cells, and its eye at an altitude.
    pub fn new(terrain: &Terrain, stay: Stay, at: Point2<f64>, eye_m: f64) -> Self {
        let viewshed = Viewshed {
            terrain: terrain.clone(),
            stay,
            at,
            eye_m,
        };
        Self {
            stay,
            eye: Point3::new(at.x, at.y, eye_m),
            shadows: Layer::from_source(terrain.frame(), viewshed),
            last: terrain.frame().last(),
        }
    }

    /// The same on a `frame` whose cells each hold so many columns and rows of its own, and take the worst of them.
    pub fn coarsened(self, frame: &Frame, factors: Vector2<usize>) -> Self {
        let from_corner = self.eye.xy().coords.add_scalar(0.5);
        let at = from_corner.component_div(&factors.cast()).add_scalar(-0.5);
        Self {
            stay: self.stay,
            eye: at.push(self.eye.z).into(),
            shadows: Layer::from_source(
                frame,
                Worst {
                    fine: self,
                    factors,
                },
            ),
            last: frame.last(),
        }
    }

    /// Blocks the cells on which a vehicle on the ground would break the rule.
    pub fn mask(&self, terrain: &Terrain) -> Layer {
        Layer::from_source(terrain.frame(), Closed(self.clone()))
    }

    pub fn health(&self) -> Result<()> {
        self.shadows.values().health()
    }

    /// Visits each stretch of a leg on which some altitudes break the rule: its fractions, and their floor and top.
    pub fn met(&self, leg: [Point2<f64>; 2], mut visit: impl FnMut([f64; 2], [f64; 2])) {
        let mut visit_cell = |column: i64, row: i64, fractions: [f64; 2]| {
            let shadow_m = self.shadows.values().get(column, row);
            match (self.stay, shadow_m == f32::MIN) {
                (Stay::Visible, true) => {}
                (Stay::Visible, false) if shadow_m < f32::MAX => {
                    visit(fractions, [f64::NEG_INFINITY, shadow_m.into()])
                }
                (Stay::Hidden, false) if !shadow_m.is_nan() => {
                    visit(fractions, [shadow_m.into(), f64::INFINITY])
                }
                _ => visit(fractions, [f64::NEG_INFINITY, f64::INFINITY]),
            }
        };
        if (leg[1] - leg[0]).norm() <= TOUCH_CELLS {
            return visit_cell(leg[0].x.round() as i64, leg[0].y.round() as i64, [0.0, 1.0]);
        }
        // Moved by half a cell, the cells' squares are the patches of the walk.
        let moved = leg.map(|end| end + Vector2::repeat(0.5));
        crossings(moved, self.last.add_scalar(1.0), TOUCH_CELLS, |crossing| {
            visit_cell(crossing.column, crossing.row, crossing.t);
            true
        });
    }
}

struct Worst {
    fine: Sight,
    factors: Vector2<usize>,
}

impl Source for Worst {
    fn read(&self, window: Window, values: &mut [f32]) -> Result<()> {
        let shadows = self.fine.shadows.values();
        let worst = match self.fine.stay {
            Stay::Visible => f32::max,
            Stay::Hidden => f32::min,
        };
        let within =
            |cell: usize, factor: usize| (cell * factor) as i64..((cell + 1) * factor) as i64;
        for (index, value) in values.iter_mut().enumerate() {
            let columns = within(window.column + index % window.width, self.factors.x);
            let rows = within(window.row + index / window.width, self.factors.y);
            let fine =
                rows.flat_map(|row| columns.clone().map(move |column| shadows.get(column, row)));
            *value = fine.fold(f32::NAN, worst);
        }
        shadows.health()
    }
}

struct Closed(Sight);

impl Source for Closed {
    fn read(&self, window: Window, values: &mut [f32]) -> Result<()> {
        self.0
            .shadows
            .values()
            .read_without_keeping(window, values)?;
        for value in values {
            let is_in_view = *value == f32::MIN;
            *value = f32::from(is_in_view != (self.0.stay == Stay::Visible));
        }
        Ok(())
    }
}

struct Viewshed {
    terrain: Terrain,
    stay: Stay,
    at: Point2<f64>,
    eye_m: f64,
}

/// The rays over one window. A horizon is the steepest rise from the eye so far, in metres a cell.
struct Fan {
    middle: Vector2<f64>,
    first_rad: f64,
    rad_per_ray: f64,
    nearest_cells: f64,
    /// For each ray, at each step from `nearest_cells` on.
    horizons: Vec<Vec<f64>>,
}

impl Source for Viewshed {
    fn read(&self, window: Window, values: &mut [f32]) -> Result<()> {
        let corner = Point2::new(window.column as f64 - 0.5, window.row as f64 - 0.5);
        let fan = self.fan(
            corner,
            Vector2::new(window.width as f64, window.height as f64),
        );
        // The shadow, and its depth over the ground, at the corners, the edges' middles and the centres.
        let across = 2 * window.width + 1;
        let places = (0..across * (2 * window.height + 1)).map(|index| {
            corner + Vector2::new((index % across) as f64, (index / across) as f64) / 2.0
        });
        let shadows: Vec<_> = places
            .map(|place| self.shadow_and_depth_m(&fan, self.terrain.frame().clamp(place)))
            .collect();
        for (index, value) in values.iter_mut().enumerate() {
            let first = 2 * (index / window.width) * across + 2 * (index % window.width);
            let nine = (0..9).map(|place| shadows[first + place / 3 * across + place % 3]);
            let worst = match self.stay {
                Stay::Visible => f64::max,
                Stay::Hidden => f64::min,
            };
            let [shadow_m, depth_m] = nine.fold([f64::NAN; 2], |so_far, next| {
                [worst(so_far[0], next[0]), worst(so_far[1], next[1])]
            });
            *value = match shadow_m {
                _ if depth_m <= SEEN_HEIGHT_M => f32::MIN,
                _ if shadow_m > BLIND_M_PER_CELL.sqrt() => f32::MAX,
                _ if self.stay == Stay::Visible => (shadow_m + GUARD_M) as f32,
                _ => (shadow_m - GUARD_M) as f32,
            };
        }
        self.terrain.heights().health()
    }
}

impl Viewshed {
    fn fan(&self, corner: Point2<f64>, size: Vector2<f64>) -> Fan {
        let far_corner = corner + size;
        let corners = [
            corner,
            far_corner,
            Point2::new(corner.x, far_corner.y),
            Point2::new(far_corner.x, corner.y),
        ];
        let offsets = corners.map(|corner| corner - self.at);
        let nearest_cells = (self.at.sup(&corner).inf(&far_corner) - self.at).norm();
        let farthest_cells = offsets.iter().map(Vector2::norm).fold(0.0, f64::max);
        let middle = (offsets[0] + offsets[1])
            .try_normalize(0.0)
            .unwrap_or(Vector2::x());
        let angles_rad = offsets.map(|offset| angle_rad(middle, offset));
        let (first_rad, span_rad) = if nearest_cells < 1.0 {
            (-PI, TAU)
        } else {
            let first_rad = angles_rad.into_iter().fold(PI, f64::min);
            (
                first_rad,
                angles_rad.into_iter().fold(-PI, f64::max) - first_rad,
            )
        };
        let gaps = (span_rad * farthest_cells / SPACING_CELLS).ceil().max(1.0);
        let rad_per_ray = span_rad / gaps;
        let ray = |index: usize| {
            let direction =
                nalgebra::Rotation2::new(first_rad + rad_per_ray * index as f64) * middle;
            self.horizons(direction, nearest_cells, farthest_cells)
        };
        Fan {
            middle,
            first_rad,
            rad_per_ray,
            nearest_cells,
            horizons: (0..=gaps as usize).map(ray).collect(),
        }
    }

    fn horizons(
        &self,
        direction: Vector2<f64>,
        nearest_cells: f64,
        farthest_cells: f64,
    ) -> Vec<f64> {
        let steps = ((farthest_cells - nearest_cells) / SPACING_CELLS) as usize + 1;
        let grid = self.terrain.frame();
        let cell_m = grid.metric(self.at).length_m(direction);
        let mut horizons = Vec::with_capacity(steps);
        let mut horizon = -BLIND_M_PER_CELL;
        let ray = [self.at, self.at + direction * farthest_cells];
        self.terrain.walk(ray, TOUCH_CELLS, |piece| {
            let ground = piece.ground();
            let is_near = piece.t(0.0) * farthest_cells < NEAR_CELLS;
            let samples = if is_near { 8 } else { 2 };
            for fraction in (1..=samples).map(|sample| f64::from(sample) / f64::from(samples)) {
                let cells = piece.t(fraction) * farthest_cells;
                while horizons.len() < steps
                    && nearest_cells + SPACING_CELLS * (horizons.len() as f64) < cells
                {
                    horizons.push(horizon);
                }
                let rise = (ground.at(fraction) - fall_m(cells * cell_m) - self.eye_m) / cells;
                // Unknown ground may block a view, and cannot be counted on to.
                let is_on_the_map = grid.holds(self.at + direction * cells);
                let is_blind = rise.is_nan() && is_on_the_map && self.stay == Stay::Visible;
                horizon = if is_blind {
                    BLIND_M_PER_CELL
                } else {
                    horizon.max(rise)
                };
            }
            true
        });
        horizons.resize(steps, horizon);
        horizons
    }

    /// The shadow as an aircraft must take it, and its likeliest depth over the ground.
    fn shadow_and_depth_m(&self, fan: &Fan, place: Point2<f64>) -> [f64; 2] {
        let offset = place - self.at;
        let cells = offset.norm();
        let ground_m = self.terrain.ground_m(place);
        if cells < UNDERFOOT_CELLS {
            return [ground_m, 0.0];
        }
        let ray = ((angle_rad(fan.middle, offset) - fan.first_rad) / fan.rad_per_ray).max(0.0);
        let before = (ray as usize).min(fan.horizons.len() - 2);
        let step = (((cells - fan.nearest_cells) / SPACING_CELLS) as usize)
            .min(fan.horizons[before].len() - 1);
        let rays = [
            before.saturating_sub(1),
            before,
            before + 1,
            (before + 2).min(fan.horizons.len() - 1),
        ];
        let horizons = rays.map(|ray| fan.horizons[ray][step]);
        let [_, one, other, _] = horizons;
        let likely = one + (other - one) * (ray - before as f64).min(1.0);
        // A peak or a notch may lie between two rays. Its sides are no steeper than those that the rays beside show.
        let doubt = horizons
            .array_windows()
            .map(|[a, b]| (a - b).abs() / 2.0)
            .fold(0.0, f64::max);
        let safe = match self.stay {
            Stay::Visible => one.max(other) + doubt,
            Stay::Hidden => one.min(other) - doubt,
        };
        let distance_m = self.terrain.frame().metric(self.at).length_m(offset);
        let shadow_m =
            |horizon: f64| (self.eye_m + horizon * cells + fall_m(distance_m)).max(ground_m);
        [shadow_m(safe), shadow_m(likely) - ground_m]
    }
}

/// How far the Earth curves away under a level line of sight.
fn fall_m(distance_m: f64) -> f64 {
    distance_m * distance_m / (2.0 * OPTICAL_RADIUS_M)
}

fn angle_rad(from: Vector2<f64>, to: Vector2<f64>) -> f64 {
    from.perp(&to).atan2(from.dot(&to))
}
