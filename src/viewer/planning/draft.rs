//! All that the user can change about a plan, as one value that can be kept for undoing.

use std::sync::Arc;

use super::paint::Paint;
use crate::layers::{Destination, Zone};
use crate::mission::{Altitude, Autopilot, MissionOptions};
use crate::planner::{Place, Trip};
use crate::terrain::Location;
use crate::vehicle::{Limit, Vehicle, Wind};

#[derive(Clone, PartialEq)]
pub(super) struct Draft {
    pub start: Option<Place>,
    pub vias: Vec<Place>,
    pub goals: Vec<Place>,
    /// Lines and areas to end on, until a goal is set in their place.
    pub destinations: Arc<[Destination]>,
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

#[derive(Debug, Clone, PartialEq)]
pub(super) struct DrawnZone {
    pub corners: Vec<Location>,
    pub floor_m: Option<f64>,
    pub top_m: Option<f64>,
    /// Otherwise its floor and top are above sea level.
    pub is_above_ground: bool,
}

impl Draft {
    pub fn new(vehicle: Vehicle, trip: Option<&Trip>) -> Self {
        Self {
            start: trip.map(Trip::start),
            vias: trip.map_or(&[][..], Trip::vias).to_vec(),
            goals: trip.map_or(&[][..], Trip::goals).to_vec(),
            destinations: trip.map_or(&[][..], Trip::destinations).into(),
            snap_m: None,
            headings_deg: trip.map_or([None; 2], Trip::headings_deg),
            vehicle,
            is_preset: false,
            mission: None,
            max_waypoints: None,
            zones: Vec::new(),
            paint: Paint::default(),
        }
    }

    /// `None` until it has a start and a goal.
    pub fn trip(&self) -> Option<Trip> {
        let trip = Trip::towards(self.start?, self.destinations.iter().cloned());
        let trip = self.vias.iter().copied().fold(trip, Trip::via);
        let trip = self.goals.iter().copied().fold(trip, Trip::or_to);
        self.has_goal()
            .then(|| trip.on_headings_deg(self.headings_deg))
    }

    pub fn has_goal(&self) -> bool {
        !self.goals.is_empty() || !self.destinations.is_empty()
    }

    pub fn mission_options(&self) -> Option<MissionOptions> {
        let choice = self.mission?;
        let options = MissionOptions::new().altitude(choice.altitude);
        let options = choice
            .autopilot
            .into_iter()
            .fold(options, MissionOptions::autopilot);
        Some(
            self.max_waypoints
                .into_iter()
                .fold(options, MissionOptions::max_waypoints),
        )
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
                self.destinations = Arc::default();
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

    /// Whether the same planner serves both.
    pub fn has_rules_of(&self, other: &Self) -> bool {
        self.vehicle == other.vehicle
            && self.zones == other.zones
            && self.paint == other.paint
            && self.mission.is_some() == other.mission.is_some()
    }
}

impl DrawnZone {
    /// Closed at every height.
    pub fn new(corners: Vec<Location>) -> Self {
        Self {
            corners,
            floor_m: None,
            top_m: None,
            is_above_ground: false,
        }
    }

    pub fn name(index: usize) -> String {
        format!("zone {}", index + 1)
    }

    /// Its floor and its top stay where they are over ground of this height. The same numbers above the sea might
    /// put it under a mountain, where it would close nothing.
    pub fn set_datum(&mut self, is_above_ground: bool, ground_m: f64) {
        let change_m = match (self.is_above_ground, is_above_ground) {
            (true, false) => ground_m,
            (false, true) => -ground_m,
            _ => return,
        };
        self.floor_m = self.real_floor_m().map(|floor_m| floor_m + change_m);
        self.top_m = self.top_m.map(|top_m| top_m + change_m);
        self.is_above_ground = is_above_ground;
    }

    /// In a file, a floor of 0 is none.
    pub fn real_floor_m(&self) -> Option<f64> {
        self.floor_m.filter(|&floor_m| floor_m != 0.0)
    }

    pub fn zone(&self) -> Zone {
        let zone = Zone::new(self.corners.iter().copied());
        let floor_m = self.real_floor_m().into_iter();
        let top_m = self.top_m.into_iter();
        if self.is_above_ground {
            top_m.fold(floor_m.fold(zone, Zone::floor_agl_m), Zone::top_agl_m)
        } else {
            top_m.fold(floor_m.fold(zone, Zone::floor_m), Zone::top_m)
        }
    }
}
