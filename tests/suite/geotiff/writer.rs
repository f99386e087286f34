//! A small TIFF writer, for kinds of file that the `tiff` crate does not write.

use std::collections::BTreeMap;
use std::io::Write;

#[derive(Clone)]
pub enum Value {
    Integers(Vec<u32>),
    Floats(Vec<f64>),
    Text(&'static str),
}

#[derive(Clone)]
pub struct Tiff {
    pub size: [usize; 2],
    /// As wide as the raster for strips.
    pub chunk: [usize; 2],
    /// TIFF's sample format, and the bits of a sample.
    pub sample: (u32, usize),
    pub compression: u32,
    pub predictor: u32,
    pub is_big_endian: bool,
    pub is_bigtiff: bool,
    pub omitted_chunk: Option<usize>,
    pub value: fn(usize, usize) -> f64,
    pub tags: BTreeMap<u16, Value>,
    pub mask: Option<Box<Tiff>>,
}

impl Tiff {
    /// Strips of 16-bit integers on 30 m cells in UTM zone 10.
    pub fn new(width: usize, height: usize, value: fn(usize, usize) -> f64) -> Self {
        Self {
            size: [width, height],
            chunk: [width, 7],
            sample: (2, 16),
            compression: 1,
            predictor: 1,
            is_big_endian: false,
            is_bigtiff: false,
            omitted_chunk: None,
            value,
            tags: BTreeMap::new(),
            mask: None,
        }
        .placed([500_000.0, 5_100_000.0], 30.0)
        .keys(&[(1024, 1), (3072, 32610)], &[])
    }

    pub fn tag(mut self, tag: u16, value: Value) -> Self {
        self.tags.insert(tag, value);
        self
    }

    pub fn placed(self, [x, y]: [f64; 2], cell: f64) -> Self {
        self.tag(33550, Value::Floats(vec![cell, cell, 0.0]))
            .tag(33922, Value::Floats(vec![0.0, 0.0, 0.0, x, y, 0.0]))
    }

    pub fn keys(self, codes: &[(u32, u32)], floats: &[(u32, f64)]) -> Self {
        let mut directory = vec![1, 1, 0, (codes.len() + floats.len()) as u32];
        directory.extend(codes.iter().flat_map(|&(key, code)| [key, 0, 1, code]));
        directory.extend(
            floats
                .iter()
                .zip(0..)
                .flat_map(|(&(key, _), index)| [key, 34736, 1, index]),
        );
        self.tag(34735, Value::Integers(directory)).tag(
            34736,
            Value::Floats(floats.iter().map(|key| key.1).collect()),
        )
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut file = if self.is_big_endian { b"MM" } else { b"II" }.to_vec();
        let version: &[u64] = if self.is_bigtiff { &[43, 8, 0] } else { &[42] };
        file.extend(version.iter().flat_map(|&number| self.ordered(number, 2)));
        let (pointer, word) = (file.len(), if self.is_bigtiff { 8 } else { 4 });
        file.resize(pointer + word, 0);
        let next = self
            .mask
            .as_ref()
            .map_or(0, |mask| mask.append(&mut file, word, 0));
        let first = self.append(&mut file, word, next);
        file[pointer..][..word].copy_from_slice(&self.ordered(first, word));
        file
    }

    /// Writes the chunks and then the directory, and returns the directory's offset.
    fn append(&self, file: &mut Vec<u8>, word: usize, next: u64) -> u64 {
        let ([width, height], is_tiled) = (self.size, self.chunk[0] != self.size[0]);
        let (mut offsets, mut lengths) = (Vec::new(), Vec::new());
        for top in (0..height).step_by(self.chunk[1]) {
            for left in (0..width).step_by(self.chunk[0]) {
                let rows = if is_tiled {
                    self.chunk[1]
                } else {
                    self.chunk[1].min(height - top)
                };
                let chunk = if self.omitted_chunk == Some(offsets.len()) {
                    vec![]
                } else {
                    self.packed(left, top, rows)
                };
                offsets.push(file.len() as u32);
                lengths.push(chunk.len() as u32);
                file.extend(chunk);
            }
        }
        let [columns, rows] = self.chunk.map(|cells| cells as u32);
        let mut plain = vec![
            (256, width as u32),
            (257, height as u32),
            (258, self.sample.1 as u32),
            (262, 1),
        ];
        plain.extend([
            (259, self.compression),
            (317, self.predictor),
            (339, self.sample.0),
        ]);
        plain.extend(if is_tiled {
            vec![(322, columns), (323, rows)]
        } else {
            vec![(278, rows)]
        });
        let mut tags: BTreeMap<u16, _> = plain
            .into_iter()
            .map(|(tag, value)| (tag, Value::Integers(vec![value])))
            .collect();
        tags.extend(
            if is_tiled { [324, 325] } else { [273, 279] }
                .into_iter()
                .zip([offsets, lengths].map(Value::Integers)),
        );
        tags.extend(self.tags.clone());
        let mut directory = self.ordered(tags.len() as u64, if word == 8 { 8 } else { 2 });
        for (tag, value) in tags {
            let (kind, count, mut data): (_, _, Vec<u8>) = match value {
                Value::Integers(all) => (
                    4,
                    all.len(),
                    all.iter()
                        .flat_map(|&one| self.ordered(one.into(), 4))
                        .collect(),
                ),
                Value::Floats(all) => (
                    12,
                    all.len(),
                    all.iter()
                        .flat_map(|one| self.ordered(one.to_bits(), 8))
                        .collect(),
                ),
                Value::Text(text) => (2, text.len() + 1, text.bytes().chain([0]).collect()),
            };
            if data.len() > word {
                let offset = self.ordered(file.len() as u64, word);
                file.extend(std::mem::replace(&mut data, offset));
            }
            data.resize(word, 0);
            directory.extend(
                [
                    self.ordered(tag.into(), 2),
                    self.ordered(kind, 2),
                    self.ordered(count as u64, word),
                    data,
                ]
                .concat(),
            );
        }
        let offset = file.len() as u64;
        file.extend([directory, self.ordered(next, word)].concat());
        offset
    }

