//! Work done on several threads and delivered in its order.

use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Mutex, PoisonError};
use std::thread;

use crate::{Error, Result, Setting};

/// How far the threads may run ahead of a slow item. It bounds the results that are held.
const ITEMS_AHEAD_PER_THREAD: usize = 64;

/// Delivers each result as soon as it and those before it are ready. An error in delivering one ends the work.
pub(super) fn map<Item, Done: Send>(
    items: impl Iterator<Item = Item> + Send,
    threads: usize,
    work: impl Fn(Item) -> Done + Sync,
    deliver: impl FnMut(Done) -> Result<()>,
) -> Result<()> {
    let items = Mutex::new(items.fuse());
    // An item takes its place in the queue under the lock that hands it out, which keeps the order.
    let take = |queue: &SyncSender<Receiver<Done>>| {
        let mut items = items.lock().unwrap_or_else(PoisonError::into_inner);
        let (item, (result, place)) = (items.next()?, mpsc::sync_channel(1));
        queue.send(place).ok().map(|()| (item, result))
    };
    // A caller with a pool of its own is kept off rayon's global one, which has no threads in a forked process.
    let own_pool = || rayon::ThreadPoolBuilder::new().num_threads(1).build();
    let is_in_pool = rayon::current_thread_index().is_some();
    let refused = |cause: &dyn std::error::Error| {
        let problem = format!("{threads} cannot start: {cause}. Ask for fewer");
        Error::setting(Setting::Threads, problem)
    };
    thread::scope(|scope| {
        let (queue, places) = mpsc::sync_channel(threads * ITEMS_AHEAD_PER_THREAD);
        for _ in 0..threads {
            let (queue, take, work) = (queue.clone(), &take, &work);
            let worker = move || {
                while let Some((item, result)) = take(&queue)
                    && result.send(work(item)).is_ok()
                {}
            };
            let pool = is_in_pool.then(own_pool).transpose();
            let pool = pool.map_err(|cause| refused(&cause))?;
            let started = thread::Builder::new().spawn_scoped(scope, move || match pool {
                Some(pool) => pool.install(worker),
                None => worker(),
            });
            started.map_err(|cause| refused(&cause))?;
        }
        drop(queue);
        places
            .into_iter()
            .map_while(|place| place.recv().ok())
            .try_for_each(deliver)
    })
}
