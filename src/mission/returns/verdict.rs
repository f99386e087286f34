//! Holds one return to the ground, the zones and the limits.

use nalgebra::{Matrix2, Point2, Point3};

use super::start::Start;
use super::way::{Progress, Way, ways};
use crate::legs::{LegValidator, Strictness};
use crate::mission::Airframe;
use crate::mission::flight_plan::FlightPlan;
use crate::profile::Interval;
use crate::route::{HEIGHT_ALLOWANCE_M, ReturnHazard, STRIP_SLACK_M};
use crate::terrain::{Piece, TOUCH_CELLS};
use crate::vehicle::{CostModel, Limit, Objective, Spec};

/// Curved ground is bounded by straight lines that lie within this of it.
const CURVE_SLACK_M: f64 = 0.02;

/// What was found of the returns from one start. Altitudes are true ones.
#[derive(Debug, Clone)]
pub(in crate::mission) struct Verdict {
    pub start: Start,
    /// The least height above the ground in the air that is assumed, and in any that there may be.
    pub clearance_m: f64,
    pub worst_clearance_m: f64,
    pub height_m: f64,
    pub is_over_ceiling: bool,
    pub meets_void: bool,
    /// The indices of the zones that it crosses. A blocked cell is `None`.
    pub zones: Vec<Option<usize>>,
    pub energy_j: f64,
    /// The least setting of the return's altitude that keeps the clearance in any air, with the allowance.
    pub least_setting_m: f64,
    /// The rally point whose own altitude that is.
    pub by_rally: Option<usize>,
    /// How much higher it must start to keep the clearance and the allowance as the aircraft is set.
    pub raise_m: f64,
    /// The way that comes nearest to the ground, in cells and metres.
    pub path: Vec<Point3<f64>>,
}

/// What one height of the ground means for a return: its depth under that in the air that is assumed and in the worst,
/// the least setting, and the raise. Each is the worse the greater it is.
type Dangers = [f64; 4];

impl Verdict {
    fn worst(&self) -> Dangers {
        [
            -self.clearance_m,
            -self.worst_clearance_m,
            self.least_setting_m,
            self.raise_m,
        ]
    }

    fn take_in(&mut self, [depth_m, worst_depth_m, least_setting_m, raise_m]: Dangers) {
        self.clearance_m = self.clearance_m.min(-depth_m);
        self.worst_clearance_m = self.worst_clearance_m.min(-worst_depth_m);
        self.least_setting_m = self.least_setting_m.max(least_setting_m);
        self.raise_m = self.raise_m.max(raise_m);
    }
}

/// Flies returns by the rules of one autopilot.
pub(in crate::mission) struct Judge<'a> {
    pub legs: &'a LegValidator,
    pub flight_plan: &'a FlightPlan,
    pub allowance_m: f64,
}

