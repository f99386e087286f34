//! A CRS as GeoTIFF's keys give it: by code, by ESRI's text, or by parameters.

use std::collections::BTreeMap;

use proj_core::Datum;

use super::datum::{datum_of, ellipsoid_by_code, is_from_greenwich};
use super::parameters::{Method, Parameters};
use super::{Crs, Vertical};

pub(super) const MODEL: u16 = 1024;
pub(super) const CITATION: u16 = 1026;
pub(super) const GEOGRAPHIC: u16 = 2048;
pub(super) const GEOGRAPHIC_CITATION: u16 = 2049;
pub(super) const DATUM: u16 = 2050;
const MERIDIAN: u16 = 2051;
pub(super) const ANGLE_UNIT: u16 = 2054;
pub(super) const ELLIPSOID: u16 = 2056;
pub(super) const SEMI_MAJOR: u16 = 2057;
pub(super) const SEMI_MINOR: u16 = 2058;
const INVERSE_FLATTENING: u16 = 2059;
const MERIDIAN_LONGITUDE: u16 = 2061;
pub(super) const TO_WGS84: u16 = 2062;
pub(super) const PROJECTED: u16 = 3072;
const PROJECTED_CITATION: u16 = 3073;
pub(super) const PROJECTION: u16 = 3074;
pub(super) const METHOD: u16 = 3075;
pub(super) const UNIT: u16 = 3076;
pub(super) const UNIT_SIZE: u16 = 3077;
pub(super) const PARALLELS: [u16; 2] = [3078, 3079];
// A method names its origin as the natural origin, the false origin, the centre or the pole.
pub(super) const LONGITUDES: [u16; 4] = [3080, 3084, 3088, 3095];
pub(super) const LATITUDES: [u16; 3] = [3081, 3085, 3089];
pub(super) const EASTINGS: [u16; 3] = [3082, 3086, 3090];
pub(super) const NORTHINGS: [u16; 3] = [3083, 3087, 3091];
pub(super) const SCALES: [u16; 2] = [3092, 3093];
pub(super) const AZIMUTH: u16 = 3094;
pub(super) const GRID_ANGLE: u16 = 3096;
const VERTICAL: u16 = 4096;
const VERTICAL_CITATION: u16 = 4097;

impl Crs {
    /// `None` if the keys give no CRS, and `Some(None)` if they give one whose very unit is unknown.
    pub(crate) fn from_geo_keys(
        codes: &BTreeMap<u16, u32>,
        floats: &BTreeMap<u16, Vec<f64>>,
        strings: &BTreeMap<u16, String>,
    ) -> Option<Option<Self>> {
        let keys = Keys {
            codes,
            floats,
            strings,
        };
        keys.has_crs().then(|| keys.crs())
    }

    /// The length of a unit, by its EPSG code.
    pub(crate) fn epsg_unit_m(code: u32) -> Option<f64> {
        match code {
            9001 => Some(1.0),
            9002 => Some(0.3048),
            9003 => Some(1200.0 / 3937.0),
            9036 => Some(1000.0),
            1033 => Some(0.01),
            1025 => Some(0.001),
            _ => None,
        }
    }
}

impl Vertical {
    /// It is read apart from the CRS, since it still holds where that is unknown or is replaced.
    pub(crate) fn from_geo_keys(
        codes: &BTreeMap<u16, u32>,
        strings: &BTreeMap<u16, String>,
    ) -> Self {
        let citation = strings
            .get(&VERTICAL_CITATION)
            .map(String::as_str)
            .or_else(|| {
                // A compound CRS is named as "horizontal + vertical".
                Some(strings.get(&CITATION)?.rsplit_once(" + ")?.1)
            });
        let stated = codes
            .get(&VERTICAL)
            .map(|&code| Self::of_geo_key(code, citation.unwrap_or_default()));
        let implied = codes
            .get(&PROJECTED)
            .or(codes.get(&GEOGRAPHIC))
            .map(|&code| Self::of_unlisted(code));
        stated.unwrap_or_default().or(implied.unwrap_or_default())
    }
}

struct Keys<'a> {
    codes: &'a BTreeMap<u16, u32>,
    floats: &'a BTreeMap<u16, Vec<f64>>,
    strings: &'a BTreeMap<u16, String>,
}

