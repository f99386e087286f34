//! The rules by which each autopilot, with its default settings, refuses a mission.

use super::autopilot::{Autopilot, STEEPEST_APPROACH_DEG};
use super::flight_plan::{Action, FlightPlan};
use super::item::{Item, command, frame};
use super::model::Mission;
use crate::mission::Airframe;
use crate::route::Refusal;
use crate::terrain::Frame;

/// What PX4's `FeasibilityChecker` forgives beyond its steepest approach.
const APPROACH_SLACK_DEG: f64 = 0.1;
const LITCHI_ALTITUDES_M: std::ops::RangeInclusive<f64> = -200.0..=500.0;

/// Each reason for which the autopilot would refuse the mission, with the index of the item at fault.
pub(super) fn refusals(
    autopilot: Autopilot,
    mission: &Mission,
    flight_plan: &FlightPlan,
    grid: &Frame,
) -> Vec<(usize, Refusal)> {
    let mut found = Vec::new();
    let (count, most) = (mission.items.len(), autopilot.most_items());
    if count > most {
        found.push((most, Refusal::TooManyItems { count, most }));
    }
    if autopilot == Autopilot::Litchi {
        let is_out_of_range = |item: &Item| !LITCHI_ALTITUDES_M.contains(&item.altitude_m);
        let (lowest_m, highest_m) = LITCHI_ALTITUDES_M.into_inner();
        let item = mission.items.iter().position(is_out_of_range);
        found.extend(item.map(|item| {
            (
                item,
                Refusal::AltitudeOutOfRange {
                    lowest_m,
                    highest_m,
                },
            )
        }));
    }
    if autopilot == Autopilot::Px4 && flight_plan.airframe != Airframe::Rover {
        found.extend(px4_refusals(mission, flight_plan, grid));
    }
    found
}

/// The rules of PX4's `FeasibilityChecker` that bear on the path.
fn px4_refusals(
    mission: &Mission,
    flight_plan: &FlightPlan,
    grid: &Frame,
) -> Vec<(usize, Refusal)> {
    let first_move_that = |is_wanted: &dyn Fn(&Item) -> bool| {
        let mut items = mission.items.iter();
        items.position(|item| !command::is_aside(item.command) && is_wanted(item))
    };
    let above_terrain = first_move_that(&|item| frame::plain(item.frame) == frame::TERRAIN);
    let mut found = Vec::from_iter(above_terrain.map(|item| (item, Refusal::TerrainFrame)));
    let first_setpoint = flight_plan.setpoints.first();
    let starts_low =
        first_setpoint.is_some_and(|setpoint| setpoint.altitude_m <= flight_plan.home.z);
    if let Some(take_off) = first_move_that(&Item::is_take_off)
        && (starts_low || first_move_that(&|_| true) != Some(take_off))
    {
        found.push((take_off, Refusal::TakeOff));
    }
    if flight_plan.airframe != Airframe::Aeroplane {
        return found;
    }
    match &flight_plan.setpoints[..] {
        [.., before, last] if last.action == Action::Glide => {
            let slope_deg = (before.altitude_m - last.altitude_m)
                .atan2(before.run_to_m(last, grid))
                .to_degrees();
            let steepest_deg = STEEPEST_APPROACH_DEG;
            if slope_deg <= 0.0 || slope_deg > steepest_deg + APPROACH_SLACK_DEG {
                let landing = flight_plan.item_of(flight_plan.setpoints.len() - 1);
                found.push((
                    landing,
                    Refusal::Approach {
                        slope_deg,
                        steepest_deg,
                    },
                ));
            }
        }
        [.., last] if last.action == Action::Sink => {}
        _ => found.push((mission.items.len().saturating_sub(1), Refusal::NoLanding)),
    }
    found
}
