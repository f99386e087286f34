//! A fast validity test for a leg on the ground. It checks eight strips of patches at once, in single precision.
//!
//! It is a floating-point filter, as exact geometric predicates use: it answers only where rounding cannot matter, and
//! leaves the rest to the exact check.
//!
//! `strips` cuts the leg into pieces that each lie on one patch, `grade_test` tests eight pieces against the limits, and
//! `validity` runs both along the leg.

mod grade_test;
mod strips;
#[cfg(test)]
mod tests;
mod validity;
