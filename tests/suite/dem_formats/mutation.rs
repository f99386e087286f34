//! Damaged copies of every format must give ground or an error.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use fastrand::Rng;
use switchback::Terrain;

use super::fixtures;
use crate::support::mutate;

#[test]
fn no_mutation_panics_or_hangs() {
    for (name, fixture, _) in fixtures::all() {
        if let Some(seeds) = std::env::var_os("SWITCHBACK_FUZZ_SEEDS") {
            let folder = Path::new(&seeds).join(name);
            std::fs::create_dir_all(&folder).unwrap();
            fixture.write(&folder);
        }
        let (folder, mut refused) = (tempfile::tempdir().unwrap(), 0);
        for seed in 0..if name.starts_with("hgt") { 16 } else { 250 } {
            let (mut rng, mut damaged) = (Rng::with_seed(seed), fixture.clone());
            let file = rng.usize(..damaged.files.len());
            (0..rng.u8(1..4)).for_each(|_| mutate(&mut rng, &mut damaged.files[file].1));
            let path = damaged.write(folder.path());
            let path = if seed % 5 == 0 { folder.path() } else { &path };
            let outcome = catch_unwind(AssertUnwindSafe(|| {
                Terrain::open_with(path, &fixture.options)?.statistics()
            }));
            refused += usize::from(
                outcome
                    .unwrap_or_else(|_| panic!("{name} panics with seed {seed}"))
                    .is_err(),
            );
        }
        assert!(refused > 0, "no damage to {name} was noticed");
    }
}