impl Judge<'_> {
    pub fn clearance_m(&self) -> f64 {
        self.legs.vehicle.limit(Limit::Clearance).unwrap_or(0.0)
    }

    pub fn verdict(&self, start: Start) -> Verdict {
        let mut verdict = Verdict {
            start,
            clearance_m: f64::INFINITY,
            worst_clearance_m: f64::INFINITY,
            height_m: f64::NEG_INFINITY,
            is_over_ceiling: false,
            meets_void: false,
            zones: Vec::new(),
            energy_j: 0.0,
            least_setting_m: f64::NEG_INFINITY,
            by_rally: None,
            raise_m: 0.0,
            path: Vec::new(),
        };
        for way in ways(
            self.flight_plan,
            &self.legs.vehicle,
            self.legs.terrain.frame(),
            &start,
        ) {
            let before_m = verdict.worst_clearance_m;
            self.hold_to_ground(&way, &mut verdict);
            let path = way.path(start.point);
            self.hold_to_zones(&path, &mut verdict);
            verdict.energy_j = verdict.energy_j.max(self.energy_j(&path));
            verdict.by_rally = way.haven.by_rally;
            if verdict.worst_clearance_m < before_m || verdict.path.is_empty() {
                verdict.path = path;
            }
        }
        verdict
    }

    /// `used_j` is what the flight has taken by the time that the return starts.
    pub fn has(&self, verdict: &Verdict, hazard: ReturnHazard, used_j: f64) -> bool {
        let vehicle = &self.legs.vehicle;
        let is_near_ground = verdict.start.is_near_ground();
        let slack_m = if is_near_ground {
            STRIP_SLACK_M
        } else {
            HEIGHT_ALLOWANCE_M
        };
        let hits = verdict.worst_clearance_m < -slack_m;
        let is_over = |limit_m: f64| verdict.height_m > limit_m + HEIGHT_ALLOWANCE_M;
        match hazard {
            ReturnHazard::Ground => hits,
            ReturnHazard::Clearance => {
                !hits && !is_near_ground && verdict.clearance_m < self.clearance_m() - slack_m
            }
            ReturnHazard::NoData => verdict.meets_void,
            ReturnHazard::Zone => !verdict.zones.is_empty(),
            ReturnHazard::Height => {
                verdict.is_over_ceiling || vehicle.limit(Limit::MaxAgl).is_some_and(is_over)
            }
            ReturnHazard::Battery => vehicle
                .usable_energy_j()
                .is_some_and(|it| used_j + verdict.energy_j > it),
        }
    }

    fn hold_to_ground(&self, way: &Way, verdict: &mut Verdict) {
        let start = verdict.start;
        for &[(from, before), (to, after)] in way.corners.array_windows() {
            let progress = |t: f64| before.towards(after, t);
            // The next return's leg to the haven and this one bound a thin fan, in which a summit could hide.
            let fan =
                Matrix2::from_columns(&[from - to, from + start.step.xy() - to]).try_inverse();
            let fan = fan.filter(|_| to == way.haven.at && start.step.xy().norm() > TOUCH_CELLS);
            self.legs.terrain.walk([from, to], TOUCH_CELLS, |piece| {
                if piece.patch.is_void() {
                    verdict.meets_void = true;
                    return true;
                }
                let ground = piece.ground();
                let mut beneath = |t: f64, ground_m: f64| {
                    let altitude_m =
                        self.see(way, start.point.z, progress(piece.t(t)), ground_m, verdict);
                    verdict.height_m = verdict.height_m.max(altitude_m - ground_m);
                };
                if piece.crossing.t[0] == 0.0 {
                    beneath(0.0, ground.entry);
                }
                beneath(1.0, ground.exit);
                ground.cover(CURVE_SLACK_M, beneath);
                for (t, across, ground_m) in fan
                    .iter()
                    .flat_map(|fan| self.centres_in_fan(piece, fan, to))
                {
                    self.see(
                        way,
                        start.point.z + start.step.z * across,
                        progress(t),
                        ground_m,
                        verdict,
                    );
                }
                true
            });
            if let Some(legs) = self.legs.raised().filter(|it| it.has_margin()) {
                let mut worst = verdict.worst();
                legs.raise_to_worst_beside([from, to], &mut worst, |t, ground_m| {
                    self.dangers(way, start.point.z, progress(t), ground_m)
                });
                verdict.take_in(worst);
            }
        }
    }

    /// The corners of a piece's patch that lie in the fan: how far along it and across it each is, and its height.
    /// Bilinear ground is highest at a cell's centre or on a region's border, so no other place in the fan matters.
    fn centres_in_fan(
        &self,
        piece: &Piece,
        fan: &Matrix2<f64>,
        apex: Point2<f64>,
    ) -> impl Iterator<Item = (f64, f64, f64)> {
        let (column, row) = (piece.crossing.column, piece.crossing.row);
        [(0, 0), (1, 0), (0, 1), (1, 1)]
            .into_iter()
            .filter_map(move |(right, down)| {
                let centre = Point2::new((column + right) as f64, (row + down) as f64);
                let weights = fan * (centre - apex);
                let ground_m =
                    || f64::from(self.legs.terrain.heights().get(column + right, row + down));
                (weights.x >= 0.0 && weights.y > 0.0 && weights.sum() <= 1.0)
                    .then(|| (1.0 - weights.sum(), weights.y / weights.sum(), ground_m()))
            })
    }

    /// Takes in one height of the ground, and gives the return's altitude over it.
    fn see(
        &self,
        way: &Way,
        start_m: f64,
        progress: Progress,
        ground_m: f64,
        verdict: &mut Verdict,
    ) -> f64 {
        verdict.take_in(self.dangers(way, start_m, progress, ground_m));
        way.altitude_m(start_m, progress)
    }

    fn dangers(&self, way: &Way, start_m: f64, progress: Progress, ground_m: f64) -> Dangers {
        let altimeter = self.flight_plan.altimeter;
        let lowest_m = |altitude_m| {
            altimeter
                .widened(Interval::only(altitude_m), altimeter.spread_k)
                .low_m
        };
        let keeping_m = |floor_m| {
            altimeter
                .narrowed(Interval::only(floor_m), altimeter.spread_k)
                .low_m
        };
        let altitude_m = way.altitude_m(start_m, progress);
        let floor_m = ground_m + self.clearance_m();
        let highest_m = way.highest_m(start_m, progress);
        let aim_m = match highest_m.min(lowest_m(highest_m) + self.clearance_m())
            < floor_m - HEIGHT_ALLOWANCE_M
        {
            true => f64::INFINITY,
            false => {
                way.least_aim_m(start_m, progress, keeping_m(floor_m) - HEIGHT_ALLOWANCE_M)
                    + self.allowance_m
            }
        };
        let wanted_m =
            (floor_m + self.allowance_m).max(keeping_m(ground_m + self.clearance_m() / 2.0));
        [
            ground_m - altitude_m,
            ground_m - lowest_m(altitude_m),
            (aim_m - way.haven.datum_m) / altimeter.scale(),
            way.raise_m(start_m, progress, wanted_m),
        ]
    }

    fn hold_to_zones(&self, path: &[Point3<f64>], verdict: &mut Verdict) {
        let ceiling_m = self
            .legs
            .vehicle
            .limit(Limit::Ceiling)
            .unwrap_or(f64::INFINITY);
        let first_sight = usize::MAX - self.legs.obstacles.sights.len();
        for &[from, to] in path.array_windows() {
            verdict.is_over_ceiling |= to.z > ceiling_m + HEIGHT_ALLOWANCE_M;
            let leg = [from.xy(), to.xy()];
            let mut cross = |zone| {
                if !verdict.zones.contains(&zone) {
                    verdict.zones.push(zone);
                }
            };
            if self
                .legs
                .first_closed_cell(leg, Strictness::Checking)
                .is_some()
            {
                cross(None);
            }
            // A return may be flown above the greatest height.
            let metric = self
                .legs
                .terrain
                .frame()
                .metric(nalgebra::center(&leg[0], &leg[1]));
            let room_m = self.legs.zone_room_m(metric.cell_m(), Strictness::Planning);
            self.legs.obstacles.zones.met(leg, &metric, room_m, |span| {
                let [entry_m, exit_m] = span.fractions.map(|t| from.z + (to.z - from.z) * t);
                let is_within =
                    entry_m.min(exit_m) < span.top_m && entry_m.max(exit_m) > span.floor_m;
                if is_within && span.zone <= first_sight {
                    cross(Some(span.zone));
                }
            });
        }
    }

    /// A rotorcraft's landing is counted, and an aeroplane's first lap.
    fn energy_j(&self, path: &[Point3<f64>]) -> f64 {
        let (vehicle, terrain) = (&self.legs.vehicle, &self.legs.terrain);
        let model = CostModel::new(vehicle, Objective::Energy, terrain.frame().gravity_m_s2());
        let is_rotorcraft = self.flight_plan.airframe == Airframe::Rotorcraft;
        let leg_j = |&[from, to]: &[Point3<f64>; 2]| {
            let course = terrain.frame().offset_m(from.xy().into(), to.xy().into());
            // A rotorcraft holds its speed over the ground, so a tail wind gains it nothing.
            let slowness = vehicle
                .slowness_in_wind(course)
                .max(f64::from(is_rotorcraft));
            let slower = vehicle.spec(Spec::Speed) / self.flight_plan.usual_speed_m_s;
            model.cost(
                course.norm() * slowness.max(slower * f64::from(is_rotorcraft)),
                to.z - from.z,
            )
        };
        let end = path[path.len() - 1];
        let ground_m = terrain.height_m(end.xy().into()).filter(|_| is_rotorcraft);
        path.array_windows().map(leg_j).sum::<f64>()
            + ground_m.map_or(0.0, |ground_m| model.cost(0.0, ground_m - end.z))
    }
}
