//! The pose search, a Hybrid A*: weighted A* whose state is a pose, the stage of the trip and the reachable altitudes.
//!
//! Since the stage is part of the state, the search does not stop at a via point. It picks the heading and the altitude
//! there that suit the whole trip, and it compares all goals. A zone splits an interval of altitudes in two, so the
//! search chooses to go over or under each zone separately.

use std::f64::consts::{FRAC_PI_2, TAU};
use std::hash::BuildHasher;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use nalgebra::{Point2, Point3, Vector2};
use rustc_hash::FxBuildHasher;

use super::STAGE_DISTANCE_M;
use super::cost_to_go::CostToGo;
use super::dubins::{DubinsPath, Plane, Pose, turn_between, unit};
use super::levels;
use super::primitives::{Bin, Primitive, PrimitiveSet};
use super::propagator::Propagator;
use super::targets::{Target, Targets};
use crate::geometry::{crosses_itself, segments_cross};
use crate::legs::{HEIGHT_SLACK_M, LegValidator, RaisedValidator, run_to_rise_m};
use crate::profile::{AltitudeState, Interval};
use crate::route::{Banks, Post, SHARP_CORNER};
use crate::search::{AStar, ExplorationPenalty, Located, Problem, Region, Successors, Weight};
use crate::threads::lock;

/// Two intervals of altitude count as equal if they differ by less than the band's depth over this number...
const STEPS_IN_A_BAND: f64 = 4.0;
/// ...or than this fraction of the height that one loop gains. Otherwise circling for height would never be tried.
const RESOLUTION_FRACTION_OF_A_LOOP: f64 = 0.9;
/// Bounds the states at one place for a vehicle whose pitch limit is nearly 0.
const MOST_STEPS_IN_A_BAND: f64 = 100.0;
/// The resolution of altitudes under open sky, for a vehicle that has no pitch limit.
const COARSEST_RESOLUTION_M: f64 = 500.0;
/// The true run of a primitive may be this many times its run on the flat [`Plane`].
const RUN_SPARE: f64 = 1.02;
/// A region is at least this many cells wide, so that a move or two stay within it.
const REGION_CELLS: f64 = 2.0;
/// A corner counts as sharp from this fraction of the threshold, since it may measure a little more on the true ground.
const SURE_FRACTION: f64 = 0.995;

/// How the altitudes of a route with its own heights are searched.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Altitudes {
    /// A state holds the whole interval of reachable altitudes. A custom cost is evaluated only at the floor.
    Intervals,
    /// A state holds one altitude. That is slower, but evaluates a custom cost where the route really is.
    Levels,
}

