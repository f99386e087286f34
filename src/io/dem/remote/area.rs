//! A box of latitudes and longitudes.

use std::fmt;

use crate::error::{Error, Result};
use crate::message::Setting;
use crate::terrain::LatLon;

/// Along a meridian, near enough for a margin.
const METRES_PER_DEGREE: f64 = 111_200.0;
const TURN_DEG: f64 = 360.0;
const HALF_TURN_DEG: f64 = 180.0;
/// Nearer a pole, cells in degrees are too narrow to plan on.
const HIGHEST_LAT_DEG: f64 = 89.0;
/// A longer side most likely comes of a slip in a sign, and a search of it would download for hours.
const LONGEST_SIDE_M: f64 = 2_500_000.0;
/// The room that is left for detours is this fraction of the distance across the places, within these bounds.
const SURROUND_FRACTION: f64 = 0.5;
const LEAST_SURROUND_M: f64 = 10_000.0;
const MOST_SURROUND_M: f64 = 100_000.0;

/// A box of WGS84 latitudes and longitudes, up to 2,500 km a side and 89 degrees from the equator.
///
/// ```
/// use switchback::{Area, LatLon};
///
/// let area = Area::around(&[LatLon::new(46.2005, -122.242), LatLon::new(46.2005, -122.135)])?;
/// assert_eq!(area.to_string(), "latitude 46.111 to 46.290, longitude -122.372 to -122.005");
/// # Ok::<(), switchback::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Area {
    pub(super) south: f64,
    /// From -180 to 180.
    pub(super) west: f64,
    pub(super) north: f64,
    /// Never under `west`, so over 180 if it lies across that meridian.
    pub(super) east: f64,
}

impl Area {
    /// The box with these sides, in degrees. If `east` is under `west`, it lies across 180 degrees.
    pub fn new(south: f64, west: f64, north: f64, east: f64) -> Result<Self> {
        allow(LatLon::new(south, west))?;
        allow(LatLon::new(north, east))?;
        if south > north {
            let problem = format!("its south, {south}, is north of its north, {north}. Swap them");
            return Err(Error::setting(Setting::Area, problem));
        }
        let width_deg = if east < west {
            (east - west).rem_euclid(TURN_DEG)
        } else {
            east - west
        };
        Self::checked(south..north, west, width_deg)
    }

    /// The least box that holds these places.
    pub fn bounding(places: &[LatLon]) -> Result<Self> {
        let Some(first) = places.first() else {
            return Err(Error::setting(Setting::Area, "give at least one place"));
        };
        let mut lats = first.lat..first.lat;
        // Counted from the first place, so that 180 degrees is no different from any other meridian.
        let mut lons = 0.0_f64..0.0_f64;
        for &place in places {
            allow(place)?;
            let lon = wrapped(place.lon - first.lon);
            lats = lats.start.min(place.lat)..lats.end.max(place.lat);
            lons = lons.start.min(lon)..lons.end.max(lon);
        }
        Self::checked(lats, first.lon + lons.start, lons.end - lons.start)
    }

    /// The box round these places with room for detours: half the distance across them, but from 10 to 100 km.
    pub fn around(places: &[LatLon]) -> Result<Self> {
        let bounds = Self::bounding(places)?;
        let across_m = bounds.width_m().hypot(bounds.height_m());
        bounds.widened((SURROUND_FRACTION * across_m).clamp(LEAST_SURROUND_M, MOST_SURROUND_M))
    }

    /// The box that reaches so many metres further on each side.
    pub fn widened(self, surround_m: f64) -> Result<Self> {
        if !(0.0..f64::INFINITY).contains(&surround_m) {
            let problem = format!("{surround_m} is not allowed; give 0 or more");
            return Err(Error::setting(Setting::Surround, problem));
        }
        let lat_deg = surround_m / METRES_PER_DEGREE;
        let south = (self.south - lat_deg).max(-HIGHEST_LAT_DEG);
        let north = (self.north + lat_deg).min(HIGHEST_LAT_DEG);
        let poleward_deg = self.south.abs().max(self.north.abs());
        let lon_deg = lat_deg / poleward_deg.to_radians().cos();
        let width_deg = self.east - self.west + 2.0 * lon_deg;
        Self::checked(south..north, self.west - lon_deg, width_deg)
    }

    /// South, west, north and east, as [`Area::new`] takes them.
    pub fn sides_deg(&self) -> [f64; 4] {
        [self.south, self.west, self.north, wrapped(self.east)]
    }

    fn checked(lats: std::ops::Range<f64>, west: f64, width_deg: f64) -> Result<Self> {
        let west = wrapped(west);
        let area = Self {
            south: lats.start,
            west,
            north: lats.end,
            east: west + width_deg,
        };
        let (width_m, height_m) = (area.width_m(), area.height_m());
        if width_m.max(height_m) > LONGEST_SIDE_M || width_deg > HALF_TURN_DEG {
            let problem = format!(
                "it is {:.0} by {:.0} km, and the most is {:.0} km a side and 180 degrees. Check the signs of the places, or split the job",
                width_m / 1e3,
                height_m / 1e3,
                LONGEST_SIDE_M / 1e3,
            );
            return Err(Error::setting(Setting::Area, problem));
        }
        Ok(area)
    }

    /// Of the latitudes in it, the one nearest the equator.
    pub(super) fn widest_lat_deg(&self) -> f64 {
        0.0_f64.clamp(self.south, self.north)
    }

    fn width_m(&self) -> f64 {
        (self.east - self.west) * METRES_PER_DEGREE * self.widest_lat_deg().to_radians().cos()
    }

    fn height_m(&self) -> f64 {
        (self.north - self.south) * METRES_PER_DEGREE
    }
}

impl fmt::Display for Area {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [south, west, north, east] = self.sides_deg();
        write!(
            f,
            "latitude {south:.3} to {north:.3}, longitude {west:.3} to {east:.3}"
        )
    }
}

fn allow(LatLon { lat, lon }: LatLon) -> Result<()> {
    if lat.abs() <= HIGHEST_LAT_DEG && lon.abs() <= TURN_DEG {
        return Ok(());
    }
    let problem = format!(
        "{lat},{lon} is not a latitude within {HIGHEST_LAT_DEG} degrees and a longitude. Check that they are not swapped"
    );
    Err(Error::setting(Setting::Area, problem))
}

/// The same meridian, from -180 to 180.
fn wrapped(lon_deg: f64) -> f64 {
    if lon_deg.abs() <= HALF_TURN_DEG {
        return lon_deg;
    }
    lon_deg - TURN_DEG * (lon_deg / TURN_DEG).round()
}
