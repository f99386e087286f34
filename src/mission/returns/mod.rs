//! The return that an autopilot makes when its link is lost, its battery is low or its pilot says so, flown from every
//! point of a mission.
//!
//! `rule` says where a return goes, `start` where it may begin, and `way` what path it takes. `verdict` holds one return
//! to the ground and the limits, and this file gathers the verdicts into stretches of the flight.

pub(super) mod rule;
mod start;
mod verdict;
mod way;

use nalgebra::{Point2, Point3, Vector2, Vector3};

pub(super) use self::rule::Manner;
pub(super) use self::start::{Start, starts};
pub(super) use self::verdict::{Judge, Verdict};
use super::allowance::Allowance;
use super::flight::{Flight, Phase};
use super::flight_plan::FlightPlan;
use super::model::Mission;
use crate::error::{Error, Result};
use crate::planner::{Planner, Stopped};
use crate::route::{Breach, Fault, ReturnHazard, ReturnStretch, Returns};
use crate::terrain::Layer;
use crate::vehicle::Limit;

/// Enough for a flight of 1,000 km over cells of 5 m.
const MOST_STARTS: usize = 200_000;
/// Stretches with the same hazard that are no further apart than this are told as one.
const JOINED_M: f64 = 100.0;
/// A route is searched for where a safe return leaves this much room under the roof, for what lies between cells.
const SEARCH_ROOM_M: f64 = 8.0;
/// Stands for the roof where there is none.
const OVER_ANY_GROUND_M: f64 = 1e5;

/// The returns of one autopilot from one flight.
pub(super) struct Findings {
    pub returns: Returns,
    /// Their `leg` is the index of a setpoint.
    pub breaches: Vec<Breach>,
    /// For each rally point, the least altitude that ArduPlane must be given for it.
    pub rally_altitudes_m: Vec<f64>,
    /// Why they could not be flown.
    pub unchecked: Option<String>,
}

impl Planner {
    /// `energy_j` is what the whole flight takes.
    pub(super) fn fly_returns(
        &self,
        mission: &Mission,
        flight_plan: &FlightPlan,
        flight: &Flight,
        energy_j: f64,
    ) -> Result<Findings> {
        let mut findings = Findings {
            returns: Returns {
                has_parameters: flight_plan.parameters.are_given_for(flight_plan.autopilot),
                goes_on_without_link: flight_plan.goes_on_without_link(),
                ..Returns::default()
            },
            breaches: Vec::new(),
            rally_altitudes_m: vec![f64::NEG_INFINITY; flight_plan.rally_points.len()],
            unchecked: None,
        };
        let starts = Vec::from_iter(
            starts(flight_plan, flight, self.terrain().frame()).take(MOST_STARTS + 1),
        );
        findings.unchecked = match flight_plan.manner_of_return() {
            Manner::AlongMission => return Ok(findings),
            Manner::Unknown(why) => Some(why.to_owned()),
            Manner::Straight if starts.len() > MOST_STARTS => {
                Some(format!("the flight crosses over {MOST_STARTS} cells"))
            }
            Manner::Straight => None,
        };
        if findings.unchecked.is_some() {
            return Ok(findings);
        }
        let legs = self.legs()?;
        let judge = Judge {
            legs: &legs,
            flight_plan,
            allowance_m: Allowance::for_flight(self.vehicle(), flight_plan.airframe).height_m,
        };
        let mut verdicts = self.verdicts(&judge, starts)?;
        let mut names = self.cross_fences(mission, &mut verdicts);
        let joules_per_s = energy_j / flight.time_s.max(f64::MIN_POSITIVE);
        for hazard in ReturnHazard::ALL {
            let has_it = |it: &&Verdict| judge.has(it, hazard, joules_per_s * it.start.fix.time_s);
            let found = Vec::from_iter(verdicts.iter().filter(has_it));
            for run in
                found.chunk_by(|one, next| next.start.along_m - one.start.along_m <= JOINED_M)
            {
                findings.add_stretch(self, &judge, hazard, run);
            }
        }
        let zone_name = |zone: &Option<usize>| match zone.map(|index| self.zones().get(index)) {
            Some(Some(zone)) => Some(zone.name().map_or_else(|| zone.title(), str::to_owned)),
            Some(None) => None,
            None => Some("blocked cells".to_owned()),
        };
        names.extend(
            verdicts
                .iter()
                .flat_map(|it| &it.zones)
                .filter_map(zone_name),
        );
        names.sort();
        names.dedup();
        findings.returns.zones_crossed = names;
        findings.add_figures(&judge, &verdicts);
        Ok(findings)
    }

    /// The verdicts in order. A take-off or a landing at the haven itself has no way to go.
    pub(super) fn verdicts(&self, judge: &Judge, mut starts: Vec<Start>) -> Result<Vec<Verdict>> {
        let grid = self.terrain().frame();
        starts.retain(|start| {
            let haven = judge.flight_plan.haven(grid, start.point, start.home);
            !start.is_near_ground() || grid.run_m(start.point.xy(), haven.at) > rule::AT_HAVEN_M
        });
        let cancel = &self.settings.limits.cancel;
        let verdict = |start| (!cancel.is_cancelled()).then(|| judge.verdict(start));
        let verdicts: Option<_> = self.threads().map(starts, verdict).into_iter().collect();
        judge.legs.health()?;
        verdicts.ok_or(Error::Stopped(Stopped::Cancelled))
    }

