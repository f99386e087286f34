//! The height above the ground that a mission's author meant.
//!
//! A ground station draws a survey at one altitude above home, as if the ground were level with home. Its scale and its
//! overlap hold only at that height above the ground. Altitudes that were set one by one mean no more than they say.

use crate::mission::flight_plan::{FlightPlan, Setpoint};
use crate::mission::model::Mission;
use crate::planner::Planner;
use crate::vehicle::Limit;

/// Altitudes that differ by less are level.
const LEVEL_M: f64 = 0.05;

/// For the leg to each setpoint, the height that was meant, if one was.
pub(super) fn meant_heights_m(
    planner: &Planner,
    mission: &Mission,
    flight_plan: &FlightPlan,
) -> Vec<Option<f64>> {
    let setpoints = &flight_plan.setpoints;
    let max_agl_m = planner.vehicle().limit(Limit::MaxAgl);
    let height_m = |it: &Setpoint| Some(it.altitude_m - planner.terrain().height_m(it.at.into())?);
    let is_waypoint =
        |index: &usize| setpoints[*index].is_listed && !setpoints[*index].action.touches_ground();
    let waypoints = Vec::from_iter((0..setpoints.len()).filter(is_waypoint));
    // With no roof and no camera, a level flight is as likely to have been meant to be level.
    let follows_relief = max_agl_m.is_some() || mission.has_work_on_the_way();
    let mut meant_m = vec![None; setpoints.len()];
    let is_level = |&a: &usize, &b: &usize| {
        (setpoints[a].altitude_m - setpoints[b].altitude_m).abs() < LEVEL_M
    };
    for run in waypoints.chunk_by(is_level) {
        let mut heights_m =
            Vec::from_iter(run.iter().filter_map(|&index| height_m(&setpoints[index])));
        heights_m.sort_by(f64::total_cmp);
        let first = &setpoints[run[0]];
        let above_home_m = flight_plan.altimeter.indicated_m(first.altitude_m) - first.home.z;
        let allowed_m = planner.vehicle().limit(Limit::Clearance).unwrap_or(0.0)
            ..=max_agl_m.unwrap_or(f64::INFINITY);
        // One that no height allows was set for the ground that it is over.
        let level_m = Some(above_home_m)
            .filter(|it| allowed_m.contains(it))
            .or(heights_m.get(heights_m.len() / 2).copied());
        for &index in run {
            meant_m[index] = match setpoints[index].follows_ground {
                true => mission
                    .items
                    .get(flight_plan.item_of(index))
                    .map(|item| item.altitude_m),
                false => level_m.filter(|_| follows_relief && run.len() > 1),
            };
        }
    }
    if 2 * meant_m.iter().flatten().count() < waypoints.len() {
        return Vec::new();
    }
    // The way out and the way home are flown at the height of the work, and a leg between two heights at neither.
    (0..setpoints.len())
        .map(|index| {
            let next = waypoints.partition_point(|&it| it < index);
            let ends = [next.checked_sub(1), Some(next)]
                .map(|it| waypoints.get(it?).map(|&it| meant_m[it]));
            match ends {
                [Some(from_m), Some(to_m)] => {
                    to_m.filter(|to_m| from_m.is_some_and(|it| (it - to_m).abs() < LEVEL_M))
                }
                [from_m, to_m] => from_m.or(to_m).flatten(),
            }
        })
        .collect()
}
