//! A cost-to-go that respects pitch limits, for a route with its own heights. The turn radius is relaxed.
//!
//! It is a search back from the end of a stage over a coarse lattice of 16 moves. Each node carries
//! the interval of altitudes from which the end can be reached. Where the ground leaves that
//! interval behind, the run that it would take to catch up is charged, as if the vehicle could
//! zigzag there. So a steep slope costs its height over the grade, whichever way it is crossed,
//! while bumps that fit within the band cost nothing.

use std::f64::consts::PI;
use std::sync::atomic::{AtomicBool, Ordering};

use nalgebra::{Point2, Vector2};

use super::levels::sample_custom_cost;
use super::penalty_regions::PenaltyRegions;
use super::targets::Target;
use crate::grid::Moves;
use crate::legs::{HeightBand, RaisedValidator, Rate, Strictness, run_to_rise_m};
use crate::profile::{AltitudeState, Interval};
use crate::search::{Located, Problem, Successors};
use crate::terrain::Metric;

/// Run that is made up by zigzags is charged this many times, for the turns that they need.
const ZIGZAG_SURCHARGE: f64 = 1.1;
/// On ground too steep for a hairpin it is charged this many times, as the road must go and find
/// a place to turn.
const NO_HAIRPIN_SURCHARGE: f64 = 3.3;
/// Ground that tilts more than a road may is charged this many times. It is not closed, since a
/// way may thread between the nodes.
const TILT_SURCHARGE: f64 = 4.0;
/// For a road that minimises earthwork, the heuristic assumes that the road stays this near the ground.
const CHEAP_DEPTH_M: f64 = 1.5;
/// An end is joined to the nodes within this many strides, so that it is not shut in by one of them.
pub(super) const JOIN_STRIDES: i32 = 2;

/// A node's column and row on the lattice.
pub(super) type Index = [i32; 2];

#[derive(Debug, Clone, Copy)]
pub(crate) struct PitchNode {
    pub at: Point2<f64>,
    /// Whether it is a start of the stage, which is the goal of this backward search.
    pub is_start: bool,
    /// The altitudes from which the end can be reached.
    pub heights: AltitudeState,
}

pub(crate) struct PitchHeuristic {
    /// Reversed, since the search runs from the end of the stage.
    legs: RaisedValidator,
    band: HeightBand,
    /// The least that a metre is charged.
    least_cost_per_m: f64,
    /// The cells between nodes.
    stride: f64,
    starts: Vec<Target>,
    penalties: PenaltyRegions,
    /// Whether any move was closed, so that a finer lattice might find a gap.
    met_obstacle: AtomicBool,
}

impl PitchHeuristic {
    /// `legs` run from the end of the stage towards its `starts`.
    pub fn new(
        legs: RaisedValidator,
        stride: f64,
        starts: &[Target],
        penalties: PenaltyRegions,
    ) -> Self {
        let mut band = legs.band;
        let mut least_cost_per_m = legs.least_factor * legs.model.least(1.0, 0.0);
        if let Some(earth) = legs.earth {
            band.lowest_m = band.lowest_m.max(-CHEAP_DEPTH_M);
            band.highest_m = band.highest_m.min(CHEAP_DEPTH_M);
            least_cost_per_m += earth.typical_factor(0.0) - 1.0;
        }
        Self {
            band,
            least_cost_per_m,
            legs,
            stride,
            starts: starts.to_vec(),
            penalties,
            met_obstacle: AtomicBool::new(false),
        }
    }

    pub fn met_obstacle(&self) -> bool {
        self.met_obstacle.load(Ordering::Relaxed)
    }

    /// The four nodes round a place.
    pub(super) fn nodes_around(&self, at: Point2<f64>) -> [Index; 4] {
        let [column, row] = [at.x, at.y].map(|cells| (cells / self.stride) as i32);
        [
            [column, row],
            [column + 1, row],
            [column, row + 1],
            [column + 1, row + 1],
        ]
    }

