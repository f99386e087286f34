//! From a file's raster to a layer on a terrain's cells, whatever grid and CRS the file has.

use std::path::Path;
use std::sync::Arc;

use nalgebra::{Point2, Vector2};

use super::grid::{Grid, Unread};
use crate::message::{Setting, message};
use crate::terrain::Raster;
use crate::{Error, Frame, Layer, Result, Source, Terrain, Window};

/// Grids this close are the same one, written with fewer digits or another choice of datum shift.
const SAME_CELLS: f64 = 0.05;
/// Cell corners are projected exactly this far apart, and interpolated in between.
const EXACT_EVERY: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Meaning {
    Mask,
    Factors,
}

pub(super) fn layer(grid: Grid, terrain: &Terrain, meaning: Meaning) -> Result<Layer> {
    let warning = (meaning == Meaning::Factors && grid.has_palette).then(|| {
        message!(
            "{}: it has a palette, so its values look like classes and not like cost factors. \
             For land cover, give {} and {}",
            grid.path.display(),
            Setting::LandCover,
            Setting::Classes
        )
    });
    Ok(aligned(grid, terrain, meaning)?.with_warnings(Vec::from_iter(warning)))
}

/// The same raster with a function applied to each value that it has.
pub(super) fn mapped(grid: Grid, function: impl Fn(f32) -> f32 + Send + Sync + 'static) -> Grid {
    let described = Grid::new(&grid.path, grid.width, grid.height, Unread);
    let transform = grid.transform.clone();
    let crs = grid.crs.clone();
    let stored = grid.into_source(1.0, 0.0, &[], f32::NAN);
    let source = Box::new(Mapped { stored, function });
    Grid {
        source,
        transform,
        crs,
        ..described
    }
}

struct Mapped<S, F> {
    stored: S,
    function: F,
}

impl<S: Source, F: Fn(f32) -> f32 + Send + Sync> Source for Mapped<S, F> {
    fn read(&self, window: Window, values: &mut [f32]) -> Result<()> {
        self.stored.read(window, values)?;
        for value in values.iter_mut().filter(|value| !value.is_nan()) {
            *value = (self.function)(*value);
        }
        Ok(())
    }

    fn block(&self) -> (usize, usize) {
        self.stored.block()
    }
}

fn aligned(mut grid: Grid, terrain: &Terrain, meaning: Meaning) -> Result<Layer> {
    let (own, wanted) = (
        own_frame(&grid, terrain.native_frame())?,
        terrain.frame().clone(),
    );
    if meaning == Meaning::Mask && grid.nodata == Some(0.0) {
        // Rasterised polygons are often tagged so, and the zeros mean open ground.
        grid.nodata = None;
    }
    let (path, scale, offset) = (grid.path.clone(), grid.scale, grid.offset);
    let source = grid.into_source(scale, offset, &[], f32::NAN);
    let corners = [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (1.0, 1.0)]
        .map(|(x, y)| Point2::from(wanted.last().component_mul(&Vector2::new(x, y))));
    let coincides = |&at: &Point2<f64>| {
        convert(&wanted, &own, at).is_some_and(|there| (there - at).norm() <= SAME_CELLS)
    };
    if own.last() == wanted.last() && corners.iter().all(coincides) {
        return Ok(Layer::from_source(&wanted, source));
    }
    require_overlap(&path, &own, &wanted)?;
    Ok(Layer::from_source(
        &wanted,
        Aligned {
            source: Arc::new(source),
            own,
            wanted: wanted.clone(),
            meaning,
        },
    ))
}

pub(super) fn require_overlap(path: &Path, own: &Frame, dem: &Frame) -> Result<()> {
    if overlap(own, dem) || overlap(dem, own) {
        return Ok(());
    }
    let problem = format!(
        "covers {}, and the DEM {}. They do not overlap; check the file and its CRS",
        own.extent(),
        dem.extent()
    );
    Err(Error::file(path, problem))
}

/// What the file does not say is taken from the DEM as it is stored.
pub(super) fn own_frame(grid: &Grid, dem: &Frame) -> Result<Frame> {
    let Some(transform) = grid.transform.get()? else {
        if (grid.width, grid.height) == (dem.width(), dem.height()) {
            return Ok(dem.clone());
        }
        let sizes = format!(
            "has {} x {} cells, and the DEM has {} x {}",
            grid.width,
            grid.height,
            dem.width(),
            dem.height()
        );
        return Err(Error::file(
            &grid.path,
            format!("{sizes}. Give it a georeference or a world file, or the DEM's size"),
        ));
    };
    let crs = grid.crs.get()?.or_else(|| dem.crs().cloned());
    Frame::new(grid.width, grid.height, transform, crs)
        .map_err(|error| Error::file(&grid.path, error.message()))
}

