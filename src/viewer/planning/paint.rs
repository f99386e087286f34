//! Obstacles that the user paints.

use std::path::Path;

use nalgebra::{Point2, Vector2};

use crate::error::Result;
use crate::terrain::{Frame, GridPoint, Layer, MapPoint, Source, Window};
use crate::viewer::skin::{OBSTACLE, Skin, texel};
use crate::viewer::stage::bounds;

/// So that a stroke leaves no gap between cells.
const LEAST_RADIUS_CELLS: f64 = 0.75;

#[derive(Clone, Copy, PartialEq)]
struct Dab {
    centre: MapPoint,
    radius_m: f64,
    blocks: bool,
}

/// Discs that block or clear cells, the later over the earlier. They are on the map, so that they suit any grid.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Paint {
    dabs: Vec<Dab>,
    pub is_mid_stroke: bool,
}

/// A dab in the cells of a grid.
struct Disc {
    centre: Point2<f64>,
    /// In columns and rows.
    radius: Vector2<f64>,
    blocks: bool,
}

impl Dab {
    fn on(&self, frame: &Frame) -> Disc {
        let centre = frame.to_grid(self.centre).into();
        let radius = frame.metric(centre).span(self.radius_m);
        Disc {
            centre,
            radius: radius.map(|cells| cells.max(LEAST_RADIUS_CELLS)),
            blocks: self.blocks,
        }
    }
}

impl Paint {
    /// Carries the stroke on to a place, with no gap however far the pointer has jumped.
    pub fn stroke_to(&mut self, frame: &Frame, at: GridPoint, radius_m: f64, blocks: bool) {
        let dab = |at: Point2<f64>| Dab {
            centre: frame.to_map(at.into()),
            radius_m,
            blocks,
        };
        let to = dab(at.into()).on(frame);
        let last = self.dabs.last().filter(|_| self.is_mid_stroke);
        let from = last.map_or(to.centre, |last| last.on(frame).centre);
        let radii = (to.centre - from).component_div(&to.radius).norm();
        let count = (2.0 * radii).ceil().max(1.0);
        for step in 1..=count as u32 {
            self.dabs
                .push(dab(from.lerp(&to.centre, f64::from(step) / count)));
        }
        self.is_mid_stroke = true;
    }

    pub fn is_empty(&self) -> bool {
        self.dabs.is_empty()
    }

    pub fn show_on(&self, frame: &Frame, mut skin: Skin) -> Skin {
        for disc in self.discs(frame) {
            let cover = if disc.blocks { 215 } else { 0 };
            skin.dab(disc.centre.into(), disc.radius, texel(OBSTACLE, cover));
        }
        skin
    }

    pub fn mask(&self, frame: &Frame) -> Layer {
        Layer::from_source(frame, Discs(self.discs(frame)))
    }

    /// Writes the mask of only the part of the grid that has paint, since the rest may be huge.
    pub fn save(&self, frame: &Frame, path: &Path) -> Result<()> {
        let mut discs = self.discs(frame);
        let reaches = discs
            .iter()
            .flat_map(|disc| [disc.centre - disc.radius, disc.centre + disc.radius]);
        let [low, high] = bounds(reaches).unwrap_or_default();
        let first = low.map(f64::floor);
        let size = (high - first).map(|cells| cells.ceil() as usize + 2);
        let corner = frame.to_map((first - Vector2::repeat(0.5)).into());
        let mut transform = frame.transform();
        transform[0] = corner.x;
        transform[3] = corner.y;
        let part = Frame::new(size.x, size.y, transform, frame.crs().cloned())?;
        for disc in &mut discs {
            disc.centre -= first.coords;
        }
        Layer::from_source(&part, Discs(discs)).save(path, &part)
    }

    fn discs(&self, frame: &Frame) -> Vec<Disc> {
        self.dabs.iter().map(|dab| dab.on(frame)).collect()
    }
}

struct Discs(Vec<Disc>);

impl Source for Discs {
    fn read(&self, window: Window, values: &mut [f32]) -> Result<()> {
        values.fill(0.0);
        for disc in &self.0 {
            let centre = disc.centre - Point2::new(window.column as f64, window.row as f64);
            let span = |axis: usize, size: usize| {
                (centre[axis] - disc.radius[axis]) as usize
                    ..((centre[axis] + disc.radius[axis] + 1.0) as usize).min(size)
            };
            for y in span(1, window.height) {
                for x in span(0, window.width) {
                    let offset = Vector2::new(x as f64, y as f64) - centre;
                    if offset.component_div(&disc.radius).norm() <= 1.0 {
                        values[y * window.width + x] = f32::from(disc.blocks);
                    }
                }
            }
        }
        Ok(())
    }
}
