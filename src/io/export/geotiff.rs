//! Writes a raster of one band as a GeoTIFF, a strip at a time. It is not compressed, which would take far longer.

use std::collections::BTreeMap;

use crate::io::output::{Output, Staged};
use crate::io::xml;
use crate::message::{Setting, message};
use crate::terrain::GeoKey;
use crate::{Error, Frame, Result};

/// Small enough to stay in the cache between being filled and being written.
const STRIP_BYTES: usize = 1 << 18;
/// Leaves a classic TIFF room for its directory.
const MOST_CLASSIC_BYTES: u64 = (1 << 32) - (1 << 24);
const HEADER_BYTES: u64 = 16;
const GEO_FLOATS: u16 = 34736;
const GEO_TEXT: u16 = 34737;

/// What a cell may hold.
pub(crate) trait Sample: Copy + Default + ToString {
    /// TIFF's SampleFormat.
    const FORMAT: u16;
    fn put(self, bytes: &mut [u8]);
}

impl Sample for f32 {
    const FORMAT: u16 = 3;
    fn put(self, bytes: &mut [u8]) {
        bytes.copy_from_slice(&self.to_le_bytes());
    }
}

impl Sample for i32 {
    const FORMAT: u16 = 2;
    fn put(self, bytes: &mut [u8]) {
        bytes.copy_from_slice(&self.to_le_bytes());
    }
}

impl Sample for u8 {
    const FORMAT: u16 = 1;
    fn put(self, bytes: &mut [u8]) {
        bytes[0] = self;
    }
}

/// What the values mean.
pub(crate) struct OutputBand<'a, T> {
    pub name: &'a str,
    /// Empty if they have none.
    pub unit: &'a str,
    pub nodata: Option<T>,
}

impl<T: Sample> OutputBand<'_, T> {
    /// `fill_row` is given each row's number in turn, from the top.
    pub fn stage(
        &self,
        path: &Output,
        frame: &Frame,
        fill_row: impl FnMut(usize, &mut [T]),
    ) -> Result<Staged> {
        let is_big = frame.width() as u64 * frame.height() as u64 * size_of::<T>() as u64
            > MOST_CLASSIC_BYTES;
        self.stage_as(is_big, path, frame, fill_row)
    }

    fn stage_as(
        &self,
        is_big: bool,
        path: &Output,
        frame: &Frame,
        mut fill_row: impl FnMut(usize, &mut [T]),
    ) -> Result<Staged> {
        let (height, row_bytes) = (frame.height(), frame.width() * size_of::<T>());
        let strip_rows = (STRIP_BYTES / row_bytes).clamp(1, height);
        let strips = || {
            (0..height)
                .step_by(strip_rows)
                .map(|first| first..height.min(first + strip_rows))
        };
        let bytes_of = |rows: usize| rows as u64 * row_bytes as u64;
        let mut directory = Directory {
            is_big,
            fields: BTreeMap::new(),
        };
        for (tag, size) in [(256, frame.width()), (257, height), (278, strip_rows)] {
            directory.add(tag, 4, [(size as u32).to_le_bytes()]);
        }
        // Bits, no compression, black is zero, one band, and its type.
        for (tag, value) in [
            (258, 8 * size_of::<T>() as u16),
            (259, 1),
            (262, 1),
            (277, 1),
            (339, T::FORMAT),
        ] {
            directory.shorts(tag, &[value]);
        }
        directory.offsets(
            273,
            strips().map(|rows| HEADER_BYTES + bytes_of(rows.start)),
        );
        directory.offsets(279, strips().map(|rows| bytes_of(rows.len())));
        self.describe(&mut directory);
        georeference(&mut directory, frame).ok_or_else(|| {
            Error::file(
                path,
                message!(
                    "a GeoTIFF cannot spell out the DEM's projection. Give its EPSG code with {}",
                    Setting::Crs
                ),
            )
        })?;
        let (end, padding) = (HEADER_BYTES + bytes_of(height), bytes_of(height) % 2);
        Staged::new(path, |file| {
            file.write_all(&directory.header(end + padding))?;
            let (mut values, mut strip) = (
                vec![T::default(); frame.width()],
                vec![0; strip_rows * row_bytes],
            );
            for rows in strips() {
                let strip = &mut strip[..rows.len() * row_bytes];
                for (row, bytes) in rows.zip(strip.chunks_exact_mut(row_bytes)) {
                    fill_row(row, &mut values);
                    bytes
                        .chunks_exact_mut(size_of::<T>())
                        .zip(&values)
                        .for_each(|(bytes, value)| value.put(bytes));
                }
                file.write_all(strip)?;
            }
            file.write_all(&[0][..padding as usize])?;
            file.write_all(&directory.bytes(end + padding))
        })
    }

    /// In GDAL's own tags.
    fn describe(&self, directory: &mut Directory) {
        let item = |name: &str, text: &str| {
            format!(
                r#"<Item name="{name}" sample="0" role="{}">{}</Item>"#,
                name.to_lowercase(),
                xml::escaped(text)
            )
        };
        let unit = if self.unit.is_empty() {
            String::new()
        } else {
            item("UNITTYPE", self.unit)
        };
        directory.text(
            42112,
            &format!(
                "<GDALMetadata>{}{unit}</GDALMetadata>",
                item("DESCRIPTION", self.name)
            ),
        );
        if let Some(nodata) = self.nodata {
            directory.text(42113, &nodata.to_string().to_lowercase());
        }
    }
}

