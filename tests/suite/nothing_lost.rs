//! The real binary keeps its inputs, its exit status and its files, whatever happens around it.

use std::fs::{read, read_dir, write};
use std::path::Path;
use std::process::{Command, Stdio};

use tempfile::tempdir;

use crate::support::in_repository;

const RAMP: &str = "ncols 3\nnrows 3\nxllcorner 0\nyllcorner 0\ncellsize 10\n0 9 18 0 9 18 0 9 18";

fn command(folder: &Path, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_switchback"));
    command.args(line.split(' ')).current_dir(folder);
    command
}

/// The exit status of a command whose standard output nobody reads.
fn status_with_closed_pipe(mut command: Command) -> Option<i32> {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    command
        .stdout(writer)
        .stderr(Stdio::null())
        .status()
        .unwrap()
        .code()
}

#[test]
fn an_output_never_replaces_an_input_or_joins_its_tiles() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    std::fs::create_dir(folder.join("tiles")).unwrap();
    std::fs::copy(
        in_repository("dem/st_helens.tif"),
        folder.join("tiles/dem.tif"),
    )
    .unwrap();
    write(folder.join("ramp.asc"), RAMP).unwrap();
    write(folder.join("path.json"), "[[5,5,0],[25,5,0]]").unwrap();
    for (line, words) in [
        (
            "reach tiles/dem.tif --from cell:9,9 -o tiles/../tiles/dem.tif",
            "destroy",
        ),
        (
            "reach tiles --from cell:9,9 -o tiles/costs.tif",
            "among the tiles",
        ),
        ("smooth ramp.asc path.json -o path.json", "destroy"),
    ] {
        let output = command(folder, &format!("{line} --vehicle land"))
            .output()
            .unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(2) && message.contains(words),
            "{message}"
        );
    }
    assert_eq!(
        read(folder.join("tiles/dem.tif")).unwrap(),
        read(in_repository("dem/st_helens.tif")).unwrap()
    );
    assert_eq!(read_dir(folder.join("tiles")).unwrap().count(), 1);
}

#[test]
fn a_closed_pipe_hides_no_breach_and_skips_no_save() {
    let folder = tempdir().unwrap();
    write(folder.path().join("ramp.asc"), RAMP).unwrap();
    write(folder.path().join("path.json"), "[[5,5,0],[25,5,0]]").unwrap();
    let check = command(folder.path(), "check ramp.asc path.json --vehicle tank");
    assert_eq!(status_with_closed_pipe(check), Some(1));

    for flags in [
        "sim --ticks 200 --save state.json",
        "sim --ticks 1 --resume state.json --save state.json",
    ] {
        let mut sim = command(folder.path(), flags);
        sim.arg(in_repository("examples/scenarios/st_helens.toml"));
        assert_eq!(status_with_closed_pipe(sim), Some(0));
        assert!(folder.path().join("state.json").is_file());
    }
}

#[cfg(unix)]
#[test]
fn sigterm_leaves_no_temporary_file() {
    let folder = tempdir().unwrap();
    let mut generate = command(
        folder.path(),
        "generate --seed 1 --size 4000,4000 -o large.tif",
    );
    let mut child = generate.stderr(Stdio::null()).spawn().unwrap();
    let files = || read_dir(folder.path()).unwrap().count();
    while files() == 0 {
        assert!(
            child.try_wait().unwrap().is_none(),
            "it ended before it began to write"
        );
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    let kill = format!("kill -TERM {}", child.id());
    assert!(
        Command::new("sh")
            .args(["-c", &kill])
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(child.wait().unwrap().code(), Some(143));
    assert_eq!(files(), 0);
}
