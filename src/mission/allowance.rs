//! The room that a mission leaves inside the limits, for what the model of its flight does not know.

use crate::error::Result;
use crate::message::{Notice, NoticeKind};
use crate::mission::Airframe;
use crate::planner::{Place, Planner};
use crate::vehicle::{Limit, Vehicle};

/// Over seven flights in ArduPlane's simulator, a model with these lags had the least clearance to within 7 m, and the
/// track to within 3 m as a median.
const AEROPLANE: Allowance = Allowance {
    height_m: 7.0,
    side_m: 5.0,
};
/// A rotorcraft cuts a corner by up to the radius in which it counts a waypoint as reached, 2 m in ArduCopter.
const ROTORCRAFT: Allowance = Allowance {
    height_m: 2.0,
    side_m: 2.0,
};
/// ArduRover cut a corner by 2.5 m in its simulator.
const ROVER: Allowance = Allowance {
    height_m: 0.0,
    side_m: 3.0,
};
/// At each edge of a narrow band, the allowance takes no more than this fraction of it.
const MOST_OF_THE_RANGE: f64 = 0.125;

#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(crate) struct Allowance {
    /// Above the clearance, and under the greatest height and the ceiling.
    pub height_m: f64,
    /// Added to an aircraft's margin. It is the least that a rover keeps from zones.
    pub side_m: f64,
}

impl Allowance {
    pub fn for_flight(vehicle: &Vehicle, airframe: Airframe) -> Self {
        let usual = match airframe {
            Airframe::Aeroplane => AEROPLANE,
            Airframe::Rotorcraft => ROTORCRAFT,
            Airframe::Rover => return ROVER,
        };
        Self {
            height_m: usual
                .height_m
                .min(MOST_OF_THE_RANGE * height_range_m(vehicle)),
            ..usual
        }
    }

    pub fn halved(self) -> Self {
        Self {
            height_m: self.height_m / 2.0,
            side_m: self.side_m / 2.0,
        }
    }

    /// The vehicle with its limits drawn in by this much.
    pub fn narrow(self, vehicle: &Vehicle) -> Vehicle {
        if !vehicle.flies() {
            return vehicle.clone();
        }
        let value = |limit| vehicle.limit(limit).unwrap_or(0.0);
        let mut narrowed = vehicle
            .clone()
            .with(Limit::Clearance, value(Limit::Clearance) + self.height_m)
            .with(Limit::Margin, value(Limit::Margin) + self.side_m);
        for limit in [Limit::MaxAgl, Limit::Ceiling] {
            if let Some(top_m) = vehicle.limit(limit) {
                narrowed = narrowed.with(limit, top_m - self.height_m);
            }
        }
        narrowed
    }

    pub fn narrow_planner(self, planner: &Planner) -> Planner {
        let narrowed = planner.trying(self.narrow(planner.vehicle()));
        match planner.vehicle().flies() {
            true => narrowed,
            false => narrowed.off_zones_by_m(self.side_m),
        }
    }

    pub fn note(self) -> Notice {
        Notice::note(
            NoticeKind::Operation,
            format!(
                "the flight is kept {:.1} m inside each limit of height, and {:.1} m further from ground and zones at its sides",
                self.height_m, self.side_m
            ),
        )
    }
}

/// The height between the clearance and the greatest height above the ground.
pub(super) fn height_range_m(vehicle: &Vehicle) -> f64 {
    vehicle.limit(Limit::MaxAgl).unwrap_or(f64::INFINITY)
        - vehicle.limit(Limit::Clearance).unwrap_or(0.0)
}

/// The same place for a narrowed planner: one that has a height is moved just enough to be within its limits.
pub(super) fn within(narrowed: &Planner, given: &Planner, place: Place) -> Result<Place> {
    match given
        .resting_altitude_m(place)?
        .filter(|_| place.has_height())
    {
        Some(altitude_m) => at_altitude(narrowed, place.without_height(), altitude_m),
        None => Ok(place),
    }
}

/// A place at the altitude nearest to this one that the planner allows.
pub(super) fn at_altitude(planner: &Planner, place: Place, altitude_m: f64) -> Result<Place> {
    let terrain = planner.terrain();
    let Some(ground_m) = terrain.height_m(terrain.frame().locate(place.location())?) else {
        return Ok(place);
    };
    let top = |limit| planner.vehicle().limit(limit).unwrap_or(f64::INFINITY);
    let highest_m = top(Limit::Ceiling).min(ground_m + top(Limit::MaxAgl));
    let lowest_m = planner
        .resting_altitude_m(place)?
        .unwrap_or(f64::NEG_INFINITY);
    Ok(place.above_ground_m(altitude_m.min(highest_m).max(lowest_m) - ground_m))
}
