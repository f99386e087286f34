//! Typed reads of one TIFF directory, with errors that name the file.

use tiff::decoder::IfdDecoder;
use tiff::tags::Tag;

use crate::Result;
use crate::error::Error;
use crate::io::dem::bytes::Bytes;

pub(super) struct Tags<'a> {
    pub bytes: &'a Bytes,
    pub directory: IfdDecoder<'a>,
}

impl Tags<'_> {
    /// The number of values, which the file must be large enough to hold.
    fn count(&self, tag: Tag) -> Result<usize> {
        let count = self
            .directory
            .find_entry(tag)
            .map_or(0, |entry| entry.count());
        if count > self.bytes.len() {
            return Err(self
                .bytes
                .damaged(format!("its {tag:?} tag is longer than the file")));
        }
        Ok(count as usize)
    }

    /// Empty if the tag is absent, as are `floats` and `text`.
    pub fn integers(&mut self, tag: Tag) -> Result<Vec<u64>> {
        if self.count(tag)? == 0 {
            return Ok(Vec::new());
        }
        Ok(self
            .directory
            .find_tag_unsigned_vec(tag)
            .map_err(|cause| self.bytes.damaged(cause))?
            .unwrap_or_default())
    }

    pub fn integer_or(&mut self, tag: Tag, default: usize) -> Result<usize> {
        Ok(self
            .integers(tag)?
            .first()
            .map_or(default, |&value| value.min(u32::MAX.into()) as usize))
    }

    pub fn floats(&mut self, tag: Tag) -> Result<Vec<f64>> {
        if self.count(tag)? == 0 {
            return Ok(Vec::new());
        }
        self.directory
            .get_tag_f64_vec(tag)
            .map_err(|cause| self.bytes.damaged(cause))
    }

    /// As bytes, since real files hold Latin-1 and geo keys count in bytes.
    pub fn text(&mut self, tag: Tag) -> Result<Vec<u8>> {
        let mut text = vec![0; self.count(tag)?];
        if !text.is_empty() {
            self.directory
                .find_tag_bytes(tag, &mut text, 0)
                .map_err(|cause| self.bytes.damaged(cause))?;
        }
        Ok(text)
    }

    pub fn string(&mut self, tag: Tag) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.text(tag)?)
            .trim_end_matches('\0')
            .trim()
            .to_owned())
    }
}

pub(super) fn unsupported(bytes: &Bytes, what: impl std::fmt::Display) -> crate::Error {
    let fix = "Convert it, as with gdal_translate -ot Float32 -co TILED=YES -co COMPRESS=DEFLATE";
    crate::Error::file(
        bytes.path(),
        format!("uses {what}, which cannot be read. {fix}"),
    )
}

pub(super) fn unreadable(bytes: &Bytes, what: &str) -> Error {
    let fix = "Convert it, as with gdal_translate -of COG";
    let problem = format!("uses {what}, which cannot be read. {fix}");
    Error::file(bytes.path(), problem)
}
