//! From features to zones: what each shape closes, and between which heights.

use std::path::Path;
use std::sync::Arc;

use nalgebra::{Point2, Vector2};

use super::feature::{Feature, Fence, Geometry, Part};
use super::gather::Found;
use super::heights::{Heights, KnownHeights};
use super::locate::Distance;
use super::warnings::Warnings;
use crate::layers::level::{Datum, Extent, Level};
use crate::layers::zone::{Shape, Zone};
use crate::terrain::{Frame, Location, geoid_height_m};

/// The geoid is nowhere further than this from the ellipsoid.
const MOST_GEOID_M: f64 = 110.0;
/// The geoid is sampled at the corners of so many parts of the terrain each way.
const GEOID_PARTS: u32 = 8;
const HOW_TO_GIVE_HEIGHTS: &str =
    "Give floor and top with a unit and a datum, as '120 m AGL' or '4500 ft AMSL'";

/// What a file's areas are for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Use {
    Avoid,
    KeepWithin,
}

/// What becomes of heights that are not understood.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Doubts {
    /// The zone is closed at every height, with a warning.
    Close,
    /// There is nobody to warn.
    Refuse,
    /// All heights are ignored, as the vehicle stays on the ground.
    Ignore,
}

pub(super) struct Zoner<'a> {
    pub file: Arc<Path>,
    pub purpose: Use,
    pub doubts: Doubts,
    pub frame: Option<&'a Frame>,
    pub warnings: &'a mut Warnings,
}

impl Zoner<'_> {
    pub fn zones(&mut self, found: &[Found]) -> Result<Vec<Zone>, String> {
        let mut zones = Vec::new();
        let mut areas = Vec::new();
        let mut has_area_over_dem = false;
        for Found { feature, distance } in found {
            let is_open = feature
                .fence
                .map_or(self.purpose == Use::KeepWithin, |fence| {
                    fence == Fence::KeepIn
                });
            if !is_open && restricts_nothing(feature) {
                self.warn(
                    *distance,
                    feature,
                    "it is marked NO_RESTRICTION, and is left open".to_owned(),
                );
                continue;
            }
            if feature.fence == Some(Fence::KeepIn) && *distance != Distance::Over {
                return Err(format!(
                    "{} is an inclusion fence outside the DEM, so no route can keep it. Check both",
                    feature.title()
                ));
            }
            for part in &feature.parts {
                let zone = match self.zone(feature, part, *distance, is_open) {
                    Ok(zone) => zone,
                    Err(_) if *distance > Distance::Near => None,
                    Err(problem) => return Err(format!("{}: {problem}", feature.title())),
                };
                match (zone, feature.fence) {
                    (None, _) => {}
                    (Some(zone), Some(Fence::KeepIn)) => zones.push(self.outside(vec![zone])),
                    (Some(zone), _) if is_open => {
                        has_area_over_dem |= *distance == Distance::Over;
                        areas.push(zone);
                    }
                    (Some(zone), _) => zones.push(zone),
                }
            }
        }
        let is_fence = found.iter().any(|found| found.feature.fence.is_some());
        if self.purpose == Use::KeepWithin && !is_fence {
            if !has_area_over_dem {
                return Err("has no open area over the DEM, so no route can keep within it. Check that longitude comes before latitude".to_owned());
            }
            zones.push(self.outside(areas));
        }
        Ok(zones)
    }

    fn outside(&self, areas: Vec<Zone>) -> Zone {
        let file = Some(self.file.clone());
        Zone {
            file,
            ..Zone::outside(areas)
        }
    }

    fn warn(&mut self, distance: Distance, feature: &Feature<Location>, warning: String) {
        if distance <= Distance::Near {
            self.warnings.add(feature, warning);
        }
    }

    fn zone(
        &mut self,
        feature: &Feature<Location>,
        part: &Part<Location>,
        distance: Distance,
        is_open: bool,
    ) -> Result<Option<Zone>, String> {
        let shape = match &part.geometry {
            Geometry::Polygon(rings) => Shape::Polygon(rings.clone()),
            &Geometry::Circle { centre, radius_m } => Shape::Circle { centre, radius_m },
            Geometry::Line(line) if !is_open && line.len() > 1 => Shape::Barrier(line.clone()),
            Geometry::Line(line) if line.len() > 1 => {
                return Err(
                    "a line has no inside to keep within. Make it a polygon, or filter it out"
                        .to_owned(),
                );
            }
            _ => {
                return Err(
                    "a point has no area. Give it a property radius_m, or filter it out".to_owned(),
                );
            }
        };
        let of_properties =
            || Heights::of(feature.properties.iter().map(|(key, value)| (key, value)));
        let heights = part.heights.clone().unwrap_or_else(of_properties);
        let (extent, warning) = match heights {
            _ if self.doubts == Doubts::Ignore => (Extent::EVERY_HEIGHT, None),
            Heights::AllowedBelow { height_m: 0.0 } if is_open => return Ok(None),
            heights => self.extent(heights, is_open)?,
        };
        if let Some(warning) = warning {
            self.warn(distance, feature, warning);
        }
        if extent.is_upside_down() {
            return Err(format!(
                "the floor, {}, is not under the top, {}. Correct or remove one",
                extent.floor, extent.top
            ));
        }
        Ok(Some(Zone {
            extent,
            name: feature.name(),
            file: Some(self.file.clone()),
            ..Zone::of(shape)
        }))
    }

    /// The heights that a zone takes in, and what the user should know about them.
    fn extent(&self, heights: Heights, is_open: bool) -> Result<(Extent, Option<String>), String> {
        let mut extent = Extent::EVERY_HEIGHT;
        let warning = match heights {
            Heights::Known(known) => return Ok(known_extent(known, is_open, self.frame)),
            Heights::AllowedBelow { height_m } => {
                let ceiling = Level::new(height_m, Datum::Ground);
                if is_open {
                    extent.top = ceiling;
                } else if height_m > 0.0 {
                    extent.floor = ceiling;
                }
                "it is read as an FAA facility map: open up to its CEILING above the ground, and closed above".to_owned()
            }
            Heights::Unclear(problem) if is_open || self.doubts == Doubts::Refuse => {
                return Err(format!("{problem}. {HOW_TO_GIVE_HEIGHTS}"));
            }
            Heights::Unclear(problem) | Heights::Unrecognised(problem) => {
                let state = if is_open { "open" } else { "closed" };
                format!("{problem}, so the zone is {state} at every height. {HOW_TO_GIVE_HEIGHTS}")
            }
        };
        Ok((extent, Some(warning)))
    }
}

