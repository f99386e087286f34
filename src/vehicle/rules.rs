//! The exact leg check: what a leg costs a vehicle, unless it breaks a limit.

use std::sync::Arc;

use nalgebra::{Point2, Point3};

use super::{CostModel, Fit, Limit, Objective, Obstacles, Step, StepCost, Vehicle};
use crate::Terrain;
use crate::terrain::{Piece, TOUCH_CELLS};

/// Heights are stored as `f32`, so a slope that is exactly at a limit is computed a little to either side of it.
pub(crate) const GRADE_SLACK: f64 = 2e-5;
pub(crate) const HEIGHT_SLACK_M: f64 = 1e-3;

/// A vehicle's limits and costs on one terrain. Points are columns, rows and metres. A missing limit is infinite.
#[derive(Clone)]
pub(crate) struct Rules {
    pub terrain: Terrain,
    pub vehicle: Vehicle,
    pub obstacles: Obstacles,
    pub model: CostModel,
    pub custom: Option<Arc<dyn StepCost>>,
    /// The least that the cost factors, or a custom cost, multiply the model's cost by.
    pub least_factor: f64,
    pub own_heights: bool,
    pub climb_grade: f64,
    pub descent_grade: f64,
    pub side_grade: f64,
    pub slope_grade: f64,
    /// The band, in metres above the ground, of a route with its own heights.
    pub lowest_m: f64,
    pub highest_m: f64,
    pub ceiling_m: f64,
    pub margin_m: f64,
    pub turn_radius_m: f64,
    pub min_leg_m: f64,
    /// Which way a flight passes a zone that has both a floor and a top.
    pub passes_under: bool,
    /// Legs are given end first, as a search from the goal meets them.
    pub backwards: bool,
}

impl Rules {
    pub fn new(
        terrain: &Terrain,
        vehicle: &Vehicle,
        obstacles: Obstacles,
        custom: Option<Arc<dyn StepCost>>,
    ) -> Self {
        let grade = |limit| {
            vehicle
                .limit(limit)
                .filter(|&deg| deg < 90.0)
                .map_or(f64::INFINITY, |deg| deg.to_radians().tan())
        };
        let metres = |limit, default: f64| vehicle.limit(limit).unwrap_or(default);
        let (lowest_m, highest_m) = if vehicle.flies() {
            (
                metres(Limit::Clearance, 0.0),
                metres(Limit::MaxAgl, f64::INFINITY),
            )
        } else {
            (
                -metres(Limit::MaxCutFill, 0.0),
                metres(Limit::MaxCutFill, 0.0),
            )
        };
        Self {
            terrain: terrain.clone(),
            vehicle: vehicle.clone(),
            model: CostModel::new(
                vehicle,
                if custom.is_some() {
                    Objective::Distance
                } else {
                    vehicle.objective()
                },
            ),
            least_factor: obstacles.least_factor
                * custom.as_ref().map_or(1.0, |cost| cost.least_per_m()),
            obstacles,
            custom,
            own_heights: vehicle.has_own_heights(),
            climb_grade: grade(Limit::MaxClimb),
            descent_grade: grade(Limit::MaxDescent),
            side_grade: grade(Limit::MaxSideSlope),
            slope_grade: grade(Limit::MaxSlope),
            lowest_m,
            highest_m,
            ceiling_m: metres(Limit::Ceiling, f64::INFINITY),
            margin_m: metres(Limit::Margin, 0.0),
            turn_radius_m: metres(Limit::TurnRadius, 0.0),
            min_leg_m: metres(Limit::MinLeg, 0.0),
            passes_under: false,
            backwards: false,
        }
    }

    /// The rules by which a search from the goal finds the same routes.
    pub fn reversed(&self) -> Self {
        Self {
            climb_grade: self.descent_grade,
            descent_grade: self.climb_grade,
            backwards: !self.backwards,
            ..self.clone()
        }
    }