/// All that a search over poses is made from.
pub(crate) struct Setup {
    pub legs: LegValidator,
    pub targets: Targets,
    pub plane: Plane,
    pub primitive_set: Box<dyn PrimitiveSet>,
    pub altitudes: Altitudes,
    pub heuristic: Option<Arc<CostToGo>>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct State {
    pose: Pose,
    /// The path from its parent.
    dubins: DubinsPath,
    /// The number of stages that it has finished.
    stage: u32,
    /// The index of the last target that it passed, within that target's row.
    target: u32,
    /// The reachable altitudes, with the cost of the last primitive alone.
    heights: AltitudeState,
    ground_m: f64,
    /// For a road with a lower grade limit at sharp corners: the altitudes that are reachable if the last leg keeps
    /// that limit.
    eased: Option<Interval>,
}

/// A path that the search has found, or begun.
#[derive(Debug, Clone, Default)]
pub(crate) struct PosedPath {
    /// For each stage, its poses in order, each with the Dubins path that leads to it.
    pub poses: Vec<Vec<(Pose, DubinsPath)>>,
    /// For each stage, its ground track.
    pub tracks: Vec<Vec<Point2<f64>>>,
    /// For each stage, its points, if the search chose their altitudes.
    pub points: Option<Vec<Vec<Point3<f64>>>>,
    /// The index of its start, and of its goal.
    pub start: usize,
    pub goal: usize,
}

pub(crate) struct PoseSearch {
    setup: Setup,
    /// Altitudes that differ by less are the same.
    resolution_m: f64,
    /// The bits of the highest floor met so far. Climbing above it gains nothing.
    useful_m: AtomicU64,
    /// For each stage, the least that those after it cost.
    later_costs: Vec<f64>,
    /// The width of the cuttings and embankments, if this is a road.
    banks: Option<Banks>,
    scratch: Mutex<Scratch>,
}

/// Working memory.
struct Scratch {
    propagator: Propagator,
    primitives: Vec<Primitive>,
    /// The places of one move after its first.
    places: Vec<Point2<f64>>,
    /// The legs of a road so far that a move might cross.
    legs_behind: Vec<[Point2<f64>; 2]>,
    /// The same legs with the widths of their banks. Their distances are negative, counted from the primitive's start.
    banks_behind: Vec<[Post; 2]>,
    posts: Vec<Post>,
}

impl PoseSearch {
    /// A search that leaves out all that would cost `cutoff` or more.
    pub fn start(
        setup: Setup,
        weight: Weight,
        cutoff: f64,
        exploration: Option<ExplorationPenalty>,
    ) -> AStar<Self> {
        let starts = setup.targets.starts_of(0).iter().enumerate();
        let starts: Vec<State> = starts
            .map(|(index, start)| State {
                pose: setup.plane.pose(start),
                dubins: DubinsPath::default(),
                stage: 0,
                target: index as u32,
                heights: AltitudeState::at(start.altitudes.low_m),
                ground_m: setup.legs.terrain.ground_m(start.at),
                eased: None,
            })
            .collect();
        let targets = setup.targets.rows.iter().flatten();
        let resting = targets
            .clone()
            .filter(|target| target.altitudes.is_single());
        let mut propagator =
            Propagator::new(&setup.legs).rough_but_near(resting.map(|it| it.at).collect());
        let floors_m = targets.map(|target| target.altitudes.low_m);
        propagator.highest_floor_m = floors_m.fold(f64::NEG_INFINITY, f64::max);
        let problem = Self {
            resolution_m: resolution_m(&setup),
            useful_m: propagator.highest_floor_m.to_bits().into(),
            later_costs: setup
                .targets
                .later_sums(|stage| stage.least_cost(&setup.legs)),
            banks: Banks::near(&setup.legs, setup.targets.starts_of(0)[0].at),
            setup,
            scratch: Mutex::new(Scratch {
                propagator,
                primitives: Vec::new(),
                places: Vec::new(),
                legs_behind: Vec::new(),
                banks_behind: Vec::new(),
                posts: Vec::new(),
            }),
        };
        let mut search = AStar::approximate(problem, weight);
        search.set_cutoff(cutoff);
        if let Some(exploration) = exploration {
            search.set_exploration(exploration, Self::region);
        }
        for start in starts {
            search.add_start(start, 0.0);
        }
        search
    }

    /// Whether any move was closed at every height, so that a finer lattice might find a gap.
    pub fn met_obstacle(&self) -> bool {
        lock(&self.scratch).propagator.met_obstacle
    }

    /// About how many moves it tries from each state.
    pub fn move_count(&self) -> u64 {
        self.setup.primitive_set.move_count() as u64
    }

    /// The path through these states, which begin at a start.
    pub fn path(&self, states: &[&State]) -> PosedPath {
        let mut path = PosedPath::default();
        let mut points: Vec<Vec<Point3<f64>>> = Vec::new();
        for &[from, to] in states.array_windows() {
            let stage = from.stage as usize;
            if stage == path.tracks.len() {
                path.poses.push(vec![(from.pose, DubinsPath::default())]);
                path.tracks.push(vec![from.pose.at]);
                points.push(vec![
                    from.pose.at.coords.push(from.heights.nominal_m).into(),
                ]);
            }
            let track = &mut path.tracks[stage];
            let first = track.len() - 1;
            self.setup
                .primitive_set
                .trace(&from.pose, &to.pose, &to.dubins, track);
            path.poses[stage].push((to.pose, to.dubins));
            if let Some(legs) = self.levelled_legs() {
                let ends_m = [from, to].map(|state| state.heights.nominal_m);
                points[stage].extend(&levels::at_one_grade(legs, &track[first..], ends_m)[1..]);
            }
        }
        path.points = self.levelled_legs().map(|_| points);
        path.start = states.first().map_or(0, |state| state.target as usize);
        path.goal = states.last().map_or(0, |state| state.target as usize);
        path
    }

