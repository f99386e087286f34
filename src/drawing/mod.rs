//! What a program needs to draw routes and their ground as the pictures and the viewer do: colours, scales, and the
//! things that a planner keeps away from.
//!
//! A `Point2` here is a column and a row of the terrain, and a `Point3` has an altitude in metres as well.

mod overlays;
mod straight;
mod zones;

pub use overlays::{Crossing, Hindrance, Lookout, Overlays, has_slow_ground, lookouts};
pub use straight::Straight;
pub use zones::{Block, Passed, ZoneFigure, ZoneLevel, zones_passed};

pub use crate::geometry::clipped;
pub use crate::layers::{Cover, FigureKind};
pub use crate::picture::palette::*;
pub use crate::picture::report::fence_outline;
pub use crate::picture::scale::{length, round_step, span, ticks};
pub use crate::terrain::Lattice;
pub use crate::units::{duration, energy};
