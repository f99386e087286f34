//! [`Planner`]: its settings, and the start of a query.

use std::sync::Arc;

use super::coarse_to_fine::Refinement;
use super::driver::Search;
use super::graph_cache::{GraphCache, GraphConfig};
use super::itinerary::Rejection;
use super::outcome::Plan;
use super::query::{Query, Settings};
use super::snap::allow_distance;
use crate::error::{Error, Result};
use crate::grid::{Direction, Grid, Moves, TerrainGraph};
use crate::layers::{LandCover, Road, Zone};
use crate::legs::LegValidator;
use crate::message::{Setting, message};
use crate::planner::Attempt;
use crate::planner::Cancel;
use crate::planner::{Cause, Stopped};
use crate::planner::{Place, Trip};
use crate::route::Fault;
use crate::search::{Job, Weight};
use crate::smooth::Smoothing;
use crate::terrain::{Layer, Terrain};
use crate::vehicle::{Limit, Objective, StepCost, Vehicle};

/// Plans routes for one vehicle over one terrain.
///
/// Share it between threads and keep it between queries: it remembers the edges that it has checked
/// and reuses its memory. Clones share both, until one is given other obstacles, costs or moves.
/// If a read of the terrain or a layer fails, that query gives the error, and the next reads again.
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
    graph_cache: GraphCache,
    pub(crate) settings: Settings,
}

impl Planner {
    /// A planner with adaptive moves and full smoothing. A bad setting is reported when it is first
    /// used.
    pub fn new(terrain: &Terrain, vehicle: Vehicle) -> Self {
        Self {
            graph_cache: GraphCache::new(GraphConfig::new(terrain, vehicle)),
            settings: Settings::default(),
        }
    }

    /// The same settings for another vehicle.
    #[must_use]
    pub fn with_vehicle(self, vehicle: Vehicle) -> Self {
        self.with_config(|config| config.vehicle = vehicle)
    }

    /// Also blocks each cell at which `mask` is not 0, or has no data.
    #[must_use]
    pub fn avoid(self, mask: Layer) -> Self {
        self.with_config(|config| config.masks.push(mask))
    }

    /// Also keeps out of these zones.
    #[must_use]
    pub fn avoid_zones(self, zones: impl IntoIterator<Item = Zone>) -> Self {
        self.with_config(|config| {
            config.zones = config.zones.iter().cloned().chain(zones).collect()
        })
    }

    /// Also keeps inside these polygons and circles, taken together. See [`Zone::outside`].
    #[must_use]
    pub fn keep_within(self, areas: impl IntoIterator<Item = Zone>) -> Self {
        self.avoid_zones([Zone::outside(areas)])
    }

    /// Also follows these roads wherever that costs less. The vehicle must stay on the ground.
    ///
    /// [`Planner::graph`] leaves them out, and [`Planner::reach`] refuses them.
    #[must_use]
    pub fn roads(self, roads: impl IntoIterator<Item = Road>) -> Self {
        self.with_config(|config| {
            config.surfaces.roads = config.surfaces.roads.iter().cloned().chain(roads).collect()
        })
    }

    /// The speed on a road that has none of its own. Unless it is set, that is the vehicle's own speed.
    /// No road is driven faster than the greater of the two.
    #[must_use]
    pub fn road_speed_m_s(self, speed_m_s: f64) -> Self {
        self.with_config(|config| config.surfaces.road_speed_m_s = Some(speed_m_s))
    }

    /// Slows a land vehicle by the land cover off roads, and keeps it out of what that closes.
    #[must_use]
    pub fn land_cover(self, cover: LandCover) -> Self {
        self.with_config(|config| config.surfaces.cover = Some(cover))
    }

    /// Multiplies the cost within each cell by its factor, which is 0 or more. No data blocks a
    /// cell.
    #[must_use]
    pub fn cost_factors(self, factors: Layer) -> Self {
        self.with_config(|config| config.factors = Some(factors))
    }

    /// Minimises a cost of your own in place of the vehicle's objective.
    #[must_use]
    pub fn custom_cost(self, cost: impl StepCost + 'static) -> Self {
        self.with_config(|config| config.custom = Some(Arc::new(cost)))
    }

    /// Fixes the grid's moves. The raw land path is then the exact optimum of that graph.
    #[must_use]
    pub fn moves(self, moves: Moves) -> Self {
        if moves == self.graph_cache.config.moves {
            // It keeps the edges that it has checked.
            return self;
        }
        self.with_config(|config| config.moves = moves)
    }

