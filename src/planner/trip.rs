//! What is asked for: the places to start at, pass and end at.

use std::fmt;
use std::str::FromStr;

use nalgebra::{Point2, Point3};

use super::cause::TripPoint;
use super::itinerary::{Itinerary, Stop};
use crate::error::{Error, Result};
use crate::layers::Destination;
use crate::legs::{HEIGHT_SLACK_M, LegValidator, Strictness};
use crate::message::{Message, Setting, message};
use crate::terrain::{GridPoint, LatLon, Location, MapPoint};
use crate::units;

/// Those of the headings at the start and at the goal.
pub(crate) const HEADINGS: [Setting; 2] = [Setting::FromHeading, Setting::ToHeading];

/// A place of a trip, with a height if an aircraft or a road to be built must be at one. It parses from `POINT[@HEIGHT]`, where the
/// height is above the ground as in `80` or `400ft`, or above sea level as in `1500msl`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Place {
    location: Location,
    height: Option<Height>,
    pub(crate) hold_s: f64,
    pub(crate) takes_photo: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Height {
    AboveGround(f64),
    AboveSea(f64),
}

impl FromStr for Height {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let text = text.trim().to_lowercase();
        let above_sea = ["amsl", "msl", "asl"]
            .iter()
            .find_map(|datum| text.strip_suffix(datum));
        let height = match above_sea {
            Some(length) => units::length_m(length).map(Self::AboveSea),
            None => {
                units::length_m(text.strip_suffix("agl").unwrap_or(&text)).map(Self::AboveGround)
            }
        };
        height.ok_or(())
    }
}

impl Place {
    /// A place at the usual height: on the ground, or at an aircraft's clearance.
    pub fn new(location: impl Into<Location>) -> Self {
        Self {
            location: location.into(),
            height: None,
            hold_s: 0.0,
            takes_photo: false,
        }
    }

    /// As a via point of a mission, the vehicle waits here for so many seconds.
    #[must_use]
    pub fn holding_s(self, hold_s: f64) -> Self {
        Self { hold_s, ..self }
    }

    /// As a via point of a mission, a photo is taken here.
    #[must_use]
    pub fn taking_photo(self) -> Self {
        Self {
            takes_photo: true,
            ..self
        }
    }

    /// Whether a mission has more to do here than pass.
    pub(crate) fn has_work(&self) -> bool {
        self.takes_photo || self.hold_s != 0.0
    }

    pub(crate) fn without_height(self) -> Self {
        Self {
            height: None,
            ..self
        }
    }

    /// The same place, this many metres above the ground.
    #[must_use]
    pub fn above_ground_m(self, height_m: f64) -> Self {
        Self {
            height: Some(Height::AboveGround(height_m)),
            ..self
        }
    }

    /// The same place, at an altitude in metres above sea level.
    #[must_use]
    pub fn above_sea_m(self, altitude_m: f64) -> Self {
        Self {
            height: Some(Height::AboveSea(altitude_m)),
            ..self
        }
    }

    /// Where it is.
    pub fn location(&self) -> Location {
        self.location
    }

    /// Its height above the ground in metres, if one was given.
    pub fn height_m(&self) -> Option<f64> {
        match self.height? {
            Height::AboveGround(height_m) => Some(height_m),
            Height::AboveSea(_) => None,
        }
    }

    /// The same height at another location.
    pub fn moved_to(self, location: impl Into<Location>) -> Self {
        Self {
            location: location.into(),
            ..self
        }
    }

    /// The same place, in a form that does not change its meaning with the grid, as a cell does.
    pub fn off_the_grid(self, frame: &crate::terrain::Frame) -> Self {
        match self.location {
            Location::Grid(cell) => self.moved_to(frame.to_map(cell)),
            _ => self,
        }
    }

    /// Whether it has a height, above the ground or the sea.
    pub fn has_height(&self) -> bool {
        self.height.is_some()
    }

    /// Its altitude where the ground is this high, if it has a height.
    pub fn altitude_over_m(&self, ground_m: f64) -> Option<f64> {
        Some(match self.height? {
            Height::AboveGround(height_m) => ground_m + height_m,
            Height::AboveSea(altitude_m) => altitude_m,
        })
    }

