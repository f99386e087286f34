//! Datums, and the shift from one to WGS84.

use nalgebra::Vector2;
use proj_core::{
    AreaOfInterest, Coord, CrsDef, Datum, DatumToWgs84, Ellipsoid, GeographicCrsDef, HelmertParams,
    SelectionOptions, Transform, ellipsoid,
};

use super::coordinates::{convert, in_space_m, wrapped_deg};

/// Every ellipsoid and sphere used for the Earth has its semi-major axis in here, and Venus does not.
const EARTH_RADII_M: std::ops::Range<f64> = 6.3e6..6.45e6;
/// Where the EPSG registry keeps its geographic CRSs.
const GEOGRAPHIC_CODES: std::ops::Range<u32> = 3800..11000;

/// The largest real shifts, of some old island datums, are about 2 km.
const LARGEST_SHIFT_M: f64 = 5000.0;
/// Where a shift is tried when no place is known: away from the poles and the date line.
const ANYWHERE_DEG: Vector2<f64> = Vector2::new(45.0, 45.0);
/// The datum of Swiss LV03. For it `proj_core` picks an operation that lands 18 km too far south.
const CH1903: u32 = 6149;
/// The published shift from that datum to WGS84, in metres.
const CH1903_SHIFT_M: [f64; 3] = [674.374, 15.056, 405.346];

pub(super) enum Shift {
    None,
    By(Box<Transform>),
    /// On the Earth, but with no published shift: taken as none.
    Unknown,
    /// Latitudes and longitudes are the body's own.
    NotOnEarth,
    /// The only shift on offer cannot be right, so there are no latitudes and longitudes.
    Absurd,
    /// There is no datum at all.
    Unplaced,
}

impl Shift {
    /// `code` is the EPSG code of the datum's longitudes and latitudes, or 0.
    pub fn choose(datum: &Datum, code: u32, near_deg: Option<Vector2<f64>>) -> Self {
        let published = Self::published(datum, code, near_deg);
        let own_deg = near_deg.unwrap_or(ANYWHERE_DEG);
        let place_m = |degrees| in_space_m(ellipsoid::WGS84, degrees);
        let moves_far =
            |wgs84_deg| (place_m(wgs84_deg) - place_m(own_deg)).norm() > LARGEST_SHIFT_M;
        if published.to_wgs84(own_deg).is_some_and(moves_far) {
            Self::Absurd
        } else {
            published
        }
    }

    fn by_helmert(datum: &Datum, shift: &HelmertParams) -> Self {
        let terms = [
            shift.dx(),
            shift.dy(),
            shift.dz(),
            shift.rx(),
            shift.ry(),
            shift.rz(),
            shift.ds(),
        ];
        Self::by_terms(datum, &terms)
    }

    fn by_terms(datum: &Datum, terms: &[f64]) -> Self {
        let terms: Vec<_> = terms.iter().map(f64::to_string).collect();
        let ellipsoid = datum.ellipsoid();
        let own = format!(
            "+proj=longlat +a={} +b={} +towgs84={}",
            ellipsoid.semi_major_axis(),
            ellipsoid.b(),
            terms.join(",")
        );
        proj_wkt::transform_from_crs_strings(&own, "EPSG:4326")
            .map_or(Self::Unknown, |transform| Self::By(Box::new(transform)))
    }

    fn published(datum: &Datum, code: u32, near_deg: Option<Vector2<f64>>) -> Self {
        if !EARTH_RADII_M.contains(&datum.ellipsoid().semi_major_axis()) {
            return Self::NotOnEarth;
        }
        if datum.epsg() == proj_core::datum::WGS84.epsg() {
            return Self::None;
        }
        if let Some(shift) = datum
            .helmert_to_wgs84()
            .filter(|_| datum.epsg() == 0 || datum.declares_shift())
        {
            // The registry knows nothing of a shift that a definition gives for itself.
            return Self::by_helmert(datum, shift);
        }
        if datum.epsg() == CH1903 {
            return Self::by_terms(datum, &CH1903_SHIFT_M);
        }
        let by_datum = || {
            let is_its =
                |code: &u32| proj_core::lookup_datum_code_for_crs(*code) == Some(datum.epsg());
            GEOGRAPHIC_CODES
                .filter(is_its)
                .filter_map(proj_core::lookup_epsg)
                .find(CrsDef::is_geographic)
        };
        let registered = proj_core::lookup_epsg(code).filter(CrsDef::is_geographic);
        let registered = registered.or_else(|| (datum.epsg() != 0).then(by_datum)?);
        let own = registered
            .unwrap_or_else(|| CrsDef::Geographic(GeographicCrsDef::new(0, datum.clone(), "")));
        let wgs84 = CrsDef::Geographic(GeographicCrsDef::new(4326, proj_core::datum::WGS84, ""));
        let mut options = SelectionOptions::new();
        if let Some(near) = near_deg {
            options = options.with_area_of_interest(AreaOfInterest::geographic_point(Coord::new(
                near.x, near.y,
            )));
        }
        Transform::from_crs_defs_with_selection_options(&own, &wgs84, options)
            .map_or(Self::Unknown, |transform| Self::By(Box::new(transform)))
    }