/// From the cells of one frame to those of another.
pub(super) fn convert(from: &Frame, to: &Frame, at: Point2<f64>) -> Option<Point2<f64>> {
    let on_map = from.to_map(at.into());
    let is_other_crs = from
        .crs()
        .zip(to.crs())
        .is_some_and(|(a, b)| a.name() != b.name() || !a.name().starts_with("EPSG"));
    // Where either CRS is not tied to the Earth, the two can only be taken to be the same.
    let via_degrees = from
        .to_lat_lon(on_map)
        .filter(|_| is_other_crs && to.to_lat_lon(to.to_map(Point2::origin().into())).is_some());
    let on_map = via_degrees.map_or(Some(on_map), |degrees| to.from_lat_lon(degrees))?;
    Some(to.to_grid(on_map).into())
}

/// Whether some of a lattice of places on one raster falls on the other.
fn overlap(from: &Frame, to: &Frame) -> bool {
    let mut fractions =
        (0..17 * 17).map(|index| Vector2::new(f64::from(index % 17), f64::from(index / 17)) / 16.0);
    fractions.any(|fraction| {
        convert(from, to, from.last().component_mul(&fraction).into())
            .is_some_and(|at| (to.clamp(at) - at).amax() <= 0.5)
    })
}

/// Each cell takes its value from the file's cells that the box around its square overlaps.
struct Aligned {
    source: Arc<dyn Source>,
    own: Frame,
    wanted: Frame,
    meaning: Meaning,
}

impl Aligned {
    /// `square` is in the file's cells, counted from its corner.
    fn value(&self, stored: &Raster, square: [Point2<f64>; 4]) -> f32 {
        let [low, high] = square.iter().fold([square[0]; 2], |[low, high], at| {
            [low.inf(at), high.sup(at)]
        });
        // A sliver is rounding, not overlap.
        let sliver = (high - low).inf(&Vector2::repeat(1.0)) * 0.01;
        let (first, end) = (
            (low + sliver).map(f64::floor),
            (high - sliver)
                .map(f64::ceil)
                .coords
                .inf(&self.own.last().add_scalar(1.0)),
        );
        let covered = |axis: usize| {
            let fraction = move |index: i64| {
                (high[axis].min(index as f64 + 1.0) - low[axis].max(index as f64)).max(0.0)
            };
            (first[axis].max(0.0) as i64..end[axis] as i64)
                .map(move |index| (index, fraction(index)))
        };
        let mut cells = covered(1).flat_map(|(row, down)| {
            covered(0).map(move |(column, across)| (stored.get(column, row), across * down))
        });
        if self.meaning == Meaning::Mask {
            return f32::from(cells.any(|(value, _)| value != 0.0));
        }
        let (sum, area, least) = cells.fold(
            (0.0, 0.0, 0.0_f32),
            |(sum, area, least), (value, fraction)| {
                (
                    sum + f64::from(value) * fraction,
                    area + fraction,
                    least.min(value),
                )
            },
        );
        // A negative factor is an error, which a mean must not hide.
        if least < 0.0 {
            least
        } else {
            (sum / area) as f32
        }
    }
}

impl Source for Aligned {
    fn read(&self, window: Window, values: &mut [f32]) -> Result<()> {
        // Dropped with this window, so that the layer's own tiles are all that is kept.
        let stored = Raster::new(
            self.own.width(),
            self.own.height(),
            Arc::clone(&self.source),
        );
        let across = window.width.div_ceil(EXACT_EVERY) + 2;
        let exact = (0..across * (window.height.div_ceil(EXACT_EVERY) + 2)).map(|index| {
            let corner = Point2::new(
                window.column + index % across * EXACT_EVERY,
                window.row + index / across * EXACT_EVERY,
            );
            let there = convert(
                &self.wanted,
                &self.own,
                corner.map(|cells| cells as f64 - 0.5),
            );
            there.map_or(Point2::new(-1e9, -1e9), |at| at + Vector2::repeat(0.5))
        });
        let exact: Vec<_> = exact.collect();
        let corner = |x: usize, y: usize| {
            let first = y / EXACT_EVERY * across + x / EXACT_EVERY;
            let [right, down] =
                [x, y].map(|cells| (cells % EXACT_EVERY) as f64 / EXACT_EVERY as f64);
            exact[first].lerp(&exact[first + 1], right).lerp(
                &exact[first + across].lerp(&exact[first + across + 1], right),
                down,
            )
        };
        for (index, value) in values.iter_mut().enumerate() {
            let (x, y) = (index % window.width, index / window.width);
            *value = self.value(
                &stored,
                [
                    corner(x, y),
                    corner(x + 1, y),
                    corner(x, y + 1),
                    corner(x + 1, y + 1),
                ],
            );
        }
        stored.health()
    }

    /// As much ground as one of the file's blocks covers, so that few are decoded twice.
    fn block(&self) -> (usize, usize) {
        let (columns, rows) = self.source.block();
        let scale = self.own.middle_metric().cell_m() / self.wanted.middle_metric().cell_m();
        let scaled = |cells: usize| (cells as f64 * scale.min(1.0)) as usize;
        (scaled(columns), scaled(rows))
    }
}
