//! What a plan was asked for, on its map: its stops, the lines that it might end on, and the limits that hold it back.

use super::canvas::Pen;
use super::legend::{LegendRow, Symbol};
use super::map::{Line, Map, Marker};
use super::palette::{self, Rgb};
use crate::route::binding_slopes;
use crate::{Limit, Plan, Result};

const DESTINATION: Pen = Pen::new(palette::GOAL, 4.0);
const VIA: Rgb = [250, 250, 250];
const SLOPE_LIMITS: [(Limit, Rgb); 4] = [
    (Limit::MaxClimb, [255, 214, 0]),
    (Limit::MaxDescent, [0, 214, 255]),
    (Limit::MaxSideSlope, [255, 110, 220]),
    (Limit::MaxSlope, [150, 240, 90]),
];

pub(super) fn add_to(map: &mut Map, plan: &Plan) -> Result<()> {
    let route = plan.route();
    let stops = plan.stops();
    let last = stops.len() - 1;
    map.markers.extend(
        stops
            .into_iter()
            .enumerate()
            .map(|(stop, (index, label))| Marker {
                at: route.in_cells()[index].xy().into(),
                colour: match stop {
                    0 => palette::START,
                    _ if stop == last => palette::GOAL,
                    _ => VIA,
                },
                label,
            }),
    );
    let lines = plan
        .destinations
        .iter()
        .flat_map(|it| it.shape.lines(route.terrain().frame()));
    map.lines.splice(
        ..0,
        lines.map(|line| Line {
            places: line.into_iter().map(Into::into).collect(),
            pen: DESTINATION,
            marks_waypoints: false,
        }),
    );
    if !plan.destinations.is_empty() {
        map.legend.push(LegendRow::new(
            Symbol::Line(DESTINATION),
            "Where it may end",
        ));
    }
    if route.vehicle().has_own_heights() {
        return Ok(());
    }
    let binding = binding_slopes(&plan.planner()?.legs()?, route.in_cells());
    for (limit, colour) in SLOPE_LIMITS {
        let before = map.dots.len();
        map.dots.extend(
            binding
                .iter()
                .filter(|it| it.0 == limit)
                .map(|it| (it.1.into(), colour)),
        );
        if map.dots.len() > before {
            let detail = format!("on {} of {} legs", map.dots.len() - before, route.len() - 1);
            map.legend.push(LegendRow {
                detail,
                ..LegendRow::new(Symbol::Marker(colour), &format!("Held by {}", limit.name()))
            });
        }
    }
    Ok(())
}
