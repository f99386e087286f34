//! Zones beside the masks that close the same ground, for time and memory, and the cost of a margin.
//!
//! `cargo bench --bench zones`. Each row is a process of its own, so that its peak memory is its own too.

use std::f64::consts::TAU;
use std::process::Command;

use serde_json::json;
use switchback::{Frame, GridPoint, Layer, Limit, Planner, Terrain, VectorFile, Vehicle};

/// Each time is the least of so many runs, each on a fresh planner.
const RUNS: usize = 3;
const CELL_M: f64 = 10.0;
/// The cells along a side, and how many times the usual number of corners and polygons there are.
const SIZES: [(usize, usize); 2] = [(1000, 1), (3163, 10)];
const PARK_CORNERS: usize = 100_000;
const POND_COUNT: usize = 10_000;
const POND_CORNERS: usize = 12;
const POND_RADIUS_CELLS: f64 = 2.5;

/// A polygon that each ray from its middle leaves once, so that a mask of it is easily made.
struct Blob {
    middle: [f64; 2],
    radii: Vec<f64>,
}

impl Blob {
    fn corner(&self, index: usize) -> [f64; 2] {
        let (sine, cosine) = (TAU * index as f64 / self.radii.len() as f64).sin_cos();
        let radius = self.radii[index % self.radii.len()];
        [
            self.middle[0] + radius * cosine,
            self.middle[1] + radius * sine,
        ]
    }

    fn paint(&self, mask: &mut [f32], side: usize) {
        let reach = self.radii.iter().copied().fold(0.0, f64::max);
        let span =
            |middle: f64| (middle - reach) as usize..((middle + reach) as usize + 2).min(side);
        for row in span(self.middle[1]) {
            for column in span(self.middle[0]) {
                let [x, y] = [column as f64 - self.middle[0], row as f64 - self.middle[1]];
                let index = (y.atan2(x).rem_euclid(TAU) / TAU * self.radii.len() as f64) as usize;
                if x.hypot(y) <= self.radii[index % self.radii.len()] {
                    mask[row * side + column] = 1.0;
                }
            }
        }
    }
}

/// One large polygon with a ragged edge in the middle, or small ones scattered everywhere.
fn blobs(shape: &str, side: usize, times: usize) -> Vec<Blob> {
    let mut random = fastrand::Rng::with_seed(1);
    let side = side as f64;
    if shape == "park" {
        let count = PARK_CORNERS * times;
        let radius = |index: usize| {
            let angle = TAU * index as f64 / count as f64;
            side * (0.3 + 0.04 * (7.0 * angle).sin() + 0.01 * (61.0 * angle).sin())
                + 0.2 * random.f64()
        };
        return vec![Blob {
            middle: [side / 2.0; 2],
            radii: (0..count).map(radius).collect(),
        }];
    }
    let pond = |_| Blob {
        middle: [(); 2].map(|()| 12.0 + (side - 24.0) * random.f64()),
        radii: vec![POND_RADIUS_CELLS; POND_CORNERS],
    };
    (0..POND_COUNT * times).map(pond).collect()
}

fn hills(side: usize) -> Terrain {
    let transform = [500_000.0, CELL_M, 0.0, 5_200_000.0, 0.0, -CELL_M];
    let frame = Frame::new(side, side, transform, "EPSG:32632".parse().ok()).expect("a frame");
    let terrain = Terrain::from_fn(frame, |column, row| {
        90.0 * (column as f32 / 37.0).sin() * (row as f32 / 29.0).cos()
    });
    terrain.statistics().expect("heights");
    terrain
}

/// Corner to corner. Placing and indexing the obstacles is a part of the time.
fn least_seconds(planner: impl Fn() -> Planner) -> f64 {
    let run = |_| {
        let planner = planner().cache_bytes(0);
        let last = planner.terrain().frame().width() as f64 - 3.0;
        let began_s = processor_seconds();
        planner
            .plan(GridPoint::new(2.0, 2.0), GridPoint::new(last, last))
            .expect("a route");
        processor_seconds() - began_s
    };
    (0..RUNS).map(run).fold(f64::MAX, f64::min)
}

