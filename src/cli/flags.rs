//! The flags that several commands share, turned once into the library's types.

use std::path::{Path, PathBuf};

use clap::Args;

use super::memory::MemoryFlag;
use super::print::Printer;
use super::progress::{self, Progress};
use crate::{
    Coarsening, DemOptions, Error, Layer, Limit, Moves, Place, Planner, Result, Smoothing, Terrain,
    Trip, Vehicle, Zone,
};

#[derive(Args)]
pub(super) struct DemFlags {
    /// The elevation data: GeoTIFF, .hgt, .dem, DTED, ESRI ASCII, BIL, FLT, XYZ, PNG, or a folder of tiles
    #[arg(value_name = "DEM")]
    pub dem: PathBuf,
    /// The DEM's CRS, where the file lacks it or has it wrong: EPSG:32610, WKT or a PROJ string
    #[arg(long, help_heading = "DEM")]
    crs: Option<String>,
    /// The size of a cell, for a file with no georeference
    #[arg(
        long,
        value_name = "METRES",
        allow_hyphen_values = true,
        help_heading = "DEM"
    )]
    cell_size: Option<f64>,
    /// The unit of the heights: m, ft or us-ft
    #[arg(long, value_name = "UNIT", help_heading = "DEM")]
    z_unit: Option<String>,
    /// The heights of an image's black and white, in metres
    #[arg(
        long,
        value_name = "LOW,HIGH",
        allow_hyphen_values = true,
        help_heading = "DEM"
    )]
    z_range: Option<String>,
    /// How a colour image holds heights: terrarium or terrain-rgb
    #[arg(long, value_name = "NAME", help_heading = "DEM")]
    encoding: Option<String>,
    /// A stored value that means no data
    #[arg(
        long,
        value_name = "VALUE",
        allow_hyphen_values = true,
        help_heading = "DEM"
    )]
    nodata: Option<f64>,
    /// The height to assume where there is no data (0 for the sea); without it such ground is closed
    #[arg(
        long,
        value_name = "METRES",
        allow_hyphen_values = true,
        help_heading = "DEM"
    )]
    void_height: Option<f64>,
}

/// Applies a builder's method if its flag was given.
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

impl DemFlags {
    pub fn open(&self, printer: &Printer) -> Result<Terrain> {
        let z_range = self.z_range.as_deref().map(|text| {
            let range = text.split_once(',').and_then(|(low, high)| {
                Some((low.trim().parse().ok()?, high.trim().parse().ok()?))
            });
            range.ok_or_else(|| {
                Error::setting(
                    "--z-range",
                    format!("'{text}' is not LOW,HIGH in metres, such as 450,4810"),
                )
            })
        });
        let mut options = DemOptions::default();
        options = maybe(
            options,
            self.crs.as_deref().map(str::parse).transpose()?,
            DemOptions::crs,
        );
        options = maybe(options, self.cell_size, DemOptions::cell_size_m);
        options = maybe(
            options,
            self.z_unit.as_deref().map(str::parse).transpose()?,
            DemOptions::z_unit,
        );
        options = maybe(options, z_range.transpose()?, |options, (low, high)| {
            options.z_range_m(low, high)
        });
        options = maybe(
            options,
            self.encoding.as_deref().map(str::parse).transpose()?,
            DemOptions::encoding,
        );
        options = maybe(options, self.nodata, DemOptions::nodata);
        options = maybe(options, self.void_height, DemOptions::void_height_m);
        let terrain = progress::during("reading the DEM", || {
            Terrain::open_with(&self.dem, &options)
        })?;
        terrain
            .warnings()
            .iter()
            .for_each(|warning| printer.note(format!("warning: {warning}")));
        Ok(terrain)
    }
}

