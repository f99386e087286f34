//! Coordinate reference systems: from a map's coordinates to ground metres and to WGS84.

mod arc_info;
mod common;
mod coordinates;
mod datum;
mod geo_keys;
mod parameters;
mod parse;
mod projection;
#[cfg(test)]
mod tests;
mod to_geo_keys;
mod unlisted;
mod vertical;
mod wkt;

use std::fmt;
use std::sync::{Arc, OnceLock};

use nalgebra::{Matrix2, Vector2, Vector3};
use proj_core::{CrsDef, Datum, GeographicCrsDef, LinearUnit, ProjectedCrsDef, ProjectionMethod};

use self::datum::Shift;
use self::projection::Projection;
pub(crate) use self::to_geo_keys::GeoKey;
pub(crate) use self::vertical::Vertical;
use super::{LatLon, MapPoint};
use coordinates::{in_space_m, wrapped_deg};

/// Half the step of the differences that measure a projection's scale.
const PROBE_M: f64 = 10.0;

/// A coordinate reference system. Its x is easting or longitude, unless the CRS counts west and south. It is cheap to clone.
#[derive(Clone)]
pub struct Crs {
    name: Arc<str>,
    kind: Kind,
    height_unit_m: Option<f64>,
    vertical: Vertical,
    /// The text that it was read from, if that says more than was understood.
    source: Option<Arc<str>>,
    area_of_interest: Option<MapPoint>,
    /// Chosen on first use: a plan in the map's own coordinates never needs it.
    shift: Arc<OnceLock<Shift>>,
}

#[derive(Clone)]
enum Kind {
    Geographic(Arc<Datum>, u32),
    Projected(Arc<Projection>),
    /// Nothing is known but the length of its unit.
    Flat {
        unit_m: f64,
    },
}

