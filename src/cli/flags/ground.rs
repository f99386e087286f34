//! The flags that lay zones, masks and costs over the DEM.

use std::path::PathBuf;

use clap::Args;

use crate::cli::print::warn;
use crate::cli::progress::Progress;
use crate::error::{Error, Result};
use crate::layers::{Loaded, VectorFile, Zone};
use crate::planner::Planner;
use crate::terrain::{Coarsening, Layer, Terrain};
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
        value_name = "METRES",
        allow_hyphen_values = true,
        help_heading = "Ground"
    )]
    vertical_buffer: Option<f64>,
    /// A raster of factors, 0 or more, that multiply the cost. No data blocks a cell
    #[arg(long, value_name = "FILE", help_heading = "Ground")]
    cost: Option<PathBuf>,
    /// Work on a coarser grid. For an aircraft the ground is never lowered
    #[arg(
        long,
        value_name = "METRES",
        allow_hyphen_values = true,
        help_heading = "Ground"
    )]
    resolution: Option<f64>,
}

impl GroundFlags {
    pub fn planner(&self, terrain: &Terrain, vehicle: Vehicle) -> Result<Planner> {
        if self.resolution.is_some() && vehicle.limit(Limit::MaxAgl).is_some() {
            warn([
                "--resolution raises the ground to its peaks, so --max-agl holds above that and not above the DEM's own",
            ]);
        }
        self.planner_on(&self.coarsened(terrain, &vehicle)?, vehicle)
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
        let _spinner = Progress::spinner("reading the ground");
        let mut planner = self.with_obstacles(Planner::new(terrain, vehicle))?;
        if let Some(path) = &self.cost {
            let factors = Layer::open_factors(path, terrain)?;
            warn(factors.warnings());
            planner = planner.cost_factors(factors);
        }
        Ok(planner)
    }

    fn with_obstacles(&self, mut planner: Planner) -> Result<Planner> {
        let terrain = &planner.terrain().clone();
        let flies = planner.vehicle().flies();
        let file = |argument: &PathBuf| {
            let file = VectorFile::with_choices(argument);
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
        if !(0.0..f64::INFINITY).contains(&buffer_m) {
            return Err(Error::setting(
                "--vertical-buffer",
                format!("is {buffer_m}; give metres, 0 or more"),
            ));
        }
        Ok(planner.avoid_zones(
            zones
                .into_iter()
                .map(|zone| zone.with_vertical_buffer_m(buffer_m)),
        ))
    }
}

/// Prints a file's warnings, and gives what was read.
fn told<T>(loaded: Loaded<T>) -> Vec<T> {
    warn(&loaded.warnings);
    loaded.items
}
