//! Moves the places of a trip, each as little as it can, to where the trip can be made.
//!
//! Each place has *candidates* around it, the nearest first. A candidate is acceptable if the grid joins it to the
//! place before, and to some candidate of each place after. One search can test a whole set of candidates, so the
//! nearest acceptable one is found by bisection.

use std::ops::Range;
use std::sync::Arc;

use nalgebra::{Point2, Point3, Vector2};
use rustc_hash::FxHashSet;

use super::budget::{Budget, ROUND_OF_WORK, SLICE};
use super::cause::TripPoint;
use super::front::Planner;
use super::graph_cache::SMALL_CACHE_BYTES;
use super::outcome::Snap;
use super::query::{Query, Settings};
use super::solvers::{HeuristicCache, Status, solver_for};
use super::strategy::dead_end_probes;
use super::trip::{Place, Trip};
use crate::error::{Error, Result};
use crate::grid::{Cell, Direction, Grid, GridQuery, Joins, LastLegs, Leaning, RoadFlood};
use crate::legs::LegValidator;
use crate::message::Setting;
use crate::search::{Engine, Weight, pause, pause_in_a_slice};
use crate::terrain::{Frame, GridPoint};

/// The greatest distance that a place may be moved. Any further, and it would be another trip.
const FARTHEST_M: f64 = 10_000.0;
/// The candidates nearest to a place are this far apart...
const FINEST_SPACING_CELLS: f64 = 0.125;
/// ...and each ring of them is twice as coarse as the one inside it, and ends this many spacings out.
const RING_SPACINGS: f64 = 8.0;
/// The two halves of a bidirectional search take turns of this many expansions.
const TURN: u64 = 256;
/// Within a slice of time they pause after this many.
const STEP: u64 = 16;
/// With roads, a turn is this many tiles or runs of road nodes.
const ADVANCES_A_TURN: u32 = 4;
/// Sets of places that are not known to be apart after this many turns are taken to be joined.
const MOST_TURNS: u32 = 8_000;
/// A place that is joined to this many cells is not shut in...
const OPEN_CELLS: u64 = 10_000;
/// ...and nor is one that is joined to the cells of a small DEM divided by this.
const OPEN_PART: u64 = 8;

impl Planner {
    /// The move that [`Planner::snap_m`] allows to a start which is shut in, for a question with no goal such as
    /// [`Planner::reach`], which moves nothing itself.
    ///
    /// It leads to the nearest place from which the vehicle can get out to open ground. `None` if the start is such a
    /// place already, or none within the distance is.
    pub fn snap_start(&self, start: impl Into<Place>) -> Result<Option<Snap>> {
        self.snap_to_open_ground(start.into(), Direction::Forwards)
    }

    /// As [`Planner::snap_start`], to the nearest place that the vehicle can get to from open ground.
    pub fn snap_goal(&self, goal: impl Into<Place>) -> Result<Option<Snap>> {
        self.snap_to_open_ground(goal.into(), Direction::Backwards)
    }

    fn snap_to_open_ground(&self, place: Place, direction: Direction) -> Result<Option<Snap>> {
        let within_m = self.settings.snap_m;
        allow_distance(within_m)?;
        if within_m == 0.0 {
            return Ok(None);
        }
        let grid = cached(&self.grid()?);
        let legs = grid.legs(Direction::Forwards);
        let frame = legs.terrain.frame();
        let point = match direction {
            Direction::Forwards => TripPoint::Start,
            Direction::Backwards => TripPoint::Goal,
        };
        let enough = OPEN_CELLS.min((frame.width() * frame.height()) as u64 / OPEN_PART);
        for candidate in candidates(legs, point, &[place], within_m) {
            self.settings.limits.allow(0, || 0)?;
            let mut search =
                RoadFlood::new(&grid, direction, &[candidate.at], &[], Leaning::default())
                    .started();
            let is_out =
                |search: &RoadFlood| search.expanded() >= enough || search.has_reached_a_road();
            while !is_out(&search) && search.advance(f32::INFINITY) {}
            if is_out(&search) {
                legs.health()?;
                return Ok(candidate.snap(frame, point));
            }
        }
        legs.health()?;
        Ok(None)
    }
}