/// Declares a flag for each of a vehicle's settings, named as its key in a vehicle file is.
macro_rules! vehicle_settings {
    ($($(#[$help:meta])* $name:ident $value:literal,)*) => {
        #[derive(Args)]
        struct VehicleSettings {
            $($(#[$help])* #[arg(long, value_name = $value, allow_hyphen_values = true, help_heading = "Vehicle")] $name: Option<String>,)*
        }

        impl VehicleSettings {
            fn given(&self) -> impl Iterator<Item = (&str, &str)> {
                [$((stringify!($name), self.$name.as_deref())),*].into_iter().filter_map(|(key, value)| Some((key, value?)))
            }
        }
    };
}

vehicle_settings! {
    /// The steepest climb. For any limit, `none` lifts the preset's
    max_climb "ANGLE",
    /// The steepest descent
    max_descent "ANGLE",
    /// Land: the steepest ground across the direction of travel
    max_side_slope "ANGLE",
    /// Land: the steepest ground in any direction
    max_slope "ANGLE",
    /// Land: how far a road to be built may lie above or below the ground
    max_cut_fill "METRES",
    /// Air: the least height above the ground
    clearance "METRES",
    /// Air: the greatest height above the ground
    max_agl "METRES",
    /// Air: the greatest altitude
    ceiling "METRES",
    /// The distance kept from obstacles; in the air also the radius within which the clearance holds
    margin "METRES",
    /// The radius of the tightest turn
    turn_radius "METRES",
    /// The shortest leg, seen from above
    min_leg "METRES",
    /// What to minimise: distance, time or energy
    minimize "WHAT",
    /// The top speed
    speed "M/S",
    /// The mass
    mass "KG",
    /// The most power at the wheels, or what an aircraft or a walker uses on the level
    power "WATTS",
    /// Land: the rolling resistance, as a share of the weight
    rolling_resistance "SHARE",
    /// Air: the rate of climb
    climb_rate "M/S",
    /// Air: the rate of descent
    descent_rate "M/S",
}

#[derive(Args)]
pub(super) struct VehicleFlags {
    /// A .toml file, or a preset: land, tank, offroad, rover, hiker, truck, road, air, helicopter, multirotor, fixed-wing
    #[arg(long, required = true, help_heading = "Vehicle")]
    pub vehicle: Option<String>,
    #[command(flatten)]
    settings: VehicleSettings,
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

impl VehicleFlags {
    pub fn vehicle(&self) -> Result<Vehicle> {
        let name = self.vehicle.as_deref().unwrap_or("helicopter");
        let is_file =
            Path::new(name).extension().is_some() || name.contains(std::path::is_separator);
        let base = if is_file {
            Vehicle::open(name)
        } else {
            Vehicle::preset(name)
        }?;
        let vehicle = self
            .settings
            .given()
            .try_fold(base, |vehicle, (key, value)| {
                vehicle.with_setting(key, value)
            })?;
        vehicle.validate().map(|()| vehicle)
    }

    pub fn planner(&self, terrain: &Terrain) -> Result<Planner> {
        let vehicle = self.vehicle()?;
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
    let (zones, frame, mut meets_dem) = (Zone::read(path)?, terrain.frame(), false);
    for zone in &zones {
        let blame = |error: Error| error.for_setting(&format!("--avoid {}", path.display()));
        let [low, high] = zone.place(frame).map_err(blame)?.bounds;
        meets_dem |= low.coords <= frame.last() && high.coords.min() >= 0.0;
    }
    if !meets_dem {
        let problem = "every zone is outside the DEM. Check that longitude comes before latitude";
        Printer::new(false).note(format!("warning: {}: {problem}", path.display()));
    }
    Ok(zones)
}

#[derive(Args)]
pub(super) struct SearchFlags {
    /// Fix the grid's moves (4, 8, 16, 32 or 48); the raw land path is then that graph's exact optimum
    #[arg(long, value_name = "N", help_heading = "Search")]
    moves: Option<String>,
    /// Return the raw path as the route
    #[arg(long, help_heading = "Search")]
    no_smooth: bool,
    /// Weight the heuristic: 0 is Dijkstra, 1 is A*, more is faster but not exact, inf is greedy
    #[arg(
        long,
        value_name = "W",
        allow_hyphen_values = true,
        help_heading = "Search"
    )]
    weight: Option<f64>,
    /// Stop, with exit status 3, after expanding this many nodes
    #[arg(long, value_name = "N", help_heading = "Search")]
    max_expansions: Option<u64>,
    #[command(flatten)]
    pub memory: MemoryFlag,
}

impl SearchFlags {
    pub fn apply(&self, mut planner: Planner) -> Result<Planner> {
        planner = maybe(
            planner,
            self.moves.as_deref().map(str::parse::<Moves>).transpose()?,
            Planner::moves,
        );
        planner = maybe(
            planner,
            self.no_smooth.then_some(Smoothing::Off),
            Planner::smoothing,
        );
        planner = planner.max_memory_bytes(self.memory.bytes());
        planner = maybe(planner, self.weight, Planner::heuristic_weight);
        Ok(maybe(planner, self.max_expansions, Planner::max_expansions))
    }
}

#[derive(Args)]
pub(super) struct TripFlags {
    /// The start
    #[arg(
        long,
        value_name = "POINT",
        required = true,
        allow_hyphen_values = true
    )]
    pub from: Option<String>,
    /// The goal. If it is repeated, the route ends at the cheapest
    #[arg(
        long,
        value_name = "POINT",
        required = true,
        allow_hyphen_values = true
    )]
    pub to: Vec<String>,
    /// A place to pass on the way. May be repeated
    #[arg(long, value_name = "POINT", allow_hyphen_values = true)]
    via: Vec<String>,
    /// With a turn radius: the heading at the start, clockwise from north
    #[arg(long, value_name = "DEGREES", allow_hyphen_values = true)]
    from_heading: Option<f64>,
    /// With a turn radius: the heading at the goal
    #[arg(long, value_name = "DEGREES", allow_hyphen_values = true)]
    to_heading: Option<f64>,
}

pub(super) fn place(flag: &str, text: &str) -> Result<Place> {
    text.parse().map_err(|error: Error| error.for_setting(flag))
}

impl TripFlags {
    pub fn trip(&self) -> Result<Trip> {
        let (Some(from), [to, others @ ..]) = (&self.from, &self.to[..]) else {
            return Err(Error::setting("--from and --to", "a route needs both"));
        };
        let mut trip = Trip::new(place("--from", from)?, place("--to", to)?);
        trip = others
            .iter()
            .try_fold(trip, |trip, to| place("--to", to).map(|to| trip.or_to(to)))?;
        trip = self.via.iter().try_fold(trip, |trip, via| {
            place("--via", via).map(|via| trip.via(via))
        })?;
        trip = maybe(trip, self.from_heading, Trip::leaving_deg);
        Ok(maybe(trip, self.to_heading, Trip::arriving_deg))
    }
}
