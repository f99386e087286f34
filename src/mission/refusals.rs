//! The rules by which each autopilot, with its default settings, refuses a mission.

use super::autopilot::{Autopilot, DJI_FASTEST_M_S, STEEPEST_APPROACH_DEG};
use super::fence::storage_bytes;
use super::flight_plan::{Action, FlightPlan, Setpoint};
use super::item::{Item, command, frame};
use super::model::Mission;
use super::parameters::RTL_AUTOLAND;
use crate::mission::Airframe;
use crate::route::Refusal;
use crate::terrain::Frame;

/// What PX4's `FeasibilityChecker` forgives beyond its steepest approach.
const APPROACH_SLACK_DEG: f64 = 0.1;
pub(super) const LITCHI_LEGS_M: [f64; 2] = [0.6, 1999.0];
const LITCHI_LOWEST_M: f64 = -200.0;

impl Autopilot {
    /// The greatest height above the take-off that it flies or returns at.
    pub(super) fn highest_m(self) -> f64 {
        match self {
            Self::Litchi => 500.0,
            Self::Dji => 1500.0,
            _ => super::model::HIGHEST_RETURN_M,
        }
    }
}

/// Litchi's longest leg is known only from DJI's older API, which not all of its aircraft use.
pub(super) fn is_doubtful(reason: Refusal) -> bool {
    matches!(reason, Refusal::LegLength { length_m, allowed_m: [_, most_m] } if length_m > most_m)
}

/// Whether PX4 takes an item's command in the frame that it has, by `parse_mavlink_mission_item`.
pub(super) fn px4_takes(item: &Item) -> bool {
    match frame::plain(item.frame) {
        frame::NONE => matches!(
            item.command,
            20 | 80 | 93 | 112 | 114 | 177..=179 | 183 | 187 | 189 | 196 | 197 | 200 | 201 | 203..=206 | 211 | 214 | 260 | 530..=532
                | 1000 | 1001 | 2000 | 2001 | 2003 | 2500 | 2501 | 3000 | 42600 | command::PATTERN
        ),
        _ => matches!(
            item.command,
            16 | 17 | 19 | 21 | 22 | 31 | 80 | 84 | 85 | 195 | 201 | 4501
        ),
    }
}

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
    match autopilot {
        Autopilot::ArduPilot => {
            let [bytes, most_bytes] = storage_bytes(&mission.fences, flight_plan.airframe);
            found.extend(
                (bytes > most_bytes).then_some((0, Refusal::FenceSize { bytes, most_bytes })),
            );
            // Whoever plans a landing pattern has set this, so only a value that was given counts.
            let is_unused = flight_plan.parameters.given(RTL_AUTOLAND) == Some(0.0);
            let is_mark = |item: &Item| {
                matches!(
                    item.command,
                    command::LAND_START | command::RETURN_PATH_START
                )
            };
            let mark = mission.items.iter().position(is_mark).filter(|_| is_unused);
            found.extend(mark.map(|item| (item, Refusal::UnusedMark)));
        }
        Autopilot::Px4 => {
            let unknown = mission
                .items
                .iter()
                .enumerate()
                .find(|(_, item)| !px4_takes(item));
            found.extend(unknown.map(|(index, item)| {
                (
                    index,
                    Refusal::Command {
                        number: item.command,
                        frame: item.frame,
                    },
                )
            }));
            if flight_plan.airframe != Airframe::Rover {
                found.extend(px4_refusals(mission, flight_plan, grid));
            }
        }
        Autopilot::Dji | Autopilot::Litchi => {
            found.extend(dji_refusals(autopilot, mission, flight_plan, grid))
        }
    }
    found
}

fn dji_refusals(
    autopilot: Autopilot,
    mission: &Mission,
    flight_plan: &FlightPlan,
    grid: &Frame,
) -> Vec<(usize, Refusal)> {
    let listed = Vec::from_iter(
        flight_plan
            .setpoints
            .iter()
            .filter(|it| it.is_listed && it.step < mission.items.len()),
    );
    let highest_m = autopilot.highest_m();
    let lowest_m = if autopilot == Autopilot::Litchi {
        LITCHI_LOWEST_M
    } else {
        -highest_m
    };
    let height_m =
        |it: &Setpoint| flight_plan.altimeter.indicated_m(it.altitude_m) - flight_plan.home.z;
    let out_of_range = listed
        .iter()
        .find(|it| !(lowest_m..=highest_m).contains(&height_m(it)));
    let mut found = Vec::from_iter(out_of_range.map(|it| {
        (
            it.step,
            Refusal::AltitudeOutOfRange {
                lowest_m,
                highest_m,
            },
        )
    }));
    let speeds_m_s = mission
        .items
        .iter()
        .map(|item| item.speed_m_s.unwrap_or(0.0).abs());
    let too_fast = speeds_m_s
        .enumerate()
        .find(|&(_, speed_m_s)| speed_m_s > DJI_FASTEST_M_S);
    found.extend(too_fast.map(|(item, speed_m_s)| {
        (
            item,
            Refusal::Speed {
                speed_m_s,
                most_m_s: DJI_FASTEST_M_S,
            },
        )
    }));
    let leg_m = |[from, to]: &[&Setpoint; 2]| {
        (
            to.step,
            from.run_to_m(to, grid)
                .hypot(to.altitude_m - from.altitude_m),
        )
    };
    let legs_m = || {
        listed
            .array_windows()
            .map(leg_m)
            .filter(|_| autopilot == Autopilot::Litchi)
    };
    let bad_legs = [
        legs_m().find(|leg| leg.1 < LITCHI_LEGS_M[0]),
        legs_m().find(|leg| leg.1 > LITCHI_LEGS_M[1]),
    ];
    found.extend(bad_legs.into_iter().flatten().map(|(item, length_m)| {
        (
            item,
            Refusal::LegLength {
                length_m,
                allowed_m: LITCHI_LEGS_M,
            },
        )
    }));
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
        items.position(|item| item.has_altitude() && is_wanted(item))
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
            let start = flight_plan.item_of(flight_plan.setpoints.len() - 2);
            let is_allowed = |item: &Item| {
                matches!(
                    item.command,
                    command::WAYPOINT | command::LOITER_TO_ALTITUDE
                )
            };
            if !mission.items.get(start).is_some_and(is_allowed) {
                found.push((start, Refusal::ApproachStart));
            }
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