fn georeference(directory: &mut Directory, frame: &Frame) -> Option<()> {
    const PIXEL_IS_AREA: (u16, GeoKey) = (1025, GeoKey::Code(1));
    let [x, x_per_column, x_per_row, y, y_per_column, y_per_row] = frame.transform();
    if x_per_row == 0.0 && y_per_column == 0.0 && x_per_column > 0.0 && y_per_row < 0.0 {
        directory.floats(33550, &[x_per_column, -y_per_row, 0.0]);
        directory.floats(33922, &[0.0, 0.0, 0.0, x, y, 0.0]);
    } else {
        let matrix = [
            [x_per_column, x_per_row, 0.0, x],
            [y_per_column, y_per_row, 0.0, y],
            [0.0; 4],
            [0.0, 0.0, 0.0, 1.0],
        ];
        directory.floats(34264, matrix.as_flattened());
    }
    let Some(crs) = frame.crs() else {
        return Some(());
    };
    let mut keys = crs.to_geo_keys()?;
    keys.extend([PIXEL_IS_AREA]);
    let (mut entries, mut floats, mut text) = (
        vec![[1, 1, 0, keys.len() as u16]],
        Vec::new(),
        String::new(),
    );
    for (key, value) in keys {
        let (holder, len, start) = match value {
            GeoKey::Code(code) => (0, 1, code.into()),
            GeoKey::Floats(values) => {
                floats.extend_from_slice(&values);
                (GEO_FLOATS, values.len(), floats.len() - values.len())
            }
            GeoKey::Text(words) => {
                let start = text.len();
                text += &format!("{words:.200}|");
                (GEO_TEXT, text.len() - start, start)
            }
        };
        entries.push([key, holder, len as u16, start as u16]);
    }
    directory.shorts(34735, entries.as_flattened());
    directory.floats(GEO_FLOATS, &floats);
    directory.text(GEO_TEXT, &text);
    Some(())
}

/// A little-endian image file directory.
struct Directory {
    is_big: bool,
    /// The type, the count and the bytes of each tag.
    fields: BTreeMap<u16, (u16, usize, Vec<u8>)>,
}

impl Directory {
    fn add<const SIZE: usize>(
        &mut self,
        tag: u16,
        kind: u16,
        values: impl IntoIterator<Item = [u8; SIZE]>,
    ) {
        let bytes: Vec<u8> = values.into_iter().flatten().collect();
        if !bytes.is_empty() {
            self.fields.insert(tag, (kind, bytes.len() / SIZE, bytes));
        }
    }

    fn text(&mut self, tag: u16, text: &str) {
        self.add(
            tag,
            2,
            text.bytes()
                .chain((!text.is_empty()).then_some(0))
                .map(|byte| [byte]),
        );
    }

    fn shorts(&mut self, tag: u16, values: &[u16]) {
        self.add(tag, 3, values.iter().map(|value| value.to_le_bytes()));
    }

    fn floats(&mut self, tag: u16, values: &[f64]) {
        self.add(tag, 12, values.iter().map(|value| value.to_le_bytes()));
    }

    fn offsets(&mut self, tag: u16, values: impl Iterator<Item = u64>) {
        if self.is_big {
            self.add(tag, 16, values.map(u64::to_le_bytes));
        } else {
            self.add(tag, 4, values.map(|value| (value as u32).to_le_bytes()));
        }
    }

    fn header(&self, at: u64) -> Vec<u8> {
        let start: &[u8] = if self.is_big {
            b"II+\0\x08\0\0\0"
        } else {
            b"II*\0"
        };
        let mut header = [start, &at.to_le_bytes()].concat();
        header.resize(HEADER_BYTES as usize, 0);
        header
    }

    /// The entries, then the values that do not fit in them, for this place in the file.
    fn bytes(&self, at: u64) -> Vec<u8> {
        let (count_bytes, word) = if self.is_big { (8, 8) } else { (2, 4) };
        let table_bytes = count_bytes + self.fields.len() * (4 + 2 * word) + word;
        let (mut table, mut values) = (
            (self.fields.len() as u64).to_le_bytes()[..count_bytes].to_vec(),
            Vec::new(),
        );
        for (tag, (kind, count, bytes)) in &self.fields {
            table.extend([tag.to_le_bytes(), kind.to_le_bytes()].as_flattened());
            table.extend(&(*count as u64).to_le_bytes()[..word]);
            if bytes.len() <= word {
                table.extend(bytes.iter().chain(&[0; 8]).take(word));
            } else {
                table.extend(&(at + (table_bytes + values.len()) as u64).to_le_bytes()[..word]);
                values.extend(
                    bytes
                        .iter()
                        .chain(&[0])
                        .take(bytes.len().next_multiple_of(2)),
                );
            }
        }
        table.resize(table_bytes, 0);
        [table, values].concat()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{GridPoint, Terrain};

    #[test]
    fn bytes_in_several_strips_read_back_from_tiff_and_bigtiff() {
        let (folder, frame) = (
            tempfile::tempdir().unwrap(),
            Frame::local(701, 501, 10.0).unwrap(),
        );
        for (is_big, version) in [(false, 42), (true, 43)] {
            let path = folder.path().join(format!("{version}.tif"));
            let band = OutputBand {
                name: "height",
                unit: "m",
                nodata: Some(7_u8),
            };
            band.stage_as(is_big, &path.as_path().into(), &frame, |row, values| {
                values.fill(row as u8)
            })
            .unwrap()
            .keep()
            .unwrap();
            assert_eq!(std::fs::read(&path).unwrap()[2], version);
            let terrain = Terrain::open(&path).unwrap();
            let heights_m =
                [7.0, 20.0, 500.0].map(|row| terrain.height_m(GridPoint::new(700.0, row)));
            assert_eq!(heights_m, [None, Some(20.0), Some(244.0)]);
        }
    }
}
