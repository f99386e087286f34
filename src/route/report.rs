//! What a check of a whole file found: its measures, its breaches, and what could not be followed.

use std::ops::Add;

use super::sample::Sample;
use super::{Breach, LowPoint, Measures, Returns, Route};
use crate::error::{Error, Result};
use crate::message::{Message, Notice, NoticeKind, Setting, message};
use crate::vehicle::{CrossSection, Limit, Objective, Spec};

/// The result of [`Planner::check_mission`](crate::Planner::check_mission) or
/// [`Planner::check_lines`](crate::Planner::check_lines).
#[derive(Debug, Clone, Default)]
pub struct Report {
    pub(crate) routes: Vec<Route>,
    pub(crate) breaches: Vec<Breach>,
    /// For each breach, the leg or the item as its file numbers it.
    pub(crate) labels: Vec<String>,
    pub(crate) unchecked: Vec<Message>,
    pub(crate) notes: Vec<Notice>,
    pub(crate) low_point: Option<LowPoint>,
    pub(crate) returns: Option<Returns>,
    pub(crate) temperatures: Option<TemperatureRange>,
    /// Those of a mission.
    pub(crate) waypoints: Vec<super::Waypoint>,
}

/// The temperatures at home between which a mission keeps its limits in full, in degrees Celsius.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct TemperatureRange {
    /// The one that its heights are reported for.
    pub assumed_c: f64,
    /// The coldest. No more than 40 degrees either way are tried.
    pub coldest_c: f64,
    /// The warmest.
    pub warmest_c: f64,
}

impl Report {
    /// That of a route which was planned, and so has no breach.
    pub fn of_planned(route: Route) -> Self {
        Self {
            routes: vec![route],
            ..Self::default()
        }
    }

    /// Whether all of it was checked, and no limit is broken.
    pub fn keeps_every_limit(&self) -> bool {
        self.breaches.is_empty() && self.unchecked.is_empty()
    }

    /// The path that is travelled, in as many parts as it has.
    pub fn routes(&self) -> &[Route] {
        &self.routes
    }

    /// For each breach, its leg or its item as its file numbers it.
    pub fn labels(&self) -> &[String] {
        &self.labels
    }

    /// Each fault of each leg, at its worst. For a mission, [`Breach::leg`] is the index of the item being flown to.
    pub fn breaches(&self) -> &[Breach] {
        &self.breaches
    }

    /// The parts that could not be followed, in words.
    pub fn unchecked(&self) -> &[Message] {
        &self.unchecked
    }

    /// What was assumed, and warnings, to show to whoever uses the result.
    pub fn notes(&self) -> &[Notice] {
        &self.notes
    }

    /// Where it is nearest to the ground, take-off and landing aside.
    pub fn low_point(&self) -> Option<LowPoint> {
        self.low_point
    }

    /// For an aircraft's mission, what the autopilot's return would do from each point.
    pub fn returns(&self) -> Option<&Returns> {
        self.returns.as_ref()
    }

    /// For a mission that keeps its limits of height by a barometer, the temperatures in which it does.
    pub fn temperatures(&self) -> Option<TemperatureRange> {
        self.temperatures
    }

    /// The percentage of a full battery that is left at the end, if the vehicle has one.
    pub fn battery_left_percent(&self) -> Option<f64> {
        let full_j = self.routes.first()?.vehicle.battery_j()?;
        Some(100.0 * (1.0 - self.measures().energy_j / full_j))
    }

    /// The figures of all its parts together.
    pub fn measures(&self) -> Measures {
        let parts = self.routes.iter().map(|route| *route.measures());
        parts.reduce(Measures::followed_by).unwrap_or_default()
    }

    pub(crate) fn add(&mut self, breach: Breach, label: String) {
        self.breaches.push(breach);
        self.labels.push(label);
    }

    /// Takes in the check of another route of the same file, whose labels start with `name`.
    pub(crate) fn append(&mut self, other: Self, name: &str) {
        self.routes.extend(other.routes);
        self.waypoints.extend(other.waypoints);
        self.breaches.extend(other.breaches);
        self.labels
            .extend(other.labels.iter().map(|label| format!("{name}, {label}")));
        self.unchecked.extend(
            other
                .unchecked
                .iter()
                .map(|part| message!("{name}: {}", part)),
        );
        self.notes.extend(other.notes);
        self.low_point = LowPoint::lower(self.low_point, other.low_point);
        self.returns = self
            .returns
            .take()
            .into_iter()
            .chain(other.returns)
            .reduce(Returns::and);
        let ranges = self.temperatures.zip(other.temperatures);
        self.temperatures = ranges.map(|(one, other)| TemperatureRange {
            coldest_c: one.coldest_c.max(other.coldest_c),
            warmest_c: one.warmest_c.min(other.warmest_c),
            ..one
        });
    }
}