    /// As a start or a goal, where a route has one altitude whether or not that was given.
    pub(crate) fn settle_as_end(&self, legs: &LegValidator, setting: Setting) -> Result<Stop> {
        let mut stop = Stop::new(legs, self.point(legs, setting)?, true);
        if legs.ends_on_ground {
            let ground = legs.on_ground(stop.point.xy());
            stop.is_blocked |= legs
                .first_obstacle(ground, stop.point, Strictness::Planning)
                .is_some();
        }
        Ok(stop)
    }

    pub(super) fn settle_as_via(&self, legs: &LegValidator) -> Result<Stop> {
        let has_altitude = self.has_height() || legs.raised().is_none();
        Ok(Stop::new(
            legs,
            self.point(legs, Setting::Via)?,
            has_altitude,
        ))
    }

    /// In cells and metres. `setting` is blamed if a route cannot be there.
    fn point(&self, legs: &LegValidator, setting: Setting) -> Result<Point3<f64>> {
        let frame = legs.terrain.frame();
        let place = self.location;
        let at = frame
            .locate(place)
            .map_err(|error| error.for_setting(setting))?;
        let altitude_m = match legs.terrain.slope_deg(at) {
            Some(_) => self.altitude_m(legs, at.into()),
            None => Err(message!(
                "the DEM has no data at {place}. Move the point, or give {} (0 for the sea). The DEM covers {}",
                Setting::VoidHeight,
                frame.extent()
            )),
        };
        // Ground that could not be read looks like missing data.
        legs.health()?;
        let altitude_m = altitude_m.map_err(|problem| Error::setting(setting, problem))?;
        Ok(Point2::from(at).coords.push(altitude_m).into())
    }

    /// Its altitude, or what is wrong with it.
    fn altitude_m(&self, legs: &LegValidator, at: Point2<f64>) -> Result<f64, Message> {
        let place = self.location;
        let ground_m = legs.terrain.ground_m(at);
        let Some(band) = legs.band().filter(|_| legs.vehicle.flies()) else {
            return match self.height {
                None => Ok(ground_m),
                Some(_) if let Some(band) = legs.band() => {
                    let altitude_m = self.altitude_over_m(ground_m).unwrap_or(ground_m);
                    match (altitude_m - ground_m).abs() <= band.highest_m + HEIGHT_SLACK_M {
                        true => Ok(altitude_m),
                        false => Err(message!(
                            "{:.1} m above the ground is more than {} {} m allows",
                            altitude_m - ground_m,
                            Setting::MaxCutFill,
                            band.highest_m
                        )),
                    }
                }
                Some(Height::AboveGround(height_m) | Height::AboveSea(height_m)) => Err(message!(
                    "{place} has a height, but the vehicle does not fly. Drop the @{height_m}"
                )),
            };
        };
        let lowest_m = legs.resting_height_m(at);
        let altitude_m = self.altitude_over_m(ground_m).unwrap_or(lowest_m);
        let height_m = altitude_m - ground_m;
        if !altitude_m.is_finite() || altitude_m < lowest_m - HEIGHT_SLACK_M {
            let least_m = ((lowest_m - ground_m) * 10.0).ceil() / 10.0;
            return Err(message!(
                "{height_m:.1} m above the ground is under {}, which needs {least_m} m here",
                Setting::Clearance
            ));
        }
        if height_m > band.highest_m + HEIGHT_SLACK_M {
            let why = match self.height {
                None => message!(
                    ", which {} and {} need here,",
                    Setting::Clearance,
                    Setting::Margin
                ),
                Some(_) => Message::default(),
            };
            return Err(message!(
                "{height_m:.1} m above the ground{} is over {} {} m",
                why,
                Setting::MaxAgl,
                band.highest_m
            ));
        }
        if altitude_m > band.ceiling_m + HEIGHT_SLACK_M {
            return Err(message!(
                "the ground at {place} is at {ground_m:.0} m, so {height_m:.0} m above it is over {} {} m. \
                 Raise the ceiling or move the point",
                Setting::Ceiling,
                band.ceiling_m
            ));
        }
        Ok(altitude_m.max(lowest_m))
    }
}

