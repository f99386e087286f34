//! The `QGC WPL` format of Mission Planner and MAVProxy: a header, and a row of 12 numbers for each item of a
//! mission or a fence.

use crate::io::number;
use crate::message::{Message, message};
use crate::terrain::LatLon;

pub(crate) const HEADER: &str = "QGC WPL 110";

pub(crate) struct Row {
    pub line: usize,
    pub index: u32,
    pub frame: u16,
    pub command: u16,
    pub params: [f64; 4],
    pub at: LatLon,
    pub altitude_m: f64,
    pub continues: bool,
}

pub(crate) fn rows(text: &str) -> Result<Vec<Row>, Message> {
    let mut lines = lines(text);
    if let Some((_, header)) = lines.next().filter(|(_, header)| *header != HEADER) {
        return Err(message!(
            "starts with '{header:.30}', and only {HEADER} is read. Save it in that form"
        ));
    }
    let row = |(line, text)| {
        row(line, text).ok_or_else(|| {
            message!(
                "line {line}, '{text:.80}', is not a mission item. Give 12 numbers: index, current, frame, \
                 command, four parameters, latitude, longitude, altitude and autocontinue"
            )
        })
    };
    lines.map(row).collect()
}

fn row(line: usize, text: &str) -> Option<Row> {
    let [
        index,
        _,
        frame,
        command,
        a,
        b,
        c,
        d,
        lat,
        lon,
        altitude_m,
        continues,
    ] = numbers(text)?;
    let whole = |number: f64| Some(number as u32).filter(|&whole| f64::from(whole) == number);
    Some(Row {
        line,
        index: whole(index)?,
        frame: whole(frame)?.try_into().ok()?,
        command: whole(command)?.try_into().ok()?,
        params: [a, b, c, d],
        at: LatLon::new(lat, lon),
        altitude_m,
        continues: continues != 0.0,
    })
}

/// Each line that is not empty or a comment, with its number.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = (1..).zip(text.lines().map(|line| line.trim().trim_end_matches(',')));
    lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
}

/// Numbers parted by spaces, with the decimal commas that older stations wrote, or else parted by commas.
pub(super) fn numbers<const COUNT: usize>(line: &str) -> Option<[f64; COUNT]> {
    let has_spaces = line.contains(char::is_whitespace);
    let words = line.split(|letter: char| letter.is_whitespace() || letter == ',' && !has_spaces);
    let numbers = words
        .filter(|word| !word.is_empty())
        .map(|word| number::plain(word.trim_end_matches(',')));
    numbers.collect::<Option<Vec<_>>>()?.try_into().ok()
}
