//! Makes a path shorter and simpler without breaking a limit. Nothing here searches: a path stays
//! on its side of every obstacle that it cannot see past.
//!
//! | Path | Method | Files |
//! | --- | --- | --- |
//! | Straight legs | Shortcuts, then waypoints moved by dynamic programming | `straight`, `shortcut`, `refine`, `variants`, `chain`, `table`, `ranking`, `connector` |
//! | Arcs and straights | Turning circles moved by local search | `bends`, `bend_moves`, `arc_optimizer` |

mod arc_optimizer;
mod bend_moves;
mod bends;
mod chain;
mod connector;
mod ranking;
mod refine;
mod shortcut;
mod straight;
mod table;
mod variants;

pub(crate) use arc_optimizer::{ArcOptimizer, without_idle_points};
pub(crate) use bends::ArcTrack;
pub(crate) use connector::Connector;
pub(crate) use straight::Smoother;
pub use straight::Smoothing;
