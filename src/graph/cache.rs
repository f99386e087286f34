//! Tiles of edges that are kept between queries, until the oldest must make room.

use std::any::{Any, TypeId};
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use nalgebra::Vector2;
use rustc_hash::FxHashMap;

/// The tile's form, whether its edges are turned round, and its place.
type Key = (TypeId, bool, Vector2<u32>);

pub(super) struct Cache {
    most_bytes: usize,
    kept: Mutex<Kept>,
}

#[derive(Default)]
struct Kept {
    tiles: FxHashMap<Key, Arc<dyn Any + Send + Sync>>,
    oldest_first: VecDeque<(Key, usize)>,
    bytes: usize,
}

impl Cache {
    pub fn new(most_bytes: usize) -> Self {
        Self {
            most_bytes,
            kept: Mutex::default(),
        }
    }

    pub fn get<T: Any + Send + Sync>(&self, backwards: bool, tile: Vector2<u32>) -> Option<Arc<T>> {
        self.kept()
            .tiles
            .get(&(TypeId::of::<T>(), backwards, tile))?
            .clone()
            .downcast()
            .ok()
    }

    pub fn keep<T: Any + Send + Sync>(
        &self,
        backwards: bool,
        tile: Vector2<u32>,
        built: Arc<T>,
        bytes: usize,
    ) {
        let (mut kept, key) = (self.kept(), (TypeId::of::<T>(), backwards, tile));
        if kept.tiles.insert(key, built).is_none() {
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

    pub fn bytes(&self) -> usize {
        self.kept().bytes
    }

    fn kept(&self) -> MutexGuard<'_, Kept> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
