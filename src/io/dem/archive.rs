//! A DEM inside a `.zip` or `.gz` file, inflated into memory.

use std::io::Read;
use std::path::Path;

use flate2::bufread::MultiGzDecoder;

use super::bytes::{Bytes, START_BYTES};
use super::names;
use super::sidecar::{MOST_SIDECAR_BYTES, Sidecars};
use crate::io::archive::Archive;
use crate::{Error, Result};

const MOST_INFLATED_BYTES: u64 = 1 << 30;
const SIDECARS: [&str; 9] = [
    "hdr", "prj", "tfw", "tifw", "pgw", "pngw", "blw", "wld", "xml",
];
const MOST_SIDECARS: usize = 32;

/// What an archive holds, or `None` if that is no DEM. Any other file is returned as it is.
pub(super) fn unpacked(bytes: Bytes) -> Result<Option<Bytes>> {
    match *bytes.start()? {
        [0x1F, 0x8B, ..] => gzip(&bytes).map(Some),
        [b'P', b'K', 3, 4, ..] => zip(&bytes),
        _ => Ok(Some(bytes)),
    }
}

fn gzip(bytes: &Bytes) -> Result<Bytes> {
    let inner = if bytes.extension() == "gz" {
        bytes.path().with_extension("")
    } else {
        bytes.path().to_owned()
    };
    let trailer = bytes
        .at(bytes.len().saturating_sub(4), 4)
        .map_err(|_| bytes.damaged("it ends in its header"))?;
    let stated_len = trailer
        .iter()
        .rev()
        .fold(0, |len, &byte| len << 8 | u64::from(byte));
    inflate(
        bytes,
        MultiGzDecoder::new(bytes.reader()),
        stated_len,
        Sidecars::beside(&inner),
    )
}

fn zip(bytes: &Bytes) -> Result<Option<Bytes>> {
    let mut archive = Archive::open(bytes.reader()).map_err(|cause| bytes.damaged(cause))?;
    let (mut rasters, mut packed, mut has_mask) = (Vec::new(), Vec::new(), false);
    for member in archive.members().to_vec() {
        let name = member.file_name();
        let extension = names::extension(Path::new(&name));
        has_mask |= extension == "msk";
        if names::is_raster_extension(&extension) {
            rasters.push((member, name));
        } else if SIDECARS.contains(&extension.as_str()) && packed.len() < MOST_SIDECARS {
            let mut content = Vec::new();
            let (entry, _) = archive
                .reader(&member)
                .map_err(|cause| bytes.damaged(cause))?;
            entry
                .take(MOST_SIDECAR_BYTES)
                .read_to_end(&mut content)
                .map_err(|cause| bytes.damaged(cause))?;
            packed.push((name, content));
        }
    }
    if rasters.iter().any(|(_, name)| !name.ends_with(".png")) {
        // A picture beside a DEM is its preview.
        rasters.retain(|(_, name)| !name.ends_with(".png"));
    }
    match &rasters[..] {
        [] => Ok(None),
        [(member, name)] if !has_mask => {
            let (entry, stated_len) = archive
                .reader(member)
                .map_err(|cause| bytes.damaged(cause))?;
            let inner = bytes.path().with_file_name(name);
            inflate(bytes, entry, stated_len, Sidecars::packed(&inner, packed)).map(Some)
        }
        _ => Err(Error::file(
            bytes.path(),
            "holds several rasters. Unpack it, and give one of them or their folder",
        )),
    }
}

fn inflate(bytes: &Bytes, reader: impl Read, stated_len: u64, sidecars: Sidecars) -> Result<Bytes> {
    // The name and length of an SRTM tile are all its header.
    let is_start_enough = bytes.is_for_header() && names::extension(sidecars.raster()) == "hgt";
    let most_bytes = if is_start_enough {
        START_BYTES
    } else {
        MOST_INFLATED_BYTES + 1
    };
    let mut content = Vec::new();
    reader
        .take(most_bytes)
        .read_to_end(&mut content)
        .map_err(|cause| bytes.damaged(cause))?;
    let len = if is_start_enough {
        stated_len
    } else {
        content.len() as u64
    };
    if content.len() as u64 > MOST_INFLATED_BYTES {
        return Err(Error::file(
            bytes.path(),
            "holds over 1 GiB. Unpack it first",
        ));
    }
    Ok(bytes.inflated(content, len, sidecars))
}