    /// Orders states by how near they have come to the goal.
    pub fn distance_left_m(&self, state: &State) -> f64 {
        let stage = state.stage as usize;
        let targets = &self.setup.targets;
        let Some(ends) = targets.rows.get(stage + 1) else {
            return 0.0;
        };
        let metric = self.setup.plane.metric;
        let distances_m = ends
            .iter()
            .map(|end| metric.length_m(end.at - state.pose.at));
        let later_stages = targets.stage_count() - stage - 1;
        distances_m.fold(f64::MAX, f64::min) + STAGE_DISTANCE_M * later_stages as f64
    }

    /// The region in which a state's expansions are counted: a square about as wide as a turn, and a quadrant of
    /// headings.
    fn region(&self, state: &State) -> Region {
        let plane = &self.setup.plane;
        let scale = self.setup.primitive_set.bin(&state.pose).scale;
        let narrowest_m = REGION_CELLS * plane.metric.cell_m();
        let side_m = (2.0 * plane.radius_m).max(plane.min_leg_m).max(narrowest_m);
        let square = plane
            .metric
            .metres(state.pose.at.coords)
            .map(|metres| (metres / side_m) as i32);
        let heading = state.pose.heading.unwrap_or(0.0);
        let quarter = (heading.rem_euclid(TAU) / FRAC_PI_2) as u8;
        FxBuildHasher.hash_one((square, quarter, scale, state.stage))
    }

    fn levelled_legs(&self) -> Option<&RaisedValidator> {
        let is_levelled = self.setup.altitudes == Altitudes::Levels;
        self.setup.legs.raised().filter(|_| is_levelled)
    }

    /// An admissible bound on the cost from a state to a target, which ignores obstacles.
    fn least_cost_to(&self, state: &State, target: &Target) -> f64 {
        let legs = &self.setup.legs;
        let heights = match legs {
            LegValidator::Raised(_) => state.heights,
            LegValidator::Ground(_) => AltitudeState::at(state.ground_m),
        };
        let reachable = heights.reachable;
        let climbing_m = run_to_rise_m(target.altitudes.low_m - reachable.high_m, legs.climb_grade);
        let descending_m = run_to_rise_m(
            reachable.low_m - target.altitudes.high_m,
            legs.descent_grade,
        );
        let run_m = self.setup.primitive_set.least_run_m(&state.pose, target);
        let run_m = run_m.max(climbing_m).max(descending_m);
        if run_m.is_infinite() {
            return f64::INFINITY;
        }
        let end_m = target.altitudes.nearest_m(heights.nominal_m);
        let rise_m = heights.paid_rise_m(end_m);
        legs.least_factor
            * legs.model.least(
                self.least_air_run_m(target.at - state.pose.at, run_m),
                rise_m * legs.sense(),
            )
    }

    fn least_air_run_m(&self, step: Vector2<f64>, run_m: f64) -> f64 {
        let Setup { legs, plane, .. } = &self.setup;
        legs.wind.map_or(run_m, |_| {
            legs.least_air_run_m(step, plane.metric.length_m(step), run_m)
        })
    }

    /// The best state that a primitive could lead to, ignoring obstacles. `None` if its end is off the map or out of
    /// reach.
    fn at_best(&self, from: &State, primitive: &Primitive) -> Option<State> {
        let legs = &self.setup.legs;
        let at = primitive.pose.at;
        let ground_m = legs.terrain.ground_m(at);
        if !legs.terrain.frame().holds(at) || ground_m.is_nan() {
            return None;
        }
        let mut state = State {
            pose: primitive.pose,
            dubins: primitive.dubins,
            ground_m,
            ..*from
        };
        if let Some(target) = primitive.target {
            state.stage += 1;
            state.target = target as u32;
        }
        if let LegValidator::Raised(legs) = legs {
            let in_time = from
                .heights
                .reachable
                .after_run(legs, primitive.run_m * RUN_SPARE);
            let room = Interval::of_band(legs.band, ground_m)?;
            state.heights.reachable = in_time.overlap(room, HEIGHT_SLACK_M)?;
        }
        Some(state)
    }

