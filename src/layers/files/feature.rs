//! A feature as each format's reader gives it, in its file's own coordinates.

use nalgebra::Point2;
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
}

/// What a fence says of its own inside, whichever flag it is given to.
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
    pub problem: Option<String>,
}

impl Feature {
    pub fn new(origin: String) -> Self {
        Self {
            origin,
            properties: Vec::new(),
            parts: Vec::new(),
            fence: None,
            problem: None,
        }
    }

    pub fn add(&mut self, geometry: Geometry) {
        self.parts.push(Part {
            geometry,
            heights: None,
        });
    }

    /// Keeps the first problem.
    pub fn spoil(&mut self, problem: impl Into<String>) {
        self.problem.get_or_insert_with(|| problem.into());
    }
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

    /// How a message refers to it.
    pub fn title(&self) -> String {
        match self.name() {
            Some(name) => format!("{} ('{name:.60}')", self.origin),
            None => self.origin.clone(),
        }
    }
}
