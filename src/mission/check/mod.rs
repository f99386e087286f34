//! Holds each way in which a mission may be flown to the vehicle's limits and the mission's own fences.

mod air;
mod asked;
mod fences;
mod transitions;
mod waypoints;

use std::collections::BTreeMap;

use nalgebra::Point3;

use self::air::Tolerance;
use super::aeroplane::HEIGHT_LAG_S;
use super::airframe::rates_m_s;
use super::ends::slope_warnings;
use super::flight::{Fix, Flight, MOST_FIXES, Phase};
use super::flight_plan::{Action, FlightPlan, Setpoint};
use super::model::Mission;
use super::refusals::{is_doubtful, refusals};
use super::simulate::flights;
use super::vtol::hovering_j;
use crate::error::{Error, Result};
use crate::message::{Message, Notice, NoticeKind, Setting};
use crate::mission::Airframe;
use crate::planner::Planner;
use crate::route::{Breach, Fault, LowPoint, Report, Returns, Route, check_leg, simplified};
use crate::vehicle::{Limit, Wind};

/// An aeroplane that is told to land higher than this above the ground flares there, and floats far beyond.
const HIGHEST_FLARE_M: f64 = 5.0;
/// The route that is reported stays this close to the flight, and so turns by under 10 degrees at a point.
const ROUTE_TOLERANCE_M: f64 = 0.15;

/// An altitude at which a fix may be flown.
type Edge = fn(&Fix) -> f64;

/// How much of a check is made. Each holds those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Scope {
    Flight,
    OtherAir,
    Returns,
}

impl Planner {
    /// Follows a mission from home as it would be flown, and finds each place where it breaks a limit or a fence.
    ///
    /// An aeroplane's is flown in several ways, and must keep the limits in all. The route reported is the likeliest.
    /// The autopilot's return is flown from every point too, and the flight is tried in colder and warmer air.
    ///
    /// A mission that its autopilot would refuse has the breach [`Fault::Refused`]. One that names no autopilot has it
    /// only if both ArduPilot and PX4 would refuse it; if only one would, that is a warning.
    pub fn check_mission(&self, mission: &Mission) -> Result<Report> {
        let mut report = self.check_within(mission, Scope::Returns)?.0;
        for (number, route) in (2..).zip(mission.further_routes()) {
            report.append(self.check_mission(&route)?, &format!("route {number}"));
        }
        Ok(report)
    }

    /// The check, and the refusals of any autopilot that may fly the mission, even if another would accept it.
    pub(super) fn check_within(
        &self,
        mission: &Mission,
        scope: Scope,
    ) -> Result<(Report, Vec<Breach>)> {
        let mut checker = Checker {
            planner: self,
            mission,
            scope,
            tolerance: None,
            worst: BTreeMap::new(),
            report: Report::default(),
            highest_m: None,
            refusals: Vec::new(),
            is_accepted: false,
        };
        checker.run()?;
        self.terrain().heights().health()?;
        let refusals = checker.refusals.clone();
        Ok((checker.into_report(), refusals))
    }

    /// The faults of a leg that starts or ends on the ground. Its ends are in cells and metres.
    pub(super) fn check_near_ground(&self, leg: [Point3<f64>; 2]) -> Result<Vec<Breach>> {
        let mut breaches = Vec::new();
        check_leg(&self.legs()?, leg, true, |t, fault| {
            breaches.push(Breach {
                fault,
                at: self.on_map(leg[0].lerp(&leg[1], t)),
                leg: 0,
            });
        });
        Ok(breaches)
    }

    pub(super) fn on_map(&self, point: Point3<f64>) -> Point3<f64> {
        self.terrain().frame().point_to_map(point)
    }
}

/// An error in the mission's content, for the caller to blame on its file.
pub(super) fn bad_mission(problem: impl Into<Message>) -> Error {
    Error::setting(Setting::Route, problem)
}

fn limit_of(fault: Fault) -> Option<Limit> {
    match fault {
        Fault::Limit { limit, .. } => Some(limit),
        _ => None,
    }
}

/// A fault that no one leg has.
fn is_of_the_whole(fault: Fault) -> bool {
    matches!(fault, Fault::Battery { .. } | Fault::Wind { .. })
}

/// A fault of pitch or turn. An aeroplane cannot fly one, so it is looked for in what the mission asks.
fn is_of_shape(fault: Fault) -> bool {
    matches!(
        limit_of(fault),
        Some(Limit::MaxClimb | Limit::MaxDescent | Limit::TurnRadius | Limit::MinLeg)
    )
}

fn excess(fault: Fault) -> f64 {
    match fault {
        Fault::Limit { allowed, value, .. } => (value - allowed).abs(),
        Fault::Landing { height_m } => height_m,
        Fault::Return { clearance_m, .. } | Fault::Temperature { clearance_m, .. } => -clearance_m,
        Fault::Battery { used_j, .. } => used_j,
        _ => 0.0,
    }
}

