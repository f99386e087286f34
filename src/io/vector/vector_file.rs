//! The front door for files of shapes.

use std::path::Path;

use super::extent::{Datums, POSSIBLE_QNH_HPA};
use super::feature::Geometry;
use super::feature::{Feature, Part};
use super::filter::Filter;
use super::format::{self, Format};
use super::found::{Found, Purpose};
use super::gather::{Gathered, Gatherer};
use super::locate::Distance;
use super::opened_file::OpenedFile;
use super::road_kinds::RoadKinds;
use super::warnings::Warnings;
use super::zones::{Doubts, Use, Zoner};
use super::{roads, shapes};
use crate::InputFile;
use crate::error::{Error, Result};
use crate::io::export::points_of;
use crate::io::text::with_encoding_advice;
use crate::layers::{Destination, Road, Shape, Zone};
use crate::message::{Message, Notice, NoticeKind, Setting};
use crate::survey::SurveyShape;
use crate::terrain::{Frame, Location, Terrain};

/// Parts a path from the choices that follow it on a command line.
const CHOICE_MARK: &str = "::";

/// A file of shapes in any CRS, and which of its features are wanted.
///
/// It may be GeoJSON, KML or KMZ, GPX, a shapefile (zipped too), a GeoPackage, airspace in ED-269, ED-318, OpenAIP or
/// OpenAir, or a fence from QGroundControl, Mission Planner or MAVProxy.
///
/// ```no_run
/// use switchback::{Planner, Terrain, VectorFile, Vehicle};
///
/// let terrain = Terrain::open("dem/san_gabriel.tif")?;
/// let rivers = VectorFile::new("osm.gpkg").layer("waterways").filter("type=river,canal").zones(&terrain)?;
/// for warning in &rivers.warnings {
///     eprintln!("{warning}");
/// }
/// let planner = Planner::new(&terrain, Vehicle::offroad()).avoid_zones(rivers.items);
/// # Ok::<(), switchback::Error>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct VectorFile {
    file: InputFile,
    layer: Option<String>,
    filters: Vec<String>,
    speed_attribute: Option<String>,
    road_kinds: Option<RoadKinds>,
    home: Option<Location>,
    doubts: Doubts,
    qnh_hpa: Option<[f64; 2]>,
}

/// What was read from a file, and what its user should be told.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Loaded<T> {
    /// Those that are near the terrain.
    pub items: Vec<T>,
    /// What looked doubtful, and what was done about it. Each names the file.
    pub warnings: Vec<Notice>,
}

impl VectorFile {
    /// All the features of a file.
    pub fn new(file: impl crate::AsInputFile) -> Self {
        Self {
            file: file.as_input_file(),
            layer: None,
            filters: Vec::new(),
            speed_attribute: None,
            road_kinds: None,
            home: None,
            doubts: Doubts::Close,
            qnh_hpa: None,
        }
    }

    /// From `FILE`, `FILE::LAYER` or `FILE::LAYER::KEY=VALUE`. A path that exists is never split.
    pub fn with_choices(argument: &InputFile) -> Self {
        let name = argument.name();
        let may_have_choices = matches!(argument, InputFile::Path(_)) && !name.exists();
        let Some(text) = name.to_str().filter(|_| may_have_choices) else {
            return Self::new(argument);
        };
        let mut words = text.split(CHOICE_MARK);
        let mut file = Self::new(words.next().unwrap_or_default());
        for word in words {
            file = if Filter::is_condition(word) || file.layer.is_some() {
                file.filter(word)
            } else {
                file.layer(word)
            };
        }
        file
    }

    /// Picks a table of a GeoPackage, a shapefile of a zip file, or a folder of a KML file.
    pub fn layer(mut self, name: impl Into<String>) -> Self {
        self.layer = Some(name.into());
        self
    }

    /// Keeps only the features that meet a condition: `type=river,canal`, `type!=ditch` or `width>=3`.
    /// Case does not matter. A condition that is misworded, or that nothing meets, is reported when the file is read.
    pub fn filter(mut self, condition: impl Into<String>) -> Self {
        self.filters.push(condition.into());
        self
    }

    /// The attribute that holds a road's speed, as `KEY` or with a unit, as `KEY:km/h`.
    /// Unless it is set, `speed_kmh`, `speed_mph`, `speed_m_s` and OpenStreetMap's `maxspeed` are looked for.
    pub fn speed_attribute(mut self, attribute: impl Into<String>) -> Self {
        self.speed_attribute = Some(attribute.into());
        self
    }

    /// Reads OpenStreetMap's kinds of road by this table, and not by the one that is built in.
    pub fn road_kinds(mut self, kinds: RoadKinds) -> Self {
        self.road_kinds = Some(kinds);
        self
    }

