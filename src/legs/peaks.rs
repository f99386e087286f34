//! The cell centres near a leg that may set an aircraft's height, without reading all the others.
//!
//! This is branch and bound over a pyramid of maxima (Tevs, Ihrke and Seidel, "Maximum mipmaps", 2008). Blocks are
//! tried highest first, and one that is no higher than what the leg must already clear is passed over whole.

use std::sync::OnceLock;

use nalgebra::{Point2, Vector2};

use crate::layers::within_disc;
use crate::terrain::{Metric, Terrain};

const TILE: i64 = 256;
/// The side of the smallest block, whose cells are read one by one.
const LEAF: i64 = 4;
/// What the leg must clear is known at the ends of this many equal parts of it.
const PARTS: usize = 16;

/// The highest cell of each block of a tile, row by row: first for the leaves, and last for the whole tile.
type Pyramid = Vec<Vec<f32>>;

/// A pyramid for each tile of a terrain, made on first touch.
#[derive(Default)]
pub(super) struct Peaks {
    tiles: OnceLock<Vec<OnceLock<Pyramid>>>,
}

impl Peaks {
    fn tile(&self, terrain: &Terrain, tile: Vector2<i64>) -> &Pyramid {
        let across = terrain.frame().width().div_ceil(TILE as usize);
        let down = terrain.frame().height().div_ceil(TILE as usize);
        let tiles = self
            .tiles
            .get_or_init(|| (0..across * down).map(|_| OnceLock::new()).collect());
        tiles[tile.y as usize * across + tile.x as usize]
            .get_or_init(|| pyramid(terrain, tile * TILE))
    }

    /// Visits centres within `radius_m` of a leg, each with the fractions of the leg between which it is that near,
    /// until `visit` returns false. A straight or arched profile that clears these, and the heights that are given for its
    /// two ends, clears the others too.
    pub fn visit(
        &self,
        terrain: &Terrain,
        leg: [Point2<f64>; 2],
        metric: Metric,
        radius_m: f64,
        [first_m, last_m]: [f64; 2],
        visit: impl FnMut([f64; 2], f64) -> bool,
    ) -> bool {
        let frame = terrain.frame();
        let reach = metric.span(radius_m);
        let [first, last] = [leg[0].inf(&leg[1]) - reach, leg[0].sup(&leg[1]) + reach]
            .map(|corner| frame.clamp(corner).map(|cells| cells as i64 / TILE));
        let mut search = BranchAndBound {
            terrain,
            start: leg[0],
            travel: metric.metres(leg[1] - leg[0]),
            metric,
            radius_m,
            half_diagonal_m: metric
                .length_m(Vector2::new(0.5, 0.5))
                .max(metric.length_m(Vector2::new(0.5, -0.5))),
            cleared_m: std::array::from_fn(|part| {
                first_m + (last_m - first_m) * (part as f64 / PARTS as f64)
            }),
            visit,
        };
        let mut tiles =
            (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| Vector2::new(x, y)));
        tiles.all(|tile| {
            let whole = Block {
                corner: tile * TILE,
                side: TILE,
            };
            search.fractions_near(whole).is_none() || search.enter(self.tile(terrain, tile), whole)
        })
    }
}

fn pyramid(terrain: &Terrain, origin: Vector2<i64>) -> Pyramid {
    let mut across = (TILE / LEAF) as usize;
    // `max` passes over a cell with no data.
    let mut leaves = vec![f32::NEG_INFINITY; across * across];
    let mut line = [0.0; TILE as usize];
    for row in 0..TILE {
        terrain
            .heights()
            .copy_row(origin.x, origin.y + row, &mut line);
        let peaks = &mut leaves[(row / LEAF) as usize * across..];
        for (peak, cells) in peaks.iter_mut().zip(line.chunks_exact(LEAF as usize)) {
            *peak = cells.iter().copied().fold(*peak, f32::max);
        }
    }
    let mut levels = vec![leaves];
    while across > 1 {
        let mut coarser = vec![f32::NEG_INFINITY; across * across / 4];
        for (index, &peak) in levels[levels.len() - 1].iter().enumerate() {
            let parent = &mut coarser[index / across / 2 * (across / 2) + index % across / 2];
            *parent = parent.max(peak);
        }
        levels.push(coarser);
        across /= 2;
    }
    levels
}

#[derive(Clone, Copy)]
struct Block {
    /// Its first cell.
    corner: Vector2<i64>,
    side: i64,
}

impl Block {
    fn peak_m(self, pyramid: &Pyramid) -> f32 {
        let within = self.corner.map(|cells| cells % TILE / self.side);
        pyramid[(self.side / LEAF).ilog2() as usize]
            [(within.y * (TILE / self.side) + within.x) as usize]
    }
}

