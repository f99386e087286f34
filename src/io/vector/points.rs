//! A file's points, as named sites.

use super::feature::Geometry;
use super::gather::Gathered;
use super::values::{letters, text_of};
use crate::io::text::{require_intact, truth};
use crate::message::{Message, message};
use crate::planner::Place;
use crate::terrain::Location;
use crate::units;

/// A row of a table of sites, or a point of a layer.
pub(crate) struct ListedSite {
    pub name: String,
    pub at: Location,
    /// The name and the text of each field.
    pub fields: Vec<(String, String)>,
}

impl ListedSite {
    /// As a via point, with any height above the ground, hold and photo that its fields give.
    pub fn to_via(&self) -> Result<Place, Message> {
        let mut place = Place::new(self.at);
        for (key, text) in self
            .fields
            .iter()
            .filter(|(_, text)| !text.trim().is_empty())
        {
            let number = text.replace(',', ".");
            let (read, wanted) = match &*letters(key) {
                "agl" | "aglm" => (
                    units::length_m(text).map(|it| place.above_ground_m(it)),
                    "a height such as 40 or 130ft",
                ),
                "hold" | "holds" => (
                    units::duration_s(&number).map(|it| place.holding_s(it)),
                    "seconds, such as 5",
                ),
                "photo" => (
                    truth(text).map(|is_taken| {
                        if is_taken {
                            place.taking_photo()
                        } else {
                            place
                        }
                    }),
                    "yes or no",
                ),
                _ => continue,
            };
            let name = &self.name;
            place = read.ok_or_else(|| {
                message!("the {key} of '{name:.60}' is '{text:.40}'; give {wanted}")
            })?;
        }
        Ok(place)
    }
}

/// Each point with its name, or else its number from 1. None is passed over, as a table would then lack its row.
pub(crate) fn points(gathered: &Gathered) -> Result<Vec<ListedSite>, Message> {
    if gathered.passed_over > 0 {
        return Err(message!(
            "{} of its features are far from the DEM. Remove them, and check that longitude comes before latitude",
            gathered.passed_over
        ));
    }
    let mut points = Vec::new();
    for feature in gathered.found.iter().map(|found| &found.feature) {
        for part in &feature.parts {
            let (Geometry::Point(at) | Geometry::Circle { centre: at, .. }) = part.geometry else {
                return Err(message!(
                    "{} is a line or a polygon, and sites are points. Pick the points with FILE::LAYER or FILE::KEY=VALUE",
                    feature.title()
                ));
            };
            let name = feature.name().or_else(|| feature.text("id"));
            require_intact(name.as_deref().unwrap_or_default())?;
            let fields = feature
                .properties
                .iter()
                .filter_map(|(key, value)| Some((key.clone(), text_of(value)?)));
            points.push(ListedSite {
                name: name.unwrap_or_else(|| (points.len() + 1).to_string()),
                at,
                fields: fields.collect(),
            });
        }
    }
    Ok(points)
}
