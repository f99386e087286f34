//! Small conversions of coordinates that datums and projections both need.

use nalgebra::{Vector2, Vector3};
use proj_core::{Ellipsoid, Transform};

pub(super) fn convert(transform: &Transform, at: Vector2<f64>) -> Option<Vector2<f64>> {
    let (x, y) = transform.convert((at.x, at.y)).ok()?;
    (x.is_finite() && y.is_finite()).then(|| Vector2::new(x, y))
}

pub(super) fn wrapped_deg(lon: f64) -> f64 {
    if lon.abs() <= 180.0 {
        lon
    } else {
        (lon + 180.0).rem_euclid(360.0) - 180.0
    }
}

pub(super) fn in_space_m(ellipsoid: Ellipsoid, degrees: Vector2<f64>) -> Vector3<f64> {
    let (lon, lat) = (degrees.x.to_radians(), degrees.y.to_radians());
    Vector3::new(
        lat.cos() * lon.cos(),
        lat.cos() * lon.sin(),
        (1.0 - ellipsoid.e2()) * lat.sin(),
    ) * ellipsoid.n_radius(lat)
}
