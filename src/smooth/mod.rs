//! Makes a path shorter and simpler without breaking a limit. Nothing here searches: a path stays
//! on its side of every obstacle that it cannot see past.
//!
//! | Path | Method | Files |
//! | --- | --- | --- |
//! | Straight legs | Shortcuts, then waypoints moved by dynamic programming | `straight`, `shortcut`, `refine`, `variants`, `chain`, `joiner` |
//! | Arcs and straights | Turning circles moved by local search | `bends`, `bend_moves`, `curved` |
//! | A road that minimises earthwork | The same, with its profile fitted at every step | `grader`, `road_moves` |

mod bend_moves;
mod bends;
mod chain;
mod curved;
mod grader;
mod joiner;
mod refine;
mod road_moves;
mod shortcut;
mod straight;
mod variants;

pub(crate) use bends::Bends;
pub(crate) use curved::{Curver, without_idle_points};
pub(crate) use grader::Grader;
pub(crate) use joiner::Joiner;
pub(crate) use straight::Smoother;
pub use straight::Smoothing;
