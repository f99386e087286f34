//! Text files as editors and spreadsheets save them.
//!
//! A byte that cannot be decoded becomes U+FFFD, a *spoilt* letter. That is harmless in a comment. A reader refuses
//! it wherever it would be compared, parsed or written out.

use std::path::Path;

use encoding_rs::Encoding;

use crate::message::{Message, message};
use crate::{Error, Result};

/// The most that is read as text: far above any route, vehicle or scenario.
pub(crate) const LARGEST_BYTES: u64 = 1 << 30;
pub(crate) const TOO_LARGE: &str = "is over 1 GiB, too large for this kind of file. Check the path";
const SPOILT: char = char::REPLACEMENT_CHARACTER;
const ENCODING_ADVICE: &str =
    "The mark \u{fffd} stands for a letter that could not be decoded. Save the file as UTF-8";

/// Reads a whole text file. See [`decode`].
pub(crate) fn read_text(path: &Path) -> Result<String> {
    read_bytes(path).map(|bytes| decode(&bytes))
}

/// Reads a whole file that is no larger than text would be.
pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    if path.metadata().is_ok_and(|file| file.len() > LARGEST_BYTES) {
        return Err(Error::file(path, TOO_LARGE));
    }
    std::fs::read(path).map_err(|cause| Error::unreadable(path, cause))
}

/// UTF-8, UTF-16 with a byte order mark, or the encoding that an XML file declares.
/// Drops a DOS end mark, and ends lines with `\n`.
pub(crate) fn decode(bytes: &[u8]) -> String {
    let (text, ..) = declared_encoding(bytes)
        .unwrap_or(encoding_rs::UTF_8)
        .decode(bytes);
    text.trim_end_matches('\u{1a}')
        .replace("\r\n", "\n")
        .replace('\r', "\n")
}

/// The encoding named in `<?xml version="1.0" encoding="ISO-8859-1"?>`.
fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let rest = bytes.trim_ascii_start().strip_prefix(b"<?xml")?;
    let declaration = str::from_utf8(rest.split(|&byte| byte == b'>').next()?).ok()?;
    let label = declaration
        .split_once("encoding")?
        .1
        .split(['"', '\''])
        .nth(1)?;
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    Encoding::for_label(label.as_bytes()).map(Encoding::output_encoding)
}

pub(crate) fn is_spoilt(text: &str) -> bool {
    text.contains(SPOILT)
}

/// Refuses a text that has a spoilt letter.
pub(crate) fn require_intact(text: &str) -> Result<(), Message> {
    /// How many letters are quoted on each side of it.
    const CONTEXT: usize = 30;
    let Some((before, after)) = text.split_once(SPOILT) else {
        return Ok(());
    };
    let start = before
        .char_indices()
        .nth_back(CONTEXT)
        .map_or(0, |(at, _)| at);
    let excerpt = format!("{}{SPOILT}{after:.CONTEXT$}", &before[start..]);
    let excerpt = excerpt
        .lines()
        .find(|line| is_spoilt(line))
        .unwrap_or_default();
    Err(message!("'{excerpt}' cannot be read. {ENCODING_ADVICE}"))
}

/// Refuses a text whose spoilt letters leave it unknown whether it is `wanted`.
pub(crate) fn require_comparable(text: &str, wanted: &str) -> Result<(), Message> {
    // No spoilt letter was an ASCII one, but it may have been a no-break space that would be trimmed.
    let trimmed = text.trim_matches(|letter: char| letter == SPOILT || letter.is_whitespace());
    if wanted.is_ascii() && !trimmed.eq_ignore_ascii_case(wanted) {
        return Ok(());
    }
    require_intact(text)
}

/// Refuses a TOML file that has a spoilt letter anywhere but in a comment.
pub(crate) fn require_intact_toml(text: &str) -> Result<(), Message> {
    if !is_spoilt(text) {
        return Ok(());
    }
    match text.parse::<toml::Table>() {
        Ok(table) => require_intact(&table.to_string()),
        Err(error) => {
            let line = line_of(text, error.span().map_or(0, |span| span.start));
            require_intact(text.lines().nth(line - 1).unwrap_or_default())
        }
    }
}

/// A problem with a file, and what to do about any spoilt letter that it quotes.
pub(crate) fn with_encoding_advice(problem: Message) -> Message {
    let words = problem.plain();
    if is_spoilt(&words) && !words.ends_with(ENCODING_ADVICE) {
        message!("{}. {ENCODING_ADVICE}", problem)
    } else {
        problem
    }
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

/// Yes or no, as people and spreadsheets write it.
pub(crate) fn truth(text: &str) -> Option<bool> {
    match &*text.trim().to_lowercase() {
        "true" | "yes" | "y" | "1" | "1.0" | "x" => Some(true),
        "false" | "no" | "n" | "0" | "0.0" => Some(false),
        _ => None,
    }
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
