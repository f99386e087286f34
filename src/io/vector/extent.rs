//! From heights as a file gives them to a zone's floor and top, with every doubt settled on the safe side.
//!
//! A height may stand for a range of altitudes: it names no datum, or depends on the weather or on the geoid. A zone
//! to avoid takes in the whole range, and an area to keep within takes in none of it.

use nalgebra::{Point2, Vector2};

use super::heights::{Given, KnownHeights};
use super::wording::Reference;
use crate::layers::level::{Datum, Extent, FLIGHT_LEVEL_M, Level};
use crate::message::{Message, Setting, message};
use crate::terrain::{Frame, geoid_height_m};

/// The pressures at sea level over which a flight level holds, unless the user gives others.
pub(super) const USUAL_QNH_HPA: [f64; 2] = [950.0, 1050.0];
/// Pressures outside these are slips, or are in another unit.
pub(super) const POSSIBLE_QNH_HPA: [f64; 2] = [850.0, 1100.0];
/// The International Standard Atmosphere: its pressure at sea level, its temperature there over its lapse rate, and
/// the exponent that relates the two.
const STANDARD_HPA: f64 = 1013.25;
const STANDARD_SCALE_M: f64 = 288.15 / 0.0065;
const STANDARD_EXPONENT: f64 = 0.190_263;
/// The geoid is nowhere further than this from the ellipsoid.
const MOST_GEOID_M: f64 = 110.0;
/// The geoid is sampled at the corners of so many parts of the terrain each way.
const GEOID_PARTS: u32 = 8;

/// Which end of a range of altitudes is the safe one.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Safe {
    Lowest,
    Highest,
}

impl Safe {
    fn of(self, altitudes_m: impl IntoIterator<Item = f64>) -> Option<f64> {
        altitudes_m.into_iter().reduce(match self {
            Self::Lowest => f64::min,
            Self::Highest => f64::max,
        })
    }
}

/// What places the datums of a file's heights.
#[derive(Clone, Copy)]
pub(super) struct Datums<'a> {
    pub frame: Option<&'a Frame>,
    /// The lowest and the highest pressure at sea level, if the user gave them.
    pub qnh_hpa: Option<[f64; 2]>,
}

impl Datums<'_> {
    /// `is_open` is for an area to keep within.
    pub fn extent(self, known: &KnownHeights, is_open: bool) -> Extent {
        let [of_floor, of_top] = if is_open {
            [Safe::Highest, Safe::Lowest]
        } else {
            [Safe::Lowest, Safe::Highest]
        };
        Extent {
            floor: self
                .level(&known.floors, of_floor)
                .unwrap_or(known.extent.floor),
            top: self.level(&known.tops, of_top).unwrap_or(known.extent.top),
        }
    }

    /// What the user should know of how [`Self::extent`] read these heights.
    pub fn notices(self, known: &KnownHeights, is_open: bool) -> Vec<Message> {
        let all = || known.floors.iter().chain(&known.tops);
        let mut notices = Vec::new();
        if let Some(Given { key, .. }) = all().find(|given| given.reference.is_none()) {
            let reading = if is_open {
                "the area is open only where both readings are"
            } else {
                "the zone closes what either reading would"
            };
            notices.push(message!(
                "'{key}' may be above the ground or above sea level, so {reading}. Add AGL or AMSL to it"
            ));
        }
        if self.qnh_hpa.is_none() && all().any(|given| given.reference == Some(Reference::Pressure))
        {
            let [low_hpa, high_hpa] = USUAL_QNH_HPA;
            notices.push(message!("a flight level moves with the weather, so it is taken to lie anywhere from {:.0} m below its standard \
                 altitude to {:.0} m above, as it does between {low_hpa} and {high_hpa} hPa. \
                 Give the day's pressure with {} to narrow this", pressure_altitude_m(low_hpa), -pressure_altitude_m(high_hpa), Setting::Qnh));
        }
        notices
    }

    /// The level that is on the safe side of all these, whatever the ground. `None` if there is no such limit.
    fn level(self, all: &[Given], safe: Safe) -> Option<Level> {
        let above_sea_m = safe.of(all
            .iter()
            .filter_map(|given| self.altitudes_m(given))
            .flatten());
        let may_follow_ground =
            |given: &&Given| matches!(given.reference, None | Some(Reference::Ground));
        let above_ground_m = safe.of(all
            .iter()
            .filter(may_follow_ground)
            .map(|given| given.height_m));
        let level = match (above_sea_m, above_ground_m, all) {
            (Some(sea_m), None, [only]) if only.reference == Some(Reference::Pressure) => {
                let flight_level = only.height_m / FLIGHT_LEVEL_M;
                Level::new(sea_m, Datum::Pressure { flight_level })
            }
            (Some(sea_m), Some(ground_m), _) if sea_m.is_finite() => {
                let altitude_m = sea_m - ground_m;
                let datum = match safe {
                    Safe::Lowest => Datum::GroundAtMost { altitude_m },
                    Safe::Highest => Datum::GroundAtLeast { altitude_m },
                };
                Level::new(ground_m, datum)
            }
            // One of them says that there is no limit, which is either the safest reading or the least safe.
            (Some(sea_m), Some(ground_m), _) => {
                Level::new(safe.of([sea_m, ground_m])?, Datum::Ground)
            }
            (Some(sea_m), None, _) => Level::new(sea_m, Datum::Sea),
            (None, ground_m, _) => Level::new(ground_m?, Datum::Ground),
        };
        level.exists().then_some(level)
    }

    /// The ends of the range of altitudes above sea level that a height may mean.
    fn altitudes_m(self, given: &Given) -> Option<[f64; 2]> {
        let sea_level_m = match given.reference {
            Some(Reference::Ground) => return None,
            Some(Reference::Sea) | None => [0.0; 2],
            Some(Reference::Pressure) => self
                .qnh_hpa
                .unwrap_or(USUAL_QNH_HPA)
                .map(pressure_altitude_m),
            Some(Reference::Ellipsoid) => self
                .frame
                .and_then(geoid_range_m)
                .unwrap_or([-MOST_GEOID_M, MOST_GEOID_M]),
        };
        Some(sea_level_m.map(|sea_level_m| given.height_m - sea_level_m))
    }
}

/// The altitude at which the standard atmosphere has this pressure.
fn pressure_altitude_m(pressure_hpa: f64) -> f64 {
    STANDARD_SCALE_M * (1.0 - (pressure_hpa / STANDARD_HPA).powf(STANDARD_EXPONENT))
}

/// The least and the greatest height of sea level above the ellipsoid, over a terrain.
fn geoid_range_m(frame: &Frame) -> Option<[f64; 2]> {
    let mut range_m = [f64::INFINITY, f64::NEG_INFINITY];
    for down in 0..=GEOID_PARTS {
        for across in 0..=GEOID_PARTS {
            let fraction = Vector2::new(across, down).cast() / f64::from(GEOID_PARTS);
            let at = Point2::from(frame.last().component_mul(&fraction));
            let height_m = geoid_height_m(frame.to_lat_lon(frame.to_map(at.into()))?);
            range_m = [range_m[0].min(height_m), range_m[1].max(height_m)];
        }
    }
    Some(range_m)
}
