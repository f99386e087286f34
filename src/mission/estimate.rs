//! A quick estimate of what a stretch of a job takes, by which a job is laid out and split before any of it is planned.

use nalgebra::{Point2, Point3, Vector3};

use super::aeroplane::look_ahead_m;
use super::airframe::{Airframe, UpDown, rates_m_s};
use crate::planner::Planner;
use crate::route::simplified;
use crate::vehicle::{CostModel, Limit, Objective, Spec};

/// Seconds, joules and a mission's items.
pub(crate) type Load = Vector3<f64>;
pub(crate) const TIME: usize = 0;
pub(crate) const ENERGY: usize = 1;
pub(crate) const ITEMS: usize = 2;

/// The ground is sampled once a cell, within these bounds.
const STEPS_M: [f64; 2] = [10.0, 30.0];
/// A transit may leave its height by this much.
const TRANSIT_SLACK_M: f64 = 40.0;
/// What a rotorcraft loses at a corner, and in starting and ending a flight.
const CORNER_S: f64 = 3.0;
const ON_THE_GROUND_S: f64 = 12.0;
/// An aeroplane's arcs are planned this many times as wide as it can turn, with a corner for each 60 degrees.
const PLANNED_RADII: f64 = 1.6;
const CORNERS_OF_A_TURN: f64 = 4.0;
/// The run that an aeroplane takes for each metre between home and its work.
const RUN_PER_RISE: f64 = 10.0;

pub(crate) struct Estimator<'a> {
    planner: &'a Planner,
    rates_m_s: UpDown,
    /// Of an aeroplane's arcs. It is 0 for a rotorcraft.
    pub radius_m: f64,
    /// How far an aeroplane flies before it is on a line. It is 0 for a rotorcraft.
    pub settling_m: f64,
}

impl<'a> Estimator<'a> {
    pub fn new(planner: &'a Planner) -> Self {
        let (vehicle, airframe) = (planner.vehicle(), Airframe::of(planner.vehicle()));
        let is_aeroplane = f64::from(airframe == Airframe::Aeroplane);
        let settling_m =
            is_aeroplane * look_ahead_m(vehicle.spec(Spec::Speed) + vehicle.wind().speed_m_s());
        Self {
            planner,
            rates_m_s: rates_m_s(vehicle),
            radius_m: PLANNED_RADII
                * settling_m.max(vehicle.limit(Limit::TurnRadius).unwrap_or(0.0)),
            settling_m,
        }
    }

    /// A track in cells, at altitudes that follow some ground no more closely than they must.
    pub fn profile(
        &self,
        track: &[Point2<f64>],
        ground_m: impl Fn(Point2<f64>) -> Option<f64>,
        slack_m: f64,
    ) -> Vec<Point3<f64>> {
        let grid = self.planner.terrain().frame();
        let step_m = grid.middle_metric().cell_m().clamp(STEPS_M[0], STEPS_M[1]);
        let mut profile: Vec<Point3<f64>> = Vec::new();
        for &[from, to] in track.array_windows() {
            let steps = (grid.run_m(from, to) / step_m).ceil().max(1.0);
            for step in u32::from(!profile.is_empty())..=steps as u32 {
                let at = from.lerp(&to, f64::from(step) / steps);
                let altitude_m = match (ground_m(at), profile.last()) {
                    (Some(ground_m), Some(before)) => {
                        before.z.clamp(ground_m - slack_m, ground_m + slack_m)
                    }
                    (Some(ground_m), None) => ground_m,
                    (None, Some(before)) => before.z,
                    (None, None) => continue,
                };
                profile.push(at.coords.push(altitude_m).into());
            }
        }
        profile
    }

