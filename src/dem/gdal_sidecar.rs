//! What GDAL and QGIS write beside a raster: `.aux.xml`, which overrides the file, and a `.msk` mask.

use std::path::Path;

use super::HeightUnit;
use super::bytes::Bytes;
use super::geotiff;
use super::grid::{Grid, Purpose, Stated, Unread};
use crate::number;
use crate::text::quoted;
use crate::{Crs, Error, Result, Source, Window};

pub(super) fn apply_metadata(grid: &mut Grid, path: &Path, xml: &str) -> Result<()> {
    let damaged =
        |cause: String| Error::file(path, format!("is damaged: {cause}. Mend or delete it"));
    // The parser recurses, and nothing that GDAL writes is deep.
    let depths = xml.split('<').skip(1).scan(0_usize, |depth, tag| {
        let is_leaf = tag.starts_with(['?', '!'])
            || tag.split('>').next().is_some_and(|tag| tag.ends_with('/'));
        *depth = if tag.starts_with('/') {
            depth.saturating_sub(1)
        } else {
            *depth + usize::from(!is_leaf)
        };
        Some(*depth)
    });
    if depths.max() > Some(64) {
        return Err(damaged("it is nested too deeply".to_owned()));
    }
    let document = roxmltree::Document::parse(xml).map_err(|cause| damaged(cause.to_string()))?;
    let root = document.root_element();
    let band = root.children().find(|node| {
        node.has_tag_name("PAMRasterBand") && node.attribute("band").is_none_or(|band| band == "1")
    });
    let text = |name: &str| {
        let mut nodes = root
            .children()
            .chain(band.into_iter().flat_map(|band| band.children()));
        nodes
            .find(|node| node.has_tag_name(name))?
            .text()
            .map(str::trim)
            .filter(|text| !text.is_empty())
    };
    let value = |name: &str| {
        text(name)
            .map(|text| {
                number::plain(text)
                    .ok_or_else(|| damaged(format!("its {name} is {}", quoted(text))))
            })
            .transpose()
    };
    grid.nodata = value("NoDataValue")?.or(grid.nodata);
    (grid.scale, grid.offset) = (
        value("Scale")?.unwrap_or(grid.scale),
        value("Offset")?.unwrap_or(grid.offset),
    );
    if !(grid.scale.is_normal() && grid.offset.is_finite()) {
        return Err(damaged("its Scale or Offset cannot be used".to_owned()));
    }
    if let Some(unit) = text("UnitType") {
        let unknown = |_| {
            Error::ambiguous(
                path,
                "--z-unit",
                format!(
                    "has heights in {}. Give --z-unit m, ft or us-ft",
                    quoted(unit)
                ),
            )
        };
        grid.height_unit_m = unit
            .parse()
            .map(HeightUnit::length_m)
            .map_err(unknown)
            .into();
    }
    grid.is_picture &= text("Scale").or(text("UnitType")).is_none();
    if let Some(crs) = text("SRS") {
        grid.crs = Crs::parse(crs)
            .map_err(|_| super::sidecar::unusable_crs(path))
            .into();
    }
    if let Some(transform) = text("GeoTransform") {
        let numbers: Option<Vec<f64>> = transform
            .split(',')
            .map(|word| word.trim().parse().ok())
            .collect();
        let numbers = numbers.and_then(|numbers| numbers.try_into().ok());
        grid.transform = Stated::Known(
            numbers.ok_or_else(|| damaged("its GeoTransform is not six numbers".to_owned()))?,
        );
    }
    Ok(())
}

pub(super) fn apply_mask(grid: &mut Grid, path: &Path) -> Result<()> {
    let mask = geotiff::read(Bytes::open(path)?, Purpose::Layer)?;
    if (mask.width, mask.height) != (grid.width, grid.height) {
        return Err(Error::file(
            path,
            "is not the size of the raster that it masks. Export both again, or delete it",
        ));
    }
    let values = std::mem::replace(&mut grid.source, Box::new(Unread));
    grid.source = Box::new(Masked {
        values,
        mask: mask.source,
    });
    Ok(())
}

struct Masked {
    values: Box<dyn Source>,
    /// 0 where there is no data.
    mask: Box<dyn Source>,
}

impl Source for Masked {
    fn read(&self, window: Window, values: &mut [f32]) -> Result<()> {
        let mut shown = vec![0.0; values.len()];
        self.values.read(window, values)?;
        self.mask.read(window, &mut shown)?;
        values
            .iter_mut()
            .zip(shown)
            .filter(|(_, shown)| *shown == 0.0)
            .for_each(|(value, _)| *value = f32::NAN);
        Ok(())
    }

    fn block(&self) -> (usize, usize) {
        self.values.block()
    }
}
