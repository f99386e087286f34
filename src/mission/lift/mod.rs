//! Mends the heights of anyone's mission, and leaves its track and its other commands as they are.

mod meant;
mod rewrite;

use nalgebra::Point3;

use self::meant::meant_heights_m;
use self::rewrite::{is_jump, steady_frame};
use super::allowance::Allowance;
use super::altitude_solver::{Aims, Outcome, Side, Trouble, solve};
use super::approach_path::{End, Runway};
use super::autopilot::Autopilot;
use super::check::{Scope, bad_mission};
use super::draft::ItemWriter;
use super::flight_plan::{Action, FlightPlan};
use super::model::{Item, Mission, command, frame};
use super::safe_return::{ardupilot_alone, unsafe_return_advice};
use crate::error::{Error, Result};
use crate::message::{Notice, NoticeKind, Setting, message};
use crate::mission::Airframe;
use crate::planner::{Cause, NoRoute, Planner};
use crate::route::{Breach, Fault, Refusal, Report};
use crate::terrain::LatLon;
use crate::vehicle::Limit;

/// Lifting may add a take-off, and a mark for the return.
const ITEMS_ADDED: usize = 2;

impl Planner {
    /// The same mission with other altitudes, and with waypoints added along its legs, so that it keeps the limits.
    /// It also gets the [parameters](Mission::parameter_changes) that make its returns safe.
    ///
    /// One that keeps the limits already keeps its items. A survey that does not is flown as near to the height above
    /// the ground that it was drawn for as the limits allow. If heights alone cannot mend it, the result is
    /// [`Error::Breaches`], with the faults that stand in the way.
    pub fn lift(&self, mission: &Mission) -> Result<Mission> {
        if !self.vehicle().flies() {
            return Err(Error::setting(
                Setting::Vehicle,
                "does not fly, so it has no heights to choose. Give an aircraft",
            ));
        }
        let mut lifted = self.lift_route(mission)?;
        let further = Vec::from_iter(lifted.further_routes());
        for (index, route) in further.into_iter().enumerate() {
            let route = self.lift_route(&Mission {
                parameters: lifted.parameters.clone(),
                ..route
            })?;
            // The routes of a file share what it says of a return.
            lifted.parameters = route.parameters.clone();
            lifted.goes_on_without_link |= route.goes_on_without_link;
            lifted.further_routes[index] = route;
        }
        Ok(lifted)
    }

    fn lift_route(&self, mission: &Mission) -> Result<Mission> {
        let airframe = self.flight_plan_to_lift(mission)?.airframe;
        let mut mission = mission.clone();
        mission.set_handling(self.vehicle(), airframe);
        let (report, refusals) = self.check_within(&mission, Scope::OtherAir)?;
        if let Some(part) = report.unchecked.first() {
            return Err(bad_mission(message!(
                "cannot be lifted, as {}. Replace that with plain waypoints",
                part
            )));
        }
        // What only one autopilot would take shows whose it is, unless other heights will mend that.
        let is_lasting = |it: &&Breach| {
            report.breaches.is_empty()
                || !matches!(
                    it.fault,
                    Fault::Refused {
                        reason: Refusal::TerrainFrame | Refusal::Approach { .. },
                        ..
                    }
                )
        };
        let is_refused_by = |own: &Autopilot| {
            refusals.iter().filter(is_lasting).any(|it| matches!(it.fault, Fault::Refused { autopilot, .. } if autopilot == own.title()))
        };
        if let [one, other] = mission.autopilots()[..]
            && is_refused_by(&one) != is_refused_by(&other)
        {
            mission = mission.only_for(if is_refused_by(&one) { other } else { one });
        }
        if report.breaches.is_empty() && mission.has_frames_of_its_autopilot() {
            match self.with_safe_returns(mission.clone(), &report, airframe) {
                // Its own return now climbs, so its way home needs waypoints.
                Err(Error::Breaches(_)) => {}
                done => return done,
            }
        }
        if mission
            .items
            .iter()
            .any(|item| is_jump(item) && item.params[1] < 0.0)
        {
            return Err(bad_mission(
                "repeats without end, and cannot be lifted. Give its jump a number of repeats",
            ));
        }
        self.mend(&self.with_take_off_raised(&mission)?, report)
    }