pub(super) fn allow_distance(within_m: f64) -> Result<()> {
    if (0.0..=FARTHEST_M).contains(&within_m) {
        return Ok(());
    }
    let problem = format!("{within_m} is not allowed; give metres from 0 to {FARTHEST_M}");
    Err(Error::setting(Setting::Snap, problem))
}

/// A trip with some of its places moved.
pub(crate) struct Snapped {
    pub trip: Trip,
    pub snaps: Vec<Snap>,
}

/// The moves of up to `within_m` that join the trip's places, of which its goals stay unless `moves_goals`.
/// `None` if there are none, or if none is needed.
pub(super) async fn snap(
    grid: &Arc<Grid>,
    trip: &Trip,
    within_m: f64,
    moves_goals: bool,
) -> Option<Snapped> {
    let grid = cached(grid).preferred().clone();
    let legs = grid.legs(Direction::Forwards);
    let mut rows = vec![Row::new(legs, TripPoint::Start, &[trip.start()], within_m)];
    for (index, &via) in trip.vias().iter().enumerate() {
        rows.push(Row::new(legs, TripPoint::Via(index), &[via], within_m));
    }
    let goal_within_m = if moves_goals { within_m } else { 0.0 };
    rows.push(Row::new(legs, TripPoint::Goal, trip.goals(), goal_within_m));
    if rows.iter().any(|row| row.candidates.is_empty()) {
        return None;
    }

    let mut snapper = Snapper {
        grid: &grid,
        headings_deg: trip.headings_deg(),
        rows,
        chosen: Vec::new(),
    };
    let mut snapped = Snapped {
        trip: trip.clone(),
        snaps: Vec::new(),
    };
    for row in 0..snapper.rows.len() {
        let index = snapper.nearest_that_will_do(row).await?;
        snapper.chosen.push(index);
        let Row { point, .. } = snapper.rows[row];
        let candidate = snapper.rows[row].candidates[index];
        if let Some(snap) = candidate.snap(legs.terrain.frame(), point) {
            *snapped.trip.place_mut(point, candidate.index) = candidate.place;
            snapped.snaps.push(snap);
        }
    }
    (!snapped.snaps.is_empty()).then_some(snapped)
}

fn cached(grid: &Arc<Grid>) -> Arc<Grid> {
    if grid.edges(Direction::Forwards).most_bytes_kept() >= SMALL_CACHE_BYTES {
        return grid.clone();
    }
    let legs = grid.legs(Direction::Forwards).clone();
    Arc::new(Grid::new(legs, grid.moves(), SMALL_CACHE_BYTES))
}

/// Somewhere that a place might go.
#[derive(Clone, Copy)]
struct Candidate {
    place: Place,
    at: Point2<f64>,
    /// Where the place was asked for, and which it is among those of its row.
    asked: Point2<f64>,
    index: usize,
    distance_m: f64,
}

impl Candidate {
    fn snap(&self, frame: &Frame, point: TripPoint) -> Option<Snap> {
        (self.at != self.asked).then(|| Snap {
            point,
            from: frame.to_map(self.asked.into()),
            to: frame.to_map(self.at.into()),
            distance_m: self.distance_m,
        })
    }
}

/// The candidates around any of the `places` at which the vehicle can be, the nearest first.
fn candidates(
    legs: &LegValidator,
    point: TripPoint,
    places: &[Place],
    within_m: f64,
) -> Vec<Candidate> {
    let frame = legs.terrain.frame();
    let mut candidates = Vec::new();
    for (index, place) in places.iter().enumerate() {
        let Ok(asked) = frame.locate(place.location()).map(Point2::from) else {
            continue;
        };
        for at in places_around(frame, asked, within_m) {
            let place = place.moved_to(GridPoint::from(at));
            let stop = match point {
                TripPoint::Via(_) => place.settle_as_via(legs),
                _ => place.settle_as_end(legs, Setting::Snap),
            };
            if stop.is_ok_and(|stop| !stop.is_blocked) {
                candidates.push(Candidate {
                    place,
                    at,
                    asked,
                    index,
                    distance_m: frame.run_m(asked, at),
                });
            }
        }
    }
    candidates.sort_by(|a, b| a.distance_m.total_cmp(&b.distance_m));
    candidates
}

