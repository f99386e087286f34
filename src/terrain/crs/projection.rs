//! Between a map's coordinates, and longitude and latitude on the map's own datum.

use nalgebra::{Complex, Matrix2, Vector2};
use proj_core::{CrsDef, Datum, DatumToWgs84, GeographicCrsDef, ProjectedCrsDef, Transform};

use super::coordinates::{convert, wrapped_deg};

/// Newton's method needs about five from a start that is hundreds of kilometres off.
const NEWTON_STEPS: usize = 12;

pub(super) struct Projection {
    /// Its method describes the map only if the projection [is plain](Self::is_plain).
    pub definition: ProjectedCrsDef,
    formula: Formula,
}

pub(super) enum Formula {
    Library {
        to_degrees: Box<Transform>,
        to_map: Box<Transform>,
        /// From easting and northing to the map's x and y, and back again, since it is its own inverse.
        axes: Matrix2<f64>,
    },
    NewZealandMapGrid,
    /// Lambert's cylindrical equal-area projection, true at 30 degrees.
    EaseGrid,
}

impl Projection {
    pub fn new(definition: ProjectedCrsDef) -> Option<Self> {
        Self::with_axes(definition, Matrix2::identity())
    }

    pub fn with_axes(definition: ProjectedCrsDef, axes: Matrix2<f64>) -> Option<Self> {
        // One bare datum on both sides, so that nothing is shifted and no axis is swapped.
        let datum = Datum::new(definition.datum().ellipsoid(), DatumToWgs84::Identity).ok()?;
        let degrees = CrsDef::Geographic(GeographicCrsDef::new(0, datum.clone(), ""));
        let map = CrsDef::Projected(ProjectedCrsDef::new(
            0,
            datum,
            definition.method(),
            definition.linear_unit(),
            "",
        ));
        let to_degrees = Box::new(Transform::from_crs_defs(&map, &degrees).ok()?);
        let formula = Formula::Library {
            to_map: Box::new(to_degrees.inverse().ok()?),
            to_degrees,
            axes,
        };
        Some(Self::with_formula(definition, formula))
    }

    pub fn with_formula(definition: ProjectedCrsDef, formula: Formula) -> Self {
        Self {
            definition,
            formula,
        }
    }

    /// Whether its definition says all that there is to say of it.
    pub fn is_plain(&self) -> bool {
        matches!(self.formula, Formula::Library { axes, .. } if axes == Matrix2::identity())
    }

    pub fn to_degrees(&self, at: Vector2<f64>) -> Option<Vector2<f64>> {
        let degrees = match &self.formula {
            Formula::Library {
                to_degrees, axes, ..
            } => return convert(to_degrees, axes * at),
            Formula::NewZealandMapGrid => nzmg::to_degrees(at),
            Formula::EaseGrid => self.ease_grid().to_degrees(at),
        };
        let is_back = (self.to_map(degrees)? - at).norm() < 0.01;
        (is_back && degrees.y.abs() <= 90.0)
            .then(|| Vector2::new(wrapped_deg(degrees.x), degrees.y))
    }

    pub fn to_map(&self, degrees: Vector2<f64>) -> Option<Vector2<f64>> {
        match &self.formula {
            Formula::Library { to_map, axes, .. } => Some(axes * convert(to_map, degrees)?),
            Formula::NewZealandMapGrid => nzmg::to_map(degrees),
            Formula::EaseGrid => Some(self.ease_grid().to_map(degrees)),
        }
    }

    fn ease_grid(&self) -> CylindricalEqualArea {
        const TRUE_AT_DEG: f64 = 30.0;
        let (ellipsoid, lat) = (
            self.definition.datum().ellipsoid(),
            TRUE_AT_DEG.to_radians(),
        );
        CylindricalEqualArea {
            radius_m: ellipsoid.semi_major_axis(),
            e2: ellipsoid.e2(),
            parallel_radius_m: ellipsoid.n_radius(lat) * lat.cos(),
        }
    }
}

struct CylindricalEqualArea {
    radius_m: f64,
    /// The square of the eccentricity, above 0.
    e2: f64,
    /// The radius of the parallel along which the scale is true.
    parallel_radius_m: f64,
}

