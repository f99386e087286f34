//! Where the tiles of a folder lie, and the one grid that holds them all.
//!
//! Tiles of one cell size must share a grid, and form a group. The mosaic has the cells of the finest group.
//! Coarser groups are resampled onto it, and show wherever the finer ones have no data.

use std::path::Path;

use nalgebra::{Matrix2, Point2, Vector2};

use super::grid::{Grid, Purpose};
use super::mosaic::{Content, Mosaic, Tile, TileFile};
use super::names::name;
use super::resample::{Axis, Sampling};
use crate::error::{Error, Result};
use crate::message::Message;
use crate::terrain::Window;

/// How far off a common grid a tile's corner may lie, as coordinates are rounded.
const OFF_GRID_CELLS: f64 = 0.05;
/// Files whose edges agree within this fraction of their size show the same ground.
const SAME_FOOTPRINT: f64 = 0.02;
const TURN_DEG: f64 = 360.0;

pub(super) struct Laid {
    pub mosaic: Mosaic,
    pub size: [usize; 2],
    pub transform: [f64; 6],
    pub warning: Option<Message>,
}

/// A tile's outer corners, in the cells of the finest tile.
struct Footprint<'a> {
    grid: &'a Grid,
    low: Point2<f64>,
    high: Point2<f64>,
}

impl Footprint<'_> {
    fn cells(&self) -> Vector2<f64> {
        Vector2::new(self.grid.width as f64, self.grid.height as f64)
    }

    /// The size of one of its own cells.
    fn cell(&self) -> Vector2<f64> {
        (self.high - self.low).component_div(&self.cells())
    }
}

/// Tiles on one grid, as one raster.
struct Group<'a> {
    first: &'a Grid,
    tiles: Vec<Tile>,
    size: [usize; 2],
    /// Its first corner and the size of its cells, in the cells of the finest tile.
    low: Point2<f64>,
    cell: Vector2<f64>,
}

impl Group<'_> {
    fn high(&self) -> Point2<f64> {
        self.low + self.cell.component_mul(&Vector2::from(self.size).cast())
    }
}

pub(super) fn transform(grid: &Grid) -> Result<[f64; 6]> {
    let problem = "has no georeference, so it has no place among the tiles. Add a world file, or move it out of the folder";
    grid.transform
        .get()?
        .ok_or_else(|| Error::file(&grid.path, problem))
}

pub(super) fn misfit(grid: &Grid, other: &Grid, how: &str) -> Error {
    let fix = "Move one out of the folder, or merge them with gdalwarp";
    Error::file(
        &grid.path,
        format!("does not fit {}: {how}. {fix}", name(&other.path)),
    )
}

/// There is at least one grid, and all have the same CRS.
pub(super) fn lay_out(
    folder: &Path,
    grids: &[Grid],
    purpose: Purpose,
    nodata: Option<f64>,
) -> Result<Laid> {
    let mut placings = grids.iter().map(Placing::of).collect::<Result<Vec<_>>>()?;
    if grids[0]
        .crs
        .get()
        .ok()
        .flatten()
        .is_some_and(|crs| crs.is_geographic())
    {
        join_across_date_line(&mut placings);
    }
    let finest = placings.iter().fold(&placings[0], |finest, placing| {
        // Rounding alone does not displace the first by name.
        let is_finer = placing.cell_area() < finest.cell_area() * (1.0 - 1e-6);
        if is_finer { placing } else { finest }
    });
    let footprints = placings.iter().map(|placing| placing.footprint(finest));
    let footprints = footprints.collect::<Result<Vec<_>>>()?;
    refuse_one_footprint(&footprints)?;
    let groups = by_cell_size(&footprints).into_iter();
    let groups = groups.map(|members| group(folder, &members, nodata));
    let mut groups = groups.collect::<Result<Vec<_>>>()?;
    groups.sort_by(|a, b| a.cell.product().total_cmp(&b.cell.product()));

    // The mosaic has each cell whose centre is on some group.
    let low = groups
        .iter()
        .fold(groups[0].low, |low, group| low.inf(&group.low));
    let high = groups
        .iter()
        .fold(low, |high, group| high.sup(&group.high()));
    let low = low.map(f64::round);
    let size = (high.map(f64::round) - low).map(|cells| cells as usize);
    Grid::check_size(folder, size.x, size.y)?;
    let warning = (groups.len() > 1).then(|| {
        format!(
            "its tiles have cells of {} sizes. The finest, as in {}, are kept and the others are interpolated",
            groups.len(),
            name(&finest.grid.path)
        )
    });
    let tiles = if groups.len() == 1 {
        groups.remove(0).tiles
    } else {
        let resampled = groups
            .into_iter()
            .map(|group| resampled(group, low, finest.grid, purpose));
        resampled.collect::<Result<_>>()?
    };
    let corner = finest.corner + finest.steps * low.coords;
    let steps = finest.steps;
    Ok(Laid {
        mosaic: Mosaic::new(tiles, purpose),
        size: size.into(),
        transform: [
            corner.x, steps.m11, steps.m12, corner.y, steps.m21, steps.m22,
        ],
        warning: warning.map(Message::from),
    })
}

