//! Zones placed on a terrain and indexed: the one door through which the planner meets them.

use std::sync::Arc;

use nalgebra::Point2;

use super::enclosure::Enclosure;
use super::globe::Bounds;
use super::level::{Datum, Extent, Relief};
use super::outlines::{Outlines, OutlinesBuilder, Stretch, joined};
use super::place::Placer;
use super::placed::{Figure, FigureKind, place_zone};
use super::relief::level_parts;
use super::sight::{Sight, Stay};
use super::zone::Zone;
use crate::error::Result;
use crate::terrain::{Metric, Terrain};

/// How closely floors and tops follow the ground.
#[derive(Clone, Copy)]
struct Fineness {
    /// How much the ground may vary over one level stretch. That much height is given away on a slope.
    step_m: f64,
    /// How far a route keeps from such a floor or top.
    gap_m: f64,
}

/// With the gap, an aircraft that may fly up to 120 m does not skim along a zone that ends at 120 m.
const PLANNING: Fineness = Fineness {
    step_m: 2.0,
    gap_m: 0.1,
};
/// The step is under half of what a check allows for rounding, so that it finds no breach that is not there.
const CHECKING: Fineness = Fineness {
    step_m: 0.02,
    gap_m: 0.0,
};

/// A stretch of a leg, and the altitudes that one zone closes along it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct ZoneSpan {
    /// The zone's place in the list that the set was made from.
    pub zone: usize,
    /// The fractions of the leg at which the stretch starts and ends.
    pub fractions: [f64; 2],
    /// Minus infinity if it cannot be passed under.
    pub floor_m: f64,
    /// Infinity if it cannot be passed over.
    pub top_m: f64,
}

/// What zones make of one place.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cover {
    /// It is open at every height.
    Open,
    /// It is closed at some heights.
    Partly,
    /// It is closed at every height.
    Closed,
}

/// It is cheap to clone.
#[derive(Debug, Clone)]
pub(crate) struct ZoneSet {
    terrain: Terrain,
    /// Everything that is near the terrain, in order of zone.
    figures: Arc<[Figure]>,
    /// The closed polygons and the barriers. A shape's number is that of its figure.
    closed: Arc<Outlines>,
    /// The same without those that begin above the vehicle's greatest height, such as the cells of a facility map.
    within_band: Arc<Outlines>,
    /// Each with the number of its zone.
    enclosures: Arc<[(usize, Enclosure)]>,
    /// Each is one more zone to an aircraft. They are numbered down from `usize::MAX`.
    sights: Arc<[Sight]>,
    /// Barriers are passed over, as on a road.
    is_bridged: bool,
    /// So is water, as on a bridge.
    spans_water: bool,
    has_floors: bool,
    has_tops: bool,
}

impl ZoneSet {
    /// The zones as an aircraft meets them, which keeps within `max_agl_m` of the ground.
    pub fn new(terrain: &Terrain, zones: &[Zone], max_agl_m: f64) -> Result<Self> {
        let mut set = Self::build(terrain, zones, true)?;
        let is_overhead = |figure: &Figure| {
            let floor = figure.extent.floor;
            floor.datum == Datum::Ground && floor.height_m > max_agl_m + PLANNING.gap_m
        };
        if set.figures.iter().any(is_overhead) {
            let mut outlines = OutlinesBuilder::default();
            for (shape, figure) in set.figures.iter().enumerate() {
                if figure.kind != FigureKind::Open && !is_overhead(figure) {
                    figure.add_to(&mut outlines, shape);
                }
            }
            set.within_band = Arc::new(outlines.index());
        }
        Ok(set)
    }

    /// The zones as a vehicle on the ground meets them: their floors and tops make no difference.
    pub fn for_land(terrain: &Terrain, zones: &[Zone]) -> Result<Self> {
        Self::build(terrain, zones, false)
    }

    fn build(terrain: &Terrain, zones: &[Zone], has_heights: bool) -> Result<Self> {
        let placer = Placer::new(terrain.frame());
        let mut figures = Vec::new();
        let mut closed = OutlinesBuilder::default();
        let mut enclosures = Vec::new();
        for (number, zone) in zones.iter().enumerate() {
            let mut placed = place_zone(&placer, terrain, zone, number)?;
            if !has_heights {
                for figure in &mut placed {
                    figure.extent = Extent::EVERY_HEIGHT;
                }
            }
            if zone.is_outside() {
                enclosures.push((number, enclose(terrain, &placed)));
            } else if let Some(figure) = placed.first() {
                figure.add_to(&mut closed, figures.len());
            }
            figures.append(&mut placed);
        }
        // What is closed above an open area is a thing to pass under, and the other way round.
        let any_has = |of_closed: fn(Extent) -> bool, of_open: fn(Extent) -> bool| {
            figures.iter().any(|figure| match figure.kind {
                FigureKind::Open => of_open(figure.extent),
                _ => of_closed(figure.extent),
            })
        };
        let closed = Arc::new(closed.index());
        let has_floor = |extent: Extent| extent.floor.exists();
        let has_top = |extent: Extent| extent.top.exists();
        Ok(Self {
            has_floors: any_has(has_floor, has_top),
            has_tops: any_has(has_top, has_floor),
            is_bridged: false,
            spans_water: false,
            terrain: terrain.clone(),
            figures: figures.into(),
            within_band: closed.clone(),
            closed,
            enclosures: enclosures.into(),
            sights: Arc::new([]),
        })
    }

