//! What is asked for: the places to start at, pass and end at.

use std::str::FromStr;

use nalgebra::{Point2, Point3};

use crate::flight::End;
use crate::vehicle::{Fit, HEIGHT_SLACK_M, Rules};
use crate::{Error, GridPoint, LatLon, Location, MapPoint, Result};

/// A place of a trip, with a height above the ground if an aircraft must be at one. It parses from `POINT[@HEIGHT]`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Place {
    location: Location,
    height_m: Option<f64>,
}

impl Place {
    /// A place at the usual height: on the ground, or at an aircraft's clearance.
    pub fn new(location: impl Into<Location>) -> Self {
        Self {
            location: location.into(),
            height_m: None,
        }
    }

    /// The same place, so many metres above the ground.
    #[must_use]
    pub fn above_ground_m(self, height_m: f64) -> Self {
        Self {
            height_m: Some(height_m),
            ..self
        }
    }

    /// Where it is.
    pub fn location(&self) -> Location {
        self.location
    }

    /// Its height above the ground in metres, if one was given.
    pub fn height_m(&self) -> Option<f64> {
        self.height_m
    }

    pub(super) fn settle(&self, rules: &Rules, flag: &str) -> Result<Stop> {
        let (frame, place) = (rules.terrain.frame(), self.location);
        let refuse = |problem: String| {
            rules
                .health()
                .err()
                .unwrap_or_else(|| Error::setting(flag, problem))
        };
        let at = Point2::from(
            frame
                .locate(place)
                .map_err(|error| error.for_setting(flag))?,
        );
        let ground_m = rules.terrain.ground_m(at);
        if rules.terrain.slope_deg(at.into()).is_none() {
            let extent = frame.extent();
            return Err(refuse(format!(
                "the DEM has no data at {place}. Move the point, or give --void-height (0 for the sea). The DEM covers {extent}"
            )));
        }
        let lowest_m = rules.resting_height_m(at);
        let altitude_m = self
            .height_m
            .map_or(lowest_m, |height_m| ground_m + height_m);
        let height_m = altitude_m - ground_m;
        if self.height_m.is_some() && !rules.vehicle.flies() {
            return Err(refuse(format!(
                "{place} has a height, but the vehicle does not fly. Drop the @{height_m}"
            )));
        }
        if !(altitude_m >= lowest_m - HEIGHT_SLACK_M && altitude_m.is_finite()) {
            let least_m = ((lowest_m - ground_m) * 10.0).ceil() / 10.0;
            return Err(refuse(format!(
                "{height_m:.1} m above the ground is under --clearance, which needs {least_m} m here"
            )));
        }
        if height_m > rules.highest_m + HEIGHT_SLACK_M {
            let why = if self.height_m.is_none() {
                ", which --clearance and --margin need here,"
            } else {
                ""
            };
            return Err(refuse(format!(
                "{height_m:.1} m above the ground{why} is over --max-agl {} m",
                rules.highest_m
            )));
        }
        if altitude_m > rules.ceiling_m + HEIGHT_SLACK_M {
            return Err(refuse(format!(
                "the ground at {place} is at {ground_m:.0} m, so {height_m:.0} m above it is over --ceiling {} m. \
                 Raise the ceiling or move the point",
                rules.ceiling_m
            )));
        }
        let point = Point3::new(at.x, at.y, altitude_m.max(lowest_m));
        let is_blocked = rules.first_obstacle(point, point, Fit::Outer).is_some();
        Ok(Stop {
            point,
            has_height: self.height_m.is_some(),
            is_blocked,
        })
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

impl FromStr for Place {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let Some((location, height)) = text.split_once('@') else {
            return Ok(Self::new(text.parse::<Location>()?));
        };
        let height_m = height
            .trim()
            .trim_end_matches('m')
            .trim()
            .parse()
            .ok()
            .filter(|height_m: &f64| height_m.is_finite());
        let problem = || {
            Error::setting(
                "point",
                format!("'{text}' has no height after the @; write metres, as in 46.2,-122.2@80"),
            )
        };
        Ok(Self::new(location.parse::<Location>()?).above_ground_m(height_m.ok_or_else(problem)?))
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
    headings_deg: [Option<f64>; 2],
}

impl Trip {
    /// From one place to another.
    pub fn new(from: impl Into<Place>, to: impl Into<Place>) -> Self {
        Self {
            from: from.into(),
            via: Vec::new(),
            to: vec![to.into()],
            headings_deg: [None; 2],
        }
    }

    /// The same via points and headings, between other ends.
    #[must_use]
    pub fn between(self, from: impl Into<Place>, to: impl Into<Place>) -> Self {
        Self {
            from: from.into(),
            to: vec![to.into()],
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

    pub(super) fn has_heading(&self) -> bool {
        self.headings_deg.iter().any(Option::is_some)
    }

    pub(super) fn settle(&self, rules: &Rules) -> Result<Itinerary> {
        for (heading_deg, flag) in self
            .headings_deg
            .into_iter()
            .zip(["--from-heading", "--to-heading"])
        {
            match heading_deg {
                Some(degrees) if !(-360.0..=360.0).contains(&degrees) => {
                    return Err(Error::setting(
                        flag,
                        format!("{degrees} is not a heading; give degrees from north, 0 to 360"),
                    ));
                }
                Some(_) if rules.turn_radius_m == 0.0 => {
                    return Err(Error::setting(
                        flag,
                        "a vehicle with no --turn-radius turns on the spot. Give one, or no heading",
                    ));
                }
                _ => {}
            }
        }
        let start = self.from.settle(rules, "--from")?;
        let mut targets = self
            .via
            .iter()
            .map(|via| Ok(vec![via.settle(rules, "--via")?]))
            .collect::<Result<Vec<_>>>()?;
        let goals = self.to.iter().map(|to| {
            to.settle(rules, "--to").map(|goal| Stop {
                has_height: true,
                ..goal
            })
        });
        targets.push(goals.collect::<Result<_>>()?);
        Ok(Itinerary {
            start: Stop {
                has_height: true,
                ..start
            },
            targets,
            headings_deg: self.headings_deg,
        })
    }
}

/// A place of a trip, in cells and metres.
#[derive(Debug, Clone, Copy)]
pub(super) struct Stop {
    pub point: Point3<f64>,
    /// If not, a route with its own heights may pass at any altitude.
    pub has_height: bool,
    pub is_blocked: bool,
}

impl Stop {
    pub fn end(&self) -> End {
        let altitudes_m = if self.has_height {
            [self.point.z; 2]
        } else {
            [f64::NEG_INFINITY, f64::INFINITY]
        };
        End {
            at: self.point.xy(),
            altitudes_m,
        }
    }

    pub fn end_at_rest(&self) -> End {
        Self {
            has_height: true,
            ..*self
        }
        .end()
    }
}

#[derive(Debug, Clone)]
pub(super) struct Itinerary {
    pub start: Stop,
    /// For each stage of the trip, the places at which it may end.
    pub targets: Vec<Vec<Stop>>,
    pub headings_deg: [Option<f64>; 2],
}
