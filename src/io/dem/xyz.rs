//! Gridded XYZ: a line for each cell's centre, in any order.

use std::path::Path;

use super::bytes::Bytes;
use super::grid::{Grid, Purpose, Stated, centre_to_corner};
use crate::io::number::{self, Numbers};
use crate::io::text::decode;
use crate::io::text::quoted;
use crate::terrain::Stored;
use crate::{Error, Result};

/// How far a point may lie from its cell's centre, as coordinates are rounded.
const OFF_CENTRE_CELLS: f64 = 0.1;
/// Points that fill less of their grid than one cell in so many are scattered.
const MOST_CELLS_PER_POINT: usize = 64;
const NAMES: [&[&str]; 3] = [
    &[
        "x",
        "lon",
        "long",
        "lng",
        "longitude",
        "e",
        "east",
        "easting",
    ],
    &["y", "lat", "latitude", "n", "north", "northing"],
    &[
        "z",
        "h",
        "height",
        "ele",
        "elev",
        "elevation",
        "alt",
        "altitude",
        "value",
    ],
];

fn fields(line: &str) -> Vec<&str> {
    let bare = |field| {
        str::trim_matches(field, |letter: char| {
            letter.is_whitespace() || letter == '"'
        })
    };
    if let Some(separator) = [';', '|']
        .into_iter()
        .find(|&separator| line.contains(separator))
    {
        return line.split(separator).map(bare).collect();
    }
    let is_spaced =
        line.split_whitespace().count() >= 3 && !line.contains(", ") && !line.contains(" ,");
    if line.contains(',') && !is_spaced {
        let mut is_quoted = false;
        let parts = line.split(|letter| {
            is_quoted ^= letter == '"';
            letter == ',' && !is_quoted
        });
        return parts.map(bare).collect();
    }
    line.split_whitespace().map(bare).collect()
}

/// A spreadsheet's errors, such as `#REF!` and `#N/A`, are not comments.
fn is_comment(field: &str) -> bool {
    field.starts_with('#') && !field.ends_with(['!', '?']) && field != "#N/A"
}

fn is_point(line: &str) -> bool {
    fields(line).into_iter().filter_map(number::plain).count() >= 3
        && line.chars().filter(|c| c.is_alphabetic()).count() * 2 < line.len()
}

pub(super) fn is_xyz(start: &[u8]) -> bool {
    let text = decode(start);
    text.lines().filter(|line| is_point(line)).count() >= 3
        || text.lines().next().and_then(named_columns).is_some()
}

/// The columns of x, y and z, if this line names them.
fn named_columns(line: &str) -> Option<[usize; 3]> {
    let line = line.to_lowercase();
    let line = line.trim_start_matches(['#', '/']);
    let separator = [';', '|', '\t', ',']
        .into_iter()
        .find(|&separator| line.contains(separator))
        .unwrap_or(' ');
    let names = line
        .split(separator)
        .map(str::trim)
        .filter(|name| !name.is_empty() && !name.starts_with(['(', '[']));
    let names: Vec<_> = names
        .map(|name| {
            name.split(|c: char| !c.is_alphabetic())
                .find(|word| !word.is_empty())
        })
        .collect();
    let [x, y, z] = NAMES.map(|known| {
        names
            .iter()
            .position(|name| name.is_some_and(|name| known.contains(&name)))
    });
    let (x, y) = (x?, y?);
    Some([
        x,
        y,
        z.or_else(|| (0..3).find(|column| ![x, y].contains(column)))?,
    ])
}

