//! From a request to its vehicle and its planner: the rules by which the ground is made to suit the vehicle.

use super::fields::missing;
use super::input::{Input, Obstacle};
use super::memory;
use super::runner::Run;
use crate::error::{Error, Result};
use crate::message::{Notice, NoticeKind, Setting, message};
use crate::{
    Classes, InputFile, LandCover, Layer, Limit, Loaded, Location, Planner, Request, RoadKinds,
    Smoothing, Terrain, VectorFile, Vehicle, WaterLevel, Zone,
};

/// Applies a builder's method if its setting is given.
pub(super) fn maybe<Builder, Value>(
    builder: Builder,
    value: Option<Value>,
    set: impl FnOnce(Builder, Value) -> Builder,
) -> Builder {
    match value {
        Some(value) => set(builder, value),
        None => builder,
    }
}

/// The error for a name where only a file or a value will do.
pub(super) fn no_presets(setting: Setting, name: &str) -> Error {
    Error::setting(setting, format!("has no presets. Give '{name}' as a file"))
}

impl Request {
    /// Its vehicle, with its changes, its wind and its temperature.
    pub fn read_vehicle(&self) -> Result<Vehicle> {
        let mut vehicle = match self
            .vehicle
            .as_ref()
            .ok_or_else(|| missing(Setting::Vehicle))?
        {
            Input::File(file) => Vehicle::open(file)?,
            Input::Named(name) => Vehicle::preset(name)?,
            Input::Value(vehicle) => vehicle.clone(),
        };
        for (setting, value) in &self.vehicle_changes {
            vehicle = vehicle.with_setting(setting.key(), value)?;
        }
        let vehicle = maybe(vehicle, self.wind, Vehicle::in_wind);
        let vehicle = maybe(vehicle, self.temperature, Vehicle::at_temperature);
        vehicle.validate().map(|()| vehicle)
    }

    pub(super) fn memory_bytes(&self) -> usize {
        self.max_memory_bytes
            .unwrap_or_else(memory::default_limit_bytes)
    }
}

