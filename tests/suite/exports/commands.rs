//! Missions from the real binary.

use std::process::Command;

use crate::support::in_repository;

#[test]
fn the_altitude_flag_picks_the_frame_and_the_caution_is_printed_once() {
    let folder = tempfile::tempdir().unwrap();
    let run = |altitude| {
        let flags = "--from cell:20,20 --to cell:30,20 --vehicle helicopter -o a.plan -o a.waypoints --altitude";
        let mut command = Command::new(env!("CARGO_BIN_EXE_switchback"));
        command
            .arg("plan")
            .arg(in_repository("dem/st_helens.tif"))
            .args(flags.split(' '))
            .arg(altitude);
        String::from_utf8(command.current_dir(&folder).output().unwrap().stderr).unwrap()
    };
    assert!(run("ground").contains("give sea or home"));
    for (altitude, take_off) in [("sea", "\n1\t0\t0\t22\t"), ("home", "\n1\t0\t3\t22\t")] {
        assert_eq!(run(altitude).matches("trees, wires").count(), 1);
        assert!(
            std::fs::read_to_string(folder.path().join("a.waypoints"))
                .unwrap()
                .contains(take_off)
        );
    }
}
