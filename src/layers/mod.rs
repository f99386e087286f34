//! What lies on the map around a DEM: zones, barriers, roads and land cover, as indexed shapes.

mod capsule;
mod classes;
mod destination;
mod enclosure;
pub(crate) mod globe;
mod land_cover;
pub(crate) mod level;
mod network;
mod outlines;
mod place;
mod placed;
mod quadtree;
mod relief;
mod road;
mod road_set;
mod sight;
pub(crate) mod vicinity;
mod zone;
mod zone_set;

pub(crate) use capsule::{within_capsule, within_disc};
pub use classes::Classes;
pub(crate) use classes::HIGHEST_CLASS;
pub(crate) use destination::Border;
pub use destination::Destination;
pub use land_cover::LandCover;
pub(crate) use network::Network;
pub(crate) use placed::Figure;
pub use placed::FigureKind;
pub use road::Road;
pub(crate) use road_set::{LegPart, ON_ROAD_M, RoadSet};
pub(crate) use sight::{SEEN_HEIGHT_M, Sight, Stay};
pub(crate) use zone::Shape;
pub use zone::Zone;
pub use zone_set::Cover;
pub(crate) use zone_set::{ZoneSet, ZoneSpan};
