//! Uncompressed rows of binary numbers, read as they are needed.

use super::bytes::Bytes;
use crate::{Result, Source, Window};

#[derive(Debug, Clone, Copy)]
pub(super) enum Sample {
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    F32,
    F64,
}

impl Sample {
    pub fn bytes(self) -> usize {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::F64 => 8,
        }
    }
}

pub(super) struct Raw {
    pub bytes: Bytes,
    pub sample: Sample,
    pub is_big_endian: bool,
    pub first_byte: u64,
    /// From one row to the next.
    pub row_bytes: u64,
    /// From one cell to the next: at least a sample.
    pub cell_bytes: usize,
}

impl Raw {
    fn convert<const N: usize>(&self, row: &[u8], out: &mut [f32], value: impl Fn([u8; N]) -> f32) {
        for (out, sample) in out.iter_mut().zip(
            row.chunks(self.cell_bytes)
                .filter_map(<[u8]>::first_chunk::<N>),
        ) {
            let mut sample = *sample;
            if self.is_big_endian {
                sample.reverse();
            }
            *out = value(sample);
        }
    }
}

impl Source for Raw {
    fn read(&self, window: Window, values: &mut [f32]) -> Result<()> {
        for (row, out) in (window.row as u64..).zip(values.chunks_exact_mut(window.width)) {
            let offset = self.first_byte
                + row * self.row_bytes
                + window.column as u64 * self.cell_bytes as u64;
            let row = self.bytes.at(
                offset,
                (window.width - 1) * self.cell_bytes + self.sample.bytes(),
            )?;
            match self.sample {
                Sample::U8 => self.convert(&row, out, |bytes| u8::from_le_bytes(bytes).into()),
                Sample::I8 => self.convert(&row, out, |bytes| i8::from_le_bytes(bytes).into()),
                Sample::U16 => self.convert(&row, out, |bytes| u16::from_le_bytes(bytes).into()),
                Sample::I16 => self.convert(&row, out, |bytes| i16::from_le_bytes(bytes).into()),
                Sample::U32 => self.convert(&row, out, |bytes| u32::from_le_bytes(bytes) as f32),
                Sample::I32 => self.convert(&row, out, |bytes| i32::from_le_bytes(bytes) as f32),
                Sample::F32 => self.convert(&row, out, f32::from_le_bytes),
                Sample::F64 => self.convert(&row, out, |bytes| f64::from_le_bytes(bytes) as f32),
            }
        }
        Ok(())
    }
}