    /// The first failure to read the terrain or a layer.
    pub fn health(&self) -> crate::Result<()> {
        self.terrain
            .heights()
            .health()
            .and_then(|()| self.obstacles.health())
    }

    /// The memory that the terrain and the layers read so far take.
    pub fn bytes(&self) -> usize {
        let layers = self.obstacles.masks.iter().chain(&self.obstacles.factors);
        self.terrain.heights().bytes() + layers.map(|layer| layer.values().bytes()).sum::<usize>()
    }

    /// Whether every leg is as open, and costs the same, in both directions.
    pub fn is_symmetric(&self) -> bool {
        self.climb_grade == self.descent_grade && self.model.is_symmetric() && self.custom.is_none()
    }

    /// The sign of a rise as the vehicle meets it.
    #[inline]
    pub fn sense(&self) -> f64 {
        if self.backwards { -1.0 } else { 1.0 }
    }

    /// The cost of a leg that keeps every limit but turn radius and least leg. On the ground, heights are ignored.
    #[inline]
    pub fn leg(&self, from: Point3<f64>, to: Point3<f64>) -> Option<f64> {
        self.leg_within(from, to, f64::INFINITY)
    }

    /// As [`Self::leg`], but gives up once the cost passes `budget`.
    pub fn leg_within(&self, from: Point3<f64>, to: Point3<f64>, budget: f64) -> Option<f64> {
        let (leg, frame) = ([from.xy(), to.xy()], self.terrain.frame());
        if !frame.holds(leg[0]) || !frame.holds(leg[1]) {
            return None;
        }
        let cost = if self.own_heights {
            self.raised_leg(from, to, budget)?
        } else {
            self.ground_leg(leg, budget)?
        };
        (cost.is_finite() && cost <= budget && self.first_obstacle(from, to, Fit::Outer).is_none())
            .then_some(cost)
    }

    /// The cost of a leg whatever limits it breaks. Ground with no data adds nothing.
    pub fn price(&self, from: Point3<f64>, to: Point3<f64>) -> f64 {
        if self.own_heights && is_vertical(from, to) {
            return self.vertical_cost(from, to);
        }
        let mut cost = 0.0;
        self.terrain
            .walk([from.xy(), to.xy()], TOUCH_CELLS, |piece| {
                let grades = if self.own_heights {
                    [(to.z - from.z) / piece.heading.run_m; 2]
                } else {
                    piece.grades().0
                };
                cost += Some(self.piece_cost(piece, grades, [from.z, to.z]))
                    .filter(|cost| cost.is_finite())
                    .unwrap_or(0.0);
                true
            });
        cost
    }

    pub fn path_price(&self, path: &[Point3<f64>]) -> f64 {
        path.array_windows()
            .map(|&[from, to]| self.price(from, to))
            .sum()
    }

    /// Whether a route must be given arcs or long legs, which the raw path lacks.
    pub fn needs_shaping(&self) -> bool {
        self.turn_radius_m > 0.0 || self.min_leg_m > 0.0
    }

    /// No path between the two points costs less.
    pub fn least_cost(&self, from: Point3<f64>, to: Point3<f64>) -> f64 {
        let (run_m, rise_m) = (
            self.terrain
                .frame()
                .metric_field()
                .least
                .length_m(to.xy() - from.xy()),
            to.z - from.z,
        );
        let [up, down] = self.least_runs_per_rise();
        self.least_factor
            * self.model.least(
                run_m.max(rise_m * up).max(-rise_m * down),
                rise_m * self.sense(),
            )
    }

    /// The least run that gains a metre, and that loses one.
    pub fn least_runs_per_rise(&self) -> [f64; 2] {
        [self.climb_grade, self.descent_grade].map(|grade| 1.0 / with_slack(with_slack(grade)))
    }

    /// Whether the cost of a metre depends on where it is.
    pub fn cost_varies(&self) -> bool {
        self.obstacles.factors.is_some() || self.custom.is_some()
    }

