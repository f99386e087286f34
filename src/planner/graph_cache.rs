//! Builds the [`Grid`] that a planner's queries share, and renews it when it must.
//!
//! Tiles of heights are borrowed by every leg that is checked, so none can be taken from under a
//! query. Instead a grid is replaced as a whole, by one that reads the same sources afresh. Queries
//! that are running keep the old one, and its memory goes when the last of them ends. That is how
//! tiles are evicted under a memory limit, and how a read that failed is tried again.

use std::sync::{Arc, Mutex, MutexGuard};

use super::budget::SearchLimits;
use super::landmarks::{find_landmarks, mend_landmarks};
use super::observer::Observer;
use crate::error::{Error, Result};
use crate::grid::{Direction, Grid, Moves};
use crate::layers::{Zone, ZoneSet};
use crate::legs::{Constraints, CustomCost, LegValidator, Obstacles, Surfaces};
use crate::message::Setting;
use crate::search::Job;
use crate::terrain::{Layer, Terrain, Window};
use crate::threads::lock;
use crate::vehicle::{Limit, Vehicle};

const DEFAULT_CACHE_BYTES: usize = 1 << 30;
/// Enough for a query that searches the same few tiles again and again, as snapping and trials do.
pub(crate) const SMALL_CACHE_BYTES: usize = 64 << 20;
/// Kept edges may take the memory limit divided by this. So may rasters that are shared with the caller, which are
/// never evicted.
const PARTS_OF_THE_LIMIT: usize = 4;
/// Tiles are evicted before a query if they take more than the limit divided by this.
const EVICTED_OVER_PART: usize = 2;

/// The settings of a planner that its graph depends on.
#[derive(Clone)]
pub(super) struct GraphConfig {
    pub terrain: Terrain,
    pub vehicle: Vehicle,
    pub masks: Vec<Layer>,
    pub factors: Option<Layer>,
    pub zones: Arc<[Zone]>,
    pub observers: Vec<Observer>,
    pub surfaces: Surfaces,
    pub custom: Option<CustomCost>,
    pub moves: Moves,
    pub cache_bytes: usize,
    pub wants_landmarks: bool,
    pub ends_on_ground: bool,
    /// Off the roads, the whole vehicle keeps at least this far from zones.
    pub least_zone_margin_m: f64,
}

impl GraphConfig {
    pub fn new(terrain: &Terrain, vehicle: Vehicle) -> Self {
        Self {
            terrain: terrain.clone(),
            vehicle,
            masks: Vec::new(),
            factors: None,
            zones: Arc::new([]),
            observers: Vec::new(),
            surfaces: Surfaces::default(),
            custom: None,
            moves: Moves::default(),
            cache_bytes: DEFAULT_CACHE_BYTES,
            wants_landmarks: false,
            ends_on_ground: false,
            least_zone_margin_m: 0.0,
        }
    }

    /// Whether what one query finds out about edges still holds for the next.
    fn has_fixed_costs(&self) -> bool {
        self.custom.as_ref().is_none_or(|custom| custom.is_fixed)
    }

    /// The constraints for the first grid. They share the caller's tiles, unless those could fill the memory or hold a
    /// failed read. The `zones` are given if they have been placed already.
    pub fn first_constraints(
        &self,
        zones: Option<&ZoneSet>,
        max_memory_bytes: usize,
    ) -> Result<Constraints> {
        let layers = || self.masks.iter().chain(&self.factors);
        let frame = self.terrain.frame();
        let raster_bytes = size_of::<f32>() * frame.width() * frame.height();
        let all_bytes = raster_bytes.saturating_mul(1 + layers().count());
        let is_healthy = self.terrain.heights().health().is_ok()
            && layers().all(|layer| layer.values().health().is_ok());
        if is_healthy && all_bytes <= max_memory_bytes / PARTS_OF_THE_LIMIT {
            return self.constraints(zones);
        }
        let reopened = Self {
            terrain: self.terrain.reopened(),
            masks: self.masks.iter().map(Layer::reopened).collect(),
            factors: self.factors.as_ref().map(Layer::reopened),
            ..self.clone()
        };
        Ok(reopened.constraints(zones)?.with_tiles_of_its_own())
    }

    fn constraints(&self, zones: Option<&ZoneSet>) -> Result<Constraints> {
        self.vehicle.validate()?;
        let least_per_m = self.custom.as_ref().map_or(0.0, |cost| cost.least_per_m);
        if !(0.0..f64::INFINITY).contains(&least_per_m) {
            let problem = "its least cost per metre must be finite and 0 or more";
            return Err(Error::setting(Setting::CustomCost, problem));
        }
        let Self {
            terrain, vehicle, ..
        } = self;
        let zones = match zones {
            Some(placed) => placed.over(terrain),
            None if vehicle.flies() => ZoneSet::new(
                terrain,
                &self.zones,
                vehicle.limit(Limit::MaxAgl).unwrap_or(f64::INFINITY),
            )?,
            None => ZoneSet::for_land(terrain, &self.zones)?,
        };
        let obstacles = Obstacles::new(terrain, &self.masks, self.factors.as_ref(), zones)?;
        let sights = self
            .observers
            .iter()
            .map(|observer| observer.sight(terrain));
        let obstacles = obstacles.with_sights(terrain, vehicle, sights.collect::<Result<_>>()?);
        let objective = self.custom.is_none().then(|| vehicle.objective());
        let obstacles = obstacles.with_surfaces(terrain, vehicle, objective, &self.surfaces)?;
        let obstacles = obstacles.with_rough_spots(terrain, vehicle)?;
        let mut constraints = Constraints::new(terrain, vehicle, obstacles, self.custom.clone());
        constraints.allow_tolerance()?;
        let half_width_m = vehicle.limit(Limit::Footprint).unwrap_or(0.0) / 2.0;
        constraints.zone_margin_m = constraints
            .margin_m
            .max(self.least_zone_margin_m + half_width_m);
        constraints.ends_on_ground = self.ends_on_ground;
        Ok(constraints)
    }
}

