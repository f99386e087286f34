//! One query: puts terrain, vehicle, search and smoothing together.
//!
//! In the order of a query:
//!
//! | File | Holds |
//! | --- | --- |
//! | `front`, `start` | [`Planner`], its settings, and the start of a query |
//! | `graph_cache`, `landmarks` | What its queries share, and when that is renewed |
//! | `edit` | Changes to its world |
//! | `trip`, `observer`, `itinerary` | What is asked for, and where that is on the terrain |
//! | `attempt`, `goal_samples`, `snap` | The points that are searched, for goals that are shapes and places that must move |
//! | `coarse_to_fine` | A search on coarse ground that narrows the real one to a strip |
//! | `strategy` | The passes that might answer it, from the quickest to the most thorough |
//! | `driver`, `budget`, `progress` | [`Search`], which runs those on one budget and keeps the best route |
//! | `solvers` | The search of each kind of pass |
//! | `finish` | From what a pass found to a route |
//! | `outcome`, `cause` | How a query ends |
//!
//! `given` measures, checks and smooths a path of the caller's own.

mod alternatives;
mod attempt;
mod budget;
mod cause;
mod coarse_to_fine;
mod driver;
mod edit;
mod finish;
mod free_start;
mod front;
mod given;
mod goal_samples;
mod graph_cache;
mod itinerary;
mod landmarks;
mod observer;
mod on_roads;
mod outcome;
mod progress;
mod query;
mod snap;
mod solvers;
mod start;
mod strategy;
mod trip;

pub(crate) use attempt::Attempt;
pub use budget::Cancel;
pub use budget::Stopped;
pub(crate) use budget::{ROUND_OF_WORK, SearchLimits};
pub use cause::Cause;
pub use cause::TripPoint;
pub use driver::Search;
pub use edit::{Change, Edit};
pub(crate) use finish::lift_partial;
pub use front::Planner;
pub(crate) use goal_samples::GoalSampler;
pub(crate) use graph_cache::SMALL_CACHE_BYTES;
pub(crate) use itinerary::{Itinerary, Stop};
pub use outcome::Snap;
pub use outcome::{NoRoute, Plan};
pub(crate) use snap::moved_starts;
pub(crate) use trip::HEADINGS;
pub use trip::{Place, Trip};
