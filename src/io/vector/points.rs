//! A file's points, as named sites.

use super::feature::Geometry;
use super::gather::Gathered;
use crate::io::text::require_intact;
use crate::message::{Message, message};
use crate::terrain::Location;

/// Each point with its name, or else its number from 1. None is passed over, as a table would then lack its row.
pub(crate) fn points(gathered: &Gathered) -> Result<Vec<(String, Location)>, Message> {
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
            points.push((name.unwrap_or_else(|| (points.len() + 1).to_string()), at));
        }
    }
    Ok(points)
}
