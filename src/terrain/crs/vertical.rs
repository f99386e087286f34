//! The vertical axis of a CRS: what its values are measured from, and in which direction.

use std::ops::RangeInclusive;

use proj_core::VerticalCrsDef;

/// GeoTIFF 1.0's own codes for heights above each ellipsoid.
const GEOTIFF_ELLIPSOIDS: RangeInclusive<u32> = 5001..=5033;
/// The 3D CRSs of EPSG 12.029 that `proj_core` lacks, because they are deprecated, projected or newer than its registry.
const UNLISTED_3D: [u32; 44] = [
    4327, 4329, 4339, 4341, 4343, 4345, 4347, 4349, 4351, 4353, 4355, 4357, 4359, 4361, 4363, 4365,
    4367, 4369, 4371, 4373, 4375, 4377, 4379, 4381, 4383, 4386, 4388, 4969, 4973, 6979, 6986, 9183,
    9895, 10806, 10830, 10874, 10891, 10909, 10940, 10951, 10955, 10958, 10967, 11042,
];
/// The two vertical CRSs that point down and are not named as depths.
const WELLBORES: [u32; 2] = [8378, 8897];
/// The codes that EPSG has given out since the registry in `proj_core` was made, or has yet to.
const RECENT_CODES: RangeInclusive<u32> = 10_800..=32_766;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) enum Vertical {
    /// Heights above sea level, which is also assumed where nothing is said.
    #[default]
    Sea,
    /// Heights above the ellipsoid, as those from GPS are.
    Ellipsoid,
    /// Depths below sea level, positive downwards.
    Depth,
    /// An EPSG code that may stand for any of these.
    Unknown(u32),
}

impl Vertical {
    /// This, unless it is only the default.
    pub fn or(self, other: Self) -> Self {
        if self == Self::Sea { other } else { self }
    }

    pub(super) fn of(definition: &VerticalCrsDef) -> Self {
        if definition.kind().is_ellipsoidal_height() {
            return Self::Ellipsoid;
        }
        if WELLBORES.contains(&definition.epsg()) {
            return Self::Depth;
        }
        // The registry holds no direction, but EPSG ends each name with that of the axis.
        let listed = proj_core::lookup_vertical_epsg(definition.epsg());
        Self::named(listed.as_ref().unwrap_or(definition).name()).unwrap_or_default()
    }

    /// That of a 3D CRS which the registry lacks.
    pub(super) fn of_unlisted(code: u32) -> Self {
        if UNLISTED_3D.contains(&code) {
            Self::Ellipsoid
        } else {
            Self::Sea
        }
    }

    /// From a GeoTIFF's vertical key, which holds a vertical CRS or a 3D one. `citation` is the file's name for its CRS.
    pub(super) fn of_geo_key(code: u32, citation: &str) -> Self {
        if GEOTIFF_ELLIPSOIDS.contains(&code) || UNLISTED_3D.contains(&code) {
            return Self::Ellipsoid;
        }
        let listed = proj_core::lookup_vertical_epsg(code)
            .or_else(|| proj_core::lookup_epsg(code)?.vertical_crs().cloned());
        match (listed, Self::named(citation)) {
            (Some(definition), _) => Self::of(&definition),
            (None, Some(named)) => named,
            (None, None) if RECENT_CODES.contains(&code) => Self::Unknown(code),
            (None, None) => Self::Sea,
        }
    }

    fn named(name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        let has = |word: &str| {
            let mut words = name.split(|letter: char| !letter.is_alphabetic());
            words.any(|own| own == word)
        };
        if has("ellipsoidal") || has("ellipsoid") && has("height") {
            Some(Self::Ellipsoid)
        } else if has("depth") {
            Some(Self::Depth)
        } else {
            has("height").then_some(Self::Sea)
        }
    }
}
