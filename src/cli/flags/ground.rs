//! The flags that lay zones, masks and costs over the DEM.

use std::path::PathBuf;

use clap::Args;

use super::maybe;
use crate::cli::embedded::call;
use crate::cli::print::warn;
use crate::cli::progress::Progress;
use crate::error::{Error, Result};
use crate::layers::{Classes, LandCover, Loaded, VectorFile, Zone};
use crate::planner::Planner;
use crate::terrain::{Coarsening, Layer, Terrain};
use crate::units;
use crate::vehicle::{Limit, Vehicle};

#[derive(Args)]
pub(crate) struct GroundFlags {
    /// Polygons and circles to keep out of and lines not to cross (GeoJSON, KML, shapefile, GeoPackage, airspace or a fence), or a mask raster whose cells that are not 0 are blocked. Pick features with FILE::LAYER or FILE::KEY=VALUE. May be repeated
    #[arg(long, value_name = "FILE", help_heading = "Ground")]
    avoid: Vec<PathBuf>,
    /// Polygons and circles to stay inside, in the same formats. If it is repeated, each must hold
    #[arg(long, value_name = "FILE", help_heading = "Ground")]
    keep_within: Vec<PathBuf>,
    /// Air: the height kept from the floors and tops of zones
    #[arg(
        long,
        value_parser = super::length_m, value_name = "METRES",
        allow_hyphen_values = true,
        help_heading = "Ground"
    )]
    vertical_buffer: Option<f64>,
    /// Air: the pressure at sea level, or its lowest and highest, which places the flight levels of zones [default: 950,1050]
    #[arg(long, value_name = "HPA[,HPA]", value_parser = pressures_hpa, help_heading = "Ground")]
    qnh: Option<[f64; 2]>,
    /// Land: lines that may be followed whatever the slope, and that bridge barriers. May be repeated
    #[arg(long, value_name = "FILE", help_heading = "Ground")]
    roads: Vec<PathBuf>,
    /// The speed on a road that gives none, as 15 or 50km/h [default: the vehicle's own]
    #[arg(
        long,
        value_name = "M/S",
        requires = "roads",
        allow_hyphen_values = true,
        help_heading = "Ground"
    )]
    road_speed: Option<String>,
    /// The attribute that holds each road's speed, as KEY or KEY:km/h [default: speed_kmh, speed_mph or maxspeed]
    #[arg(long, value_name = "KEY", requires = "roads", help_heading = "Ground")]
    road_speed_from: Option<String>,
    /// Land: a raster of land cover classes, which slow the vehicle or close the ground
    #[arg(
        long,
        value_name = "FILE",
        requires = "classes",
        help_heading = "Ground"
    )]
    land_cover: Option<PathBuf>,
    /// The speed on each class: worldcover, nlcd, or a CSV file of class,speed (a share of the vehicle's; 0 is closed)
    #[arg(
        long,
        value_name = "TABLE",
        requires = "land_cover",
        help_heading = "Ground"
    )]
    classes: Option<PathBuf>,
    /// A raster of factors, 0 or more, that multiply the cost. No data blocks a cell
    #[arg(long, value_name = "FILE", help_heading = "Ground")]
    pub(super) cost: Option<PathBuf>,
    /// Work on a coarser grid. For an aircraft the ground is never lowered
    #[arg(
        long,
        value_parser = super::length_m, value_name = "METRES",
        allow_hyphen_values = true,
        help_heading = "Ground"
    )]
    resolution: Option<f64>,
    /// Where the vehicle takes off, in a command that has one such place.
    #[arg(skip)]
    pub home: std::sync::OnceLock<crate::Location>,
}

impl GroundFlags {
    pub fn planner(&self, terrain: &Terrain, vehicle: Vehicle) -> Result<Planner> {
        let planner = self.planner_on(terrain, vehicle)?;
        match self.resolution {
            Some(cell_m) => planner.resolution_m(cell_m),
            None => Ok(planner),
        }
    }

    /// The ground at `--resolution`.
    pub fn coarsened(&self, terrain: &Terrain, vehicle: &Vehicle) -> Result<Terrain> {
        let how = if vehicle.flies() {
            Coarsening::Highest
        } else {
            Coarsening::Mean
        };
        self.resolution.map_or_else(
            || Ok(terrain.clone()),
            |cell_m| terrain.coarsened(cell_m, how),
        )
    }

