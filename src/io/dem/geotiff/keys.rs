//! GeoTIFF's directory of keys.

use std::collections::BTreeMap;

use tiff::tags::Tag;

use super::tags::Tags;
use crate::io::dem::grid::Stated;
use crate::message::{Setting, message};
use crate::terrain::Vertical;
use crate::{Crs, Error, Result};

const RASTER: u16 = 1025;
const VERTICAL: u16 = 4096;
const VERTICAL_UNIT: u16 = 4099;
/// Several times as many keys as the standard has, and as much text as any of them needs.
const MOST_KEYS: usize = 256;
const MOST_VALUES: usize = 1 << 14;

pub(super) struct Keys {
    codes: BTreeMap<u16, u32>,
    pub crs: Stated<Crs>,
    pub vertical: Vertical,
}

impl Keys {
    pub fn read(tags: &mut Tags) -> Result<Self> {
        let (all_floats, text) = (
            tags.floats(Tag::GeoDoubleParamsTag)?,
            tags.text(Tag::GeoAsciiParamsTag)?,
        );
        let (mut codes, mut floats, mut strings) =
            (BTreeMap::new(), BTreeMap::new(), BTreeMap::new());
        let directory = tags.integers(Tag::GeoKeyDirectoryTag)?;
        for &[key, holder, len, value] in directory.as_chunks().0.iter().skip(1).take(MOST_KEYS) {
            let (key, offset, len) = (key as u16, value as usize, (len as usize).min(MOST_VALUES));
            match Tag::from_u16_exhaustive(holder as u16) {
                Tag::GeoDoubleParamsTag => {
                    floats.extend([(key, part(&all_floats, offset, len).to_vec())])
                }
                Tag::GeoAsciiParamsTag => {
                    strings.extend([(
                        key,
                        String::from_utf8_lossy(part(&text, offset, len)).replace('\0', ""),
                    )]);
                }
                _ => codes.extend((holder == 0 && value != 0).then_some((key, value as u32))),
            }
        }
        let unknown = || {
            Error::ambiguous(
                tags.bytes.path(),
                Setting::Crs,
                message!("its CRS and its unit are not known. Give {}", Setting::Crs),
            )
        };
        let crs = Crs::from_geo_keys(&codes, &floats, &strings)
            .map_or(Stated::Absent, |crs| crs.ok_or_else(unknown).into());
        let vertical = Vertical::from_geo_keys(&codes, &strings);
        Ok(Self {
            codes,
            crs,
            vertical,
        })
    }

    pub fn is_pixel_a_point(&self) -> bool {
        self.codes.get(&RASTER) == Some(&2)
    }

    pub fn has_vertical_crs(&self) -> bool {
        self.codes.contains_key(&VERTICAL) || self.codes.contains_key(&VERTICAL_UNIT)
    }

    /// The unit of heights if there is one, or the code of one that is not known.
    pub fn height_unit_m(&self) -> Option<Result<f64, u32>> {
        let by_crs = || {
            Some(Ok(proj_core::lookup_vertical_epsg(
                *self.codes.get(&VERTICAL)?,
            )?
            .linear_unit_to_meter()))
        };
        self.codes
            .get(&VERTICAL_UNIT)
            .map(|&code| Crs::epsg_unit_m(code).ok_or(code))
            .or_else(by_crs)
    }
}

/// Writers often count one byte too many.
fn part<T>(all: &[T], offset: usize, len: usize) -> &[T] {
    let rest = all.get(offset..).unwrap_or_default();
    rest.get(..len).unwrap_or(rest)
}