impl Run<'_> {
    pub fn vehicle(&self) -> Result<Vehicle> {
        match &self.runner.planner {
            Some(planner) => Ok(planner.vehicle().clone()),
            None => self.request.read_vehicle(),
        }
    }

    /// With the request's settings of the search.
    pub fn planner(&self) -> Result<Planner> {
        Ok(self.tuned(self.assembled(&self.dem()?)?))
    }

    /// The same for a single search, for which it is quicker to keep no edges.
    pub fn planner_for_one_search(&self) -> Result<Planner> {
        let planner = self.planner()?;
        Ok(match self.runner.planner {
            Some(_) => planner,
            None if planner.snap_distance_m() > 0.0 => {
                planner.cache_bytes(crate::planner::SMALL_CACHE_BYTES)
            }
            None => planner.cache_bytes(0),
        })
    }

    pub fn tuned(&self, mut planner: Planner) -> Planner {
        let request = self.request;
        if request.task.takes(Setting::Smooth) {
            let off = request
                .smooth
                .filter(|smooths| !smooths)
                .map(|_| Smoothing::Off);
            planner = maybe(planner, off, Planner::smoothing);
        } else {
            // A planner that is kept may have been told not to smooth its plans.
            planner = planner.smoothing(Smoothing::default());
        }
        if self.runner.planner.is_none() || request.max_memory_bytes.is_some() {
            planner = planner.max_memory_bytes(request.memory_bytes());
        }
        planner = maybe(planner, request.moves, Planner::moves);
        planner = maybe(planner, request.snap_m, Planner::snap_m);
        planner = maybe(planner, request.weight, Planner::heuristic_weight);
        planner = maybe(planner, request.max_time, Planner::max_time);
        planner = maybe(planner, request.max_expansions, Planner::max_expansions);
        planner.cancel_with(&self.runner.cancel)
    }

    /// The planner that is kept, or else one for the request's vehicle, ground and conditions.
    pub fn assembled(&self, dem: &Terrain) -> Result<Planner> {
        if let Some(planner) = &self.runner.planner {
            return Ok(planner.clone());
        }
        let request = self.request;
        let vehicle = request.read_vehicle()?;
        let terrain = self.surface(dem, &vehicle)?.for_vehicle(&vehicle)?;
        self.tell_of_small_footprint(&terrain, &vehicle);
        self.doing("reading the ground");
        let mut planner = self.with_obstacles(Planner::new(&terrain, vehicle), self.home(dem)?)?;
        planner = self.with_roads(self.with_costs(planner)?)?;
        if let Some(WaterLevel::At(level_m)) =
            request.water_level.filter(|_| !planner.vehicle().flies())
        {
            planner = planner.avoid(terrain.under_water(level_m)?);
        }
        let eyes = |places: &[crate::Place]| {
            Vec::from_iter(places.iter().map(|it| it.off_the_grid(dem.frame())))
        };
        planner = eyes(&request.stay_visible)
            .into_iter()
            .fold(planner, Planner::stay_visible);
        planner = eyes(&request.stay_hidden)
            .into_iter()
            .fold(planner, Planner::stay_hidden);
        match request.resolution_m {
            Some(cell_m) => planner.resolution_m(cell_m),
            None => Ok(planner),
        }
    }

    /// An aircraft must clear the water, and not its bed.
    fn surface(&self, dem: &Terrain, vehicle: &Vehicle) -> Result<Terrain> {
        match self.request.water_level {
            Some(WaterLevel::At(level_m)) if vehicle.flies() => dem.flooded_to(level_m),
            // A land vehicle is kept out of the water, so the ground that it can reach is dry.
            Some(_) => Ok(dem.dry()),
            None => Ok(dem.clone()),
        }
    }

    fn tell_of_small_footprint(&self, terrain: &Terrain, vehicle: &Vehicle) {
        let Some(footprint_m) = vehicle
            .limit(Limit::Footprint)
            .filter(|&it| it > 0.0 && !terrain.resolves_footprint())
        else {
            return;
        };
        let half_m = footprint_m / 2.0;
        let words = message!(
            "the DEM's cells are over half of {}, so slopes are not taken over it. Its {half_m} m on each side are added to {}",
            Setting::Footprint,
            Setting::Tolerance
        );
        self.tell([Notice::note(NoticeKind::Interpretation, words)]);
        if vehicle.limit(Limit::MaxStep).is_some() {
            let words = message!(
                "{} is not checked: the DEM's cells are over half of {}, so it shows no steps",
                Setting::MaxStep,
                Setting::Footprint
            );
            self.tell([Notice::warning(NoticeKind::SettingUnused, words)]);
        }
    }

    pub(super) fn with_obstacles(
        &self,
        mut planner: Planner,
        home: Option<Location>,
    ) -> Result<Planner> {
        let terrain = &planner.terrain().clone();
        let flies = planner.vehicle().flies();
        let shapes = |file: &InputFile| {
            let shapes = maybe(VectorFile::with_choices(file), home, VectorFile::home);
            let shapes = maybe(shapes, self.request.qnh_hpa, |it, (low, high)| {
                it.qnh_hpa(low, high)
            });
            if flies {
                shapes
            } else {
                shapes.ignoring_heights()
            }
        };
        let mut zones = Vec::new();
        for input in &self.request.avoid {
            match input {
                Input::File(file) if shapes(file).holds_shapes() => {
                    zones.extend(self.told(shapes(file).zones(terrain)?));
                }
                Input::File(file) => planner = planner.avoid(Layer::open_mask(file, terrain)?),
                Input::Value(Obstacle::Zones(given)) => zones.extend_from_slice(given),
                Input::Value(Obstacle::Mask(mask)) => planner = planner.avoid(mask.clone()),
                Input::Named(name) => return Err(no_presets(Setting::Avoid, name)),
            }
        }
        for input in &self.request.keep_within {
            match input {
                Input::File(file) => zones.extend(self.told(shapes(file).keep_within(terrain)?)),
                Input::Value(areas) => zones.push(Zone::outside(areas.iter().cloned())),
                Input::Named(name) => return Err(no_presets(Setting::KeepWithin, name)),
            }
        }
        let buffer_m = self.request.vertical_buffer_m;
        if let Some(negative_m) = buffer_m.filter(|buffer_m| !(0.0..).contains(buffer_m)) {
            let problem = format!("is {negative_m}; give a height of 0 or more, as 30 or 100ft");
            return Err(Error::setting(Setting::VerticalBuffer, problem));
        }
        let buffered = |zone| maybe(zone, buffer_m, Zone::with_vertical_buffer_m);
        Ok(planner.avoid_zones(zones.into_iter().map(buffered)))
    }

    fn with_costs(&self, mut planner: Planner) -> Result<Planner> {
        let terrain = &planner.terrain().clone();
        if let Some(input) = &self.request.cost {
            let factors = match input {
                Input::File(file) => Layer::open_factors(file, terrain)?,
                Input::Value(factors) => factors.clone(),
                Input::Named(name) => return Err(no_presets(Setting::Cost, name)),
            };
            self.tell(factors.warnings().iter().cloned());
            planner = planner.cost_factors(factors);
        }
        Ok(match &self.request.land_cover {
            None => planner,
            Some(Input::File(file)) => {
                let classes = self.classes()?;
                self.tell(classes.too_fast_for(planner.vehicle()));
                let cover =
                    LandCover::open(file, &classes.for_vehicle(planner.vehicle()), terrain)?;
                self.tell(
                    cover
                        .diagonal_bridge(terrain.frame())
                        .map(|it| it.about(file.name().display())),
                );
                planner.land_cover(cover)
            }
            Some(Input::Value(cover)) => planner.land_cover(cover.clone()),
            Some(Input::Named(name)) => return Err(no_presets(Setting::LandCover, name)),
        })
    }

    fn classes(&self) -> Result<Classes> {
        match &self.request.classes {
            Some(Input::File(file)) => Classes::open(file),
            Some(Input::Named(name)) => Classes::preset(name),
            Some(Input::Value(classes)) => Ok(classes.clone()),
            None => {
                let problem = message!(
                    "needs the speed on each of its classes. Give {}",
                    Setting::Classes
                );
                Err(Error::setting(Setting::LandCover, problem))
            }
        }
    }

    fn with_roads(&self, mut planner: Planner) -> Result<Planner> {
        let kinds = match &self.request.road_kinds {
            None => RoadKinds::default(),
            Some(Input::File(file)) => RoadKinds::open(file)?,
            Some(Input::Value(kinds)) => kinds.clone(),
            Some(Input::Named(name)) => return Err(no_presets(Setting::RoadKinds, name)),
        };
        if self.request.ride == Some(true) {
            planner = planner.riding();
        }
        for input in &self.request.roads {
            let roads = match input {
                Input::File(file) => {
                    let key = self.request.road_speed_from.as_deref();
                    let file = maybe(
                        VectorFile::with_choices(file),
                        key,
                        VectorFile::speed_attribute,
                    );
                    self.told(file.road_kinds(kinds.clone()).roads(planner.terrain())?)
                }
                Input::Value(roads) => roads.clone(),
                Input::Named(name) => return Err(no_presets(Setting::Roads, name)),
            };
            planner = planner.roads(roads);
        }
        Ok(maybe(
            planner,
            self.request.road_speed_m_s,
            Planner::road_speed_m_s,
        ))
    }

    /// Passes on a file's notices, and gives what was read.
    pub fn told<T>(&self, loaded: Loaded<T>) -> Vec<T> {
        self.tell(loaded.warnings);
        loaded.items
    }
}
