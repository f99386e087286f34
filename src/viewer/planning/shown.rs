//! A route or a mission, ready to be drawn on a stage.

use std::sync::Arc;

use nalgebra::{Point2, Point3};
use switchback::drawing::{Passed, Rgb, fence_outline, zones_passed};
use switchback::{
    Airframe, Fault, Limit, Measures, Mission, Report, Route, Spec, Vehicle, Waypoint,
};

use crate::viewer::stage::Stage;

/// Each is matched with the nearest of all the stations, so their number is bounded. A check lists every breach.
const MOST_SPOTS: usize = 500;
const MOST_WAYPOINTS: usize = 1000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Raw,
    /// As far as a search got.
    Partial,
    Finished,
    Pinned,
    /// An alternative, or from a file or the caller.
    Other,
}

/// What was checked, and the mission that flies it if there is one.
pub(super) struct Travelled {
    pub report: Report,
    pub mission: Option<Mission>,
}

impl Travelled {
    pub fn of(route: &Route) -> Self {
        Self {
            report: Report::of_planned(route.clone()),
            mission: None,
        }
    }
}

/// A point of a path. It and the places below are in the stage's cells, and metres.
#[derive(Debug, Clone, Copy)]
pub(super) struct Station {
    pub at: Point3<f64>,
    /// From the start, seen from above.
    pub distance_m: f64,
    /// From the start, in three dimensions.
    pub travelled_m: f64,
    /// NaN where there is no data.
    pub ground_m: f64,
    /// On the way to the next station, as is the speed.
    pub pitch_deg: f64,
    pub speed_m_s: f64,
    /// Nothing is known of the way here from the station before.
    pub follows_gap: bool,
}

impl Station {
    pub fn height_m(&self) -> f64 {
        self.at.z - self.ground_m
    }

    pub fn on_ground(&self) -> Point3<f64> {
        Point3::new(self.at.x, self.at.y, self.ground_m)
    }
}

/// A breach, and where it is.
#[derive(Debug, Clone)]
pub(super) struct Spot {
    pub at: Point3<f64>,
    pub distance_m: f64,
    pub fault: Fault,
    /// The leg or the item, as its file numbers it.
    pub label: String,
}

#[derive(Clone)]
pub(super) struct Shown {
    pub name: String,
    pub role: Role,
    pub colour: Rgb,
    pub travelled: Arc<Travelled>,
    pub measures: Measures,
    /// There are at least two.
    pub stations: Vec<Station>,
    pub waypoints: Vec<Point3<f64>>,
    pub listed: Vec<Waypoint>,
    pub spots: Vec<Spot>,
    pub passed: Vec<Passed>,
    pub fences: Vec<Vec<Point3<f64>>>,
}

impl Shown {
    /// `None` if none of it could be followed.
    pub fn new(
        name: &str,
        role: Role,
        colour: Rgb,
        travelled: impl Into<Arc<Travelled>>,
        stage: &Stage,
    ) -> Option<Self> {
        let travelled = travelled.into();
        let mut shown = Self {
            name: name.to_owned(),
            role,
            colour,
            measures: travelled.report.measures(),
            travelled: Arc::clone(&travelled),
            stations: Vec::new(),
            waypoints: Vec::new(),
            listed: if role == Role::Raw {
                Vec::new()
            } else {
                travelled.report.waypoints()
            },
            spots: Vec::new(),
            passed: Vec::new(),
            fences: Vec::new(),
        };
        for route in travelled.report.routes() {
            shown.add_part(route, stage);
        }
        if shown.stations.len() < 2 {
            return None;
        }
        shown.add_spots(stage);
        if let Some(mission) = &travelled.mission {
            shown.add_items(mission, stage);
        }
        Some(shown)
    }

    pub fn on(&self, stage: &Stage) -> Option<Self> {
        Self::new(
            &self.name,
            self.role,
            self.colour,
            Arc::clone(&self.travelled),
            stage,
        )
    }

    pub fn report(&self) -> &Report {
        &self.travelled.report
    }

    pub fn vehicle(&self) -> &Vehicle {
        self.report().routes()[0].vehicle()
    }

    pub fn is_mission(&self) -> bool {
        self.travelled.mission.is_some()
    }

    pub fn is_built_road(&self) -> bool {
        self.vehicle().is_road()
    }

    /// A mission's items, or a route's points.
    pub fn point_count(&self) -> usize {
        let of_routes = || self.report().routes().iter().map(Route::len).sum();
        self.travelled
            .mission
            .as_ref()
            .map_or_else(of_routes, Mission::item_count)
    }

    pub fn last(&self) -> &Station {
        &self.stations[self.stations.len() - 1]
    }

    pub fn run_m(&self) -> f64 {
        self.last().distance_m
    }

    /// The runs of stations that have no gap in them.
    pub fn parts(&self) -> impl Iterator<Item = &[Station]> {
        self.stations.chunk_by(|_, next| !next.follows_gap)
    }

    /// The stations from the ground up to the clearance, and those from it down to the ground. Either may be none.
    pub fn take_off_and_landing(&self) -> [&[Station]; 2] {
        /// A mission may start and end this far off the DEM's ground.
        const ON_GROUND_M: f64 = 2.0;
        let clearance_m = self.vehicle().limit(Limit::Clearance).unwrap_or(0.0);
        let is_aloft = |station: &Station| station.height_m() >= clearance_m.max(ON_GROUND_M);
        let touches = |end: &Station| self.vehicle().flies() && end.height_m().abs() < ON_GROUND_M;
        let first_aloft = self
            .stations
            .iter()
            .position(is_aloft)
            .filter(|_| touches(&self.stations[0]));
        let last_aloft = self
            .stations
            .iter()
            .rposition(is_aloft)
            .filter(|_| touches(self.last()));
        [
            first_aloft.map_or(&[][..], |index| &self.stations[..=index]),
            last_aloft.map_or(&[][..], |index| &self.stations[index..]),
        ]
    }

