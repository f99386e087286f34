//! A fan of rays that measures how far the ground and obstacles are.

use nalgebra::Vector2;

use super::{Body, MOST_DIRECTIONS};
use crate::message::Setting;
use crate::{Error, Planner, Result};

/// A fan of rays, level at the eye and centred on the heading. A bad setting is reported when it is read.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct RangeFinder {
    range_m: f64,
    rays: usize,
    spread_deg: f64,
}

impl RangeFinder {
    /// Three rays over 60 degrees that reach so far.
    pub fn new(range_m: f64) -> Self {
        Self {
            range_m,
            rays: 3,
            spread_deg: 60.0,
        }
    }

    /// Sets the number of rays, from 1 to 3,600.
    #[must_use]
    pub fn rays(self, rays: usize) -> Self {
        Self { rays, ..self }
    }

    /// Sets the angle from the first ray to the last. At 360 they are spaced evenly all round, with one dead ahead.
    #[must_use]
    pub fn spread_deg(self, spread_deg: f64) -> Self {
        Self { spread_deg, ..self }
    }

    /// Each ray's angle from the heading, from left to right, positive to the right.
    pub fn bearings_deg(&self) -> Vec<f64> {
        let rays = self.rays.min(MOST_DIRECTIONS);
        let gaps = if self.spread_deg == 360.0 {
            rays
        } else {
            rays.saturating_sub(1)
        };
        let ahead = if gaps == rays {
            (rays / 2) as f64
        } else {
            gaps as f64 / 2.0
        };
        (0..rays)
            .map(|ray| (ray as f64 - ahead) * self.spread_deg / gaps.max(1) as f64)
            .collect()
    }

    /// Measures along each ray to the planner's ground, blocked cells and zones.
    pub fn read(&self, planner: &Planner, body: &Body) -> Result<Ranges> {
        self.validate()?;
        let terrain = planner.terrain();
        let measure = |bearing_deg: f64| {
            let (east, north) = (body.heading_deg + bearing_deg).to_radians().sin_cos();
            let end = (
                terrain
                    .frame()
                    .moved(body.at, Vector2::new(east, north) * self.range_m),
                body.altitude_m,
            );
            let hits = [
                terrain.first_hit(body.eye(), end),
                planner.first_obstacle(body.eye(), end)?,
            ];
            Ok(hits
                .into_iter()
                .flatten()
                .reduce(f64::min)
                .map(|share| share * self.range_m))
        };
        Ok(Ranges {
            distances_m: self
                .bearings_deg()
                .into_iter()
                .map(measure)
                .collect::<Result<_>>()?,
        })
    }

    fn validate(&self) -> Result<()> {
        let (setting, value, fix) = if !(self.range_m > 0.0 && self.range_m.is_finite()) {
            ("range_m", self.range_m, "a distance above 0")
        } else if !(1..=MOST_DIRECTIONS).contains(&self.rays) {
            ("rays", self.rays as f64, "1 to 3600")
        } else if !(0.0..=360.0).contains(&self.spread_deg) {
            ("spread_deg", self.spread_deg, "0 to 360 degrees")
        } else {
            return Ok(());
        };
        Err(Error::setting(
            Setting::RangeFinder,
            format!("a {setting} of {value} is not allowed for a range finder; give {fix}"),
        ))
    }
}

/// One reading of a [`RangeFinder`].
#[derive(Debug, Clone, PartialEq)]
pub struct Ranges {
    distances_m: Vec<Option<f64>>,
}

impl Ranges {
    /// Each ray's distance from the body's centre, from left to right, or `None` if nothing is in range.
    pub fn distances_m(&self) -> &[Option<f64>] {
        &self.distances_m
    }

    /// The least of the distances.
    pub fn nearest_m(&self) -> Option<f64> {
        self.distances_m.iter().flatten().copied().reduce(f64::min)
    }
}