macro_rules! place_from {
    ($($kind:ty),*) => {$(
        impl From<$kind> for Place {
            fn from(location: $kind) -> Self {
                Self::new(location)
            }
        }
    )*};
}
place_from!(Location, LatLon, MapPoint, GridPoint);

/// As it parses.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.location.fmt(f)?;
        match self.height {
            Some(Height::AboveGround(height_m)) => write!(f, "@{height_m}"),
            Some(Height::AboveSea(altitude_m)) => write!(f, "@{altitude_m}msl"),
            None => Ok(()),
        }
    }
}

impl FromStr for Place {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let Some((location, height)) = text.split_once('@') else {
            return Ok(Self::new(text.parse::<Location>()?));
        };
        let place = Self::new(location.parse::<Location>()?);
        let problem = format!(
            "'{text}' has no height after the @; write metres, as in 46.2,-122.2@80, or @400ft or @1500msl"
        );
        let height = height
            .parse()
            .map_err(|()| Error::setting(Setting::Point, problem))?;
        Ok(Self {
            height: Some(height),
            ..place
        })
    }
}

/// A journey to plan.
///
/// ```
/// use switchback::{LatLon, Trip};
///
/// let trip = Trip::new(LatLon::new(46.2005, -122.242), LatLon::new(46.2005, -122.135)).via(LatLon::new(46.22, -122.19));
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Trip {
    from: Place,
    via: Vec<Place>,
    to: Vec<Place>,
    destinations: Vec<Destination>,
    headings_deg: [Option<f64>; 2],
    /// Those of its places that have names.
    names: Vec<(Location, String)>,
}

impl Trip {
    /// From one place to another.
    pub fn new(from: impl Into<Place>, to: impl Into<Place>) -> Self {
        Self::towards(from, []).or_to(to)
    }

    /// From a place to wherever on these lines and areas costs least.
    pub fn towards(
        from: impl Into<Place>,
        destinations: impl IntoIterator<Item = Destination>,
    ) -> Self {
        Self {
            from: from.into(),
            via: Vec::new(),
            to: Vec::new(),
            destinations: destinations.into_iter().collect(),
            headings_deg: [None; 2],
            names: Vec::new(),
        }
    }

    /// The same via points and headings, between other ends.
    #[must_use]
    pub fn between(self, from: impl Into<Place>, to: impl Into<Place>) -> Self {
        Self {
            from: from.into(),
            to: vec![to.into()],
            destinations: Vec::new(),
            ..self
        }
    }

    /// Passes this place, after those already given.
    #[must_use]
    pub fn via(mut self, place: impl Into<Place>) -> Self {
        self.via.push(place.into());
        self
    }

    /// Ends here instead if that costs less.
    #[must_use]
    pub fn or_to(mut self, place: impl Into<Place>) -> Self {
        self.to.push(place.into());
        self
    }

    /// Ends on one of these lines and areas instead if that costs less.
    #[must_use]
    pub fn or_towards(mut self, destinations: impl IntoIterator<Item = Destination>) -> Self {
        self.destinations.extend(destinations);
        self
    }

    /// Leaves on this heading, in degrees clockwise from north. It needs a turn radius.
    #[must_use]
    pub fn leaving_deg(mut self, heading_deg: f64) -> Self {
        self.headings_deg[0] = Some(heading_deg);
        self
    }

    /// Arrives on this heading, in degrees clockwise from north. It needs a turn radius.
    #[must_use]
    pub fn arriving_deg(mut self, heading_deg: f64) -> Self {
        self.headings_deg[1] = Some(heading_deg);
        self
    }

    /// Gives one of its places a name, for pictures and GPX files.
    #[must_use]
    pub fn naming(mut self, place: Place, name: impl Into<String>) -> Self {
        self.names.push((place.location(), name.into()));
        self
    }

    /// The start, each via point and the first goal, each with its name or else with its role.
    pub(crate) fn named_stops(&self) -> Vec<(Location, String)> {
        let vias = (1..)
            .zip(&self.via)
            .map(|(number, &via)| (via, format!("Via {number}")));
        let goal = self.to.first().map(|&goal| (goal, "Goal".to_owned()));
        let stops = [(self.from, "Start".to_owned())]
            .into_iter()
            .chain(vias)
            .chain(goal);
        let named = |(place, role): (Place, String)| {
            let own = self.names.iter().find(|(at, _)| *at == place.location());
            (place.location(), own.map_or(role, |(_, name)| name.clone()))
        };
        stops.map(named).collect()
    }