impl Crs {
    /// `EPSG:26710` where there is a code, or else the name in its definition.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its horizontal part as a text that PROJ, GDAL and [`Crs::parse`] read: `EPSG:26710` where there is a code, or
    /// else WKT.
    ///
    /// ```
    /// use switchback::Crs;
    ///
    /// assert_eq!(Crs::parse("epsg:32610")?.definition(), "EPSG:32610");
    /// let custom = Crs::parse("+proj=laea +lat_0=46 +lon_0=-122 +datum=WGS84")?;
    /// assert!(custom.definition().starts_with("PROJCRS["));
    /// # Ok::<(), switchback::Error>(())
    /// ```
    pub fn definition(&self) -> String {
        if epsg_code(&self.name).is_some() {
            return self.name.to_string();
        }
        let definition = match &self.kind {
            Kind::Geographic(datum, _) => Some(CrsDef::Geographic(GeographicCrsDef::new(
                0,
                Datum::clone(datum),
                "",
            ))),
            Kind::Projected(map) => Some(CrsDef::Projected(map.definition.clone())),
            Kind::Flat { .. } => None,
        };
        let known = definition.and_then(|definition| proj_wkt::to_wkt2(&definition).ok());
        known.or_else(|| self.source.as_deref().map(str::to_owned)).unwrap_or_else(|| {
            let (name, unit_m) = (self.name.replace('"', ""), self.unit_m().unwrap_or(1.0));
            let unit = if unit_m == 1.0 { "metre" } else { "unknown" };
            format!(r#"LOCAL_CS["{name}",UNIT["{unit}",{unit_m}],AXIS["Easting",EAST],AXIS["Northing",NORTH]]"#)
        })
    }

    /// Whether its coordinates are degrees of longitude and latitude.
    pub fn is_geographic(&self) -> bool {
        matches!(self.kind, Kind::Geographic(..))
    }

    fn from_epsg(code: u32) -> Option<Self> {
        if let Some(map) = unlisted::projection(code) {
            return Some(Self::new(
                &format!("EPSG:{code}"),
                Kind::Projected(Arc::new(map)),
            ));
        }
        let twin = unlisted::listed_twin(code);
        let crs = Self::from_definition(
            &common::definition(twin).or_else(|| proj_core::lookup_epsg(twin))?,
        )?;
        Some(Self {
            vertical: crs.vertical.or(Vertical::of_unlisted(code)),
            ..crs
        })
    }

    fn from_definition(definition: &CrsDef) -> Option<Self> {
        let horizontal = definition.horizontal_crs()?;
        let name = match (horizontal.epsg(), horizontal.name()) {
            (0, "") => "custom".to_owned(),
            (0, name) => name.to_owned(),
            (code, _) => format!("EPSG:{code}"),
        };
        let is_from_greenwich = datum::is_from_greenwich(horizontal.datum());
        let kind = match horizontal {
            CrsDef::Projected(map) if !is_from_greenwich => {
                match unlisted::counted_from_greenwich(&map) {
                    Some(map) => Kind::Projected(Arc::new(Projection::new(map)?)),
                    None => Kind::Flat {
                        unit_m: map.linear_unit_to_meter(),
                    },
                }
            }
            CrsDef::Geographic(degrees) if is_from_greenwich => {
                Kind::Geographic(Arc::new(degrees.datum().clone()), degrees.epsg())
            }
            CrsDef::Projected(map) => Kind::Projected(Arc::new(Projection::new(map)?)),
            _ => return None,
        };
        let height_unit_m = definition
            .vertical_crs()
            .map(|vertical| vertical.linear_unit_to_meter());
        Some(Self {
            height_unit_m,
            vertical: definition
                .vertical_crs()
                .map(Vertical::of)
                .unwrap_or_default(),
            ..Self::new(&name, kind)
        })
    }

    fn new(name: &str, kind: Kind) -> Self {
        Self {
            name: name.into(),
            kind,
            height_unit_m: None,
            vertical: Vertical::Sea,
            source: None,
            area_of_interest: None,
            shift: Arc::default(),
        }
    }

    fn geographic(name: &str, datum: Datum) -> Self {
        Self::new(name, Kind::Geographic(Arc::new(datum), 0))
    }

    fn projected(name: &str, datum: Datum, method: ProjectionMethod, unit_m: f64) -> Option<Self> {
        let definition = ProjectedCrsDef::new(
            0,
            datum,
            method,
            LinearUnit::from_meters_per_unit(unit_m).ok()?,
            "",
        );
        Some(Self::new(
            name,
            Kind::Projected(Arc::new(Projection::new(definition)?)),
        ))
    }

    /// A CRS that gives metres but no latitude and longitude.
    fn unknown(name: &str, unit_m: f64) -> Self {
        Self::new(name, Kind::Flat { unit_m })
    }

    /// The same projection counted in another unit.
    fn in_unit(self, unit_m: f64) -> Option<Self> {
        match &self.kind {
            Kind::Projected(map)
                if (map.definition.linear_unit_to_meter() / unit_m - 1.0).abs() > 1e-9 =>
            {
                let name = format!("{} in units of {unit_m} m", self.name);
                if !map.is_plain() {
                    return Some(Self::unknown(&name, unit_m));
                }
                Self::projected(
                    &name,
                    map.definition.datum().clone(),
                    map.definition.method(),
                    unit_m,
                )
            }
            Kind::Flat { .. } => Some(Self {
                kind: Kind::Flat { unit_m },
                ..self
            }),
            _ => Some(self),
        }
    }

    /// The length of its unit, unless that is the degree.
    pub(crate) fn unit_m(&self) -> Option<f64> {
        match &self.kind {
            Kind::Geographic(..) => None,
            Kind::Projected(map) => Some(map.definition.linear_unit_to_meter()),
            Kind::Flat { unit_m } => Some(*unit_m),
        }
    }

    /// The unit of heights, if it has a vertical part.
    pub(crate) fn height_unit_m(&self) -> Option<f64> {
        self.height_unit_m
    }

    pub(crate) fn vertical(&self) -> Vertical {
        self.vertical
    }

    /// How far its latitudes and longitudes may be off, by the registry's rating of the shift from its datum.
    pub(crate) fn shift_error_m(&self) -> Option<f64> {
        self.datum()
            .filter(|(datum, _)| !datum::is_near_wgs84(datum))?;
        self.shift()
            .error_m(self.own_degrees(self.area_of_interest?)?)
    }

    /// Whether the two put a point in the same place, however each was written.
    pub(crate) fn agrees_with(&self, other: &Self, at: MapPoint) -> bool {
        const SAME_PLACE_M: f64 = 1.0;
        let place_m =
            |crs: &Self| Some(in_space_m(crs.datum()?.0.ellipsoid(), crs.own_degrees(at)?));
        match (place_m(self), place_m(other)) {
            (Some(one), Some(other)) => (one - other).norm() < SAME_PLACE_M,
            _ => self.name == other.name && self.unit_m() == other.unit_m(),
        }
    }

    /// The same CRS, with the datum shift that suits this place.
    pub(crate) fn near(self, at: MapPoint) -> Self {
        Self {
            area_of_interest: Some(at),
            shift: Arc::default(),
            ..self
        }
    }

    /// What makes its latitudes and longitudes doubtful or missing, if anything.
    pub(crate) fn doubt(&self) -> Option<String> {
        let problem = match &self.kind {
            Kind::Flat { .. } => {
                "is unknown or unsupported, so points must be given as xy: or cell:"
            }
            _ if self.gravity_m_s2().is_none() => {
                "is of a body whose gravity is not known, so the Earth's is used"
            }
            _ if self
                .datum()
                .is_some_and(|(datum, _)| datum::is_trusted(datum)) =>
            {
                return None;
            }
            _ if matches!(self.shift(), Shift::Absurd) => {
                "has a shift to WGS84 of many kilometres, which cannot be right, so points must be given as xy: or cell:"
            }
            _ if self
                .datum()
                .is_some_and(|(datum, _)| datum.has_known_wgs84_transform()) =>
            {
                return None;
            }
            _ if matches!(self.shift(), Shift::Unknown) => {
                "has no known shift to WGS84, so latitude and longitude may be off by hundreds of metres"
            }
            _ => return None,
        };
        Some(format!("the CRS ({}) {problem}", self.name))
    }

    pub(crate) fn to_lat_lon(&self, at: MapPoint) -> Option<LatLon> {
        let degrees = self.shift().to_wgs84(self.own_degrees(at)?)?;
        Some(LatLon::new(degrees.y, degrees.x))
    }

    pub(crate) fn to_map(&self, at: LatLon) -> Option<MapPoint> {
        let wgs84 = (at.lat.abs() <= 90.0 && at.lon.is_finite())
            .then(|| Vector2::new(wrapped_deg(at.lon), at.lat))?;
        let degrees = self.shift().to_own(wgs84)?;
        let Kind::Projected(map) = &self.kind else {
            return Some(MapPoint::new(degrees.x, degrees.y));
        };
        // Some inverse projections are series good to a millimetre; taking off their error makes the two agree.
        let first = map.to_map(degrees)?;
        let again = map
            .to_degrees(first)
            .and_then(|degrees| map.to_map(degrees));
        let error = again
            .map(|again| again - first)
            .filter(|error| error.norm() < 1.0)
            .unwrap_or_default();
        Some(MapPoint::new(first.x - error.x, first.y - error.y))
    }

    /// Turns a small step on the map into true metres east and north, on the CRS's own ellipsoid.
    pub(crate) fn metres_per_unit(&self, at: MapPoint) -> Option<Matrix2<f64>> {
        let map = match &self.kind {
            Kind::Flat { unit_m } => return Some(Matrix2::identity() * *unit_m),
            Kind::Geographic(datum, _) => {
                let (ellipsoid, lat) = (datum.ellipsoid(), self.own_degrees(at)?.y.to_radians());
                let radii_m =
                    Vector2::new(ellipsoid.n_radius(lat) * lat.cos(), ellipsoid.m_radius(lat));
                return Some(Matrix2::from_diagonal(&radii_m.map(f64::to_radians)));
            }
            Kind::Projected(map) => map,
        };
        // Differences in space, since those of longitude jump at the date line and the poles.
        let (at, probe) = (
            Vector2::new(at.x, at.y),
            PROBE_M / map.definition.linear_unit_to_meter(),
        );
        let place_m = |at| {
            Some(in_space_m(
                map.definition.datum().ellipsoid(),
                map.to_degrees(at)?,
            ))
        };
        let along = |axis: Vector2<f64>| {
            Some((place_m(at + axis * probe)? - place_m(at - axis * probe)?) / (2.0 * probe))
        };
        let (x, y) = (along(Vector2::x())?, along(Vector2::y())?);
        let middle = map.to_degrees(at)?.map(f64::to_radians);
        let ((sin_lon, cos_lon), (sin_lat, cos_lat)) = (middle.x.sin_cos(), middle.y.sin_cos());
        let east = Vector3::new(-sin_lon, cos_lon, 0.0);
        let north = Vector3::new(-sin_lat * cos_lon, -sin_lat * sin_lon, cos_lat);
        Some(Matrix2::new(
            east.dot(&x),
            east.dot(&y),
            north.dot(&x),
            north.dot(&y),
        ))
    }

    pub(super) fn gravity_m_s2(&self) -> Option<f64> {
        super::body::gravity_m_s2(self.datum()?.0.ellipsoid().semi_major_axis())
    }

    /// The equatorial radius in metres and the flattening of the body that latitudes and longitudes lie on.
    pub(crate) fn ellipsoid(&self) -> [f64; 2] {
        let ellipsoid = match (self.datum(), self.shift()) {
            (Some((datum, _)), Shift::NotOnEarth) => datum.ellipsoid(),
            _ => proj_core::ellipsoid::WGS84,
        };
        let radius_m = ellipsoid.semi_major_axis();
        [radius_m, 1.0 - ellipsoid.b() / radius_m]
    }

    /// Longitude and latitude on the CRS's own datum.
    fn own_degrees(&self, at: MapPoint) -> Option<Vector2<f64>> {
        match &self.kind {
            Kind::Geographic(..) => {
                // The outer edge of a global grid lies half a cell past the pole.
                let fits = at.y.abs() <= 91.0 && at.x.abs() <= 540.0;
                fits.then(|| Vector2::new(wrapped_deg(at.x), at.y.clamp(-90.0, 90.0)))
            }
            Kind::Projected(map) => map.to_degrees(Vector2::new(at.x, at.y)),
            Kind::Flat { .. } => None,
        }
    }

    /// The datum, and the EPSG code of its longitudes and latitudes or 0.
    fn datum(&self) -> Option<(&Datum, u32)> {
        match &self.kind {
            Kind::Geographic(datum, code) => Some((datum, *code)),
            Kind::Projected(map) => Some((
                map.definition.datum(),
                map.definition.base_geographic_crs_epsg(),
            )),
            Kind::Flat { .. } => None,
        }
    }

    fn shift(&self) -> &Shift {
        self.shift.get_or_init(|| {
            let near = self.area_of_interest.and_then(|at| self.own_degrees(at));
            self.datum().map_or(Shift::Unplaced, |(datum, code)| {
                Shift::choose(datum, code, near)
            })
        })
    }
}

impl fmt::Debug for Crs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Crs({})", self.name)
    }
}

fn epsg_code(text: &str) -> Option<u32> {
    let (authority, code) = text.split_once(':')?;
    code.parse()
        .ok()
        .filter(|_| authority.eq_ignore_ascii_case("EPSG"))
}
