//! Writes zones as a mission's fences, where a fence can say what the zone does.

use nalgebra::Point2;

use super::airframe::Airframe;
use super::fence::{Fence, FenceShape, storage_bytes};
use crate::geometry::{is_anticlockwise, ring_crosses_itself};
use crate::layers::{Shape, Zone};
use crate::message::{Notice, NoticeKind};
use crate::route::{Route, STRIP_SLACK_M, Sample};
use crate::terrain::{Frame, LatLon, Location};

/// More corners than any autopilot has storage for.
const MOST_CORNERS: usize = 100;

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
    let mut flight = route.profile();
    flight.retain(|sample| sample.altitude_m > sample.ground_m + STRIP_SLACK_M);
    let mut candidates = Vec::new();
    for fence in on_the_dem
        .iter()
        .filter_map(|&index| fence_of(zones.get(index)?, terrain.frame(), &flight))
    {
        let Ok(placed) = fence.placed(terrain) else {
            continue;
        };
        let legs = path
            .array_windows()
            .copied()
            .chain(items.iter().map(|&item| [item, item]));
        let is_kept = legs
            .into_iter()
            .all(|leg| placed.first_break(leg).is_none());
        if is_kept && !ring_crosses_itself(&placed.corners) {
            let gaps = placed
                .corners
                .iter()
                .flat_map(|corner| items.iter().map(move |item| (corner - item).norm()));
            let gap = gaps.fold(f64::INFINITY, f64::min);
            candidates.push((if fence.is_inclusion { 0.0 } else { gap }, fence));
        }
    }
    candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut fences = Vec::new();
    for (_, fence) in candidates {
        let [bytes, most_bytes] =
            storage_bytes(fences.iter().chain([&fence]), Airframe::of(route.vehicle()));
        if bytes <= most_bytes {
            fences.push(fence);
        }
    }
    let note = (!on_the_dem.is_empty()).then(|| {
        let mut note = format!("{} of the {} zones are fences in a .plan", fences.len(), on_the_dem.len());
        if fences.len() < on_the_dem.len() {
            note += ". A fence has no floor, top or hole, and an autopilot has room for about 65 corners in all";
        }
        Notice::note(NoticeKind::Fence, note)
    });
    (fences, note)
}

/// Whether a zone is closed at every height that is flown, over any ground that the flight crosses.
fn closes_every_height_of(zone: &Zone, flight: &[Sample]) -> bool {
    let closes = |sample: &Sample| {
        let [floor_m, top_m] =
            [zone.extent.floor, zone.extent.top].map(|it| it.altitude_m(sample.ground_m));
        (floor_m..=top_m).contains(&sample.altitude_m)
    };
    zone.extent.is_every_height() || !flight.is_empty() && flight.iter().all(closes)
}

fn fence_of(zone: &Zone, grid: &Frame, flight: &[Sample]) -> Option<Fence> {
    let (area, is_inclusion) = match &zone.shape {
        // The vehicle must be inside every inclusion fence, so a choice of areas cannot be said.
        Shape::Outside(areas) => (areas.first().filter(|_| areas.len() == 1)?, true),
        _ if closes_every_height_of(zone, flight) => (zone, false),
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
