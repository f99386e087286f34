//! What earthwork adds to the cost of a road that minimises it.
//!
//! Searches count in metres of road, so a volume is divided by the price of a metre.

use crate::vehicle::{CrossSection, Objective, Spec, Vehicle};

/// A road whose line and profile have been fitted to the ground still lies about so far from it...
const TYPICAL_DEPTH_M: f64 = 0.3;
/// ...and so much further for each unit of the ground's grade.
const TYPICAL_DEPTH_M_A_GRADE: f64 = 2.0;

#[derive(Debug, Clone, Copy)]
pub(crate) struct EarthPrice {
    pub section: CrossSection,
    /// The cubic metres that a metre of road is worth.
    pub m3_a_metre: f64,
}

impl EarthPrice {
    /// `None` unless earthwork is what it minimises.
    pub fn of(vehicle: &Vehicle) -> Option<Self> {
        let section = CrossSection::of(vehicle)?;
        (vehicle.objective() == Objective::Earthwork).then(|| Self {
            section,
            m3_a_metre: vehicle.spec(Spec::LengthPrice),
        })
    }

    /// What the earth of a metre of road costs, `depth_m` under ground of this grade across it.
    #[inline]
    pub fn per_m(&self, depth_m: f64, side_grade: f64) -> f64 {
        self.section.area_m2(depth_m, side_grade) / self.m3_a_metre
    }

    /// How many times its length a well laid road costs along a hillside of this grade.
    #[inline]
    pub fn typical_factor(&self, grade: f64) -> f64 {
        let off_m = TYPICAL_DEPTH_M + TYPICAL_DEPTH_M_A_GRADE * grade;
        1.0 + self.per_m(self.section.best_depth_m(grade) + off_m, grade)
    }
}
