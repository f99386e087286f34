//! A map of a corridor, tinted in bands by how much dearer than the best a route through each place is.

use super::canvas::{INK, PAPER, Pen};
use super::legend::{LegendRow, Symbol};
use super::map::{Line, Map, Marker};
use super::page_of_costs;
use super::palette::{self, Rgb, mix};
use crate::analysis::{Corridor, CostKind};
use crate::error::Result;
use crate::terrain::GridPoint;

/// Even bands from the best route outwards, and from dark to light so that the order holds without colour.
const BANDS: [Rgb; 4] = [
    [164, 72, 156],
    [232, 104, 92],
    [253, 180, 80],
    [255, 246, 150],
];
const TINT_FRACTION: f64 = 0.85;
const BELOW_MAP_PX: f64 = 28.0;

/// The corridor as a PNG.
pub(crate) fn render(corridor: &Corridor) -> Result<Vec<u8>> {
    let band_percent = corridor.within_percent() / BANDS.len() as f64;
    let tint = |at: GridPoint| {
        let cell = [at.column, at.row].map(|cells| cells.round() as u32);
        let excess = corridor.excess_of(cell.into())?;
        let band = (f64::from(excess) / band_percent) as usize;
        Some((BANDS[band.min(BANDS.len() - 1)], TINT_FRACTION))
    };
    let mut map = Map::around(corridor.terrain(), &corridor.outline());
    map.tint = Some(&tint);
    map.obstacles = Some(&corridor.legs().obstacles);

    let path = corridor.best_path().in_cells();
    let places: Vec<GridPoint> = path.iter().map(|at| at.xy().into()).collect();
    let ends = [
        (places[0], palette::START, "Start"),
        (places[places.len() - 1], palette::GOAL, "Goal"),
    ];
    for (at, colour, label) in ends {
        let label = label.to_owned();
        map.markers.push(Marker { at, colour, label });
    }
    let pen = Pen::new(INK, 2.0);
    map.lines.push(Line {
        places,
        pen,
        marks_waypoints: false,
    });

    let mut best = LegendRow::new(Symbol::Line(pen), "Best raw path");
    best.detail = corridor.cost_kind().show(corridor.best_cost());
    map.legend.push(best);
    for (number, colour) in (1..).zip(BANDS) {
        let percent = CostKind::Custom.show(f64::from(number) * band_percent);
        let symbol = Symbol::Area(mix(PAPER, colour, TINT_FRACTION));
        map.legend
            .push(LegendRow::new(symbol, &format!("Within {percent}%")));
    }
    let (vehicle, ignored) = (&corridor.legs().vehicle, corridor.ignored_limits());
    page_of_costs(vehicle, corridor.cost_kind(), &ignored, &map, BELOW_MAP_PX)?.png()
}
