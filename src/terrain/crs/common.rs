//! The CRSs of most DEMs, built directly: the first use of the EPSG registry takes milliseconds.

use proj_core::datum::{ETRS89, NAD27, NAD83, WGS84};
use proj_core::{CrsDef, GeographicCrsDef, LinearUnit, ProjectedCrsDef, ProjectionMethod};

pub(super) fn definition(code: u32) -> Option<CrsDef> {
    let utm = |false_northing| ProjectionMethod::TransverseMercator {
        lon0: f64::from(code % 100) * 6.0 - 183.0,
        lat0: 0.0,
        k0: 0.9996,
        false_easting: 500_000.0,
        false_northing,
    };
    let (base, datum, method) = match code {
        4326 => return Some(CrsDef::Geographic(GeographicCrsDef::new(code, WGS84, ""))),
        4269 => return Some(CrsDef::Geographic(GeographicCrsDef::new(code, NAD83, ""))),
        3857 => (4326, WGS84, ProjectionMethod::WebMercator),
        32601..=32660 => (4326, WGS84, utm(0.0)),
        32701..=32760 => (4326, WGS84, utm(10_000_000.0)),
        26901..=26923 => (4269, NAD83, utm(0.0)),
        26701..=26722 => (4267, NAD27, utm(0.0)),
        25828..=25837 => (4258, ETRS89, utm(0.0)),
        _ => return None,
    };
    let map = ProjectedCrsDef::new_with_base_geographic_crs(
        code,
        base,
        datum,
        method,
        LinearUnit::metre(),
        "",
    );
    Some(CrsDef::Projected(map))
}