struct Checker<'a> {
    planner: &'a Planner,
    mission: &'a Mission,
    scope: Scope,
    tolerance: Option<Tolerance>,
    /// By the index of the item and the name of the fault.
    worst: BTreeMap<(usize, &'static str), Breach>,
    report: Report,
    highest_m: Option<f64>,
    refusals: Vec<Breach>,
    /// Whether any of its autopilots would accept it.
    is_accepted: bool,
}

impl Checker<'_> {
    fn run(&mut self) -> Result<()> {
        let terrain = self.planner.terrain();
        let gale = Fault::of_wind(self.planner.vehicle());
        // In a gale no flight ends, and the rest can still be judged in calm air.
        let vehicle = self.planner.vehicle().clone();
        let vehicle = if gale.is_some() {
            vehicle.in_wind(Wind::default())
        } else {
            vehicle
        };
        let mut flight_plans = Vec::new();
        for autopilot in self.mission.autopilots() {
            let flight_plan = self
                .mission
                .flight_plan(terrain, &vehicle, autopilot)
                .map_err(bad_mission)?;
            if flight_plan.setpoints.is_empty() && flight_plan.unchecked.is_empty() {
                return Err(bad_mission(
                    "has no item that moves the vehicle. Add waypoints",
                ));
            }
            flight_plans.push((self.check_acceptance(&flight_plan), flight_plan));
        }
        // One that would refuse it does not fly it, if another will.
        self.is_accepted = flight_plans.iter().any(|&(is_accepted, _)| is_accepted);
        flight_plans.retain(|&(is_accepted, _)| is_accepted || !self.is_accepted);
        let autopilots = Vec::from_iter(flight_plans.iter().map(|(_, it)| it.autopilot));
        // The setpoints that were last flown, with their likeliest flight and its energy.
        let mut flown: Option<(Vec<Setpoint>, Flight, f64)> = None;
        for (_, flight_plan) in flight_plans {
            let (setpoints, flight, energy_j) =
                match flown.take().filter(|it| it.0 == flight_plan.setpoints) {
                    Some(same) => same,
                    None => {
                        let mut flights = flights(&flight_plan, terrain, &vehicle, &autopilots);
                        for flight in &flights {
                            self.check_flight(&flight_plan, flight)?;
                        }
                        if flight_plan.airframe == Airframe::Aeroplane {
                            self.check_what_is_asked(&flight_plan);
                            self.check_transitions(&flight_plan)?;
                        }
                        let energy_j = self.measure(
                            &flight_plan,
                            &flights[0],
                            flight_plan.autopilot == autopilots[0],
                        )?;
                        (
                            flight_plan.setpoints.clone(),
                            flights.swap_remove(0),
                            energy_j,
                        )
                    }
                };
            if self.scope == Scope::Returns && flight_plan.airframe != Airframe::Rover {
                self.check_returns(&flight_plan, &flight, energy_j)?;
            }
            gale.inspect(|&fault| self.add(0, fault, self.planner.on_map(flight_plan.home)));
            flown = Some((setpoints, flight, energy_j));
        }
        Ok(())
    }

    fn check_returns(
        &mut self,
        flight_plan: &FlightPlan,
        flight: &Flight,
        energy_j: f64,
    ) -> Result<()> {
        if flight_plan.setpoints.is_empty() || self.mission.home_place().is_none() {
            return Ok(());
        }
        let findings = self
            .planner
            .fly_returns(self.mission, flight_plan, flight, energy_j)?;
        for breach in findings.breaches {
            self.add(flight_plan.item_of(breach.leg), breach.fault, breach.at);
        }
        match findings.unchecked {
            Some(why) => self.skip(format!("the returns are not checked: {why}")),
            None => {
                let all = self
                    .report
                    .returns
                    .take()
                    .into_iter()
                    .chain([findings.returns]);
                self.report.returns = all.reduce(Returns::and);
            }
        }
        Ok(())
    }

    /// Says whether its autopilot would accept the mission.
    fn check_acceptance(&mut self, flight_plan: &FlightPlan) -> bool {
        let autopilot = flight_plan.autopilot;
        let mut found = refusals(
            autopilot,
            self.mission,
            flight_plan,
            self.planner.terrain().frame(),
        );
        for (_, reason) in found.extract_if(.., |(_, reason)| is_doubtful(*reason)) {
            let words = format!("{} may not accept the mission: {reason}", autopilot.title());
            self.report
                .notes
                .push(Notice::warning(NoticeKind::AutopilotRejects, words));
        }
        let is_accepted = found.is_empty();
        for (item, reason) in found {
            let setpoint = (0..flight_plan.setpoints.len())
                .find(|&setpoint| flight_plan.item_of(setpoint) >= item);
            let at = setpoint.map_or(flight_plan.home, |setpoint| {
                flight_plan.setpoints[setpoint].point()
            });
            self.refusals.push(Breach {
                fault: Fault::Refused {
                    autopilot: autopilot.title(),
                    reason,
                },
                at: self.planner.on_map(at),
                leg: item.min(self.mission.items.len()),
            });
        }
        is_accepted
    }

    fn check_flight(&mut self, flight_plan: &FlightPlan, flight: &Flight) -> Result<()> {
        if flight.is_cut_short() {
            let label = self
                .mission
                .label(flight_plan.item_of(flight.last().setpoint));
            self.skip(format!(
                "the flight from {label} on is not checked: it runs past {MOST_FIXES} points"
            ));
        }
        for (phase, fixes) in flight.runs() {
            match phase {
                Phase::Gap => continue,
                Phase::Cruise => self.check_cruise(flight_plan, fixes)?,
                Phase::NearGround => self.check_near_ground(flight_plan, fixes)?,
            }
            self.check_fences(flight_plan, fixes);
        }
        Ok(())
    }

    fn check_cruise(&mut self, flight_plan: &FlightPlan, fixes: &[Fix]) -> Result<()> {
        let strays = fixes.iter().any(|fix| fix.lowest_m() != fix.highest_m());
        let is_aeroplane = flight_plan.airframe == Airframe::Aeroplane;
        // Only a rotorcraft's own path has a shape that can break a limit.
        let mut edges: Vec<(Edge, bool)> = Vec::new();
        if strays {
            edges.extend([Fix::lowest_m, Fix::highest_m].map(|edge| (edge, false)));
        }
        if !(strays && is_aeroplane) {
            edges.push((|fix| fix.point.z, !is_aeroplane));
        }
        for (altitude_m, has_shape) in edges {
            let path = Vec::from_iter(
                fixes
                    .iter()
                    .map(|fix| Point3::new(fix.point.x, fix.point.y, altitude_m(fix))),
            );
            if self.scope >= Scope::OtherAir {
                self.check_in_other_air(flight_plan, fixes, &path)?;
            }
            let points = Vec::from_iter(path.iter().map(|&point| self.planner.on_map(point)));
            for breach in self.planner.check(&points)? {
                if (has_shape || !is_of_shape(breach.fault)) && !is_of_the_whole(breach.fault) {
                    let setpoint = fixes[(breach.leg + 1).min(fixes.len() - 1)].setpoint;
                    self.add(flight_plan.item_of(setpoint), breach.fault, breach.at);
                }
            }
            let route = self.planner.route(&points)?;
            self.report.low_point = LowPoint::lower(self.report.low_point, route.low_point());
            self.highest_m = self
                .highest_m
                .into_iter()
                .chain(route.measures().greatest_clearance_m)
                .reduce(f64::max);
        }
        Ok(())
    }

    fn check_near_ground(&mut self, flight_plan: &FlightPlan, fixes: &[Fix]) -> Result<()> {
        for [from, to] in fixes.array_windows() {
            let item = flight_plan.item_of(to.setpoint);
            let lowest = |fix: &Fix| Point3::new(fix.point.x, fix.point.y, fix.lowest_m());
            let mut legs = vec![[from.point, to.point], [lowest(from), lowest(to)]];
            legs.dedup();
            for leg in legs {
                for breach in self.planner.check_near_ground(leg)? {
                    self.add(item, breach.fault, breach.at);
                }
            }
        }
        // The model's altitude trails the glide, by what it sinks during its lag.
        let trailing_m = HEIGHT_LAG_S * rates_m_s(self.planner.vehicle()).down;
        for glide in fixes[1..].chunk_by(|one, next| one.setpoint == next.setpoint) {
            let end = glide[glide.len() - 1];
            if flight_plan.setpoints[end.setpoint].action == Action::Glide {
                self.check_flare(
                    flight_plan.item_of(end.setpoint),
                    end.point,
                    HIGHEST_FLARE_M + trailing_m,
                );
            }
        }
        Ok(())
    }

    fn check_flare(&mut self, item: usize, point: Point3<f64>, highest_m: f64) {
        let ground_m = self.planner.terrain().height_m(point.xy().into());
        let height_m = ground_m.map(|ground_m| point.z - ground_m);
        if let Some(height_m) = height_m.filter(|&height_m| height_m > highest_m) {
            self.add(
                item,
                Fault::Landing { height_m },
                self.planner.on_map(point),
            );
        }
    }

    /// Holds a flight to the battery, and gives its energy. The first autopilot's is the route that is reported.
    fn measure(
        &mut self,
        flight_plan: &FlightPlan,
        flight: &Flight,
        is_first: bool,
    ) -> Result<f64> {
        for part in &flight_plan.unchecked {
            self.skip(part);
        }
        let parts = flight
            .fixes
            .chunk_by(|_, next| next.phase != Phase::Gap)
            .filter(|part| part.len() > 1);
        let mut routes = parts
            .map(|part| self.route_of(flight_plan, part))
            .collect::<Result<Vec<_>>>()?;
        if flight_plan.airframe != Airframe::Rover {
            let moving_s: f64 = routes.iter().map(|route| route.measures().time_s).sum();
            let extra_s = Some(flight.time_s - moving_s).filter(|extra_s| extra_s.is_finite());
            let is_aeroplane = flight_plan.airframe == Airframe::Aeroplane;
            let extra_j = hovering_j(self.planner.vehicle(), flight_plan) * f64::from(is_aeroplane);
            let last = routes
                .pop()
                .map(|route| route.delayed_by(extra_s.unwrap_or(0.0), extra_j));
            routes.extend(last);
        }
        let energy_j = routes.iter().map(|route| route.measures().energy_j).sum();
        let vehicle = self.planner.vehicle();
        if is_first {
            routes.iter().try_for_each(Route::refuse_under_sea)?;
            let notes = &mut self.report.notes;
            notes.extend_from_slice(&flight_plan.notes);
            notes.extend(routes.iter().find_map(Route::below_sea_warning));
            notes.extend(slope_warnings(self.planner.terrain(), flight_plan));
            self.report.routes = routes;
            self.report.waypoints = self.waypoints(flight_plan, flight, energy_j);
        }
        if let Some(fault) = Fault::of_battery(vehicle, energy_j) {
            self.add(
                flight_plan.item_of(flight.last().setpoint),
                fault,
                self.planner.on_map(flight.last().point),
            );
        } else if flight_plan.is_endless && vehicle.usable_energy_j().is_some() {
            self.skip(
                "the battery is not checked: the mission goes on until it is ended by hand"
                    .to_owned(),
            );
        }
        Ok(energy_j)
    }

    fn route_of(&self, flight_plan: &FlightPlan, fixes: &[Fix]) -> Result<Route> {
        let mut path: Vec<_> = fixes.iter().map(|fix| fix.point).collect();
        if flight_plan.airframe == Airframe::Aeroplane {
            let end = fixes[fixes.len() - 1];
            let landing = &flight_plan.setpoints[end.setpoint];
            // A real approach is flown more tightly than the cruise, and ends on the runway.
            if landing.action == Action::Glide {
                for (point, fix) in path
                    .iter_mut()
                    .zip(fixes)
                    .filter(|(_, fix)| fix.setpoint == end.setpoint)
                {
                    *point += (landing.point() - end.point) * fix.fraction;
                }
            }
            let kept = simplified(self.planner.terrain().frame(), &path, ROUTE_TOLERANCE_M);
            path = kept.into_iter().map(|index| path[index]).collect();
        }
        let points: Vec<_> = path
            .into_iter()
            .map(|point| self.planner.on_map(point))
            .collect();
        self.planner.route(&points)
    }

    fn add(&mut self, item: usize, fault: Fault, at: Point3<f64>) {
        let breach = Breach {
            fault,
            at,
            leg: item.min(self.mission.items.len()),
        };
        let known = self
            .worst
            .entry((breach.leg, fault.name()))
            .or_insert(breach);
        if excess(fault) > excess(known.fault) {
            *known = breach;
        }
    }

    fn skip(&mut self, words: impl Into<Message>) {
        let words = words.into();
        if !self.report.unchecked.contains(&words) {
            self.report.unchecked.push(words);
        }
    }

    fn into_report(self) -> Report {
        let mut report = self.report;
        let breaks = |wanted: &[Limit]| {
            self.worst
                .values()
                .any(|it| limit_of(it.fault).is_some_and(|limit| wanted.contains(&limit)))
        };
        if !breaks(&[Limit::Clearance, Limit::MaxAgl, Limit::Ceiling]) {
            report.temperatures = self.tolerance.as_ref().map(Tolerance::range);
        }
        for (&(item, _), &breach) in &self.worst {
            // Where the clearance is broken in any case, the air is not to blame.
            let is_low = self.worst.contains_key(&(item, Limit::Clearance.name()));
            if !(is_low && matches!(breach.fault, Fault::Temperature { .. })) {
                report.add(breach, self.mission.label(breach.leg));
            }
        }
        for refusal in self.refusals {
            if self.is_accepted {
                report.notes.push(Notice::warning(
                    NoticeKind::AutopilotRejects,
                    refusal.fault.message(),
                ));
            } else {
                report.add(refusal, self.mission.label(refusal.leg));
            }
        }
        let least_m = report.low_point.map(|low| low.clearance_m);
        report.routes = report
            .routes
            .into_iter()
            .map(|route| route.with_clearances(least_m, self.highest_m))
            .collect();
        report
    }
}
