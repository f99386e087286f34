//! The obstacles on a terrain: blocked cells, cost factors and closed zones.

use std::sync::Arc;

use crate::error::{Error, Result};
use crate::layers::{RoadSet, Sight, ZoneSet};
use crate::message::Setting;
use crate::terrain::{Layer, Terrain};

/// Roads, and what is closed on them.
#[derive(Debug, Clone)]
pub(crate) struct Roads {
    pub set: Arc<RoadSet>,
    pub(super) obstacles: Obstacles,
}

#[derive(Debug, Clone)]
pub(crate) struct Obstacles {
    pub masks: Vec<Layer>,
    pub factors: Option<Layer>,
    /// Whether the caller gave factors, so that a cost is no true distance, time or energy.
    pub is_weighted: bool,
    pub zones: ZoneSet,
    /// The rules of sight, which are among the masks or the zones too.
    pub sights: Arc<[Sight]>,
    /// The land cover, which is among the masks or the factors too.
    pub slowness: Option<Layer>,
    pub roads: Option<Arc<Roads>>,
    pub least_factor: f64,
    pub mean_factor: f64,
    /// Whether any cell at all may be blocked.
    pub may_block: bool,
}

impl Obstacles {
    /// Those of a road, as a vehicle on a bridge or in a tunnel meets them.
    pub(super) fn on_a_deck(&self) -> Self {
        Self {
            zones: self.zones.spanned(),
            ..self.clone()
        }
    }

    pub fn new(
        terrain: &Terrain,
        masks: &[Layer],
        factors: Option<&Layer>,
        zones: ZoneSet,
    ) -> Result<Self> {
        let named_masks = masks.iter().map(|mask| (Setting::Avoid, mask));
        for (setting, layer) in named_masks.chain(factors.map(|layer| (Setting::Cost, layer))) {
            if !layer.fits(terrain.frame()) {
                let problem =
                    "the layer was made for another grid; make it with this terrain's frame";
                return Err(Error::setting(setting, problem));
            }
        }
        let obstacles = Self {
            masks: masks.to_vec(),
            factors: None,
            is_weighted: factors.is_some(),
            slowness: None,
            roads: None,
            zones,
            sights: Arc::new([]),
            least_factor: 1.0,
            mean_factor: 1.0,
            may_block: !masks.is_empty(),
        };
        match factors {
            Some(factors) => obstacles.with_factors(factors.clone()),
            None => Ok(obstacles),
        }
    }

    pub(super) fn with_factors(mut self, factors: Layer) -> Result<Self> {
        let statistics = factors.values().statistics()?;
        let least_factor = statistics.range.map_or(1.0, |(least, _)| least.into());
        if least_factor < 0.0 {
            let problem = format!(
                "a factor is {least_factor}; factors are 0 or more. To block a cell, give it no data"
            );
            return Err(Error::setting(Setting::Cost, problem));
        }
        self.factors = Some(factors);
        self.least_factor = least_factor;
        self.mean_factor = statistics.mean;
        self.may_block |= statistics.void_cells > 0;
        Ok(self)
    }

    /// The first failure to read a layer.
    pub fn health(&self) -> Result<()> {
        self.sights.iter().try_for_each(Sight::health)?;
        self.roads
            .iter()
            .try_for_each(|roads| roads.obstacles.health())?;
        self.layers().try_for_each(|layer| layer.values().health())
    }

    /// The memory that the layers read so far take.
    pub fn bytes(&self) -> usize {
        self.layers().map(|layer| layer.values().bytes()).sum()
    }

    /// The same on `terrain`, with layers that have read nothing yet.
    pub(super) fn reopened(&self, terrain: &Terrain) -> Self {
        Self {
            masks: self.masks.iter().map(Layer::reopened).collect(),
            factors: self.factors.as_ref().map(Layer::reopened),
            zones: self.zones.over(terrain),
            sights: self.sights.clone(),
            slowness: self.slowness.clone(),
            roads: self.roads.as_ref().map(|roads| {
                Arc::new(Roads {
                    set: roads.set.clone(),
                    obstacles: roads.obstacles.reopened(terrain),
                })
            }),
            ..*self
        }
    }

    /// A mask blocks where it is not 0, and either kind of layer where it has no data.
    #[inline]
    pub fn blocks(&self, column: i64, row: i64) -> bool {
        let is_masked = |mask: &Layer| mask.values().get(column, row) != 0.0;
        self.masks.iter().any(is_masked) || self.factor(column, row).is_nan()
    }

    #[inline]
    pub fn factor(&self, column: i64, row: i64) -> f64 {
        match &self.factors {
            Some(factors) => factors.values().get(column, row).into(),
            None => 1.0,
        }
    }

    fn layers(&self) -> impl Iterator<Item = &Layer> {
        self.masks.iter().chain(&self.factors)
    }
}