    /// The station at a distance from the start, seen from above.
    pub fn at(&self, distance_m: f64) -> Station {
        self.where_reaches(distance_m, |station| station.distance_m)
    }

    /// The station at a share of its length in three dimensions.
    pub fn at_share(&self, share: f64) -> Station {
        self.where_reaches(share * self.last().travelled_m, |station| {
            station.travelled_m
        })
    }

    fn where_reaches(&self, wanted_m: f64, measure_m: fn(&Station) -> f64) -> Station {
        let next = self
            .stations
            .partition_point(|station| measure_m(station) < wanted_m);
        let next = next.clamp(1, self.stations.len() - 1);
        let [before, after] = [next - 1, next].map(|index| self.stations[index]);
        let step_m = (measure_m(&after) - measure_m(&before)).max(f64::MIN_POSITIVE);
        let share = ((wanted_m - measure_m(&before)) / step_m).clamp(0.0, 1.0);
        let between =
            |value: fn(&Station) -> f64| value(&before) + (value(&after) - value(&before)) * share;
        Station {
            at: before.at.lerp(&after.at, share),
            distance_m: between(|station| station.distance_m),
            travelled_m: between(|station| station.travelled_m),
            ground_m: between(|station| station.ground_m),
            ..before
        }
    }

    /// The point of the path that is nearest to a place, seen from above.
    pub fn nearest(&self, at: Point2<f64>) -> Station {
        let on_step = |[from, to]: &[Station; 2]| {
            let step = (to.at - from.at).xy();
            let share = (at - from.at.xy()).dot(&step) / step.norm_squared().max(f64::MIN_POSITIVE);
            let share = share.clamp(0.0, 1.0);
            Station {
                at: from.at.lerp(&to.at, share),
                distance_m: from.distance_m + (to.distance_m - from.distance_m) * share,
                ..*from
            }
        };
        let off = |station: &Station| (station.at.xy() - at).norm_squared();
        let nearest = self
            .stations
            .array_windows()
            .map(on_step)
            .min_by(|a, b| off(a).total_cmp(&off(b)));
        nearest.unwrap_or(self.stations[0])
    }

    fn add_part(&mut self, route: &Route, stage: &Stage) {
        let frame = route.terrain().frame();
        let mut samples = route.profile();
        samples.retain(|sample| sample.altitude_m.is_finite());
        let before = self.stations.last().copied();
        let before_m = before.map_or(0.0, |last| last.distance_m);
        let mut travelled_m = before.map_or(0.0, |last| last.travelled_m);
        // A rotorcraft's mission commands a speed over the ground, so a tail wind gains it nothing.
        let is_capped = self.is_mission() && Airframe::of(route.vehicle()) == Airframe::Rotorcraft;
        let fastest_m_s = if is_capped {
            route.vehicle().spec(Spec::Speed)
        } else {
            f64::INFINITY
        };
        let speeds_m_s = route.speeds_m_s(&samples);
        for (index, sample) in samples.iter().enumerate() {
            let next = samples.get(index + 1).unwrap_or(sample);
            let run_m = next.distance_m - sample.distance_m;
            let rise_m = next.altitude_m - sample.altitude_m;
            let at = stage.adopt(
                frame,
                Point3::new(sample.at.column, sample.at.row, sample.altitude_m),
            );
            let is_vertical = run_m == 0.0 && rise_m != 0.0;
            let pitch = if is_vertical {
                rise_m.atan2(run_m)
            } else {
                sample.grade.atan()
            };
            self.stations.push(Station {
                at,
                distance_m: before_m + sample.distance_m,
                travelled_m,
                ground_m: sample.ground_m,
                pitch_deg: pitch.to_degrees(),
                speed_m_s: speeds_m_s[index].min(fastest_m_s),
                follows_gap: index == 0,
            });
            travelled_m += run_m.hypot(rise_m);
            // A flight's points are samples of a curve. Its mission has the waypoints.
            if sample.waypoint.is_some() && !self.is_mission() {
                self.waypoints.push(at);
            }
        }
        if route.vehicle().flies() {
            self.passed.extend(zones_passed(route, &samples, before_m));
        }
    }

    fn add_spots(&mut self, stage: &Stage) {
        let report = &self.travelled.report;
        for (breach, label) in report
            .breaches()
            .iter()
            .zip(report.labels())
            .take(MOST_SPOTS)
        {
            let mut at = stage.terrain.frame().point_to_grid(breach.at);
            let nearest = self.nearest(at.xy());
            if !at.z.is_finite() {
                at.z = nearest.at.z;
            }
            let spot = Spot {
                at,
                distance_m: nearest.distance_m,
                fault: breach.fault,
                label: label.clone(),
            };
            self.spots.push(spot);
        }
    }

    /// Marks each item's place at the altitude at which the flight passes it.
    fn add_items(&mut self, mission: &Mission, stage: &Stage) {
        let frame = stage.terrain.frame();
        let places = mission.places().filter_map(|at| frame.from_lat_lon(at));
        for at in places
            .take(MOST_WAYPOINTS)
            .map(|at| Point2::from(frame.to_grid(at)))
        {
            let altitude_m = self.nearest(at).at.z;
            self.waypoints.push(Point3::new(at.x, at.y, altitude_m));
        }
        for fence in mission.fences() {
            let outline: Vec<_> = fence_outline(fence, frame)
                .into_iter()
                .map(Point2::from)
                .collect();
            self.fences.extend(stage.draped(&outline, 1.0));
        }
    }
}
