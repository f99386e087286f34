//! A map and a profile of a plan, drawn on the CPU.

pub(crate) mod canvas;
mod chart;
mod close_up;
mod contours;
pub(crate) mod corridor;
mod earthwork;
mod job;
mod labels;
pub(crate) mod legend;
pub(crate) mod map;
pub(crate) mod map_layers;
mod named_path;
mod no_route;
pub(crate) mod palette;
mod profile;
mod profile_layers;
pub(crate) mod reach;
pub(crate) mod report;
pub(crate) mod scale;
mod sections;
pub(crate) mod sorties;
pub(crate) mod window;

use canvas::{Canvas, FAINT_INK, INK, Lettering, Pen, Pixel, pixel};
use map::{Line, Map};
pub(crate) use report::render_report;

use crate::analysis::CostKind;
use crate::{Limit, Plan, Result, Route, Vehicle};
use named_path::NamedPath;

const WIDTH_PX: f64 = 1400.0;
/// Leaves room for the profile's ticks.
const LEFT_PX: f64 = 72.0;
const MAP_TOP_PX: f64 = 92.0;

/// The plan as a PNG. `extra` are further named paths over the same terrain.
pub(crate) fn render(plan: &Plan, extra: &[(&str, &Route)]) -> Result<Vec<u8>> {
    let (route, extra_count) = (plan.route(), extra.len());
    let names =
        Vec::from_iter((1..=plan.alternatives().len()).map(|it| format!("Alternative {it}")));
    let alternatives = names.iter().map(String::as_str).zip(plan.alternatives());
    let extra = extra
        .iter()
        .copied()
        .chain(alternatives)
        .zip(palette::OTHERS.into_iter().cycle());
    let mut paths: Vec<_> = extra
        .map(|((name, route), colour)| NamedPath {
            name,
            route,
            pen: Pen::new(colour, 2.2),
        })
        .collect();
    // The legend lists the last first.
    paths[extra_count..].reverse();
    // Beside alternatives, or a road's stations, the raw path would only be in the way.
    let shows_raw = names.is_empty() && route.pvis.is_none();
    paths.extend(shows_raw.then(|| NamedPath {
        name: "Raw path",
        route: plan.raw(),
        pen: Pen::new(palette::RAW, 2.4),
    }));
    paths.push(NamedPath {
        name: if shows_raw { "Smoothed route" } else { "Route" },
        route,
        pen: Pen::new(palette::SMOOTHED, 3.2),
    });

    let mut map = Map::around(
        route.terrain(),
        &paths.iter().flat_map(NamedPath::places).collect::<Vec<_>>(),
    );
    map.obstacles = Some(route.obstacles());
    let line = |path: &NamedPath| Line {
        places: path.places(),
        pen: path.pen,
        marks_waypoints: true,
    };
    map.lines = paths.iter().map(line).collect();
    let raw = paths.len().saturating_sub(2);
    if shows_raw && close_up::is_crowded(&map.window, &map.lines[raw].places) {
        // The paths all but coincide at this scale, so the raw one is widened to show on both sides of the route.
        (map.lines[raw].pen.width_px, map.lines[raw + 1].pen.width_px) = (5.4, 2.8);
        map.close_up = close_up::most_winding(&map.window, &map.lines[raw + 1].places);
    }
    map.legend = paths.iter().rev().map(NamedPath::legend_row).collect();
    job::add_to(&mut map, plan)?;
    sections::add_stations(&mut map, route);
    page_with_profile(route.vehicle(), &map, |page, corner| {
        profile::draw(page, corner, &paths)
    })
}

/// A map with a profile under it, as a PNG. `draw` is given the profile's corner.
fn page_with_profile(
    vehicle: &Vehicle,
    map: &Map,
    draw: impl FnOnce(&mut Canvas, Pixel) -> Result<()>,
) -> Result<Vec<u8>> {
    const GAP_PX: f64 = 8.0;
    let mut page = page(vehicle, map, profile::height_px(vehicle) + GAP_PX)?;
    draw(
        &mut page,
        pixel(LEFT_PX, MAP_TOP_PX + map.window.size_px.y + GAP_PX),
    )?;
    page.png()
}

/// A map and its legend under the vehicle's name and limits, with `spare_px` left blank beneath.
pub(crate) fn page(vehicle: &Vehicle, map: &Map, spare_px: f64) -> Result<Canvas> {
    let kind = match map.obstacles {
        Some(obstacles) if obstacles.is_weighted => CostKind::Weighted(vehicle.objective()),
        _ => CostKind::Plain(vehicle.objective()),
    };
    page_of_costs(vehicle, kind, &[], map, spare_px)
}

/// The same for costs of a given kind, which do not keep the `ignored` limits.
fn page_of_costs(
    vehicle: &Vehicle,
    kind: CostKind,
    ignored: &[Limit],
    map: &Map,
    spare_px: f64,
) -> Result<Canvas> {
    let mut page = Canvas::new(WIDTH_PX, MAP_TOP_PX + map.window.size_px.y + spare_px)?;
    let title = format!("{}, minimising {}", vehicle.name(), kind.name());
    let mut letters = title.chars();
    let title: String = letters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(letters)
        .collect();
    let size_px = page.fitting_size_px(&title, 28.0, chart::WIDTH_PX);
    page.text(
        &title,
        pixel(LEFT_PX, 34.0),
        Lettering::new(size_px, INK).bold(),
    );

    let named = |&limit: &Limit| {
        let value = limit.show(vehicle.limit_in_force(limit)?);
        let caveat = if ignored.contains(&limit) {
            " is not applied"
        } else {
            ""
        };
        Some(format!("{} {value}{caveat}", limit.name()))
    };
    let limits = Limit::ALL
        .iter()
        .filter_map(named)
        .collect::<Vec<_>>()
        .join("  ·  ");
    let limits = if limits.is_empty() {
        "no limits"
    } else {
        &limits
    };
    let size_px = page.fitting_size_px(limits, 18.0, chart::WIDTH_PX);
    page.text(
        limits,
        pixel(LEFT_PX, 68.0),
        Lettering::new(size_px, FAINT_INK),
    );

    map.draw(&mut page, pixel(LEFT_PX, MAP_TOP_PX))?;
    Ok(page)
}
