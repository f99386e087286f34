//! Land cover on a terrain's cells: how much longer each takes to cross than open ground.

use crate::terrain::Layer;

/// The fraction of its speed that a land vehicle keeps on each cell of a terrain. It is cheap to clone.
///
/// ```no_run
/// use switchback::{Classes, LandCover, Planner, Terrain, Vehicle};
///
/// let terrain = Terrain::open("dem/san_gabriel.tif")?;
/// let cover = LandCover::open("worldcover.tif", &Classes::preset("worldcover")?, &terrain)?;
/// let planner = Planner::new(&terrain, Vehicle::hiker()).land_cover(cover);
/// # Ok::<(), switchback::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct LandCover {
    /// One over the fraction of the speed, and no data where a cell is closed.
    pub(crate) slowness: Layer,
}
