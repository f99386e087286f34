//! Takes features from a format's reader one at a time, and keeps those that are wanted and near the terrain.

use std::collections::BTreeSet;

use super::feature::{Feature, Fence, Geometry, Part};
use super::filter::Filter;
use super::found::{Found, Purpose};
use super::locate::{Coordinates, Distance, Locator};
use super::tidy;
use super::values::{letters, text_of};
use crate::io::number;
use crate::io::text::{require_comparable, require_intact};
use crate::layers::level::FOOT_M;
use crate::message::{Message, message};
use crate::terrain::{Crs, Frame, LatLon, Location};

/// The most corners that are kept from one file. They and their index then take about 3 GB.
pub(super) const MOST_CORNERS: usize = 10_000_000;
/// The most names that a message lists.
const MOST_NAMES_LISTED: usize = 30;
pub(super) const NAUTICAL_MILE_M: f64 = 1852.0;
/// A radius with no unit is in metres, as web maps write it.
const RADIUS_UNITS: [(&str, f64); 5] = [
    ("", 1.0),
    ("m", 1.0),
    ("km", 1000.0),
    ("ft", FOOT_M),
    ("nm", NAUTICAL_MILE_M),
];

pub(super) const NO_SHAPES: &str =
    "holds no polygon, circle or line. Check that it is the right file";

/// What a file holds near a terrain.
pub(crate) struct Gathered {
    pub found: Vec<Found>,
    /// How many of the wanted features are far from the terrain.
    pub passed_over: usize,
    pub warnings: Vec<Message>,
    /// The one that the file names.
    pub crs: Option<Crs>,
}

pub(super) struct Gatherer<'a> {
    pub purpose: Purpose,
    /// Where the vehicle takes off, if that is known.
    pub home: Option<LatLon>,
    /// The layer that was asked for, until a reader has taken it.
    layer: Option<&'a str>,
    filters: Vec<Filter>,
    locator: Locator<'a>,
    keys: BTreeSet<String>,
    features_seen: usize,
    features_passed: usize,
    corners: usize,
    gathered: Gathered,
}

impl<'a> Gatherer<'a> {
    pub fn new(
        frame: Option<&'a Frame>,
        purpose: Purpose,
        layer: Option<&'a str>,
        filters: Vec<Filter>,
    ) -> Self {
        Self {
            purpose,
            home: None,
            layer,
            filters,
            locator: Locator::new(frame),
            keys: BTreeSet::new(),
            features_seen: 0,
            features_passed: 0,
            corners: 0,
            gathered: Gathered {
                found: Vec::new(),
                passed_over: 0,
                warnings: Vec::new(),
                crs: None,
            },
        }
    }

    /// Says what the coordinates of the features that follow are.
    pub fn expect(&mut self, coordinates: Coordinates) -> Result<(), Message> {
        if let Coordinates::Of(crs) = &coordinates {
            self.gathered.crs = Some(crs.clone());
        }
        self.gathered
            .warnings
            .extend(self.locator.expect(coordinates)?);
        Ok(())
    }

    pub fn warn(&mut self, warning: &str) {
        if !self
            .gathered
            .warnings
            .iter()
            .any(|told| *told == warning.into())
        {
            self.gathered.warnings.push(warning.into());
        }
    }

    /// The place among `names` of the layer that was asked for, if one was.
    pub fn asked_layer(&mut self, names: &[String]) -> Result<Option<usize>, Message> {
        let Some(asked) = self.layer.take() else {
            return Ok(None);
        };
        for name in names {
            require_comparable(name, asked)?;
        }
        let exact = names.iter().position(|name| name == asked);
        let index = exact.or_else(|| {
            names
                .iter()
                .position(|name| name.eq_ignore_ascii_case(asked))
        });
        index
            .map(Some)
            .ok_or_else(|| message!("has no layer '{asked}'. Its layers are: {}", listed(names)))
    }

