//! A* a step at a time, on a 12 x 9 grid with rocks.

use switchback::{Frame, GridPoint, Layer, MapPoint, Moves, Planner, Terrain, Trip, Vehicle};

const MAP: [&str; 9] = [
    "............",
    "............",
    ".....#......",
    ".....#..##..",
    ".S...#...#G.",
    ".....#...#..",
    "...###......",
    "............",
    "............",
];

fn main() -> switchback::Result<()> {
    let frame = Frame::local(12, 9, 1.0)?;
    let rocks = Layer::from_fn(&frame, |column, row| {
        f32::from(MAP[row].as_bytes()[column] == b'#')
    });
    let flat = Terrain::from_fn(frame.clone(), |_, _| 0.0);
    let planner = Planner::new(&flat, Vehicle::land())
        .avoid(rocks)
        .moves(Moves::Eight);
    let mut search = planner.search(&Trip::new(
        GridPoint::new(1.0, 4.0),
        GridPoint::new(10.0, 4.0),
    ))?;

    let mut map: Vec<Vec<char>> = MAP.iter().map(|row| row.chars().collect()).collect();
    let mut mark = |at: GridPoint, symbol| {
        let square = &mut map[at.row.round() as usize][at.column.round() as usize];
        if !"SG".contains(*square) {
            *square = symbol;
        }
    };
    let name = |at: GridPoint| format!("{},{}", at.column, at.row);

    println!("{:>5} {:>6} {:>6} {:>6}  parent", "cell", "f", "g", "h");
    while let Some(node) = search.step() {
        let parent = node.parent.map_or("-".to_owned(), name);
        println!(
            "{:>5} {:6.2} {:6.2} {:6.2}  {parent}",
            name(node.at),
            node.f(),
            node.g,
            node.h
        );
        mark(node.at, 'x');
    }
    search.open().for_each(|node| mark(node.at, 'o'));
    let plan = search.finish()?;
    plan.raw()
        .points()
        .iter()
        .for_each(|point| mark(frame.to_grid(MapPoint::new(point.x, point.y)), '*'));

    println!("\n# rock, x expanded, o open, * path");
    map.iter()
        .for_each(|row| println!("{}", String::from_iter(row)));
    println!(
        "The path costs {:.2}, and {:.2} when smoothed.",
        plan.raw().cost(),
        plan.route().cost()
    );
    Ok(())
}
