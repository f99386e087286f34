//! A projection that a file spells out instead of naming by code.

use proj_core::ProjectionMethod;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Method {
    Albers,
    AzimuthalEquidistant,
    Cassini,
    Equirectangular,
    LambertAzimuthal,
    LambertConic,
    Mercator,
    ObliqueMercator { from_centre: bool },
    ObliqueStereographic,
    PolarStereographic,
    Polyconic,
    TransverseMercator,
    WebMercator,
}

/// The parameters that were given. Each method has its own defaults for the rest.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Parameters {
    pub lon_deg: Option<f64>,
    pub lat_deg: Option<f64>,
    pub parallels_deg: [Option<f64>; 2],
    pub azimuth_deg: Option<f64>,
    pub grid_angle_deg: Option<f64>,
    pub scale: Option<f64>,
    pub false_easting_m: Option<f64>,
    pub false_northing_m: Option<f64>,
}

impl Parameters {
    /// `None` if they do not make a projection of this kind.
    pub fn projection(&self, method: Method) -> Option<ProjectionMethod> {
        use ProjectionMethod as P;
        let (lon0, lat0, k0) = (
            self.lon_deg.unwrap_or(0.0),
            self.lat_deg.unwrap_or(0.0),
            self.scale.unwrap_or(1.0),
        );
        let (false_easting, false_northing) = (
            self.false_easting_m.unwrap_or(0.0),
            self.false_northing_m.unwrap_or(0.0),
        );
        let lat1 = self.parallels_deg[0].unwrap_or(lat0);
        let lat2 = self.parallels_deg[1].unwrap_or(lat1);
        Some(match method {
            Method::Albers => P::AlbersEqualArea {
                lon0,
                lat0,
                lat1,
                lat2,
                false_easting,
                false_northing,
            },
            Method::AzimuthalEquidistant => P::AzimuthalEquidistant {
                lon0,
                lat0,
                false_easting,
                false_northing,
            },
            Method::Cassini => P::CassiniSoldner {
                lon0,
                lat0,
                false_easting,
                false_northing,
            },
            Method::Equirectangular if lat0 == 0.0 => P::EquidistantCylindrical {
                lon0,
                lat_ts: lat1,
                false_easting,
                false_northing,
            },
            Method::LambertAzimuthal => P::LambertAzimuthalEqualArea {
                lon0,
                lat0,
                false_easting,
                false_northing,
            },
            Method::LambertConic => P::LambertConformalConic {
                lon0,
                lat0,
                lat1,
                lat2,
                k0,
                false_easting,
                false_northing,
            },
            Method::Mercator => P::Mercator {
                lon0,
                lat_ts: lat1,
                k0,
                false_easting,
                false_northing,
            },
            Method::ObliqueMercator { from_centre } => P::HotineObliqueMercator {
                latc: lat0,
                lonc: lon0,
                azimuth: self.azimuth_deg?,
                rectified_grid_angle: self.grid_angle_deg.or(self.azimuth_deg)?,
                k0,
                false_easting,
                false_northing,
                variant_b: from_centre,
            },
            Method::ObliqueStereographic => P::ObliqueStereographic {
                lon0,
                lat0,
                k0,
                false_easting,
                false_northing,
            },
            Method::PolarStereographic => P::PolarStereographic {
                lon0,
                lat_ts: lat1,
                k0,
                false_easting,
                false_northing,
            },
            Method::Polyconic => P::AmericanPolyconic {
                lon0,
                lat0,
                false_easting,
                false_northing,
            },
            Method::TransverseMercator => P::TransverseMercator {
                lon0,
                lat0,
                k0,
                false_easting,
                false_northing,
            },
            Method::WebMercator if [lon0, lat1, false_easting, false_northing] == [0.0; 4] => {
                P::WebMercator
            }
            Method::Equirectangular | Method::WebMercator => return None,
        })
    }
}
