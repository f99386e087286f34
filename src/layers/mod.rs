//! What lies on the map around a DEM: zones, barriers, roads and land cover, from files to indexed shapes.

mod capsule;
mod zone;

pub(crate) use zone::PlacedZone;
pub use zone::Zone;
