//! Times Switchback beside petgraph and the pathfinding crate, on the same random pairs.
//!
//!     cargo bench --bench compare -- [--pairs=N] [--only=binary|library] [DEM]...

mod binary;
mod library;
mod pairs;
mod peers;
mod table;

use std::error::Error;

use switchback::Terrain;

/// How many pairs each side plans one at a time, unless `--pairs` says.
const PAIRS: usize = 200;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let (flags, mut dems): (Vec<_>, Vec<_>) = std::env::args()
        .skip(1)
        .partition(|argument| argument.starts_with("--"));
    let value_of = |name: &str| flags.iter().find_map(|flag| flag.strip_prefix(name));
    let pair_count = value_of("--pairs=").map_or(Ok(PAIRS), str::parse)?;
    let only = value_of("--only=");
    if dems.is_empty() {
        dems.push("dem/san_gabriel.tif".into());
    }
    for dem in &dems {
        let terrain = Terrain::open(dem)?;
        terrain.statistics()?;
        if only != Some("library") {
            binary::compare(dem, &terrain, pair_count)?;
        }
        if only != Some("binary") {
            library::compare(dem, &terrain)?;
        }
    }
    Ok(())
}
