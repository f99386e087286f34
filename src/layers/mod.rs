//! What lies on the map around a DEM: zones, barriers, roads and land cover, from files to indexed shapes.
#![allow(dead_code, unused_imports)]

mod capsule;
mod enclosure;
mod globe;
mod level;
mod outlines;
mod place;
mod placed;
mod quadtree;
mod relief;
mod vicinity;
mod zone;
mod zone_set;

pub(crate) use capsule::{within_capsule, within_disc};
pub(crate) use placed::{Figure, FigureKind};
pub use zone::Zone;
pub(crate) use zone_set::{ZoneSet, ZoneSpan};