/// Every point, in cells and metres, to which a start might be moved. The nearest come first.
pub(crate) fn moved_starts(legs: &LegValidator, start: Place, within_m: f64) -> Vec<Point3<f64>> {
    let all = candidates(legs, TripPoint::Start, &[start], within_m).into_iter();
    let moved = all.filter(|candidate| candidate.at != candidate.asked);
    let stops =
        moved.filter_map(|candidate| candidate.place.settle_as_end(legs, Setting::Snap).ok());
    stops.map(|stop| stop.point).collect()
}

/// A place and the rings round it. They do not depend on `within_m`, so a move that was found once
/// is found again with any distance that allows it.
fn places_around(frame: &Frame, middle: Point2<f64>, within_m: f64) -> Vec<Point2<f64>> {
    let farthest_cells = frame.metric(middle).span(within_m).max();
    let mut places = vec![middle];
    let mut spacing = FINEST_SPACING_CELLS;
    let mut inner_cells = 0.0;
    while inner_cells < farthest_cells {
        let outer_cells = RING_SPACINGS * spacing;
        let nearest_node = (middle / spacing).map(f64::round);
        let reach = RING_SPACINGS as i32 + 1;
        for down in -reach..=reach {
            for right in -reach..=reach {
                let at = (nearest_node + Vector2::new(right, down).cast()) * spacing;
                let cells = (at - middle).norm();
                let is_in_ring = inner_cells < cells && cells <= outer_cells;
                if is_in_ring && frame.holds(at) && frame.run_m(middle, at) <= within_m {
                    places.push(at);
                }
            }
        }
        inner_cells = outer_cells;
        spacing *= 2.0;
    }
    places
}

/// The start, a via point, or all the goals.
struct Row {
    point: TripPoint,
    candidates: Vec<Candidate>,
    /// For as many candidates as have been asked about: the centres that lead to each, and from each.
    joins: [Vec<Vec<Cell>>; 2],
    /// The last question to [`Self::cells`] and its answer. An earlier row asks the same one for each of its candidates.
    latest: Option<(Range<usize>, bool, Vec<Cell>)>,
}

impl Row {
    fn new(legs: &LegValidator, point: TripPoint, places: &[Place], within_m: f64) -> Self {
        Self {
            point,
            candidates: candidates(legs, point, places, within_m),
            joins: Default::default(),
            latest: None,
        }
    }

    /// The centres that a leg joins to any of some candidates. The legs lead away if `leaving`.
    async fn cells(&mut self, grid: &Grid, candidates: Range<usize>, leaving: bool) -> Vec<Cell> {
        if let Some((latest, was_leaving, cells)) = &self.latest
            && (latest, *was_leaving) == (&candidates, leaving)
        {
            return cells.clone();
        }
        let edges = grid.edges(Direction::Forwards);
        let known = &mut self.joins[usize::from(leaving)];
        while known.len() < candidates.end {
            let joins = edges
                .find_joins(self.candidates[known.len()].at, leaving)
                .await;
            known.push(joins.into_iter().map(|(cell, _)| cell).collect());
            pause_in_a_slice().await;
        }
        let mut seen = FxHashSet::default();
        for joins in &known[candidates.clone()] {
            seen.extend(joins.iter().copied());
            pause_in_a_slice().await;
        }
        let mut cells: Vec<Cell> = seen.into_iter().collect();
        cells.sort_unstable_by_key(|cell| (cell.y, cell.x));
        self.latest = Some((candidates, leaving, cells.clone()));
        cells
    }
}

