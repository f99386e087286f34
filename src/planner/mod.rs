//! The front door: puts terrain, vehicle, search and smoothing together.

mod engine;
mod explain;
mod explain_cells;
mod explain_proof;
mod explain_trials;
mod explain_words;
mod finish;
mod grid_query;
mod outcome;
mod prepare;
mod reach;
mod search;
mod shape;
mod sight;
mod trip;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use nalgebra::Point3;

pub use engine::Expansion;
pub use explain::{Explanation, Surroundings, TripPoint};
pub use outcome::{NoRoute, Plan, Stopped};
pub use reach::Reach;
pub use search::Search;
pub use trip::{Place, Trip};

use crate::grid::{Edges, GridMemory, Landmarks};
use crate::search::Weight;
use crate::smooth::Smoother;
use crate::vehicle::{Obstacles, PlacedZone, Rules};
use crate::{
    Breach, Error, Layer, Moves, Result, Route, Smoothing, StepCost, Terrain, TerrainGraph,
    Vehicle, Zone,
};

const DEFAULT_CACHE_BYTES: usize = 1 << 30;

/// Stops a search from another thread. Clones share the signal.
#[derive(Debug, Clone, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// A signal that has not been given.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives the signal.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether the signal has been given.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// Plans routes for one vehicle over one terrain.
///
/// Share it between threads and keep it between queries: it remembers the edges that it has checked and reuses its
/// memory. Clones share both, until one is given other obstacles, costs or moves.
///
/// ```
/// use switchback::{LatLon, Planner, Terrain, Vehicle};
///
/// let terrain = Terrain::open("dem/st_helens.tif")?;
/// let (from, to) = (LatLon::new(46.2005, -122.2420), LatLon::new(46.2005, -122.1350));
/// let plan = Planner::new(&terrain, Vehicle::helicopter()).plan(from, to)?;
/// assert!(plan.route().len() < plan.raw().len());
/// # Ok::<(), switchback::Error>(())
/// ```
#[derive(Clone)]
pub struct Planner {
    terrain: Terrain,
    vehicle: Vehicle,
    masks: Vec<Layer>,
    factors: Option<Layer>,
    zones: Arc<[Zone]>,
    custom: Option<Arc<dyn StepCost>>,
    moves: Moves,
    cache_bytes: usize,
    shared: Arc<OnceLock<Result<Arc<Shared>>>>,
    weight: Weight,
    smoothing: Smoothing,
    max_waypoints: usize,
    max_expansions: u64,
    max_memory_bytes: usize,
    cancel: Cancel,
}

/// What every query of a planner uses.
struct Shared {
    rules: Arc<Rules>,
    edges: Arc<Edges>,
    /// The same graph with every edge turned round.
    backward_edges: Arc<Edges>,
    spare_memory: Mutex<Vec<GridMemory>>,
    /// The same for a flight that passes under the zones that it could pass over, if there are any.
    passing_under: Option<Arc<Shared>>,
    landmarks: Option<Arc<Landmarks>>,
}

impl Planner {
    /// A planner with adaptive moves and full smoothing. A bad setting is reported when it is first used.
    pub fn new(terrain: &Terrain, vehicle: Vehicle) -> Self {
        Self {
            terrain: terrain.clone(),
            vehicle,
            masks: Vec::new(),
            factors: None,
            zones: Arc::new([]),
            custom: None,
            moves: Moves::default(),
            cache_bytes: DEFAULT_CACHE_BYTES,
            shared: Arc::default(),
            weight: Weight::EXACT,
            smoothing: Smoothing::default(),
            max_waypoints: usize::MAX,
            max_expansions: u64::MAX,
            max_memory_bytes: usize::MAX,
            cancel: Cancel::new(),
        }
    }

    /// The same settings for another vehicle.
    #[must_use]
    pub fn with_vehicle(self, vehicle: Vehicle) -> Self {
        Self {
            vehicle,
            shared: Arc::default(),
            ..self
        }
    }

