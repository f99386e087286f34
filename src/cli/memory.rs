//! `--max-memory`, and how much memory is free.

use clap::Args;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use crate::units::size_bytes;

const SHARE_OF_FREE: f64 = 0.8;

#[derive(Args)]
pub(super) struct MemoryFlag {
    /// Stop a search that needs more memory than this, such as 500M or 2G [default: 80% of what is free]
    #[arg(long, value_name = "SIZE", value_parser = size_bytes, allow_hyphen_values = true, help_heading = "Search")]
    max_memory: Option<usize>,
}

impl MemoryFlag {
    pub fn bytes(&self) -> usize {
        let default = || free_bytes().map(|bytes| (bytes as f64 * SHARE_OF_FREE) as usize);
        self.max_memory.or_else(default).unwrap_or(usize::MAX)
    }
}

/// The least of what the machine and this process's cgroup have left.
fn free_bytes() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    let of_machine = Some(system.available_memory()).filter(|&bytes| bytes > 0);
    of_machine
        .into_iter()
        .chain(free_in_cgroup_bytes(&mut system))
        .min()
}

fn free_in_cgroup_bytes(system: &mut System) -> Option<u64> {
    let own = sysinfo::get_current_pid().ok()?;
    let nothing_else = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, nothing_else);
    let limits = system.process(own)?.cgroup_limits()?;
    // Its `free_memory` counts cached files as used, though the kernel drops them on demand.
    Some(limits.total_memory.saturating_sub(limits.rss))
}