/// Clones share the grid.
#[derive(Clone)]
pub(super) struct GraphCache {
    pub config: GraphConfig,
    current: Arc<Mutex<Option<Arc<Grid>>>>,
}

impl GraphCache {
    pub fn new(config: GraphConfig) -> Self {
        Self {
            config,
            current: Arc::default(),
        }
    }

    /// The grid for a new query.
    pub fn grid(&self, limits: &SearchLimits) -> Result<Arc<Grid>> {
        let held = self.current().clone();
        let Some(grid) = held else {
            return limits.threads.run(|| {
                let constraints = self
                    .config
                    .first_constraints(None, limits.max_memory_bytes)?;
                self.replace(None, constraints, limits)
            });
        };
        let legs = grid.legs(Direction::Forwards);
        if legs.health().is_err() || legs.bytes() > limits.max_memory_bytes / EVICTED_OVER_PART {
            return self.renewed(&grid, limits);
        }
        Ok(grid)
    }

    /// A grid that has read nothing yet, in place of `old`.
    pub fn renewed(&self, old: &Arc<Grid>, limits: &SearchLimits) -> Result<Arc<Grid>> {
        self.replace(Some(old), old.legs(Direction::Forwards).reopened(), limits)
    }

    /// The same with landmarks, which are found now.
    pub async fn prepared(&self, limits: &SearchLimits) -> Result<Self> {
        let mut grid = self.grid(limits)?;
        if !self.config.wants_landmarks && self.config.has_fixed_costs() {
            grid = Arc::new(grid.with_landmarks(find_landmarks(&grid, limits).await?));
        }
        Ok(Self {
            config: GraphConfig {
                wants_landmarks: true,
                ..self.config.clone()
            },
            current: Arc::new(Mutex::new(Some(grid))),
        })
    }

    /// The cache of a planner with another `config`, which has these `constraints`. Those differ from the `earlier`
    /// grid's only for the legs that pass through a window.
    pub fn edited(
        earlier: &Arc<Grid>,
        config: GraphConfig,
        mut constraints: Constraints,
        window: Window,
        limits: &SearchLimits,
    ) -> Result<Self> {
        constraints.origin = Some(Arc::new(config.clone()));
        let mut grid = Arc::new(earlier.edited(LegValidator::new(constraints), window));
        if config.wants_landmarks && config.has_fixed_costs() {
            let landmarks = match &earlier.preferred().landmarks {
                Some(landmarks) if earlier.sitings() == grid.sitings() => {
                    Some(mend_landmarks(landmarks, &grid, window, limits)?)
                }
                _ => Job::new(find_landmarks(&grid, limits)).finish()?,
            };
            grid = Arc::new(grid.with_landmarks(landmarks));
        }
        Ok(Self {
            config,
            current: Arc::new(Mutex::new(Some(grid))),
        })
    }

    /// Nothing is built under the lock: building uses the thread pool, whose workers may be waiting
    /// for it.
    fn replace(
        &self,
        old: Option<&Arc<Grid>>,
        constraints: Constraints,
        limits: &SearchLimits,
    ) -> Result<Arc<Grid>> {
        let config = &self.config;
        let mut constraints = constraints;
        constraints.origin = Some(Arc::new(config.clone()));
        let cache_bytes = match config.has_fixed_costs() {
            true => config
                .cache_bytes
                .min(limits.max_memory_bytes / PARTS_OF_THE_LIMIT),
            false => 0,
        };
        let mut grid = Arc::new(Grid::new(
            LegValidator::new(constraints),
            config.moves,
            cache_bytes,
        ));
        if config.wants_landmarks && config.has_fixed_costs() {
            // Landmarks are kept only if all of the ground was read, so those of the old grid hold.
            let landmarks = match old {
                Some(old) => old.preferred().landmarks.clone(),
                None => Job::new(find_landmarks(&grid, limits)).finish()?,
            };
            grid = Arc::new(grid.with_landmarks(landmarks));
        }
        let mut current = self.current();
        match &*current {
            // Another thread was quicker.
            Some(newer) if old.is_none_or(|old| !Arc::ptr_eq(old, newer)) => grid = newer.clone(),
            _ => *current = Some(grid.clone()),
        }
        Ok(grid)
    }

    fn current(&self) -> MutexGuard<'_, Option<Arc<Grid>>> {
        lock(&self.current)
    }
}
