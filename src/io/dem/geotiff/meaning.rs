//! What a GeoTIFF's tags say about where its cells lie and what their values mean.

use tiff::tags::Tag;

use super::keys::Keys;
use super::tags::Tags;
use crate::io::dem::grid::{Stated, centre_to_corner};
use crate::io::dem::options::named_unit_m;
use crate::message::{Setting, message};
use crate::terrain::Vertical;
use crate::{Crs, Error, Result};

const GDAL_METADATA: Tag = Tag::Unknown(42112);
/// What some programs write when they have no georeference.
const NO_TRANSFORM: [f64; 6] = [0.0, 1.0, 0.0, 0.0, 0.0, 1.0];

/// Each field is that of [`Grid`](crate::io::dem::grid::Grid).
pub(super) struct Meaning {
    pub transform: Stated<[f64; 6]>,
    pub crs: Stated<Crs>,
    pub nodata: Option<f64>,
    pub scale: f64,
    pub offset: f64,
    pub height_unit_m: Stated<f64>,
    pub vertical: Vertical,
}

impl Meaning {
    pub fn read(tags: &mut Tags) -> Result<Self> {
        let (bytes, keys) = (tags.bytes, Keys::read(tags)?);
        let number = |what: &str, text: &str| {
            text.replace(',', ".")
                .parse::<f64>()
                .map_err(|_| bytes.damaged(format!("its {what} is {text:?}")))
        };
        let nodata = Some(tags.string(Tag::GdalNodata)?).filter(|text| !text.is_empty());
        let nodata = nodata
            .map(|text| number("no-data value", &text))
            .transpose()?;
        let (steps, ties) = (
            tags.floats(Tag::ModelPixelScaleTag)?,
            tags.floats(Tag::ModelTiepointTag)?,
        );
        let [scale, offset, unit] = band_metadata(tags, ["scale", "offset", "unittype"])?;
        let (scale, offset) = match (scale, offset, &steps[..], &ties[..]) {
            // With a vertical CRS they are the third axis of the georeference.
            (None, None, &[_, _, step, ..], &[_, _, value, _, _, z])
                if keys.has_vertical_crs() && step != 0.0 =>
            {
                (step, z - value * step)
            }
            (scale, offset, ..) => (
                number("scale", scale.as_deref().unwrap_or("1"))?,
                number("offset", offset.as_deref().unwrap_or("0"))?,
            ),
        };
        if !(scale.is_normal() && offset.is_finite()) {
            return Err(bytes.damaged(format!(
                "its values have a scale of {scale} and an offset of {offset}"
            )));
        }
        let transform = transform(tags, &keys, &steps, &ties)?;
        let height_unit_m = height_unit_m(tags, &keys, unit);
        Ok(Self {
            transform,
            crs: keys.crs,
            vertical: keys.vertical,
            nodata,
            scale,
            offset,
            height_unit_m,
        })
    }
}

fn transform(
    tags: &mut Tags,
    keys: &Keys,
    steps: &[f64],
    ties: &[f64],
) -> Result<Stated<[f64; 6]>> {
    let transform = match (steps, ties, &tags.floats(Tag::ModelTransformationTag)?[..]) {
        (&[east, south, ..], &[column, row, _, x, y, ..], _) if east != 0.0 && south != 0.0 => {
            [x - column * east, east, 0.0, y + row * south, 0.0, -south]
        }
        (
            ..,
            &[
                x_per_column,
                x_per_row,
                _,
                x,
                y_per_column,
                y_per_row,
                _,
                y,
                ..,
            ],
        ) => [x, x_per_column, x_per_row, y, y_per_column, y_per_row],
        _ if ties.len() > 6 => {
            let problem = message!(
                "is placed by control points, not on a grid. Warp it with gdalwarp, or give {}",
                Setting::CellSize
            );
            return Ok(Stated::Unusable(Error::ambiguous(
                tags.bytes.path(),
                Setting::CellSize,
                problem,
            )));
        }
        _ => return Ok(Stated::Absent),
    };
    Ok(match transform {
        NO_TRANSFORM if matches!(keys.crs, Stated::Absent) => Stated::Absent,
        _ if keys.is_pixel_a_point() => Stated::Known(centre_to_corner(transform)),
        _ => Stated::Known(transform),
    })
}

fn height_unit_m(tags: &Tags, keys: &Keys, name: Option<String>) -> Stated<f64> {
    let by_name = name.and_then(|name| named_unit_m(tags.bytes.path(), &name));
    let problem = match (by_name, keys.height_unit_m()) {
        (None, None) => return Stated::Absent,
        (Some(Ok(one_m)), Some(Ok(other_m))) if (one_m / other_m - 1.0).abs() > 1e-3 => {
            format!("gives the unit of its heights as both {one_m} m and {other_m} m")
        }
        (_, Some(Ok(unit_m))) | (Some(Ok(unit_m)), _) => return Stated::Known(unit_m),
        (Some(Err(error)), _) => return Stated::Unusable(error),
        (_, Some(Err(code))) => format!("gives its heights in the unknown unit EPSG:{code}"),
    };
    Stated::Unusable(Error::ambiguous(
        tags.bytes.path(),
        Setting::ZUnit,
        message!("{problem}. Give {} m, ft or us-ft", Setting::ZUnit),
    ))
}

/// The items of GDAL's metadata that have these roles for the first band.
fn band_metadata<const N: usize>(tags: &mut Tags, roles: [&str; N]) -> Result<[Option<String>; N]> {
    let xml = tags.string(GDAL_METADATA)?;
    if !xml.contains("role") {
        return Ok(roles.map(|_| None));
    }
    let document = roxmltree::Document::parse(&xml);
    let document = document.map_err(|cause| {
        tags.bytes
            .damaged(format!("its metadata is not XML ({cause})"))
    })?;
    Ok(roles.map(|role| {
        let mut items = document
            .descendants()
            .filter(|item| item.attribute("sample").is_none_or(|band| band == "0"));
        let item = items.find(|item| {
            item.attribute("role")
                .is_some_and(|own| own.eq_ignore_ascii_case(role))
        })?;
        Some(item.text()?.trim().to_owned()).filter(|text| !text.is_empty())
    }))
}
