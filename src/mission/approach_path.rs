//! The straight climb-out and approach of an aeroplane, and the headings on which the ground allows them.

use nalgebra::{Point2, Point3, Rotation2, Vector2, Vector3};

use super::aeroplane::{HEIGHT_LAG_S, NIMBLE_TAKE_OFF_GRADE, aim_point_m, look_ahead_m, turn_rad};
use super::airframe::{UpDown, aeroplane_grades};
use super::allowance::Allowance;
use super::altitude_solver::{approach_grade, asked_grades, open_air};
use super::vtol::transition_m;
use crate::error::Result;
use crate::planner::Planner;
use crate::route::STRIP_SLACK_M;
use crate::vehicle::{Limit, Spec};

/// The least height above the runway at which a take-off ends or an approach starts, where the ground falls away.
const LEAST_HEIGHT_M: f64 = 15.0;
/// An approach path is tried to this height above the runway beyond the clearance, in steps of at least this.
const MOST_EXTRA_HEIGHT_M: f64 = 250.0;
const HEIGHT_STEP_M: f64 = 2.0;
/// The fractions of the steepest approach that are tried. A shallower one stays under a greatest height for longer.
const APPROACH_FRACTIONS: [f64; 3] = [0.97, 0.8, 0.6];
/// The straight that joins an approach path to the cruise, in look-aheads: enough to settle on the line.
const LEAD_LOOK_AHEADS: f64 = 1.5;
/// The fraction of the steepest grade at which that straight may slope.
const LEAD_GRADE_FRACTION: f64 = 0.8;
const HEADINGS_TRIED: u32 = 36;
/// An approach path that is tried after another has failed differs from it by at least this.
const DISTINCT_DEG: f64 = 35.0;
/// An aeroplane touches down beyond its mark as often as short of it. The ground is looked at this far on.
const OVERRUN_M: [f64; 3] = [3.0, 15.0, 30.0];
/// It may rise by 11 degrees on a heading that the planner picks, and by 22 on the user's, who may know the field.
const STEEPEST_CHOSEN_OVERRUN_GRADE: f64 = 0.2;
const STEEPEST_OVERRUN_GRADE: f64 = 0.4;
/// Ground nearer than this to the runway is the runway itself, and no obstacle to measure an angle to.
const RUNWAY_M: f64 = 60.0;
/// A line that clears the ground by a smaller angle is warned of, and is avoided where there is a choice.
pub(super) const WANTED_SPARE_DEG: f64 = 1.5;
/// What a heading is charged, in metres of detour: for each degree under that, for each metre a second of tail wind,
/// and for each of the ways on from it that the ground closes.
const PRICE_PER_DEG_M: f64 = 2000.0;
const PRICE_PER_TAIL_WIND_M: f64 = 500.0;
const PRICE_PER_CLOSED_WAY_M: f64 = 400.0;
/// And for each metre that a VTOL rises or sinks on its rotors.
const PRICE_PER_HOVERED_M: f64 = 40.0;
const WAYS_ON_DEG: [f64; 5] = [-80.0, -40.0, 0.0, 40.0, 80.0];
/// In turn radii.
const WAY_ON_LENGTH: f64 = 4.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    TakeOff,
    Landing,
}

/// Points are in cells and metres.
#[derive(Debug, Clone, Copy)]
pub(super) struct ApproachPath {
    /// The heading that is flown, clockwise from north.
    pub heading_deg: f64,
    /// Where the take-off ends, or the approach starts.
    pub top: Point3<f64>,
    /// Further out on the same line, where the cruise starts or ends.
    pub gate: Point3<f64>,
    /// The angle by which it clears the ground, seen from the runway.
    pub spare_deg: f64,
    /// Positive from behind.
    pub tail_wind_m_s: f64,
}