    /// Also blocks each cell at which `mask` is not 0, or has no data.
    #[must_use]
    pub fn avoid(mut self, mask: Layer) -> Self {
        self.masks.push(mask);
        Self {
            shared: Arc::default(),
            ..self
        }
    }

    /// Also keeps out of these zones.
    #[must_use]
    pub fn avoid_zones(self, zones: impl IntoIterator<Item = Zone>) -> Self {
        Self {
            zones: self.zones.iter().cloned().chain(zones).collect(),
            shared: Arc::default(),
            ..self
        }
    }

    /// Multiplies the cost within each cell by its factor, which is 0 or more. No data blocks a cell.
    #[must_use]
    pub fn cost_factors(self, factors: Layer) -> Self {
        Self {
            factors: Some(factors),
            shared: Arc::default(),
            ..self
        }
    }

    /// Minimises a cost of your own in place of the vehicle's objective.
    #[must_use]
    pub fn custom_cost(self, cost: impl StepCost + 'static) -> Self {
        Self {
            custom: Some(Arc::new(cost)),
            shared: Arc::default(),
            ..self
        }
    }

    /// Fixes the grid's moves. The raw land path is then the exact optimum of that graph.
    #[must_use]
    pub fn moves(self, moves: Moves) -> Self {
        Self {
            moves,
            shared: Arc::default(),
            ..self
        }
    }

    /// The most memory kept for checked edges between queries: 1 GiB unless set, and best 0 for a single query.
    #[must_use]
    pub fn cache_bytes(self, cache_bytes: usize) -> Self {
        Self {
            cache_bytes,
            shared: Arc::default(),
            ..self
        }
    }

    /// Weights the heuristic: 0 is Dijkstra, 1 is A*, and more is faster but no longer exact, up to infinity for greedy.
    #[must_use]
    pub fn heuristic_weight(self, weight: f64) -> Self {
        Self {
            weight: Weight(weight),
            ..self
        }
    }

    /// Sets how much is done to the raw path.
    #[must_use]
    pub fn smoothing(self, smoothing: Smoothing) -> Self {
        Self { smoothing, ..self }
    }

    /// Gives up cost to keep a route to this many points. If none is found that keeps every limit, that is no route.
    #[must_use]
    pub fn max_waypoints(self, max_waypoints: usize) -> Self {
        Self {
            max_waypoints,
            ..self
        }
    }

    /// Stops a query with [`Error::Stopped`] after this many expansions.
    #[must_use]
    pub fn max_expansions(self, max_expansions: u64) -> Self {
        Self {
            max_expansions,
            ..self
        }
    }

    /// Stops a query with [`Error::Stopped`] when its search and the terrain read so far take this much memory.
    #[must_use]
    pub fn max_memory_bytes(self, max_memory_bytes: usize) -> Self {
        Self {
            max_memory_bytes,
            ..self
        }
    }

    /// Stops a query with [`Error::Stopped`] when the signal is given.
    #[must_use]
    pub fn cancel_with(self, cancel: &Cancel) -> Self {
        Self {
            cancel: cancel.clone(),
            ..self
        }
    }

    /// The terrain.
    pub fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    /// The vehicle.
    pub fn vehicle(&self) -> &Vehicle {
        &self.vehicle
    }

    /// Plans from one place to another. Finding no route is [`Error::NoRoute`].
    pub fn plan(&self, from: impl Into<Place>, to: impl Into<Place>) -> Result<Plan> {
        self.plan_trip(&Trip::new(from, to))
    }

    /// Plans a trip.
    pub fn plan_trip(&self, trip: &Trip) -> Result<Plan> {
        self.search(trip)?.finish()
    }