struct BranchAndBound<'a, Visit> {
    terrain: &'a Terrain,
    start: Point2<f64>,
    travel: Vector2<f64>,
    metric: Metric,
    radius_m: f64,
    /// From a cell's centre to its farthest corner.
    half_diagonal_m: f64,
    /// The highest ground visited so far that is near each end of a part.
    cleared_m: [f64; PARTS + 1],
    visit: Visit,
}

impl<Visit: FnMut([f64; 2], f64) -> bool> BranchAndBound<'_, Visit> {
    /// The fractions of the leg between which it may be near some centre of a block.
    fn fractions_near(&self, block: Block) -> Option<[f64; 2]> {
        let extent = (block.side - 1) as f64;
        let middle = Point2::from(block.corner.cast().add_scalar(extent / 2.0));
        let radius_m = self.radius_m + extent * self.half_diagonal_m;
        within_disc(
            self.travel,
            self.metric.metres(middle - self.start),
            radius_m,
        )
    }

    fn is_cleared(&self, [first, last]: [f64; 2], ground_m: f64) -> bool {
        let ends = (first * PARTS as f64) as usize..=(last * PARTS as f64).ceil() as usize;
        self.cleared_m[ends]
            .iter()
            .all(|&cleared_m| ground_m <= cleared_m)
    }

    fn enter(&mut self, pyramid: &Pyramid, block: Block) -> bool {
        let peak_m = f64::from(block.peak_m(pyramid));
        if self
            .fractions_near(block)
            .is_none_or(|fractions| self.is_cleared(fractions, peak_m))
        {
            return true;
        }
        if block.side == LEAF {
            return (0..LEAF * LEAF)
                .all(|index| self.read(block.corner + Vector2::new(index % LEAF, index / LEAF)));
        }
        let side = block.side / 2;
        let mut quarters = [(0, 0), (side, 0), (0, side), (side, side)].map(|(x, y)| Block {
            corner: block.corner + Vector2::new(x, y),
            side,
        });
        quarters.sort_by(|a, b| b.peak_m(pyramid).total_cmp(&a.peak_m(pyramid)));
        quarters
            .into_iter()
            .all(|quarter| self.enter(pyramid, quarter))
    }

    fn read(&mut self, cell: Vector2<i64>) -> bool {
        let ground_m = f64::from(self.terrain.heights().get(cell.x, cell.y));
        let fractions = self.fractions_near(Block {
            corner: cell,
            side: 1,
        });
        let Some(fractions) = fractions
            .filter(|&fractions| !ground_m.is_nan() && !self.is_cleared(fractions, ground_m))
        else {
            return true;
        };
        let ends = (fractions[0] * PARTS as f64).ceil() as usize
            ..(fractions[1] * PARTS as f64) as usize + 1;
        for cleared_m in self.cleared_m.get_mut(ends).unwrap_or_default() {
            *cleared_m = cleared_m.max(ground_m);
        }
        (self.visit)(fractions, ground_m)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::terrain::Frame;

    #[test]
    fn the_deepest_centre_under_a_line_is_found_among_a_few() {
        let mut random = fastrand::Rng::with_seed(1);
        let frame = Frame::new(300, 300, [0.0, 2.0, 0.5, 0.0, 0.0, -3.0], None).unwrap();
        let hills = |column: usize, row: usize| {
            40.0 * (column as f32 / 31.0).sin() * (row as f32 / 23.0).cos()
        };
        let terrain = Terrain::from_fn(frame, hills);
        let metric = terrain.frame().middle_metric();
        let peaks = Peaks::default();
        let mut visited = 0;
        let mut near = 0;
        for _ in 0..40 {
            let start = Point2::new(random.f64(), random.f64()) * 299.0;
            let leg = [
                start,
                start + Vector2::new(random.f64() - 0.5, random.f64() - 0.5) * 30.0,
            ];
            let rise_m = 20.0 * (random.f64() - 0.5);
            let depth_m = |fractions: [f64; 2], ground_m: f64| {
                ground_m - (rise_m * fractions[0]).min(rise_m * fractions[1])
            };
            let mut found_m = f64::NEG_INFINITY;
            peaks.visit(
                &terrain,
                leg,
                metric,
                150.0,
                [f64::MIN; 2],
                |fractions, ground_m| {
                    visited += 1;
                    found_m = found_m.max(depth_m(fractions, ground_m));
                    true
                },
            );
            let mut expected_m = f64::NEG_INFINITY;
            for (column, row) in (0..300 * 300).map(|index| (index % 300, index / 300)) {
                let centre = metric.metres(Point2::new(column as f64, row as f64) - start);
                if let Some(fractions) = within_disc(metric.metres(leg[1] - start), centre, 150.0) {
                    near += 1;
                    expected_m = expected_m.max(depth_m(fractions, hills(column, row).into()));
                }
            }
            assert!(
                (found_m - expected_m).abs() < 1e-9,
                "{found_m} and {expected_m}"
            );
        }
        assert!(visited * 20 < near, "{visited} of {near}");
    }
}