    /// The height at which a route starts or ends here: on the ground, or at the clearance.
    pub fn resting_height_m(&self, at: Point2<f64>) -> f64 {
        if self.vehicle.flies() {
            self.highest_near_m(at) + self.lowest_m
        } else {
            self.terrain.ground_m(at)
        }
    }

    pub fn on_ground(&self, at: Point2<f64>) -> Point3<f64> {
        Point3::new(at.x, at.y, self.terrain.ground_m(at))
    }

    pub fn pitch_allows(&self, run_m: f64, rise_m: f64) -> bool {
        let within = |rise_m: f64, grade: f64| {
            grade.is_infinite() || rise_m <= with_slack(grade) * run_m + 1e-9
        };
        within(rise_m, self.climb_grade) && within(-rise_m, self.descent_grade)
    }

    /// The side slope and the slope limits, on one piece. Ground with no data fails.
    #[inline(always)]
    pub fn tilt_allows(&self, along: [f64; 2], across: [f64; 2]) -> bool {
        let (side, slope) = (with_slack(self.side_grade), with_slack(self.slope_grade));
        let allows = |end: usize| {
            (across[end].abs() <= side)
                & (along[end] * along[end] + across[end] * across[end] <= slope * slope)
        };
        allows(0) & allows(1)
    }

    #[inline(never)]
    fn ground_leg(&self, leg: [Point2<f64>; 2], budget: f64) -> Option<f64> {
        let (climb, descent) = (with_slack(self.climb_grade), with_slack(self.descent_grade));
        let (mut cost, varies, sense) = (0.0, self.cost_varies(), self.sense());
        let kept = self.terrain.walk(
            leg,
            TOUCH_CELLS,
            #[inline(always)]
            |piece| {
                let (along, across) = piece.grades();
                if varies || piece.crossing.is_twin {
                    cost += self.varying_cost(piece, along);
                } else {
                    cost += piece.run_m() * self.model.rate([along[0] * sense, along[1] * sense]);
                }
                let pitch_kept = (along[0] <= climb)
                    & (along[1] <= climb)
                    & (-along[0] <= descent)
                    & (-along[1] <= descent);
                pitch_kept & self.tilt_allows(along, across) & (cost <= budget)
            },
        );
        kept.then_some(cost)
    }

    #[inline(never)]
    fn varying_cost(&self, piece: &Piece, grades: [f64; 2]) -> f64 {
        self.piece_cost(piece, grades, [0.0; 2])
    }

    fn raised_leg(&self, from: Point3<f64>, to: Point3<f64>, budget: f64) -> Option<f64> {
        let (leg, rise_m) = ([from.xy(), to.xy()], to.z - from.z);
        let run_m = self.terrain.frame().run_m(leg[0], leg[1]);
        if !(from.z.max(to.z) <= self.ceiling_m + HEIGHT_SLACK_M
            && self.pitch_allows(run_m, rise_m))
        {
            return None;
        }
        let (lowest_m, highest_m) = (
            self.lowest_m - HEIGHT_SLACK_M,
            self.highest_m + HEIGHT_SLACK_M,
        );
        let mut cost = 0.0;
        let kept = if is_vertical(from, to) {
            cost = self.vertical_cost(from, to);
            [from, to].iter().all(|end| {
                (lowest_m..=highest_m).contains(&(end.z - self.terrain.ground_m(end.xy())))
            })
        } else {
            let (flies, varies) = (self.vehicle.flies(), self.cost_varies());
            let mut walked_m = 0.0;
            let kept = self.terrain.walk(leg, TOUCH_CELLS, |piece| {
                let [entry, exit] = piece.crossing.t.map(|t| from.z + rise_m * t);
                let ground = piece.ground().above(entry, exit);
                walked_m += if piece.crossing.is_twin {
                    0.0
                } else {
                    piece.run_m()
                };
                if varies {
                    cost +=
                        self.piece_cost(piece, [rise_m / piece.heading.run_m; 2], [from.z, to.z]);
                }
                // On a long leg the scale, and so the pitch, changes a little along the way.
                -ground.highest().1 >= lowest_m
                    && (highest_m.is_infinite() || ground.negated().highest().1 <= highest_m)
                    && (piece.heading.run_m >= run_m * 0.9995
                        || self.pitch_allows(piece.heading.run_m, rise_m))
                    && (flies || {
                        let (along, across) = piece.grades();
                        self.tilt_allows(along, across)
                    })
                    && cost <= budget
            });
            if !varies {
                cost = self.model.cost(walked_m, rise_m * self.sense());
            }
            kept
        };
        let clear_beside = || {
            self.ground_beside(leg, Fit::Outer, |t, ground_m| {
                from.z + rise_m * t - ground_m >= lowest_m
            })
        };
        (kept && clear_beside()).then_some(cost)
    }

