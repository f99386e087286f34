//! The front door: puts terrain, vehicle, search and smoothing together.
//!
//! In the order of a query:
//!
//! | File | Holds |
//! | --- | --- |
//! | `front` | [`Planner`] and its settings |
//! | `supply`, `landmarks` | What its queries share, and when that is renewed |
//! | `trip`, `lookout`, `itinerary` | What is asked for, and where that is on the terrain |
//! | `round`, `landings`, `snap` | The points that are searched, for goals that are shapes and places that must move |
//! | `coarse_to_fine` | A search on coarse ground that narrows the real one to a strip |
//! | `strategy` | The passes that might answer it, from the quickest to the most thorough |
//! | `driver`, `budget`, `progress` | [`Search`], which runs those on one budget and keeps the best route |
//! | `solvers` | The search of each kind of pass |
//! | `finish` | From what a pass found to a route |
//! | `outcome` | How a query ends |
//!
//! `explain`, `given`, `reach` and `sight` answer the planner's other questions.

mod budget;
mod coarse_to_fine;
mod driver;
mod explain;
mod finish;
mod front;
mod given;
mod itinerary;
mod landings;
mod landmarks;
mod lookout;
mod on_roads;
mod outcome;
mod progress;
mod query;
mod reach;
mod round;
mod sight;
mod snap;
mod solvers;
mod strategy;
mod supply;
mod trip;

pub use budget::Cancel;
pub use driver::Search;
pub use explain::{Explanation, Remedy, Surroundings, TripPoint};
pub use front::Planner;
pub use outcome::{Cause, NoRoute, Plan, Stopped};
pub use reach::{Corridor, CostKind, CostMatrix, Reach, Region};
pub use snap::Snap;
pub use trip::{Place, Trip};