    /// The altitudes allowed at the end of a primitive.
    fn allowed(&self, from: &State, primitive: &Primitive) -> Interval {
        let ends = self.setup.targets.ends_of(from.stage as usize);
        primitive
            .target
            .map_or(Interval::ANY, |target| ends[target].altitudes)
    }

    /// Gathers the legs of the road so far that lie within `reach_m` of the state being expanded.
    fn gather_legs_behind(&self, next: &Successors<Self>, reach_m: f64, scratch: &mut Scratch) {
        let Setup {
            plane,
            primitive_set,
            ..
        } = &self.setup;
        scratch.legs_behind.clear();
        scratch.banks_behind.clear();
        let mut behind_m = 0.0;
        let mut lineage = next.lineage();
        let Some(mut later) = lineage.next() else {
            return;
        };
        let here = later.pose.at;
        for earlier in lineage {
            let chord_m = plane.metric.length_m(later.pose.at - earlier.pose.at);
            let move_m = chord_m.max(plane.length_m(&later.dubins));
            behind_m += move_m;
            if plane.metric.length_m(later.pose.at - here) <= reach_m + move_m {
                scratch.places.clear();
                scratch.places.push(earlier.pose.at);
                primitive_set.trace(
                    &earlier.pose,
                    &later.pose,
                    &later.dubins,
                    &mut scratch.places,
                );
                scratch.legs_behind.extend(scratch.places.array_windows());
                self.set_posts(scratch, -behind_m);
                scratch.banks_behind.extend(scratch.posts.array_windows());
            }
            later = earlier;
        }
    }

    /// Fills `scratch.posts` from `scratch.places`, which start `along_m` along the road.
    fn set_posts(&self, scratch: &mut Scratch, along_m: f64) {
        scratch.posts.clear();
        if let (Some(banks), Some(legs)) = (&self.banks, self.setup.legs.raised()) {
            banks.add_loose_posts(legs, &scratch.places, &mut scratch.posts);
        }
        for post in &mut scratch.posts {
            post.along_m += along_m;
        }
    }

    /// Whether the primitive in `scratch.places` leaves no room for a bank beside the road that leads to it.
    fn crowds_road(&self, scratch: &mut Scratch) -> bool {
        let Some(banks) = &self.banks else {
            return false;
        };
        self.set_posts(scratch, 0.0);
        scratch.posts.array_windows().any(|&leg| {
            let mut behind = scratch.banks_behind.iter();
            behind.any(|&other| banks.crowding(leg, other).is_some())
        })
    }

    /// For a road that has corners and a grade limit in curves. It restarts the propagator for this primitive, and
    /// returns the altitudes that are reachable under that limit. The outer `None` means that the corner cannot be
    /// taken.
    fn ease_corner(
        &self,
        from: &State,
        to: &Pose,
        scratch: &mut Scratch,
    ) -> Option<Option<Interval>> {
        let turn = from.pose.heading.zip(to.heading);
        let is_sharp = turn.is_some_and(|(before, after)| {
            turn_between(before, after).abs() > SHARP_CORNER * SURE_FRACTION
        });
        let mut heights = from.heights.with_cost(0.0);
        if is_sharp {
            heights.reachable = from.eased?;
        }
        let propagator = &mut scratch.propagator;
        propagator.eased_within_m = f64::INFINITY;
        propagator.start(from.pose.at, heights);
        let eased = propagator
            .propagate(&scratch.places[1..])
            .first()
            .map(|it| it.reachable);
        if !is_sharp {
            propagator.eased_within_m = 0.0;
            propagator.start(from.pose.at, heights);
        }
        Some(eased)
    }

