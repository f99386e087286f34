//! A map tinted in bands of cost, with a labelled line between each band and the next.

use super::canvas::{INK, Lettering, PAPER, Pen, Pixel, pixel, rectangle};
use super::legend::{LegendRow, Symbol};
use super::map::{Line, Map, Marker, SIZE_PX};
use super::palette::{self, Rgb, mix, ramp};
use super::scale::round_step;
use super::window::MapWindow;
use super::{LEFT_PX, MAP_TOP_PX, page_of_costs};
use crate::grid::Cell;
use crate::{CostKind, GridPoint, Objective, Reach, Result};

const MOST_BANDS: f64 = 10.0;
/// The bands are fitted to this fraction of the ground, so that a few costly corners do not take them all.
const FITTED_FRACTION: f64 = 0.98;
const LATTICE_PX: f64 = 3.0;
/// From light to dark, so that the order holds without colour.
const COSTS: [Rgb; 5] = [
    [255, 246, 150],
    [253, 180, 80],
    [232, 104, 92],
    [164, 72, 156],
    [78, 72, 170],
];
const UNREACHED: Rgb = [186, 188, 190];
const TINT_FRACTION: f64 = 0.88;

/// The reach as a PNG.
pub(crate) fn render(reach: &Reach) -> Result<Vec<u8>> {
    let coverage = reach.coverage();
    let mut map = Map::around(reach.terrain(), &coverage.outline);
    // A reach is about as tall as it is wide.
    map.window = MapWindow::around(
        reach.terrain().frame(),
        &coverage.outline,
        [SIZE_PX.x; 2].into(),
    );
    map.shows_ramp = false;
    let [columns, rows] = [0, 1].map(|axis| (map.window.size_px[axis] / LATTICE_PX) as usize + 1);
    let nodes = (0..rows * columns)
        .map(|index| pixel((index % columns) as f64, (index / columns) as f64) * LATTICE_PX);
    let lattice: Vec<_> = nodes
        .map(|at| (at, cost_near(reach, map.window.place(at))))
        .collect();

    let mut costs: Vec<f64> = lattice
        .iter()
        .map(|node| node.1)
        .filter(|cost| cost.is_finite())
        .collect();
    costs.sort_unstable_by(f64::total_cmp);
    let fitted = costs
        .get((costs.len() as f64 * FITTED_FRACTION) as usize)
        .copied()
        .filter(|cost| *cost > 0.0);
    let fitted = fitted.unwrap_or(1.0);
    let step = band_step(fitted / MOST_BANDS, reach.cost_kind());
    let last = (fitted / step).ceil().max(1.0) as usize - 1;
    let colour = |band: usize| ramp(&COSTS, band as f64 / last.max(1) as f64);
    let words = |level: usize| reach.cost_kind().show(level as f64 * step);

    let tint = |at: GridPoint| {
        let cost = cost_near(reach, at);
        Some((
            if cost.is_nan() {
                UNREACHED
            } else {
                colour(last.min((cost / step) as usize))
            },
            TINT_FRACTION,
        ))
    };
    map.tint = Some(&tint);
    map.obstacles = Some(&reach.legs().obstacles);
    let end = if reach.is_inward() {
        (palette::GOAL, "Goal")
    } else {
        (palette::START, "Start")
    };
    for (number, at) in (1..).zip(reach.origins()) {
        let label = match reach.origins().len() {
            1 => end.1.to_owned(),
            _ => format!("{} {number}", end.1),
        };
        let colour = end.0;
        map.markers.push(Marker { at, colour, label });
    }
    for band in 0..=last {
        let name = match band {
            _ if band == last && coverage.greatest_cost > (last + 1) as f64 * step => {
                format!("Over {}", words(band))
            }
            _ => format!("Up to {}", words(band + 1)),
        };
        map.legend.push(LegendRow::new(
            Symbol::Area(mix(PAPER, colour(band), TINT_FRACTION)),
            &name,
        ));
    }
    map.legend
        .push(LegendRow::new(Symbol::Area(UNREACHED), "Not reached"));

    let isochrones: Vec<_> = (1..=last)
        .map(|level| isochrone(&lattice, columns, level as f64 * step))
        .collect();
    let strokes = isochrones
        .iter()
        .flatten()
        .flat_map(|&[from, to]| [from, to, pixel(f64::NAN, f64::NAN)]);
    let places = strokes.map(|at| map.window.place(at)).collect();
    map.lines.push(Line {
        places,
        pen: Pen::new(INK, 1.2),
        marks_waypoints: false,
    });

    let mut page = page_of_costs(
        reach.vehicle(),
        reach.cost_kind(),
        &reach.ignored_limits(),
        &map,
        28.0,
    )?;
    for (level, at) in label_places(&map, &isochrones) {
        let lettering = Lettering::new(16.0, INK).bold().centred();
        let (label, at) = (words(level), pixel(LEFT_PX + at.x, MAP_TOP_PX + at.y));
        let width_px = 8.0 * label.len() as f64 + 10.0;
        page.polygon(
            &rectangle(pixel(at.x - width_px / 2.0, at.y - 10.0), width_px, 20.0),
            PAPER,
            0.95,
        );
        page.text(&label, at, lettering);
    }
    page.png()
}

