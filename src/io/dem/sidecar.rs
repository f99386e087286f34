//! The small files that describe a raster from beside it, or from the same archive.

use std::io::Read;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::io::text::decode;

pub(super) const MOST_SIDECAR_BYTES: u64 = 1 << 22;

#[derive(Clone)]
pub(super) struct Sidecars {
    /// Where the raster is, or would be once unpacked.
    raster: PathBuf,
    /// Names in lower case, and content.
    packed: Vec<(String, Vec<u8>)>,
    is_on_disk: bool,
}

impl Sidecars {
    pub fn beside(raster: &Path) -> Self {
        Self::packed(raster, Vec::new())
    }

    pub fn packed(raster: &Path, packed: Vec<(String, Vec<u8>)>) -> Self {
        Self {
            raster: raster.to_owned(),
            packed,
            is_on_disk: true,
        }
    }

    /// For bytes in memory, whose name is no path.
    pub fn none(name: &Path) -> Self {
        Self {
            is_on_disk: false,
            ..Self::beside(name)
        }
    }

    pub fn raster(&self) -> &Path {
        &self.raster
    }

    /// The path and text of the first that exists.
    pub fn text(&self, extensions: &[&str]) -> Result<Option<(PathBuf, String)>> {
        for path in extensions
            .iter()
            .map(|extension| self.raster.with_extension(extension))
        {
            if let Some((_, content)) = self.packed.iter().find(|(name, _)| path.ends_with(name)) {
                return Ok(Some((path, decode(content))));
            }
        }
        let Some(path) = self.on_disk(extensions).filter(|_| self.is_on_disk) else {
            return Ok(None);
        };
        let mut bytes = Vec::new();
        let read = std::fs::File::open(&path)
            .and_then(|file| file.take(MOST_SIDECAR_BYTES).read_to_end(&mut bytes));
        read.map_err(|cause| Error::unreadable(&path, cause))?;
        Ok(Some((path, decode(&bytes))))
    }

    pub fn on_disk(&self, extensions: &[&str]) -> Option<PathBuf> {
        let spellings = extensions
            .iter()
            .flat_map(|&own| [own.to_owned(), own.to_lowercase(), own.to_uppercase()]);
        let mut paths = spellings.map(|extension| self.raster.with_extension(extension));
        paths.find(|other| *other != self.raster && other.is_file())
    }
}
