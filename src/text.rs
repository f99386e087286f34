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
    crate::output::refuse_as_output(path)?;
    if path.metadata().is_ok_and(|file| file.len() > LARGEST_BYTES) {
        return Err(Error::file(
            path,
            "is over 1 GiB, too large for this kind of file. Check the path",
        ));
    }
    std::fs::read(path).map_err(|cause| Error::unreadable(path, &cause))
}

/// UTF-8, or UTF-16 with a byte order mark. Any other byte becomes U+FFFD.
/// Drops a DOS end mark, and ends lines with `\n`.
pub(crate) fn decode(bytes: &[u8]) -> String {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    text.trim_end_matches('\u{1a}')
        .replace("\r\n", "\n")
        .replace('\r', "\n")
}

/// The start of a word, to quote in a message.
pub(crate) fn quoted(word: &str) -> String {
    format!("{:?}", word.chars().take(40).collect::<String>())
}

/// The line, from 1, that holds a byte of the text.
pub(crate) fn line_of(text: &str, offset: usize) -> usize {
    1 + text
        .bytes()
        .take(offset)
        .filter(|&byte| byte == b'\n')
        .count()
}

#[cfg(test)]
mod tests {
    use super::decode;

    #[test]
    fn a_byte_order_mark_picks_the_encoding() {
        for bytes in [
            &b"\xEF\xBB\xBF\xC3\xA9\r\n"[..],
            b"\xFF\xFE\xE9\0\r\0",
            b"\xFE\xFF\0\xE9\0\n",
        ] {
            assert_eq!(decode(bytes), "é\n");
        }
    }

    #[test]
    fn a_byte_that_is_not_utf_8_spoils_only_itself() {
        assert_eq!(decode(b"Z\xFCrich,47.4"), "Z\u{fffd}rich,47.4");
    }
}
