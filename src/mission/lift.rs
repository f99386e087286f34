//! Mends the heights of anyone's mission, and leaves its track and its other commands as they are.

use super::allowance::Allowance;
use super::altitude_solver::{AltitudeSolver, Outcome, Side};
use super::approach_path::{End, Runway};
use super::autopilot::Autopilot;
use super::check::bad_mission;
use super::draft::ItemWriter;
use super::flight_plan::{Action, FlightPlan, SAME_PLACE_M, Setpoint};
use super::model::{Item, Mission, command, frame};
use crate::error::{Error, Result};
use crate::message::{Message, Notice, NoticeKind, Setting, message};
use crate::mission::Airframe;
use crate::planner::Planner;
use crate::route::Fault;
use crate::vehicle::Limit;

/// An altitude that changes by less than this is left as the file has it.
const UNCHANGED_M: f64 = 0.001;

impl Planner {
    /// The same mission with other altitudes, and with waypoints added along its legs, so that it keeps the limits.
    ///
    /// One that keeps them already comes back as it is. If heights alone cannot mend it, the result is
    /// [`Error::Breaches`], with the faults that stand in the way.
    pub fn lift(&self, mission: &Mission) -> Result<Mission> {
        if !self.vehicle().flies() {
            return Err(Error::setting(
                Setting::Vehicle,
                "does not fly, so it has no heights to choose. Give an aircraft",
            ));
        }
        let mut report = self.check_mission(mission)?;
        if let Some(part) = report.unchecked.first() {
            return Err(bad_mission(message!(
                "cannot be lifted, as {}. Replace that with plain waypoints",
                part
            )));
        }
        if report.breaches.is_empty() {
            return Ok(mission.clone());
        }
        let mission = self.with_take_off_raised(mission)?;
        let flight_plan = self.flight_plan_to_lift(&mission)?;
        if mission
            .items
            .iter()
            .any(|item| is_jump(item) && item.params[1] < 0.0)
        {
            return Err(bad_mission(
                "repeats without end, and cannot be lifted. Give its jump a number of repeats",
            ));
        }
        let allowance = Allowance::for_flight(self.vehicle(), flight_plan.airframe);
        let sides: &[Side] = if self.has_obstacles() {
            &[Side::Nearer, Side::Over, Side::Under]
        } else {
            &[Side::Nearer]
        };
        let mut stuck_at = None;
        for &side in sides {
            match AltitudeSolver::new(self, allowance, &flight_plan, side).solve()? {
                Outcome::Stuck(at) => drop(stuck_at.get_or_insert(at)),
                Outcome::Solved(setpoints) => {
                    let mut lifted = self
                        .rewritten(&mission, &flight_plan, &setpoints)
                        .map_err(bad_mission)?;
                    report = self.check_mission(&lifted)?;
                    if report
                        .breaches
                        .iter()
                        .all(|breach| matches!(breach.fault, Fault::Refused { .. }))
                    {
                        lifted = self.within_cap(lifted)?;
                    }
                    if report.keeps_every_limit() {
                        lifted.notes.push(allowance.note());
                        return Ok(lifted);
                    }
                    stuck_at = None;
                }
            }
        }
        // Of the faults that remain, those that no height mends come first, and then the nearest to the trouble.
        let grid = self.terrain().frame();
        let is_of_height = |fault| matches!(fault, Fault::Limit { limit, .. } if !matches!(limit, Limit::TurnRadius | Limit::MinLeg));
        let distance =
            |at| stuck_at.map_or(0.0, |stuck| (grid.point_to_grid(at).xy() - stuck).norm());
        report.breaches.sort_by(|a, b| {
            is_of_height(a.fault)
                .cmp(&is_of_height(b.fault))
                .then(distance(a.at).total_cmp(&distance(b.at)))
        });
        Err(Error::Breaches(report.breaches))
    }

    fn within_cap(&self, lifted: Mission) -> Result<Mission> {
        let most = lifted
            .autopilots()
            .into_iter()
            .map(Autopilot::most_items)
            .max()
            .unwrap_or(usize::MAX);
        if lifted.items.len() <= most {
            return Ok(lifted);
        }
        let count = lifted.items.len();
        Err(bad_mission(format!(
            "needs {count} items to keep the limits, and its autopilot holds {most}. Split it, or widen the band of heights"
        )))
    }

    /// PX4's flight plan, if PX4 may fly it. That goes to the take-off's place, and a waypoint there makes
    /// ArduPilot do so too.
    fn flight_plan_to_lift(&self, mission: &Mission) -> Result<FlightPlan> {
        let autopilot = mission.autopilot.unwrap_or(Autopilot::Px4);
        mission
            .flight_plan(self.terrain(), self.vehicle(), autopilot)
            .map_err(bad_mission)
    }