    /// A planner on this very ground, whatever `--resolution` is.
    pub fn planner_on(&self, terrain: &Terrain, vehicle: Vehicle) -> Result<Planner> {
        let terrain = &terrain.for_vehicle(&vehicle)?;
        let shows_steps = terrain.footing().is_some_and(|it| it.roughness.is_some());
        if vehicle.limit(Limit::MaxStep).is_some() && !shows_steps {
            warn([
                "--max-step is not checked: the DEM's cells are over half of --footprint, so it shows no steps",
            ]);
        }
        let _spinner = Progress::spinner("reading the ground");
        let planner = call::cancellable(Planner::new(terrain, vehicle));
        let mut planner = self.with_obstacles(planner)?;
        if let Some(path) = &self.cost {
            let factors = Layer::open_factors(path, terrain)?;
            warn(factors.warnings());
            planner = planner.cost_factors(factors);
        }
        if let (Some(path), Some(table)) = (&self.land_cover, &self.classes) {
            let is_file = table.exists() || table.extension().is_some();
            let classes = if is_file {
                Classes::open(table)
            } else {
                Classes::preset(&table.to_string_lossy())
            }?;
            planner = planner.land_cover(LandCover::open(path, &classes, terrain)?);
        }
        self.with_roads(planner)
    }

    fn with_roads(&self, mut planner: Planner) -> Result<Planner> {
        for argument in &self.roads {
            let file = VectorFile::with_choices(argument);
            let file = maybe(
                file,
                self.road_speed_from.as_deref(),
                VectorFile::speed_attribute,
            );
            let roads = told(file.roads(planner.terrain())?);
            planner = planner.roads(roads);
        }
        let Some(speed) = &self.road_speed else {
            return Ok(planner);
        };
        let speed_m_s = units::speed_m_s(speed).ok_or_else(|| {
            Error::setting(
                "--road-speed",
                format!("is '{speed}'; give a speed, as 15 or 50km/h"),
            )
        })?;
        Ok(planner.road_speed_m_s(speed_m_s))
    }

    fn with_obstacles(&self, mut planner: Planner) -> Result<Planner> {
        let terrain = &planner.terrain().clone();
        let flies = planner.vehicle().flies();
        let file = |argument: &PathBuf| {
            let file = VectorFile::with_choices(argument);
            let file = maybe(file, self.qnh, |file, [low, high]| file.qnh_hpa(low, high));
            let file = maybe(file, self.home.get().copied(), VectorFile::home);
            if flies { file } else { file.ignoring_heights() }
        };
        let mut zones = Vec::new();
        for argument in &self.avoid {
            if file(argument).holds_shapes() {
                zones.extend(told(file(argument).zones(terrain)?));
            } else {
                planner = planner.avoid(Layer::open_mask(argument, terrain)?);
            }
        }
        for argument in &self.keep_within {
            zones.extend(told(file(argument).keep_within(terrain)?));
        }
        if self.resolution.is_some() && zones.iter().any(Zone::caps_height_above_ground) {
            warn([
                "--resolution raises the ground to its peaks, and with it each limit that a zone gives above the ground. Check the route without it",
            ]);
        }
        let buffer_m = self.vertical_buffer.unwrap_or(0.0);
        if buffer_m < 0.0 {
            return Err(Error::setting(
                "--vertical-buffer",
                format!("is {buffer_m} m; give a height of 0 or more, as 30 or 100ft"),
            ));
        }
        Ok(planner.avoid_zones(
            zones
                .into_iter()
                .map(|zone| zone.with_vertical_buffer_m(buffer_m)),
        ))
    }
}

fn pressures_hpa(text: &str) -> Result<[f64; 2], &'static str> {
    let (low, high) = text.split_once(',').unwrap_or((text, text));
    match [low, high].map(|word| word.trim().parse()) {
        [Ok(low_hpa), Ok(high_hpa)] => Ok([low_hpa, high_hpa]),
        _ => Err("give a pressure in hPa such as 1009, or a range such as 1005,1012"),
    }
}

/// Prints a file's warnings, and gives what was read.
fn told<T>(loaded: Loaded<T>) -> Vec<T> {
    warn(&loaded.warnings);
    loaded.items
}
