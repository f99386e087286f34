//! `--max-memory`, and how much memory is free.

use std::path::Path;

use clap::Args;

use crate::units::size_bytes;

const SHARE_OF_FREE: f64 = 0.8;
/// Where each version of cgroups is mounted, its files of limit and use, and its count of droppable file cache.
const CGROUPS: [[&str; 4]; 2] = [
    [
        "/sys/fs/cgroup",
        "memory.max",
        "memory.current",
        "inactive_file",
    ],
    [
        "/sys/fs/cgroup/memory",
        "memory.limit_in_bytes",
        "memory.usage_in_bytes",
        "total_inactive_file",
    ],
];

#[derive(Args)]
pub(super) struct MemoryFlag {
    /// Stop a search that needs more memory than this, such as 500M or 2G [default: on Linux, 80% of what is free]
    #[arg(long, value_name = "SIZE", value_parser = size_bytes, allow_hyphen_values = true, help_heading = "Search")]
    max_memory: Option<usize>,
}

impl MemoryFlag {
    pub fn bytes(&self) -> usize {
        let default = || free_bytes().map(|bytes| (bytes as f64 * SHARE_OF_FREE) as usize);
        self.max_memory.or_else(default).unwrap_or(usize::MAX)
    }
}

/// The least of what the machine and each enclosing cgroup have left. Unknown off Linux.
fn free_bytes() -> Option<u64> {
    let read = |path: &Path| std::fs::read_to_string(path).unwrap_or_default();
    let machine = field(&read(Path::new("/proc/meminfo")), "MemAvailable:")
        .map(|kib| kib.saturating_mul(1024));
    let memberships = read(Path::new("/proc/self/cgroup"));
    let groups = memberships.lines().filter_map(|line| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        (controllers.is_empty() || controllers.contains("memory"))
            .then(|| Path::new(group.trim_start_matches('/')))
    });
    let left = groups.flat_map(Path::ancestors).flat_map(|group| {
        CGROUPS
            .into_iter()
            .filter_map(move |[root, limit, used, cache]| {
                let file = |name| read(&Path::new(root).join(group).join(name));
                let number = |name| file(name).trim().parse::<u64>().ok();
                let held = number(used)
                    .unwrap_or(0)
                    .saturating_sub(field(&file("memory.stat"), cache).unwrap_or(0));
                Some(number(limit)?.saturating_sub(held))
            })
    });
    left.chain(machine).min()
}

fn field(text: &str, name: &str) -> Option<u64> {
    text.split_whitespace()
        .skip_while(|&word| word != name)
        .nth(1)?
        .parse()
        .ok()
}