fn geojson(blobs: &[Blob], frame: &Frame) -> String {
    let polygon = |blob: &Blob| {
        let on_map = |[column, row]: [f64; 2]| frame.to_map(GridPoint::new(column, row));
        let corners = (0..=blob.radii.len()).map(|index| on_map(blob.corner(index)));
        let corners: Vec<_> = corners
            .map(|at| format!("[{:.3},{:.3}]", at.x, at.y))
            .collect();
        format!(
            r#"{{"type":"Polygon","coordinates":[[{}]]}}"#,
            corners.join(",")
        )
    };
    let crs = json!({"type": "name", "properties": {"name": "EPSG:32632"}});
    let polygons: Vec<_> = blobs.iter().map(polygon).collect();
    format!(
        r#"{{"type":"FeatureCollection","crs":{crs},"features":[{}]}}"#,
        polygons.join(",")
    )
}

/// The time that this process has run, which other work on the computer does not stretch. It needs Linux.
fn processor_seconds() -> f64 {
    const TICKS_A_SECOND: f64 = 100.0;
    let stat = std::fs::read_to_string("/proc/self/stat").expect("Linux's /proc");
    // The 12th and 13th fields after the name are the user's time and the system's.
    let fields = stat
        .rsplit(')')
        .next()
        .unwrap_or_default()
        .split_whitespace();
    let ticks = fields
        .skip(11)
        .take(2)
        .map(|field| field.parse::<f64>().expect("ticks"));
    ticks.sum::<f64>() / TICKS_A_SECOND
}

fn peak_megabytes() -> String {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    let kilobytes = line.and_then(|line| line.trim_end_matches("kB").trim().parse::<f64>().ok());
    kilobytes.map_or("unknown".to_owned(), |kilobytes| {
        format!("{:.0}", kilobytes / 1024.0)
    })
}

fn print_row(shape: &str, form: &str, (side, times): (usize, usize)) {
    let terrain = hills(side);
    let blobs = blobs(shape, side, times);
    let bare = || Planner::new(&terrain, Vehicle::tank());
    let mut reading_s = 0.0;
    let planning_s = if form == "mask" {
        let mut cells = vec![0.0; side * side];
        blobs.iter().for_each(|blob| blob.paint(&mut cells, side));
        let mask = Layer::from_values(terrain.frame(), cells).expect("a mask");
        least_seconds(|| bare().avoid(mask.clone()))
    } else {
        let file = tempfile::NamedTempFile::new().expect("a scratch file");
        std::fs::write(&file, geojson(&blobs, terrain.frame())).expect("a scratch file");
        let began_s = processor_seconds();
        let zones = VectorFile::new(file.path())
            .zones(&terrain)
            .expect("zones")
            .items;
        reading_s = processor_seconds() - began_s;
        least_seconds(|| bare().avoid_zones(zones.clone()))
    };
    let megabytes = peak_megabytes();
    println!("| {shape} x {times} | {form} | {reading_s:.2} | {planning_s:.2} | {megabytes} |");
}

fn print_margins() {
    let terrain = hills(SIZES[0].0);
    let rocks = Layer::from_fn(terrain.frame(), |column, row| {
        f32::from(column % 250 == 125 && row % 250 == 125)
    });
    println!("\n| Margin, cells | Tank among rocks, s | Helicopter, s |\n| --- | --- | --- |");
    for cells in [0.0, 1.2, 5.0, 20.0, 80.0] {
        let [tank_s, helicopter_s] = [Vehicle::tank(), Vehicle::helicopter()].map(|vehicle| {
            let planner = || {
                Planner::new(
                    &terrain,
                    vehicle.clone().with(Limit::Margin, cells * CELL_M),
                )
            };
            least_seconds(|| {
                if vehicle.flies() {
                    planner()
                } else {
                    planner().avoid(rocks.clone())
                }
            })
        });
        println!("| {cells} | {tank_s:.2} | {helicopter_s:.2} |");
    }
}

fn main() {
    let arguments: Vec<String> = std::env::args()
        .skip(1)
        .filter(|word| word != "--bench")
        .collect();
    match &arguments[..] {
        [shape, form, size] => {
            return print_row(
                shape,
                form,
                SIZES[size.parse::<usize>().expect("a size's number")],
            );
        }
        [only] if only == "margins" => return print_margins(),
        _ => {}
    }
    println!(
        "| Closed | As | Reading, s | Planning, s | Peak, MB |\n| --- | --- | --- | --- | --- |"
    );
    for size in 0..SIZES.len() {
        for row in [
            ["park", "mask"],
            ["park", "zones"],
            ["ponds", "mask"],
            ["ponds", "zones"],
        ] {
            let mut child = Command::new(std::env::current_exe().expect("this program's path"));
            assert!(
                child
                    .args(row)
                    .arg(size.to_string())
                    .status()
                    .expect("a process")
                    .success()
            );
        }
    }
    print_margins();
}
