//! The body that a map is of, known by the size of its ellipsoid.

/// Standard gravity.
pub(crate) const EARTH_GRAVITY_M_S2: f64 = 9.80665;
/// The ellipsoids and spheres in use for one body differ in radius by less than this fraction.
const SAME_RADIUS: f64 = 0.01;

/// Equatorial radius in metres, and gravity at the surface in m/s², rounded.
const BODIES: [(f64, f64); 5] = [
    (6_378_137.0, EARTH_GRAVITY_M_S2),
    (1_737_400.0, 1.62), // the Moon
    (3_396_190.0, 3.71), // Mars
    (2_440_530.0, 3.70), // Mercury
    (6_051_800.0, 8.87), // Venus
];

/// The gravity of the body with this equatorial radius, if it is a known one.
pub(super) fn gravity_m_s2(radius_m: f64) -> Option<f64> {
    let is_it = |(known_m, _): &(f64, f64)| (radius_m / known_m - 1.0).abs() < SAME_RADIUS;
    BODIES
        .into_iter()
        .find(is_it)
        .map(|(_, gravity_m_s2)| gravity_m_s2)
}