    /// Starts a search that the caller runs a step or a slice at a time.
    pub fn search(&self, trip: &Trip) -> Result<Search> {
        if !(0.0..).contains(&self.weight.0) {
            let problem = format!(
                "{} is not allowed; give 0 for Dijkstra, 1 for A*, or more to be greedier",
                self.weight.0
            );
            return Err(Error::setting("--weight", problem));
        }
        self.make_room_for(2 + trip.vias().len())?;
        let shared = self.shared()?;
        if self.smoothing == Smoothing::Off && shared.rules.needs_shaping() {
            let limit = if shared.rules.turn_radius_m > 0.0 {
                "--turn-radius"
            } else {
                "--min-leg"
            };
            return Err(Error::setting(
                "--no-smooth",
                format!("returns the raw path, which cannot keep {limit}. Drop one of the two"),
            ));
        }
        let itinerary = trip.settle(&shared.rules)?;
        Ok(Search::new(self.clone(), shared, itinerary, false))
    }

    /// The graph that a land search runs on, for petgraph's algorithms.
    pub fn graph(&self) -> Result<TerrainGraph> {
        TerrainGraph::new(self.shared()?.edges.clone())
    }

    /// The altitude in metres at which a route would start at a place, unless the vehicle cannot be there.
    pub fn resting_altitude_m(&self, place: impl Into<Place>) -> Result<Option<f64>> {
        let rules = &self.shared()?.rules;
        let stop = place
            .into()
            .settle(rules, "point")
            .ok()
            .filter(|stop| !stop.is_blocked);
        rules.health().map(|()| stop.map(|stop| stop.point.z))
    }

    /// Measures a path of your own, whether or not it keeps the limits.
    /// Points are the DEM's coordinates and metres. On land their heights are ignored.
    pub fn route(&self, points: &[Point3<f64>]) -> Result<Route> {
        let rules = &self.shared()?.rules;
        let route = Route::new(rules, in_cells(rules, points)?);
        rules.health().map(|()| route)
    }

    /// Every place where a path breaks a limit: none if the vehicle can follow it.
    pub fn check(&self, points: &[Point3<f64>]) -> Result<Vec<Breach>> {
        let rules = &self.shared()?.rules;
        let breaches = crate::route::check(rules, &in_cells(rules, points)?);
        rules.health().map(|()| breaches)
    }

    /// Smooths a path of your own, which is returned as the raw one.
    /// Legs that break a limit are bypassed; if one cannot be, the result is [`Error::Breaches`].
    pub fn smooth(&self, points: &[Point3<f64>]) -> Result<Plan> {
        self.make_room_for(2)?;
        let shared = self.shared()?;
        finish::smooth_given(self, &shared, in_cells(&shared.rules, points)?)
    }

    /// Why a query must stop, if it must.
    fn must_stop(&self, rules: &Rules, expanded: u64, bytes: usize) -> Option<Stopped> {
        let kept = || {
            self.shared
                .get()
                .and_then(|shared| shared.as_ref().ok())
                .map_or(0, |shared| shared.bytes())
        };
        let is_full = self.max_memory_bytes < usize::MAX
            && bytes + rules.bytes() + kept() > self.max_memory_bytes;
        (self.cancel.is_cancelled().then_some(Stopped::Cancelled))
            .or((expanded >= self.max_expansions).then_some(Stopped::Budget(self.max_expansions)))
            .or(is_full.then_some(Stopped::Memory(self.max_memory_bytes)))
    }

    fn make_room_for(&self, places: usize) -> Result<()> {
        let problem = || {
            format!(
                "{} is too few: the start, the goal and any --via points need {places}",
                self.max_waypoints
            )
        };
        if self.max_waypoints < places {
            Err(Error::setting("--max-waypoints", problem()))
        } else {
            Ok(())
        }
    }

    fn smoother<'a>(&'a self, rules: &'a Rules) -> Smoother<'a> {
        Smoother {
            rules,
            smoothing: self.smoothing,
            is_stopped: &self.cancel.0,
        }
    }