    /// The most memory kept for checked edges between queries: 1 GiB unless set, and best 0 for a
    /// single query.
    #[must_use]
    pub fn cache_bytes(self, cache_bytes: usize) -> Self {
        self.with_config(|config| config.cache_bytes = cache_bytes)
    }

    /// Weights the heuristic: 0 is Dijkstra, 1 is A*, and more is faster but no longer exact, up to
    /// infinity for greedy.
    #[must_use]
    pub fn heuristic_weight(mut self, weight: f64) -> Self {
        self.settings.weight = Weight(weight);
        self
    }

    /// Sets how much is done to the raw path.
    #[must_use]
    pub fn smoothing(mut self, smoothing: Smoothing) -> Self {
        self.settings.smoothing = smoothing;
        self
    }

    /// Gives up cost to keep a route to this many points. If none is found that keeps every limit,
    /// that is no route.
    #[must_use]
    pub fn max_waypoints(mut self, max_waypoints: usize) -> Self {
        self.settings.max_waypoints = max_waypoints;
        self
    }

    /// If a trip has no route, moves its ends and via points by up to this many metres, each to the nearest place
    /// from which the trip can be made. [`Plan::snaps`] lists the moves.
    #[must_use]
    pub fn snap_m(mut self, within_m: f64) -> Self {
        self.settings.snap_m = within_m;
        self
    }

    /// Stops a query after this many expansions: with [`Error::Stopped`], or with the best route so
    /// far if it has one. See [`Plan::stopped`].
    #[must_use]
    pub fn max_expansions(mut self, max_expansions: u64) -> Self {
        self.settings.limits.max_expansions = max_expansions;
        self
    }

    /// Stops a query in the same way when its search and the terrain that it has read take this
    /// much memory. Terrain that earlier queries read is evicted to make room.
    #[must_use]
    pub fn max_memory_bytes(mut self, max_memory_bytes: usize) -> Self {
        self.settings.limits.max_memory_bytes = max_memory_bytes;
        self
    }

    /// Stops a query with [`Error::Stopped`] when the signal is given. [`Search::best`] still has
    /// any route that was found before.
    #[must_use]
    pub fn cancel_with(mut self, cancel: &Cancel) -> Self {
        self.settings.limits.cancel = cancel.clone();
        self
    }

    /// The same planner, made quicker for many searches on land by about a dozen searches of the
    /// whole terrain.
    ///
    /// It finds paths of the same cost, and knows at once when a goal is cut off. It reads all of
    /// the DEM and keeps about 26 bytes a cell, or twice that for a vehicle whose way back costs
    /// differently. For a flight or a road to be built it does nothing.
    ///
    /// It stays prepared. If it is then given another vehicle, obstacles, costs, moves or cache,
    /// its next query does this work again, so it is best called last.
    pub fn prepared(self) -> Result<Self> {
        Ok(Self {
            graph_cache: self.graph_cache.prepared(&self.settings.limits)?,
            settings: self.settings,
        })
    }

    /// How far it may move a place.
    pub(crate) fn snap_distance_m(&self) -> f64 {
        self.settings.snap_m
    }

    /// What it was told to keep out of.
    pub(crate) fn zones(&self) -> &[Zone] {
        &self.graph_cache.config.zones
    }

    /// Whether it keeps away from anything but the ground.
    pub(crate) fn has_obstacles(&self) -> bool {
        let config = &self.graph_cache.config;
        let has_layers =
            !config.masks.is_empty() || config.factors.is_some() || config.custom.is_some();
        has_layers || !config.zones.is_empty() || !config.observers.is_empty()
    }

    /// The terrain.
    pub fn terrain(&self) -> &Terrain {
        &self.graph_cache.config.terrain
    }

    /// The vehicle.
    pub fn vehicle(&self) -> &Vehicle {
        &self.graph_cache.config.vehicle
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
        self.validate()?;
        self.make_room_for(2 + trip.vias().len())?;
        let legs = self.legs()?;
        let attempt = Attempt::first(self, &legs, trip)?;
        let search = match self.search_attempt(attempt.clone()) {
            // A place with no data is bad input only if no snapping mends it.
            Err(error @ Error::Setting { .. }) if attempt.may_snap() => {
                let cancel = &self.settings.limits.cancel;
                let snapping = Job::new(attempt.snapped(self.settings.snap_m));
                let snapped = snapping.finish_unless(|| cancel.is_cancelled());
                let snapped = snapped.ok_or(Error::Stopped(Stopped::Cancelled))?;
                self.search_attempt(snapped.ok_or(error)?)?
            }
            search => search?,
        };
        let search = Refinement::begin(self, trip, search)?;
        Ok(search.or_else_saving(self.energy_saver(), trip))
    }

