//! A road's cut and fill, each at a scale of its own, and its mass haul.

use super::canvas::{Canvas, FAINT_INK, INK, Lettering, Pen, Pixel, pixel};
use super::chart::Chart;
use super::legend::Symbol;
use super::palette::Rgb;
use super::scale::span;
use crate::error::Result;
use crate::route::{Route, Station};

pub(super) const CUT: Rgb = [205, 92, 40];
pub(super) const FILL: Rgb = [52, 120, 190];
const WALL_PEN: Pen = Pen::new(INK, 4.0);
/// A chart shows this fraction more than its values span...
const ROOM_FRACTION: f64 = 0.12;
/// ...and at least so much, in its own unit.
const LEAST_ROOM: f64 = 0.25;
/// From here up, volumes are given in thousands.
const THOUSANDS_FROM_M3: f64 = 5000.0;

/// The stations of a road's parts, end to end.
pub(super) fn stations_of<'a>(parts: impl IntoIterator<Item = &'a Route>) -> Vec<Station> {
    let mut stations: Vec<Station> = Vec::new();
    for part in parts {
        let before = stations.last().copied();
        for mut station in part.stations() {
            if let Some(before) = before {
                station.sample.distance_m += before.sample.distance_m;
                station.cut_m3 += before.cut_m3;
                station.fill_m3 += before.fill_m3;
                station.wall_m += before.wall_m;
            }
            stations.push(station);
        }
    }
    stations
}

/// The road's height above the ground at its centre line.
pub(super) fn draw_depths(
    page: &mut Canvas,
    corner: Pixel,
    size: [f64; 2],
    stations: &[Station],
) -> Result<Chart> {
    let height_m = |it: &Station| it.sample.altitude_m - it.sample.ground_m;
    let mut chart = shaded(size, stations, height_m, [FILL, CUT])?;
    let mut walls = Vec::new();
    for [from, to] in stations
        .array_windows()
        .filter(|[a, b]| b.wall_m > a.wall_m)
    {
        let at = |it: &Station| pixel(chart.pixel(it.sample.distance_m, 0.0).x, size[1] - 3.0);
        walls.extend([at(from), at(to), pixel(f64::NAN, f64::NAN)]);
    }
    chart.canvas.line(&walls, WALL_PEN);
    let at = chart.place(page, corner, "Road above the ground (m)");
    let Some(end) = stations.last() else {
        return Ok(chart);
    };
    let mut key = vec![
        (Symbol::Area(FILL), format!("fill, {:.0} m³", end.fill_m3)),
        (Symbol::Area(CUT), format!("cut, {:.0} m³", end.cut_m3)),
    ];
    if end.wall_m > 0.0 {
        key.push((
            Symbol::Line(WALL_PEN),
            format!("retaining wall, {:.0} m", end.wall_m),
        ));
    }
    draw_key(page, at, key);
    Ok(chart)
}

pub(super) fn draw_mass_haul(
    page: &mut Canvas,
    corner: Pixel,
    size: [f64; 2],
    stations: &[Station],
) -> Result<Chart> {
    let is_large = |it: &Station| it.mass_haul_m3().abs() >= THOUSANDS_FROM_M3;
    let (unit_m3, title) = match stations.iter().any(is_large) {
        true => (1000.0, "Mass haul (1000 m³)"),
        false => (1.0, "Mass haul (m³)"),
    };
    let chart = shaded(
        size,
        stations,
        |it| it.mass_haul_m3() / unit_m3,
        [CUT, FILL],
    )?;
    let at = chart.place(page, corner, title);
    let key = [
        (CUT, "more cut than fill so far"),
        (FILL, "more fill than cut"),
    ];
    draw_key(
        page,
        at,
        key.map(|(colour, name)| (Symbol::Area(colour), name.to_owned())),
    );
    Ok(chart)
}

/// Writes a chart's key after its title, which ends `at`.
pub(super) fn draw_key(
    page: &mut Canvas,
    mut at: Pixel,
    key: impl IntoIterator<Item = (Symbol, String)>,
) {
    for (symbol, name) in key {
        symbol.draw(page, pixel(at.x + 38.0, at.y));
        at.x += 60.0;
        at.x += page.text(&name, at, Lettering::new(15.0, FAINT_INK));
    }
}

/// A value against distance, with one colour above 0 and another below it.
fn shaded(
    [length_m, height_px]: [f64; 2],
    stations: &[Station],
    value: impl Fn(&Station) -> f64,
    [above, below]: [Rgb; 2],
) -> Result<Chart> {
    let [low, high] = span(stations.iter().map(&value).chain([0.0])).unwrap_or_default();
    let room = (ROOM_FRACTION * (high - low)).max(LEAST_ROOM);
    let mut chart = Chart::new(height_px, length_m, [low - room, high + room])?;
    let end_m = stations.last().map_or(0.0, |it| it.sample.distance_m);
    let axis = [end_m, 0.0].map(|distance_m| chart.pixel(distance_m, 0.0));
    for (sign, colour) in [(1.0, above), (-1.0, below)] {
        // Where there is no ground the value is NaN, which `max` takes as 0.
        let place =
            |it: &Station| chart.pixel(it.sample.distance_m, sign * (sign * value(it)).max(0.0));
        let outline: Vec<Pixel> = stations.iter().map(place).chain(axis).collect();
        chart.canvas.polygon(&outline, colour, 0.85);
    }
    chart.canvas.line(&axis, Pen::new(FAINT_INK, 1.0));
    Ok(chart)
}