    fn packed(&self, left: usize, top: usize, rows: usize) -> Vec<u8> {
        let row = |row| {
            (left..left + self.chunk[0])
                .map(|column| (self.value)(column, row))
                .collect::<Vec<_>>()
        };
        let plain: Vec<u8> = (top..top + rows)
            .flat_map(|index| self.encoded(&row(index)))
            .collect();
        match self.compression {
            5 => weezl::encode::Encoder::with_tiff_size_switch(weezl::BitOrder::Msb, 8)
                .encode(&plain)
                .unwrap(),
            8 => {
                let mut encoder =
                    flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
                encoder.write_all(&plain).unwrap();
                encoder.finish().unwrap()
            }
            32773 => {
                let run = |run: &[u8]| match run {
                    [first, _, ..] if run.iter().all(|byte| byte == first) => {
                        vec![(257 - run.len()) as u8, *first]
                    }
                    _ => [&[run.len() as u8 - 1], run].concat(),
                };
                plain.chunks(16).flat_map(run).collect()
            }
            34887 => {
                let values: Vec<f32> = (top..top + rows)
                    .flat_map(row)
                    .map(|value| value as f32)
                    .collect();
                let mut mask = lerc::bitmask::BitMask::new(values.len());
                (0..values.len())
                    .filter(|&cell| !values[cell].is_nan())
                    .for_each(|cell| mask.set_valid(cell));
                lerc::encode_slice_masked(
                    self.chunk[0] as u32,
                    rows as u32,
                    &values,
                    &mask,
                    lerc::Precision::Lossless,
                )
                .unwrap()
            }
            50000 => zstd::encode_all(&plain[..], 1).unwrap(),
            _ => plain,
        }
    }

    fn encoded(&self, row: &[f64]) -> Vec<u8> {
        let bits = |&value: &f64| match self.sample {
            (3, 32) => u64::from((value as f32).to_bits()),
            (3, _) => value.to_bits(),
            _ => value as i64 as u64,
        };
        let (samples, size): (Vec<u64>, _) = (row.iter().map(bits).collect(), self.sample.1 / 8);
        let differences = |all: &[u64]| {
            all.iter()
                .zip([0].iter().chain(all))
                .map(|(a, b)| a.wrapping_sub(*b))
                .collect()
        };
        let (samples, size) = match self.predictor {
            2 => (differences(&samples), size),
            3 => {
                let planes = (0..size)
                    .rev()
                    .flat_map(|byte| samples.iter().map(move |sample| sample >> (8 * byte)));
                (differences(&planes.collect::<Vec<_>>()), 1)
            }
            _ if !self.sample.1.is_multiple_of(8) => {
                let stream: Vec<_> = samples
                    .iter()
                    .flat_map(|one| (0..self.sample.1).rev().map(move |bit| one >> bit & 1))
                    .collect();
                (
                    stream
                        .chunks(8)
                        .map(|bits| bits.iter().zip(0..).map(|(bit, at)| bit << (7 - at)).sum())
                        .collect(),
                    1,
                )
            }
            _ => (samples, size),
        };
        samples
            .iter()
            .flat_map(|&sample| self.ordered(sample, size))
            .collect()
    }

    fn ordered(&self, number: u64, size: usize) -> Vec<u8> {
        if self.is_big_endian {
            number.to_be_bytes()[8 - size..].to_vec()
        } else {
            number.to_le_bytes()[..size].to_vec()
        }
    }
}
