//! What a user asks for, and the running of it. Every front end makes a [`Request`] and shows an [`Outcome`].
//!
//! | File | Holds |
//! | --- | --- |
//! | `fields`, `task`, `input`, `value`, `editing` | The request as data, and its settings from and to text |
//! | `file` | The request as a TOML file |
//! | `runner` | [`Runner`], which runs a request and tells a [`Watcher`] how it is going |
//! | `ground`, `places`, `memory` | From a request to its terrain, vehicle, planner and trip |
//! | `routes`, `jobs`, `analyses`, `batch`, `dem`, `download` | The tasks |
//! | `outcome`, `results`, `json`, `words`, `summary`, `safety`, `sorties`, `brief`, `writing` | The answer as a value, as JSON, in words and in files |

mod analyses;
mod batch;
mod batch_files;
mod brief;
mod dem;
#[cfg(feature = "download")]
mod download;
mod editing;
#[cfg(feature = "download")]
mod extent;
mod fields;
mod file;
mod ground;
mod in_order;
mod input;
mod jobs;
mod json;
mod memory;
mod outcome;
mod places;
mod results;
mod routes;
mod runner;
mod safety;
mod sorties;
mod summary;
mod task;
mod value;
mod words;
mod writing;

pub use fields::Request;
pub use input::{Input, Obstacle, Shard, Site};
pub use outcome::{Answer, Outcome, Status};
pub use results::Written;
pub use results::{CostTable, SiteReach};
pub use results::{DemInfo, Spot};
pub use results::{Row, Tally};
pub use runner::{Progress, Runner, Watcher};
pub use summary::comparison;
pub use task::Task;
pub use value::{Form, Value};