/// The smallest round cost that is at least `least`.
pub(crate) fn band_step(least: f64, kind: CostKind) -> f64 {
    const CLOCK_S: [f64; 11] = [
        15.0, 30.0, 60.0, 120.0, 300.0, 600.0, 900.0, 1800.0, 3600.0, 7200.0, 10800.0,
    ];
    let is_clock = kind == CostKind::Plain(Objective::Time) && least > 10.0;
    CLOCK_S
        .into_iter()
        .find(|&step_s| is_clock && step_s >= least)
        .unwrap_or_else(|| {
            let size = kind.unit_for(least).0;
            let below = round_step(least / size);
            size * if below * size >= least {
                below
            } else {
                round_step(2.6 * below)
            }
        })
}

/// Blends the cells round a place that were reached. NaN where most were not.
fn cost_near(reach: &Reach, at: GridPoint) -> f64 {
    let (mut sum, mut weights) = (0.0, 0.0);
    for (right, down) in [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (1.0, 1.0)] {
        let (column, row) = (at.column.floor() + right, at.row.floor() + down);
        if let Some(cost) = reach
            .cost_of(Cell::new(column as u32, row as u32))
            .filter(|_| column.min(row) >= 0.0)
        {
            let weight = (1.0 - (at.column - column).abs()) * (1.0 - (at.row - row).abs());
            (sum, weights) = (sum + weight * f64::from(cost), weights + weight);
        }
    }
    if weights >= 0.25 {
        sum / weights
    } else {
        f64::NAN
    }
}

/// Marching squares. A line stops at ground that was not reached.
fn isochrone(lattice: &[(Pixel, f64)], columns: usize, level: f64) -> Vec<[Pixel; 2]> {
    let mut strokes = Vec::new();
    for first in
        (0..lattice.len().saturating_sub(columns)).filter(|index| (index + 1) % columns != 0)
    {
        let corners = [0, 1, columns + 1, columns, 0].map(|offset| lattice[first + offset]);
        let mut crossings = corners
            .array_windows()
            .filter(|&&[(_, a), (_, b)]| a < level && b >= level || b < level && a >= level)
            .map(|&[(from, a), (to, b)]| from + (to - from) * ((level - a) / (b - a)));
        while let (Some(from), Some(to)) = (crossings.next(), crossings.next()) {
            strokes.push([from, to]);
        }
    }
    strokes
}

/// Places on each line, with its number from 1, that are clear of each other, the marker and the map's edges.
fn label_places(map: &Map, isochrones: &[Vec<[Pixel; 2]>]) -> Vec<(usize, Pixel)> {
    const APART_ON_A_LINE_PX: f64 = 420.0;
    let origins: Vec<_> = map
        .markers
        .iter()
        .map(|marker| map.window.pixel(marker.at))
        .collect();
    let size_px = map.window.size_px;
    let mut labels = Vec::<(usize, Pixel)>::new();
    for (level, strokes) in (1..).zip(isochrones) {
        // Level with the marker first, so that the labels read along a row.
        let mut places: Vec<_> = strokes.iter().map(|stroke| stroke[0]).collect();
        let slant = |at: &Pixel| {
            origins
                .iter()
                .map(|from| (at.y - from.y).abs() / (at - from).norm())
                .sum::<f64>()
        };
        places.sort_by(|a, b| slant(a).total_cmp(&slant(b)));
        for at in places {
            let is_clear = |other: Pixel, y_px: f64| {
                (other.x - at.x).abs() > 62.0 || (other.y - at.y).abs() > y_px
            };
            let is_apart = |&(its_level, other): &(usize, Pixel)| {
                is_clear(other, 26.0)
                    && (its_level != level || (other - at).norm() > APART_ON_A_LINE_PX)
            };
            let is_inside = (50.0..size_px.x - 70.0).contains(&at.x)
                && (20.0..size_px.y - 44.0).contains(&at.y);
            if is_inside
                && origins.iter().all(|&origin| is_clear(origin, 42.0))
                && labels.iter().all(is_apart)
            {
                labels.push((level, at));
            }
        }
    }
    labels
}
