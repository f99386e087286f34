//! What the fuzz targets share. Each writes its input to files and opens them as a user would.

use std::path::PathBuf;
use std::sync::LazyLock;

use switchback::{Crs, DemOptions, Frame, GridPoint, Planner, Terrain, Vehicle};

/// A valid file may be huge. Only one of at most this many cells is read whole.
const MOST_CELLS_READ: usize = 1 << 22;

static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = std::env::temp_dir().join(format!("switchback-fuzz-{}", std::process::id()));
    std::fs::create_dir_all(&folder).expect("a scratch folder");
    folder
});

static PLANNER: LazyLock<Planner> = LazyLock::new(|| {
    let crs = Crs::parse("EPSG:26710").expect("a known CRS");
    let frame = Frame::new(
        50,
        70,
        [557_800.0, 200.0, 0.0, 5_122_000.0, 0.0, -200.0],
        Some(crs),
    )
    .expect("a frame");
    Planner::new(
        &Terrain::from_fn(frame, |column, row| (column * row) as f32),
        Vehicle::fixed_wing(),
    )
});

/// Saves a file and gives its path.
pub fn save(name: &str, bytes: &[u8]) -> PathBuf {
    let path = FOLDER.join(name);
    std::fs::write(&path, bytes).expect("a scratch file");
    path
}

/// Saves a DEM, opens it and reads its cells.
pub fn open_dem(name: &str, bytes: &[u8]) {
    let path = save(name, bytes);
    let opened = Terrain::open(&path)
        .or_else(|_| Terrain::open_with(&path, &DemOptions::default().cell_size_m(10.0)));
    let Ok(terrain) = opened else { return };
    let frame = terrain.frame();
    if frame.width() * frame.height() <= MOST_CELLS_READ {
        let _ = terrain.statistics();
    }
    let _ = frame
        .to_lat_lon(frame.to_map(GridPoint::new(0.0, 0.0)))
        .map(|at| frame.locate(at));
}

/// Saves a mission, reads it, and checks it for an aeroplane and for a rotorcraft.
pub fn open_mission(name: &str, bytes: &[u8]) {
    let Ok(mission) = switchback::Mission::open(save(name, bytes)) else {
        return;
    };
    let _ = PLANNER.check_mission(&mission);
    let _ = Planner::new(PLANNER.terrain(), Vehicle::multirotor()).lift(&mission);
}

/// Saves a route, reads it and checks it.
pub fn open_route(name: &str, bytes: &[u8]) {
    let _ = switchback::read_route(save(name, bytes), PLANNER.terrain())
        .and_then(|points| PLANNER.check(&points));
    let _ = switchback::read_lines(save(name, bytes), PLANNER.terrain())
        .and_then(|lines| PLANNER.check_lines(&lines));
}

/// Reads a file of shapes in each way that it may be used, and checks a leg among them.
pub fn open_shapes(path: &std::path::Path) {
    let crs = Crs::parse("EPSG:4326").expect("a known CRS");
    let frame =
        Frame::new(20, 20, [8.0, 0.0025, 0.0, 47.04, 0.0, -0.002], Some(crs)).expect("a frame");
    let terrain = Terrain::from_fn(frame, |column, row| (500 + column * row) as f32);
    let leg = [[8.01, 47.02, 900.0].into(), [8.04, 47.02, 900.0].into()];
    let file = switchback::VectorFile::new(path);
    for zones in [file.zones(&terrain), file.keep_within(&terrain)]
        .into_iter()
        .flatten()
    {
        let _ = Planner::new(&terrain, Vehicle::air())
            .avoid_zones(zones.items)
            .check(&leg);
    }
    if let Ok(roads) = file.roads(&terrain) {
        let planner = Planner::new(&terrain, Vehicle::truck()).roads(roads.items);
        let _ = planner.check(&leg);
        let _ = planner.reach(switchback::GridPoint::new(5.0, 5.0));
    }
}

/// Saves an image with a world file that lays it over a small DEM, and draws a map with it.
pub fn open_imagery(bytes: &[u8]) {
    save("photo.wld", b"20\n0\n0\n-20\n557810\n5121990\n");
    let Ok(terrain) = PLANNER
        .terrain()
        .clone()
        .with_imagery(save("photo.img", bytes))
    else {
        return;
    };
    let planner = Planner::new(&terrain, Vehicle::land());
    if let Ok(plan) = planner.plan(GridPoint::new(0.0, 0.0), GridPoint::new(3.0, 3.0)) {
        let _ = plan.save(FOLDER.join("map.png"));
    }
}
