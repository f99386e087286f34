//! Refuses, before any work is done, an output that cannot be written or that would destroy an input.

use std::path::{Path, PathBuf};

use super::{Output, Staged};
use crate::error::{Error, Result};

/// Outputs with these extensions would be read as tiles, or warned of, when their folder is next opened.
const TILE_LIKE: [&str; 4] = ["tif", "tiff", "png", "csv"];

/// Refuses an output that cannot be made, that is one of the inputs, or that would pass for a tile in one of them.
pub fn refuse_to_write(outputs: &[&Path], inputs: &[PathBuf]) -> Result<()> {
    let inputs = Vec::from_iter(inputs.iter().flat_map(|input| input.canonicalize()));
    let is_input = |path: &Path| path.canonicalize().is_ok_and(|real| inputs.contains(&real));
    for &output in outputs {
        let extension = output.extension().unwrap_or_default();
        let is_tile_like = TILE_LIKE
            .iter()
            .any(|known| extension.eq_ignore_ascii_case(known));
        let problem = if is_input(output) && !output.is_dir() {
            "is an input of this job, and writing it would destroy it. Give the output another name"
        } else if is_tile_like && Path::new(".").join(output).parent().is_some_and(is_input) {
            "would land among the tiles of an input, and be taken for one. Write it to another folder"
        } else {
            Staged::new(&Output::from(output), |_| Ok(()))?;
            continue;
        };
        return Err(Error::file(output, problem));
    }
    Ok(())
}
