//! The earth of one cross-section at each height of the road, from the real ground across it.

use nalgebra::{Point2, Vector2};

use super::site::Site;
use crate::route::{half_section, section_step_m};

/// The ground is read across the road no closer than this.
const LEAST_STEP_M: f64 = 1.25;
/// The table has so many steps from the bottom of the band to its top.
const STEPS: usize = 32;
/// The least curvature, in cubic metres for a square metre of road. It keeps the least from being a whole range.
const LEAST_CURVATURE: f64 = 0.05;

/// A convex function with a continuous slope. Where the true volume is not convex, as when a fill stops meeting the
/// ground, it goes on rising at its steepest.
pub(super) struct SectionTable {
    pub station_m: f64,
    lowest_m: f64,
    step_m: f64,
    /// The volume and its slope in the middle of each step.
    knots: [[f64; 2]; STEPS],
}

impl SectionTable {
    /// For `length_m` of road about a place. `aside` is a metre across the road, in cells.
    pub fn new(
        site: &Site,
        at: Point2<f64>,
        aside: Vector2<f64>,
        station_m: f64,
        length_m: f64,
    ) -> Option<Self> {
        let ground_m = Some(site.legs.terrain.ground_m(at)).filter(|it| it.is_finite())?;
        let depth_m = site.legs.band.highest_m.clamp(1.0, 8.0);
        let step_m = 2.0 * depth_m / STEPS as f64;
        let mut sides = [aside, -aside].map(|outwards| Side {
            outwards,
            grounds_m: Vec::new(),
        });
        let volumes_m3: [f64; STEPS + 1] = std::array::from_fn(|index| {
            let altitude_m = ground_m - depth_m + step_m * index as f64;
            length_m
                * sides
                    .iter_mut()
                    .map(|side| side.area_m2(site, at, altitude_m))
                    .sum::<f64>()
        });
        let least = (1..STEPS).min_by(|&a, &b| volumes_m3[a].total_cmp(&volumes_m3[b]))?;
        let mut knots: [[f64; 2]; STEPS] = std::array::from_fn(|index| {
            [0.0, (volumes_m3[index + 1] - volumes_m3[index]) / step_m]
        });
        let bend = LEAST_CURVATURE * length_m * step_m;
        knots[least][0] = volumes_m3[least].midpoint(volumes_m3[least + 1]);
        for index in least + 1..STEPS {
            let [volume_m3, slope] = knots[index - 1];
            let steeper = knots[index][1].max(slope + bend);
            knots[index] = [volume_m3 + step_m * slope.midpoint(steeper), steeper];
        }
        for index in (0..least).rev() {
            let [volume_m3, slope] = knots[index + 1];
            let steeper = knots[index][1].min(slope - bend);
            knots[index] = [volume_m3 - step_m * slope.midpoint(steeper), steeper];
        }
        Some(Self {
            station_m,
            lowest_m: ground_m - depth_m + step_m / 2.0,
            step_m,
            knots,
        })
    }

    /// The volume at an altitude, and its first and second derivatives.
    #[inline]
    pub fn at(&self, altitude_m: f64) -> [f64; 3] {
        let index = (((altitude_m - self.lowest_m) / self.step_m) as usize).min(STEPS - 2);
        let past_m = altitude_m - self.lowest_m - self.step_m * index as f64;
        let [volume_m3, slope] = self.knots[index];
        let curvature = (self.knots[index + 1][1] - slope) / self.step_m;
        [
            volume_m3 + past_m * (slope + curvature * past_m / 2.0),
            slope + curvature * past_m,
            curvature,
        ]
    }
}

/// The ground on one side of the centre line, which is read once however many heights are tried.
struct Side {
    outwards: Vector2<f64>,
    grounds_m: Vec<f64>,
}

impl Side {
    fn area_m2(&mut self, site: &Site, at: Point2<f64>, altitude_m: f64) -> f64 {
        let step_m = section_step_m(&site.metric).max(LEAST_STEP_M);
        // Every height asks for the same distances out, in the same order.
        let mut asked = 0;
        let depth_at_m = |out_m: f64| {
            if asked == self.grounds_m.len() {
                self.grounds_m
                    .push(site.legs.terrain.ground_m(at + self.outwards * out_m));
            }
            asked += 1;
            self.grounds_m[asked - 1] - altitude_m
        };
        let (earth, _) = half_section(&site.section, step_m, depth_at_m, |_| 1.0);
        earth.cut + earth.fill
    }
}
