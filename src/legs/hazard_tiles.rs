//! Builds and reads the tiles of [`Hazard`] bits.

use std::ops::Range;
use std::sync::OnceLock;

use nalgebra::{Point2, Vector2};

use super::band::HeightBand;
use super::constraints::Constraints;
use super::hazards::{Bits, Hazard, TILE, WORD, WORDS_A_ROW};
use super::swept::{Run, runs_along};
use crate::layers::Cover;

impl Constraints {
    /// The 64 squares of a row that start at `column`, the first in the lowest bit.
    #[inline]
    pub fn hazard_bits(&self, hazard: Hazard, column: i64, row: i64) -> u64 {
        let word = column.div_euclid(WORD);
        let shift = column.rem_euclid(WORD);
        let low = self.hazard_word(hazard, word, row);
        if shift == 0 {
            return low;
        }
        low >> shift | self.hazard_word(hazard, word + 1, row) << (WORD - shift)
    }

    /// The columns of a run's squares that hold the hazard, from the left.
    #[inline]
    pub(super) fn hazards_in(&self, hazard: Hazard, run: Run) -> impl Iterator<Item = i64> {
        (run.first.div_euclid(WORD)..=run.last.div_euclid(WORD)).flat_map(move |word| {
            let start = word * WORD;
            let wanted = bits_between((run.first - start).max(0)..(run.last + 1 - start).min(WORD));
            let mut bits = self.hazard_word(hazard, word, run.row) & wanted;
            std::iter::from_fn(move || {
                let column = (bits != 0).then(|| start + i64::from(bits.trailing_zeros()));
                bits &= bits.wrapping_sub(1);
                column
            })
        })
    }

    #[inline]
    fn hazard_word(&self, hazard: Hazard, word: i64, row: i64) -> u64 {
        let column = word * WORD;
        match self.hazard_tile(
            hazard,
            Vector2::new(column.div_euclid(TILE), row.div_euclid(TILE)),
        ) {
            Some(bits) => bits[row as usize % TILE as usize][word as usize % WORDS_A_ROW],
            // Zones go on beyond the raster, and a margin may reach them there.
            None if hazard == Hazard::NearZone => u64::MAX,
            None => 0,
        }
    }

    #[inline]
    fn hazard_tile(&self, hazard: Hazard, tile: Vector2<i64>) -> Option<&Bits> {
        let frame = self.terrain.frame();
        let across = frame.width().div_ceil(TILE as usize);
        let down = frame.height().div_ceil(TILE as usize);
        if tile.x as usize >= across || tile.y as usize >= down {
            return None;
        }
        let unmade = || (0..across * down).map(|_| OnceLock::new()).collect();
        let tiles = self.hazards.kinds[hazard as usize].get_or_init(unmade);
        Some(
            tiles[tile.y as usize * across + tile.x as usize]
                .get_or_init(|| self.make_tile(hazard, tile).into()),
        )
    }

    #[cold]
    fn make_tile(&self, hazard: Hazard, tile: Vector2<i64>) -> Box<Bits> {
        let origin = tile * TILE;
        match hazard {
            Hazard::Blocked => {
                self.tile_where(origin, |column, row| self.obstacles.blocks(column, row))
            }
            Hazard::Steep => self.tile_where(origin, |column, row| self.is_steep(column, row)),
            Hazard::High => {
                let highest_m = HeightBand::of(&self.vehicle)
                    .map_or(f64::INFINITY, |band| band.ceiling_m - band.lowest_m);
                let is_high = |corner_m: &f32| f64::from(*corner_m) > highest_m;
                self.tile_where(origin, |column, row| {
                    self.terrain
                        .heights()
                        .corners(column, row)
                        .iter()
                        .any(is_high)
                })
            }
            Hazard::ZoneSide => self.zone_sides(origin),
            Hazard::NearZone => self.zone_areas(tile, true, |cover| cover != Cover::Open),
            Hazard::InZone => self.zone_areas(tile, false, |cover| cover == Cover::Closed),
        }
    }

    fn tile_where(&self, origin: Vector2<i64>, test: impl Fn(i64, i64) -> bool) -> Box<Bits> {
        let frame = self.terrain.frame();
        let mut bits = Box::new([[0; WORDS_A_ROW]; TILE as usize]);
        for (row, words) in (origin.y..frame.height() as i64).zip(bits.iter_mut()) {
            for x in 0..TILE.min(frame.width() as i64 - origin.x) {
                words[(x / WORD) as usize] |= u64::from(test(origin.x + x, row)) << (x % WORD);
            }
        }
        bits
    }

    fn zone_sides(&self, origin: Vector2<i64>) -> Box<Bits> {
        let mut bits = Box::new([[0; WORDS_A_ROW]; TILE as usize]);
        let corner = Point2::from(origin.cast()) - Hazard::ZoneSide.shift();
        let bounds = [
            corner - Vector2::repeat(1.0),
            corner + Vector2::repeat(TILE as f64 + 1.0),
        ];
        let metric = self.terrain.frame().middle_metric();
        self.obstacles.zones.sides_in(bounds, |ends, _| {
            let in_tile = ends.map(|end| end - corner.coords);
            for run in runs_along(in_tile, metric).filter(|run| (0..TILE).contains(&run.row)) {
                set(&mut bits[run.row as usize], run.first..run.last + 1);
            }
        });
        bits
    }

    /// A scanline fill. Between two squares that sides pass through, all of a row is covered alike.
    fn zone_areas(
        &self,
        tile: Vector2<i64>,
        includes_sides: bool,
        is_wanted: fn(Cover) -> bool,
    ) -> Box<Bits> {
        let mut bits = Box::new([[0; WORDS_A_ROW]; TILE as usize]);
        let origin = tile * TILE;
        for (row, words) in (origin.y..).zip(bits.iter_mut()) {
            let whole = Run {
                row,
                first: origin.x,
                last: origin.x + TILE - 1,
            };
            let mut start = origin.x;
            for side in self
                .hazards_in(Hazard::ZoneSide, whole)
                .chain([origin.x + TILE])
            {
                if start < side
                    && is_wanted(
                        self.obstacles
                            .zones
                            .cover(Point2::new(start as f64, row as f64)),
                    )
                {
                    set(words, start - origin.x..side - origin.x);
                }
                start = side + 1;
                if includes_sides {
                    set(words, side - origin.x..start - origin.x);
                }
            }
        }
        bits
    }
}

/// Sets the bits of those of these columns that a tile's row has.
fn set(words: &mut [u64; WORDS_A_ROW], columns: Range<i64>) {
    for (start, word) in (0..).step_by(WORD as usize).zip(words) {
        *word |= bits_between((columns.start - start).max(0)..(columns.end - start).min(WORD));
    }
}

#[inline]
fn bits_between(range: Range<i64>) -> u64 {
    if range.is_empty() {
        0
    } else {
        u64::MAX >> (WORD - (range.end - range.start)) << range.start
    }
}
