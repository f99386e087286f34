//! A road that exists, for a land vehicle to follow.

use crate::terrain::Location;

/// A road's centre line. A land vehicle may follow it either way, and join or leave it anywhere.
///
/// On it the limits of slope, turn radius and least leg do not apply, since a DEM does not resolve a road. It bridges
/// barriers and closed land cover, and never opens a polygon or a mask.
#[derive(Debug, Clone, PartialEq)]
pub struct Road {
    pub(crate) line: Vec<Location>,
    pub(crate) speed_m_s: Option<f64>,
    pub(crate) name: Option<String>,
}

impl Road {
    /// A road through these places, which need not lie within the DEM.
    pub fn new(line: impl IntoIterator<Item = impl Into<Location>>) -> Self {
        Self {
            line: line.into_iter().map(Into::into).collect(),
            speed_m_s: None,
            name: None,
        }
    }

    /// The speed on it. See [`Planner::road_speed_m_s`](crate::Planner::road_speed_m_s) for a road that has none.
    #[must_use]
    pub fn speed_m_s(mut self, speed_m_s: f64) -> Self {
        self.speed_m_s = Some(speed_m_s);
        self
    }

    /// Gives it a name, for pictures.
    #[must_use]
    pub fn named(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }
}
