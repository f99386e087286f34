//! Zones, barriers and roads on a map, with their names.

use nalgebra::{Point2, Vector2};

use super::canvas::{Canvas, INK, PAPER, Pen, Pixel, pixel};
use super::labels::Label;
use super::legend::{LegendRow, Symbol};
use super::palette::{Rgb, mix};
use super::window::MapWindow;
use crate::layers::{Figure, FigureKind, Structure};
use crate::legs::Obstacles;

pub(super) use super::palette::ZONE;
/// The fraction of the zone's colour in ground that is closed at every height, and at only some.
pub(super) const CLOSED_FRACTION: f32 = 0.32;
const PARTLY_CLOSED_FRACTION: f32 = 0.14;
const BORDER: Pen = Pen::new(ZONE, 2.0);
pub(super) const KEPT_BORDER: Pen = Pen::new(super::palette::KEPT_AREA, 2.5);
pub(super) const BARRIER: Pen = Pen::new(super::palette::BARRIER_LINE, 3.5);
pub(super) const ROAD: Pen = Pen::new([70, 62, 52], 2.0);
/// Wider than a route's own casing, so that a road still shows where the route follows it.
const ROAD_CASING: Pen = Pen::new([255, 236, 170], 9.0);
const BRIDGE: Pen = Pen::new(ROAD.colour, 7.0);
const TUNNEL: Pen = Pen::new(ROAD.colour, 7.0).dashed();
/// More roads than this in view are drawn thin, or they would hide the ground.
const MOST_CASED_ROADS: usize = 60;

/// More would hide the map.
const MOST_LABELS: usize = 16;
const MOST_LABEL_LETTERS: usize = 36;
/// Places for a label are tried this far apart.
const LABEL_STEP_PX: f64 = 20.0;

/// What was drawn.
#[derive(Default)]
pub(super) struct Drawn {
    pub legend: Vec<LegendRow>,
    pub labels: Vec<Label>,
}

impl Drawn {
    fn list(&mut self, symbol: Symbol, name: &str) {
        if self.legend.iter().all(|row| row.name != name) {
            self.legend.push(LegendRow::new(symbol, name));
        }
    }

    /// Of many things with one name, such as the parts of a road, only the first is labelled.
    fn label(&mut self, lines: Vec<String>, colour: Rgb, places: impl FnOnce() -> Vec<Pixel>) {
        let is_new = self.labels.iter().all(|label| label.lines != lines);
        if !lines.is_empty() && is_new && self.labels.len() < MOST_LABELS {
            self.labels.push(Label::new(lines, colour, places()));
        }
    }
}

pub(super) fn draw(canvas: &mut Canvas, window: &MapWindow, obstacles: &Obstacles) -> Drawn {
    let mut drawn = Drawn::default();
    let gap = pixel(f64::NAN, f64::NAN);
    let on_page = |at: &Point2<f64>| window.pixel((*at).into());
    for (number, figure) in obstacles.zones.figures().iter().enumerate() {
        let mut outline = Vec::new();
        for corners in figure.rings.iter().flatten() {
            outline.extend(
                corners
                    .iter()
                    .chain(corners.first())
                    .map(|corner| on_page(&corner.at)),
            );
            outline.push(gap);
        }
        for line in &figure.lines {
            outline.extend(line.iter().map(on_page).chain([gap]));
        }
        if !is_in_view(window, &outline) {
            continue;
        }
        let inside = || {
            places_inside(
                window,
                |at| obstacles.zones.figures_around(at).contains(&number),
                &outline,
            )
        };
        match figure.kind {
            FigureKind::Closed => {
                let (fraction, name) = match figure.extent.is_every_height() {
                    true => (CLOSED_FRACTION, "Closed zone"),
                    false => (PARTLY_CLOSED_FRACTION, "Closed at some heights"),
                };
                canvas.polygon(&outline, ZONE, fraction);
                canvas.line(&outline, BORDER);
                drawn.list(
                    Symbol::Area(mix(PAPER, ZONE, 1.4 * f64::from(fraction))),
                    name,
                );
                drawn.label(words(figure), ZONE, inside);
            }
            FigureKind::Open => {
                canvas.line(&outline, KEPT_BORDER);
                drawn.list(Symbol::Line(KEPT_BORDER), "Area to keep within");
                drawn.label(words(figure), KEPT_BORDER.colour, || {
                    places_beside(window, &outline)
                });
            }
            FigureKind::Barrier => {
                canvas.line(&outline, BARRIER);
                drawn.list(Symbol::Line(BARRIER), "Barrier");
                drawn.label(words(figure), BARRIER.colour, || {
                    places_beside(window, &outline)
                });
            }
        }
    }
    let roads = obstacles.roads.iter().flat_map(|roads| roads.set.roads());
    let mut roads: Vec<_> = roads
        .map(|road| (road, Vec::from_iter(road.line.iter().map(on_page))))
        .collect();
    roads.retain(|(_, line)| is_in_view(window, line));
    if roads.len() <= MOST_CASED_ROADS {
        for (_, line) in &roads {
            canvas.line(line, Pen::new(ROAD.colour, ROAD_CASING.width_px + 2.0));
        }
        for (_, line) in &roads {
            canvas.line(line, ROAD_CASING);
            drawn.list(Symbol::Line(ROAD_CASING), "Road");
        }
    }
    for (road, line) in &roads {
        if roads.len() > MOST_CASED_ROADS {
            canvas.line(line, ROAD);
            drawn.list(Symbol::Line(ROAD), "Road");
        }
        if let Some(structure) = road.structure {
            let (pen, name) = match structure {
                Structure::Bridge => (BRIDGE, "Bridge"),
                Structure::Tunnel => (TUNNEL, "Tunnel"),
            };
            canvas.line(line, pen);
            drawn.list(Symbol::Line(pen), name);
        }
        drawn.label(
            road.name.iter().map(|name| shortened(name)).collect(),
            INK,
            || places_beside(window, line),
        );
    }
    drawn
}

