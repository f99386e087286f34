//! What one flight teaches the envelope: where the open air is, and how far the flight strays from its profile.

use super::{AltitudeSolver, MOST_CORRECTION_M, Side, open_air};
use crate::error::Result;
use crate::mission::Airframe;
use crate::mission::altitude_envelope::Knot;
use crate::mission::flight::{Fix, Flight, Phase};
use crate::mission::flight_plan::{Action, FlightPlan};
use crate::mission::returns::{Judge, starts};
use crate::profile::Interval;
use crate::route::Fault;
use crate::route::STRIP_SLACK_M;
use nalgebra::{Point2, Point3};

/// Each correction overshoots by this, so that the rounds end.
const OVERSHOOT_M: f64 = 0.5;
/// A way over or under a zone is looked for in these steps, this far each way.
const ZONE_STEP_M: f64 = 4.0;
const ZONE_REACH_M: f64 = 3000.0;
/// Nearer than this fraction to the landing, the approach's start has no say in its height.
const LAST_OF_A_GLIDE: f64 = 0.9;

impl AltitudeSolver<'_> {
    /// Narrows the envelope by what a flight meets. Gives a station at which the flight leaves the open air, if it does.
    pub(super) fn learn(
        &mut self,
        flight: &Flight,
        flight_plan: &FlightPlan,
        knots: &[Knot],
        corrects: bool,
    ) -> Result<Option<usize>> {
        let mut first_fault = None;
        for [from, to] in flight.fixes.array_windows() {
            if to.phase != Phase::Cruise {
                if flight_plan.setpoints[to.setpoint].action == Action::Glide && to.setpoint > 0 {
                    first_fault = first_fault.or(self.learn_from_glide(
                        [from, to],
                        knots[to.setpoint - 1],
                        corrects,
                    )?);
                }
                continue;
            }
            let span = [from, to].map(|fix| station_of(knots, fix));
            // An aeroplane's stretches are short already. A long one is taken a station at a time.
            let is_whole = flight_plan.airframe == Airframe::Aeroplane;
            let pieces = if is_whole {
                1.0
            } else {
                (span[1] - span[0]).round().max(1.0)
            };
            for piece in 0..pieces as usize {
                let fractions = [piece, piece + 1].map(|end| end as f64 / pieces);
                let ends = fractions.map(|t| Fix {
                    point: from.point.lerp(&to.point, t),
                    stray: if t == 0.0 { from.stray } else { to.stray },
                    ..*to
                });
                let [start, end] = fractions.map(|t| span[0] + (span[1] - span[0]) * t);
                let fault = self.learn_from_stretch(
                    ends,
                    [start.min(end), start.max(end)],
                    knots,
                    corrects,
                )?;
                first_fault = first_fault.or(fault);
                // There is no way past here, and looking for one further on takes long.
                if fault.is_some_and(|station| self.stations[station].air.is_empty()) {
                    return Ok(first_fault);
                }
            }
        }
        Ok(first_fault)
    }

    fn learn_from_stretch(
        &mut self,
        ends: [Fix; 2],
        span: [f64; 2],
        knots: &[Knot],
        corrects: bool,
    ) -> Result<Option<usize>> {
        /// A stretch that ends on a station, but for rounding, does not reach the next.
        const ON_A_STATION: f64 = 1e-6;
        let leg = ends.map(|end| end.place());
        let flown = Interval {
            low_m: ends[0].lowest_m().min(ends[1].lowest_m()),
            high_m: ends[0].highest_m().max(ends[1].highest_m()),
        };
        let setpoint = self
            .leg_of(span[1].ceil() as usize)
            .min(self.legs.len() - 1);
        let mut open = self.aimed(open_air(&self.narrowed, leg)?, leg, setpoint);
        if self.meets_zone(leg, flown)? {
            open = open.and(self.way_past_zone(leg, flown, open)?);
        }
        let too_low_m = open.low_m - flown.low_m;
        let too_high_m = flown.high_m - open.high_m;
        let first = (span[0] + ON_A_STATION).floor() as usize;
        let last = ((span[1] - ON_A_STATION).ceil().max(0.0) as usize).max(first);
        for station in first..=last {
            let asked_m = altitude_at_m(knots, station);
            let mut bound = open;
            if corrects && too_low_m > OVERSHOOT_M / 10.0 {
                bound.low_m = (asked_m + too_low_m + OVERSHOOT_M)
                    .min(open.low_m + MOST_CORRECTION_M)
                    .max(open.low_m);
            }
            if corrects && too_high_m > OVERSHOOT_M / 10.0 {
                bound.high_m = (asked_m - too_high_m - OVERSHOOT_M)
                    .max(open.high_m - MOST_CORRECTION_M)
                    .min(open.high_m);
            }
            let station = &mut self.stations[station];
            station.air = station.air.and(open);
            station.open = station.open.and(bound);
        }
        Ok((too_low_m.max(too_high_m) > OVERSHOOT_M / 10.0).then_some(first))
    }

    /// Raises the floor wherever a return starts too low. Gives the first such station.
    pub(super) fn learn_from_returns(
        &mut self,
        flight: &Flight,
        flight_plan: &FlightPlan,
        knots: &[Knot],
    ) -> Result<Option<usize>> {
        let mut first_fault = None;
        for rule in &self.aims.returns {
            let legs = self.given.legs()?;
            let judge = Judge {
                legs: &legs,
                flight_plan: rule,
                allowance_m: self.allowance.height_m / 2.0,
            };
            let starts = starts(flight_plan, flight, self.given.terrain().frame());
            let verdicts = self
                .given
                .verdicts(&judge, starts.filter(|it| !it.is_near_ground()).collect())?;
            for (index, verdict) in verdicts
                .iter()
                .enumerate()
                .filter(|(_, it)| it.raise_m > 0.0)
            {
                let next = verdicts.get(index + 1).unwrap_or(verdict);
                let [first, last] = [verdict, next].map(|it| station_of(knots, &it.start.fix));
                for station in first.floor() as usize..=first.max(last).ceil() as usize {
                    let open = &mut self.stations[station].open;
                    open.low_m = open.low_m.max(
                        (altitude_at_m(knots, station) + verdict.raise_m + OVERSHOOT_M)
                            .min(f64::MAX),
                    );
                    open.high_m = open.high_m.min(f64::MAX / 2.0);
                    first_fault = first_fault.or(Some(station));
                }
            }
        }
        Ok(first_fault)
    }

    /// An approach that meets the ground can only start higher.
    fn learn_from_glide(
        &mut self,
        [from, to]: [&Fix; 2],
        start: Knot,
        corrects: bool,
    ) -> Result<Option<usize>> {
        let ground_m = self.narrowed.terrain().height_m(to.place().into());
        let depth_m = ground_m.map_or(0.0, |ground_m| ground_m - to.lowest_m());
        if depth_m < STRIP_SLACK_M / 2.0
            || to.fraction > LAST_OF_A_GLIDE
            || from.phase == Phase::Gap
        {
            return Ok(None);
        }
        if corrects {
            let open = &mut self.stations[start.station].open;
            open.low_m = open
                .low_m
                .max(start.altitude_m + depth_m / (1.0 - to.fraction) + OVERSHOOT_M);
        }
        Ok(Some(start.station))
    }

    /// Whether a leg meets a zone, or breaks a rule of sight, at these altitudes or within the allowance of them.
    fn meets_zone(&self, leg: [Point2<f64>; 2], altitudes: Interval) -> Result<bool> {
        if !self.narrowed.has_obstacles() {
            return Ok(false);
        }
        let altimeter = self.flight_plan.altimeter;
        let in_other_air = altimeter.widened(
            altitudes,
            self.effort.air_fraction.unwrap_or(0.0) * altimeter.spread_k,
        );
        let error = self
            .aims
            .onboard
            .as_ref()
            .map_or(Interval::only(0.0), |it| it.error_m(leg[0]));
        let low_m =
            (altitudes.low_m - self.allowance.height_m).min(in_other_air.low_m) + error.low_m;
        let high_m =
            (altitudes.high_m + self.allowance.height_m).max(in_other_air.high_m) + error.high_m;
        let point = |end: usize, altitude_m| {
            self.narrowed
                .on_map(Point3::new(leg[end].x, leg[end].y, altitude_m))
        };
        let outline = [
            point(0, low_m),
            point(1, low_m),
            point(1, high_m),
            point(0, high_m),
        ];
        let is_zone = |fault| matches!(fault, Fault::Obstacle | Fault::OutOfSight | Fault::InSight);
        Ok(self
            .narrowed
            .check(&outline)?
            .iter()
            .any(|breach| is_zone(breach.fault)))
    }

    /// The altitudes over or under a zone that a leg meets; none if there is no way past it.
    fn way_past_zone(
        &self,
        leg: [Point2<f64>; 2],
        flown: Interval,
        open: Interval,
    ) -> Result<Interval> {
        let middle_m = (flown.low_m + flown.high_m) / 2.0;
        let signs: &[f64] = match self.aims.side {
            Side::Nearer => &[1.0, -1.0],
            Side::Over => &[1.0],
            Side::Under => &[-1.0],
        };
        for step in 1..=(ZONE_REACH_M / ZONE_STEP_M) as u32 {
            for sign in signs {
                let altitude_m = middle_m + sign * f64::from(step) * ZONE_STEP_M;
                if open.contains(altitude_m) && !self.meets_zone(leg, Interval::only(altitude_m))? {
                    return Ok(if *sign > 0.0 {
                        Interval {
                            low_m: altitude_m,
                            ..Interval::ANY
                        }
                    } else {
                        Interval {
                            high_m: altitude_m,
                            ..Interval::ANY
                        }
                    });
                }
            }
        }
        Ok(Interval {
            low_m: f64::MAX,
            high_m: f64::MIN,
        })
    }
}

/// Where a fix is among the stations.
fn station_of(knots: &[Knot], fix: &Fix) -> f64 {
    let from = knots[fix.setpoint.saturating_sub(1)].station as f64;
    from + (knots[fix.setpoint].station as f64 - from) * fix.fraction
}

/// The profile's altitude at a station.
fn altitude_at_m(knots: &[Knot], station: usize) -> f64 {
    let index = knots.partition_point(|knot| knot.station < station);
    let to = knots[index];
    if to.station == station {
        return to.altitude_m;
    }
    let from = knots[index - 1];
    let fraction = (station - from.station) as f64 / (to.station - from.station) as f64;
    from.altitude_m + (to.altitude_m - from.altitude_m) * fraction
}