    /// The accuracy that the registry gives the operation that is used at this place.
    pub fn error_m(&self, own_deg: Vector2<f64>) -> Option<f64> {
        let Self::By(transform) = self else {
            return None;
        };
        // The first choice may need a grid that does not cover the place.
        let outcome = transform
            .convert_with_diagnostics((own_deg.x, own_deg.y))
            .ok()?;
        Some(outcome.operation.accuracy?.meters)
    }

    pub fn to_wgs84(&self, own_deg: Vector2<f64>) -> Option<Vector2<f64>> {
        match self {
            Self::None | Self::Unknown | Self::NotOnEarth => Some(own_deg),
            Self::By(transform) => convert(transform, own_deg),
            Self::Absurd | Self::Unplaced => None,
        }
    }

    /// Solves `to_wgs84` backwards, as the published reverse of a shift misses by millimetres.
    pub fn to_own(&self, wgs84_deg: Vector2<f64>) -> Option<Vector2<f64>> {
        let mut own = wgs84_deg;
        for _ in 0..8 {
            let miss = (wgs84_deg - self.to_wgs84(own)?).map(wrapped_deg);
            own = Vector2::new(
                wrapped_deg(own.x + miss.x),
                (own.y + miss.y).clamp(-90.0, 90.0),
            );
            if miss.amax() < 1e-11 {
                break;
            }
        }
        Some(own)
    }
}

/// `proj_core` lists the datums that count longitude from Paris, Ferro and so on, but ignores their meridian.
pub(super) fn is_from_greenwich(datum: &Datum) -> bool {
    !matches!(datum.epsg(), 1055 | 1188 | 1189 | 6801..=6821 | 6901..=6904)
}

/// Whether its shift is known to be sound without asking the registry, whose first use takes milliseconds.
pub(super) fn is_trusted(datum: &Datum) -> bool {
    let has_own_shift =
        datum.helmert_to_wgs84().is_some() && (datum.epsg() == 0 || datum.declares_shift());
    !has_own_shift && (is_near_wgs84(datum) || datum.epsg() == proj_core::datum::NAD27.epsg())
}

/// Datums on GRS80 or WGS84's ellipsoid nearly all lie within a metre or two of WGS84.
pub(super) fn is_near_wgs84(datum: &Datum) -> bool {
    let (own, wgs84) = (datum.ellipsoid(), ellipsoid::WGS84);
    (own.semi_major_axis() - wgs84.semi_major_axis()).abs() < 0.01
        && (own.b() - wgs84.b()).abs() < 0.01
}

/// A datum that has no code. An inverse flattening of 0 is a sphere; `to_wgs84` has 0, 3 or 7 Helmert terms.
pub(super) fn datum_of(
    semi_major_m: f64,
    inverse_flattening: f64,
    to_wgs84: &[f64],
) -> Option<Datum> {
    let ellipsoid = if inverse_flattening == 0.0 || inverse_flattening.is_infinite() {
        Ellipsoid::sphere(semi_major_m)
    } else {
        Ellipsoid::from_a_rf(semi_major_m, inverse_flattening)
    };
    let shift = match *to_wgs84 {
        [x, y, z] => DatumToWgs84::Helmert(HelmertParams::translation(x, y, z).ok()?),
        [x, y, z, rx, ry, rz, ppm] => {
            DatumToWgs84::Helmert(HelmertParams::new(x, y, z, rx, ry, rz, ppm).ok()?)
        }
        _ => DatumToWgs84::Unknown,
    };
    Datum::new(ellipsoid.ok()?, shift).ok()
}

/// The registry lists ellipsoids only through the datums that use them.
pub(super) fn ellipsoid_by_code(code: u32) -> Option<Ellipsoid> {
    let datum = (6000..7000)
        .find(|&datum| proj_core::lookup_ellipsoid_code_for_datum(datum) == Some(code))?;
    Some(proj_core::lookup_datum_epsg(datum)?.ellipsoid())
}