impl Measures {
    fn followed_by(self, next: Self) -> Self {
        let most =
            |one: Option<f64>, other: Option<f64>| one.into_iter().chain(other).reduce(f64::max);
        Self {
            length_m: self.length_m + next.length_m,
            cost: self.cost + next.cost,
            time_s: self.time_s + next.time_s,
            energy_j: self.energy_j + next.energy_j,
            ascent_m: self.ascent_m + next.ascent_m,
            climb_deg: self.climb_deg.max(next.climb_deg),
            descent_deg: self.descent_deg.max(next.descent_deg),
            side_slope_deg: most(self.side_slope_deg, next.side_slope_deg),
            pivot_tilt_deg: most(self.pivot_tilt_deg, next.pivot_tilt_deg),
            least_clearance_m: self
                .least_clearance_m
                .into_iter()
                .chain(next.least_clearance_m)
                .reduce(f64::min),
            on_road_m: total(self.on_road_m, next.on_road_m),
            cut_m3: total(self.cut_m3, next.cut_m3),
            fill_m3: total(self.fill_m3, next.fill_m3),
            wall_m: total(self.wall_m, next.wall_m),
            hairpins: total(self.hairpins, next.hairpins),
            greatest_clearance_m: most(self.greatest_clearance_m, next.greatest_clearance_m),
        }
    }
}

fn total<T: Add<Output = T>>(one: Option<T>, other: Option<T>) -> Option<T> {
    one.into_iter().chain(other).reduce(T::add)
}

impl Route {
    /// The same path, taking `extra_s` longer than its legs alone, as with holds or a lower commanded speed.
    /// `hovering_j` is what it takes beyond its usual power.
    pub(crate) fn delayed_by(mut self, extra_s: f64, hovering_j: f64) -> Self {
        let extra_j = extra_s * self.vehicle.spec(Spec::Power) + hovering_j;
        self.measures.time_s += extra_s;
        self.measures.energy_j += extra_j;
        self.measures.cost += match self.vehicle.objective() {
            Objective::Time => extra_s,
            Objective::Energy => extra_j,
            _ => 0.0,
        };
        self
    }

    /// The same path, with the extremes of all the ways in which it may be flown.
    pub(crate) fn with_clearances(mut self, least_m: Option<f64>, greatest_m: Option<f64>) -> Self {
        self.measures.least_clearance_m = least_m;
        self.measures.greatest_clearance_m = greatest_m;
        self
    }

    /// A note for a road whose banks do not all meet the ground.
    pub(crate) fn wall_note(&self) -> Option<Notice> {
        let wall_m = self.measures.wall_m.filter(|&wall_m| wall_m >= 1.0)?;
        let bank_m = CrossSection::of(&self.vehicle)?.bank_m;
        Some(Notice::note(
            NoticeKind::Operation,
            format!(
                "{wall_m:.0} m of bank does not meet the ground within {bank_m:.0} m of the road, or within the DEM. \
             Its earth is counted that far, where it needs a retaining wall"
            ),
        ))
    }

    /// Refuses a mission's path that goes far below sea level over what may be a sea bed.
    pub(crate) fn refuse_under_sea(&self) -> Result<()> {
        /// Polders lie up to 7 m below sea level.
        const DEEPEST_DRY_M: f64 = 10.0;
        if !self.terrain.may_hold_a_sea_bed() {
            return Ok(());
        }
        // A path under ground that is itself higher is a breach of its clearance, and no question of water.
        let depth_m = |sample: &Sample| -sample.altitude_m.max(sample.ground_m);
        let deepest_m = self.profile().iter().map(depth_m).fold(0.0, f64::max);
        if deepest_m <= DEEPEST_DRY_M {
            return Ok(());
        }
        let problem = message!(
            "the mission goes {deepest_m:.0} m below sea level, where the DEM may hold the bed of a sea or a lake. \
             Give the height of the water's surface ({} for the sea), or {} for dry land",
            Setting::WaterLevel.at(0),
            Setting::WaterLevel.at("none")
        );
        Err(Error::setting(Setting::WaterLevel, problem))
    }

    /// A note for a mission whose places are less certain than its margin and an allowance of `side_m` cover.
    pub(crate) fn datum_note(&self, side_m: f64) -> Option<Notice> {
        let crs = self.terrain.frame().crs()?;
        let margin_m = self.vehicle.limit(Limit::Margin).unwrap_or(0.0);
        let error_m = crs
            .shift_error_m()
            .filter(|&error_m| error_m > margin_m + side_m)?;
        Some(Notice::note(
            NoticeKind::Operation,
            message!(
                "the shift from the DEM's datum ({}) to WGS84 is only good to about {error_m:.0} m, so the mission may \
             lie that far to one side. To allow for that, give {} {error_m:.0}",
                crs.name(),
                Setting::Margin
            ),
        ))
    }

    /// A warning for a flight that goes under sea level, where the DEM may hold a sea's bed.
    pub(crate) fn below_sea_warning(&self) -> Option<Notice> {
        let lowest_m = self
            .points()
            .iter()
            .map(|point| point.z)
            .fold(f64::INFINITY, f64::min);
        // A take-off from a beach may start a little under it.
        const TIDE_M: f64 = 2.0;
        let has_a_sea = self.terrain.may_hold_a_sea_bed();
        (self.vehicle.flies() && has_a_sea && lowest_m < -TIDE_M).then(|| {
            Notice::warning(NoticeKind::Operation, message!("the flight goes {} m below sea level. If the DEM holds the bed of a sea or a lake, \
                 give {} with the height of its surface (0 for the sea), or {} for dry land", format!("{:.0}", -lowest_m), Setting::WaterLevel, Setting::WaterLevel.at("none")))
        })
    }
}