    fn vertical_cost(&self, from: Point3<f64>, to: Point3<f64>) -> f64 {
        let (altitude_m, rise_m) = ((from.z + to.z) / 2.0, (to.z - from.z) * self.sense());
        let factor = self
            .obstacles
            .factor(from.x.round() as i64, from.y.round() as i64);
        factor
            * self.step_cost(&Step {
                at: from.xy().into(),
                altitude_m,
                run_m: 0.0,
                rise_m,
                side_grade: 0.0,
            })
    }

    fn step_cost(&self, step: &Step) -> f64 {
        let Some(custom) = &self.custom else {
            return self.model.cost(step.run_m, step.rise_m);
        };
        let cost = custom.cost(step);
        if cost.is_nan() {
            f64::INFINITY
        } else {
            cost.max(custom.least_per_m() * step.length_m())
        }
    }

    /// `altitudes_m` are those of the leg's ends, where it has its own heights.
    #[inline(always)]
    pub fn piece_cost(&self, piece: &Piece, grades: [f64; 2], altitudes_m: [f64; 2]) -> f64 {
        if piece.crossing.is_twin {
            return 0.0;
        }
        let grades = grades.map(|grade| grade * self.sense());
        let cost_of = |[from, to]: [f64; 2]| {
            let grades = [from, to].map(|share| grades[0] + (grades[1] - grades[0]) * share);
            match self.custom {
                None => piece.run_m() * (to - from) * self.model.rate(grades),
                Some(_) => self.custom_cost(piece, [from, to], grades, altitudes_m),
            }
        };
        if !self.cost_varies() {
            return piece.run_m() * self.model.rate(grades);
        }
        let mut cost = 0.0;
        piece.crossing.squares(|column, row, shares| {
            cost += cost_of(shares) * self.obstacles.factor(column, row)
        });
        cost
    }

    #[inline(never)]
    fn custom_cost(
        &self,
        piece: &Piece,
        shares: [f64; 2],
        grades: [f64; 2],
        [from_m, to_m]: [f64; 2],
    ) -> f64 {
        let (crossing, across) = (piece.crossing, piece.grades().1);
        let (middle, run_m) = (
            (shares[0] + shares[1]) / 2.0,
            piece.run_m() * (shares[1] - shares[0]),
        );
        let within = crossing.within[0].lerp(&crossing.within[1], middle);
        self.step_cost(&Step {
            at: (Point2::new(crossing.column as f64, crossing.row as f64) + within).into(),
            altitude_m: if self.own_heights {
                from_m + (to_m - from_m) * piece.t(middle)
            } else {
                piece.patch.height(within)
            },
            run_m,
            rise_m: run_m * (grades[0] + grades[1]) / 2.0,
            side_grade: (across[0] + (across[1] - across[0]) * middle).abs(),
        })
    }
}

#[inline(always)]
fn with_slack(grade: f64) -> f64 {
    grade * (1.0 + GRADE_SLACK) + GRADE_SLACK
}

fn is_vertical(from: Point3<f64>, to: Point3<f64>) -> bool {
    (to.xy() - from.xy()).norm() <= TOUCH_CELLS
}
