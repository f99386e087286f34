//! Drives the real window. It needs a display, a graphics adapter and xdotool:
//!
//!     xvfb-run --auto-servernum --server-args='-screen 0 1400x860x24' cargo test --test window -- --ignored

use std::path::Path;
use std::process::{Child, Command};
use std::time::Duration;

use switchback::{Planner, Terrain, Vehicle, read_route};

const DEM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/dem/st_helens.tif");
const RAW: [u8; 3] = [0, 114, 178];
const SMOOTHED: [u8; 3] = [213, 94, 0];

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn switchback(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_switchback"));
    command
        .args(["view", DEM])
        .args(arguments.split_whitespace())
        .current_dir(folder);
    command
}

fn xdotool(line: &str) -> Option<String> {
    let output = Command::new("xdotool")
        .args(line.split(' '))
        .output()
        .expect("xdotool is not installed");
    output
        .status
        .success()
        .then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// A software adapter may take seconds over a frame, so nothing here counts on a pace.
fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let mut attempts = (0..240).filter_map(|_| {
        attempt().or_else(|| {
            std::thread::sleep(Duration::from_millis(500));
            None
        })
    });
    attempts
        .next()
        .unwrap_or_else(|| panic!("gave up waiting for {what}"))
}

/// How many pixels of the 3D view, clear of the panels, have each path's colour.
fn path_pixels(path: &Path) -> [usize; 2] {
    let image = image::open(path)
        .unwrap()
        .crop_imm(340, 130, 1040, 520)
        .into_rgb8();
    [RAW, SMOOTHED].map(|colour| {
        image
            .pixels()
            .filter(|pixel| (0..3).all(|i| pixel[i].abs_diff(colour[i]) < 12))
            .count()
    })
}

#[test]
#[ignore = "needs a display, a graphics adapter and xdotool"]
fn a_route_is_clicked_toggled_and_saved() {
    let folder = tempfile::tempdir().unwrap();
    let (saved, view) = (
        folder.path().join("saved.json"),
        folder.path().join("view.png"),
    );
    let mut viewer = Running(switchback(folder.path(), "-o saved.json").spawn().unwrap());
    let window = eventually("the window", || {
        xdotool("search --onlyvisible --name ^Switchback$")
    });
    let press = |key: &str| xdotool(&format!("windowfocus {window} key {key}")).unwrap();
    let click =
        |x: u32, y: u32| xdotool(&format!("mousemove --window {window} {x} {y} click 1")).unwrap();
    let screenshot = || {
        press("p");
        eventually("a screenshot", || view.exists().then_some(()));
        let pixels = path_pixels(&view);
        std::fs::remove_file(&view).unwrap();
        pixels
    };
    press("Escape");
    (0..3).for_each(|_| assert_eq!(screenshot(), [0, 0]));
    click(640, 480);
    click(1080, 480);
    eventually("both paths", || {
        screenshot()
            .iter()
            .all(|&pixels| pixels > 150)
            .then_some(())
    });
    press("r");
    assert!(
        matches!(screenshot(), [0, (150..)]),
        "only the smoothed route should be left"
    );
    press("w");
    eventually("the saved route", || saved.exists().then_some(()));
    // The window may be gone before the key is let go.
    xdotool(&format!("windowfocus {window} key q"));
    assert!(eventually("the viewer to quit", || viewer.0.try_wait().unwrap()).success());

    let terrain = Terrain::open(DEM).unwrap();
    let route = read_route(&saved, &terrain).unwrap();
    assert_eq!(
        Planner::new(&terrain, Vehicle::helicopter())
            .check(&route)
            .unwrap(),
        []
    );
    let travel = route[route.len() - 1] - route[0];
    assert!(
        travel.x > 3000.0 && travel.y.abs() < 2000.0,
        "the clicks were west and east of each other: {travel}"
    );
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_screenshot_needs_no_display() {
    // With the Vulkan drivers hidden, OpenGL draws.
    for hidden in [&[][..], &["VK_DRIVER_FILES", "VK_ICD_FILENAMES"]] {
        let folder = tempfile::tempdir().unwrap();
        let mut command = switchback(
            folder.path(),
            "--from 46.2005,-122.242 --to 46.2005,-122.135 --screenshot shot.png",
        );
        command.envs(hidden.iter().map(|name| (name, "none.json")));
        assert!(
            command
                .env_remove("DISPLAY")
                .env_remove("WAYLAND_DISPLAY")
                .status()
                .unwrap()
                .success()
        );
        let shot = folder.path().join("shot.png");
        assert!(path_pixels(&shot).iter().all(|&pixels| pixels > 150));
        let picture = image::open(&shot).unwrap().to_rgb8();
        let black = picture.pixels().filter(|pixel| pixel.0 == [0; 3]).count();
        assert!(
            black < picture.pixels().len() / 100,
            "{black} black pixels without {hidden:?}"
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_or_adapter_it_says_what_to_do() {
    let folder = tempfile::tempdir().unwrap();
    for (arguments, advice) in [
        ("", "--screenshot"),
        ("--screenshot shot.png", "mesa-vulkan-drivers"),
    ] {
        let mut command = switchback(folder.path(), arguments);
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command.envs(
            [
                "VK_DRIVER_FILES",
                "VK_ICD_FILENAMES",
                "__EGL_VENDOR_LIBRARY_FILENAMES",
            ]
            .map(|name| (name, "none.json")),
        );
        let output = command.output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(2) && said.contains(advice) && !said.contains("panicked"),
            "{said}"
        );
    }
}
