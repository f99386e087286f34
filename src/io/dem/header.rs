//! ESRI's `keyword value` lines, which head an ASCII grid or fill a `.hdr` file.

use std::path::{Path, PathBuf};

use super::grid::{Grid, Stated};
use crate::io::number;
use crate::io::text::quoted;
use crate::{Error, Result};

pub(super) struct Header {
    path: PathBuf,
    /// In lower case.
    entries: Vec<(String, String)>,
}

/// Spreadsheets turn the spaces between words into any of these.
pub(super) fn is_gap(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, ';' | '"' | '|')
}

/// A line's keyword and the rest of it.
pub(super) fn entry(line: &str) -> (&str, &str) {
    let line = line.trim_matches(is_gap);
    let (key, value) = line
        .split_once(|letter| is_gap(letter) || matches!(letter, ',' | '=' | ':'))
        .unwrap_or((line, ""));
    let value = value.trim_start_matches(|letter| is_gap(letter) || letter == '=');
    (
        key,
        value
            .split(is_gap)
            .next()
            .unwrap_or_default()
            .trim_end_matches(','),
    )
}

impl Header {
    pub fn new<'a>(path: &Path, lines: impl Iterator<Item = &'a str>) -> Self {
        let entries = lines
            .map(entry)
            .map(|(key, value)| (key.to_lowercase(), value.to_lowercase()))
            .collect();
        Self {
            path: path.to_owned(),
            entries,
        }
    }

    pub fn word(&self, keys: &[&str]) -> Option<&str> {
        self.entries
            .iter()
            .find(|(key, _)| keys.contains(&key.as_str()))
            .map(|(_, value)| value.as_str())
    }

    pub fn error(&self, problem: impl std::fmt::Display) -> Error {
        Error::file(
            &self.path,
            format!("{problem}. Mend the header, or export the grid again"),
        )
    }

    pub fn number(&self, keys: &[&str]) -> Result<Option<f64>> {
        let wrong = |word| self.error(format!("its {} is {}, not a number", keys[0], quoted(word)));
        self.word(keys)
            .map(|word| number::plain(word).ok_or_else(|| wrong(word)))
            .transpose()
    }

    pub fn count(&self, keys: &[&str]) -> Result<Option<u32>> {
        match self.number(keys)? {
            Some(value) if f64::from(value as u32) != value => Err(self.error(format!(
                "its {} is {value:e}, not a count that can be used",
                keys[0]
            ))),
            value => Ok(value.map(|value| value as u32)),
        }
    }

    pub fn size(&self) -> Result<(usize, usize)> {
        let side = |keys: &[&str]| {
            self.count(keys)?
                .ok_or_else(|| self.error(format!("it has no {} line", keys[0])))
        };
        let (width, height) = (
            side(&["ncols", "cols"])? as usize,
            side(&["nrows", "rows"])? as usize,
        );
        Grid::check_size(&self.path, width, height).map(|()| (width, height))
    }

    pub fn nodata(&self) -> Result<Option<f64>> {
        self.number(&[
            "nodata_value",
            "nodata",
            "nodatavalue",
            "no_data",
            "no_data_value",
        ])
    }

    pub fn transform(&self, height: usize) -> Stated<[f64; 6]> {
        self.placement(height)
            .transpose()
            .map_or(Stated::Absent, Stated::from)
    }

    fn placement(&self, height: usize) -> Result<Option<[f64; 6]>> {
        let cell = self.number(&["cellsize"])?;
        let (dx, dy) = match (
            self.number(&["dx", "xdim"])?.or(cell),
            self.number(&["dy", "ydim"])?.or(cell),
        ) {
            (None, None) => return Ok(None),
            (Some(dx), Some(dy)) if dx > 0.0 && dy > 0.0 => (dx, dy),
            _ => return Err(self.error("its cellsize, or both dx and dy, must be above 0")),
        };
        let edge = |choices: [(&[&str], f64); 3]| {
            for (keys, shift) in choices {
                if let Some(value) = self.number(keys)? {
                    return Ok(value + shift);
                }
            }
            Err(self.error(format!("it has no {} line", choices[0].0[0])))
        };
        let tall = height as f64 * dy;
        let x = edge([
            (&["xllcorner"], 0.0),
            (&["xllcenter", "xllcentre"], -dx / 2.0),
            (&["ulxmap"], -dx / 2.0),
        ])?;
        let y = edge([
            (&["yllcorner"], tall),
            (&["yllcenter", "yllcentre"], tall - dy / 2.0),
            (&["ulymap"], dy / 2.0),
        ])?;
        Ok(Some([x, dx, 0.0, y, 0.0, -dy]))
    }
}
