//! What GDAL and QGIS write beside a raster: `.aux.xml`, which overrides the file, and a `.msk` mask.

use std::path::Path;

use roxmltree::Node;

use super::bytes::Bytes;
use super::geotiff;
use super::grid::{Grid, Purpose, Stated, Unread};
use super::options::named_unit_m;
use crate::io::text::quoted;
use crate::io::{number, xml};
use crate::message::{Setting, message};
use crate::{Crs, Error, Result, Source, Window};

pub(super) fn unusable_crs(path: &Path) -> Error {
    Error::ambiguous(
        path,
        Setting::Crs,
        message!(
            "does not hold a CRS that can be used. Give {}",
            Setting::Crs
        ),
    )
}

pub(super) fn apply_metadata(grid: &mut Grid, path: &Path, text: &str) -> Result<()> {
    let document = xml::parse(text).map_err(|problem| {
        Error::file(path, message!("is damaged: it {}, or delete it", problem))
    })?;
    let root = document.root_element();
    let is_first_band = |node: &Node| {
        node.has_tag_name("PAMRasterBand") && node.attribute("band").is_none_or(|band| band == "1")
    };
    apply_elements(grid, path, root, root.children().find(is_first_band))
}

/// The elements that an `.aux.xml` and a VRT have in common.
pub(super) fn apply_elements<'a, 'x>(
    grid: &mut Grid,
    path: &Path,
    root: Node<'a, 'x>,
    band: Option<Node<'a, 'x>>,
) -> Result<()> {
    let damaged =
        |cause: String| Error::file(path, format!("is damaged: {cause}. Mend or delete it"));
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
    if let Some(unit_m) = text("UnitType").and_then(|name| named_unit_m(path, name)) {
        grid.height_unit_m = unit_m.into();
    }
    grid.is_picture &= text("Scale").or(text("UnitType")).is_none();
    if let Some(crs) = text("SRS") {
        grid.crs = Crs::parse(crs).map_err(|_| unusable_crs(path)).into();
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
    mask_with(grid, mask.source);
    Ok(())
}

/// `mask` is 0, or has no data, where the grid has none.
pub(super) fn mask_with(grid: &mut Grid, mask: Box<dyn Source>) {
    let values = std::mem::replace(&mut grid.source, Box::new(Unread));
    grid.source = Box::new(Masked { values, mask });
}

struct Masked {
    values: Box<dyn Source>,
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
            // A mask is of bytes, to which GDAL rounds a source of any other type.
            .filter(|(_, shown)| *shown < 0.5 || shown.is_nan())
            .for_each(|(value, _)| *value = f32::NAN);
        Ok(())
    }

    fn block(&self) -> (usize, usize) {
        self.values.block()
    }
}
