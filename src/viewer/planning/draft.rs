//! All that the user can change about a plan, as one value that can be kept for undoing.

use std::sync::Arc;

use switchback::{Altitude, Autopilot, Limit, Location, Place, Vehicle, Wind};

use super::drawn_zone::DrawnZone;
use super::paint::Paint;
use super::request::Base;

#[derive(Clone, PartialEq)]
pub(super) struct Draft {
    pub base: Arc<Base>,
    pub start: Option<Place>,
    pub vias: Vec<Place>,
    pub goals: Vec<Place>,
    /// Whether it may end on the lines and areas of its base, as it does until a goal is set in their place.
    pub ends_on_shapes: bool,
    /// How far a place may be moved to where there is a route.
    pub snap_m: Option<f64>,
    /// At the start and at the goal.
    pub headings_deg: [Option<f64>; 2],
    pub vehicle: Vehicle,
    /// Whether the vehicle was picked in the window, from the presets.
    pub is_preset: bool,
    /// With none, a bare route is planned.
    pub mission: Option<MissionChoice>,
    pub max_waypoints: Option<usize>,
    pub zones: Vec<DrawnZone>,
    pub paint: Paint,
}

/// One of the places of a trip.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Stop {
    Start,
    Via(usize),
    Goal(usize),
}

#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(super) struct MissionChoice {
    pub autopilot: Option<Autopilot>,
    pub altitude: Altitude,
}

impl Draft {
    pub fn has_trip(&self) -> bool {
        self.start.is_some() && self.has_goal()
    }

    pub fn has_goal(&self) -> bool {
        !self.goals.is_empty() || self.ends_on_shapes
    }

    /// In the order of travel.
    pub fn stops(&self) -> Vec<(Stop, Place)> {
        let start = self.start.map(|place| (Stop::Start, place));
        let vias = (0..).map(Stop::Via).zip(self.vias.iter().copied());
        let goals = (0..).map(Stop::Goal).zip(self.goals.iter().copied());
        start.into_iter().chain(vias).chain(goals).collect()
    }

    pub fn place_mut(&mut self, stop: Stop) -> Option<&mut Place> {
        match stop {
            Stop::Start => self.start.as_mut(),
            Stop::Via(index) => self.vias.get_mut(index),
            Stop::Goal(index) => self.goals.get_mut(index),
        }
    }

    /// It keeps its height. A start or a first goal that is not yet there is made.
    pub fn move_stop(&mut self, stop: Stop, to: Location) {
        match (self.place_mut(stop), stop) {
            (Some(place), _) => *place = place.moved_to(to),
            (None, Stop::Start) => self.start = Some(to.into()),
            (None, Stop::Goal(0)) => {
                self.goals.push(to.into());
                self.ends_on_shapes = false;
            }
            (None, _) => {}
        }
    }

    pub fn remove(&mut self, stop: Stop) {
        match stop {
            Stop::Start => self.start = None,
            Stop::Via(index) if index < self.vias.len() => _ = self.vias.remove(index),
            Stop::Goal(index) if index < self.goals.len() => _ = self.goals.remove(index),
            _ => {}
        }
    }

    /// The day's wind stays, and so do the places.
    pub fn pick_preset(&mut self, preset: Vehicle) {
        self.vehicle = preset.in_wind(self.vehicle.wind());
        self.is_preset = true;
    }

    pub fn takes_headings(&self) -> bool {
        self.vehicle
            .limit(Limit::TurnRadius)
            .is_some_and(|radius_m| radius_m > 0.0)
    }

    /// Drops what its vehicle cannot be given: heights and wind on land, and headings if it turns on the spot.
    pub fn drop_what_does_not_apply(&mut self) {
        if !self.vehicle.flies() {
            for place in self
                .start
                .iter_mut()
                .chain(&mut self.vias)
                .chain(&mut self.goals)
            {
                *place = Place::new(place.location());
            }
            self.vehicle = self.vehicle.clone().in_wind(Wind::default());
        }
        if !self.takes_headings() {
            self.headings_deg = [None; 2];
        }
    }
}