    /// Refuses settings that are wrong for every trip. It reads no ground.
    pub fn validate(&self) -> Result<()> {
        let Weight(weight) = self.settings.weight;
        if !(0.0..).contains(&weight) {
            let problem = format!(
                "{weight} is not allowed; give 0 for Dijkstra, 1 for A*, or more to be greedier"
            );
            return Err(Error::setting(Setting::Weight, problem));
        }
        allow_distance(self.settings.snap_m)?;
        self.allow_no_smoothing(&self.legs()?)
    }

    pub(super) fn search_attempt(&self, attempt: Attempt) -> Result<Search> {
        let grid = self.grid()?;
        let legs = grid.legs(Direction::Forwards);
        let inherited_bytes = legs.bytes();
        let itinerary = attempt.trip.settle(legs)?;
        let query = Query {
            targets: Arc::new(itinerary.targets(legs)),
            settings: self.settings.clone(),
            grid,
        };
        let gale = Fault::of_wind(self.vehicle()).map(|fault| Rejection {
            cause: Cause::Wind,
            reason: fault.message(),
        });
        let search = match gale.or_else(|| itinerary.first_blocked(query.legs())) {
            Some(rejection) => Search::refused(query, rejection),
            None => Search::new(query).renewable_from(&self.graph_cache, inherited_bytes),
        };
        Ok(search.in_attempt(attempt))
    }

    /// Whether a trip's places are known only once it has been planned.
    pub(crate) fn may_change_places_of(&self, trip: &Trip) -> bool {
        self.settings.snap_m != 0.0 || !trip.destinations().is_empty()
    }

    /// The planner to ask if a route takes more than the battery has: one that minimises energy.
    fn energy_saver(&self) -> Option<Self> {
        let vehicle = self.vehicle();
        let may_help =
            vehicle.usable_energy_j().is_some() && vehicle.objective() != Objective::Energy;
        may_help.then(|| self.trying(vehicle.clone().minimizing(Objective::Energy)))
    }

    /// The graph that a land search runs on, for petgraph's algorithms.
    pub fn graph(&self) -> Result<TerrainGraph> {
        TerrainGraph::new(self.grid()?.edges(Direction::Forwards).clone())
    }

    /// The altitude in metres at which a route would start at a place, unless the vehicle cannot be
    /// there.
    pub fn resting_altitude_m(&self, place: impl Into<Place>) -> Result<Option<f64>> {
        let legs = self.legs()?;
        let stop = place.into().settle_as_end(&legs, Setting::Point).ok();
        legs.health()?;
        Ok(stop
            .filter(|stop| !stop.is_blocked)
            .map(|stop| stop.point.z))
    }

    /// The legs of its vehicle.
    pub(crate) fn legs(&self) -> Result<LegValidator> {
        Ok(self.grid()?.legs(Direction::Forwards).clone())
    }

    pub(crate) fn grid(&self) -> Result<Arc<Grid>> {
        self.graph_cache.grid(&self.settings.limits)
    }

    /// The same planner for one query with another vehicle, which is not worth preparing for.
    pub(crate) fn trying(&self, vehicle: Vehicle) -> Self {
        self.clone().with_config(|config| {
            config.vehicle = vehicle;
            config.wants_landmarks = false;
        })
    }

    /// Refuses a cap on waypoints that is under so many places.
    pub(super) fn make_room_for(&self, places: usize) -> Result<()> {
        let most = self.settings.max_waypoints;
        if most >= places {
            return Ok(());
        }
        let problem = message!(
            "{most} is too few: the start, the goal and any {} points need {places}",
            Setting::Via
        );
        Err(Error::setting(Setting::MaxWaypoints, problem))
    }

    fn allow_no_smoothing(&self, legs: &LegValidator) -> Result<()> {
        if self.settings.smoothing != Smoothing::Off || !legs.needs_shaping() {
            return Ok(());
        }
        let limit = if legs.turn_radius_m > 0.0 {
            Limit::TurnRadius
        } else {
            Limit::MinLeg
        };
        let problem = message!(
            "returns the raw path, which cannot keep {}. Drop one of the two",
            limit.setting()
        );
        Err(Error::setting(Setting::Smooth, problem))
    }

    /// A planner that no longer shares this one's graph.
    pub(super) fn with_config(self, change: impl FnOnce(&mut GraphConfig)) -> Self {
        let mut config = self.graph_cache.config;
        change(&mut config);
        Self {
            graph_cache: GraphCache::new(config),
            settings: self.settings,
        }
    }
}