/// A figure's name, and under it its heights.
pub(crate) fn words(figure: &Figure) -> Vec<String> {
    let heights = (!figure.extent.is_every_height()).then(|| figure.extent.to_string());
    figure
        .name
        .iter()
        .map(|name| shortened(name))
        .chain(heights)
        .collect()
}

pub(super) fn shortened(name: &str) -> String {
    match name.char_indices().nth(MOST_LABEL_LETTERS) {
        Some((end, _)) => format!("{}...", &name[..end]),
        None => name.to_owned(),
    }
}

fn is_in_view(window: &MapWindow, points: &[Pixel]) -> bool {
    (0..2).all(|axis| {
        points.iter().any(|at| at[axis] >= 0.0)
            && points.iter().any(|at| at[axis] <= window.size_px[axis])
    })
}

pub(super) fn is_on_page(window: &MapWindow, at: &Pixel) -> bool {
    at.coords >= Vector2::zeros() && at.coords <= window.size_px
}

/// Places in an area, from the middle of what is in view outwards, and then beside it in case it is too small.
fn places_inside(
    window: &MapWindow,
    is_inside: impl Fn(Point2<f64>) -> bool,
    outline: &[Pixel],
) -> Vec<Pixel> {
    let along = |axis: usize| {
        (1..(window.size_px[axis] / LABEL_STEP_PX) as u32)
            .map(|step| f64::from(step) * LABEL_STEP_PX)
    };
    let lattice = along(1).flat_map(|y| along(0).map(move |x| pixel(x, y)));
    let mut places: Vec<_> = lattice
        .filter(|&at| is_inside(window.place(at).into()))
        .collect();
    let middle = places.iter().map(|at| at.coords).sum::<Vector2<f64>>() / places.len() as f64;
    places.sort_by(|a, b| {
        (a.coords - middle)
            .norm()
            .total_cmp(&(b.coords - middle).norm())
    });
    places.extend(places_beside(window, outline));
    places
}

/// Places just over and under a line, from the middle of what is in view outwards.
fn places_beside(window: &MapWindow, line: &[Pixel]) -> Vec<Pixel> {
    let mut on_line: Vec<Pixel> = along_in_view(window, line);
    let middle = on_line.len() / 2;
    let mut order: Vec<usize> = (0..on_line.len()).collect();
    order.sort_by_key(|index| index.abs_diff(middle));
    on_line = order.into_iter().map(|index| on_line[index]).collect();
    let beside = |at: Pixel| [-1.0, 1.0].map(|down| pixel(at.x, at.y + down * LABEL_STEP_PX));
    on_line.into_iter().flat_map(beside).collect()
}

/// Points along the part of a line that is in view, at most half a step apart.
pub(super) fn along_in_view(window: &MapWindow, line: &[Pixel]) -> Vec<Pixel> {
    /// Bounds the work on a side that runs far out of view.
    const MOST_STEPS: f64 = 4096.0;
    let mut points: Vec<Pixel> = Vec::new();
    for [from, to] in line.array_windows() {
        let steps = (2.0 * (to - from).norm() / LABEL_STEP_PX)
            .ceil()
            .clamp(1.0, MOST_STEPS);
        for step in 0..steps as u32 {
            let at = from + (to - from) * (f64::from(step) / steps);
            let is_apart = points
                .last()
                .is_none_or(|last| (last - at).norm() >= LABEL_STEP_PX / 4.0);
            if is_apart && is_on_page(window, &at) {
                points.push(at);
            }
        }
    }
    points
}