fn points(path: &Path, text: &str) -> Result<Vec<([f64; 3], usize)>> {
    let (mut points, mut columns, mut numbers) = (Vec::new(), None, Numbers::default());
    for (line, content) in (1..).zip(text.lines()) {
        let mut fields = fields(content);
        fields.drain(..fields.iter().take_while(|field| field.is_empty()).count());
        // A damaged first point must not pass for a title.
        let numeric = || {
            fields
                .iter()
                .filter(|word| number::plain(word).is_some())
                .count()
        };
        let is_title = points.is_empty()
            && !is_point(content)
            && match columns {
                Some(_) => !content.contains(char::is_numeric),
                None => {
                    numeric() < 2
                        || numeric() * 2 < fields.iter().filter(|word| !word.is_empty()).count()
                }
            };
        if is_title || fields.first().is_none_or(|first| is_comment(first)) {
            columns = columns.or_else(|| named_columns(content));
            continue;
        }
        let wrong = |problem: String| {
            Error::file(
                path,
                format!("line {line}: {problem}. Write X Y Z as plain numbers"),
            )
        };
        if columns.is_none() && fields.iter().skip(3).any(|field| !field.is_empty()) {
            let fix = "Name the columns in a first line, as x y z, and do not use commas both between and in numbers";
            return Err(Error::file(
                path,
                format!("line {line} has {} fields, not 3. {fix}", fields.len()),
            ));
        }
        let mut point = [f64::NAN; 3];
        for (axis, column) in columns.unwrap_or([0, 1, 2]).into_iter().enumerate() {
            let word = *fields
                .get(column)
                .ok_or_else(|| wrong(format!("{} has too few fields", quoted(content))))?;
            if axis < 2
                || !["", "na", "n/a", "null"]
                    .iter()
                    .any(|void| word.eq_ignore_ascii_case(void))
            {
                let value = numbers
                    .read(word, line)
                    .filter(|value| axis == 2 || value.is_finite());
                point[axis] =
                    value.ok_or_else(|| wrong(format!("{} is not a number", quoted(word))))?;
            }
        }
        points.push((point, line));
    }
    numbers
        .finish()
        .map_err(|problem| Error::file(path, problem))
        .map(|()| points)
}

/// Evenly spaced coordinates, some of which may be unused.
struct Axis {
    least: f64,
    step: f64,
    cells: usize,
}

impl Axis {
    fn through(mut values: Vec<f64>) -> Option<Self> {
        values.sort_unstable_by(f64::total_cmp);
        values.dedup();
        let gaps = || values.windows(2).map(|pair| pair[1] - pair[0]);
        let least_gap = gaps().reduce(f64::min)?;
        // Counted gap by gap, so that rounded coordinates do not add up to a cell.
        let steps: f64 = gaps().map(|gap| (gap / least_gap).round()).sum();
        Some(Self {
            least: values[0],
            step: (values.last()? - values[0]) / steps,
            cells: (steps + 1.0) as usize,
        })
    }

    fn cell(&self, value: f64) -> Option<usize> {
        let cells = (value - self.least) / self.step;
        ((cells - cells.round()).abs() <= OFF_CENTRE_CELLS)
            .then_some(cells.round() as usize)
            .filter(|&cell| cell < self.cells)
    }
}

pub(super) fn read(bytes: Bytes, _: Purpose) -> Result<Grid> {
    let path = bytes.path();
    let points = points(path, &bytes.text()?)?;
    let scattered = |what: &str| {
        Error::file(
            path,
            format!("{what} on a regular grid. Grid the points first, as with gdal_grid"),
        )
    };
    let [Some(x), Some(y)] =
        [0, 1].map(|axis| Axis::through(points.iter().map(|(point, _)| point[axis]).collect()))
    else {
        return Err(scattered("it needs at least 2 x 2 points"));
    };
    let (width, height) = (x.cells, y.cells);
    if width.saturating_mul(height) / MOST_CELLS_PER_POINT > points.len() {
        return Err(scattered("its points are not"));
    }
    Grid::check_size(path, width, height)?;
    let mut values = vec![f32::NAN; width * height];
    for ([east, north, value], line) in points {
        let (column, row) = x
            .cell(east)
            .zip(y.cell(north))
            .ok_or_else(|| scattered(&format!("line {line} is not")))?;
        let cell = &mut values[(height - 1 - row) * width + column];
        if !cell.is_nan() && *cell != value as f32 {
            return Err(Error::file(
                path,
                format!("line {line} gives {east}, {north} a second height. Keep one"),
            ));
        }
        *cell = value as f32;
    }
    let transform = centre_to_corner([
        x.least,
        x.step,
        0.0,
        y.least + (height - 1) as f64 * y.step,
        0.0,
        -y.step,
    ]);
    Ok(Grid {
        transform: Stated::Known(transform),
        ..Grid::new(path, width, height, Stored { width, values })
    })
}