fn known_extent(
    known: KnownHeights,
    is_open: bool,
    frame: Option<&Frame>,
) -> (Extent, Option<String>) {
    let KnownHeights {
        mut extent,
        is_on_ellipsoid,
        assumed,
    } = known;
    if is_on_ellipsoid.contains(&true) {
        let [lowest_m, highest_m] = frame
            .and_then(geoid_range_m)
            .unwrap_or([-MOST_GEOID_M, MOST_GEOID_M]);
        // Each limit moves by whichever end of the range closes more.
        let shifts_m = if is_open {
            [lowest_m, highest_m]
        } else {
            [highest_m, lowest_m]
        };
        extent.floor.height_m -= if is_on_ellipsoid[0] { shifts_m[0] } else { 0.0 };
        extent.top.height_m -= if is_on_ellipsoid[1] { shifts_m[1] } else { 0.0 };
    }
    let has_flight_level = [extent.floor, extent.top]
        .iter()
        .any(|level| level.datum == Datum::Pressure);
    let warning = match assumed {
        Some(key) => Some(format!("'{key}' names no datum, and is taken as above sea level. If it is not, add AGL to it")),
        None => has_flight_level.then(|| {
            "a flight level is taken at standard pressure, and lies about 80 m lower for each 10 hPa under 1013. \
             Allow for the weather with --vertical-buffer"
                .to_owned()
        }),
    };
    (extent, warning)
}

/// The least and the greatest height of sea level above the ellipsoid, over a terrain.
fn geoid_range_m(frame: &Frame) -> Option<[f64; 2]> {
    let mut range_m = [f64::INFINITY, f64::NEG_INFINITY];
    for down in 0..=GEOID_PARTS {
        for across in 0..=GEOID_PARTS {
            let share = Vector2::new(across, down).cast() / f64::from(GEOID_PARTS);
            let at = Point2::from(frame.last().component_mul(&share));
            let height_m = geoid_height_m(frame.to_lat_lon(frame.to_map(at.into()))?);
            range_m = [range_m[0].min(height_m), range_m[1].max(height_m)];
        }
    }
    Some(range_m)
}

/// ED-269 and ED-318 also publish areas that are only for information.
fn restricts_nothing(feature: &Feature<Location>) -> bool {
    ["type", "restriction"].iter().any(|key| {
        feature
            .text(key)
            .is_some_and(|text| text == "NO_RESTRICTION")
    })
}
