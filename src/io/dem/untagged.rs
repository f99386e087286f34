//! Spots values that look like no data but are not marked so: in a sample at opening, and then in all that is read.

use super::grid::{Grid, Unread};
use super::options::DemOptions;
use crate::error::Result;
use crate::message::{Message, Notice, NoticeKind, Setting, message};
use crate::terrain::{LateWarning, Source, Window};

const USUAL_MARKS: [f32; 8] = [
    -9999.0, -32768.0, -32767.0, -99999.0, -999_999.0, -999.0, 32767.0, 65535.0,
];
/// No usual mark lies strictly between these.
const PLAIN_VALUES: [f32; 2] = [-999.0, 32767.0];
/// A sea bed passes through such a value, while a mark stands at least this far from any other.
const LEAST_MARK_GAP: f32 = 100.0;
const MOST_CELLS_READ_WHOLE: usize = 1 << 18;
/// A file whose blocks are larger cannot be sampled cheaply.
const MOST_BLOCK_CELLS: usize = 1 << 22;
const SAMPLE_SIDE: usize = 64;
/// The sea meets land lower than this; a collar cuts through it at any height.
const LEAST_COLLAR_STEP: f32 = 50.0;

/// The stored values that are known to mean no data.
#[derive(Clone, Copy)]
struct Tags([Option<f64>; 2]);

impl Tags {
    fn has(self, value: f32) -> bool {
        self.0.into_iter().flatten().any(|tag| tag as f32 == value)
    }

    fn unmarked_warning(self, values: &[f32]) -> Option<Message> {
        let is_odd = |value: f32| (value <= PLAIN_VALUES[0]) | (value >= PLAIN_VALUES[1]);
        // This pass has no branch, so that ordinary ground costs next to nothing.
        if !values.iter().fold(false, |any, &value| any | is_odd(value)) {
            return None;
        }
        let is_near =
            |mark: f32, value: f32| value != mark && (value - mark).abs() < LEAST_MARK_GAP;
        let stands_apart = |mark: f32| !values.iter().any(|&value| is_near(mark, value));
        let is_unmarked =
            |mark: &f32| !self.has(*mark) && values.contains(mark) && stands_apart(*mark);
        let mark = USUAL_MARKS.into_iter().find(is_unmarked)?;
        Some(message!(
            "it holds {mark}, which looks like no data but is read as a height. Give {} if it is",
            Setting::Nodata.at(mark)
        ))
    }
}

/// Warns of what a sample shows. If it shows no mark, the grid's source is watched for one from now on.
pub(super) fn inspect(
    grid: &mut Grid,
    options: &DemOptions,
    warnings: &mut Vec<Message>,
) -> LateWarning {
    let tags = Tags([grid.nodata, options.nodata]);
    let late = LateWarning::default();
    match sample(grid, tags) {
        Some(Doubt::Mark(warning)) => {
            warnings.push(warning);
            return late;
        }
        Some(Doubt::Collar) if !options.zeros_are_ground => warnings.push(
            message!("it has a collar of zeros, which is read as ground at sea level. Give {} if that is no data", Setting::Nodata.at(0))
                .to_owned(),
        ),
        Some(Doubt::Collar) | None => {}
    }
    grid.source = Box::new(Watched {
        stored: std::mem::replace(&mut grid.source, Box::new(Unread)),
        tags,
        file: grid.path.display().to_string(),
        late: late.clone(),
    });
    late
}

struct Watched {
    stored: Box<dyn Source>,
    tags: Tags,
    file: String,
    late: LateWarning,
}

impl Source for Watched {
    fn read(&self, window: Window, values: &mut [f32]) -> Result<()> {
        self.stored.read(window, values)?;
        if self.late.get().is_none()
            && let Some(warning) = self.tags.unmarked_warning(values)
        {
            self.late
                .get_or_init(|| Notice::warning(NoticeKind::Raster, warning).about(&self.file));
        }
        Ok(())
    }

    fn block(&self) -> (usize, usize) {
        self.stored.block()
    }
}

enum Doubt {
    Mark(Message),
    Collar,
}

/// Reads the middle and the corners. Damage is left for the first real read to report.
fn sample(grid: &Grid, tags: Tags) -> Option<Doubt> {
    let (block_width, block_height) = grid.source.block();
    if grid.is_remote || block_width.saturating_mul(block_height) > MOST_BLOCK_CELLS {
        return None;
    }
    let right = grid.width - 1;
    let bottom = grid.height - 1;
    let is_small = grid.width * grid.height <= MOST_CELLS_READ_WHOLE;
    let side = if is_small { usize::MAX } else { SAMPLE_SIDE };
    let width = grid.width.min(side);
    let height = grid.height.min(side);
    let mut zero_corners = Vec::new();
    let halves = [(1, 1), (0, 0), (2, 0), (0, 2), (2, 2)];
    for (across, down) in halves
        .into_iter()
        .take(if is_small { 1 } else { halves.len() })
    {
        let column = (grid.width - width) * across / 2;
        let row = (grid.height - height) * down / 2;
        let values = read(
            grid,
            Window {
                column,
                row,
                width,
                height,
            },
        )?;
        if let Some(warning) = tags.unmarked_warning(&values) {
            return Some(Doubt::Mark(warning));
        }
        let is_zero = |&(x, y): &(usize, usize)| {
            (column..column + width).contains(&x)
                && (row..row + height).contains(&y)
                && values[(y - row) * width + x - column] == 0.0
        };
        zero_corners.extend(
            [(0, 0), (right, 0), (0, bottom), (right, bottom)]
                .into_iter()
                .filter(is_zero),
        );
    }
    let is_step =
        |value: f32| value.abs() * grid.scale.abs() as f32 > LEAST_COLLAR_STEP && !tags.has(value);
    let has_collar = !tags.has(0.0)
        && zero_corners.len() >= 2
        && zero_corners
            .iter()
            .take(3)
            .all(|&corner| first_ground(grid, corner).is_some_and(is_step));
    has_collar.then_some(Doubt::Collar)
}

fn read(grid: &Grid, window: Window) -> Option<Vec<f32>> {
    let mut values = vec![f32::NAN; window.width * window.height];
    grid.source.read(window, &mut values).ok().map(|()| values)
}

/// The value where the zeros end, between a corner and the middle, by bisection.
fn first_ground(grid: &Grid, mut zero: (usize, usize)) -> Option<f32> {
    let value = |(column, row)| {
        Some(
            read(
                grid,
                Window {
                    column,
                    row,
                    width: 1,
                    height: 1,
                },
            )?[0],
        )
    };
    let mut ground = (grid.width / 2, grid.height / 2);
    loop {
        let middle = (zero.0.midpoint(ground.0), zero.1.midpoint(ground.1));
        if zero.0.abs_diff(ground.0).max(zero.1.abs_diff(ground.1)) <= 1 {
            return value(ground);
        } else if value(middle)? == 0.0 {
            zero = middle;
        } else {
            ground = middle;
        }
    }
}
