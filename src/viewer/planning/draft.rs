//! All that the user can change about a plan, as one value that can be kept for undoing.

use std::sync::Arc;

use switchback::{
    Altitude, Autopilot, Camera, Input, InputFile, Limit, Location, Place, Request, Scale, Vehicle,
    Wind,
};

use super::drawn_zone::{DrawnZone, to_geojson};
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
    pub alternatives: Option<usize>,
    /// At the start and at the goal.
    pub headings_deg: [Option<f64>; 2],
    pub vehicle: Vehicle,
    /// Whether the vehicle was picked in the window, from the presets.
    pub is_preset: bool,
    /// With none, a bare route is planned.
    pub mission: Option<MissionChoice>,
    /// What the aircraft is set to. With none, the plan chooses it.
    pub return_altitude_m: Option<f64>,
    pub max_waypoints: Option<usize>,
    pub zones: Vec<DrawnZone>,
    pub paint: Paint,
    /// With one, it plans that from the start, and no trip.
    pub survey: Option<SurveyDraft>,
}

#[derive(Clone, PartialEq)]
pub(super) struct SurveyDraft {
    /// With none, the shapes are those of its base.
    pub corners: Vec<Location>,
    /// With none, the camera is that of its base.
    pub camera: Option<&'static str>,
    pub scale: Scale,
    pub overlap_percent: (f64, f64),
    pub angle_deg: Option<f64>,
    pub is_crosshatched: bool,
}

impl SurveyDraft {
    /// What a request does not say is what suits a small multirotor.
    pub fn of(request: &Request) -> Self {
        Self {
            corners: Vec::new(),
            camera: request
                .sensor
                .is_none()
                .then_some(Camera::preset_names()[0]),
            scale: request.gsd_m.map_or(
                Scale::HeightM(request.height_m.unwrap_or(100.0)),
                Scale::GsdM,
            ),
            overlap_percent: request.overlap_percent.unwrap_or((75.0, 70.0)),
            angle_deg: request.angle_deg,
            is_crosshatched: request.crosshatch == Some(true),
        }
    }

    pub fn area_text(&self) -> Option<String> {
        let area = [DrawnZone::new(self.corners.clone())];
        (!self.corners.is_empty()).then(|| format!("{}\n", to_geojson(&area)))
    }

    pub fn put(&self, request: &mut Request) {
        if let Some(text) = self.area_text() {
            (request.shape, request.width_m) = (
                Some(Input::File(InputFile::bytes("drawn-area.geojson", text))),
                None,
            );
        }
        if let Some(name) = self.camera {
            request.sensor = Some(Input::Named(name.to_owned()));
        }
        (request.gsd_m, request.height_m) = match self.scale {
            Scale::GsdM(gsd_m) => (Some(gsd_m), None),
            Scale::HeightM(height_m) => (None, Some(height_m)),
        };
        request.overlap_percent = Some(self.overlap_percent);
        (request.angle_deg, request.crosshatch) =
            (self.angle_deg, self.is_crosshatched.then_some(true));
    }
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
        !self.goals.is_empty() || self.ends_on_shapes || self.survey.is_some()
    }

    /// In the order of travel.
    pub fn stops(&self) -> Vec<(Stop, Place)> {
        let start = self.start.map(|place| (Stop::Start, place));
        let vias = (0..).map(Stop::Via).zip(self.vias.iter().copied());
        let goals = (0..).map(Stop::Goal).zip(self.goals.iter().copied());
        let others = vias.chain(goals).filter(|_| self.survey.is_none());
        start.into_iter().chain(others).collect()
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