struct Snapper<'a> {
    grid: &'a Arc<Grid>,
    headings_deg: [Option<f64>; 2],
    rows: Vec<Row>,
    /// The candidate of each row that has been settled.
    chosen: Vec<usize>,
}

impl Snapper<'_> {
    async fn nearest_that_will_do(&mut self, row: usize) -> Option<usize> {
        let count = self.rows[row].candidates.len();
        let mut first = 0;
        while first < count {
            // A dead end is the quicker of the two to find.
            if self.is_dead_end(row, first).await {
                first += 1;
            } else if self.is_joined(row, first..first + 1).await {
                return Some(first);
            } else {
                // One candidate of the set may have the way in and another the way out, so the last is then tested
                // alone.
                first = self.last_of_least_joined_set(row, first + 1..count).await?;
            }
        }
        None
    }

    /// Bisects for the fewest of the `candidates`, from their first on, that are joined to the trip.
    async fn last_of_least_joined_set(
        &mut self,
        row: usize,
        candidates: Range<usize>,
    ) -> Option<usize> {
        if !self.is_joined(row, candidates.clone()).await {
            return None;
        }
        let mut failing_end = candidates.start;
        let mut working_end = candidates.end;
        while failing_end + 1 < working_end {
            let end = failing_end.midpoint(working_end);
            if self.is_joined(row, candidates.start..end).await {
                working_end = end;
            } else {
                failing_end = end;
            }
        }
        Some(working_end - 1)
    }

    /// Whether the place before leads to one of the `candidates`, and one of them to each row after.
    async fn is_joined(&mut self, row: usize, candidates: Range<usize>) -> bool {
        if let Some(&chosen) = self.chosen.last()
            && !self
                .leads(row - 1, chosen..chosen + 1, row, candidates.clone())
                .await
        {
            return false;
        }
        for later in row + 1..self.rows.len() {
            let all = 0..self.rows[later].candidates.len();
            if !self.leads(row, candidates.clone(), later, all).await {
                return false;
            }
        }
        true
    }

    /// Whether any of some candidates of one row leads to any of some of another.
    async fn leads(
        &mut self,
        from_row: usize,
        from: Range<usize>,
        to_row: usize,
        to: Range<usize>,
    ) -> bool {
        let grid = self.grid;
        if grid.legs(Direction::Forwards).on_road.is_some() {
            let places = |row: usize, some: Range<usize>| {
                Vec::from_iter(self.rows[row].candidates[some].iter().map(|it| it.at))
            };
            return are_joined_with_roads(grid, [places(from_row, from), places(to_row, to)]).await;
        }
        let starts = self.rows[from_row].cells(grid, from, true).await;
        let goals = self.rows[to_row].cells(grid, to, false).await;
        are_joined(grid, &starts, &goals).await
    }

    /// Whether a vehicle has no room for its turns on the way into a candidate, or out of it.
    async fn is_dead_end(&self, row: usize, index: usize) -> bool {
        if !self.grid.legs(Direction::Forwards).needs_shaping() {
            return false;
        }
        let candidate = self.rows[row].candidates[index];
        let is_as_asked = candidate.at == candidate.asked;
        let [leaving_deg, arriving_deg] = self.headings_deg;
        if let Some(&chosen) = self.chosen.last() {
            let arriving_deg = arriving_deg.filter(|_| row + 1 == self.rows.len());
            let trip = Trip::new(self.rows[row - 1].candidates[chosen].place, candidate.place);
            let trip = trip.on_headings_deg([None, arriving_deg]);
            if probes_end(self.grid, &trip, Direction::Backwards, is_as_asked).await {
                return true;
            }
        }
        let Some(next) = self.rows.get(row + 1) else {
            return false;
        };
        let trip = Trip::new(candidate.place, next.candidates[0].place);
        let trip = trip.on_headings_deg([leaving_deg.filter(|_| row == 0), None]);
        probes_end(self.grid, &trip, Direction::Forwards, is_as_asked).await
    }
}