/// Where a tile lies on the map.
struct Placing<'a> {
    grid: &'a Grid,
    corner: Point2<f64>,
    /// A column's step and a row's.
    steps: Matrix2<f64>,
}

impl<'a> Placing<'a> {
    fn of(grid: &'a Grid) -> Result<Self> {
        let [x, x_per_column, x_per_row, y, y_per_column, y_per_row] = transform(grid)?;
        Ok(Self {
            grid,
            corner: Point2::new(x, y),
            steps: Matrix2::new(x_per_column, x_per_row, y_per_column, y_per_row),
        })
    }

    fn cell_area(&self) -> f64 {
        self.steps.determinant().abs()
    }

    fn footprint(&self, finest: &Self) -> Result<Footprint<'a>> {
        let to_cells = finest.steps.try_inverse().unwrap_or_else(Matrix2::zeros);
        let low = Point2::from(to_cells * (self.corner - finest.corner));
        let across = to_cells * self.steps.column(0) * self.grid.width as f64;
        let down = to_cells * self.steps.column(1) * self.grid.height as f64;
        let is_parallel =
            across.y.abs().max(down.x.abs()) <= OFF_GRID_CELLS && across.x > 0.0 && down.y > 0.0;
        let high = low + Vector2::new(across.x, down.y);
        if !is_parallel || !high.coords.sum().is_finite() {
            return Err(misfit(
                self.grid,
                finest.grid,
                "their rows and columns do not run the same way",
            ));
        }
        let grid = self.grid;
        Ok(Footprint { grid, low, high })
    }
}

/// Puts the mosaic's two ends at the widest gap between tiles, so that those beside 180 degrees become neighbours.
fn join_across_date_line(placings: &mut [Placing]) {
    let mut spans: Vec<[f64; 2]> = placings
        .iter()
        .map(|tile| {
            [
                tile.corner.x,
                tile.corner.x + tile.steps.m11 * tile.grid.width as f64,
            ]
        })
        .collect();
    spans.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let east_deg = spans.iter().map(|span| span[1]).fold(f64::MIN, f64::max);
    // A gap must be clearly wider than the one round the back, or a whole world's tiles would be cut by rounding.
    let mut widest_deg = (spans[0][0] + TURN_DEG - east_deg).max(0.0) + 1.0;
    let mut cut_deg = f64::MIN;
    let mut reached_deg = spans[0][1];
    for [west_deg, east_deg] in spans {
        if west_deg - reached_deg > widest_deg {
            widest_deg = west_deg - reached_deg;
            cut_deg = west_deg;
        }
        reached_deg = reached_deg.max(east_deg);
    }
    for placing in placings
        .iter_mut()
        .filter(|placing| placing.corner.x < cut_deg)
    {
        placing.corner.x += TURN_DEG;
    }
}

/// Two files of the same ground are not tiles, and nothing says which of them holds the heights.
fn refuse_one_footprint(footprints: &[Footprint]) -> Result<()> {
    let mut from_west: Vec<_> = footprints.iter().collect();
    from_west.sort_by(|a, b| a.low.x.total_cmp(&b.low.x));
    for (index, one) in from_west.iter().enumerate() {
        let slack = (one.high - one.low) * SAME_FOOTPRINT;
        let near = from_west[index + 1..]
            .iter()
            .take_while(|other| other.low.x - one.low.x <= slack.x);
        let twins = near.filter(|other| {
            (other.low - one.low).abs() <= slack && (other.high - one.high).abs() <= slack
        });
        let names: Vec<_> = twins.map(|twin| name(&twin.grid.path)).collect();
        if !names.is_empty() {
            let problem = format!(
                "covers the same ground as {}, so they are not tiles of one raster. \
                 Give the file that you mean, or move the others out of the folder",
                names.join(" and ")
            );
            return Err(Error::file(&one.grid.path, problem));
        }
    }
    Ok(())
}

