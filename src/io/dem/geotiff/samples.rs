//! From one decompressed row to numbers.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Number {
    Unsigned,
    Signed,
    Float,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Predictor {
    None,
    /// Each sample is its difference from the one before.
    Samples,
    /// The row is sorted by byte, the highest first, and each byte is a difference.
    Bytes,
}

/// How the samples of a row are written.
#[derive(Debug, Clone, Copy)]
pub(super) struct Samples {
    pub number: Number,
    pub bits: usize,
    /// The samples from one cell to the next.
    pub stride: usize,
    pub is_big_endian: bool,
    pub predictor: Predictor,
}

impl Samples {
    pub fn is_supported(&self) -> bool {
        match (self.number, self.bits) {
            (_, 16 | 32 | 64) | (Number::Unsigned | Number::Signed, 8) => true,
            // Writers disagree on the byte order of 24 bits.
            (Number::Unsigned, 1..32) => self.bits != 24 && self.predictor == Predictor::None,
            _ => false,
        }
    }

    /// Rewrites a row as plain little-endian samples.
    pub fn restore(&self, row: &mut [u8], scratch: &mut Vec<u8>) {
        match self.bits {
            8 => self.restore_as::<1>(row, scratch),
            16 => self.restore_as::<2>(row, scratch),
            32 => self.restore_as::<4>(row, scratch),
            64 => self.restore_as::<8>(row, scratch),
            _ => {}
        }
    }

    fn restore_as<const N: usize>(&self, row: &mut [u8], scratch: &mut Vec<u8>) {
        if self.predictor == Predictor::Bytes {
            accumulate::<1>(row.as_chunks_mut().0, self.stride);
            scratch.clear();
            scratch.extend_from_slice(row);
            let samples = row.as_chunks_mut::<N>().0;
            let len = samples.len();
            let planes: [&[u8]; N] =
                std::array::from_fn(|byte| &scratch[(N - 1 - byte) * len..][..len]);
            for (index, sample) in samples.iter_mut().enumerate() {
                *sample = std::array::from_fn(|byte| planes[byte][index]);
            }
            return;
        }
        let samples = row.as_chunks_mut::<N>().0;
        if self.is_big_endian {
            samples.iter_mut().for_each(|sample| sample.reverse());
        }
        if self.predictor == Predictor::Samples {
            accumulate(samples, self.stride);
        }
    }

    /// Fills `out` from a restored row, starting at the sample `first`.
    pub fn convert(&self, row: &[u8], first: usize, out: &mut [f32]) {
        match (self.number, self.bits) {
            (Number::Unsigned, 8) => {
                self.each(row, first, out, |bytes| u8::from_le_bytes(bytes).into())
            }
            (Number::Unsigned, 16) => {
                self.each(row, first, out, |bytes| u16::from_le_bytes(bytes).into())
            }
            (Number::Unsigned, 32) => {
                self.each(row, first, out, |bytes| u32::from_le_bytes(bytes) as f32)
            }
            (Number::Unsigned, 64) => {
                self.each(row, first, out, |bytes| u64::from_le_bytes(bytes) as f32)
            }
            (Number::Unsigned, _) => self.unpack(row, first, out),
            (Number::Signed, 8) => {
                self.each(row, first, out, |bytes| i8::from_le_bytes(bytes).into())
            }
            (Number::Signed, 16) => {
                self.each(row, first, out, |bytes| i16::from_le_bytes(bytes).into())
            }
            (Number::Signed, 32) => {
                self.each(row, first, out, |bytes| i32::from_le_bytes(bytes) as f32)
            }
            (Number::Signed, _) => {
                self.each(row, first, out, |bytes| i64::from_le_bytes(bytes) as f32)
            }
            (Number::Float, 16) => self.each(row, first, out, |bytes| {
                half_float(u16::from_le_bytes(bytes))
            }),
            (Number::Float, 32) => self.each(row, first, out, f32::from_le_bytes),
            (Number::Float, _) => {
                self.each(row, first, out, |bytes| f64::from_le_bytes(bytes) as f32)
            }
        }
    }

    fn each<const N: usize>(
        &self,
        row: &[u8],
        first: usize,
        out: &mut [f32],
        value: impl Fn([u8; N]) -> f32,
    ) {
        let samples = &row.as_chunks::<N>().0[first..];
        // Apart, so that the usual case compiles to SIMD.
        if self.stride == 1 {
            out.iter_mut()
                .zip(samples)
                .for_each(|(out, &bytes)| *out = value(bytes));
        } else {
            out.iter_mut()
                .zip(samples.iter().step_by(self.stride))
                .for_each(|(out, &bytes)| *out = value(bytes));
        }
    }

    /// Samples that are not whole bytes are packed from the highest bit, in either byte order.
    fn unpack(&self, row: &[u8], first: usize, out: &mut [f32]) {
        for (cell, out) in out.iter_mut().enumerate() {
            let start = (first + cell * self.stride) * self.bits;
            let end = start + self.bits;
            let word = row[start / 8..end.div_ceil(8)]
                .iter()
                .fold(0, |word, &byte| word << 8 | u64::from(byte));
            *out = (word >> (end.next_multiple_of(8) - end) & ((1 << self.bits) - 1)) as f32;
        }
    }
}

/// Turns little-endian differences into their running sum, band by band.
fn accumulate<const N: usize>(samples: &mut [[u8; N]], stride: usize) {
    let add = |sum: u64, sample: &mut [u8; N]| {
        let mut wide = [0; 8];
        wide[..N].copy_from_slice(sample);
        let sum = sum.wrapping_add(u64::from_le_bytes(wide));
        sample.copy_from_slice(&sum.to_le_bytes()[..N]);
        sum
    };
    if stride == 1 {
        samples.iter_mut().fold(0, add);
    } else {
        for band in 0..stride {
            samples.iter_mut().skip(band).step_by(stride).fold(0, add);
        }
    }
}

fn half_float(bits: u16) -> f32 {
    if bits & 0x7c00 == 0x7c00 {
        return f32::NAN;
    }
    // Moved into a float's fields, it lacks only the difference of the exponents' biases.
    f32::from_bits(u32::from(bits & 0x8000) << 16 | u32::from(bits & 0x7fff) << 13)
        * (1_u128 << 112) as f32
}
