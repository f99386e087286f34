//! The fences of QGroundControl, Mission Planner and MAVProxy. All of them give latitude first.
//!
//! An aircraft must be inside every inclusion fence, which is ArduPilot's default, and outside every exclusion.

use std::ops::RangeInclusive;

use nalgebra::Point2;
use serde_json::Value;

use super::feature::{Feature, Fence, Geometry};
use super::gather::Gatherer;
use super::geojson;
use super::locate::Coordinates;
use super::waypoints::{self, Row};
use crate::message::{Message, message};
use crate::terrain::LatLon;

/// MAVLink's commands for the items of a fence. 5000 is its return point, and 5100 a rally point.
const FENCE_COMMANDS: RangeInclusive<u16> = 5001..=5099;
const INCLUSION_CORNER: u16 = 5001;
const EXCLUSION_CORNER: u16 = 5002;
const INCLUSION_CIRCLE: u16 = 5003;
const EXCLUSION_CIRCLE: u16 = 5004;
const HOME_CIRCLE: u16 = 5005;

const NO_FENCE: &str = "holds no fence. Draw one on the ground station's fence page, and save that";

/// One area of a fence.
pub(crate) struct FenceArea {
    pub is_inclusion: bool,
    pub outline: FenceOutline,
}

pub(crate) enum FenceOutline {
    Polygon(Vec<LatLon>),
    /// One with no centre is round home, wherever the vehicle takes off.
    Circle {
        centre: Option<LatLon>,
        radius_m: f64,
    },
}

/// Each area of a `.plan`'s `geoFence`, or what is wrong with it.
pub(crate) fn areas_of_plan(geo_fence: &Value) -> Vec<Result<FenceArea, Message>> {
    let lat_lon = |pair: &Value| geojson::position(pair).map(|at| LatLon::new(at.x, at.y));
    let polygon = |corners: &Value| -> Result<FenceOutline, Message> {
        let corners = geojson::list(corners)?;
        if corners.len() < 3 {
            return Err(message!(
                "it has {} corners; it needs 3 or more",
                corners.len()
            ));
        }
        let corners = corners.iter().map(lat_lon).collect::<Result<_, _>>()?;
        Ok(FenceOutline::Polygon(corners))
    };
    let outline = |list: &str, entry: &Value| -> Result<FenceOutline, Message> {
        if list == "polygons" {
            return polygon(&entry["polygon"]);
        }
        let is_fixed = entry["homeCentered"] != true;
        Ok(FenceOutline::Circle {
            centre: is_fixed
                .then(|| lat_lon(&entry["circle"]["center"]))
                .transpose()?,
            radius_m: geojson::number(&entry["circle"]["radius"])?,
        })
    };
    let mut areas = Vec::new();
    for list in ["polygons", "circles"] {
        match geo_fence
            .get(list)
            .filter(|it| !it.is_null())
            .map_or(Ok(&[][..]), geojson::list)
        {
            Ok(entries) => areas.extend(entries.iter().map(|entry| {
                let is_inclusion = entry["inclusion"].as_bool();
                Ok(FenceArea {
                    is_inclusion: is_inclusion
                        .ok_or("it does not say whether it is an `inclusion`")?,
                    outline: outline(list, entry)?,
                })
            })),
            Err(problem) => areas.push(Err(problem)),
        }
    }
    // The first version of the format had one polygon, to keep inside.
    if !geo_fence["polygon"][0].is_null() {
        areas.push(polygon(&geo_fence["polygon"]).map(|outline| FenceArea {
            is_inclusion: true,
            outline,
        }));
    }
    areas
}

/// A `.plan` file, or the fence of one saved alone.
pub(super) fn read_plan(document: &Value, gatherer: &mut Gatherer) -> Result<(), Message> {
    gatherer.expect(Coordinates::Degrees)?;
    let areas = areas_of_plan(document.get("geoFence").unwrap_or(document));
    if areas.is_empty() {
        return Err(NO_FENCE.into());
    }
    for (number, area) in (1..).zip(areas) {
        let area =
            area.map_err(|problem| message!("fence {number}: {}. Save it again", problem))?;
        add(format!("fence {number}"), area, gatherer)?;
    }
    Ok(())
}

/// A fence in the `QGC WPL` format.
pub(super) fn read_waypoints(text: &str, gatherer: &mut Gatherer) -> Result<(), Message> {
    gatherer.expect(Coordinates::Degrees)?;
    let mut rows = waypoints::rows(text)?;
    // Others, such as the home position, close nothing.
    rows.retain(|row| FENCE_COMMANDS.contains(&row.command));
    if rows.is_empty() {
        return Err(NO_FENCE.into());
    }
    let mut rest = &rows[..];
    while let Some(first) = rest.first() {
        let origin = format!("line {}", first.line);
        let (area, count) =
            first_area(rest).map_err(|problem| message!("{origin}: {}", problem))?;
        add(origin, area, gatherer)?;
        rest = &rest[count..];
    }
    Ok(())
}

