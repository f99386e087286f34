//! A first-in, first-out cache of tiles of edges, which lasts between queries.
//!
//! A search holds the tiles that it is using, so losing one from here costs only the time to build it again.

use std::any::{Any, TypeId};
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};

use rustc_hash::FxHashMap;

use crate::grid::tile::{Siting, Tile};
use crate::threads::lock;

/// Which of the graphs that share a cache is meant.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Variant {
    pub backwards: bool,
    pub siting: Siting,
    pub has_facings: bool,
    /// The latest edit that touched the tile, or 0.
    pub edit: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    /// Sparse or dense. Both forms share one budget.
    form: TypeId,
    graph: Variant,
    tile: Tile,
}

impl Key {
    fn new<Form: Any>(graph: Variant, tile: Tile) -> Self {
        Self {
            form: TypeId::of::<Form>(),
            graph,
            tile,
        }
    }
}

pub(super) struct Cache {
    pub most_bytes: usize,
    kept: Mutex<Kept>,
}

#[derive(Default)]
struct Kept {
    tiles: FxHashMap<Key, Arc<dyn Any + Send + Sync>>,
    /// Each tile with its bytes.
    oldest_first: VecDeque<(Key, usize)>,
    bytes: usize,
    edits: u64,
}

impl Cache {
    pub fn new(most_bytes: usize) -> Self {
        Self {
            most_bytes,
            kept: Mutex::default(),
        }
    }

    pub fn get<Form: Any + Send + Sync>(&self, graph: Variant, tile: Tile) -> Option<Arc<Form>> {
        let key = Key::new::<Form>(graph, tile);
        let found = self.kept().tiles.get(&key)?.clone();
        found.downcast().ok()
    }

    /// Adds a tile, and lets the oldest go until the rest fit.
    pub fn keep<Form: Any + Send + Sync>(
        &self,
        graph: Variant,
        tile: Tile,
        built: &Arc<Form>,
        bytes: usize,
    ) {
        let key = Key::new::<Form>(graph, tile);
        let mut kept = self.kept();
        // Two threads may have built the same tile.
        let is_new = kept.tiles.insert(key, built.clone()).is_none();
        if is_new {
            kept.bytes += bytes;
            kept.oldest_first.push_back((key, bytes));
        }
        while kept.bytes > self.most_bytes
            && let Some((oldest, bytes)) = kept.oldest_first.pop_front()
        {
            kept.tiles.remove(&oldest);
            kept.bytes -= bytes;
        }
    }

    /// A number that no other edit of these graphs has.
    pub fn next_edit(&self) -> u64 {
        let mut kept = self.kept();
        kept.edits += 1;
        kept.edits
    }

    /// Lets go of these tiles, which are in order of row and then column, in every graph and form.
    pub fn forget(&self, sorted: &[Tile]) {
        let Kept {
            tiles,
            oldest_first,
            bytes,
            ..
        } = &mut *self.kept();
        oldest_first.retain(|(key, size)| {
            let stays = sorted
                .binary_search_by_key(&(key.tile.y, key.tile.x), |it| (it.y, it.x))
                .is_err();
            if !stays {
                tiles.remove(key);
                *bytes -= size;
            }
            stays
        });
    }

    pub fn bytes(&self) -> usize {
        self.kept().bytes
    }

    fn kept(&self) -> MutexGuard<'_, Kept> {
        lock(&self.kept)
    }
}