impl Keys<'_> {
    /// Whether the file tries to give a CRS.
    fn has_crs(&self) -> bool {
        [MODEL, GEOGRAPHIC, PROJECTED, UNIT]
            .iter()
            .any(|&key| self.code(key).is_some())
            || self.esri_crs().is_some()
    }

    fn crs(&self) -> Option<Crs> {
        let is_projected = [PROJECTED, METHOD, PROJECTION]
            .iter()
            .any(|&key| self.code(key).is_some());
        match self.code(MODEL) {
            Some(2) => self.geographic(),
            None if !is_projected && self.code(GEOGRAPHIC).is_some() => {
                self.esri_crs().or_else(|| self.geographic())
            }
            Some(1) | None => self.projected(),
            Some(_) => None,
        }
    }

    fn geographic(&self) -> Option<Crs> {
        let by_code = self
            .code(GEOGRAPHIC)
            .and_then(Crs::from_epsg)
            .filter(Crs::is_geographic);
        by_code.or_else(|| self.esri_crs()).or_else(|| {
            Some(Crs::geographic(
                &self.name(&[GEOGRAPHIC_CITATION]),
                self.datum()?,
            ))
        })
    }

    fn projected(&self) -> Option<Crs> {
        let unit_m = self
            .code(UNIT)
            .and_then(Crs::epsg_unit_m)
            .or(self.float(&[UNIT_SIZE]))
            .filter(|unit_m| *unit_m > 0.0);
        if let Some(crs) = self.code(PROJECTED).and_then(Crs::from_epsg) {
            return if let Some(unit_m) = unit_m {
                crs.in_unit(unit_m)
            } else {
                Some(crs)
            };
        }
        let name = self.code(PROJECTED).map_or_else(
            || self.name(&[PROJECTED_CITATION, CITATION]),
            |code| format!("EPSG:{code}"),
        );
        self.esri_crs().or_else(|| {
            let unit_m = unit_m?;
            let known = self
                .projection(unit_m)
                .and_then(|method| Crs::projected(&name, self.datum()?, method, unit_m));
            known.or_else(|| Some(Crs::unknown(&name, unit_m)))
        })
    }

    fn esri_crs(&self) -> Option<Crs> {
        [PROJECTED_CITATION, CITATION, GEOGRAPHIC_CITATION]
            .into_iter()
            .find_map(|key| {
                Crs::parse(
                    self.string(key)?
                        .split_once("ESRI PE String = ")?
                        .1
                        .split('|')
                        .next()?,
                )
                .ok()
            })
    }

    /// `None` too unless angles are degrees from Greenwich.
    fn datum(&self) -> Option<Datum> {
        let is_usual = matches!(self.code(ANGLE_UNIT), None | Some(9102 | 9122))
            && matches!(self.code(MERIDIAN), None | Some(8901))
            && self
                .float(&[MERIDIAN_LONGITUDE])
                .is_none_or(|lon| lon == 0.0);
        let code = self
            .code(GEOGRAPHIC)
            .and_then(proj_core::lookup_datum_code_for_crs)
            .or(self.code(DATUM));
        let by_size = || {
            let listed = self.code(ELLIPSOID).and_then(ellipsoid_by_code);
            let major_m = self
                .float(&[SEMI_MAJOR])
                .or(listed.map(|ellipsoid| ellipsoid.semi_major_axis()))?;
            let minor_m = self
                .float(&[SEMI_MINOR])
                .or(listed.map(|ellipsoid| ellipsoid.b()));
            let inverse_flattening = self
                .float(&[INVERSE_FLATTENING])
                .or(minor_m.map(|minor_m| major_m / (major_m - minor_m)));
            datum_of(
                major_m,
                inverse_flattening?,
                self.floats.get(&TO_WGS84).map_or(&[], Vec::as_slice),
            )
        };
        code.and_then(proj_core::lookup_datum_epsg)
            .or_else(by_size)
            .filter(|datum| is_usual && is_from_greenwich(datum))
    }

    fn projection(&self, unit_m: f64) -> Option<proj_core::ProjectionMethod> {
        // EPSG numbers UTM's projections as it does WGS84's zones, from another base.
        let utm = match self.code(PROJECTION) {
            Some(code @ 16001..=16060) => proj_core::lookup_epsg(code - 16000 + 32600),
            Some(code @ 16101..=16160) => proj_core::lookup_epsg(code - 16100 + 32700),
            _ => None,
        };
        if let Some(utm) = utm {
            return Some(utm.as_projected()?.method());
        }
        let given = Parameters {
            lon_deg: self.float(&LONGITUDES),
            lat_deg: self.float(&LATITUDES),
            parallels_deg: PARALLELS.map(|key| self.float(&[key])),
            azimuth_deg: self.float(&[AZIMUTH]),
            grid_angle_deg: self.float(&[GRID_ANGLE]),
            scale: self.float(&SCALES),
            false_easting_m: self.float(&EASTINGS).map(|easting| easting * unit_m),
            false_northing_m: self.float(&NORTHINGS).map(|northing| northing * unit_m),
        };
        given.projection(match self.code(METHOD)? {
            1 => Method::TransverseMercator,
            3 => Method::ObliqueMercator { from_centre: false },
            7 => Method::Mercator,
            8 | 9 => Method::LambertConic,
            10 => Method::LambertAzimuthal,
            11 => Method::Albers,
            12 => Method::AzimuthalEquidistant,
            14 if given.lat_deg?.abs() == 90.0 => Method::PolarStereographic,
            15 => Method::PolarStereographic,
            16 => Method::ObliqueStereographic,
            17 => Method::Equirectangular,
            18 => Method::Cassini,
            22 => Method::Polyconic,
            9815 => Method::ObliqueMercator { from_centre: true },
            _ => return None,
        })
    }

    fn name(&self, citations: &[u16]) -> String {
        let citation = citations
            .iter()
            .find_map(|&key| self.string(key))
            .unwrap_or_default();
        match citation
            .split(['|', '\n'])
            .next()
            .and_then(|first| first.rsplit(" = ").next())
        {
            None | Some("" | "unknown" | "unnamed") => "custom".to_owned(),
            Some(name) => name.to_owned(),
        }
    }

    fn code(&self, key: u16) -> Option<u32> {
        const USER_DEFINED: u32 = 32767;
        self.codes
            .get(&key)
            .copied()
            .filter(|code| ![0, USER_DEFINED].contains(code))
    }

    /// The first of these keys that is given.
    fn float(&self, keys: &[u16]) -> Option<f64> {
        keys.iter()
            .find_map(|key| self.floats.get(key)?.first().copied())
    }

    fn string(&self, key: u16) -> Option<&str> {
        self.strings.get(&key).map(String::as_str)
    }
}
