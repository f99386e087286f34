//! The Copernicus DEM as one terrain.
//!
//! It has a tile for each square degree with land in it. `lattice` says where the samples lie, `buckets` finds a
//! square's tile or that it is sea, and `globe` reads the tiles as one raster.

mod buckets;
mod globe;
mod lattice;

use std::path::Path;
use std::sync::Arc;

use self::buckets::Buckets;
#[cfg(feature = "fuzzing")]
pub(super) use self::buckets::parse_list;
use self::globe::Globe;
use self::lattice::Lattice;
use super::area::Area;
use super::client::Client;
use super::downloads::Downloads;
use crate::error::Result;
use crate::io::dem::grid::{Grid, Stated};
use crate::io::dem::ground;
use crate::io::dem::options::DemOptions;
use crate::terrain::{Crs, LateWarning, Source, Terrain, Window};

/// The notice that the licence of the Copernicus DEM asks for, wherever work made from it is passed on.
pub const COPERNICUS_CREDIT: &str = "produced using Copernicus WorldDEM-30 © DLR e.V. 2010-2014 and © Airbus Defence \
                                     and Space GmbH 2014-2018 provided under COPERNICUS by the European Union and \
                                     ESA; all rights reserved";

impl Terrain {
    /// An area of the Copernicus DEM GLO-30, in degrees of WGS84 with heights above the EGM2008 geoid. Nothing is
    /// downloaded until heights are needed, and then only the parts round them.
    ///
    /// It is a model of the surface, so it includes trees and buildings. The sea is at height 0. Land that GLO-30
    /// lacks comes from GLO-90, and [`Terrain::late_warning`] then says so. A tile that cannot be had is an error of
    /// the query that needs it. Pass on [`COPERNICUS_CREDIT`] with the results.
    ///
    /// ```no_run
    /// use switchback::{Area, DemOptions, Downloads, LatLon, Planner, Terrain, Vehicle};
    ///
    /// let (from, to) = (LatLon::new(46.2005, -122.242), LatLon::new(46.2005, -122.135));
    /// let terrain = Terrain::copernicus(Area::around(&[from, to])?, &DemOptions::default(), &Downloads::default())?;
    /// let plan = Planner::new(&terrain, Vehicle::helicopter()).plan(from, to)?;
    /// # Ok::<(), switchback::Error>(())
    /// ```
    pub fn copernicus(area: Area, options: &DemOptions, downloads: &Downloads) -> Result<Self> {
        options.check()?;
        let late_warning = LateWarning::default();
        let client = Arc::new(Client::new(downloads)?);
        let buckets = Buckets::new(client, downloads.chosen_source(), late_warning.clone())?;
        let lattice = Lattice::finest_in(&area);
        let window = lattice.window_round(&area);
        let source = Crop {
            globe: Globe::new(buckets),
            lattice,
            window,
        };
        let grid = Grid {
            transform: Stated::Known(lattice.transform(window)),
            crs: Stated::Known(Crs::parse("EPSG:4326")?),
            is_remote: true,
            ..Grid::new(
                Path::new("Copernicus DEM"),
                window.width,
                window.height,
                source,
            )
        };
        Ok(ground::terrain(grid, options)?.watched_by(late_warning))
    }
}

/// A window of a lattice, as a raster of its own.
struct Crop {
    globe: Globe,
    lattice: Lattice,
    window: Window,
}

impl Source for Crop {
    fn read(&self, window: Window, values: &mut [f32]) -> Result<()> {
        let on_globe = Window {
            column: self.window.column + window.column,
            row: self.window.row + window.row,
            ..window
        };
        self.globe.read(self.lattice, on_globe, values)
    }
}
