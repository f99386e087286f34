//! Isochrones, catchments and corridors as JSON for the host.

use serde_json::{Value, json};

use crate::cli::flags::spread;
use crate::error::Result;
use crate::export::regions::in_wgs84;
use crate::planner::{Reach, Region};
use crate::terrain::{Frame, MapPoint};

/// The host's name for the costs of isochrones.
const COSTS: &str = "costs";

/// Its `polygons` in the DEM's coordinates, the same in `degrees` if the DEM has a known CRS, and its `area_m2`.
pub(super) fn describe(frame: &Frame, region: &Region) -> Value {
    let ring = |ring: &Vec<MapPoint>| Value::from_iter(ring.iter().map(|at| json!([at.x, at.y])));
    let polygons = region.polygons().iter();
    json!({
        "polygons": Value::from_iter(polygons.map(|rings| Value::from_iter(rings.iter().map(ring)))),
        "degrees": in_wgs84(frame, region),
        "area_m2": region.area_m2(),
    })
}

/// The costs that are typed, or else round steps.
pub(super) fn levels(reach: &Reach, typed: Option<&[String]>) -> Result<Vec<f64>> {
    let Some(typed) = typed else {
        return Ok(reach.default_levels());
    };
    let level = |text: &String| spread::level(COSTS, text, reach.cost_kind(), reach.max_cost());
    typed.iter().map(level).collect()
}

/// Each also has its `cost`, and that in words as its `name`.
pub(super) fn isochrones(reach: &Reach, levels: &[f64]) -> Result<Value> {
    let isochrone = |(region, &cost): (&Region, &f64)| {
        let mut facts = describe(reach.terrain().frame(), region);
        facts["cost"] = cost.into();
        facts["name"] = reach.cost_kind().show(cost).into();
        facts
    };
    let regions = reach.isochrones(levels)?;
    Ok(regions.iter().zip(levels).map(isochrone).collect())
}

/// One for each site.
pub(super) fn catchments(reach: &Reach) -> Result<Value> {
    let catchment = |region: &Region| describe(reach.terrain().frame(), region);
    Ok(reach.catchments()?.iter().map(catchment).collect())
}
