//! Text files as editors and spreadsheets save them.

use std::path::Path;

use crate::{Error, Result};

/// The most that is read as text: far above any route, vehicle or scenario.
pub(crate) const LARGEST_BYTES: u64 = 1 << 30;

/// Reads a whole text file. See [`decode`].
pub(crate) fn read_text(path: &Path) -> Result<String> {
    read_bytes(path).map(|bytes| decode(&bytes))
}

/// Reads a whole file that is no larger than text would be.
pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    if path.metadata().is_ok_and(|file| file.len() > LARGEST_BYTES) {
        return Err(Error::file(
            path,
            "is over 1 GiB, too large for this kind of file. Check the path",
        ));
    }
    std::fs::read(path).map_err(|cause| Error::unreadable(path, &cause))
}

/// UTF-8, UTF-16 with a byte order mark, or else Latin-1. Drops the mark and a DOS end mark, and ends lines with `\n`.
pub(crate) fn decode(bytes: &[u8]) -> String {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(
            &rest
                .as_chunks()
                .0
                .iter()
                .map(|&pair| unit(pair))
                .collect::<Vec<_>>(),
        )
    };
    let text = match bytes {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        _ => std::str::from_utf8(bytes).map_or_else(
            |_| bytes.iter().copied().map(char::from).collect(),
            str::to_owned,
        ),
    };
    text.trim_start_matches('\u{feff}')
        .trim_end_matches('\u{1a}')
        .replace("\r\n", "\n")
        .replace('\r', "\n")
}

/// The line, from 1, that holds a byte of the text.
pub(crate) fn line_of(text: &str, offset: usize) -> usize {
    1 + text
        .bytes()
        .take(offset)
        .filter(|&byte| byte == b'\n')
        .count()
}
