//! Why a trip has no route: what is shut in, what is proved, and what would give one.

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
