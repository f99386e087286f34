//! Drives the real window. It needs a display, a graphics adapter and xdotool:
//!
//!     xvfb-run --auto-servernum --server-args='-screen 0 1400x860x24' cargo test --test window -- --ignored

use std::path::Path;
use std::process::{Child, Command};
use std::time::Duration;

use image::{Rgb, RgbImage};
use switchback::{Planner, Terrain, Vehicle, read_route};
use tempfile::TempDir;

const DEM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/dem/st_helens.tif");
const RAW: [u8; 3] = [0, 114, 178];
const SMOOTHED: [u8; 3] = [213, 94, 0];
const VIA: [u8; 3] = [60, 70, 110];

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

/// The pixels of the 3D view, clear of the panels, that have a colour.
fn pixels_of(picture: &RgbImage, colour: [u8; 3]) -> Vec<[u32; 2]> {
    let is_in_view = |x: u32, y: u32| (340..1380).contains(&x) && (130..600).contains(&y);
    let matches = |pixel: &Rgb<u8>| (0..3).all(|part| pixel[part].abs_diff(colour[part]) < 12);
    let pixels = picture.enumerate_pixels();
    let found = pixels.filter(|&(x, y, pixel)| is_in_view(x, y) && matches(pixel));
    found.map(|(x, y, _)| [x, y]).collect()
}

/// The middle of the one via point's dot, if there is one.
fn via_point(picture: &RgbImage) -> Option<[u32; 2]> {
    let pixels = pixels_of(picture, VIA);
    let median = |axis: usize| {
        let mut values: Vec<_> = pixels.iter().map(|pixel| pixel[axis]).collect();
        values.sort_unstable();
        values[values.len() / 2]
    };
    (pixels.len() > 100).then(|| [0, 1].map(median))
}

/// The viewer on the screen, working in a folder of its own.
struct Window {
    viewer: Running,
    id: String,
    folder: TempDir,
}

impl Window {
    fn open(arguments: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let viewer = Running(switchback(folder.path(), arguments).spawn().unwrap());
        let id = eventually("the window", || {
            xdotool("search --onlyvisible --name ^Switchback$")
        });
        Self { viewer, id, folder }
    }

    fn press(&self, keys: &str) {
        xdotool(&format!("windowfocus {} key {keys}", self.id)).unwrap();
    }

    /// Moves the pointer, and then does what xdotool is told.
    fn at(&self, [x, y]: [u32; 2], then: &str) {
        xdotool(format!("mousemove --window {} {x} {y} {then}", self.id).trim()).unwrap();
    }

    fn screenshot(&self) -> RgbImage {
        let path = self.folder.path().join("view.png");
        self.press("p");
        eventually("a screenshot", || path.exists().then_some(()));
        let picture = image::open(&path).unwrap().into_rgb8();
        std::fs::remove_file(&path).unwrap();
        picture
    }

    fn wait_for_via_point_at(&self, [x, y]: [u32; 2]) {
        let is_near = |at: &[u32; 2]| at[0].abs_diff(x) < 20 && at[1].abs_diff(y) < 20;
        eventually("the via point", || {
            via_point(&self.screenshot()).filter(is_near)
        });
    }

    /// A save is refused while a plan is on its way, so it is asked for until it is made.
    fn save(&self, name: &str) -> String {
        let path = self.folder.path().join(name);
        eventually("the saved file", || {
            self.press("w");
            // Once this is back, the key before it has been acted on.
            self.screenshot();
            path.exists().then_some(())
        });
        let saved = std::fs::read_to_string(&path).unwrap();
        std::fs::remove_file(&path).unwrap();
        saved
    }

    fn quit(mut self) {
        // The window may be gone before the key is let go.
        xdotool(&format!("windowfocus {} key q", self.id));
        assert!(eventually("the viewer to quit", || self.viewer.0.try_wait().unwrap()).success());
    }
}

/// The windows share one pointer and one keyboard, so they take turns.
#[test]
#[ignore = "needs a display, a graphics adapter and xdotool"]
fn the_window_is_driven_by_pointer_and_keys() {
    a_route_is_clicked_toggled_and_saved();
    a_via_point_is_dragged_and_undone_and_the_mission_passes_its_check();
}

fn a_route_is_clicked_toggled_and_saved() {
    let window = Window::open("-o saved.json");
    let path_pixels = || {
        let picture = window.screenshot();
        [RAW, SMOOTHED].map(|colour| pixels_of(&picture, colour).len())
    };
    // The panels take some frames to find their places.
    for _ in 0..3 {
        assert_eq!(path_pixels(), [0, 0]);
    }
    // The help is still up, and the first click is on it.
    window.at([660, 290], "click 1");
    window.at([1090, 290], "click 1");
    eventually("both paths", || {
        let [raw, finished] = path_pixels();
        (raw >= 20 && finished >= 500).then_some(())
    });
    window.press("r");
    let [raw, finished] = path_pixels();
    assert!(
        raw == 0 && finished >= 500,
        "only the finished route should be left"
    );
    let saved = tempfile::Builder::new().suffix(".json").tempfile().unwrap();
    std::fs::write(&saved, window.save("saved.json")).unwrap();
    window.quit();

    let terrain = Terrain::open(DEM).unwrap();
    let route = read_route(saved.path(), &terrain).unwrap();
    let planner = Planner::new(&terrain, Vehicle::helicopter());
    assert_eq!(planner.check(&route).unwrap(), []);
    let travel = route[route.len() - 1] - route[0];
    assert!(
        travel.x > 3000.0 && travel.y.abs() < 2000.0,
        "the clicks were west and east of each other: {travel}"
    );
}

