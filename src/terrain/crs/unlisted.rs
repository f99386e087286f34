//! EPSG's CRSs that the registry in `proj_core` lacks, or holds without their prime meridian.

use nalgebra::Matrix2;
use proj_core::{LinearUnit, ProjectedCrsDef, ProjectionMethod};

use super::projection::{Formula, Projection};

/// The code of a listed CRS that has the same coordinates, or else the same code.
pub(super) fn listed_twin(code: u32) -> u32 {
    match code {
        // Norway's own realisation of ETRS89, and its UTM zones 30 to 37 in either order of axes.
        10874 | 10875 => 4258,
        11012..=11019 => code - 11012 + 25830,
        11020..=11027 => code - 11020 + 25830,
        // These have a third axis besides.
        4327 | 4329 => 4326,
        9895 => 2169,
        _ => code,
    }
}

pub(super) fn projection(code: u32) -> Option<Projection> {
    /// The unit of Namibia's survey.
    const GERMAN_LEGAL_METRE_M: f64 = 1.000_013_596_5;
    let own_formula = |geographic, formula| {
        let definition = on(geographic, ProjectionMethod::WebMercator, 1.0)?;
        Some(Projection::with_formula(definition, formula))
    };
    match code {
        2046..=2055 => south_oriented(4148, [15 + 2 * (code - 2046), 0], 1.0),
        22275..=22293 if code % 2 == 1 => south_oriented(4222, [code - 22260, 0], 1.0),
        29371..=29385 if code % 2 == 1 => {
            south_oriented(4293, [code - 29360, 22], GERMAN_LEGAL_METRE_M)
        }
        2065 => southing_and_westing(5221),
        5224 => southing_and_westing(5225),
        5513 => southing_and_westing(5514),
        5515 => southing_and_westing(5516),
        8352 => southing_and_westing(8353),
        6933 => own_formula(4326, Formula::EaseGrid),
        27200 => own_formula(4272, Formula::NewZealandMapGrid),
        _ => None,
    }
}

/// Southern Africa's Lo grids, whose x is westing and y southing. The origin is in degrees east and south.
fn south_oriented(geographic: u32, [east, south]: [u32; 2], unit_m: f64) -> Option<Projection> {
    let method = ProjectionMethod::TransverseMercator {
        lon0: f64::from(east),
        lat0: -f64::from(south),
        k0: 1.0,
        false_easting: 0.0,
        false_northing: 0.0,
    };
    Projection::with_axes(on(geographic, method, unit_m)?, -Matrix2::identity())
}

/// Krovak's grids in their own axes, from the twin that counts east and north.
fn southing_and_westing(twin: u32) -> Option<Projection> {
    let twin = proj_core::lookup_epsg(twin)?.as_projected()?.clone();
    let definition = counted_from_greenwich(&twin).unwrap_or(twin);
    Projection::with_axes(definition, Matrix2::new(0.0, -1.0, -1.0, 0.0))
}

fn on(geographic: u32, method: ProjectionMethod, unit_m: f64) -> Option<ProjectedCrsDef> {
    Some(ProjectedCrsDef::new_with_base_geographic_crs(
        0,
        geographic,
        proj_core::lookup_epsg(geographic)?.datum().clone(),
        method,
        LinearUnit::from_meters_per_unit(unit_m).ok()?,
        "",
    ))
}

/// The same map, for one of the registry's that counts longitude from Paris, Ferro and so on.
pub(super) fn counted_from_greenwich(map: &ProjectedCrsDef) -> Option<ProjectedCrsDef> {
    use ProjectionMethod as P;
    let (meridian_deg, geographic) = prime_meridian(map.datum().epsg())?;
    let mut method = map.method();
    match &mut method {
        P::TransverseMercator { lon0, .. }
        | P::LambertConformalConic { lon0, .. }
        | P::Mercator { lon0, .. }
        | P::HotineObliqueMercator { lonc: lon0, .. }
        | P::KrovakNorthOrientated { lon0, .. }
        | P::KrovakModifiedNorthOrientated { lon0, .. } => *lon0 += meridian_deg,
        _ => return None,
    }
    on(geographic, method, map.linear_unit_to_meter()).filter(|_| map.epsg() != 0)
}

/// A datum's meridian in degrees east of Greenwich, and the geographic CRS of the same datum that counts from there.
fn prime_meridian(datum: u32) -> Option<(f64, u32)> {
    const fn dms(degrees: f64, minutes: f64, seconds: f64) -> f64 {
        degrees + minutes / 60.0 + seconds / 3600.0
    }
    const FERRO: f64 = -dms(17.0, 40.0, 0.0);
    const JAKARTA: f64 = dms(106.0, 48.0, 27.79);
    const LISBON: f64 = -dms(9.0, 7.0, 54.862);
    const PARIS: f64 = 2.337_229_17;
    Some(match datum {
        1055 => (FERRO, 5228),
        6801 => (dms(7.0, 26.0, 22.5), 4149),
        6802 => (-dms(74.0, 4.0, 51.3), 4218),
        6803 => (LISBON, 4207),
        6804 => (JAKARTA, 4257),
        6805 => (FERRO, 4312),
        6806 => (dms(12.0, 27.0, 8.4), 4265),
        6807 => (PARIS, 4275),
        6809 => (dms(4.0, 22.0, 4.71), 4215),
        6810 => (PARIS, 4297),
        6811 => (PARIS, 4304),
        6813 => (JAKARTA, 4211),
        6816 => (PARIS, 4223),
        6817 => (dms(10.0, 43.0, 22.5), 4273),
        6818 => (FERRO, 4156),
        6820 => (JAKARTA, 4613),
        6904 => (LISBON, 4666),
        _ => return None,
    })
}