    /// The layer that was asked for, or the only one.
    pub fn one_layer(&mut self, names: &[String]) -> Result<usize, Message> {
        match (self.asked_layer(names)?, names) {
            (Some(index), _) => Ok(index),
            (None, [_]) => Ok(0),
            (None, []) => Err(
                "holds no layer of shapes. If it holds a raster, convert it with gdal_translate"
                    .into(),
            ),
            (None, [first, ..]) => Err(message!(
                "has {} layers: {}. Pick one by adding its name to the path, as in FILE::{first}",
                names.len(),
                listed(names)
            )),
        }
    }

    pub fn add(&mut self, mut feature: Feature) -> Result<(), Message> {
        self.features_seen += 1;
        if self.purpose == Purpose::Roads {
            super::osm_tags::unpack_other_tags(&mut feature);
        }
        let is_picked_by_name = self.filters.iter().any(|filter| filter.is_on("name"));
        let is_aside = self.features_seen > 1 && !is_picked_by_name && feature.is_raw_path();
        if is_aside || feature.is_for_show() || !self.passes_filters(&feature)? {
            return Ok(());
        }
        self.features_passed += 1;
        if self.purpose == Purpose::Route {
            return self.add_whole(feature);
        }
        widen_points(&mut feature);
        let blame = |problem: &Message| message!("{}: {}", feature.title(), problem);
        // A fence to keep inside closes the terrain from any distance.
        let matters_anywhere = feature.fence == Some(Fence::KeepIn);
        let mut parts = Vec::new();
        let mut distance = if feature.parts.is_empty() {
            Distance::Over
        } else {
            Distance::Far
        };
        let mut problem = feature.problem.clone();
        for part in &feature.parts {
            let geometry = &part.geometry;
            if self.locator.is_plainly_far(geometry) {
                continue;
            }
            let geometry = self
                .locator
                .locate(geometry)
                .map_err(|problem| blame(&problem))?;
            let own_distance = self.locator.distance(&geometry);
            distance = distance.min(own_distance);
            if own_distance < Distance::Far || matters_anywhere {
                self.corners += geometry.places().len();
                // A fence with a flat outline was not drawn as it was meant, and an autopilot would refuse it.
                let may_be_flat = feature.fence.is_none() && has_whole_rings(&part.geometry);
                let geometry = match may_be_flat {
                    true => tidy::without_flat_rings(geometry, self.purpose),
                    false => Some(geometry),
                };
                problem = problem.or_else(|| flaw(geometry.as_ref()?));
                parts.extend(geometry.map(|it| part.with_geometry(it)));
            }
        }
        if self.corners > MOST_CORNERS {
            return Err(message!(
                "has over {MOST_CORNERS} corners near the DEM. Filter it, or simplify it with ogr2ogr -simplify"
            ));
        }
        match problem {
            Some(problem) if distance <= Distance::Near || matters_anywhere => {
                return Err(blame(&problem));
            }
            None if !parts.is_empty() => {
                if let Some(assumption) = feature.assumption.filter(|_| distance <= Distance::Near)
                {
                    self.warn(assumption);
                }
                let feature = feature.with_parts(parts);
                self.gathered.found.push(Found { feature, distance });
            }
            _ => self.gathered.passed_over += 1,
        }
        Ok(())
    }

    /// Keeps a feature's lines and points with just the corners that it has, as its altitudes belong to those.
    fn add_whole(&mut self, feature: Feature) -> Result<(), Message> {
        let blame = |problem: Message| message!("{}: {}", feature.title(), problem);
        if let Some(problem) = &feature.problem {
            return Err(blame(problem.clone()));
        }
        let place = |at: &_| self.locator.place(*at).map_err(blame);
        let mut parts = Vec::new();
        for part in &feature.parts {
            parts.push(part.with_geometry(match &part.geometry {
                Geometry::Point(at) => Geometry::Point(place(at)?),
                Geometry::Line(line) => {
                    Geometry::Line(line.iter().map(place).collect::<Result<_, _>>()?)
                }
                _ => continue,
            }));
        }
        let (feature, distance) = (feature.with_parts(parts), Distance::Over);
        self.gathered.found.push(Found { feature, distance });
        Ok(())
    }