fn a_via_point_is_dragged_and_undone_and_the_mission_passes_its_check() {
    const VEHICLE: &str = "--vehicle multirotor --max-agl none";
    let trip = "--from 46.16,-122.22 --via 46.165,-122.19 --to 46.16,-122.16";
    let window = Window::open(&format!("{trip} {VEHICLE} --camera 0,70 -o flight.plan"));
    window.press("Escape");
    let parameters = || {
        ["flight.param", "flight.params"].map(|name| {
            (
                name,
                std::fs::read(window.folder.path().join(name)).unwrap(),
            )
        })
    };
    let (at_first, first_parameters) = (window.save("flight.plan"), parameters());
    // The camera has its place once the panels have theirs.
    let mut last_seen = None;
    let via = eventually("a still via point", || {
        let seen = via_point(&window.screenshot());
        seen.filter(|_| std::mem::replace(&mut last_seen, seen) == seen)
    });

    let dragged_to = [via[0] + 60, via[1] + 90];
    window.at(via, "mousedown 1");
    window.at([via[0] + 30, via[1] + 45], "");
    window.at(dragged_to, "mouseup 1");
    window.wait_for_via_point_at(dragged_to);
    let (after_drag, dragged_parameters) = (window.save("flight.plan"), parameters());
    assert_ne!(after_drag, at_first);

    window.press("ctrl+z");
    window.wait_for_via_point_at(via);
    assert_eq!(window.save("flight.plan"), at_first);

    window.press("ctrl+y ctrl+c");
    let mut clipboard = arboard::Clipboard::new().unwrap();
    let command = eventually("the command", || clipboard.get_text().ok());
    window.quit();

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("flight.plan");
    let run = |arguments: &[String]| {
        let mut program = Command::new(env!("CARGO_BIN_EXE_switchback"));
        let output = program
            .args(arguments)
            .current_dir(folder.path())
            .output()
            .unwrap();
        assert!(output.status.success(), "{arguments:?}: {output:?}");
    };
    run(&shlex::split(&command).unwrap()[1..]);
    assert_eq!(
        std::fs::read_to_string(&path).unwrap(),
        after_drag,
        "{command}"
    );
    for (mission, parameters) in [
        (at_first, first_parameters),
        (after_drag, dragged_parameters),
    ] {
        for (name, bytes) in parameters {
            std::fs::write(folder.path().join(name), bytes).unwrap();
        }
        std::fs::write(&path, mission).unwrap();
        let check = ["check", DEM, "flight.plan"]
            .into_iter()
            .chain(VEHICLE.split(' '));
        run(&check.map(String::from).collect::<Vec<_>>());
    }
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
        let picture = image::open(&shot).unwrap().to_rgb8();
        assert!(pixels_of(&picture, SMOOTHED).len() > 500);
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

#[test]
#[ignore = "needs a graphics adapter"]
fn a_clean_screenshot_has_its_size_and_shows_a_line_that_is_underground() {
    let folder = tempfile::tempdir().unwrap();
    let tunnel = "lat,lon,altitude\n46.19,-122.21,1000\n46.19,-122.17,1000\n";
    std::fs::write(folder.path().join("tunnel.csv"), tunnel).unwrap();
    let shoot = |arguments: &str| {
        let view = "--no-panels --size 640x400 --camera 0,60,5km --look-at 46.19,-122.19@1000msl";
        let arguments = format!("{arguments} {view} --screenshot shot.png");
        assert!(
            switchback(folder.path(), &arguments)
                .status()
                .unwrap()
                .success()
        );
        image::open(folder.path().join("shot.png"))
            .unwrap()
            .into_rgb8()
    };
    let [bare, with_tunnel] = ["", "--route tunnel.csv"].map(shoot);
    assert_eq!(with_tunnel.dimensions(), (640, 400));
    // The line is black, and runs across the middle. The tilt moves its ground track off it.
    let green = |picture: &RgbImage| f64::from(picture.get_pixel(420, 200)[1]);
    let share = green(&with_tunnel) / green(&bare);
    assert!((0.3..0.85).contains(&share), "{share}");
}

#[test]
fn a_bad_setting_of_the_view_is_named() {
    let folder = tempfile::tempdir().unwrap();
    for arguments in [
        "--size 10x10",
        "--size wide",
        "--camera 45",
        "--camera 0,120",
        "--camera nan,30",
        "--contours 0",
        "--exaggerate 99",
        "--look-at 10,10",
    ] {
        let output = switchback(folder.path(), arguments).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        let flag = arguments.split(' ').next().unwrap();
        assert!(
            output.status.code() == Some(2) && said.contains(flag),
            "{arguments}: {said}"
        );
    }
}
