//! Flies a flight plan with the model that suits its airframe.

use super::autopilot::Autopilot;
use super::flight::{Flight, Phase};
use super::flight_plan::FlightPlan;
use super::onboard_terrain::OnboardTerrain;
use super::{aeroplane, rotorcraft};
use crate::mission::Airframe;
use crate::terrain::Terrain;
use crate::vehicle::Vehicle;

/// Every way in which one of these autopilots might fly the flight plan. The first is the likeliest.
pub(super) fn flights(
    flight_plan: &FlightPlan,
    terrain: &Terrain,
    vehicle: &Vehicle,
    autopilots: &[Autopilot],
) -> Vec<Flight> {
    let follows_ground = flight_plan.setpoints.iter().any(|it| it.follows_ground);
    let onboard = (follows_ground && vehicle.flies() && flight_plan.autopilot.speaks_mavlink())
        .then(|| OnboardTerrain::new(terrain, flight_plan));
    let mut flights = match flight_plan.airframe {
        Airframe::Aeroplane => aeroplane::flights(flight_plan, terrain, vehicle, autopilots),
        Airframe::Rotorcraft | Airframe::Rover => {
            let step_m = onboard
                .as_ref()
                .map_or(f64::INFINITY, OnboardTerrain::step_m);
            rotorcraft::flights(flight_plan, terrain, vehicle, step_m)
        }
    };
    if let Some(onboard) = onboard {
        for flight in &mut flights {
            add_terrain_error(flight, flight_plan, &onboard);
        }
    }
    flights
}

/// The error holds where the ground is followed, and fades along the leg after that.
fn add_terrain_error(flight: &mut Flight, flight_plan: &FlightPlan, onboard: &OnboardTerrain) {
    for fix in flight
        .fixes
        .iter_mut()
        .filter(|fix| fix.phase == Phase::Cruise)
    {
        let before = &flight_plan.setpoints[fix.setpoint.saturating_sub(1)];
        let (at, weight) = match flight_plan.setpoints[fix.setpoint].follows_ground {
            true => (fix.place(), 1.0),
            false if before.follows_ground => (before.at, 1.0 - fix.fraction),
            false => continue,
        };
        let error = onboard.error_m(at);
        fix.stray.low_m += weight * error.low_m;
        fix.stray.high_m += weight * error.high_m;
    }
}