fn by_cell_size<'f, 'a>(footprints: &'f [Footprint<'a>]) -> Vec<Vec<&'f Footprint<'a>>> {
    let mut groups: Vec<Vec<&Footprint>> = Vec::new();
    for tile in footprints {
        let has_its_cells = |group: &&mut Vec<&Footprint>| {
            let cells = (tile.high - tile.low).component_div(&group[0].cell());
            (cells - tile.cells()).amax() <= OFF_GRID_CELLS
        };
        match groups.iter_mut().find(has_its_cells) {
            Some(group) => group.push(tile),
            None => groups.push(vec![tile]),
        }
    }
    groups
}

fn group<'a>(folder: &Path, members: &[&Footprint<'a>], nodata: Option<f64>) -> Result<Group<'a>> {
    let first = members[0];
    let mut corners = Vec::new();
    for member in members {
        let corner = (member.low - first.low).component_div(&first.cell());
        let off = corner - corner.map(f64::round);
        if off.norm() > OFF_GRID_CELLS {
            let how = format!(
                "its cells lie {:.2}, {:.2} of a cell off that tile's",
                off.x, off.y
            );
            return Err(misfit(member.grid, first.grid, &how));
        }
        corners.push(corner - off);
    }
    let top_left = corners
        .iter()
        .fold(corners[0], |least, corner| least.inf(corner));
    let mut tiles = Vec::new();
    let mut size = [0, 0];
    for (Footprint { grid, .. }, corner) in members.iter().zip(corners) {
        let [column, row] = (corner - top_left)
            .map(|cells| cells.round() as usize)
            .into();
        size[0] = size[0].max(column.saturating_add(grid.width));
        size[1] = size[1].max(row.saturating_add(grid.height));
        tiles.push(Tile {
            content: Content::File(TileFile {
                path: grid.path.clone(),
                nodata: Vec::from_iter(nodata),
                scale: 1.0,
                offset: 0.0,
                heights: None,
            }),
            place: Window {
                column,
                row,
                width: grid.width,
                height: grid.height,
            },
            sampling: Sampling {
                columns: Axis::aligned(column, grid.width),
                rows: Axis::aligned(row, grid.height),
                blends: false,
            },
        });
    }
    Grid::check_size(folder, size[0], size[1])?;
    Ok(Group {
        first: first.grid,
        tiles,
        size,
        low: first.low + top_left.component_mul(&first.cell()),
        cell: first.cell(),
    })
}

/// A group as one tile of a mosaic whose first corner is at `low`.
fn resampled(group: Group, low: Point2<f64>, finest: &Grid, purpose: Purpose) -> Result<Tile> {
    let is_whole = |cells: &f64| (cells - cells.round()).abs() <= OFF_GRID_CELLS;
    let is_nested = group
        .low
        .iter()
        .chain(group.high().iter())
        .chain(&group.cell)
        .all(is_whole);
    if purpose == Purpose::Layer && !is_nested {
        // Resampling would move the edge of a blocked cell.
        return Err(misfit(
            group.first,
            finest,
            "its cells are not whole numbers of that tile's",
        ));
    }
    if group.cell.min() < 1.0 - OFF_GRID_CELLS {
        return Err(misfit(
            group.first,
            finest,
            "its cells are finer one way and coarser the other",
        ));
    }
    let [columns, rows] = [0, 1].map(|axis| Axis {
        start: (low[axis] - group.low[axis]) / group.cell[axis],
        rate: 1.0 / group.cell[axis],
        cells: group.size[axis],
    });
    let [across, down] = [columns, rows].map(|axis| axis.covered([0.0, f64::INFINITY]));
    let blends = purpose != Purpose::Layer;
    Ok(Tile {
        content: Content::Group(Mosaic::new(group.tiles, purpose)),
        place: Window {
            column: across.start,
            row: down.start,
            width: across.len(),
            height: down.len(),
        },
        sampling: Sampling {
            columns,
            rows,
            blends,
        },
    })
}
