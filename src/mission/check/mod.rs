//! Holds each way in which a mission may be flown to the vehicle's limits and the mission's own fences.

mod asked;

use std::collections::BTreeMap;

use nalgebra::Point3;

use super::aeroplane::HEIGHT_LAG_S;
use super::airframe::rates_m_s;
use super::autopilot::Autopilot;
use super::flight::{Fix, Flight, MOST_FIXES, Phase};
use super::flight_plan::{Action, FlightPlan};
use super::model::Mission;
use super::refusals::refusals;
use super::simulate::flights;
use crate::error::{Error, Result};
use crate::message::{Message, Notice, NoticeKind, Setting, message};
use crate::mission::Airframe;
use crate::planner::Planner;
use crate::route::{Breach, Fault, LowPoint, Report, Route, check_leg, simplified};
use crate::vehicle::{Limit, Wind};

/// An aeroplane that is told to land higher than this above the ground flares there, and floats far beyond.
const HIGHEST_FLARE_M: f64 = 5.0;
/// The route that is reported stays this close to the flight, and so turns by under 10 degrees at a point.
const ROUTE_TOLERANCE_M: f64 = 0.15;

impl Planner {
    /// Follows a mission from home as it would be flown, and finds each place where it breaks a limit or a fence.
    ///
    /// An aeroplane's is flown in several ways, and must keep the limits in all. The route reported is the likeliest.
    ///
    /// A mission that its autopilot would refuse has the breach [`Fault::Refused`]. One that names no autopilot has it
    /// only if both ArduPilot and PX4 would refuse it; if only one would, that is a warning.
    pub fn check_mission(&self, mission: &Mission) -> Result<Report> {
        Ok(self.check_with_refusals(mission)?.0)
    }

    /// The check, and the refusals of any autopilot that may fly the mission, even if another would accept it.
    pub(super) fn check_with_refusals(&self, mission: &Mission) -> Result<(Report, Vec<Breach>)> {
        let mut checker = Checker {
            planner: self,
            mission,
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
        _ => 0.0,
    }
}

struct Checker<'a> {
    planner: &'a Planner,
    mission: &'a Mission,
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
        let autopilots = self.mission.autopilots();
        let mut first_setpoints = Vec::new();
        for &autopilot in &autopilots {
            let flight_plan = self
                .mission
                .flight_plan(terrain, &vehicle, autopilot)
                .map_err(bad_mission)?;
            if flight_plan.setpoints.is_empty() && flight_plan.unchecked.is_empty() {
                return Err(bad_mission(
                    "has no item that moves the vehicle. Add waypoints",
                ));
            }
            self.check_acceptance(autopilot, &flight_plan);
            if flight_plan.setpoints == first_setpoints && autopilot != autopilots[0] {
                continue;
            }
            let flights = flights(&flight_plan, terrain, &vehicle, &autopilots);
            for flight in &flights {
                self.check_flight(&flight_plan, flight)?;
            }
            if flight_plan.airframe == Airframe::Aeroplane {
                self.check_what_is_asked(&flight_plan);
            }
            if autopilot == autopilots[0] {
                self.measure(&flight_plan, &flights[0])?;
                gale.inspect(|&fault| self.add(0, fault, self.planner.on_map(flight_plan.home)));
                first_setpoints = flight_plan.setpoints;
            }
        }
        Ok(())
    }

    fn check_acceptance(&mut self, autopilot: Autopilot, flight_plan: &FlightPlan) {
        let found = refusals(
            autopilot,
            self.mission,
            flight_plan,
            self.planner.terrain().frame(),
        );
        self.is_accepted |= found.is_empty();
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
        let has_lead = fixes.iter().any(|fix| fix.lead_m != 0.0);
        let edges: &[fn(&Fix) -> f64] = if has_lead {
            &[Fix::lowest_m, Fix::highest_m]
        } else {
            &[Fix::lowest_m]
        };
        for altitude_m in edges {
            let point = |fix: &Fix| {
                self.planner
                    .on_map(Point3::new(fix.point.x, fix.point.y, altitude_m(fix)))
            };
            let points: Vec<_> = fixes.iter().map(point).collect();
            for breach in self.planner.check(&points)? {
                let is_asked_only =
                    flight_plan.airframe == Airframe::Aeroplane && is_of_shape(breach.fault);
                if !is_asked_only && !is_of_the_whole(breach.fault) {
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

    fn check_fences(&mut self, flight_plan: &FlightPlan, fixes: &[Fix]) {
        let path: Vec<_> = fixes.iter().map(Fix::place).collect();
        for (index, fence) in self.mission.fences.iter().enumerate() {
            match fence.breaks(self.planner.terrain(), &path) {
                Ok(breaks) => {
                    for (leg, fraction) in breaks {
                        let at = self
                            .planner
                            .on_map(fixes[leg].point.lerp(&fixes[leg + 1].point, fraction));
                        self.add(
                            flight_plan.item_of(fixes[leg + 1].setpoint),
                            Fault::Fence,
                            at,
                        );
                    }
                }
                Err(problem) => {
                    self.skip(message!("fence {} is not checked: {}", index + 1, problem))
                }
            }
        }
    }

    /// Reports the likeliest flight as the route, and holds it to the battery.
    fn measure(&mut self, flight_plan: &FlightPlan, flight: &Flight) -> Result<()> {
        self.report
            .unchecked
            .extend_from_slice(&flight_plan.unchecked);
        self.report.notes.extend_from_slice(&flight_plan.notes);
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
            let last = routes
                .pop()
                .map(|route| route.delayed_by(extra_s.unwrap_or(0.0)));
            routes.extend(last);
        }
        routes.iter().try_for_each(Route::refuse_under_sea)?;
        self.report
            .notes
            .extend(routes.iter().find_map(Route::below_sea_warning));
        self.report.routes = routes;
        let vehicle = self.planner.vehicle();
        if let Some(fault) = Fault::of_battery(vehicle, self.report.measures().energy_j) {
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
        Ok(())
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
        for breach in self.worst.into_values() {
            report.add(breach, self.mission.label(breach.leg));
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
