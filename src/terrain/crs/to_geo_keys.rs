//! A CRS as the GeoTIFF keys to write for it: by code where it has one, or else by parameters.

use std::collections::BTreeMap;

use proj_core::{Datum, ProjectionMethod};

use super::geo_keys::*;
use super::{Crs, Kind, epsg_code};

const USER_DEFINED: GeoKey = GeoKey::Code(32767);

/// The value of a key.
pub(crate) enum GeoKey {
    Code(u16),
    Floats(Vec<f64>),
    Text(String),
}

type Keys = BTreeMap<u16, GeoKey>;

impl Crs {
    /// `None` if it has no code and the keys have no name for its projection.
    pub(crate) fn to_geo_keys(&self) -> Option<Keys> {
        let code = epsg_code(&self.name).and_then(|code| u16::try_from(code).ok());
        let name = || {
            GeoKey::Text(
                self.name
                    .replace(|letter: char| letter == '|' || !letter.is_ascii(), "_"),
            )
        };
        let mut keys = Keys::from([(
            MODEL,
            GeoKey::Code(if self.is_geographic() { 2 } else { 1 }),
        )]);
        match (&self.kind, code) {
            (Kind::Geographic(..), Some(code)) => keys.extend([(GEOGRAPHIC, GeoKey::Code(code))]),
            (Kind::Geographic(datum, code), None) => {
                keys.insert(GEOGRAPHIC_CITATION, name());
                add_datum(&mut keys, datum, *code);
            }
            (_, Some(code)) => keys.extend([(PROJECTED, GeoKey::Code(code))]),
            (Kind::Projected(map), None) => {
                keys.extend([
                    (CITATION, name()),
                    (PROJECTED, USER_DEFINED),
                    (PROJECTION, USER_DEFINED),
                ]);
                add_datum(
                    &mut keys,
                    map.definition.datum(),
                    map.definition.base_geographic_crs_epsg(),
                );
                add_projection(
                    &mut keys,
                    map.definition.method(),
                    map.definition.linear_unit_to_meter(),
                )?;
            }
            (Kind::Flat { .. }, None) => keys = Keys::from([(CITATION, name())]),
        }
        if let Some(unit_m) = self.unit_m() {
            let is_it = |&code: &u16| {
                Self::epsg_unit_m(code.into()).is_some_and(|m| (m / unit_m - 1.0).abs() < 1e-9)
            };
            match (9001..=9003).find(is_it) {
                Some(code) => keys.extend([(UNIT, GeoKey::Code(code))]),
                None => keys.extend([
                    (UNIT, USER_DEFINED),
                    (UNIT_SIZE, GeoKey::Floats(vec![unit_m])),
                ]),
            }
        }
        Some(keys)
    }
}

fn add_datum(keys: &mut Keys, datum: &Datum, geographic_code: u32) {
    const DEGREE: u16 = 9102;
    let coded = |code: u32| {
        u16::try_from(code)
            .ok()
            .filter(|&code| code != 0)
            .map_or(USER_DEFINED, GeoKey::Code)
    };
    keys.extend([
        (GEOGRAPHIC, coded(geographic_code)),
        (ANGLE_UNIT, GeoKey::Code(DEGREE)),
    ]);
    if geographic_code != 0 {
        return;
    }
    keys.insert(DATUM, coded(datum.epsg()));
    if datum.epsg() != 0 {
        return;
    }
    let axes_m = [
        (SEMI_MAJOR, datum.ellipsoid().semi_major_axis()),
        (SEMI_MINOR, datum.ellipsoid().b()),
    ];
    keys.insert(ELLIPSOID, USER_DEFINED);
    keys.extend(axes_m.map(|(key, axis_m)| (key, GeoKey::Floats(vec![axis_m]))));
    if let Some(by) = datum.helmert_to_wgs84() {
        keys.insert(
            TO_WGS84,
            GeoKey::Floats(vec![
                by.dx(),
                by.dy(),
                by.dz(),
                by.rx(),
                by.ry(),
                by.rz(),
                by.ds(),
            ]),
        );
    }
}

