//! Seeded Perlin noise. It uses only integers and exactly rounded arithmetic, so every platform gives the same bits.

use std::f64::consts::FRAC_1_SQRT_2 as SLANT;

use super::random::hash;

const GRADIENTS: [(f64, f64); 8] = [
    (1.0, 0.0),
    (SLANT, SLANT),
    (0.0, 1.0),
    (-SLANT, SLANT),
    (-1.0, 0.0),
    (-SLANT, -SLANT),
    (0.0, -1.0),
    (SLANT, -SLANT),
];

/// Layers of noise, each of half the wavelength and `gain` times the height of the one before. There is always one.
pub(super) fn fractal(seed: u64, [mut x, mut y]: [f64; 2], octaves: u32, gain: f64) -> f64 {
    let (mut sum, mut height) = (0.0, 1.0);
    for octave in 0..octaves.max(1) {
        // Each layer is turned and moved, so that no two lattices line up with each other or with the cells.
        (x, y) = (0.8 * x - 0.6 * y + 0.37, 0.6 * x + 0.8 * y + 0.61);
        sum += height * perlin(hash(seed, octave.into()), x, y);
        (x, y, height) = (2.0 * x, 2.0 * y, height * gain);
    }
    sum
}

fn perlin(seed: u64, x: f64, y: f64) -> f64 {
    let (column, row) = (x.floor(), y.floor());
    let (u, v) = (x - column, y - row);
    let corner = |right: f64, down: f64| {
        let key = (((column + right) as i64) << 32) ^ ((row + down) as i64 & 0xffff_ffff);
        let (along, across) = GRADIENTS[(hash(seed, key as u64) % 8) as usize];
        along * (u - right) + across * (v - down)
    };
    let ease =
        |from: f64, to: f64, t: f64| from + (to - from) * t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
    ease(
        ease(corner(0.0, 0.0), corner(1.0, 0.0), u),
        ease(corner(0.0, 1.0), corner(1.0, 1.0), u),
        v,
    )
}