/// One end of an aeroplane's trip.
pub(super) struct Runway<'a> {
    pub end: End,
    /// On the ground.
    pub point: Point3<f64>,
    /// The least altitude that the trip asks of the approach path's top.
    pub least_top_m: f64,
    /// With the vehicle's own limits.
    pub given: &'a Planner,
    pub allowance: Allowance,
    /// With the allowance, and some room for lag, taken off them.
    pub narrowed: &'a Planner,
    /// With those that the cruise is planned to.
    pub padded: &'a Planner,
}

impl Runway<'_> {
    /// The approach paths on the heading given, or else on distinct headings, the best for a trip to or from `other` first.
    pub fn approach_paths(
        &self,
        heading_deg: Option<f64>,
        other: Point2<f64>,
    ) -> Result<Vec<ApproachPath>> {
        if let Some(heading_deg) = heading_deg {
            return Ok(self.approach_path(heading_deg)?.into_iter().collect());
        }
        let mut priced = Vec::new();
        for index in 0..HEADINGS_TRIED {
            let heading_deg = 360.0 * f64::from(index) / f64::from(HEADINGS_TRIED);
            if self.end == End::Landing
                && !self.given.vehicle().is_vtol()
                && self.lands_into_a_slope(heading_deg, STEEPEST_CHOSEN_OVERRUN_GRADE)
            {
                continue;
            }
            if let Some(approach_path) = self.approach_path(heading_deg)? {
                priced.push((self.price_m(&approach_path, other)?, approach_path));
            }
        }
        priced.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut distinct: Vec<ApproachPath> = Vec::new();
        for (_, approach_path) in priced {
            let apart_deg = |other: &ApproachPath| {
                turn_rad(course(other.heading_deg), course(approach_path.heading_deg))
                    .abs()
                    .to_degrees()
            };
            if distinct
                .iter()
                .all(|other| apart_deg(other) >= DISTINCT_DEG)
            {
                distinct.push(approach_path);
            }
        }
        Ok(distinct)
    }

    pub fn approach_path(&self, heading_deg: f64) -> Result<Option<ApproachPath>> {
        let vehicle = self.given.vehicle();
        if vehicle.is_vtol() {
            return self.transition(heading_deg);
        }
        if self.end == End::TakeOff {
            let grade = aeroplane_grades(vehicle, UpDown::UNLIMITED, course(heading_deg)).up;
            return self.approach_path_at(heading_deg, grade, NIMBLE_TAKE_OFF_GRADE.max(grade));
        }
        if self.lands_into_a_slope(heading_deg, STEEPEST_OVERRUN_GRADE) {
            return Ok(None);
        }
        for fraction in APPROACH_FRACTIONS {
            let grade = fraction * approach_grade(vehicle, course(heading_deg));
            if let Some(approach_path) = self.approach_path_at(heading_deg, grade, grade)? {
                return Ok(Some(approach_path));
            }
        }
        Ok(None)
    }

    /// A VTOL's: straight up from the ground, and then level until it has settled on its wing. Its landing is the reverse.
    fn transition(&self, heading_deg: f64) -> Result<Option<ApproachPath>> {
        let (vehicle, grid) = (self.given.vehicle(), self.given.terrain().frame());
        let run_m = transition_m(vehicle)
            + look_ahead_m(vehicle.spec(Spec::Speed) + vehicle.wind().speed_m_s());
        let level = [
            self.point.xy(),
            grid.moved(self.point.xy().into(), self.outwards(heading_deg) * run_m)
                .into(),
        ];
        if !grid.holds(level[1]) {
            return Ok(None);
        }
        let open = open_air(self.padded, level)?;
        let altitude_m = open
            .low_m
            .max(self.least_top_m)
            .max(self.point.z + LEAST_HEIGHT_M);
        let [top, gate] = level.map(|at| Point3::from(at.coords.push(altitude_m)));
        let is_clear = open.contains(altitude_m)
            && self.given.check_near_ground([self.point, top])?.is_empty()
            && self.padded.check_near_ground([top, gate])?.is_empty();
        Ok(is_clear.then(|| ApproachPath {
            heading_deg,
            top,
            gate,
            spare_deg: f64::INFINITY,
            tail_wind_m_s: vehicle.wind().velocity_m_s().dot(&course(heading_deg)),
        }))
    }

    /// Whether the ground just beyond the landing rises too steeply to slide up.
    fn lands_into_a_slope(&self, heading_deg: f64, steepest_grade: f64) -> bool {
        let terrain = self.given.terrain();
        OVERRUN_M.into_iter().any(|distance_m| {
            let beyond = terrain
                .frame()
                .moved(self.point.xy().into(), course(heading_deg) * distance_m);
            terrain
                .height_m(beyond)
                .is_some_and(|ground_m| ground_m - self.point.z > steepest_grade * distance_m)
        })
    }

    /// The lowest path at this grade whose top is in open air, wherever a climb of up to `steepest` would reach it.
    fn approach_path_at(
        &self,
        heading_deg: f64,
        grade: f64,
        steepest: f64,
    ) -> Result<Option<ApproachPath>> {
        let vehicle = self.given.vehicle();
        let grid = self.given.terrain().frame();
        let outwards = self.outwards(heading_deg);
        let out = |distance_m: f64| {
            Point2::from(grid.moved(self.point.xy().into(), outwards * distance_m))
        };
        let lead_m =
            LEAD_LOOK_AHEADS * look_ahead_m(vehicle.spec(Spec::Speed) + vehicle.wind().speed_m_s());
        let clearance_m = self.padded.vehicle().limit(Limit::Clearance).unwrap_or(0.0);
        let grades = asked_grades(vehicle, course(heading_deg)).times(LEAD_GRADE_FRACTION * lead_m);
        // Outwards from the runway, an approach's descent is a climb.
        let change_m = if self.end == End::TakeOff {
            grades
        } else {
            UpDown {
                up: grades.down,
                down: grades.up,
            }
        };
        let mut top_m = self.least_top_m.max(self.point.z + LEAST_HEIGHT_M);
        let highest_m = top_m + clearance_m + MOST_EXTRA_HEIGHT_M;
        while top_m <= highest_m {
            let height_m = top_m - self.point.z;
            let run_m = height_m / grade;
            let gate = out(run_m + lead_m);
            if !grid.holds(gate) {
                break;
            }
            // The straight to the gate may climb or sink into the cruise's narrower band.
            let at_gate = open_air(self.padded, [gate; 2])?;
            let open = open_air(self.narrowed, [out(height_m / steepest), gate])?
                .and(at_gate.backwards(change_m));
            if !open.contains(top_m) {
                top_m = open.low_m.max(top_m + HEIGHT_STEP_M);
                continue;
            }
            let top = out(run_m).coords.push(top_m).into();
            let gate = gate.coords.push(at_gate.nearest_m(top_m)).into();
            let approach_path = ApproachPath {
                heading_deg,
                top,
                gate,
                spare_deg: grade.atan().to_degrees() - self.skyline_deg(outwards, run_m),
                tail_wind_m_s: vehicle.wind().velocity_m_s().dot(&course(heading_deg)),
            };
            let steepest_top = out(height_m / steepest).coords.push(top_m).into();
            return Ok(self
                .is_clear(&approach_path, steepest_top, grade)?
                .then_some(approach_path));
        }
        Ok(None)
    }

    /// Whether the lowest and the highest that a path may be flown are both open. `steepest_top` is where the quickest
    /// climb ends.
    fn is_clear(
        &self,
        approach_path: &ApproachPath,
        steepest_top: Point3<f64>,
        grade: f64,
    ) -> Result<bool> {
        let vehicle = self.given.vehicle();
        let moved = |line: [Point3<f64>; 2], up_m: f64| line.map(|end| end + Vector3::z() * up_m);
        // Half of what the check forgives is kept for the aeroplane's wandering off the line.
        let lowest = moved([self.point, approach_path.top], -STRIP_SLACK_M / 2.0);
        let ground_speed_m_s = vehicle.spec(Spec::Speed) + approach_path.tail_wind_m_s.max(0.0);
        let lag_m = if self.end == End::Landing {
            HEIGHT_LAG_S * ground_speed_m_s * grade
        } else {
            0.0
        };
        let highest = moved([self.point, steepest_top], lag_m + self.allowance.height_m);
        let mut lines = vec![lowest, highest];
        if self.end == End::Landing {
            let [landing, top] = lowest;
            let run_m = self.given.terrain().frame().run_m(landing.xy(), top.xy());
            let [before_m, height_m] = aim_point_m(run_m, top.z - landing.z, ground_speed_m_s);
            let mut aim = landing.lerp(&top, before_m / run_m);
            aim.z = landing.z + height_m;
            lines.extend([[landing, aim], [aim, top]]);
        }
        for line in lines {
            if !self.given.check_near_ground(line)?.is_empty() {
                return Ok(false);
            }
        }
        Ok(self
            .padded
            .check_near_ground([approach_path.top, approach_path.gate])?
            .is_empty())
    }

    /// The angle of the highest ground along an approach path, seen from the runway.
    fn skyline_deg(&self, outwards: Vector2<f64>, run_m: f64) -> f64 {
        const SAMPLES: u32 = 100;
        let terrain = self.given.terrain();
        let grades = (0..=SAMPLES).filter_map(|sample| {
            let distance_m =
                RUNWAY_M + (run_m - RUNWAY_M).max(0.0) * f64::from(sample) / f64::from(SAMPLES);
            let ground_m = terrain.height_m(
                terrain
                    .frame()
                    .moved(self.point.xy().into(), outwards * distance_m),
            )?;
            Some((ground_m - self.point.z) / distance_m)
        });
        grades.fold(f64::NEG_INFINITY, f64::max).atan().to_degrees()
    }

    fn price_m(&self, approach_path: &ApproachPath, other: Point2<f64>) -> Result<f64> {
        let grid = self.given.terrain().frame();
        let vehicle = self.padded.vehicle();
        let radius_m = vehicle.limit(Limit::TurnRadius).unwrap_or(0.0);
        let outwards = self.outwards(approach_path.heading_deg);
        let onwards_m = grid.offset_m(approach_path.gate.xy().into(), other.into());
        let mut price_m = grid.distance_m(self.point.xy().into(), approach_path.gate.xy().into())
            + onwards_m.norm();
        price_m += radius_m * turn_rad(outwards, onwards_m).abs();
        price_m += PRICE_PER_DEG_M * (WANTED_SPARE_DEG - approach_path.spare_deg).max(0.0);
        price_m += PRICE_PER_HOVERED_M
            * (approach_path.top.z - self.point.z)
            * f64::from(vehicle.is_vtol());
        price_m += PRICE_PER_TAIL_WIND_M * approach_path.tail_wind_m_s;
        let grades = asked_grades(self.given.vehicle(), course(approach_path.heading_deg));
        let rise_m = WAY_ON_LENGTH
            * radius_m
            * if self.end == End::TakeOff {
                grades.up
            } else {
                grades.down
            };
        for way_deg in WAYS_ON_DEG {
            let way_m = Rotation2::new(way_deg.to_radians()) * outwards * WAY_ON_LENGTH * radius_m;
            let end = Point2::from(grid.moved(approach_path.gate.xy().into(), way_m));
            if !grid.holds(end)
                || open_air(self.padded, [approach_path.gate.xy(), end])?.low_m
                    > approach_path.gate.z + rise_m
            {
                price_m += PRICE_PER_CLOSED_WAY_M;
            }
        }
        Ok(price_m)
    }

    /// From the runway along the approach path.
    fn outwards(&self, heading_deg: f64) -> Vector2<f64> {
        if self.end == End::TakeOff {
            course(heading_deg)
        } else {
            -course(heading_deg)
        }
    }
}

/// A metre east and north on a heading.
fn course(heading_deg: f64) -> Vector2<f64> {
    Vector2::new(
        heading_deg.to_radians().sin(),
        heading_deg.to_radians().cos(),
    )
}
