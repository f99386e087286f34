//! The limit of memory that a search has unless it is given one.

#[cfg(feature = "free-memory")]
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

const SHARE_OF_FREE: f64 = 0.8;

pub(super) fn default_limit_bytes() -> usize {
    free_bytes().map_or(usize::MAX, |bytes| (bytes as f64 * SHARE_OF_FREE) as usize)
}

#[cfg(not(feature = "free-memory"))]
fn free_bytes() -> Option<u64> {
    None
}

/// The least of what the machine and this process's cgroup have left.
#[cfg(feature = "free-memory")]
fn free_bytes() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    let of_machine = Some(system.available_memory()).filter(|&bytes| bytes > 0);
    of_machine
        .into_iter()
        .chain(free_in_cgroup_bytes(&mut system))
        .min()
}

#[cfg(feature = "free-memory")]
fn free_in_cgroup_bytes(system: &mut System) -> Option<u64> {
    let own = sysinfo::get_current_pid().ok()?;
    let nothing_else = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, nothing_else);
    let limits = system.process(own)?.cgroup_limits()?;
    // Its `free_memory` counts cached files as used, though the kernel drops them on demand.
    Some(limits.total_memory.saturating_sub(limits.rss))
}