    /// The altitude states at the end of the primitive in `scratch.places`. There are none if it is invalid.
    fn heights_after(
        &self,
        from: &State,
        best: &State,
        primitive: &Primitive,
        scratch: &mut Scratch,
    ) -> Vec<AltitudeState> {
        let allowed = self.allowed(from, primitive);
        if let Some(legs) = self.levelled_legs() {
            let Some(allowed) = best.heights.reachable.overlap(allowed, HEIGHT_SLACK_M) else {
                return Vec::new();
            };
            let from_m = from.heights.nominal_m;
            let ground_rise_m = best.ground_m - from.ground_m;
            let ends_m =
                levels::next_altitudes_m(legs, from_m, ground_rise_m, primitive.run_m, allowed);
            let flown = ends_m.into_iter().filter_map(|to_m| {
                let points = levels::at_one_grade(legs, &scratch.places, [from_m, to_m]);
                let costs = points
                    .array_windows()
                    .map(|&[a, b]| legs.cost_within(a, b, f64::INFINITY));
                let cost = costs.sum::<Option<f64>>()?;
                Some(AltitudeState::at(to_m).with_cost(cost))
            });
            return flown.collect();
        }
        let arrivals = scratch
            .propagator
            .propagate(&scratch.places[1..])
            .iter()
            .copied();
        match &self.setup.legs {
            LegValidator::Ground(_) => arrivals.collect(),
            LegValidator::Raised(legs) => arrivals
                .filter_map(|heights| heights.restricted_to(legs, allowed))
                .collect(),
        }
    }
}

/// The least difference of altitude that tells two states apart.
fn resolution_m(setup: &Setup) -> f64 {
    let Some(legs) = setup.legs.raised() else {
        return f64::INFINITY;
    };
    let loop_m = setup.primitive_set.loop_m();
    if setup.altitudes == Altitudes::Levels {
        // A primitive that changes level must get a different key.
        return levels::spacing_m(legs, setup.primitive_set.step_m())
            * RESOLUTION_FRACTION_OF_A_LOOP;
    }
    let grades = [legs.climb_grade, legs.descent_grade].into_iter();
    let gentlest = grades
        .filter(|&grade| grade > 0.0)
        .fold(f64::INFINITY, f64::min);
    let depth_m = legs
        .band
        .depth_m()
        .min(STEPS_IN_A_BAND * COARSEST_RESOLUTION_M);
    let gained_m = RESOLUTION_FRACTION_OF_A_LOOP * loop_m * gentlest;
    let finest_m = if legs.band.follows_ground() {
        depth_m / MOST_STEPS_IN_A_BAND
    } else {
        HEIGHT_SLACK_M
    };
    (depth_m / STEPS_IN_A_BAND).min(gained_m).max(finest_m)
}

impl Problem for PoseSearch {
    type State = State;
    /// The bin of the pose, the stage, and the level if there are levels.
    type Key = (Bin, u32, i32);

    fn key(&self, state: &State) -> Self::Key {
        let level = match self.setup.altitudes {
            Altitudes::Intervals => 0,
            Altitudes::Levels => (state.heights.nominal_m / self.resolution_m).floor() as i32,
        };
        (
            self.setup.primitive_set.bin(&state.pose),
            state.stage,
            level,
        )
    }

    fn covers(&self, state: &State, other: &State) -> bool {
        let Some(band) = self.setup.legs.band() else {
            return true;
        };
        let reachable = state.heights.reachable;
        if self.setup.altitudes == Altitudes::Levels {
            true
        } else if band.follows_ground() {
            // Poses that share a bin are compared by their heights above the ground.
            let over_theirs = reachable.shifted(other.ground_m - state.ground_m);
            over_theirs.holds(other.heights.reachable, self.resolution_m)
        } else {
            // More height than the highest floor is of no use.
            let mut theirs = other.heights.reachable;
            theirs.high_m = theirs
                .high_m
                .min(f64::from_bits(self.useful_m.load(Ordering::Relaxed)));
            reachable.holds(theirs, self.resolution_m)
        }
    }

    fn estimate(&self, state: &State) -> f64 {
        if self.is_goal(state) {
            return 0.0;
        }
        let stage = state.stage as usize;
        let ends = self.setup.targets.ends_of(stage).iter();
        let to_ends = ends.map(|end| self.least_cost_to(state, end));
        let obstacle_free = to_ends.fold(f64::INFINITY, f64::min) + self.later_costs[stage];
        let Some(heuristic) = &self.setup.heuristic else {
            return obstacle_free;
        };
        let Pose { at, heading } = state.pose;
        let facing = heading.map(|heading| self.setup.plane.metric.cells(unit(heading)));
        obstacle_free.max(heuristic.estimate(stage, at, facing, &state.heights))
    }

