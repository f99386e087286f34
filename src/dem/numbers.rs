//! Numbers in text grids, with a decimal point or a decimal comma.

use std::path::Path;

use crate::{Error, Result};

pub(super) fn number(word: &str) -> Option<f64> {
    word.parse()
        .ok()
        .or_else(|| word.replace(',', ".").replace('\u{2212}', "-").parse().ok())
}

/// The start of a word, to quote in a message.
pub(super) fn quoted(word: &str) -> String {
    format!("{:?}", word.chars().take(40).collect::<String>())
}

/// Reads a file's values, and watches that their commas and points can only be decimal marks.
#[derive(Default)]
pub(super) struct Numbers {
    point: Marks,
    comma: Marks,
}

#[derive(Default)]
struct Marks {
    is_decimal: bool,
    /// The first value such as `1,234`, and its line.
    doubtful: Option<(usize, String)>,
}

impl Numbers {
    pub fn read(&mut self, word: &str, line: usize) -> Option<f64> {
        let value = number(word)?;
        if let Some(at) = word.bytes().position(|byte| matches!(byte, b'.' | b',')) {
            let marks = if word.as_bytes()[at] == b'.' {
                &mut self.point
            } else {
                &mut self.comma
            };
            let whole = word[..at].trim_start_matches(['-', '+']);
            if word.len() - at != 4 || !(1..=3).contains(&whole.len()) || whole.starts_with('0') {
                marks.is_decimal = true;
            } else if marks.doubtful.is_none() {
                marks.doubtful = Some((line, word.to_owned()));
            }
        }
        Some(value)
    }

    pub fn finish(self, path: &Path) -> Result<()> {
        let comma = self.comma.doubtful.filter(|_| !self.comma.is_decimal);
        let point = self
            .point
            .doubtful
            .filter(|_| self.comma.is_decimal && !self.point.is_decimal);
        comma.or(point).map_or(Ok(()), |(line, word)| {
            let fix = "Save it with decimal points and no thousands separators";
            Err(Error::file(
                path,
                format!("line {line}: the mark in {word} may be for decimals or thousands. {fix}"),
            ))
        })
    }
}
