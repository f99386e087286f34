//! Flies a flight plan with the model that suits its airframe.

use super::autopilot::Autopilot;
use super::flight::Flight;
use super::flight_plan::FlightPlan;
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
    match flight_plan.airframe {
        Airframe::Aeroplane => aeroplane::flights(flight_plan, terrain, vehicle, autopilots),
        Airframe::Rotorcraft | Airframe::Rover => {
            rotorcraft::flights(flight_plan, terrain, vehicle)
        }
    }
}