impl CylindricalEqualArea {
    /// The northing, which is the area between the equator and the latitude over the map's width, and its derivative.
    fn northing_m(&self, sin_lat: f64) -> (f64, f64) {
        let (e, w) = (self.e2.sqrt(), 1.0 - self.e2 * sin_lat * sin_lat);
        let size_m = self.radius_m.powi(2) * (1.0 - self.e2) / self.parallel_radius_m;
        let fraction = (sin_lat / w + (e * sin_lat).atanh() / e) / 2.0;
        (size_m * fraction, size_m / (w * w))
    }

    fn to_map(&self, degrees: Vector2<f64>) -> Vector2<f64> {
        let (northing_m, _) = self.northing_m(degrees.y.to_radians().sin());
        Vector2::new(self.parallel_radius_m * degrees.x.to_radians(), northing_m)
    }

    fn to_degrees(&self, at: Vector2<f64>) -> Vector2<f64> {
        let sin_lat = (0..NEWTON_STEPS).fold(0.0, |sin_lat: f64, _| {
            let (northing_m, slope_m) = self.northing_m(sin_lat);
            (sin_lat + (at.y - northing_m) / slope_m).clamp(-1.0, 1.0)
        });
        Vector2::new(at.x / self.parallel_radius_m, sin_lat.asin()).map(f64::to_degrees)
    }
}

/// The New Zealand Map Grid is defined by two series, whose coefficients are those of EPSG's method 9811.
mod nzmg {
    use super::{Complex, NEWTON_STEPS, Vector2, wrapped_deg};

    const ORIGIN_DEG: Vector2<f64> = Vector2::new(173.0, -41.0);
    const ORIGIN_M: Vector2<f64> = Vector2::new(2_510_000.0, 6_023_150.0);
    const RADIUS_M: f64 = 6_378_388.0;
    /// The series mean nothing far from the country.
    const REACH_DEG: f64 = 12.0;
    /// Latitude enters in units of 100,000 seconds of arc.
    const UNITS_PER_DEG: f64 = 0.036;
    const ISOMETRIC_LATITUDE: [[f64; 2]; 10] = [
        [0.639_917_507_3, 0.0],
        [-0.135_879_761_3, 0.0],
        [0.063_294_409, 0.0],
        [-0.025_268_53, 0.0],
        [0.011_787_9, 0.0],
        [-0.005_516_1, 0.0],
        [0.002_690_6, 0.0],
        [-0.001_333, 0.0],
        [0.000_67, 0.0],
        [-0.000_34, 0.0],
    ];
    /// From isometric latitude and longitude to northing and easting, each pair as one complex number.
    const CONFORMAL: [[f64; 2]; 6] = [
        [0.755_785_322_8, 0.0],
        [0.249_204_646, 0.003_371_507],
        [-0.001_541_739, 0.041_058_56],
        [-0.101_629_07, 0.017_276_09],
        [-0.266_234_89, -0.362_492_18],
        [-0.687_098_3, -1.165_196_7],
    ];

    /// A polynomial with no constant term, and its derivative.
    fn series(terms: &[[f64; 2]], z: Complex<f64>) -> [Complex<f64>; 2] {
        let (mut value, mut slope) = (Complex::from(0.0), Complex::from(0.0));
        for &[re, im] in terms.iter().rev() {
            let inner = value + Complex::new(re, im);
            (value, slope) = (inner * z, slope * z + inner);
        }
        [value, slope]
    }

    fn solve(terms: &[[f64; 2]], wanted: Complex<f64>) -> Complex<f64> {
        (0..NEWTON_STEPS).fold(Complex::from(0.0), |z, _| {
            let [value, slope] = series(terms, z);
            z + (wanted - value) / slope
        })
    }

    pub fn to_map(degrees: Vector2<f64>) -> Option<Vector2<f64>> {
        let off_deg = (degrees - ORIGIN_DEG).map(wrapped_deg);
        let [psi, _] = series(&ISOMETRIC_LATITUDE, (off_deg.y * UNITS_PER_DEG).into());
        let [z, _] = series(&CONFORMAL, Complex::new(psi.re, off_deg.x.to_radians()));
        (off_deg.norm() < REACH_DEG).then(|| ORIGIN_M + Vector2::new(z.im, z.re) * RADIUS_M)
    }

    pub fn to_degrees(at: Vector2<f64>) -> Vector2<f64> {
        let off = (at - ORIGIN_M) / RADIUS_M;
        let z = solve(&CONFORMAL, Complex::new(off.y, off.x));
        let lat = solve(&ISOMETRIC_LATITUDE, z.re.into());
        ORIGIN_DEG + Vector2::new(z.im.to_degrees(), lat.re / UNITS_PER_DEG)
    }
}