    /// Where it starts.
    pub fn start(&self) -> Place {
        self.from
    }

    /// The places that it passes, in order.
    pub fn vias(&self) -> &[Place] {
        &self.via
    }

    /// The places at which it may end.
    pub fn goals(&self) -> &[Place] {
        &self.to
    }

    /// The lines and areas on which it may end. [`Plan::goal`](crate::Plan::goal) counts them after its goals.
    pub fn destinations(&self) -> &[Destination] {
        &self.destinations
    }

    /// The same ends, with these via points in place of its own.
    #[must_use]
    pub fn with_vias(self, vias: impl IntoIterator<Item = Place>) -> Self {
        Self {
            via: vias.into_iter().collect(),
            ..self
        }
    }

    pub(crate) fn starting_at(self, from: Place) -> Self {
        Self { from, ..self }
    }

    /// The same trip to these points alone.
    pub(super) fn with_goals(&self, goals: Vec<Place>) -> Self {
        Self {
            from: self.from,
            via: self.via.clone(),
            to: goals,
            destinations: Vec::new(),
            headings_deg: self.headings_deg,
            names: self.names.clone(),
        }
    }

    /// One of its places. `goal` says which, if it is a goal.
    pub(super) fn place_mut(&mut self, point: TripPoint, goal: usize) -> &mut Place {
        match point {
            TripPoint::Start => &mut self.from,
            TripPoint::Via(index) => &mut self.via[index],
            TripPoint::Goal => &mut self.to[goal],
        }
    }

    /// The headings at the start and at the goal.
    pub(crate) fn headings_deg(&self) -> [Option<f64>; 2] {
        self.headings_deg
    }

    /// The same trip, with each of its places changed.
    pub(crate) fn with_places(&self, change: impl Fn(Place) -> Result<Place>) -> Result<Self> {
        let changed = |places: &[Place]| {
            places
                .iter()
                .map(|&place| change(place))
                .collect::<Result<_>>()
        };
        Ok(Self {
            from: change(self.from)?,
            via: changed(&self.via)?,
            to: changed(&self.to)?,
            destinations: self.destinations.clone(),
            headings_deg: self.headings_deg,
            names: self.names.clone(),
        })
    }

    pub(crate) fn on_headings_deg(self, headings_deg: [Option<f64>; 2]) -> Self {
        Self {
            headings_deg,
            ..self
        }
    }

    /// Puts its places on the terrain, and checks them against the vehicle.
    pub(crate) fn settle(&self, legs: &LegValidator) -> Result<Itinerary> {
        for (heading_deg, setting) in self.headings_deg.into_iter().zip(HEADINGS) {
            if let Some(degrees) = heading_deg {
                allow_heading(legs, degrees).map_err(|problem| Error::setting(setting, problem))?;
            }
        }
        let mut rows = vec![vec![self.from.settle_as_end(legs, Setting::From)?]];
        for (number, via) in (1..).zip(&self.via) {
            let named = |error| match error {
                Error::Setting {
                    setting: Setting::Via,
                    problem,
                } => Error::setting(Setting::Via, message!("at point {number}, {}", problem)),
                other => other,
            };
            rows.push(vec![via.settle_as_via(legs).map_err(named)?]);
        }
        let goals = self.to.iter().map(|to| to.settle_as_end(legs, Setting::To));
        rows.push(goals.collect::<Result<_>>()?);
        Ok(Itinerary::new(rows, self.headings_deg))
    }
}

fn allow_heading(legs: &LegValidator, degrees: f64) -> Result<(), Message> {
    if !(-360.0..=360.0).contains(&degrees) {
        return Err(message!(
            "{degrees} is not a heading; give degrees from north, 0 to 360"
        ));
    }
    if legs.turn_radius_m == 0.0 {
        return Err(message!(
            "a vehicle with no {} turns on the spot. Give one, or no heading",
            Setting::TurnRadius
        ));
    }
    Ok(())
}
