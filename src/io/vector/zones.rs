//! From features to zones: what each shape closes, and between which heights.

use std::path::Path;
use std::sync::Arc;

use super::extent::Datums;
use super::feature::{Feature, Fence, Geometry, Part};
use super::found::Found;
use super::heights::{Heights, KnownHeights};
use super::locate::Distance;
use super::warnings::Warnings;
use crate::layers::level::{Datum, Extent, Level};
use crate::layers::{Shape, Zone};
use crate::message::{Message, message};
use crate::terrain::Location;

const HOW_TO_GIVE_HEIGHTS: &str =
    "Give floor and top with a unit and a datum, as '120 m AGL' or '4500 ft AMSL'";
const HOW_TO_LIMIT_AN_AREA: &str =
    "If it is one, give it as the top or the floor, as in \"top\": \"60 m AGL\". If not, remove it";
const FACILITY_MAP_NOTICE: &str = "it is read as an FAA facility map, so the route stays under its CEILING above the \
     ground. The map gives no permission: flight there still needs authorisation from the FAA, at any height";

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
    pub datums: Datums<'a>,
    pub warnings: &'a mut Warnings,
}

impl Zoner<'_> {
    pub fn zones(&mut self, found: &[Found]) -> Result<Vec<Zone>, Message> {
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
                return Err(message!(
                    "{} is an inclusion fence outside the DEM, so no route can keep it. Check both",
                    feature.title()
                ));
            }
            for part in &feature.parts {
                let zone = match self.zone(feature, part, *distance, is_open) {
                    Ok(zone) => zone,
                    Err(_) if *distance > Distance::Near => None,
                    Err(problem) => return Err(message!("{}: {}", feature.title(), problem)),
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
                return Err("has no open area over the DEM, so no route can keep within it. Check that longitude comes before latitude".into());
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

    fn warn(
        &mut self,
        distance: Distance,
        feature: &Feature<Location>,
        warning: impl Into<Message>,
    ) {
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
    ) -> Result<Option<Zone>, Message> {
        let shape = match &part.geometry {
            Geometry::Polygon(rings) => Shape::Polygon(rings.clone()),
            &Geometry::Circle { centre, radius_m } => Shape::Circle { centre, radius_m },
            Geometry::Line(line) if !is_open && line.len() > 1 => Shape::Barrier(line.clone()),
            Geometry::Line(line) if line.len() > 1 => {
                return Err(
                    "a line has no inside to keep within. Make it a polygon, or filter it out"
                        .into(),
                );
            }
            _ => {
                return Err(
                    "a point has no area. Give it a property radius_m, or filter it out".into(),
                );
            }
        };
        let of_properties =
            || Heights::of(feature.properties.iter().map(|(key, value)| (key, value)));
        let heights = part.heights.clone().unwrap_or_else(of_properties);
        let (extent, warnings) = match heights {
            _ if self.doubts == Doubts::Ignore => (Extent::EVERY_HEIGHT, Vec::new()),
            Heights::FacilityMap { ceiling_m: 0.0 } if is_open => return Ok(None),
            heights => self.extent(heights, is_open)?,
        };
        for warning in warnings {
            self.warn(distance, feature, warning);
        }
        if extent.is_upside_down() {
            return Err(message!(
                "the floor, {}, is not under the top, {}. Correct or remove one",
                extent.floor,
                extent.top
            ));
        }
        Ok(Some(Zone {
            extent,
            is_spanned: feature.has_spans(),
            is_water: super::osm_tags::is_water(feature),
            name: feature.name(),
            file: Some(self.file.clone()),
            ..Zone::of(shape)
        }))
    }

    /// The heights that a zone takes in, and what the user should know about them.
    fn extent(&self, heights: Heights, is_open: bool) -> Result<(Extent, Vec<Message>), Message> {
        if let Heights::Unclear(problem) = &heights {
            crate::io::text::require_intact(&problem.plain())?;
        }
        Ok(match heights {
            Heights::Known(KnownHeights {
                unread: Some(property),
                ..
            }) if is_open => {
                return Err(message!(
                    "{property} may be a limit of height, but is not read as one. {HOW_TO_LIMIT_AN_AREA}"
                ));
            }
            Heights::Unrecognised(problem) if is_open => {
                return Err(message!(
                    "{}, and may be a limit of height. {HOW_TO_LIMIT_AN_AREA}",
                    problem
                ));
            }
            Heights::Known(known) => (
                self.datums.extent(&known, is_open),
                self.datums.notices(&known, is_open),
            ),
            Heights::FacilityMap { ceiling_m } => {
                let mut extent = Extent::EVERY_HEIGHT;
                let ceiling = Level::new(ceiling_m, Datum::Ground);
                if is_open {
                    extent.top = ceiling;
                } else if ceiling_m > 0.0 {
                    extent.floor = ceiling;
                }
                (extent, vec![FACILITY_MAP_NOTICE.into()])
            }
            Heights::Unclear(problem) if is_open || self.doubts == Doubts::Refuse => {
                return Err(message!("{}. {HOW_TO_GIVE_HEIGHTS}", problem));
            }
            Heights::Unclear(problem) | Heights::Unrecognised(problem) => {
                let warning = message!(
                    "{}, so the zone is closed at every height. {HOW_TO_GIVE_HEIGHTS}",
                    problem
                );
                (Extent::EVERY_HEIGHT, vec![warning])
            }
        })
    }
}

/// ED-269 and ED-318 also publish areas that are only for information.
fn restricts_nothing(feature: &Feature<Location>) -> bool {
    ["type", "restriction"].iter().any(|key| {
        feature
            .text(key)
            .is_some_and(|text| text == "NO_RESTRICTION")
    })
}