    /// The time to follow a profile, slowing down wherever the rates of climb and descent call for it.
    pub fn time_s(&self, profile: &[Point3<f64>], speed_m_s: f64) -> f64 {
        let (grid, vehicle) = (self.planner.terrain().frame(), self.planner.vehicle());
        let most_m_s = if self.radius_m > 0.0 {
            f64::INFINITY
        } else {
            speed_m_s
        };
        let leg_s = |[from, to]: &[Point3<f64>; 2]| {
            let (course, rise_m) = (
                grid.offset_m(from.xy().into(), to.xy().into()),
                to.z - from.z,
            );
            let made_good_m_s = vehicle
                .wind()
                .ground_speed_m_s(course, vehicle.top_airspeed_m_s());
            (course.norm() / made_good_m_s.min(most_m_s))
                .max(rise_m / self.rates_m_s.up)
                .max(-rise_m / self.rates_m_s.down)
        };
        profile.array_windows().map(leg_s).sum()
    }

    /// Waypoints are counted for keeping within `slack_m` of the profile.
    pub fn load(&self, profile: &[Point3<f64>], speed_m_s: f64, slack_m: f64) -> Load {
        let (grid, vehicle) = (self.planner.terrain().frame(), self.planner.vehicle());
        // An aeroplane does not slow down: it stays higher.
        let flown = Vec::from_iter(
            profile
                .iter()
                .map(|it| Point3::new(it.x, it.y, it.z * f64::from(self.radius_m == 0.0))),
        );
        let [time, energy] = [Objective::Time, Objective::Energy]
            .map(|it| CostModel::new(vehicle, it, grid.gravity_m_s2()));
        let ascent_m: f64 = flown
            .array_windows()
            .map(|[from, to]| (to.z - from.z).max(0.0))
            .sum();
        let lifting_j =
            energy.cost(0.0, ascent_m) - vehicle.spec(Spec::Power) * time.cost(0.0, ascent_m);
        let waypoints = if flown.len() > 1 {
            simplified(grid, &flown, slack_m).len() - 2
        } else {
            0
        };
        self.waiting(self.time_s(&flown, speed_m_s)) + Load::new(0.0, lifting_j, waypoints as f64)
    }

    pub fn waiting(&self, time_s: f64) -> Load {
        Load::new(
            time_s,
            time_s * self.planner.vehicle().spec(Spec::Power),
            0.0,
        )
    }

    /// From one piece of work to the next, with its turns.
    pub fn transit(&self, ends: [Point2<f64>; 2]) -> Load {
        let (terrain, speed_m_s) = (
            self.planner.terrain(),
            self.planner.vehicle().spec(Spec::Speed),
        );
        let run_m = terrain.frame().run_m(ends[0], ends[1]);
        let mut profile = self.profile(&ends, |at| terrain.height_m(at.into()), TRANSIT_SLACK_M);
        if let (Some(last), Some(ground_m)) = (profile.last_mut(), terrain.height_m(ends[1].into()))
        {
            last.z = ground_m;
        }
        // A short way ends in one slope, and a long one is bent by the ground.
        if run_m < 4.0 * TRANSIT_SLACK_M && profile.len() > 2 {
            profile.drain(1..profile.len() - 1);
        }
        let turns = match self.radius_m {
            0.0 => self.waiting(2.0 * CORNER_S),
            _ => self.waiting(self.turning_m(run_m) / speed_m_s) + Load::z() * CORNERS_OF_A_TURN,
        };
        self.load(&profile, speed_m_s, TRANSIT_SLACK_M) + turns + Load::z()
    }

    /// What turning round adds to the way to a line that is so far off. A near one takes a loop.
    pub fn turning_m(&self, apart_m: f64) -> f64 {
        let half_turn_m = std::f64::consts::PI * self.radius_m;
        (half_turn_m - 2.0 * self.radius_m).max(2.3 * half_turn_m - 3.0 * apart_m)
    }

    /// A transit from the ground at home, or to it.
    pub fn with_the_ground(&self, ends: [Point2<f64>; 2], height_m: f64, is_landing: bool) -> Load {
        let rate_m_s = if is_landing {
            self.rates_m_s.down
        } else {
            self.rates_m_s.up
        };
        let vertical_s = match self.radius_m {
            0.0 => height_m / rate_m_s,
            _ => height_m * RUN_PER_RISE / self.planner.vehicle().spec(Spec::Speed),
        };
        self.transit(ends)
            + self.waiting(vertical_s + ON_THE_GROUND_S)
            + Load::z() * CORNERS_OF_A_TURN
    }
}
