//! A quick look at a leg on the ground, eight strips of patches at once and in single precision.
//!
//! It is a floating-point filter, as exact geometric predicates use: it answers only where rounding cannot matter, and
//! leaves the rest to the exact check.
//!
//! `strips` cuts the leg into pieces that each lie on one patch, `judge` tests eight pieces against the limits, and
//! `verdict` runs the two along the leg.

mod judge;
mod strips;
#[cfg(test)]
mod tests;
mod verdict;
