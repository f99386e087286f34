//! The flags that lay zones, masks and costs over the DEM.

use std::path::{Path, PathBuf};

use clap::Args;

use super::maybe;
use crate::cli::print::Printer;
use crate::cli::progress::Progress;
use crate::error::{Error, Result};
use crate::layers::{Zone, ZoneSet};
use crate::planner::Planner;
use crate::terrain::{Coarsening, Layer, Terrain};
use crate::vehicle::{Limit, Vehicle};

#[derive(Args)]
pub(crate) struct GroundFlags {
    /// Polygons to keep out of (GeoJSON, KML or KMZ), or a mask raster whose cells that are not 0 are blocked. May be repeated
    #[arg(long, value_name = "FILE", help_heading = "Ground")]
    avoid: Vec<PathBuf>,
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
            Printer::new(false).note("warning: --resolution raises the ground to its peaks, so --max-agl holds above that and not above the DEM's own");
        }
        let _spinner = Progress::spinner("reading the ground");
        let how = if vehicle.flies() {
            Coarsening::Highest
        } else {
            Coarsening::Mean
        };
        let terrain = &self.resolution.map_or_else(
            || Ok(terrain.clone()),
            |cell_m| terrain.coarsened(cell_m, how),
        )?;
        let mut planner = Planner::new(terrain, vehicle);
        for path in &self.avoid {
            planner = if Zone::is_in(path) {
                planner.avoid_zones(zones(path, terrain)?)
            } else {
                planner.avoid(Layer::open_mask(path, terrain)?)
            };
        }
        let factors = self
            .cost
            .as_ref()
            .map(|path| Layer::open_factors(path, terrain))
            .transpose()?;
        Ok(maybe(planner, factors, Planner::cost_factors))
    }
}

/// Places the zones here, where a failure can still name their file.
fn zones(path: &Path, terrain: &Terrain) -> Result<Vec<Zone>> {
    let zones = Zone::read(path)?;
    let blame = |error: Error| error.for_setting(&format!("--avoid {}", path.display()));
    let placed = ZoneSet::for_land(terrain, &zones).map_err(blame)?;
    if !placed.may_close([[0.0; 2].into(), terrain.frame().last().into()]) {
        let problem = "every zone is outside the DEM. Check that longitude comes before latitude";
        Printer::new(false).note(format!("warning: {}: {problem}", path.display()));
    }
    Ok(zones)
}