    fn is_goal(&self, state: &State) -> bool {
        state.stage as usize == self.setup.targets.stage_count()
    }

    fn expand(&self, from: &State, cost: f64, next: &mut Successors<Self>) {
        let Setup {
            legs,
            primitive_set,
            targets,
            ..
        } = &self.setup;
        let scratch = &mut *lock(&self.scratch);
        let mut primitives = std::mem::take(&mut scratch.primitives);
        primitive_set.primitives(
            &from.pose,
            targets.ends_of(from.stage as usize),
            &mut primitives,
        );
        let is_road = legs.raised().is_some_and(RaisedValidator::is_road);
        if is_road {
            let reach_m = primitives
                .iter()
                .map(|primitive| primitive.run_m)
                .fold(0.0, f64::max);
            self.gather_legs_behind(
                next,
                reach_m * RUN_SPARE + self.banks.map_or(0.0, |it| it.widest_m()),
                scratch,
            );
        }
        scratch
            .propagator
            .start(from.pose.at, from.heights.with_cost(0.0));
        let least_cost_per_m = legs.least_factor * legs.model.least(1.0, 0.0);
        let typical_cost_per_m = legs.typical_cost_per_m();
        for primitive in primitives.drain(..) {
            let Some(mut best) = self.at_best(from, &primitive) else {
                continue;
            };
            let charged = cost + primitive.penalty_m * typical_cost_per_m;
            let has_one_key = self.setup.altitudes == Altitudes::Intervals;
            let least_cost = charged
                + self.least_air_run_m(primitive.pose.at - from.pose.at, primitive.run_m)
                    * least_cost_per_m;
            if has_one_key && next.is_beaten(&best, least_cost) {
                continue;
            }
            // No real state has the heights that a margin or a zone takes away, so none could beat one that keeps them.
            if has_one_key && legs.vehicle.flies() {
                let Some(room) = scratch
                    .propagator
                    .room_at(best.pose.at, best.heights.reachable)
                else {
                    continue;
                };
                if std::mem::replace(&mut best.heights.reachable, room) != room
                    && next.is_beaten(&best, least_cost)
                {
                    continue;
                }
            }
            scratch.places.clear();
            scratch.places.push(from.pose.at);
            primitive_set.trace(
                &from.pose,
                &primitive.pose,
                &primitive.dubins,
                &mut scratch.places,
            );
            if legs.checks_pivots
                && let (Some(heading), [at, next, ..]) = (from.pose.heading, &scratch.places[..])
                && !legs.may_pivot(
                    *at,
                    [self.setup.plane.metric.cells(unit(heading)), next - at],
                )
            {
                continue;
            }
            if legs.curve_grade.is_finite() && legs.turn_radius_m == 0.0 {
                let Some(eased) = self.ease_corner(from, &primitive.pose, scratch) else {
                    continue;
                };
                best.eased = eased;
            }
            let arrivals = self.heights_after(from, &best, &primitive, scratch);
            if is_road
                && !arrivals.is_empty()
                && (scratch.crosses_road() || self.crowds_road(scratch))
            {
                continue;
            }
            for heights in arrivals {
                next.offer(State { heights, ..best }, charged + heights.cost);
            }
        }
        scratch.primitives = primitives;
        self.useful_m.store(
            scratch.propagator.highest_floor_m.to_bits(),
            Ordering::Relaxed,
        );
    }
}

impl Scratch {
    /// Whether the primitive in `places` crosses itself or the road that leads to it.
    fn crosses_road(&self) -> bool {
        let crosses_behind = |&leg: &[Point2<f64>; 2]| {
            self.legs_behind
                .iter()
                .any(|&behind| segments_cross(leg, behind))
        };
        self.places.array_windows().any(crosses_behind) || crosses_itself(&self.places)
    }
}

impl Located for PoseSearch {
    fn place(state: &State) -> Point2<f64> {
        state.pose.at
    }
}
