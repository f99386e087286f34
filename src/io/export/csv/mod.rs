//! CSV: a route's profile out, and any table of points in.

mod header;
pub(crate) mod queries;
mod read;

use nalgebra::Point2;
pub(super) use read::read;

use crate::route::wgs84::{self, rounded_m};
use crate::route::{Motion, Route, Sample, Station};
use crate::terrain::Frame;

const HEADER: &str = "lat,lon,x,y,altitude_above_sea_m,distance_m,ground_m,height_above_ground_m,grade_percent,side_slope_deg,waypoint";
/// Any route that is travelled has these too.
const MOTION_HEADER: &str =
    ",time_s,speed_m_s,east_m_s,north_m_s,up_m_s,heading_deg,pitch_deg,roll_deg,curvature_per_m";
/// A road to be built has a row for each station, with these. The last four run from its start.
const ROAD_HEADER: &str = ",cut_m,fill_m,cut_m2,fill_m2,cut_m3,fill_m3,mass_haul_m3,wall_m";
/// A shorter step says nothing new about the ground, and its direction is lost to rounding.
const LEAST_STEP_CELLS: f64 = 0.25;

/// Every field is a number, so a spreadsheet finds no formula in it.
pub(super) fn write(route: &Route, most_rows: usize) -> String {
    let stations = route.stations();
    let (more_header, mut rows): (_, Vec<_>) = if stations.is_empty() {
        let trajectory = route.trajectory();
        let row = |(index, sample)| (sample, motion_fields(&trajectory.at_sample(index)).to_vec());
        (
            MOTION_HEADER,
            spaced_samples(route).into_iter().map(row).collect(),
        )
    } else {
        let row = |station: &Station| (station.sample, station_fields(station).to_vec());
        (ROAD_HEADER, stations.iter().map(row).collect())
    };
    if rows.len() > most_rows {
        rows.retain(|(sample, _)| sample.waypoint.is_some());
    }
    let mut text = format!("{HEADER}{more_header}\n");
    for (sample, more) in rows {
        let mut values = sample_fields(route.terrain().frame(), &sample).to_vec();
        values.extend(more);
        let field = |value: &f64| match value.is_finite() {
            true => value.to_string(),
            false => String::new(),
        };
        text += &values.iter().map(field).collect::<Vec<_>>().join(",");
        text.push('\n');
    }
    text
}

/// The samples of the route's profile with their indices, without those that crowd another.
fn spaced_samples(route: &Route) -> Vec<(usize, Sample)> {
    let points = route.in_cells();
    let mut samples = Vec::from_iter(route.profile().into_iter().enumerate());
    let mut passed = 0;
    let mut last = points[0].xy();
    samples.retain(|(_, sample)| {
        let at = Point2::from(sample.at);
        passed = sample.waypoint.unwrap_or(passed);
        let next = points.get(passed + 1).map_or(at, |next| next.xy());
        let is_kept = sample.waypoint.is_some()
            || (at - last).norm().min((next - at).norm()) >= LEAST_STEP_CELLS;
        last = if is_kept { at } else { last };
        is_kept
    });
    samples
}

fn sample_fields(frame: &Frame, sample: &Sample) -> [f64; 11] {
    let place = wgs84::lat_lon(frame, sample.at.into());
    let map = frame.to_map(sample.at);
    [
        place.map_or(f64::NAN, |at| at.lat),
        place.map_or(f64::NAN, |at| at.lon),
        map.x,
        map.y,
        rounded_m(sample.altitude_m),
        brief(sample.distance_m),
        brief(sample.ground_m),
        brief(sample.altitude_m - sample.ground_m),
        brief(100.0 * sample.grade),
        brief(sample.side_grade.atan().to_degrees()),
        sample.waypoint.map_or(f64::NAN, |index| index as f64 + 1.0),
    ]
}

fn motion_fields(motion: &Motion) -> [f64; 9] {
    let [east, north, up] = motion.velocity_m_s.map(brief).into();
    [
        brief(motion.time_s),
        brief(motion.speed_m_s),
        east,
        north,
        up,
        brief(motion.heading_deg) % 360.0,
        brief(motion.pitch_deg),
        brief(motion.roll_deg),
        (motion.curvature_per_m * 1e6).round() / 1e6 + 0.0,
    ]
}

fn station_fields(station: &Station) -> [f64; 8] {
    let depth_m = station.sample.ground_m - station.sample.altitude_m;
    let fields = [
        depth_m.clamp(0.0, f64::INFINITY),
        (-depth_m).clamp(0.0, f64::INFINITY),
        station.cut_m2,
        station.fill_m2,
        station.cut_m3,
        station.fill_m3,
        station.mass_haul_m3(),
        station.wall_m,
    ];
    fields.map(brief)
}

/// To three decimals. Adding 0 turns -0 into 0.
fn brief(value: f64) -> f64 {
    (value * 1e3).round() / 1e3 + 0.0
}

/// A user's text as a field. An apostrophe keeps a spreadsheet from running it as a formula.
pub(crate) fn text_field(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@'])
        && !text
            .chars()
            .all(|it| it.is_ascii_digit() || "-.,".contains(it));
    let guard = if is_formula { "'" } else { "" };
    if text.contains([',', ';', '"', '\t', '\n', '\r']) {
        format!("\"{guard}{}\"", text.replace('"', "\"\""))
    } else {
        format!("{guard}{text}")
    }
}

/// A figure as a field, to three decimals. One that is not known is empty.
pub(crate) fn number_field(value: f64) -> String {
    if value.is_finite() {
        ((value * 1e3).round() / 1e3 + 0.0).to_string()
    } else {
        String::new()
    }
}
