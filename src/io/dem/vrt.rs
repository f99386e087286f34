//! GDAL's virtual rasters, as `gdalbuildvrt` and `gdal_translate` write them: windows of other files, placed on a grid.
//!
//! A VRT that computes its values, by warping, filtering or a pixel function, is refused.

use std::path::{Path, PathBuf};

use roxmltree::Node;

use super::bytes::Bytes;
use super::grid::{Grid, Purpose, Stated, Unread};
use super::mosaic::{Content, Mosaic, Tile, TileFile};
use super::resample::{Axis, Sampling};
use super::{format, gdal_sidecar};
use crate::error::{Error, Result};
use crate::io::{number, xml};
use crate::terrain::Window;

/// A window is read whole before it is resampled, so a source may be at most this many times finer than the VRT.
const MOST_SHRINK: f64 = 8.0;
/// What a source may hold without changing its values in a way that is not followed here.
const PLAIN_PARTS: [&str; 10] = [
    "SourceFilename",
    "OpenOptions",
    "SourceBand",
    "SourceProperties",
    "SrcRect",
    "DstRect",
    "NODATA",
    "ScaleRatio",
    "ScaleOffset",
    "UseMaskBand",
];

/// The `SourceBand` that stands for the mask of a file's first band.
const FIRST_MASK: &str = "mask,1";

fn source_path(vrt: &Path, element: Node) -> PathBuf {
    let is_relative = element.attribute("relativeToVRT") == Some("1");
    let folder = vrt.parent().filter(|_| is_relative);
    folder.unwrap_or(Path::new("")).join(xml::text(element))
}

/// The files that a VRT names. Any other file has none, and what is wrong with a VRT is said when it is read.
pub(super) fn sources(path: &Path) -> Vec<PathBuf> {
    let start = Bytes::open(path).and_then(|bytes| bytes.start());
    let text = start
        .is_ok_and(|start| is_vrt(&start))
        .then(|| crate::io::text::read_text(path));
    let text = text.and_then(Result::ok).unwrap_or_default();
    let Ok(document) = xml::parse(&text) else {
        return Vec::new();
    };
    let names = xml::all(document.root_element(), "SourceFilename");
    names.map(|element| source_path(path, element)).collect()
}

pub(super) fn is_vrt(start: &[u8]) -> bool {
    crate::io::text::decode(start).contains("<VRTDataset")
}

/// `nodata` is a stored value that the user says means no data.
pub(super) fn read(bytes: &Bytes, purpose: Purpose, nodata: Option<f64>) -> Result<Grid> {
    let vrt = Vrt {
        path: bytes.path(),
        purpose,
    };
    let text = bytes.text()?;
    let document = xml::parse(&text).map_err(|problem| Error::file(vrt.path, problem))?;
    let root = document.root_element();
    let [width, height] = vrt
        .numbers(root, ["rasterXSize", "rasterYSize"])?
        .map(|cells| cells as usize);
    Grid::check_size(vrt.path, width, height)?;
    let band = vrt.band(root)?;
    let mut grid = Grid::new(vrt.path, width, height, Unread);
    gdal_sidecar::apply_elements(&mut grid, vrt.path, root, Some(band))?;
    grid.has_palette = xml::child(band, "ColorTable").is_some();

    let sources = vrt.sources(band)?;
    let first_grid = vrt.header(&vrt.file(sources[0])?)?;
    let heights = first_grid.height_scale();
    let mut tiles = Vec::new();
    // A later source is painted over an earlier one, and a mosaic's first tile wins.
    for &source in sources.iter().rev() {
        let mut file = vrt.tile_file(source, &["1"])?;
        file.nodata.extend(grid.nodata.into_iter().chain(nodata));
        file.heights = Some(heights);
        tiles.push(vrt.tile(source, file, [width, height])?);
    }
    // GDAL does not always copy a source's unit and scale, and without them feet would be read as metres.
    if sources
        .iter()
        .all(|&source| xml::child(source, "ScaleRatio").is_none())
    {
        grid.vertical = first_grid.stated_vertical();
        if grid.scale == 1.0 && grid.offset == 0.0 {
            grid.scale = first_grid.scale;
            grid.offset = first_grid.offset;
        }
        if matches!(grid.height_unit_m, Stated::Absent) {
            grid.height_unit_m = first_grid.height_unit_m;
        }
    }
    if purpose != Purpose::Layer && tiles.iter().any(|tile| !tile.sampling.is_aligned()) {
        grid.warnings
            .push("some of its files are on other grids, and are interpolated onto its own".into());
    }
    grid.source = Box::new(Mosaic::new(tiles, purpose));
    for element in [band, root]
        .into_iter()
        .filter_map(|node| xml::child(node, "MaskBand"))
    {
        gdal_sidecar::mask_with(&mut grid, Box::new(vrt.mask(element, [width, height])?));
    }
    Ok(grid)
}

