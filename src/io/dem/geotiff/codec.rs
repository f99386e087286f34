//! The compression of one strip or tile.

use std::error::Error;
use std::io::{self, Read};

use flate2::{Decompress, FlushDecompress, Status};
use lerc::SampleData;
use weezl::{BitOrder, LzwStatus};

pub(super) type Decoded<T> = Result<T, Box<dyn Error>>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Codec {
    None,
    Lzw,
    Deflate,
    PackBits,
    Zstd,
}

impl Codec {
    /// The most bytes that one stored byte can become.
    pub fn greatest_ratio(self) -> u64 {
        match self {
            Self::None => 1,
            Self::PackBits => 64,
            Self::Deflate => 1032,
            Self::Lzw => 4096,
            Self::Zstd => 1 << 16,
        }
    }

    /// Fills as much of `out` as it can, and says how much.
    pub fn expand(self, stored: &[u8], out: &mut [u8]) -> Decoded<usize> {
        Ok(match self {
            Self::None => { stored }.read(out)?,
            Self::Lzw => lzw(stored, out)?,
            Self::PackBits => pack_bits(stored, out),
            Self::Deflate => inflate(stored, out)?,
            // A last strip may be padded past the raster's end, so no more is read than is wanted.
            Self::Zstd => io::copy(
                &mut zstd_reader(stored)?.take(out.len() as u64),
                &mut &mut *out,
            )? as usize,
        })
    }
}

/// Reads on to the checksum at the stream's end even when `out` is full, since damage often makes a stream longer.
fn inflate(stored: &[u8], out: &mut [u8]) -> Decoded<usize> {
    let mut stream = Decompress::new(true);
    let mut status = stream.decompress(stored, out, FlushDecompress::None)?;
    let written = stream.total_out() as usize;
    while status == Status::Ok {
        let rest = &stored[stream.total_in() as usize..];
        status = stream.decompress(rest, &mut [0; 1 << 14], FlushDecompress::None)?;
    }
    if status != Status::StreamEnd {
        return Err("its compressed data has no end".into());
    }
    Ok(written)
}

#[cfg(feature = "zstd")]
fn zstd_reader(stored: &[u8]) -> Decoded<impl Read> {
    Ok(zstd::Decoder::with_buffer(stored)?)
}

/// It is slower, and needs no C compiler.
#[cfg(not(feature = "zstd"))]
fn zstd_reader(stored: &[u8]) -> Decoded<impl Read> {
    Ok(ruzstd::decoding::StreamingDecoder::new(stored)?)
}

fn lzw(mut stored: &[u8], out: &mut [u8]) -> Decoded<usize> {
    let configuration = weezl::decode::Configuration::with_tiff_size_switch(BitOrder::Msb, 8);
    let (mut decoder, mut written) = (configuration.with_yield_on_full_buffer(true).build(), 0);
    while written < out.len() {
        let step = decoder.decode_bytes(stored, &mut out[written..]);
        (stored, written) = (&stored[step.consumed_in..], written + step.consumed_out);
        if written < out.len() && !matches!(step.status?, LzwStatus::Ok) {
            break;
        }
    }
    Ok(written)
}

fn pack_bits(mut stored: &[u8], out: &mut [u8]) -> usize {
    let mut written = 0;
    while let [header, rest @ ..] = stored
        && !rest.is_empty()
        && written < out.len()
    {
        let (room, header) = (&mut out[written..], usize::from(*header));
        let (used, made) = match header {
            0..128 => {
                let len = (header + 1).min(rest.len()).min(room.len());
                room[..len].copy_from_slice(&rest[..len]);
                (len, len)
            }
            128 => (0, 0),
            _ => {
                let len = (257 - header).min(room.len());
                room[..len].fill(rest[0]);
                (1, len)
            }
        };
        (stored, written) = (&rest[used..], written + made);
    }
    written
}

/// One band of a LERC chunk of at most `rows` rows, with NaN where its mask says so. `outer` wraps the LERC data.
pub(super) fn lerc(
    stored: &[u8],
    outer: Codec,
    [width, rows, bands]: [usize; 3],
    band: usize,
) -> Decoded<Vec<f32>> {
    let most_bytes = (width * rows * bands) as u64 * 9 + 4096;
    let mut blob = Vec::new();
    match outer {
        Codec::Deflate => flate2::bufread::ZlibDecoder::new(stored)
            .take(most_bytes)
            .read_to_end(&mut blob)?,
        Codec::Zstd => zstd_reader(stored)?
            .take(most_bytes)
            .read_to_end(&mut blob)?,
        _ => { stored }.read_to_end(&mut blob)?,
    };
    let info = lerc::decode_info(&blob)?;
    if [
        info.width as usize,
        info.depth as usize,
        info.bands as usize,
    ] != [width, bands, 1]
        || info.height as usize > rows
    {
        return Err("its LERC data has another size".into());
    }
    let image = lerc::decode(&blob)?;
    macro_rules! band_of {
        ($($kind:ident),*) => {
            match &image.data {
                $(SampleData::$kind(data) => data.iter().skip(band).step_by(bands).map(|&v| f64::from(v) as f32).collect(),)*
            }
        };
    }
    let mut values: Vec<f32> = band_of!(I8, U8, I16, U16, I32, U32, F32, F64);
    if let Some(mask) = image.mask().filter(|mask| !mask.is_all_valid()) {
        for (_, value) in values
            .iter_mut()
            .enumerate()
            .take(mask.num_pixels())
            .filter(|(cell, _)| !mask.is_valid(*cell))
        {
            *value = f32::NAN;
        }
    }
    Ok(values)
}