    /// The lowest and the highest pressure at sea level during the flight, which place its flight levels.
    /// Unless it is set, they hold from 950 to 1050 hPa.
    pub fn qnh_hpa(mut self, lowest_hpa: f64, highest_hpa: f64) -> Self {
        self.qnh_hpa = Some([lowest_hpa, highest_hpa]);
        self
    }

    /// Where the vehicle takes off. A fence that has a circle round home is refused without it.
    pub fn home(mut self, home: impl Into<Location>) -> Self {
        self.home = Some(home.into());
        self
    }

    pub(crate) fn file(&self) -> &InputFile {
        &self.file
    }

    /// Whether a layer or a filter was given.
    pub(crate) fn has_choices(&self) -> bool {
        self.layer.is_some() || !self.filters.is_empty()
    }

    /// For a vehicle on the ground, to which floors and tops make no difference.
    pub(crate) fn ignoring_heights(mut self) -> Self {
        self.doubts = Doubts::Ignore;
        self
    }

    /// Whether it is a file of shapes, as far as its start shows, and not a raster.
    pub(crate) fn holds_shapes(&self) -> bool {
        self.has_choices() || format::holds_shapes(&self.file)
    }

    /// Its polygons and circles as zones to keep out of, and its lines as barriers.
    ///
    /// A zone whose heights are not understood is closed at every height, with a warning. A feature far from the
    /// terrain is passed over, whatever is in it. A fence's inclusions are kept within.
    pub fn zones(&self, terrain: &Terrain) -> Result<Loaded<Zone>> {
        self.read_zones(Some(terrain.frame()), Use::Avoid)
    }

    /// The zones that keep a route within its polygons and circles, and between their floors and tops.
    pub fn keep_within(&self, terrain: &Terrain) -> Result<Loaded<Zone>> {
        self.read_zones(Some(terrain.frame()), Use::KeepWithin)
    }

    /// Its lines as roads.
    pub fn roads(&self, terrain: &Terrain) -> Result<Loaded<Road>> {
        let gathered = self.gather(Some(terrain.frame()), Purpose::Roads)?;
        let mut warnings = Warnings::default();
        let roads = roads::roads(
            &gathered.found,
            self.speed_attribute.as_deref(),
            &self.road_kinds.clone().unwrap_or_default(),
            &mut warnings,
        );
        self.loaded(roads, gathered, warnings)
    }

    /// Its lines, polygons, circles and points as places at which a trip may end.
    pub fn destinations(&self, terrain: &Terrain) -> Result<Loaded<Destination>> {
        let gathered = self.gather(Some(terrain.frame()), Purpose::Places)?;
        let features = gathered.found.iter().map(|found| &found.feature);
        let parts =
            features.flat_map(|feature| feature.parts.iter().map(move |part| (feature, part)));
        // A receiver's heights are too rough to build to, and a drawing in two dimensions often has all of its at 0.
        let surveyed = |feature: &Feature<Location>, part: &Part<Location>| {
            let has_heights =
                !feature.is_recorded && part.altitudes.values.iter().any(|it| it.is_normal());
            has_heights
                .then(|| points_of(part, gathered.crs.as_ref(), terrain).ok())
                .flatten()
        };
        let destinations = parts.map(|(feature, part)| match part.geometry.clone() {
            Geometry::Line(_) if let Some(points) = surveyed(feature, part) => {
                Destination::line_with_heights(points)
            }
            Geometry::Point(at) => Destination::line([at]),
            Geometry::Line(line) => Destination::line(line),
            Geometry::Polygon(rings) => Destination::of(Shape::Polygon(rings)),
            Geometry::Circle { centre, radius_m } => Destination::circle(centre, radius_m),
        });
        let destinations = Ok(destinations.collect());
        self.loaded(destinations, gathered, Warnings::default())
    }