fn add_projection(keys: &mut Keys, method: ProjectionMethod, unit_m: f64) -> Option<()> {
    use ProjectionMethod as P;
    let [natural, false_origin, centre] = [0, 1, 2].map(|kind| [LONGITUDES[kind], LATITUDES[kind]]);
    let ([first, second], [scale, centre_scale]) = (PARALLELS, SCALES);
    let (code, origin_keys, [lon, lat, east_m, north_m], rest) = match method {
        P::WebMercator => {
            keys.retain(|&key, _| key == MODEL);
            keys.insert(PROJECTED, GeoKey::Code(3857));
            return Some(());
        }
        P::TransverseMercator {
            lon0,
            lat0,
            k0,
            false_easting: x,
            false_northing: y,
        } => (1, natural, [lon0, lat0, x, y], vec![(scale, k0)]),
        P::HotineObliqueMercator {
            latc,
            lonc,
            azimuth,
            rectified_grid_angle,
            k0,
            false_easting: x,
            false_northing: y,
            variant_b,
        } => {
            let rest = vec![
                (AZIMUTH, azimuth),
                (GRID_ANGLE, rectified_grid_angle),
                (centre_scale, k0),
            ];
            (
                if variant_b { 9815 } else { 3 },
                centre,
                [lonc, latc, x, y],
                rest,
            )
        }
        P::Mercator {
            lon0,
            lat_ts,
            k0,
            false_easting: x,
            false_northing: y,
        } => (
            7,
            natural,
            [lon0, 0.0, x, y],
            vec![if lat_ts == 0.0 {
                (scale, k0)
            } else {
                (first, lat_ts)
            }],
        ),
        P::LambertConformalConic {
            lon0,
            lat0,
            lat1,
            lat2,
            k0,
            false_easting: x,
            false_northing: y,
        } => match (lat1 == lat0 && lat2 == lat0, k0 == 1.0) {
            (true, _) => (9, natural, [lon0, lat0, x, y], vec![(scale, k0)]),
            (_, true) => (
                8,
                false_origin,
                [lon0, lat0, x, y],
                vec![(first, lat1), (second, lat2)],
            ),
            _ => return None,
        },
        P::LambertAzimuthalEqualArea {
            lon0,
            lat0,
            false_easting: x,
            false_northing: y,
        } => (10, centre, [lon0, lat0, x, y], vec![]),
        P::AlbersEqualArea {
            lon0,
            lat0,
            lat1,
            lat2,
            false_easting: x,
            false_northing: y,
        } => (
            11,
            natural,
            [lon0, lat0, x, y],
            vec![(first, lat1), (second, lat2)],
        ),
        P::AzimuthalEquidistant {
            lon0,
            lat0,
            false_easting: x,
            false_northing: y,
        } => (12, centre, [lon0, lat0, x, y], vec![]),
        P::PolarStereographic {
            lon0,
            lat_ts,
            k0,
            false_easting: x,
            false_northing: y,
        } => (
            15,
            [LONGITUDES[3], LATITUDES[0]],
            [lon0, lat_ts, x, y],
            vec![(scale, k0)],
        ),
        P::ObliqueStereographic {
            lon0,
            lat0,
            k0,
            false_easting: x,
            false_northing: y,
        } => (16, natural, [lon0, lat0, x, y], vec![(scale, k0)]),
        P::EquidistantCylindrical {
            lon0,
            lat_ts,
            false_easting: x,
            false_northing: y,
        } => (17, centre, [lon0, 0.0, x, y], vec![(first, lat_ts)]),
        P::CassiniSoldner {
            lon0,
            lat0,
            false_easting: x,
            false_northing: y,
        } => (18, natural, [lon0, lat0, x, y], vec![]),
        P::AmericanPolyconic {
            lon0,
            lat0,
            false_easting: x,
            false_northing: y,
        } => (22, natural, [lon0, lat0, x, y], vec![]),
        _ => return None,
    };
    let kind = usize::from(origin_keys == false_origin);
    let offsets = [
        (EASTINGS[kind], east_m / unit_m),
        (NORTHINGS[kind], north_m / unit_m),
    ];
    let floats = origin_keys
        .into_iter()
        .zip([lon, lat])
        .chain(offsets)
        .chain(rest);
    keys.insert(METHOD, GeoKey::Code(code));
    keys.extend(floats.map(|(key, value)| (key, GeoKey::Floats(vec![value]))));
    Some(())
}
