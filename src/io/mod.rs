//! Bytes to values and back. Every file format is read and written here.
//!
//! | Module | Holds |
//! | --- | --- |
//! | `dem` | Rasters: elevation, masks, cost factors and imagery, from disk, memory or a web server |
//! | `vector` | Shapes: zones, roads, destinations and sites |
//! | `export` | Routes, missions and the results of analyses |
//! | `classes`, `land_cover`, `vehicle`, `camera` | Tables of classes, rasters of land cover, and the files of vehicles and cameras |
//! | `input_file`, `output` | A file to read, and files that are written whole or not at all |
//! | `text`, `number`, `table`, `xml`, `archive` | What several formats have in common |
//! | `foreign` | Names the format of a file that is not what was expected |

pub(crate) mod archive;
mod camera;
mod classes;
pub(crate) mod dem;
pub(crate) mod export;
pub(crate) mod foreign;
pub(crate) mod input_file;
mod land_cover;
pub(crate) mod number;
pub(crate) mod output;
pub(crate) mod table;
pub(crate) mod text;
pub(crate) mod vector;
pub(crate) mod vehicle;
pub(crate) mod xml;
