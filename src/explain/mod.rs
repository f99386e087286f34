//! Explains why a trip has no route or no mission: which end is shut in, what can be proved, and which change of a
//! setting was tried and works.

mod cells;
mod diagnosis;
mod explanation;
mod nearest;
mod proof;
mod remedy;
mod surroundings;
mod trials;
mod words;

pub use diagnosis::Diagnosis;
pub use explanation::Explanation;
pub use remedy::Remedy;
pub use surroundings::Surroundings;