    fn shared(&self) -> Result<Arc<Shared>> {
        // Not built inside the cell: reading a layer uses the thread pool, whose workers may be waiting on the cell.
        self.shared.get().cloned().unwrap_or_else(|| {
            let built = self.new_rules().map(|rules| Shared::new(self, rules));
            self.shared.get_or_init(|| built).clone()
        })
    }

    #[cfg(feature = "viewer")]
    pub(crate) fn rules(&self) -> Result<Arc<Rules>> {
        Ok(self.shared()?.rules.clone())
    }

    fn new_rules(&self) -> Result<Rules> {
        self.vehicle.validate()?;
        if self
            .custom
            .as_ref()
            .is_some_and(|cost| !(0.0..f64::INFINITY).contains(&cost.least_per_m()))
        {
            return Err(Error::setting(
                "custom cost",
                "its least cost per metre must be finite and 0 or more",
            ));
        }
        let obstacles = Obstacles::new(
            self.terrain.frame(),
            &self.masks,
            self.factors.as_ref(),
            &self.zones,
        )?;
        Ok(Rules::new(
            &self.terrain,
            &self.vehicle,
            obstacles,
            self.custom.clone(),
        ))
    }
}

impl Shared {
    fn bytes(&self) -> usize {
        self.edges.bytes()
            + self
                .landmarks
                .as_ref()
                .map_or(0, |landmarks| landmarks.bytes)
    }

    /// The graph for a search that runs back from a goal.
    fn edges_from_goal(&self) -> &Arc<Edges> {
        if self.rules.is_symmetric() {
            &self.edges
        } else {
            &self.backward_edges
        }
    }

    fn new(planner: &Planner, rules: Rules) -> Arc<Self> {
        let has_two_ways = |zone: &PlacedZone| zone.floor_m.is_finite() && zone.top_m.is_finite();
        let has_choice = rules.vehicle.flies()
            && !rules.passes_under
            && rules.obstacles.zones.iter().any(has_two_ways);
        let cache_bytes = planner.cache_bytes.min(planner.max_memory_bytes / 4);
        let passing_under = has_choice.then(|| {
            Self::new(
                planner,
                Rules {
                    passes_under: true,
                    ..rules.clone()
                },
            )
        });
        let edges = Arc::new(Edges::new(Arc::new(rules), planner.moves, cache_bytes));
        Arc::new(Self {
            passing_under,
            landmarks: None,
            rules: edges.rules.clone(),
            backward_edges: Arc::new(edges.reversed()),
            edges,
            spare_memory: Mutex::default(),
        })
    }
}

/// A path further out than this many times the raster's size is in other coordinates.
const FARTHEST_OUTSIDE: f64 = 2.0;

fn in_cells(rules: &Rules, points: &[Point3<f64>]) -> Result<Vec<Point3<f64>>> {
    let frame = rules.terrain.frame();
    if points.len() < 2 {
        return Err(Error::setting(
            "route",
            format!("has {} points; it needs 2 or more", points.len()),
        ));
    }
    let convert = |(index, point): (usize, &Point3<f64>)| {
        let refuse = |problem: String| {
            Err(Error::setting(
                "route",
                format!("point {} {problem}", index + 1),
            ))
        };
        let at = frame.point_to_grid(*point);
        let on_ground = frame.clamp(at.xy());
        let outside = (on_ground - at.xy()).abs();
        if !outside
            .iter()
            .all(|cells| *cells <= FARTHEST_OUTSIDE * frame.last().max())
        {
            return refuse(format!(
                "at {},{} is far outside the DEM, which covers {}",
                point.x,
                point.y,
                frame.extent()
            ));
        }
        if rules.own_heights && !(-1e6..1e6).contains(&at.z) {
            return refuse(
                "has no usable altitude, which this vehicle needs at every point".to_owned(),
            );
        }
        Ok(if outside.max() <= 0.5 {
            on_ground.coords.push(at.z).into()
        } else {
            at
        })
    };
    points.iter().enumerate().map(convert).collect()
}
