//! The fences of QGroundControl and Mission Planner. All of them give latitude first.
//!
//! An aircraft must be inside every inclusion fence, which is ArduPilot's default, and outside every exclusion.

use nalgebra::Point2;
use serde_json::Value;

use super::feature::{Feature, Fence, Geometry};
use super::gather::Gatherer;
use super::geojson;
use super::locate::Coordinates;
use crate::number;

/// MAVLink's commands for the items of a fence.
const RETURN_POINT: u32 = 5000;
const INCLUSION_CORNER: u32 = 5001;
const EXCLUSION_CORNER: u32 = 5002;
const INCLUSION_CIRCLE: u32 = 5003;
const EXCLUSION_CIRCLE: u32 = 5004;

const NO_FENCE: &str = "holds no fence. Draw one on the ground station's fence page, and save that";

fn add(
    origin: String,
    fence: Option<Fence>,
    geometry: Geometry,
    gatherer: &mut Gatherer,
) -> Result<(), String> {
    let mut feature = Feature::new(origin);
    feature.fence = fence;
    feature.add(geometry);
    gatherer.add(feature)
}

fn kept(is_inclusion: bool) -> Option<Fence> {
    Some(if is_inclusion {
        Fence::KeepIn
    } else {
        Fence::KeepOut
    })
}

/// A `.plan` file, or the fence of one saved alone.
pub(super) fn read_plan(document: &Value, gatherer: &mut Gatherer) -> Result<(), String> {
    let fence = document.get("geoFence").unwrap_or(document);
    let outline = |corners: &Value| -> Result<Geometry, String> {
        let corners = geojson::places(corners)?;
        Ok(Geometry::Polygon(vec![
            corners.iter().map(|at| at.yx()).collect(),
        ]))
    };
    let members = |key: &str| fence.get(key).map_or(Ok(&[][..]), geojson::list);
    let mut shapes = Vec::new();
    for polygon in members("polygons")? {
        shapes.push((
            polygon["inclusion"].as_bool(),
            outline(&polygon["polygon"])?,
        ));
    }
    for circle in members("circles")? {
        let centre = geojson::place(&circle["circle"]["center"])?.yx();
        let radius_m = geojson::number(&circle["circle"]["radius"])?;
        shapes.push((
            circle["inclusion"].as_bool(),
            Geometry::Circle { centre, radius_m },
        ));
    }
    // The first version of the format had one polygon, to keep inside.
    if !members("polygon")?.is_empty() {
        shapes.push((Some(true), outline(&fence["polygon"])?));
    }
    if shapes.is_empty() {
        return Err(NO_FENCE.to_owned());
    }
    for (index, (is_inclusion, geometry)) in shapes.into_iter().enumerate() {
        let origin = format!("fence {}", index + 1);
        let is_inclusion = is_inclusion.ok_or_else(|| {
            format!("{origin} does not say whether it is an inclusion. Save it again")
        })?;
        add(origin, kept(is_inclusion), geometry, gatherer)?;
    }
    Ok(())
}

/// A line of a waypoint file.
struct Item {
    line: usize,
    command: u32,
    /// A polygon's count of corners, or a circle's radius.
    first_parameter: f64,
    at: Point2<f64>,
}

/// Each line that is not empty or a comment, by its number, as numbers.
fn rows(text: &str) -> impl Iterator<Item = (usize, Option<Vec<f64>>)> {
    let lines = (1..).zip(text.lines().map(str::trim));
    let lines = lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
    lines.map(|(line_number, line)| {
        let has_spaces = line.contains(char::is_whitespace);
        let words =
            line.split(|letter: char| letter.is_whitespace() || letter == ',' && !has_spaces);
        let numbers = words
            .filter(|word| !word.is_empty())
            .map(|word| number::plain(word.trim_end_matches(',')));
        (line_number, numbers.collect())
    })
}

/// Mission Planner's fence in the `QGC WPL` format.
pub(super) fn read_waypoints(text: &str, gatherer: &mut Gatherer) -> Result<(), String> {
    gatherer.expect(Coordinates::Degrees)?;
    let mut items = Vec::new();
    for (line, numbers) in rows(text).skip(1) {
        let Some(&[_, _, _, command, first_parameter, _, _, _, lat, lon, _, _]) =
            numbers.as_deref()
        else {
            return Err(format!(
                "line {line} is not the 12 numbers of an item. Save the fence again"
            ));
        };
        let at = Point2::new(lon, lat);
        items.push(Item {
            line,
            command: command as u32,
            first_parameter,
            at,
        });
    }
    // Others, such as the home position, close nothing.
    items.retain(|item| (RETURN_POINT + 1..=EXCLUSION_CIRCLE).contains(&item.command));
    if items.is_empty() {
        return Err(NO_FENCE.to_owned());
    }
    let mut rest = &items[..];
    while let Some(first) = rest.first() {
        let origin = format!("line {}", first.line);
        let is_polygon = matches!(first.command, INCLUSION_CORNER | EXCLUSION_CORNER);
        let count = if is_polygon {
            (first.first_parameter as usize).max(1)
        } else {
            1
        };
        let is_alike = |item: &Item| {
            item.command == first.command && item.first_parameter == first.first_parameter
        };
        let Some(own) = rest.get(..count).filter(|own| own.iter().all(is_alike)) else {
            return Err(format!(
                "{origin}: a polygon has fewer than the {count} corners that it states. Save the fence again"
            ));
        };
        let geometry = if is_polygon {
            Geometry::Polygon(vec![own.iter().map(|item| item.at).collect()])
        } else {
            Geometry::Circle {
                centre: first.at,
                radius_m: first.first_parameter,
            }
        };
        add(
            origin,
            kept(matches!(first.command, INCLUSION_CORNER | INCLUSION_CIRCLE)),
            geometry,
            gatherer,
        )?;
        rest = &rest[count..];
    }
    Ok(())
}

/// A corner to a line: Mission Planner's `.poly`, or its older `.fen`, which starts with a return point.
pub(super) fn read_corners(
    text: &str,
    is_fence: bool,
    gatherer: &mut Gatherer,
) -> Result<(), String> {
    gatherer.expect(Coordinates::Degrees)?;
    let mut corners = Vec::new();
    for (line, numbers) in rows(text).skip(usize::from(is_fence)) {
        let Some(&[lat, lon]) = numbers.as_deref() else {
            return Err(format!(
                "line {line} is not a latitude and a longitude, as Mission Planner writes them. Correct it"
            ));
        };
        corners.push(Point2::new(lon, lat));
    }
    if corners.is_empty() {
        return Err(NO_FENCE.to_owned());
    }
    let fence = is_fence.then_some(Fence::KeepIn);
    add(
        "the polygon".to_owned(),
        fence,
        Geometry::Polygon(vec![corners]),
        gatherer,
    )
}
