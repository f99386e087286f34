//! [`Planner`]: its settings.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::budget::Cancel;
use super::graph_cache::{GraphCache, GraphConfig};
use super::observer::Observer;
use super::query::Settings;
use super::trip::{Place, Trip};
use crate::clock::Stopwatch;
use crate::error::{Error, Result};
use crate::grid::{Direction, Grid, Moves, TerrainGraph};
use crate::layers::{LandCover, Road, Stay, Zone};
use crate::legs::CustomCost;
use crate::legs::LegValidator;
use crate::message::{Setting, message};
use crate::search::Sliced;
use crate::search::Weight;
use crate::smooth::Smoothing;
use crate::terrain::{Layer, Terrain};
use crate::threads::Threads;
use crate::vehicle::{StepCost, Vehicle};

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
    pub(super) graph_cache: GraphCache,
    pub(crate) settings: Settings,
}

impl fmt::Debug for Planner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Planner");
        fields
            .field("vehicle", &self.vehicle().name())
            .field("frame", self.terrain().frame());
        fields
            .field("settings", &self.settings)
            .finish_non_exhaustive()
    }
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
    /// [`Planner::graph`] leaves them out.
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

    /// Lets a walker ride along the roads that are open to cars, at their speed, getting on and off anywhere.
    /// [`Planner::road_speed_m_s`] is then the top speed of a ride.
    #[must_use]
    pub fn riding(self) -> Self {
        self.with_config(|config| config.surfaces.rides = true)
    }

    /// Keeps at least this far from zones, whatever the vehicle's margin.
    pub(crate) fn off_zones_by_m(self, margin_m: f64) -> Self {
        self.with_config(|config| config.least_zone_margin_m = margin_m)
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

    /// Minimises a cost of your own in place of the vehicle's objective. A closure that takes a [`Step`](crate::Step) will do.
    ///
    /// Unless the cost [is fixed](StepCost::is_fixed), each query asks it afresh, and no edges are kept between queries.
    #[must_use]
    pub fn custom_cost(self, cost: impl StepCost + 'static) -> Self {
        self.with_config(|config| config.custom = Some(CustomCost::new(cost)))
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

    /// Stops a plan or a mission in the same way after this long. A path that has been found is still made into a route,
    /// which may take a little longer. Unlike the other limits, it makes the answer depend on the machine.
    #[must_use]
    pub fn max_time(mut self, max_time: Duration) -> Self {
        self.settings.limits.max_time = Some(max_time);
        self
    }

    /// The same planner with its time counted from now, unless it is being counted already.
    pub(crate) fn timed(&self) -> Cow<'_, Self> {
        let mut planner = Cow::Borrowed(self);
        if self.settings.limits.max_time.is_some() && self.settings.limits.began.is_none() {
            planner.to_mut().settings.limits.began = Some(Stopwatch::start());
        }
        planner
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
    /// differently. For a flight, a road to be built or a custom cost that is not fixed, it does nothing.
    ///
    /// It stays prepared, and an [edit](Planner::edit) mends only what it changes. If it is then given another
    /// vehicle, obstacles, costs, moves or cache, its next query does this work again, so it is best called last.
    pub fn prepared(self) -> Result<Self> {
        self.prepared_in_slices().finish()
    }

    /// As [`Planner::prepared`], a slice at a time. The result is this planner as it is now, without any later edit.
    pub fn prepared_in_slices(&self) -> Sliced<Self> {
        let Self {
            graph_cache,
            settings,
        } = self.clone();
        Sliced::new(self.threads().clone(), async move {
            let graph_cache = graph_cache.prepared(&settings.limits).await?;
            Ok(Self {
                graph_cache,
                settings,
            })
        })
    }

    /// Does all of its work on the thread that calls it, and starts no other. The routes are the same.
    #[must_use]
    pub fn on_the_callers_thread(mut self) -> Self {
        self.settings.limits.threads = Threads::Caller;
        self
    }

    /// Shares its work out in this pool, in place of rayon's global one. A slice of time still stays on its caller's thread.
    #[must_use]
    pub fn in_pool(mut self, pool: Arc<rayon::ThreadPool>) -> Self {
        self.settings.limits.threads = Threads::Pool(pool);
        self
    }

    pub(crate) fn threads(&self) -> &Threads {
        &self.settings.limits.threads
    }

    /// How far it may move a place.
    pub fn snap_distance_m(&self) -> f64 {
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

    /// Whether a trip's places are known only once it has been planned.
    pub(crate) fn may_change_places_of(&self, trip: &Trip) -> bool {
        self.settings.snap_m != 0.0 || !trip.destinations().is_empty()
    }

    /// The graph that a land search runs on, for petgraph's algorithms.
    pub fn graph(&self) -> Result<TerrainGraph> {
        TerrainGraph::new(
            self.grid()?
                .without_facings()
                .edges(Direction::Forwards)
                .clone(),
        )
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

    /// The validator for its vehicle's legs.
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

    /// The same planner, for trips that start and end straight above open ground.
    pub(crate) fn ending_on_ground(self) -> Self {
        self.with_config(|config| config.ends_on_ground = true)
    }

    /// Refuses a cap on waypoints that is under this many places.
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

    /// A planner with a changed configuration, which no longer shares this one's graph.
    pub(super) fn with_config(self, change: impl FnOnce(&mut GraphConfig)) -> Self {
        let mut config = self.graph_cache.config;
        change(&mut config);
        Self {
            graph_cache: GraphCache::new(config),
            settings: self.settings,
        }
    }
}

impl Planner {
    /// Keeps every point of a route in line of sight of a pilot or a mast. With no height, the eye is 2 m up.
    #[must_use]
    pub fn stay_visible(self, place: impl Into<Place>) -> Self {
        self.watched_from(Stay::Visible, place.into())
    }

    /// Keeps every point of a route out of sight of a place. With no height, the eye is 2 m up.
    #[must_use]
    pub fn stay_hidden(self, place: impl Into<Place>) -> Self {
        self.watched_from(Stay::Hidden, place.into())
    }

    fn watched_from(self, stay: Stay, place: Place) -> Self {
        self.with_config(|config| config.observers.push(Observer { stay, place }))
    }
}
