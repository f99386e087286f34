//! Who is served: the totals of an amount, such as people, by band of cost and by nearest site.

use std::sync::Arc;

use super::nearest::NO_ORIGIN;
use super::reach::Reach;
use crate::error::{Error, Result};
use crate::message::Setting;
use crate::terrain::Frame;

/// An amount in each cell of a terrain, such as the people who live there. It is cheap to clone.
#[derive(Debug, Clone)]
pub struct Amounts {
    size: [usize; 2],
    values: Arc<Vec<f32>>,
}

impl Amounts {
    /// From a value for each cell of a frame, row by row from the top left. NaN counts as none.
    pub fn new(frame: &Frame, values: Vec<f32>) -> Result<Self> {
        let size = [frame.width(), frame.height()];
        if values.len() != size[0] * size[1] {
            let problem = format!(
                "has {} values, and the terrain has {} x {} cells",
                values.len(),
                size[0],
                size[1]
            );
            return Err(Error::setting(Setting::Count, problem));
        }
        Ok(Self {
            size,
            values: Arc::new(values),
        })
    }
}

/// The totals of some [`Amounts`] over a [`Reach`]. Together they make up all that lies on the terrain.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Served {
    /// The greatest cost of each band, from the least up.
    pub levels: Vec<f64>,
    /// For each site, the amount in each band for which it is the cheapest, and last the amount beyond them all.
    pub by_site: Vec<Vec<f64>>,
    /// The amount in the cells that were not reached.
    pub unreached: f64,
}

impl Served {
    /// The amount in each band, and last the amount that was reached beyond them all.
    pub fn by_band(&self) -> Vec<f64> {
        let total = |band: usize| self.by_site.iter().map(|bands| bands[band]).sum();
        (0..=self.levels.len()).map(total).collect()
    }

    /// All that lies on the terrain.
    pub fn total(&self) -> f64 {
        self.by_band().iter().sum::<f64>() + self.unreached
    }

    /// The amount in the bands up to a cost.
    pub(crate) fn within(&self, cost: f64) -> f64 {
        let bands = self.levels.iter().zip(self.by_band());
        bands
            .filter(|&(&level, _)| level <= cost)
            .map(|(_, amount)| amount)
            .sum()
    }
}

impl Reach {
    /// Totals some amounts by the bands of cost that end at `levels`, and by the origin that is cheapest.
    ///
    /// ```
    /// use switchback::{Amounts, Frame, GridPoint, Planner, Terrain, Vehicle};
    ///
    /// let flat = Terrain::from_fn(Frame::local(100, 3, 10.0)?, |_, _| 0.0);
    /// let people = Amounts::new(flat.frame(), vec![1.0; 300])?;
    /// let reach = Planner::new(&flat, Vehicle::land()).reach(GridPoint::new(0.0, 1.0))?;
    /// assert_eq!(reach.served(&people, &[95.0, 495.0])?.by_band(), [30.0, 120.0, 150.0]);
    /// # Ok::<(), switchback::Error>(())
    /// ```
    pub fn served(&self, amounts: &Amounts, levels: &[f64]) -> Result<Served> {
        let frame = self.terrain().frame();
        if amounts.size != [frame.width(), frame.height()] {
            return Err(Error::setting(
                Setting::Count,
                "was made for another grid; open it with this terrain",
            ));
        }
        let mut levels = levels.to_vec();
        levels.sort_by(f64::total_cmp);
        levels.dedup();
        let nearest = (self.origins.len() > 1)
            .then(|| self.nearest_field())
            .transpose()?;
        let mut served = Served {
            by_site: vec![vec![0.0; levels.len() + 1]; self.origins.len()],
            levels,
            unreached: 0.0,
        };
        let mut costs = vec![0.0; frame.width()];
        let mut origins = vec![0; frame.width()];
        for (row, amounts) in amounts.values.chunks_exact(frame.width()).enumerate() {
            self.copy_row(row, f32::NAN, &mut costs);
            nearest
                .iter()
                .for_each(|it| it.copy_row(row, &mut origins, |origin| origin));
            for ((&amount, &cost), &origin) in amounts
                .iter()
                .zip(&costs)
                .zip(&origins)
                .filter(|((amount, _), _)| !amount.is_nan())
            {
                let total = match cost.is_nan() || origin == NO_ORIGIN {
                    true => &mut served.unreached,
                    false => {
                        &mut served.by_site[origin as usize][served
                            .levels
                            .partition_point(|&level| (level as f32) < cost)]
                    }
                };
                *total += f64::from(amount);
            }
        }
        Ok(served)
    }
}