    /// Marks the returns that cross a fence and no zone, and gives the names of those fences.
    fn cross_fences(&self, mission: &Mission, verdicts: &mut [Verdict]) -> Vec<String> {
        let mut names = Vec::new();
        for (number, fence) in (1..).zip(&mission.fences) {
            let Ok(placed) = fence.placed(self.terrain()) else {
                continue;
            };
            for verdict in verdicts
                .iter_mut()
                .filter(|it| it.zones.iter().all(|&zone| zone == Some(usize::MAX)))
            {
                if verdict
                    .path
                    .array_windows()
                    .any(|[from, to]| placed.first_break([from.xy(), to.xy()]).is_some())
                {
                    verdict.zones = vec![Some(usize::MAX)];
                    names.push(format!("fence {number}"));
                }
            }
            names.dedup();
        }
        names
    }

    /// The cells from which no altitude under the roof gives a safe return by all of these rules.
    pub(super) fn cells_with_no_return(
        &self,
        rules: Vec<FlightPlan>,
        allowance: Allowance,
    ) -> Result<Layer> {
        let legs = self.legs()?;
        let roof = |limit| self.vehicle().limit(limit).unwrap_or(OVER_ANY_GROUND_M);
        let (max_agl_m, ceiling_m) = (roof(Limit::MaxAgl), roof(Limit::Ceiling));
        let is_closed = move |at: Point2<f64>, flight_plan: &FlightPlan| {
            let grid = legs.terrain.frame();
            let floor_m = legs.resting_height_m(at) + allowance.height_m;
            let roof_m =
                (legs.terrain.ground_m(at) + max_agl_m).min(ceiling_m) - allowance.height_m;
            let point = Point3::new(at.x, at.y, (roof_m - SEARCH_ROOM_M).max(floor_m));
            let haven = flight_plan.haven(grid, point, flight_plan.home);
            let mut fix = Flight::from_home(flight_plan).last();
            fix.phase = Phase::Cruise;
            let judge = Judge {
                legs: &legs,
                flight_plan,
                allowance_m: 0.0,
            };
            let verdict = judge.verdict(Start {
                fix,
                point,
                step: Vector3::zeros(),
                course: grid
                    .offset_m(at.into(), haven.at.into())
                    .try_normalize(0.0)
                    .unwrap_or(Vector2::y()),
                along_m: 0.0,
                home: flight_plan.home,
            });
            verdict.raise_m > 0.0 || verdict.meets_void || !verdict.zones.is_empty()
        };
        Ok(Layer::from_fixed_fn(
            self.terrain().frame(),
            move |column, row| {
                let at = Point2::new(column as f64, row as f64);
                f32::from(rules.iter().any(|rule| is_closed(at, rule)))
            },
        ))
    }
}

impl Findings {
    fn add_stretch(
        &mut self,
        planner: &Planner,
        judge: &Judge,
        hazard: ReturnHazard,
        run: &[&Verdict],
    ) {
        let clearance_m = |it: &Verdict| match hazard {
            ReturnHazard::Ground => it.worst_clearance_m,
            _ => it.clearance_m,
        };
        let (first, last) = (run[0], run[run.len() - 1]);
        let lowest = run
            .iter()
            .copied()
            .min_by(|a, b| clearance_m(a).total_cmp(&clearance_m(b)))
            .unwrap_or(first);
        if hazard == ReturnHazard::Ground
            || hazard == ReturnHazard::Clearance && self.returns.has_parameters
        {
            self.breaches.push(Breach {
                fault: Fault::Return {
                    allowed_m: judge.clearance_m() * f64::from(self.returns.has_parameters),
                    clearance_m: clearance_m(lowest),
                },
                at: planner.on_map(lowest.start.point),
                leg: lowest.start.fix.setpoint,
            });
        }
        let flight = run
            .iter()
            .map(|it| it.start.point)
            .chain([last.start.point + last.start.step]);
        self.returns.stretches.push(ReturnStretch {
            hazard,
            autopilot: judge.flight_plan.autopilot.title(),
            along_m: [first.start.along_m, last.start.along_m],
            flight: flight.map(|point| planner.on_map(point)).collect(),
            lowest_return: lowest
                .path
                .iter()
                .map(|&point| planner.on_map(point))
                .collect(),
            least_clearance_m: clearance_m(lowest),
            lowest_at_s: lowest.start.fix.time_s,
        });
    }

    fn add_figures(&mut self, judge: &Judge, verdicts: &[Verdict]) {
        let mut least_m = 0.0_f64;
        for verdict in verdicts {
            let setting_m = match verdict.by_rally {
                Some(index) => &mut self.rally_altitudes_m[index],
                None => &mut least_m,
            };
            *setting_m = setting_m.max(verdict.least_setting_m.ceil());
        }
        let counts =
            |it: &&Verdict| !it.start.is_near_ground() || judge.has(it, ReturnHazard::Ground, 0.0);
        let clearances_m = verdicts.iter().filter(counts).map(|it| it.clearance_m);
        let returns = &mut self.returns;
        returns.altitude_m = Some(judge.flight_plan.return_altitude_m());
        returns.least_safe_altitude_m = Some(least_m).filter(|it| it.is_finite());
        returns.least_clearance_m = clearances_m.reduce(f64::min).filter(|it| it.is_finite());
        returns.greatest_height_m = verdicts
            .iter()
            .map(|it| it.height_m)
            .reduce(f64::max)
            .filter(|it| it.is_finite());
    }
}
