//! The picture of a trip with no route: the ground joined to each end, and the reason.

use super::canvas::{INK, Lettering, PAPER, Pen, pixel};
use super::legend::{LegendRow, Symbol};
use super::map::{Line, Map, Marker};
use super::palette::{GOAL, RAW, Rgb, SMOOTHED, START, mix};
use super::{LEFT_PX, MAP_TOP_PX, WIDTH_PX, page, scale};
use crate::{Explanation, GridPoint, Result, TripPoint};

/// Bluer and redder than the markers, to stand out from green low ground.
const TINTS: [Rgb; 2] = [[0, 190, 200], [226, 60, 150]];
const BOTH: Rgb = [240, 215, 50];
const TINT_FRACTION: f64 = 0.55;
const LINE_PX: f64 = 30.0;
const LINE_LETTERS: usize = 135;

impl Explanation {
    /// A PNG of the ground joined to each end, the partial path and the reason.
    pub fn to_png(&self) -> Result<Vec<u8>> {
        render(self)
    }
}

fn render(why: &Explanation) -> Result<Vec<u8>> {
    let (partial, sides) = (why.partial(), why.surroundings());
    let path: Vec<GridPoint> = partial
        .in_cells()
        .iter()
        .map(|point| point.xy().into())
        .collect();
    let mut framed = path.clone();
    framed.extend(sides.iter().flat_map(|side| &side.places));
    framed.extend(
        why.shut_in()
            .and_then(|side| side.bounds)
            .into_iter()
            .flatten()
            .map(GridPoint::from),
    );

    let tint = |at: GridPoint| match [sides[0].contains(at), sides[1].contains(at)] {
        [true, true] => Some((BOTH, TINT_FRACTION)),
        [true, false] => Some((TINTS[0], TINT_FRACTION)),
        [false, true] => Some((TINTS[1], TINT_FRACTION)),
        [false, false] => None,
    };
    let mut map = Map::around(partial.terrain(), &framed);
    map.obstacles = Some(partial.obstacles());
    map.tint = Some(&tint);
    let row = |symbol, name: &str, detail| LegendRow {
        detail,
        ..LegendRow::new(symbol, name)
    };
    let area = |colour| Symbol::Area(mix(PAPER, colour, 0.7));
    for ((side, colour), words) in sides.iter().zip(TINTS).zip(["Reached from", "Leads to"]) {
        map.legend.push(row(
            area(colour),
            &format!("{words} {}", side.point()),
            side.area_text(),
        ));
    }
    if why.shut_in().is_none() {
        map.legend.push(LegendRow::new(area(BOTH), "Both"));
    }
    let pen = Pen::new(RAW, 3.0);
    map.legend.push(row(
        Symbol::Line(pen),
        "Partial path",
        scale::length(partial.length_m()),
    ));
    let left = format!(
        "{} from {}",
        scale::length(why.distance_left_m()),
        sides[1].point()
    );
    map.legend
        .push(row(Symbol::Marker(SMOOTHED), "Nearest point reached", left));

    // The legend names the nearest point, which is often too near an end for a label.
    map.markers.extend(path.last().map(|&at| Marker {
        at,
        colour: SMOOTHED,
        label: String::new(),
    }));
    for (side, colour) in sides.iter().zip([START, GOAL]) {
        let label = match side.point() {
            TripPoint::Start => "Start".to_owned(),
            TripPoint::Via(index) => format!("Via {}", index + 1),
            TripPoint::Goal => "Goal".to_owned(),
        };
        map.markers.extend(side.places.iter().map(|&at| Marker {
            at,
            colour,
            label: label.clone(),
        }));
    }
    map.lines.push(Line {
        places: path,
        pen,
        marks_waypoints: false,
    });

    let text = format!("No route: {why}");
    let lines: Vec<_> = text
        .lines()
        .enumerate()
        .flat_map(|(index, line)| wrapped(line, index == 0))
        .collect();
    let mut page = page(partial.vehicle(), &map, LINE_PX * (lines.len() + 1) as f64)?;
    for (index, (line, is_bold)) in lines.iter().enumerate() {
        let lettering = Lettering::new(
            page.fitting_size_px(line, 20.0, WIDTH_PX - 2.0 * LEFT_PX),
            INK,
        );
        let at = pixel(
            LEFT_PX,
            MAP_TOP_PX + map.window.size_px.y + LINE_PX * (index + 1) as f64,
        );
        page.text(
            line,
            at,
            if *is_bold {
                lettering.bold()
            } else {
                lettering
            },
        );
    }
    page.png()
}

fn wrapped(text: &str, is_bold: bool) -> Vec<(String, bool)> {
    let mut lines: Vec<(String, bool)> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some((line, _)) if line.len() + word.len() < LINE_LETTERS => line.extend([" ", word]),
            _ => lines.push((word.to_owned(), is_bold)),
        }
    }
    lines
}