    /// Its polygons and circles as areas to survey, and its lines as corridors. Points are passed over.
    pub fn survey_shapes(&self, terrain: &Terrain) -> Result<Loaded<SurveyShape>> {
        let gathered = self.gather(Some(terrain.frame()), Purpose::Places)?;
        let mut warnings = Warnings::default();
        let mut shapes = Vec::new();
        for found in &gathered.found {
            let mut found = Found {
                feature: found.feature.clone(),
                distance: found.distance,
            };
            found
                .feature
                .parts
                .retain(|part| !matches!(part.geometry, Geometry::Point(_)));
            found.feature.fence = None;
            let mut zoner = Zoner {
                file: self.file.name().into(),
                purpose: Use::Avoid,
                doubts: if found.feature.has_spans() {
                    Doubts::Refuse
                } else {
                    Doubts::Ignore
                },
                datums: Datums {
                    frame: Some(terrain.frame()),
                    qnh_hpa: None,
                },
                warnings: &mut warnings,
            };
            shapes.push(zoner.zones(&[found]));
        }
        let shapes = shapes.into_iter().collect::<Result<Vec<_>, _>>().and_then(|zones| {
            let is_of_no_height = |zone: &Zone| zone.is_spanned && matches!(zone.shape, Shape::Barrier(_)) && !zone.extent.top.exists();
            match gathered.passed_over {
                0 if zones.iter().flatten().any(is_of_no_height) => Err("has a wire of no height. Give its towers' as top, as '30 m AGL'".into()),
                0 => Ok(zones.into_iter().flatten().map(SurveyShape).collect()),
                count => Err(crate::message::message!("{count} of its shapes are far from the DEM. Remove them, and check that longitude comes before latitude")),
            }
        });
        self.loaded(shapes, gathered, warnings)
    }

    fn read_zones(&self, frame: Option<&Frame>, purpose: Use) -> Result<Loaded<Zone>> {
        let [least_hpa, most_hpa] = POSSIBLE_QNH_HPA;
        let mut pressures_hpa = self.qnh_hpa.into_iter().flatten();
        if let Some(hpa) = pressures_hpa.find(|hpa| !(least_hpa..=most_hpa).contains(hpa)) {
            let problem =
                format!("is {hpa}; give a pressure in hPa, from {least_hpa} to {most_hpa}");
            return Err(Error::setting(Setting::Qnh, problem));
        }
        let gathered = self.gather(
            frame,
            match purpose {
                Use::Avoid => Purpose::Avoid,
                Use::KeepWithin => Purpose::KeepWithin,
            },
        )?;
        let mut warnings = Warnings::default();
        let mut zoner = Zoner {
            file: self.file.name().into(),
            purpose,
            doubts: self.doubts,
            datums: Datums {
                frame,
                qnh_hpa: self.qnh_hpa,
            },
            warnings: &mut warnings,
        };
        let zones = zoner.zones(&gathered.found);
        self.loaded(zones, gathered, warnings)
    }

    /// The features that are wanted and near the terrain.
    pub(crate) fn gather(&self, frame: Option<&Frame>, purpose: Purpose) -> Result<Gathered> {
        let input = OpenedFile::open(&self.file)?;
        Format::of(&input)
            .and_then(|format| self.gather_from(&input, format, frame, purpose))
            .map_err(|problem| input.blame(problem))
    }

    /// The same from bytes that are already at hand.
    pub(crate) fn gather_from(
        &self,
        input: &OpenedFile,
        format: Format,
        frame: Option<&Frame>,
        purpose: Purpose,
    ) -> Result<Gathered, Message> {
        let filters = self.filters.iter().map(|text| Filter::parse(text));
        let filters = filters.collect::<Result<_, _>>()?;
        let mut gatherer = Gatherer::new(frame, purpose, self.layer.as_deref(), filters);
        gatherer.home = self.home.and_then(|home| match home {
            Location::LatLon(at) => Some(at),
            Location::Map(at) => frame?.to_lat_lon(at),
            Location::Grid(at) => frame?.to_lat_lon(frame?.to_map(at)),
        });
        shapes::read(input, format, &mut gatherer)?;
        gatherer.finish()
    }

    fn loaded<T>(
        &self,
        items: Result<Vec<T>, Message>,
        gathered: Gathered,
        warnings: Warnings,
    ) -> Result<Loaded<T>> {
        let items = items
            .map_err(|problem| Error::file(self.file.name(), with_encoding_advice(problem)))?;
        let mut lines = gathered.warnings;
        lines.extend(warnings.into_lines());
        if gathered
            .found
            .iter()
            .all(|found| found.distance != Distance::Over)
        {
            lines.push(
                "every shape is outside the DEM. Check that longitude comes before latitude".into(),
            );
        }
        let warnings = lines
            .iter()
            .map(|line| Notice::warning(NoticeKind::Shapes, line).about(self.file.name().display()))
            .collect();
        Ok(Loaded { items, warnings })
    }
}

impl Zone {
    /// Reads every polygon, circle and line of a file, in any format that a [`VectorFile`] may have.
    ///
    /// With no terrain to judge distance by and no way to warn, any feature that is damaged or whose heights are not
    /// understood is an error. [`VectorFile::zones`] suits published airspace better.
    pub fn read(path: impl AsRef<Path>) -> Result<Vec<Self>> {
        let mut file = VectorFile::new(path.as_ref());
        file.doubts = Doubts::Refuse;
        Ok(file.read_zones(None, Use::Avoid)?.items)
    }
}
