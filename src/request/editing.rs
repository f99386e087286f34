//! Puts the library's own values into a request, for a front end that edits those.

use super::fields::Request;
use super::input::{Input, Site};
use crate::units::JOULES_PER_WATT_HOUR;
use crate::{ExportOptions, Limit, Parameters, Result, Setting, Spec, Trip, Vehicle};

impl Request {
    /// Replaces its places and its headings.
    pub fn set_trip(&mut self, trip: &Trip) {
        self.from = vec![Site::at(trip.start())];
        self.via = trip.vias().iter().copied().map(Site::at).collect();
        self.to = trip.goals().iter().copied().map(Site::at).collect();
        if !trip.destinations().is_empty() {
            self.to
                .push(Site::Destinations(trip.destinations().to_vec()));
        }
        [self.from_heading_deg, self.to_heading_deg] = trip.headings_deg();
    }

    /// Replaces its choices for the files that it writes.
    pub fn set_export_options(&mut self, options: &ExportOptions) {
        let mission = options.mission.clone();
        self.altitude = Some(mission.altitude);
        self.autopilot = mission.autopilot;
        let parameters = Some(mission.parameters).filter(|it| *it != Parameters::new());
        self.params = Vec::from_iter(parameters.map(Input::Value));
        self.rally = mission.rally;
        self.safe_return = mission.has_safe_return.then_some(true);
        self.aircraft = mission.aircraft;
        self.max_waypoints = Some(options.max_waypoints).filter(|&most| most < usize::MAX);
        self.legs = options.feature_per_leg.then_some(true);
    }

    /// Adds the changes, the wind and the temperature that turn its vehicle into this one, which must be of the same kind.
    /// It still names its preset or its file, so it can still be saved.
    pub fn change_vehicle_to(&mut self, wanted: &Vehicle) -> Result<()> {
        let present = self.read_vehicle()?;
        let changes = settings_of(wanted).into_iter().zip(settings_of(&present));
        self.vehicle_changes
            .extend(changes.filter(|(new, old)| new != old).map(|(new, _)| new));
        if wanted.battery_j().is_none() {
            self.clear(Setting::Reserve);
        }
        if wanted.temperature() != present.temperature() {
            self.temperature = wanted.temperature();
        }
        if wanted.wind() != present.wind() {
            self.wind = None;
            let is_calm = !wanted.wind().blows() && !self.read_vehicle()?.wind().blows();
            self.wind = (!is_calm).then_some(wanted.wind());
        }
        Ok(())
    }

    /// Whether a planner that was made for it must be made again when its start moves, as a fence round home does.
    pub fn planner_depends_on_start(&self) -> bool {
        self.has(Setting::Avoid) || self.has(Setting::KeepWithin)
    }
}

/// Every setting of a vehicle, as it would be typed.
fn settings_of(vehicle: &Vehicle) -> Vec<(Setting, String)> {
    let or_none =
        |value: Option<f64>, unit| value.map_or("none".into(), |it| format!("{it}{unit}"));
    let limit = |&limit: &Limit| (limit.setting(), or_none(vehicle.limit(limit), ""));
    let spec = |&spec: &Spec| (spec.setting(), vehicle.spec(spec).to_string());
    let battery_wh = vehicle.battery_j().map(|it| it / JOULES_PER_WATT_HOUR);
    // In single precision, so that 0.07 is 7% and not 7.000000000000001%.
    let reserve_percent = (100.0 * vehicle.reserve_fraction()) as f32;
    let others = [
        (Setting::Minimize, vehicle.objective().name().to_owned()),
        (
            Setting::SafePivots,
            if vehicle.has_safe_pivots() {
                "yes"
            } else {
                "no"
            }
            .to_owned(),
        ),
        (Setting::Battery, or_none(battery_wh, "Wh")),
        (Setting::Reserve, format!("{reserve_percent}%")),
    ];
    let figures = Limit::ALL
        .iter()
        .map(limit)
        .chain(Spec::ALL.iter().map(spec));
    figures.chain(others).collect()
}
