//! A checked route or mission: its map and its profile, with each breach marked on both.

use nalgebra::{Point2, Point3, Rotation2, Vector2};

use super::canvas::{INK, Pen};
use super::legend::{LegendRow, Symbol};
use super::map::{Line, Map, Marker};
use super::named_path::NamedPath;
use super::profile::{self, Mark};
use super::{page_with_profile, palette, scale};
use crate::error::{Error, Result};
use crate::message::Setting;
use crate::mission::{Fence, FenceShape, Mission};
use crate::route::{Report, Returns, Waypoint};
use crate::terrain::{Frame, GridPoint, LatLon};

const ROUTE_PEN: Pen = Pen::new(palette::SMOOTHED, 2.8);
/// Wide enough to show on both sides of the flight, which lies over it.
const ITEMS_PEN: Pen = Pen::new(palette::RAW, 5.0);
/// Wider still, for the stretches from which a return has a hazard.
const HAZARD_WIDTH_PX: f64 = 12.0;
const FENCE_PEN: Pen = Pen::new(INK, 1.8).dashed();
/// More labels than this would hide the map. The profile marks every breach.
const MOST_NAMED_BREACHES: usize = 8;
const SIDES_OF_A_CIRCLE: u32 = 72;

/// As a PNG. A mission's items and fences are drawn too.
pub(crate) fn render_report(report: &Report, mission: Option<&Mission>) -> Result<Vec<u8>> {
    render_numbered(report, mission, &[])
}

/// The same, with the numbers of some waypoints.
pub(crate) fn render_numbered(
    report: &Report,
    mission: Option<&Mission>,
    waypoints: &[Waypoint],
) -> Result<Vec<u8>> {
    let (Some(first), Some(last)) = (report.routes.first(), report.routes.last()) else {
        return Err(Error::setting(
            Setting::Output,
            "none of the route could be followed, so there is nothing to draw",
        ));
    };
    let grid = first.terrain().frame();
    let name = match mission {
        Some(_) if first.vehicle().flies() => "Flight",
        _ => "Route",
    };
    let paths: Vec<_> = report
        .routes
        .iter()
        .map(|route| NamedPath {
            name,
            route,
            pen: ROUTE_PEN,
        })
        .collect();
    let rally_points = mission.iter().flat_map(|it| it.rally_points());
    let rally_places = rally_points.filter_map(|it| Some(grid.to_grid(grid.from_lat_lon(it.at)?)));
    let places = Vec::from_iter(
        paths
            .iter()
            .flat_map(NamedPath::places)
            .chain(rally_places.clone()),
    );
    let mut map = Map::around(first.terrain(), &places);
    map.markers.extend(rally_places.map(|at| Marker {
        at,
        colour: palette::RAW,
        label: "Rally".to_owned(),
    }));
    map.obstacles = Some(first.obstacles());
    map.numbers = waypoints
        .iter()
        .map(|it| (grid.point_to_grid(it.at).xy().into(), it.number))
        .collect();
    map.lines = paths
        .iter()
        .map(|path| Line {
            places: path.places(),
            pen: path.pen,
            marks_waypoints: mission.is_none(),
        })
        .collect();
    let detail = scale::length(report.measures().length_m);
    map.legend.push(LegendRow {
        detail,
        ..LegendRow::new(Symbol::Line(ROUTE_PEN), name)
    });
    if let Some(mission) = mission {
        add_mission(&mut map, mission, grid);
    }
    if let Some(returns) = report.returns() {
        add_returns(&mut map, returns, grid);
    }
    let ends = [
        (first.in_cells()[0], palette::START, "Start"),
        (last.in_cells()[last.len() - 1], palette::GOAL, "End"),
    ];
    for (end, colour, label) in ends {
        map.markers.push(Marker {
            at: end.xy().into(),
            colour,
            label: label.to_owned(),
        });
    }
    let marks: Vec<_> = report
        .breaches
        .iter()
        .map(|breach| Mark {
            at: grid.point_to_grid(breach.at),
            name: breach.fault.name(),
        })
        .collect();
    let mut named = Vec::new();
    for mark in &marks {
        let is_new = !named.contains(&mark.name) && named.len() < MOST_NAMED_BREACHES;
        named.extend(is_new.then_some(mark.name));
        let label = if is_new {
            mark.name.to_owned()
        } else {
            String::new()
        };
        map.markers.push(Marker {
            at: mark.at.xy().into(),
            colour: palette::BREACH,
            label,
        });
    }
    if !marks.is_empty() {
        let detail = format!("{} in all", marks.len());
        map.legend.push(LegendRow {
            detail,
            ..LegendRow::new(Symbol::Area(palette::BREACH), "Breaches")
        });
    }
    page_with_profile(first.vehicle(), &map, |page, corner| {
        profile::draw_in_a_row(page, corner, &paths, &marks)
    })
}