    /// The same zones, and the air in which an aircraft would break these rules of sight.
    pub fn with_sights(self, sights: Arc<[Sight]>) -> Self {
        let any = |stay| sights.iter().any(|sight| sight.stay == stay);
        Self {
            has_floors: self.has_floors || any(Stay::Hidden),
            has_tops: self.has_tops || any(Stay::Visible),
            sights,
            ..self
        }
    }

    /// The same zones over ground that has been opened again.
    pub fn over(&self, terrain: &Terrain) -> Self {
        Self {
            terrain: terrain.clone(),
            ..self.clone()
        }
    }

    /// The same zones as a vehicle on a road meets them: without the barriers.
    pub fn bridged(&self) -> Self {
        Self {
            is_bridged: true,
            ..self.clone()
        }
    }

    /// The same zones as a vehicle on a bridge or in a tunnel meets them: without the water too.
    pub fn spanned(&self) -> Self {
        Self {
            spans_water: true,
            ..self.bridged()
        }
    }

    fn holds(&self, shape: usize) -> bool {
        let figure = &self.figures[shape];
        !(self.is_bridged && figure.kind == FigureKind::Barrier
            || self.spans_water && figure.is_water)
    }

    pub fn is_empty(&self) -> bool {
        self.closed.is_empty() && self.enclosures.is_empty() && self.sights.is_empty()
    }

    /// Whether no border may be crossed at any height, and nothing else is closed but what they enclose.
    pub fn is_all_walls(&self) -> bool {
        let has_only_outlines = self.enclosures.is_empty() && self.sights.is_empty();
        has_only_outlines && !self.is_bridged && !self.has_floors && !self.has_tops
    }

    /// Whether any zone may be passed under.
    pub fn has_floors(&self) -> bool {
        self.has_floors
    }

    /// Whether any zone may be passed over.
    pub fn has_tops(&self) -> bool {
        self.has_tops
    }

    /// The shapes near the terrain, to draw or to write.
    pub fn figures(&self) -> &[Figure] {
        &self.figures
    }

    /// The numbers of the closed figures that a place is inside.
    pub fn figures_around(&self, at: Point2<f64>) -> Vec<usize> {
        self.closed.around(at)
    }

    /// Whether a place is outside all of some set of areas to keep within.
    pub fn is_outside_areas(&self, at: Point2<f64>) -> bool {
        self.enclosures
            .iter()
            .any(|(_, enclosure)| enclosure.areas().around(at).is_empty())
    }

    /// What is closed at a place, leaving aside any side that passes through it.
    pub fn cover(&self, at: Point2<f64>) -> Cover {
        let of_figure = |shape: usize| {
            if self.figures[shape].extent.is_every_height() {
                Cover::Closed
            } else {
                Cover::Partly
            }
        };
        let inside = self.closed.around(at).into_iter().map(of_figure);
        let outside =
            self.enclosures
                .iter()
                .map(|(_, enclosure)| match &enclosure.areas().around(at)[..] {
                    [] => Cover::Closed,
                    areas if enclosure.opens_every_height(areas) => Cover::Open,
                    _ => Cover::Partly,
                });
        let of_sights = if self.sights.is_empty() {
            Cover::Open
        } else {
            Cover::Partly
        };
        inside.chain(outside).fold(of_sights, Cover::max)
    }

    /// Visits the part of each side that lies in the box between two corners. Only across one can the cover change.
    /// With each comes whether it is a border, and no mere cut in a ring.
    pub fn sides_in(
        &self,
        [low, high]: [Point2<f64>; 2],
        mut visit: impl FnMut([Point2<f64>; 2], bool),
    ) {
        let open = self
            .enclosures
            .iter()
            .map(|(_, enclosure)| enclosure.areas());
        for outlines in open.chain([&*self.closed]) {
            outlines.sides_in(Bounds { low, high }, &mut visit);
        }
    }

