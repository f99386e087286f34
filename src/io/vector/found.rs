//! What a file of shapes is read for, and one feature that was found in it.

use super::feature::Feature;
use super::locate::Distance;
use crate::terrain::Location;

/// What a file is read for. Where it can be read in two ways, this tells which is safe.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Avoid,
    KeepWithin,
    Roads,
    /// Destinations and sites.
    Places,
    /// Every line and point is kept, corner for corner, however far from the terrain.
    Route,
}

/// A sound feature, in places that the terrain knows.
pub(crate) struct Found {
    pub feature: Feature<Location>,
    pub distance: Distance,
}