/// The area that the rows start with, and how many of them it takes.
fn first_area(rows: &[Row]) -> Result<(FenceArea, usize), Message> {
    let Row {
        command,
        params,
        at,
        ..
    } = rows[0];
    let (outline, count) = match command {
        INCLUSION_CORNER | EXCLUSION_CORNER => {
            let count = (params[0] as usize).max(1);
            let is_alike = |row: &Row| row.command == command && row.params[0] == params[0];
            let Some(corners) = rows.get(..count).filter(|own| own.iter().all(is_alike)) else {
                return Err(message!(
                    "a polygon has fewer than the {count} corners that it states. Save the fence again"
                ));
            };
            (
                FenceOutline::Polygon(corners.iter().map(|row| row.at).collect()),
                count,
            )
        }
        INCLUSION_CIRCLE | EXCLUSION_CIRCLE | HOME_CIRCLE => {
            let (centre, radius_m) = ((command != HOME_CIRCLE).then_some(at), params[0]);
            (FenceOutline::Circle { centre, radius_m }, 1)
        }
        _ => {
            return Err(message!(
                "command {command} is a part of a fence that is not known. Remove it if it closes nothing"
            ));
        }
    };
    let is_inclusion = !matches!(command, EXCLUSION_CORNER | EXCLUSION_CIRCLE);
    Ok((
        FenceArea {
            is_inclusion,
            outline,
        },
        count,
    ))
}

/// Whether a text opens with lines that each have two numbers, parted by spaces.
pub(super) fn starts_with_corners(text: &str) -> bool {
    let is_corner = |(_, line): &(usize, &str)| {
        line.contains(char::is_whitespace)
            && !line.contains(", ")
            && waypoints::numbers::<2>(line).is_some()
    };
    waypoints::lines(text).take(4).filter(is_corner).count() == 4
}

/// A corner to a line. Mission Planner's `.poly` is a plain polygon. Its older `.fen`, and the fence that MAVProxy
/// saves under any name, have a return point and then a closed polygon to keep inside.
pub(super) fn read_corners(
    text: &str,
    extension: &str,
    gatherer: &mut Gatherer,
) -> Result<(), Message> {
    gatherer.expect(Coordinates::Degrees)?;
    let corner = |(line, text)| {
        let [lat, lon] = waypoints::numbers(text).ok_or_else(|| {
            format!("line {line}, '{text:.40}', is not a latitude and a longitude. Correct it")
        })?;
        Ok(Point2::new(lon, lat))
    };
    let mut corners = waypoints::lines(text)
        .map(corner)
        .collect::<Result<Vec<_>, Message>>()?;
    let mut feature = Feature::new("the polygon".to_owned());
    match (extension, &corners[..]) {
        (_, [] | [_]) => return Err(NO_FENCE.into()),
        ("poly", _) => {}
        (_, [_, second, others @ ..]) if extension == "fen" || others.last() == Some(second) => {
            corners.remove(0);
            feature.fence = Some(Fence::KeepIn);
        }
        _ => {
            return Err("lists corners, and does not show whether they are a fence. Name it .poly if it is a \
                        plain polygon, or .fen if it is a return point and then a polygon to keep inside".into());
        }
    }
    feature.add(Geometry::Polygon(vec![corners]));
    gatherer.add(feature)
}

fn add(origin: String, area: FenceArea, gatherer: &mut Gatherer) -> Result<(), Message> {
    let place = |at: LatLon| Point2::new(at.lon, at.lat);
    let geometry = match area.outline {
        FenceOutline::Polygon(corners) => {
            Geometry::Polygon(vec![corners.into_iter().map(place).collect()])
        }
        FenceOutline::Circle { centre, radius_m } => {
            let centre = centre.or(gatherer.home).ok_or_else(|| {
                format!(
                    "{origin} is a circle of {radius_m} m round home, and there is no one take-off point to put it \
                     round. Replace it with a circle that has its own centre"
                )
            })?;
            let centre = place(centre);
            Geometry::Circle { centre, radius_m }
        }
    };
    let mut feature = Feature::new(origin);
    feature.fence = Some(if area.is_inclusion {
        Fence::KeepIn
    } else {
        Fence::KeepOut
    });
    feature.add(geometry);
    gatherer.add(feature)
}
