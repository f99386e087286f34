//! CSV: a route's profile out, and any table of points in.

mod header;
#[cfg(any(feature = "cli", fuzzing))]
pub(crate) mod queries;
mod read;

use nalgebra::Point2;
pub(super) use read::{read, table};

use crate::route::wgs84::{self, rounded_m};
use crate::{Route, Sample};

const HEADER: &str = "lat,lon,x,y,altitude_above_sea_m,distance_m,ground_m,height_above_ground_m,grade_percent,side_slope_deg,waypoint";
/// A shorter step says nothing new about the ground, and its direction is lost to rounding.
const LEAST_STEP_CELLS: f64 = 0.25;

/// Every field is a number, so a spreadsheet finds no formula in it.
pub(super) fn write(route: &Route, most_rows: usize) -> String {
    let (frame, mut samples, mut passed) = (route.terrain().frame(), route.profile(), 0);
    let mut last = route.in_cells()[0].xy();
    samples.retain(|sample| {
        let at = Point2::from(sample.at);
        passed = sample.waypoint.unwrap_or(passed);
        let next = route
            .in_cells()
            .get(passed + 1)
            .map_or(at, |next| next.xy());
        let is_kept = sample.waypoint.is_some()
            || (at - last).norm().min((next - at).norm()) >= LEAST_STEP_CELLS;
        last = if is_kept { at } else { last };
        is_kept
    });
    if samples.len() > most_rows {
        samples.retain(|sample| sample.waypoint.is_some());
    }
    let row = |sample: &Sample| {
        let (place, map) = (
            wgs84::lat_lon(frame, sample.at.into()),
            frame.to_map(sample.at),
        );
        let brief = |value: f64| (value * 1e3).round() / 1e3 + 0.0;
        let fields = [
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
        ];
        fields
            .map(|value| {
                if value.is_finite() {
                    value.to_string()
                } else {
                    String::new()
                }
            })
            .join(",")
            + "\n"
    };
    format!("{HEADER}\n{}", samples.iter().map(row).collect::<String>())
}
