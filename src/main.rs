//! The `switchback` command.

/// A search takes fresh memory all the time. With the system's allocator, page faults were a fifth of a plan's time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    switchback::cli::main()
}
