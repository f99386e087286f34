//! Smooths a mission's path within its own fences, and refuses a mission that smoothing would spoil.

use super::altitude::Altitude;
use super::check::bad_mission;
use super::fence::{Fence, FenceShape};
use super::from_route::{mission_along, run_m};
use super::mission_plan::MissionPlan;
use super::model::{CameraWork, Item, Mission, command};
use super::parameters::Parameters;
use crate::error::Result;
use crate::layers::Zone;
use crate::message::{Mention, Message, message};
use crate::mission::MissionOptions;
use crate::planner::{Plan, Planner};

/// A mission that smoothing cuts to under this fraction of its length was drawn to cover ground, not to get somewhere.
const LEAST_FRACTION_KEPT: f64 = 0.5;

fn use_lift() -> Message {
    message!(
        "To keep its track and mend only its heights, use {}",
        Mention::Task("lift")
    )
}

/// A mission's path after [`Planner::smooth_mission`], which can be made a mission again.
#[derive(Debug, Clone)]
pub struct SmoothedMission {
    plan: Plan,
    source: Mission,
}

impl SmoothedMission {
    /// The smoothed route, which keeps the fences. Its raw path is the straight lines between the mission's items.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// The route as a mission, made as in [`Route::to_mission`](crate::Route::to_mission). It has the fences and the
    /// rally points of the one that was smoothed, and an aircraft's home.
    pub fn to_mission(&self, options: &MissionOptions) -> Result<MissionPlan> {
        let mut options = options.clone();
        // Altitudes above the terrain choose ArduPilot by themselves.
        if self.source.is_mavlink() && options.altitude != Altitude::Terrain {
            options.autopilot = options.autopilot.or(self.source.autopilot);
        }
        if options.parameters == Parameters::default() && options.autopilot == self.source.autopilot
        {
            options.parameters = self.source.parameters.clone();
        }
        mission_along(&self.plan, &options, Some(&self.source))
    }
}

impl Planner {
    /// Shortens and simplifies a mission's path, within the vehicle's limits and the mission's own fences.
    ///
    /// It refuses a mission whose track matters: a loop, one that works a camera or a payload on the way, and one that
    /// would lose over half of its length. [`Planner::lift`] mends the heights of those.
    pub fn smooth_mission(&self, mission: &Mission) -> Result<SmoothedMission> {
        if mission.has_work_on_the_way() {
            return Err(bad_mission(message!(
                "has camera or other commands along its way, which smoothing would drop. {}",
                use_lift()
            )));
        }
        if !mission.further_routes.is_empty() {
            return Err(bad_mission(message!(
                "holds several routes. {}",
                use_lift()
            )));
        }
        if let Some(part) = mission.unread.first() {
            return Err(bad_mission(message!(
                "cannot be smoothed, as {}. Mend that in the ground station",
                part
            )));
        }
        let points = mission
            .points(self.terrain(), self.vehicle().flies())
            .map_err(bad_mission)?;
        let zones = mission.fences.iter().map(zone_of);
        let plan = self.clone().avoid_zones(zones).smooth(&points)?;
        let [before_m, after_m] =
            [plan.raw(), plan.route()].map(|path| run_m(self.terrain().frame(), path.in_cells()));
        if after_m < LEAST_FRACTION_KEPT * before_m {
            return Err(bad_mission(message!(
                "looks like a survey: smoothing would cut its {before_m:.0} m to {after_m:.0} m. {}",
                use_lift()
            )));
        }
        Ok(SmoothedMission {
            plan,
            source: mission.clone(),
        })
    }
}

/// The space that a fence closes.
fn zone_of(fence: &Fence) -> Zone {
    let area = match fence.shape {
        FenceShape::Polygon(ref corners) => Zone::new(corners.iter().copied()),
        FenceShape::Circle { centre, radius_m } => Zone::circle(centre, radius_m),
    };
    if fence.is_inclusion {
        Zone::outside([area])
    } else {
        area
    }
}

impl Mission {
    /// Whether it works a camera or a payload as it goes, so that where it goes matters.
    pub(super) fn has_work_on_the_way(&self) -> bool {
        let has_actions = |item: &Item| item.camera != CameraWork::default();
        let is_work = |number| {
            command::is_aside(number)
                && ![
                    command::CHANGE_SPEED,
                    command::LAND_START,
                    command::RETURN_PATH_START,
                ]
                .contains(&number)
        };
        self.items
            .iter()
            .any(|item| is_work(item.command) || has_actions(item))
    }
}
