//! A feature as each format's reader gives it, in its file's own coordinates.

use crate::message::Message;
use nalgebra::{Point2, Point3};
use serde_json::Value;

use super::heights::Heights;
use super::values::text_of;

/// Names and values, in the file's order.
pub(crate) type Properties = Vec<(String, Value)>;

/// Properties that hold a feature's name, the most telling first.
const NAME_KEYS: [&str; 5] = ["name", "identifier", "designator", "title", "ref"];

/// `P` is a place: as read, x is easting or longitude.
#[derive(Debug, Clone)]
pub(crate) enum Geometry<P = Point2<f64>> {
    Point(P),
    Line(Vec<P>),
    /// An outline, and then its holes.
    Polygon(Vec<Vec<P>>),
    Circle {
        centre: P,
        radius_m: f64,
    },
}

impl<P: Copy> Geometry<P> {
    pub fn places(&self) -> Vec<P> {
        match self {
            Self::Point(at) | Self::Circle { centre: at, .. } => vec![*at],
            Self::Line(line) => line.clone(),
            Self::Polygon(rings) => rings.concat(),
        }
    }
}

/// One shape of a feature.
#[derive(Debug, Clone)]
pub(crate) struct Part<P = Point2<f64>> {
    pub geometry: Geometry<P>,
    /// Where the format gives them with the shape, and not among the properties.
    pub heights: Option<Heights>,
    pub altitudes: Altitudes,
}

/// The third coordinate of each place of a line or a point, which only a route uses.
#[derive(Debug, Clone, Default)]
pub(crate) struct Altitudes {
    /// In the file's unit. One that is NaN or missing was not given.
    pub values: Vec<f64>,
    pub are_above_ground: bool,
}

/// What a fence says of its own inside, whichever setting it is given to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fence {
    KeepOut,
    KeepIn,
}

#[derive(Debug, Clone)]
pub(crate) struct Feature<P = Point2<f64>> {
    /// Where it is in its file, as "feature 3" or "line 12".
    pub origin: String,
    pub properties: Properties,
    pub parts: Vec<Part<P>>,
    pub fence: Option<Fence>,
    /// Why it cannot be used. Its parts then serve only to tell whether it is near enough to matter.
    pub problem: Option<Message>,
    /// What had to be assumed in reading it, to be told if it is near enough to matter.
    pub assumption: Option<&'static str>,
    /// It is a track, as a GPS receiver writes them.
    pub is_recorded: bool,
    /// Its points have times too.
    pub has_times: bool,
}

impl Feature {
    pub fn new(origin: String) -> Self {
        Self {
            origin,
            properties: Vec::new(),
            parts: Vec::new(),
            fence: None,
            problem: None,
            assumption: None,
            is_recorded: false,
            has_times: false,
        }
    }

    pub fn add(&mut self, geometry: Geometry) {
        self.parts.push(Part {
            geometry,
            heights: None,
            altitudes: Altitudes::default(),
        });
    }

    pub fn add_point(&mut self, at: Point3<f64>) {
        self.add_with_altitudes(Geometry::Point(at.xy()), &[at]);
    }

    pub fn add_line(&mut self, line: &[Point3<f64>]) {
        self.add_with_altitudes(Geometry::Line(flat(line)), line);
    }

    fn add_with_altitudes(&mut self, geometry: Geometry, places: &[Point3<f64>]) {
        let altitudes = Altitudes {
            values: places.iter().map(|at| at.z).collect(),
            are_above_ground: false,
        };
        // An empty geometry is as good as none.
        self.parts.extend((!places.is_empty()).then_some(Part {
            geometry,
            heights: None,
            altitudes,
        }));
    }

    /// The same feature with these parts in place of its own.
    pub fn with_parts<P>(self, parts: Vec<Part<P>>) -> Feature<P> {
        Feature {
            origin: self.origin,
            properties: self.properties,
            parts,
            fence: self.fence,
            problem: self.problem,
            assumption: self.assumption,
            is_recorded: self.is_recorded,
            has_times: self.has_times,
        }
    }

    /// Keeps the first problem.
    pub fn spoil(&mut self, problem: impl Into<Message>) {
        self.problem.get_or_insert_with(|| problem.into());
    }
}

impl Part {
    /// The same part with its shape in other coordinates.
    pub fn with_geometry<P>(&self, geometry: Geometry<P>) -> Part<P> {
        Part {
            geometry,
            heights: self.heights.clone(),
            altitudes: self.altitudes.clone(),
        }
    }
}

/// Without their altitudes.
pub(super) fn flat(places: &[Point3<f64>]) -> Vec<Point2<f64>> {
    places.iter().map(Point3::xy).collect()
}

impl<P> Feature<P> {
    /// The value of a property as text, if it has one. The key's case does not matter.
    pub fn text(&self, key: &str) -> Option<String> {
        let mut named = self
            .properties
            .iter()
            .filter(|(own, _)| own.eq_ignore_ascii_case(key));
        named.find_map(|(_, value)| text_of(value))
    }

    pub fn name(&self) -> Option<String> {
        let own = NAME_KEYS.iter().find_map(|key| self.text(key));
        own.map(|name| name.replace(char::is_control, " "))
    }

    /// Whether it is the path of the search, which Switchback writes after a route and which nobody travels.
    pub fn is_raw_path(&self) -> bool {
        self.text("name").is_some_and(|name| name == "raw") && self.text("heights").is_some()
    }

    /// Whether it is a zone or a waypoint that Switchback drew beside a route, only to be looked at.
    pub fn is_for_show(&self) -> bool {
        self.text("switchback")
            .is_some_and(|kind| kind == "zone" || kind == "waypoint")
    }

    /// Whether its line is a wire with a tower at each corner, by its own word or by OpenStreetMap's tags.
    pub fn has_spans(&self) -> bool {
        let is_wire = || {
            self.text("aerialway").is_some()
                || self
                    .text("power")
                    .is_some_and(|it| it == "line" || it == "minor_line")
        };
        // A word that is not understood closes the more.
        self.text("spans")
            .map_or_else(is_wire, |word| crate::io::text::truth(&word) != Some(false))
    }

    /// Whether it is a leg, after the first, of a route that Switchback wrote with a feature for each.
    pub fn is_later_leg(&self) -> bool {
        let leg = self.text("leg").and_then(|leg| leg.parse::<f64>().ok());
        leg > Some(1.0) && self.text("heights").is_some()
    }

    /// How a message refers to it.
    pub fn title(&self) -> String {
        match self.name() {
            Some(name) => format!("{} ('{name:.60}')", self.origin),
            None => self.origin.clone(),
        }
    }
}
