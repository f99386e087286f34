//! A part of the map, or of the air above it, that a route keeps out of.

use std::path::Path;
use std::sync::Arc;

use super::level::{Datum, Extent, Level};
use crate::terrain::Location;

/// A polygon, a circle or a line that routes keep out of. An aircraft may pass under its floor or over its top, if
/// it has them.
///
/// A side between two latitudes and longitudes is straight in degrees, as in GeoJSON, and goes the short way round.
///
/// ```
/// use switchback::{LatLon, Planner, Terrain, Vehicle, Zone};
///
/// let terrain = Terrain::open("dem/st_helens.tif")?;
/// let crater = Zone::circle(LatLon::new(46.2005, -122.19), 1500.0).top_agl_m(600.0);
/// let planner = Planner::new(&terrain, Vehicle::helicopter()).avoid_zones([crater]);
/// planner.plan(LatLon::new(46.2005, -122.2420), LatLon::new(46.2005, -122.1350))?;
/// # Ok::<(), switchback::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Zone {
    pub(crate) shape: Shape,
    pub(crate) extent: Extent,
    /// How much its top has been raised from what was given.
    pub(crate) buffer_m: f64,
    /// Each corner of its line is a tower, and its top hangs between them.
    pub(crate) is_spanned: bool,
    pub(crate) is_water: bool,
    pub(crate) name: Option<String>,
    /// The file that it was read from, for messages.
    pub(crate) file: Option<Arc<Path>>,
}

/// Zones are equal if they close the same space, whatever they are called and wherever they came from.
impl PartialEq for Zone {
    fn eq(&self, other: &Self) -> bool {
        let levels = |zone: &Self| {
            [zone.extent.floor, zone.extent.top].map(|level| {
                (
                    level.height_m,
                    level.follows_ground().then_some(level.datum),
                )
            })
        };
        self.shape == other.shape
            && self.is_spanned == other.is_spanned
            && levels(self) == levels(other)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Shape {
    /// An outline, and then its holes.
    Polygon(Vec<Vec<Location>>),
    Circle {
        centre: Location,
        radius_m: f64,
    },
    Barrier(Vec<Location>),
    /// Everything that is in none of these.
    Outside(Vec<Zone>),
}

impl Zone {
    /// A zone inside this outline, which need not be closed or lie within the DEM.
    pub fn new(outline: impl IntoIterator<Item = impl Into<Location>>) -> Self {
        Self::of(Shape::Polygon(vec![locations(outline)]))
    }

    /// A zone within `radius_m` of a place, measured on the ground.
    pub fn circle(centre: impl Into<Location>, radius_m: f64) -> Self {
        let centre = centre.into();
        Self::of(Shape::Circle { centre, radius_m })
    }

    /// A line that routes neither cross nor touch, such as a river or a fence. Only a road bridges it.
    pub fn barrier(line: impl IntoIterator<Item = impl Into<Location>>) -> Self {
        Self::of(Shape::Barrier(locations(line)))
    }

    /// Marks it as a lake or a river, which a [bridge](crate::Road::bridge) or a tunnel passes.
    #[must_use]
    pub fn water(self) -> Self {
        Self {
            is_water: true,
            ..self
        }
    }

    /// Everything outside these polygons and circles, so that routes keep within them. A route may pass from one to
    /// another where they touch, and an aircraft keeps between their floors and tops.
    pub fn outside(areas: impl IntoIterator<Item = Self>) -> Self {
        Self::of(Shape::Outside(areas.into_iter().collect()))
    }

    pub(crate) fn of(shape: Shape) -> Self {
        Self {
            shape,
            extent: Extent::EVERY_HEIGHT,
            buffer_m: 0.0,
            is_spanned: false,
            is_water: false,
            name: None,
            file: None,
        }
    }

    /// Leaves a part of a polygon open. Zones of other shapes have no holes, and stay as they are.
    #[must_use]
    pub fn with_hole(mut self, outline: impl IntoIterator<Item = impl Into<Location>>) -> Self {
        if let Shape::Polygon(rings) = &mut self.shape {
            rings.push(locations(outline));
        }
        self
    }

    /// The altitude at which it begins, in metres on the DEM's datum.
    #[must_use]
    pub fn floor_m(mut self, floor_m: f64) -> Self {
        self.extent.floor = Level::new(floor_m, Datum::Sea);
        self
    }

    /// The altitude at which it ends, in metres on the DEM's datum.
    #[must_use]
    pub fn top_m(mut self, top_m: f64) -> Self {
        self.extent.top = Level::new(top_m, Datum::Sea);
        self
    }

    /// The height at which it begins, in metres above the ground beneath the aircraft.
    #[must_use]
    pub fn floor_agl_m(mut self, floor_m: f64) -> Self {
        self.extent.floor = Level::new(floor_m, Datum::Ground);
        self
    }

    /// The height at which it ends, in metres above the ground beneath the aircraft.
    #[must_use]
    pub fn top_agl_m(mut self, top_m: f64) -> Self {
        self.extent.top = Level::new(top_m, Datum::Ground);
        self
    }

    /// Makes a barrier a wire with a tower at each corner. Its top above the ground is then the towers' height, and
    /// between two towers it is no lower than the straight line from one's top to the other's.
    #[must_use]
    pub fn as_spans(mut self) -> Self {
        self.is_spanned = true;
        self
    }

    /// Closes `buffer_m` more below its floor and above its top, as they now stand.
    #[must_use]
    pub fn with_vertical_buffer_m(mut self, buffer_m: f64) -> Self {
        self.extent = self.extent.widened(buffer_m);
        self.buffer_m += buffer_m;
        if let Shape::Outside(areas) = &mut self.shape {
            for area in areas {
                area.extent = area.extent.widened(-buffer_m);
                area.buffer_m -= buffer_m;
            }
        }
        self
    }

    /// Gives it a name, for pictures and messages.
    #[must_use]
    pub fn named(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Its name, if it has one.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Whether neither it nor any area of it has a floor or a top.
    pub(crate) fn is_at_every_height(&self) -> bool {
        match &self.shape {
            Shape::Outside(areas) => areas.iter().all(Self::is_at_every_height),
            _ => self.extent.is_every_height(),
        }
    }

    pub(crate) fn is_outside(&self) -> bool {
        matches!(self.shape, Shape::Outside(_))
    }

    /// How a message refers to it.
    pub(crate) fn title(&self) -> String {
        match &self.name {
            Some(name) => format!("the zone '{name}'"),
            None => "a zone".to_owned(),
        }
    }
}

fn locations(places: impl IntoIterator<Item = impl Into<Location>>) -> Vec<Location> {
    places.into_iter().map(Into::into).collect()
}
