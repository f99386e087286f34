//! Writes zones as a mission's fences, where a fence can say what the zone does.

use nalgebra::Point2;

use super::fence::{Fence, FenceShape};
use crate::geometry::{is_anticlockwise, ring_crosses_itself};
use crate::layers::{Shape, Zone};
use crate::message::{Notice, NoticeKind};
use crate::route::Route;
use crate::route::wgs84::in_cells;
use crate::terrain::{Frame, LatLon, Location};

/// What ArduPilot's wiki gives for all of its polygon fences together.
const MOST_CORNERS: usize = 70;

/// The fences for the zones that are on the DEM, the nearest to the route first, and a note on them.
/// `items` are the mission's places in cells: PX4 refuses one that breaks a fence.
pub(super) fn fences(
    zones: &[Zone],
    route: &Route,
    items: &[Point2<f64>],
) -> (Vec<Fence>, Option<Notice>) {
    let terrain = route.terrain();
    let path: Vec<_> = route.in_cells().iter().map(|point| point.xy()).collect();
    let mut on_the_dem: Vec<_> = route
        .obstacles()
        .zones
        .figures()
        .iter()
        .map(|figure| figure.zone)
        .collect();
    on_the_dem.dedup();
    let mut candidates = Vec::new();
    for fence in on_the_dem
        .iter()
        .filter_map(|&index| fence_of(zones.get(index)?, terrain.frame()))
    {
        let corners = match &fence.shape {
            FenceShape::Polygon(corners) => corners.clone(),
            FenceShape::Circle { centre, .. } => vec![*centre],
        };
        let Ok(corners) = corners
            .into_iter()
            .map(|at| in_cells(terrain, at))
            .collect::<Result<Vec<_>, _>>()
        else {
            continue;
        };
        let gaps = corners
            .iter()
            .flat_map(|corner| items.iter().map(move |item| (corner - item).norm()));
        let gap = if fence.is_inclusion {
            0.0
        } else {
            gaps.fold(f64::INFINITY, f64::min)
        };
        if !ring_crosses_itself(&corners) {
            candidates.push((gap, fence));
        }
    }
    candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut fences = Vec::new();
    let mut corners = 0;
    for (_, fence) in candidates {
        let is_kept_by = |path: &[Point2<f64>]| {
            fence
                .breaks(terrain, path)
                .is_ok_and(|breaks| breaks.is_empty())
        };
        let is_kept_at_items = || items.iter().all(|&item| is_kept_by(&[item, item]));
        if corners + fence.shape.corner_count() <= MOST_CORNERS
            && is_kept_by(&path)
            && is_kept_at_items()
        {
            corners += fence.shape.corner_count();
            fences.push(fence);
        }
    }
    let note = (!on_the_dem.is_empty()).then(|| {
        let mut note = format!("{} of the {} zones are fences in a .plan", fences.len(), on_the_dem.len());
        if fences.len() < on_the_dem.len() {
            note += &format!(". A fence has no floor, top or hole, and all of them have up to {MOST_CORNERS} corners");
        }
        if !fences.is_empty() {
 note += ". ArduPilot heeds fences only with FENCE_ENABLE";
 }
 Notice::note(NoticeKind::Fence, note)
    });
    (fences, note)
}

fn fence_of(zone: &Zone, grid: &Frame) -> Option<Fence> {
    let (area, is_inclusion) = match &zone.shape {
        // The vehicle must be inside every inclusion fence, so a choice of areas cannot be said.
        Shape::Outside(areas) => (areas.first().filter(|_| areas.len() == 1)?, true),
        _ if zone.extent.is_every_height() => (zone, false),
        _ => return None,
    };
    let in_degrees = |at: &Location| match *at {
        Location::LatLon(at) => Some(at),
        Location::Map(at) => grid.to_lat_lon(at),
        Location::Grid(at) => grid.to_lat_lon(grid.to_map(at)),
    };
    let shape = match &area.shape {
        Shape::Circle { centre, radius_m } => FenceShape::Circle {
            centre: in_degrees(centre)?,
            radius_m: *radius_m,
        },
        Shape::Polygon(rings) if rings.len() == 1 && rings[0].len() <= MOST_CORNERS + 1 => {
            FenceShape::Polygon(clockwise(
                rings[0].iter().map(in_degrees).collect::<Option<_>>()?,
            )?)
        }
        _ => return None,
    };
    Some(Fence {
        is_inclusion,
        shape,
    })
}

/// As QGroundControl wants an outline: clockwise, and with no corner twice.
fn clockwise(mut corners: Vec<LatLon>) -> Option<Vec<LatLon>> {
    corners.dedup();
    if corners.first() == corners.last() {
        corners.pop();
    }
    if is_anticlockwise(corners.iter().map(|at| Point2::new(at.lon, at.lat))) {
        corners.reverse();
    }
    (corners.len() >= 3).then_some(corners)
}
