//! Refuses an output that would destroy an input.
//!
//! Only the readers know every input: tiles, sidecars, a VRT's files, those that a scenario names. So the command
//! line announces its outputs first, and each reader asks here as it opens a file. In a program that announces
//! none, nothing is refused.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::error::{Error, Result};

/// Outputs with these extensions would be read as tiles, or warned of, when their folder is next opened.
const TILE_LIKE: [&str; 4] = ["tif", "tiff", "png", "csv"];

struct Output {
    given: PathBuf,
    /// With links followed, if it exists.
    file: Option<PathBuf>,
    folder: Option<PathBuf>,
}

static OUTPUTS: OnceLock<Vec<Output>> = OnceLock::new();

/// Names the files that this process is going to write.
#[cfg(feature = "cli")]
pub(crate) fn announce(paths: impl IntoIterator<Item = PathBuf>) {
    let output = |given: PathBuf| Output {
        file: given.canonicalize().ok(),
        folder: Path::new(".")
            .join(&given)
            .parent()
            .and_then(|folder| folder.canonicalize().ok()),
        given,
    };
    OUTPUTS.get_or_init(|| paths.into_iter().map(output).collect());
}

/// Fails if an output could not be written, so that the user learns it before the work and not after.
#[cfg(feature = "cli")]
pub(crate) fn check_announced() -> Result<()> {
    let mut outputs = OUTPUTS.get().into_iter().flatten();
    outputs.try_for_each(|output| super::Staged::new(&output.given, |_| Ok(())).map(drop))
}

fn find(
    input: &Path,
    clashes: impl Fn(&Output, &Option<PathBuf>) -> bool,
) -> Option<&'static Output> {
    let outputs = OUTPUTS.get().filter(|outputs| !outputs.is_empty())?;
    let input = Some(input.canonicalize().ok()?);
    outputs.iter().find(|output| clashes(output, &input))
}

/// Fails if a file that is being read is also to be written.
pub(crate) fn refuse_as_output(input: &Path) -> Result<()> {
    find(input, |output, input| output.file == *input).map_or(Ok(()), |output| {
        let problem = "is an input of this command, and writing it would destroy it. Give the output another name";
        Err(Error::file(&output.given, problem))
    })
}

/// Fails if an output would pass for one of the tiles in a folder that is being read.
pub(crate) fn refuse_among_tiles(folder: &Path) -> Result<()> {
    let is_tile_like = |output: &Output| {
        let extension = output.given.extension().unwrap_or_default();
        TILE_LIKE
            .iter()
            .any(|known| extension.eq_ignore_ascii_case(known))
    };
    find(folder, |output, folder| output.folder == *folder && is_tile_like(output)).map_or(Ok(()), |output| {
        let problem = "would land among the tiles of an input, and be taken for one. Write it to another folder";
        Err(Error::file(&output.given, problem))
    })
}