    /// The state after travelling `run_m` from a node to the `wanted` altitudes, with zigzags if the run is too short.
    pub(super) fn bridge(
        &self,
        from: AltitudeState,
        run_m: f64,
        rate: Rate,
        wanted: Interval,
    ) -> AltitudeState {
        self.zigzag(from, run_m, rate, wanted, ZIGZAG_SURCHARGE)
    }

    /// The same, with any run that is lacking charged `surcharge` times.
    fn zigzag(
        &self,
        from: AltitudeState,
        run_m: f64,
        rate: Rate,
        wanted: Interval,
        surcharge: f64,
    ) -> AltitudeState {
        let legs = &self.legs;
        let in_time = from.reachable.after_run(legs, run_m);
        let climbing_m = run_to_rise_m(wanted.low_m - in_time.high_m, legs.climb_grade);
        let descending_m = run_to_rise_m(in_time.low_m - wanted.high_m, legs.descent_grade);
        let reachable = Interval {
            low_m: wanted.nearest_m(in_time.low_m),
            high_m: wanted.nearest_m(in_time.high_m),
        };
        let whole_run_m = run_m + surcharge * climbing_m.max(descending_m);
        from.after(legs, whole_run_m, rate, reachable)
    }

    /// The state at the end of one edge, which must end within the `allowed` altitudes. `None` if the edge is blocked.
    fn cross(&self, from: &PitchNode, to: Point2<f64>, allowed: Interval) -> Option<AltitudeState> {
        let legs = &self.legs;
        let leg = [from.at, to];
        let band = Interval::of_band(self.band, legs.terrain.ground_m(to))?;
        let mut room = band.past_zones(legs, leg)?;
        if legs.first_closed_cell(leg, Strictness::Planning).is_some() {
            return None;
        }
        let middle = nalgebra::center(&from.at, &to);
        let cell = middle.map(|cells| cells.round() as i64);
        let mut factor = legs.obstacles.factor(cell.x, cell.y) * self.penalties.factor(middle);
        if legs.custom.is_some() {
            let (cost_per_m, open) = sample_custom_cost(legs, to, room)?;
            factor *= cost_per_m;
            room = open;
        }
        let gradient = gradient_at(legs, middle);
        let metric = legs.terrain.frame().metric(middle);
        if let Some(earth) = legs.earth {
            factor += earth.typical_factor(metric.grade(gradient)) - 1.0;
        }
        if legs.is_road() && self.tilts_too_much(&metric, gradient, to - from.at) {
            factor *= TILT_SURCHARGE;
        }
        let surcharge = if self.has_room_for_hairpin(metric.grade(gradient)) {
            ZIGZAG_SURCHARGE
        } else {
            NO_HAIRPIN_SURCHARGE
        };
        let run_m = metric.length_m(to - from.at);
        let wanted = room.overlap(allowed, f64::INFINITY)?;
        let slowness = legs.slowness(to - from.at);
        Some(self.zigzag(
            from.heights,
            run_m,
            Rate { factor, slowness },
            wanted,
            surcharge,
        ))
    }

    fn tilts_too_much(&self, metric: &Metric, gradient: Vector2<f64>, step: Vector2<f64>) -> bool {
        if step == Vector2::zeros() {
            return false;
        }
        let heading = metric.heading(step);
        let along = gradient.dot(&heading.along);
        let across = gradient.dot(&heading.across);
        !self.legs.tilt_allows([along; 2], [across; 2])
    }

    /// Whether the band's depth and the pitch of half a circle can take up the height that ground
    /// of this grade gains across that circle.
    fn has_room_for_hairpin(&self, ground_grade: f64) -> bool {
        let legs = &self.legs;
        let radius_m = legs.turn_radius_m;
        let pitch = legs.climb_grade.min(legs.descent_grade);
        radius_m == 0.0
            || ground_grade * 2.0 * radius_m <= legs.band.depth_m() + pitch * PI * radius_m
    }

