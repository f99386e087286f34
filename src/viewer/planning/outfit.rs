//! From a draft to the planners that the same flags would give `plan`.

use std::sync::Arc;

use super::draft::{Draft, DrawnZone};
use crate::error::Result;
use crate::planner::Planner;
use crate::vehicle::Limit;
use crate::viewer::origin::{Origin, Planners};

/// What decides how the ground and the files on it are read.
#[derive(Clone, Copy, PartialEq)]
struct Purpose {
    flies: bool,
    is_mission: bool,
    /// The ground is smoothed for these.
    footprint_and_step_m: [Option<f64>; 2],
}

impl Purpose {
    fn of(draft: &Draft) -> Self {
        Self {
            flies: draft.vehicle.flies(),
            is_mission: draft.mission.is_some(),
            footprint_and_step_m: [Limit::Footprint, Limit::MaxStep]
                .map(|limit| draft.vehicle.limit(limit)),
        }
    }
}

#[derive(Clone)]
pub(super) struct Outfit {
    pub origin: Option<Arc<Origin>>,
    /// With nothing drawn or painted.
    bare: Planners,
    purpose: Purpose,
}

impl Outfit {
    /// `bare` suit the draft.
    pub fn new(origin: Option<Arc<Origin>>, bare: Planners, draft: &Draft) -> Self {
        Self {
            origin,
            bare,
            purpose: Purpose::of(draft),
        }
    }

    /// Reads the ground again if the draft needs that, and says whether it did.
    pub fn suit(&mut self, draft: &Draft) -> Result<bool> {
        let purpose = Purpose::of(draft);
        let Some(origin) = self.origin.as_ref().filter(|_| purpose != self.purpose) else {
            return Ok(false);
        };
        self.bare = (origin.make_planners)(&draft.vehicle, purpose.is_mission)?;
        self.purpose = purpose;
        Ok(true)
    }

    pub fn planners(&self, draft: &Draft) -> Planners {
        let fit = |planner: &Planner| self.fitted(planner.clone(), draft);
        Planners {
            main: fit(&self.bare.main),
            coarse: self.bare.coarse.as_ref().map(fit),
        }
    }

    /// A planner that a mission can be checked with. Home is on the real ground, which a coarser grid would raise.
    pub fn on_full_ground(&self, draft: &Draft) -> Result<Planner> {
        let bare = match &self.origin {
            Some(origin) if self.bare.main.terrain().is_coarsened() => {
                (origin.make_planners)(&draft.vehicle, true)?.main
            }
            _ => self.bare.main.clone(),
        };
        Ok(self.fitted(bare, draft))
    }

    /// Each change costs a planner what it has cached, so only those that are needed are made.
    fn fitted(&self, mut planner: Planner, draft: &Draft) -> Planner {
        if *planner.vehicle() != draft.vehicle {
            planner = planner.with_vehicle(draft.vehicle.clone());
        }
        if !draft.paint.is_empty() {
            let mask = draft.paint.mask(planner.terrain().frame());
            planner = planner.avoid(mask);
        }
        if draft.zones.is_empty() {
            return planner;
        }
        let buffer_m = self
            .origin
            .as_ref()
            .map_or(0.0, |origin| origin.vertical_buffer_m);
        planner.avoid_zones(draft.zones.iter().enumerate().map(|(index, drawn)| {
            drawn
                .zone()
                .named(DrawnZone::name(index))
                .with_vertical_buffer_m(buffer_m)
        }))
    }
}