    /// An aeroplane's take-off must end in open air. That moves its end, so it is settled before the rest.
    fn with_take_off_raised(&self, mission: &Mission) -> Result<Mission> {
        let flight_plan = self.flight_plan_to_lift(mission)?;
        let mut mission = mission.clone();
        let Some(&take_off) = flight_plan
            .setpoints
            .first()
            .filter(|setpoint| setpoint.action == Action::ClimbOut)
        else {
            return Ok(mission);
        };
        // Twice the allowance, which leaves the next leg room to lag.
        let allowance = Allowance::for_flight(self.vehicle(), Airframe::Aeroplane);
        let padded = Allowance {
            height_m: 2.0 * allowance.height_m,
            ..allowance
        }
        .narrow_planner(self);
        let ahead_m = self
            .terrain()
            .frame()
            .offset_m(flight_plan.home.xy().into(), take_off.at.into());
        let heading_deg = ahead_m.x.atan2(ahead_m.y).to_degrees();
        for least_top_m in [take_off.altitude_m, f64::NEG_INFINITY] {
            let runway = Runway {
                end: End::TakeOff,
                point: flight_plan.home,
                least_top_m,
                allowance,
                narrowed: &padded,
                given: self,
                padded: &padded,
            };
            let Some(approach_path) = runway.approach_path(heading_deg)? else {
                continue;
            };
            let index = flight_plan.item_of(0);
            let writer = ItemWriter {
                terrain: self.terrain(),
                home_m: flight_plan.home.z,
            };
            let raised = writer
                .item(
                    command::TAKE_OFF,
                    steady_frame(&mission.items[index]),
                    approach_path.top,
                )
                .map_err(bad_mission)?;
            if take_off.is_listed {
                mission.items[index].frame = raised.frame;
                mission.items[index].altitude_m = raised.altitude_m;
            } else {
                mission.items.insert(index, raised);
                for jump in mission
                    .items
                    .iter_mut()
                    .filter(|item| item.command == command::JUMP && item.params[0] > index as f64)
                {
                    jump.params[0] += 1.0;
                }
            }
            break;
        }
        Ok(mission)
    }

    /// The mission's items in the order in which they are carried out, with the new altitudes and waypoints.
    fn rewritten(
        &self,
        mission: &Mission,
        flight_plan: &FlightPlan,
        setpoints: &[Setpoint],
    ) -> Result<Mission, Message> {
        let writer = ItemWriter {
            terrain: self.terrain(),
            home_m: flight_plan.home.z,
        };
        let last_item = &mission.items[mission.items.len() - 1];
        let mut items: Vec<Item> = Vec::new();
        let mut setpoints = setpoints
            .iter()
            .enumerate()
            .map(|(index, setpoint)| (setpoint, setpoints.get(index + 1)))
            .peekable();
        for step in 0..=flight_plan.steps.len() {
            let mut own = flight_plan
                .steps
                .get(step)
                .map(|&index| mission.items[index].clone());
            let frame = steady_frame(own.as_ref().unwrap_or(last_item));
            while let Some((setpoint, next)) =
                setpoints.next_if(|(setpoint, _)| setpoint.step == step)
            {
                let is_under_next = next.is_some_and(|next| {
                    setpoint.offset_to_m(next, self.terrain().frame()).norm() < SAME_PLACE_M
                        && next.altitude_m >= setpoint.altitude_m
                });
                match (&mut own, setpoint.action) {
                    (_, Action::Sink | Action::Glide) => {}
                    (Some(item), _) if setpoint.is_listed => {
                        set_altitude(item, writer.item(item.command, frame, setpoint.point())?)
                    }
                    (_, Action::Rise) if mission.is_mavlink() => {
                        items.push(writer.item(command::TAKE_OFF, frame, setpoint.point())?)
                    }
                    (_, Action::Rise) if is_under_next => {}
                    _ => {
                        let added = writer.item(command::WAYPOINT, frame, setpoint.point())?;
                        let before = items.last().unwrap_or(&mission.items[0]);
                        items.push(Item {
                            speed_m_s: before.speed_m_s,
                            ..added
                        });
                    }
                }
            }
            items.extend(own.filter(|item| !is_jump(item)));
        }
        let mut lifted = Mission {
            items,
            ..mission.clone()
        };
        if mission.items.iter().any(is_jump) {
            lifted.notes.push(Notice::note(
                NoticeKind::Interpretation,
                "jumps are written out, since a leg's heights depend on where it comes from",
            ));
        }
        if mission
            .items
            .iter()
            .any(|item| frame::plain(item.frame) == frame::TERRAIN)
        {
            lifted.notes.push(Notice::note(
                NoticeKind::Interpretation,
                "altitudes above the terrain are now above home",
            ));
        }
        Ok(lifted)
    }
}

fn is_jump(item: &Item) -> bool {
    matches!(item.command, command::JUMP | command::JUMP_TO_TAG)
}

/// The item's frame if that is above sea level, and otherwise above home.
fn steady_frame(item: &Item) -> u16 {
    let has_altitude = item.command != command::RETURN_TO_LAUNCH;
    if has_altitude && matches!(frame::plain(item.frame), frame::SEA | frame::HOME) {
        item.frame
    } else {
        frame::HOME
    }
}

fn set_altitude(item: &mut Item, wanted: Item) {
    let is_same =
        item.frame == wanted.frame && (item.altitude_m - wanted.altitude_m).abs() < UNCHANGED_M;
    if item.command == command::RETURN_TO_LAUNCH || is_same {
        return;
    }
    item.frame = wanted.frame;
    item.altitude_m = wanted.altitude_m;
}
