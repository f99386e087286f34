//! Analyses of cost: reach, isochrones, catchments, corridors and matrices.
//!
//! | File | Holds |
//! | --- | --- |
//! | `reach` | [`Reach`], the cost between some origins and every cell |
//! | `cost_query`, `costs` | What is searched from and how far, and the search itself |
//! | `next_step` | Where a traveller goes next, on the way to the goal of a reach |
//! | `cost_kind` | What the costs measure |
//! | `field` | The costs as a dense raster |
//! | `nearest` | Which origin each cell is cheapest from |
//! | `region` | Polygons round the cells of a raster, such as isochrones |
//! | `corridor`, `matrix` | The least-cost corridor between two places, and the costs between sites |
//! | `first_obstacle` | Where a straight line first meets an obstacle |

mod corridor;
mod cost_kind;
mod cost_query;
mod costs;
mod field;
mod first_obstacle;
mod matrix;
mod nearest;
mod next_step;
mod order;
mod reach;
mod region;
mod served;
mod tour;

pub use corridor::Corridor;
pub use cost_kind::CostKind;
pub use matrix::CostMatrix;
pub use next_step::NextStep;
pub use reach::Reach;
pub use region::Region;
pub use served::{Amounts, Served};
