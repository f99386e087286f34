//! One zone on a terrain: its shapes in cells, and whether its heights make sense over that ground.

use nalgebra::{Point2, Vector2};

use super::globe::Bounds;
use super::level::{Datum, Extent, LOWEST_AIRSPACE_TOP_M, Level};
use super::outlines::OutlinesBuilder;
use super::place::{Erring, Placer, Ring};
use super::spans::Spans;
use super::zone::{Shape, Zone};
use crate::error::{Error, Result};
use crate::message::{Message, Setting, message};
use crate::terrain::Terrain;

/// The most rows and columns that are sampled to find ground under a zone's top.
const MOST_SAMPLES_A_SIDE: f64 = 1024.0;

/// An area is as narrow as a river if it is about this many times as long as it is wide.
const NARROWNESS: f64 = 5.0;

/// What a shape of a zone is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FigureKind {
    /// An area to keep out of.
    Closed,
    /// A line not to cross.
    Barrier,
    /// One of the areas to keep within.
    Open,
}

/// A polygon, a circle or a line, in cells. What is far from the terrain has been cut off.
#[derive(Debug, Clone)]
pub(crate) struct Figure {
    /// The zone's place in the list that the set was made from.
    pub zone: usize,
    pub kind: FigureKind,
    pub name: Option<String>,
    pub extent: Extent,
    /// An area's outline, and then its holes.
    pub rings: Vec<Ring>,
    /// A barrier's parts.
    pub lines: Vec<Vec<Point2<f64>>>,
    pub spans: Spans,
    /// It is said to be water, or is as narrow as a river.
    pub is_water: bool,
}

impl Figure {
    pub(super) fn add_to(&self, outlines: &mut OutlinesBuilder, shape: usize) {
        outlines.add_polygon(shape, &self.rings);
        for line in &self.lines {
            outlines.add_line(shape, line);
        }
    }

    fn is_narrow(&self) -> bool {
        let outline = self.rings.iter().take(1).flatten();
        let sides = outline.flat_map(|corners| corners.iter().zip(corners.iter().cycle().skip(1)));
        let area_cells = sides
            .map(|(from, to)| from.at.coords.perp(&to.at.coords))
            .sum::<f64>()
            .abs()
            / 2.0;
        let bounds = Bounds::around(self.points());
        (bounds.high - bounds.low).norm_squared() >= NARROWNESS * area_cells
    }

    pub fn points(&self) -> impl Iterator<Item = Point2<f64>> {
        let corners = self
            .rings
            .iter()
            .flatten()
            .flatten()
            .map(|corner| corner.at);
        corners.chain(self.lines.iter().flatten().copied())
    }
}

/// A zone's figures: one, or one for each area that it is the outside of, less those that are far away.
pub(super) fn place_zone(
    placer: &Placer,
    terrain: &Terrain,
    zone: &Zone,
    number: usize,
) -> Result<Vec<Figure>> {
    let (parts, is_open) = match &zone.shape {
        Shape::Outside(_) if !zone.extent.is_every_height() => {
            let problem =
                "the outside of some areas has no floor or top of its own; give them to the areas";
            return Err(blame(zone, true, &problem.into()));
        }
        Shape::Outside(areas) => (&areas[..], true),
        _ => (std::slice::from_ref(zone), false),
    };
    let mut figures = Vec::new();
    for part in parts {
        let figure = figure(placer, part, number, is_open)
            .map_err(|problem| blame(part, is_open, &problem))?;
        if figure.points().next().is_some() {
            check_heights(terrain, &figure, part.buffer_m)
                .map_err(|problem| blame(part, is_open, &problem))?;
            figures.push(Figure {
                spans: Spans::of(part, terrain),
                is_water: part.is_water || figure.is_narrow(),
                ..figure
            });
        }
    }
    Ok(figures)
}

fn blame(zone: &Zone, is_open: bool, problem: &Message) -> Error {
    let problem = message!("in {}, {}", zone.title(), problem);
    match &zone.file {
        Some(file) => Error::file(file, problem),
        None if is_open => Error::setting(Setting::KeepWithin, problem),
        None => Error::setting(Setting::Avoid, problem),
    }
}