/// Each stretch from which a return is unsafe or crosses a zone, with its lowest return, and the point of no return.
fn add_returns(map: &mut Map, returns: &Returns, grid: &Frame) {
    let line = |points: &[Point3<f64>], pen| Line {
        places: points
            .iter()
            .map(|&point| grid.point_to_grid(point).xy().into())
            .collect(),
        pen,
        marks_waypoints: false,
    };
    for (hazard, colour) in palette::RETURN_HAZARDS {
        let stretches = Vec::from_iter(returns.stretches.iter().filter(|it| it.hazard == hazard));
        let pen = Pen::new(colour, HAZARD_WIDTH_PX).faded(0.75);
        for stretch in &stretches {
            map.lines.splice(
                ..0,
                [
                    line(&stretch.flight, pen),
                    line(&stretch.lowest_return, Pen::new(colour, 2.0).dashed()),
                ],
            );
        }
        if !stretches.is_empty() {
            let detail = hazard.words().to_owned();
            map.legend.push(LegendRow {
                detail,
                ..LegendRow::new(Symbol::Line(pen), "A return from here")
            });
        }
    }
    map.markers
        .extend(returns.point_of_no_return().map(|stretch| Marker {
            at: grid.point_to_grid(stretch.flight[0]).xy().into(),
            colour: INK,
            label: "Point of no return".to_owned(),
        }));
}

fn add_mission(map: &mut Map, mission: &Mission, grid: &Frame) {
    let in_cells = |at: LatLon| Some(grid.to_grid(grid.from_lat_lon(at)?));
    let places: Vec<_> = mission
        .home
        .into_iter()
        .chain(mission.places())
        .filter_map(in_cells)
        .collect();
    map.waypoints.clone_from(&places);
    map.lines.insert(
        0,
        Line {
            places,
            pen: ITEMS_PEN,
            marks_waypoints: false,
        },
    );
    let detail = format!("{} items", mission.item_count());
    map.legend.push(LegendRow {
        detail,
        ..LegendRow::new(Symbol::Line(ITEMS_PEN), "Mission")
    });
    for fence in &mission.fences {
        let places = fence_outline(fence, grid);
        map.lines.insert(
            0,
            Line {
                places,
                pen: FENCE_PEN,
                marks_waypoints: false,
            },
        );
    }
    if !mission.fences.is_empty() {
        map.legend
            .push(LegendRow::new(Symbol::Line(FENCE_PEN), "Fence"));
    }
}

/// A mission's fence on a grid. It ends where it starts.
pub fn fence_outline(fence: &Fence, grid: &Frame) -> Vec<GridPoint> {
    let in_cells = |&at: &LatLon| Some(grid.to_grid(grid.from_lat_lon(at)?));
    match &fence.shape {
        FenceShape::Polygon(corners) => corners
            .iter()
            .chain(corners.first())
            .filter_map(in_cells)
            .collect(),
        FenceShape::Circle { centre, radius_m } => {
            in_cells(centre).map_or_else(Vec::new, |centre| circle(grid, centre.into(), *radius_m))
        }
    }
}

fn circle(grid: &Frame, centre: Point2<f64>, radius_m: f64) -> Vec<GridPoint> {
    let turn = |side: u32| {
        Rotation2::new(std::f64::consts::TAU * f64::from(side) / f64::from(SIDES_OF_A_CIRCLE))
    };
    (0..=SIDES_OF_A_CIRCLE)
        .map(|side| grid.moved(centre.into(), turn(side) * Vector2::x() * radius_m))
        .collect()
}
