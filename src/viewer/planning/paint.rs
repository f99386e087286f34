//! Obstacles that the user paints.

use nalgebra::{Point2, Vector2};
use switchback::{
    Crs, DemOptions, Frame, GridPoint, InputFile, Layer, MapPoint, Result, Source, Terrain, Window,
};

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
        let radius = frame.span_cells(centre, self.radius_m);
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

    /// Paints again the cells of a file that [`Self::to_geotiff`] made. `None` unless it can be read on this DEM.
    pub fn take_up(&mut self, file: &InputFile, dem: &Terrain) -> Option<()> {
        let raster = Terrain::open_with(file, &DemOptions::default().zeros_are_ground()).ok()?;
        let (part, frame) = (raster.frame(), dem.frame());
        if part.crs().map(Crs::name) != frame.crs().map(Crs::name) {
            return None;
        }
        let mask = Layer::open_mask(file, dem).ok()?;
        let [width, height] = [part.width(), part.height()].map(|cells| cells as f64);
        let corners = [(-1.0, -1.0), (width, -1.0), (-1.0, height), (width, height)];
        let on_dem = |(x, y)| Point2::from(frame.to_grid(part.to_map(GridPoint::new(x, y))));
        let [low, high] = bounds(corners.into_iter().map(on_dem))?;
        for row in low.y as usize..(high.y as usize + 2).min(frame.height()) {
            let columns = low.x as usize..(high.x as usize + 2).min(frame.width());
            let painted = columns.filter(|&column| mask.value(column, row) != Some(0.0));
            self.dabs.extend(painted.map(|column| Dab {
                centre: frame.to_map(GridPoint::new(column as f64, row as f64)),
                radius_m: 0.0,
                blocks: true,
            }));
        }
        Some(())
    }

    /// The mask of only the part of the grid that has paint, since the rest may be huge.
    pub fn to_geotiff(&self, frame: &Frame) -> Result<Option<Vec<u8>>> {
        let mut discs = self.discs(frame);
        let reaches = discs
            .iter()
            .flat_map(|disc| [disc.centre - disc.radius, disc.centre + disc.radius]);
        let Some([low, high]) = bounds(reaches) else {
            return Ok(None);
        };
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
        Layer::from_source(&part, Discs(discs))
            .to_geotiff(&part)
            .map(Some)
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