fn figure(placer: &Placer, zone: &Zone, number: usize, is_open: bool) -> Result<Figure, Message> {
    let mut figure = Figure {
        is_water: false,
        zone: number,
        kind: if is_open {
            FigureKind::Open
        } else {
            FigureKind::Closed
        },
        name: zone.name.clone(),
        extent: zone.extent,
        rings: Vec::new(),
        lines: Vec::new(),
        spans: Spans::default(),
    };
    match &zone.shape {
        Shape::Polygon(rings) => figure.rings = placer.polygon(rings)?,
        Shape::Circle { centre, radius_m } => {
            let erring = if is_open {
                Erring::Inside
            } else {
                Erring::Outside
            };
            figure.rings = placer.circle(*centre, *radius_m, erring)?;
        }
        Shape::Barrier(line) if !is_open => {
            figure.kind = FigureKind::Barrier;
            figure.lines = placer.line(line)?;
        }
        _ => {
            return Err(
                "only a polygon or a circle can be kept within. Draw the area as one".into(),
            );
        }
    }
    Ok(figure)
}

fn check_heights(terrain: &Terrain, figure: &Figure, buffer_m: f64) -> Result<(), Message> {
    let Extent { floor, top } = figure.extent;
    if figure.extent.is_upside_down() {
        return Err(message!(
            "the floor, {floor}, is not under the top, {top}. Correct or remove one"
        ));
    }
    let top = figure.extent.widened(-buffer_m).top;
    if !top.exists() || top.datum != Datum::Sea && !top.datum.is_unstated() {
        return Ok(());
    }
    let opens_nothing = figure.kind == FigureKind::Open && top.datum.is_unstated();
    let top = Level::new(top.height_m, Datum::Sea);
    // Real airspace may top out below the hills at its rim, when the rim is all of it that the DEM shows.
    let is_all_on_dem = figure.points().all(|at| terrain.frame().holds(at));
    let is_doubtful = is_all_on_dem || opens_nothing || top.height_m < LOWEST_AIRSPACE_TOP_M;
    match is_doubtful.then(|| lowest_ground_over_m(terrain, figure, top.height_m)) {
        Some(Some(lowest_m)) => Err(message!(
            "the top, {top} above sea level, is under all of its ground, which is at {lowest_m:.0} m or more. \
             If it is a height above the ground, write it as '{top} AGL'"
        )),
        _ => Ok(()),
    }
}

/// The lowest ground in a figure, if some is known and all of that is over `altitude_m`.
fn lowest_ground_over_m(terrain: &Terrain, figure: &Figure, altitude_m: f64) -> Option<f64> {
    let frame = terrain.frame();
    let mut lowest_m = f64::INFINITY;
    let mut is_over = |at: Point2<f64>| {
        lowest_m = lowest_m.min(terrain.ground_m(at));
        lowest_m > altitude_m
    };
    // The first corner settles nearly every sound zone.
    if !figure
        .points()
        .filter(|&at| frame.holds(at))
        .all(&mut is_over)
    {
        return None;
    }
    let bounds = Bounds::around(figure.points());
    let low = frame.clamp(bounds.low).map(f64::floor);
    let size = frame.clamp(bounds.high).map(f64::ceil) - low;
    let stride = (size.max() / MOST_SAMPLES_A_SIDE).ceil().max(1.0);
    let mut outlines = OutlinesBuilder::default();
    figure.add_to(&mut outlines, 0);
    let outlines = outlines.index();
    for row in 0..=(size.y / stride) as u32 {
        for column in 0..=(size.x / stride) as u32 {
            let at = low + Vector2::new(column, row).cast() * stride;
            let square = Bounds::around([at]).padded(Vector2::repeat(stride / 2.0));
            let is_in_figure = outlines.crosses(square) || !outlines.around(at).is_empty();
            if is_in_figure && !is_over(at) {
                return None;
            }
        }
    }
    Some(lowest_m).filter(|lowest_m| lowest_m.is_finite())
}
