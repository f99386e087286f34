//! How many bodies lie in each direction.

use super::{Crowd, MOST_DIRECTIONS};

/// Keeps a body with no radius on a border at every heading, despite rounding.
const TOUCH_DEG: f64 = 1e-7;

/// Equal slices of a disc that turn with the vehicle. Sector 0 starts dead ahead, and they run clockwise.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sectors {
    count: usize,
    radius_m: f64,
}

impl Sectors {
    /// So many sectors, reaching so far. More than 3,600 is taken as 3,600.
    pub fn new(count: usize, radius_m: f64) -> Self {
        Self {
            count: count.min(MOST_DIRECTIONS),
            radius_m,
        }
    }

    /// How many of the neighbours of body `me` are in each sector. One that touches a border counts on both sides.
    pub fn count(&self, crowd: &Crowd, me: usize) -> Vec<usize> {
        let (mut counts, width_deg) = (vec![0; self.count], 360.0 / self.count as f64);
        for seen in crowd.neighbours(me, self.radius_m) {
            let radius_m = crowd.bodies()[seen.index].radius_m.max(0.0);
            let covers_me = seen.distance_m <= radius_m;
            let half_deg = if covers_me {
                180.0
            } else {
                (radius_m / seen.distance_m).asin().to_degrees() + TOUCH_DEG
            };
            let [first, last] = [-half_deg, half_deg]
                .map(|side| ((seen.bearing_deg + side) / width_deg).floor() as i64);
            for sector in (first..=last).take(self.count) {
                counts[sector.rem_euclid(self.count as i64) as usize] += 1;
            }
        }
        counts
    }
}