/// Whether the grid has a way from any of the `starts` to any of the `goals`. A search from each side
/// takes its turn, so the answer costs no more than the smaller side.
async fn are_joined(grid: &Arc<Grid>, starts: &[Cell], goals: &[Cell]) -> bool {
    if starts.is_empty() || goals.is_empty() {
        return false;
    }
    let search = |direction: Direction, from: &[Cell], to: &[Cell]| {
        let edges = grid.edges(direction);
        // One goal is enough to steer by, and an estimate costs more for each.
        let aim = edges.place(to[to.len() / 2]);
        let joins = Joins::between_nodes(edges, from, aim);
        let mut query = GridQuery::joined_by(grid, direction, joins, Weight::INFLATED);
        for &cell in to {
            query.search.add_exit(cell, 0, 0.0);
        }
        query
    };
    let edges = grid.edges(Direction::Forwards);
    let turned_round =
        |nodes: &[Cell]| Vec::from_iter(nodes.iter().map(|&node| edges.turned_round(node)));
    let mut searches = [
        search(Direction::Forwards, starts, goals),
        search(
            Direction::Backwards,
            &turned_round(goals),
            &turned_round(starts),
        ),
    ];
    for _ in 0..MOST_TURNS {
        pause().await;
        for query in &mut searches {
            let (mut is_over, end) = (false, query.expanded() + TURN);
            while !is_over && query.expanded() < end {
                is_over = query.run(STEP.min(end - query.expanded()));
                pause_in_a_slice().await;
            }
            let has_arrived = query.search.arrival().is_some();
            if is_over || has_arrived {
                return has_arrived;
            }
        }
    }
    true
}

/// As [`are_joined`], between places, for a vehicle that has roads.
async fn are_joined_with_roads(grid: &Arc<Grid>, [starts, goals]: [Vec<Point2<f64>>; 2]) -> bool {
    if starts.is_empty() || goals.is_empty() {
        return false;
    }
    let search = |direction: Direction, from: &[Point2<f64>], to: &[Point2<f64>]| {
        let last_legs = to
            .iter()
            .map(|&at| LastLegs::to(grid, direction, at, Leaning::default()));
        let search = RoadFlood::new(grid, direction, from, &to[..1], Leaning::default()).started();
        (search, last_legs.reduce(|all, more| all.and(&more)))
    };
    let mut searches = [
        search(Direction::Forwards, &starts, &goals),
        search(Direction::Backwards, &goals, &starts),
    ];
    loop {
        pause().await;
        for (search, last_legs) in &mut searches {
            let is_over = (0..ADVANCES_A_TURN).any(|_| !search.advance(f32::INFINITY));
            let has_arrived = last_legs.iter().any(|it| it.cheapest(search).is_some());
            if is_over || has_arrived {
                return has_arrived;
            }
        }
    }
}

/// Whether short searches with arcs and long legs, from one end of a trip, all run out of ways.
async fn probes_end(grid: &Arc<Grid>, trip: &Trip, direction: Direction, is_sure: bool) -> bool {
    let legs = grid.legs(Direction::Forwards);
    let Ok(itinerary) = trip.settle(legs) else {
        return true;
    };
    let query = Query {
        grid: grid.clone(),
        targets: Arc::new(itinerary.targets(legs)),
        settings: Settings::default(),
    };
    // The finer probe is slow, so it is run only where it could save moving a place at all.
    let count = if is_sure { 2 } else { 1 };
    for pass in dead_end_probes(direction).into_iter().take(count) {
        let Some(mut solver) =
            solver_for(&pass, &query, &mut HeuristicCache::default(), f64::INFINITY)
        else {
            return false;
        };
        loop {
            match solver.run(&mut Budget::of(SLICE).up_to_work(ROUND_OF_WORK)) {
                Status::Running => {}
                Status::Exhausted => break,
                Status::Found(_) | Status::Designed(_) | Status::GaveUp => return false,
            }
            pause().await;
        }
    }
    true
}