struct Vrt<'a> {
    path: &'a Path,
    purpose: Purpose,
}

impl Vrt<'_> {
    fn damaged(&self, cause: &str) -> Error {
        Error::file(
            self.path,
            format!("is a damaged VRT: {cause}. Make it again with gdalbuildvrt"),
        )
    }

    fn unsupported(&self, what: &str) -> Error {
        let fix = "Turn it into a GeoTIFF with gdal_translate";
        Error::file(
            self.path,
            format!("is a VRT that uses {what}, which is not followed. {fix}"),
        )
    }

    fn number(&self, name: &str, text: &str) -> Result<f64> {
        number::plain(text.trim())
            .ok_or_else(|| self.damaged(&format!("its {name} is missing or not a number")))
    }

    fn numbers<const N: usize>(&self, node: Node, attributes: [&str; N]) -> Result<[f64; N]> {
        let mut numbers = [0.0; N];
        for (number, name) in numbers.iter_mut().zip(attributes) {
            *number = self.number(name, node.attribute(name).unwrap_or_default())?;
        }
        Ok(numbers)
    }

    fn band<'a, 'x>(&self, root: Node<'a, 'x>) -> Result<Node<'a, 'x>> {
        let bands: Vec<_> = root
            .children()
            .filter(|node| node.has_tag_name("VRTRasterBand"))
            .collect();
        let band = *bands
            .first()
            .ok_or_else(|| self.damaged("it has no band"))?;
        let computed = [root, band]
            .into_iter()
            .filter_map(|node| node.attribute("subClass"));
        if let Some(class) = computed
            .into_iter()
            .find(|class| *class != "VRTSourcedRasterBand")
        {
            return Err(self.unsupported(class));
        }
        if bands.len() > 1 || matches!(self.purpose, Purpose::Colours(_)) {
            return Err(self.unsupported("colour or several bands"));
        }
        Ok(band)
    }

    /// There is at least one.
    fn sources<'a, 'x>(&self, band: Node<'a, 'x>) -> Result<Vec<Node<'a, 'x>>> {
        let is_source = |node: &Node| node.tag_name().name().ends_with("Source");
        let sources: Vec<_> = band.children().filter(is_source).collect();
        if sources.is_empty() {
            return Err(self.damaged("it names no source file"));
        }
        Ok(sources)
    }

    /// A `MaskBand`, which is 0 or has no data where the VRT has none.
    fn mask(&self, element: Node, vrt_size: [usize; 2]) -> Result<Mosaic> {
        let mut tiles = Vec::new();
        for source in self.sources(self.band(element)?)?.into_iter().rev() {
            let mut file = self.tile_file(source, &["1", FIRST_MASK])?;
            let is_own_mask =
                xml::child(source, "SourceBand").is_some_and(|band| xml::text(band) == FIRST_MASK);
            if is_own_mask {
                // A file's reader applies its mask, so any value that is left is one that the mask shows.
                (file.scale, file.offset) = (0.0, f64::from(u8::MAX));
            }
            let tile = self.tile(source, file, vrt_size)?;
            if !is_own_mask && !tile.sampling.is_aligned() {
                // Values that it hides would be interpolated into those that it shows.
                return Err(self.unsupported("a mask that is resampled"));
            }
            tiles.push(tile);
        }
        Ok(Mosaic::new(tiles, Purpose::Layer))
    }

    fn file(&self, source: Node) -> Result<PathBuf> {
        let element = xml::child(source, "SourceFilename")
            .ok_or_else(|| self.damaged("a source has no file"))?;
        let name = xml::text(element);
        if name.starts_with("/vsi") || name.contains("://") || name.to_lowercase().ends_with(".vrt")
        {
            return Err(self.unsupported(&format!("{name}, which is not a plain raster file")));
        }
        let path = source_path(self.path, element);
        if !path.is_file() {
            let problem =
                format!("names {name}, which is missing. Put it there, or make the VRT again");
            return Err(Error::file(self.path, problem));
        }
        Ok(path)
    }

    fn header(&self, path: &Path) -> Result<Grid> {
        format::read(Bytes::open(path)?.for_header(), self.purpose)
    }

    fn tile_file(&self, source: Node, bands: &[&str]) -> Result<TileFile> {
        let parts = source.children().filter(Node::is_element);
        let mut names = parts.map(|part| part.tag_name().name());
        if let Some(other) = names.find(|name| !PLAIN_PARTS.contains(name)) {
            return Err(self.unsupported(other));
        }
        if xml::child(source, "SourceBand")
            .is_some_and(|band| !bands.contains(&xml::text(band).as_str()))
        {
            return Err(self.unsupported("a band of a file other than its first"));
        }
        let value = |name: &str| {
            xml::child(source, name)
                .map(|node| self.number(name, &xml::text(node)))
                .transpose()
        };
        Ok(TileFile {
            path: self.file(source)?,
            nodata: Vec::from_iter(value("NODATA")?),
            scale: value("ScaleRatio")?.unwrap_or(1.0),
            offset: value("ScaleOffset")?.unwrap_or(0.0),
            heights: None,
        })
    }

    fn tile(&self, source: Node, file: TileFile, vrt_size: [usize; 2]) -> Result<Tile> {
        let size = match xml::child(source, "SourceProperties") {
            Some(stated) => self
                .numbers(stated, ["RasterXSize", "RasterYSize"])?
                .map(|cells| cells as usize),
            None => self
                .header(&file.path)
                .map(|grid| [grid.width, grid.height])?,
        };
        Grid::check_size(&file.path, size[0], size[1])?;
        let rectangle = |name: &str| match xml::child(source, name) {
            Some(node) => self.numbers(node, ["xOff", "yOff", "xSize", "ySize"]),
            None => Ok([0.0, 0.0, size[0] as f64, size[1] as f64]),
        };
        let from = rectangle("SrcRect")?;
        let to = rectangle("DstRect")?;
        let [columns, rows] = [0, 1].map(|axis| {
            let rate = from[axis + 2] / to[axis + 2];
            Axis {
                start: from[axis] - to[axis] * rate,
                rate,
                cells: size[axis],
            }
        });
        if ![columns, rows]
            .iter()
            .all(|axis| axis.rate > 0.0 && axis.start.is_finite())
        {
            return Err(self.damaged("a source's rectangle is empty"));
        }
        let blends = self.purpose != Purpose::Layer;
        let sampling = Sampling {
            columns,
            rows,
            blends,
        };
        if columns.rate.max(rows.rate) > MOST_SHRINK || !blends && !sampling.is_aligned() {
            return Err(self.unsupported("resampling that would lose detail"));
        }
        let across = columns.covered([from[0], from[0] + from[2]]);
        let down = rows.covered([from[1], from[1] + from[3]]);
        let place = Window {
            column: across.start.min(vrt_size[0]),
            row: down.start.min(vrt_size[1]),
            width: across.len().min(vrt_size[0]),
            height: down.len().min(vrt_size[1]),
        };
        let content = Content::File(file);
        Ok(Tile {
            content,
            place,
            sampling,
        })
    }
}