    /// `report` is the check of the mission as it was given.
    fn mend(&self, mission: &Mission, mut report: Report) -> Result<Mission> {
        let flight_plan = self.flight_plan_to_lift(mission)?;
        let allowance = Allowance::for_flight(self.vehicle(), flight_plan.airframe);
        let most_items = mission
            .autopilots()
            .into_iter()
            .map(Autopilot::most_items)
            .min()
            .unwrap_or(0);
        let mut aims = Aims {
            autopilots: mission.autopilots(),
            meant_m: meant_heights_m(self, mission, &flight_plan),
            most_setpoints: (most_items + flight_plan.setpoints.len())
                .saturating_sub(flight_plan.steps.len() + ITEMS_ADDED),
            ..Aims::default()
        };
        let sides: &[Side] = if self.has_obstacles() {
            &[Side::Nearer, Side::Over, Side::Under]
        } else {
            &[Side::Nearer]
        };
        let mut trouble = None;
        for &side in sides {
            aims.side = side;
            match solve(self, allowance, &flight_plan, &aims)? {
                Outcome::Stuck(found) => drop(trouble.get_or_insert(found)),
                Outcome::Solved(setpoints) => {
                    let mut lifted = self
                        .rewritten(mission, &flight_plan, &setpoints)
                        .map_err(bad_mission)?;
                    report = self.check_within(&lifted, Scope::OtherAir)?.0;
                    if report
                        .breaches
                        .iter()
                        .all(|breach| matches!(breach.fault, Fault::Refused { .. }))
                    {
                        lifted = self.within_cap(lifted)?;
                    }
                    if report.keeps_every_limit() {
                        lifted.notes.push(allowance.note());
                        let lifted = self
                            .with_safe_returns(lifted.clone(), &report, flight_plan.airframe)
                            .or_else(|error| {
                                let landing = ending_in_a_landing(lifted, flight_plan.airframe)
                                    .ok_or(error)?;
                                self.with_safe_returns(landing, &report, flight_plan.airframe)
                            });
                        return lifted;
                    }
                    trouble = None;
                }
            }
        }
        Err(Error::Breaches(self.by_blame(report.breaches, trouble)))
    }

    /// `report` is the mission's check without its returns, which has no breach.
    fn with_safe_returns(
        &self,
        mut mission: Mission,
        report: &Report,
        airframe: Airframe,
    ) -> Result<Mission> {
        mission.set_fences(airframe);
        self.make_returns_safe(&mut mission, report.measures().energy_j)?;
        let (report, _) = self.check_within(&mission, Scope::Returns)?;
        if report
            .breaches
            .iter()
            .any(|it| !matches!(it.fault, Fault::Return { .. }))
        {
            return Err(Error::Breaches(report.breaches));
        }
        match (
            unsafe_return_advice(&mission, &report, airframe),
            report.routes.first(),
        ) {
            (Err(advice), Some(route)) => {
                let reason = message!("a return from the mission is unsafe. {}", advice);
                return Err(Error::NoRoute(Box::new(NoRoute::new(
                    Cause::Return,
                    reason,
                    route.clone(),
                ))));
            }
            (Ok(Some(_)), _) => {
                mission.notes.push(ardupilot_alone());
                return self.with_safe_returns(
                    mission.only_for(Autopilot::ArduPilot),
                    &report,
                    airframe,
                );
            }
            _ => {}
        }
        Ok(mission)
    }

    /// The faults that no height mends come first, and then the nearest to the trouble. The trouble itself is last.
    fn by_blame(&self, mut breaches: Vec<Breach>, trouble: Option<Trouble>) -> Vec<Breach> {
        let grid = self.terrain().frame();
        let is_of_height = |fault| matches!(fault, Fault::Limit { limit, .. } if !matches!(limit, Limit::TurnRadius | Limit::MinLeg));
        let distance = |at| {
            trouble.map_or(0.0, |trouble| {
                (grid.point_to_grid(at).xy() - trouble.at).norm()
            })
        };
        breaches.sort_by(|a, b| {
            is_of_height(a.fault)
                .cmp(&is_of_height(b.fault))
                .then(distance(a.at).total_cmp(&distance(b.at)))
        });
        if let Some(Trouble { at, fault }) = trouble {
            let nearest = breaches
                .iter()
                .min_by(|a, b| distance(a.at).total_cmp(&distance(b.at)));
            let ground_m = self.terrain().height_m(at.into()).unwrap_or(0.0);
            let (at, leg) = (
                self.on_map(Point3::new(at.x, at.y, ground_m)),
                nearest.map_or(0, |it| it.leg),
            );
            breaches.push(Breach { fault, at, leg });
        }
        breaches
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
        let autopilot = mission.autopilots().pop().unwrap_or(Autopilot::Px4);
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
                altimeter: flight_plan.altimeter,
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
                mission.insert(index, raised);
            }
            break;
        }
        Ok(mission)
    }
}

/// A rotorcraft's lifted mission has flown home before its return, which would only climb there and come down again.
fn ending_in_a_landing(mut mission: Mission, airframe: Airframe) -> Option<Mission> {
    let last = mission
        .items
        .iter_mut()
        .find(|it| it.command == command::RETURN_TO_LAUNCH);
    *last.filter(|_| airframe == Airframe::Rotorcraft)? =
        Item::new(command::LAND, frame::HOME, LatLon::new(0.0, 0.0), 0.0);
    let words =
        "the return at the end is now waypoints and a landing, since the return altitude is raised";
    mission
        .notes
        .push(Notice::note(NoticeKind::Interpretation, words));
    Some(mission)
}
