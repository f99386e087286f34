//! A map tinted in bands of cost, with a labelled line between each band and the next.

use super::canvas::{INK, PAPER, Pixel};
use super::contours::{Sampled, with_gaps};
use super::labels::Label;
use super::legend::{LegendRow, Symbol};
use super::map::{Map, Marker, SIZE_PX};
use super::page_of_costs;
use super::palette::{self, Rgb, mix, ramp};
use super::scale::round_step;
use super::window::MapWindow;
use crate::grid::Cell;
use crate::{CostKind, GridPoint, Objective, Place, Reach, Result};

const MOST_BANDS: f64 = 10.0;
/// The bands are fitted to this fraction of the ground, so that a few costly corners do not take them all.
const FITTED_FRACTION: f64 = 0.98;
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

/// The reach as a PNG. `levels` are the costs at which its bands end, and `names` are those of its origins.
pub(crate) fn render(reach: &Reach, levels: Option<&[f64]>, names: &[String]) -> Result<Vec<u8>> {
    let coverage = reach.coverage();
    let mut map = Map::around(reach.terrain(), &coverage.outline);
    // A reach is about as tall as it is wide.
    map.window = MapWindow::around(
        reach.terrain().frame(),
        &coverage.outline,
        [SIZE_PX.x; 2].into(),
    );
    map.shows_ramp = false;
    let costs = Sampled::over(&map.window, |at| cost_near(reach, at));
    let mut levels =
        levels.map_or_else(|| fitted_levels(&costs, reach.cost_kind()), <[f64]>::to_vec);
    levels.sort_by(f64::total_cmp);
    levels.dedup();
    levels.truncate(levels.partition_point(|&level| level < coverage.greatest_cost) + 1);
    let has_more = levels
        .last()
        .is_none_or(|&last| coverage.greatest_cost > last);
    let last_band = (levels.len() + usize::from(has_more)).saturating_sub(1);
    let colour = |band: usize| ramp(&COSTS, band as f64 / last_band.max(1) as f64);
    let words = |level: f64| reach.cost_kind().show(level);

    let tint = |at: GridPoint| {
        let cost = cost_near(reach, at);
        let band = levels.partition_point(|&level| level < cost).min(last_band);
        Some((
            if cost.is_nan() {
                UNREACHED
            } else {
                colour(band)
            },
            TINT_FRACTION,
        ))
    };
    map.tint = Some(&tint);
    map.obstacles = Some(&reach.legs().obstacles);
    let (marker_colour, role) = if reach.is_inward() {
        (palette::GOAL, "Goal")
    } else {
        (palette::START, "Start")
    };
    for (index, at) in reach.origins().enumerate() {
        // A point that was typed is named by its own text.
        let label = match names
            .get(index)
            .filter(|name| name.parse::<Place>().is_err() && !name.is_empty())
        {
            Some(name) => name.clone(),
            None if reach.origins().len() == 1 => role.to_owned(),
            None => format!("{role} {}", index + 1),
        };
        map.markers.push(Marker {
            at,
            colour: marker_colour,
            label,
        });
    }
    let beyond = levels
        .last()
        .filter(|_| has_more)
        .map(|&last| format!("Over {}", words(last)));
    for (band, name) in levels
        .iter()
        .map(|&level| format!("Up to {}", words(level)))
        .chain(beyond)
        .enumerate()
    {
        map.legend.push(LegendRow::new(
            Symbol::Area(mix(PAPER, colour(band), TINT_FRACTION)),
            &name,
        ));
    }
    map.legend
        .push(LegendRow::new(Symbol::Area(UNREACHED), "Not reached"));

    let origins = Vec::from_iter(reach.origins().map(|at| map.window.pixel(at)));
    for &level in &levels {
        let strokes = costs.line_at(level);
        map.isolines.extend(with_gaps(&strokes));
        map.labels.push(Label::new(
            vec![words(level)],
            INK,
            label_places(&strokes, &origins),
        ));
    }
    page_of_costs(
        reach.vehicle(),
        reach.cost_kind(),
        &reach.ignored_limits(),
        &map,
        28.0,
    )?
    .png()
}

/// Round costs in even steps.
fn fitted_levels(costs: &Sampled, kind: CostKind) -> Vec<f64> {
    let mut costs = Vec::from_iter(costs.known());
    costs.sort_unstable_by(f64::total_cmp);
    let fitted = costs
        .get((costs.len() as f64 * FITTED_FRACTION) as usize)
        .copied();
    let fitted = fitted.filter(|cost| *cost > 0.0).unwrap_or(1.0);
    let step = band_step(fitted / MOST_BANDS, kind);
    (1..=(fitted / step).ceil() as u32)
        .map(|band| f64::from(band) * step)
        .collect()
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

/// The places on an isochrone, those level with the origins first, so that the labels read along a row.
fn label_places(strokes: &[[Pixel; 2]], origins: &[Pixel]) -> Vec<Pixel> {
    let slant = |at: &Pixel| {
        origins
            .first()
            .map_or(0.0, |from| (at.y - from.y).abs() / (at - from).norm())
    };
    let mut places = Vec::from_iter(strokes.iter().map(|stroke| stroke[0]));
    places.sort_by(|a, b| slant(a).total_cmp(&slant(b)));
    places
}
