//! The real binary on long jobs: batches, the memory limit, Ctrl-C and closed pipes.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use crate::support::{in_repository, mutate};

const HEADER: &str = "id,from_lat,from_lon,to_lat,to_lon\n";

fn command(verb: &str, flags: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_switchback"));
    command
        .arg(verb)
        .arg(in_repository("dem/st_helens.tif"))
        .args(flags.split_whitespace());
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

fn start(table: &str, flags: &str) -> Child {
    let mut child = command("batch", &format!("- --vehicle {flags}"))
        .spawn()
        .unwrap();
    // A command that refuses its flags reads nothing.
    let _ = child.stdin.take().unwrap().write_all(table.as_bytes());
    child
}

#[track_caller]
fn finish(child: Child, status: i32) -> (String, String) {
    let output = child.wait_with_output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(output.status.code(), Some(status), "{err}");
    (out, err)
}

/// Long and short rows by turns, so that they finish out of order.
fn table(rows: usize) -> String {
    let row = |id| {
        format!(
            "{id:03},46.2005,-122.242,46.2{:02},{}\n",
            id % 17,
            [-122.135, -122.24][id % 2]
        )
    };
    HEADER.to_owned() + &(0..rows).map(row).collect::<String>()
}

fn column(lines: &str, key: &str) -> Vec<String> {
    lines
        .lines()
        .map(|line| {
            serde_json::from_str::<Value>(line).unwrap()[key]
                .as_str()
                .unwrap()
                .to_owned()
        })
        .collect()
}

#[test]
fn lines_keep_their_order_and_bytes_on_any_threads_and_shards() {
    let run = |flags: &str| finish(start(&table(20), &format!("tank {flags}")), 0).0;
    let whole = run("--threads 1");
    assert_eq!(
        column(&whole, "id"),
        (0..20).map(|id| format!("{id:03}")).collect::<Vec<_>>()
    );
    assert!(whole.contains("\"ok\"") && whole == run("--threads 2"));
    for shard in 0..3 {
        let part = run(&format!("--shard {}/3", shard + 1));
        assert!(
            part.lines().eq(whole.lines().skip(shard).step_by(3)),
            "shard {shard}"
        );
    }
}

#[test]
fn a_bad_row_or_no_route_spoils_only_its_line() {
    let table = "Trips\r\nTo Lon;TO_LAT;from_lat;from_lon;ID\r\n-122,19;46,2;north;-122,24;a\r\n5;5;46,2;-122,24;b\r\n\
                 -122,19;46,2;46,2;-122,24;c\r\n;;;;\r\n-122,24;46,2;46,2;-122,24;d\r\n1;2\r\n";
    let (lines, count) = finish(start(table, "land --max-climb 1"), 0);
    assert_eq!(
        column(&lines, "status"),
        ["error", "error", "no-route", "ok", "error"]
    );
    assert!(lines.contains("line 3: from_lat is 'north'"), "{lines}");
    assert_eq!(
        count,
        "5 rows: 1 routed, 1 with no route, 0 stopped, 3 bad\n"
    );
}

#[test]
fn a_bad_header_or_flag_fails_the_whole_batch() {
    assert!(
        finish(start("a,b\n1,2\n", "tank"), 2)
            .1
            .contains("from_lat")
    );
    for flag in [
        "--shard 0/2",
        "--shard 3/2",
        "--threads 0",
        "--weight -1",
        "--max-memory 500",
    ] {
        let (lines, message) = finish(start(&table(2), &format!("tank {flag}")), 2);
        assert!(
            lines.is_empty() && message.contains(flag.split(' ').next().unwrap()),
            "{message}"
        );
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let mut child = start(&table(5000), "land");
    BufReader::new(child.stdout.take().unwrap())
        .read_line(&mut String::new())
        .unwrap();
    assert_eq!(finish(child, 0).1, "");
}

#[test]
fn the_memory_limit_stops_a_search() {
    let folder = tempfile::tempdir().unwrap();
    let flat = "ncols 700\nnrows 700\nxllcorner 0\nyllcorner 0\ncellsize 1\n".to_owned()
        + &("0 ".repeat(700) + "\n").repeat(700);
    std::fs::write(folder.path().join("flat.asc"), flat).unwrap();
    for verb in ["plan --to cell:699,699 --weight 0", "reach"] {
        let line =
            format!("{verb} flat.asc --from cell:0,0 --vehicle land --moves 8 --max-memory 1M");
        let mut command = Command::new(env!("CARGO_BIN_EXE_switchback"));
        command
            .args(line.split(' '))
            .current_dir(&folder)
            .stderr(Stdio::piped());
        assert!(
            finish(command.spawn().unwrap(), 3)
                .1
                .contains("1 MB. Raise --max-memory")
        );
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_ends_a_batch_even_when_its_reader_has_stalled() {
    let mut child = start(&table(5000), "land");
    let mut lines = BufReader::new(child.stdout.take().unwrap());
    lines.read_line(&mut String::new()).unwrap();
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -INT {}", child.id())])
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(finish(child, 130).1, "");
}

#[test]
fn each_damaged_row_gets_a_line() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut row = |id: usize| {
        let mut ends = b"46.2005,-122.242,46.2010,-122.240".to_vec();
        mutate(&mut rng, &mut ends);
        format!(
            "{id},{}\n",
            String::from_utf8_lossy(&ends).replace(['\n', '\r', '"'], "'")
        )
    };
    let table = HEADER.to_owned() + &(0..300).map(&mut row).collect::<String>();
    let (lines, _) = finish(start(&table, "helicopter"), 0);
    assert_eq!(
        column(&lines, "id"),
        (0..300).map(|id| id.to_string()).collect::<Vec<_>>()
    );
    assert!(
        ["ok", "error"]
            .iter()
            .all(|&status| column(&lines, "status").contains(&status.to_owned()))
    );
}