    fn passes_filters(&mut self, feature: &Feature) -> Result<bool, Message> {
        if self
            .filters
            .iter()
            .any(|filter| filter.unknown_key().is_some())
        {
            self.keys
                .extend(feature.properties.iter().map(|(key, _)| key.clone()));
        }
        // Each filter sees each feature, so that it can tell afterwards what it never met.
        let mut passes = true;
        for filter in &mut self.filters {
            passes &= filter.passes(feature)?;
        }
        Ok(passes)
    }

    /// A choice that picks nothing is an error, since a slip in it would otherwise open closed ground.
    pub fn finish(mut self) -> Result<Gathered, Message> {
        if let Some(layer) = self.layer {
            return Err(message!(
                "has no layers, so '{layer}' cannot be picked. To filter it, write FILE::KEY=VALUE"
            ));
        }
        if self.features_seen == 0 {
            return Err(NO_SHAPES.into());
        }
        if let Some(key) = self.filters.iter().find_map(Filter::unknown_key) {
            let keys: Vec<_> = self.keys.into_iter().collect();
            return Err(message!(
                "has no attribute '{key}'. Its attributes are: {}",
                listed(&keys)
            ));
        }
        if self.features_passed == 0 {
            return Err(message!(
                "has {} features, and none passes the filter. Check its values",
                self.features_seen
            ));
        }
        self.gathered.warnings.extend(
            self.filters
                .iter()
                .flat_map(Filter::doubts)
                .map(Message::from),
        );
        if matches!(self.purpose, Purpose::Avoid | Purpose::KeepWithin) {
            tidy::remove_pins(&mut self.gathered.found);
        }
        Ok(self.gathered)
    }
}

fn listed(names: &[String]) -> String {
    match names.split_at(names.len().min(MOST_NAMES_LISTED)) {
        ([], _) => "none".to_owned(),
        (shown, []) => shown.join(", "),
        (shown, others) => format!("{} and {} more", shown.join(", "), others.len()),
    }
}

/// An outline with only two places written is a mistake, such as a box given by its corners, and not a sliver.
fn has_whole_rings(geometry: &Geometry) -> bool {
    matches!(geometry, Geometry::Polygon(rings) if rings.first().is_some_and(|outline| outline.len() >= 3))
}

fn flaw(geometry: &Geometry<Location>) -> Option<Message> {
    match geometry {
        Geometry::Polygon(rings) => {
            let count = rings.iter().map(Vec::len).min().unwrap_or(0);
            (count < 3).then(|| message!("an outline has {count} corners; it needs 3 or more"))
        }
        Geometry::Circle { radius_m, .. } if !(*radius_m > 0.0 && radius_m.is_finite()) => Some(
            message!("a circle's radius is {radius_m} m; it must be above 0"),
        ),
        _ => None,
    }
}

/// Makes circles of a feature's points, if it has a property such as `radius` or `radius_km`.
fn widen_points(feature: &mut Feature) {
    let is_point = |part: &Part| matches!(part.geometry, Geometry::Point(_));
    if !feature.parts.iter().any(is_point) {
        return;
    }
    let mut radii = feature
        .properties
        .iter()
        .filter(|(key, _)| letters(key).starts_with("radius"));
    if let Err(problem) =
        radii.try_for_each(|(_, value)| require_intact(value.as_str().unwrap_or_default()))
    {
        return feature.spoil(problem);
    }
    let radius_m = feature.properties.iter().find_map(|(key, value)| {
        let text = text_of(value)?;
        let (digits, unit) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
        let unit = format!("{}{}", letters(key).strip_prefix("radius")?, letters(unit));
        let (_, unit_m) = RADIUS_UNITS.iter().find(|(name, _)| *name == unit)?;
        Some(
            number::parse(
                digits.trim(),
                number::proven_mark(digits.trim()).unwrap_or('.'),
            )? * unit_m,
        )
    });
    for part in &mut feature.parts {
        if let (&Geometry::Point(centre), Some(radius_m)) = (&part.geometry, radius_m) {
            part.geometry = Geometry::Circle { centre, radius_m };
        }
    }
}
