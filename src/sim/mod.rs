//! Vehicles that sense, decide and move, built on the planner's public API.
//!
//! Run a [`Scenario`] from a file or on your own terrain as a [`Simulation`], or take one part: a [`Follower`], a sensor such as [`RangeFinder`],
//! or a generated [`Landscape`].

mod agent;
mod fleet;
mod follower;
mod hunt;
mod landscape;
mod noise;
mod orders;
mod random;
mod reader;
mod save;
mod scenario;
mod script;
mod sensors;
mod simulation;
mod spacing;
mod streets;
mod unit;

pub use agent::Mode;
pub use follower::Follower;
pub use landscape::{Generated, Landscape};
pub use orders::Spawn;
pub use scenario::Scenario;
pub use sensors::{Body, Crowd, Neighbour, RangeFinder, Ranges, Sectors};
pub use simulation::{Event, Simulation};
pub use unit::Unit;