    fn offer(
        &self,
        from: &PitchNode,
        to: PitchNode,
        allowed: Interval,
        next: &mut Successors<Self>,
    ) {
        let legs = &self.legs;
        let frame = legs.terrain.frame();
        let run_m = frame.metric_field().least.length_m(to.at - from.at);
        let least_cost =
            from.heights.cost + self.least_cost_per_m * run_m * legs.slowness(to.at - from.at);
        if !frame.holds(to.at) || next.is_beaten(&to, least_cost) {
            return;
        }
        match self.cross(from, to.at, allowed) {
            Some(heights) => next.offer(PitchNode { heights, ..to }, heights.cost),
            None => self.met_obstacle.store(true, Ordering::Relaxed),
        }
    }
}

/// The rise in metres a column and a row.
fn gradient_at(legs: &RaisedValidator, at: Point2<f64>) -> Vector2<f64> {
    // The raster's last row and column belong to the patches before them.
    let last_patch = legs.terrain.frame().last().add_scalar(-1.0);
    let corner = at.coords.map(f64::floor).inf(&last_patch);
    let patch = legs.terrain.patch(corner.x as i64, corner.y as i64);
    patch.gradient(at.coords - corner)
}

impl Problem for PitchHeuristic {
    type State = PitchNode;
    /// The node's index, and whether it is a start. A place between nodes has no index, so all starts have one key.
    type Key = (Option<Index>, bool);

    fn key(&self, point: &PitchNode) -> Self::Key {
        let nodes = point.at / self.stride;
        let index = nodes.map(|node| node as i32);
        let is_node = !point.is_start && index.cast() == nodes;
        (is_node.then_some(index.into()), point.is_start)
    }

    fn covers(&self, point: &PitchNode, other: &PitchNode) -> bool {
        point.is_start || point.at == other.at
    }

    fn estimate(&self, point: &PitchNode) -> f64 {
        let legs = &self.legs;
        let shortest = legs.terrain.frame().metric_field().least;
        let reachable = point.heights.reachable;
        let runs_m = self.starts.iter().map(|start| {
            let climbing_m =
                run_to_rise_m(start.altitudes.low_m - reachable.high_m, legs.climb_grade);
            let descending_m =
                run_to_rise_m(reachable.low_m - start.altitudes.high_m, legs.descent_grade);
            let step = start.at - point.at;
            let straight_m = shortest.length_m(step);
            legs.least_air_run_m(
                step,
                straight_m,
                straight_m.max(climbing_m).max(descending_m),
            )
        });
        let run_m = runs_m.fold(f64::MAX, f64::min);
        self.least_cost_per_m * run_m
    }

    fn is_goal(&self, point: &PitchNode) -> bool {
        point.is_start
    }

    fn expand(&self, from: &PitchNode, _: f64, next: &mut Successors<Self>) {
        let nodes = from.at / self.stride;
        let nearest = nodes.map(f64::round);
        let mut offer_node = |step: Vector2<i32>| {
            let at = (nearest + step.cast()) * self.stride;
            self.offer(from, PitchNode { at, ..*from }, Interval::ANY, next);
        };
        if nodes == nearest {
            for step in Moves::Sixteen.list() {
                offer_node(step.offset);
            }
        } else {
            for down in -JOIN_STRIDES..=JOIN_STRIDES {
                for right in -JOIN_STRIDES..=JOIN_STRIDES {
                    offer_node(Vector2::new(right, down));
                }
            }
        }
        for start in &self.starts {
            if (start.at - from.at).amax() <= f64::from(JOIN_STRIDES) * self.stride {
                let point = PitchNode {
                    at: start.at,
                    is_start: true,
                    ..*from
                };
                self.offer(from, point, start.altitudes, next);
            }
        }
    }
}

impl Located for PitchHeuristic {
    fn place(point: &PitchNode) -> Point2<f64> {
        point.at
    }
}
