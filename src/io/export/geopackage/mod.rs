//! A GeoPackage in place of GeoJSON, for an output whose name asks for one.

#[cfg(feature = "geopackage")]
mod database;

use std::path::Path;

use crate::error::{Error, Result};

/// The same features as a GeoPackage if the name ends in `.gpkg`, and else the bytes as they are.
pub(super) fn as_named(path: &Path, geojson: Vec<u8>) -> Result<Vec<u8>> {
    if !path
        .extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("gpkg"))
    {
        return Ok(geojson);
    }
    #[cfg(feature = "geopackage")]
    let made = database::of(&geojson).map_err(|cause| format!("could not be made: {cause}"));
    #[cfg(not(feature = "geopackage"))]
    let made = Err(
        "is a GeoPackage, and this program was built without the Cargo feature `geopackage`. Turn that on, or write a .geojson",
    );
    made.map_err(|problem| Error::file(path, problem))
}