    /// Whether [`Self::met`] would give a stretch that is closed at every height. This is quicker.
    pub fn shuts(&self, leg: [Point2<f64>; 2], metric: &Metric, room_m: f64) -> bool {
        let frame = self.terrain.frame();
        let is_solid =
            |shape: usize| self.holds(shape) && self.figures[shape].extent.is_every_height();
        let leaves = |(_, enclosure): &(usize, Enclosure)| {
            let confined = enclosure.confined(frame, leg, metric, room_m);
            confined.iter().any(|stretch| stretch.areas.is_empty())
        };
        // A leg that touches no border is wholly inside or wholly outside.
        self.closed.any_near(frame, leg, metric, room_m, |stretch| {
            is_solid(stretch.shape)
        }) || self.closed.around(leg[0]).into_iter().any(is_solid)
            || self.enclosures.iter().any(leaves)
    }

    /// Visits each stretch of a leg that is inside a zone or within `room_m` of it, seen from above. The leg is in
    /// cells, and `metric` is that at its middle. Stretches may overlap, and come in no particular order.
    ///
    /// A floor or top that follows the ground comes as short, level stretches that close a little too much.
    pub fn met(
        &self,
        leg: [Point2<f64>; 2],
        metric: &Metric,
        room_m: f64,
        visit: impl FnMut(ZoneSpan),
    ) {
        self.met_in_steps(&self.closed, leg, metric, room_m, PLANNING, visit);
    }

    /// As [`Self::met`], for a leg that keeps within the vehicle's greatest height.
    pub fn met_within_band(
        &self,
        leg: [Point2<f64>; 2],
        metric: &Metric,
        room_m: f64,
        visit: impl FnMut(ZoneSpan),
    ) {
        self.met_in_steps(&self.within_band, leg, metric, room_m, PLANNING, visit);
    }

    /// As [`Self::met`], but slower, and true to within what a check allows for rounding.
    pub fn met_finely(
        &self,
        leg: [Point2<f64>; 2],
        metric: &Metric,
        room_m: f64,
        visit: impl FnMut(ZoneSpan),
    ) {
        self.met_in_steps(&self.closed, leg, metric, room_m, CHECKING, visit);
    }

    fn met_in_steps(
        &self,
        closed: &Outlines,
        leg: [Point2<f64>; 2],
        metric: &Metric,
        room_m: f64,
        Fineness { step_m, gap_m }: Fineness,
        mut visit: impl FnMut(ZoneSpan),
    ) {
        let frame = self.terrain.frame();
        let parts = |fractions, follows_ground: bool, visit: &mut dyn FnMut([f64; 2], Relief)| {
            if follows_ground {
                level_parts(
                    &self.terrain,
                    leg,
                    fractions,
                    step_m,
                    |fractions, relief| visit(fractions, relief.widened(gap_m)),
                );
            } else {
                visit(fractions, Relief::UNKNOWN);
            }
        };
        let mut close = |zone: usize, fractions: [f64; 2], [floor_m, top_m]: [f64; 2]| {
            // A floor above the ground can rise through a top above the sea.
            if floor_m < top_m {
                visit(ZoneSpan {
                    zone,
                    fractions,
                    floor_m,
                    top_m,
                });
            }
        };
        for (zone, sight) in (0..=usize::MAX).rev().zip(self.sights.iter()) {
            sight.met(leg, |fractions, closed_m| close(zone, fractions, closed_m));
        }
        let mut stretches = Vec::new();
        if !closed.is_empty() {
            closed.add_inside(leg, &mut stretches);
            closed.add_near(frame, leg, metric, room_m, &mut stretches);
        }
        stretches.retain(|stretch| self.holds(stretch.shape));
        for Stretch { shape, fractions } in joined(stretches) {
            let Figure { zone, extent, .. } = self.figures[shape];
            parts(
                fractions,
                extent.follows_ground(),
                &mut |fractions, mut relief| {
                    let spans = &self.figures[shape].spans;
                    if !spans.is_empty() {
                        let part = fractions.map(|t| leg[0].lerp(&leg[1], t));
                        let within_cells = frame.span_cells(part[0], room_m).max() + 1.0;
                        relief.highest_m = relief
                            .highest_m
                            .max(spans.highest_near_m(part, within_cells));
                    }
                    close(zone, fractions, extent.anywhere_m(relief));
                },
            );
        }
        for (zone, enclosure) in self.enclosures.iter() {
            for confined in enclosure.confined(frame, leg, metric, room_m) {
                let follows_ground = enclosure.follows_ground(&confined.areas);
                parts(
                    confined.fractions,
                    follows_ground,
                    &mut |fractions, relief| {
                        enclosure.closed_m(&confined.areas, relief, |closed_m| {
                            close(*zone, fractions, closed_m)
                        });
                    },
                );
            }
        }
    }
}

fn enclose(terrain: &Terrain, areas: &[Figure]) -> Enclosure {
    let mut outlines = OutlinesBuilder::default();
    for (number, area) in areas.iter().enumerate() {
        area.add_to(&mut outlines, number);
    }
    let extents = areas.iter().map(|area| area.extent).collect();
    Enclosure::new(terrain.frame(), outlines.index(), extents)
}
