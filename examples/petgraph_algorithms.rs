//! petgraph's own algorithms, on the implicit graph and on a stored window of it.

use switchback::petgraph::algo::{astar, dijkstra, kosaraju_scc};
use switchback::petgraph::visit::EdgeRef;
use switchback::{GridPoint, Moves, Planner, Terrain, Vehicle, Window};

fn main() -> switchback::Result<()> {
    let terrain = Terrain::open("dem/st_helens.tif")?;
    let planner = Planner::new(&terrain, Vehicle::tank()).moves(Moves::Sixteen);
    let graph = planner.graph()?;
    let (from, to) = (GridPoint::new(15.0, 100.0), GridPoint::new(110.0, 95.0));
    let (start, goal) = (graph.node(from)?, graph.node(to)?);

    match astar(
        &graph,
        start,
        |node| node == goal,
        |edge| *edge.weight(),
        |node| graph.estimate(node, goal),
    ) {
        Some((cost, nodes)) => {
            println!("petgraph's A*:   {cost:.1} m through {} cells", nodes.len())
        }
        None => println!("petgraph's A*:   no path"),
    }
    println!(
        "Switchback's A*: {:.1} m",
        planner.plan(from, to)?.raw().cost()
    );

    let costs = dijkstra(&graph, start, None, |edge| *edge.weight());
    println!(
        "{} cells are within a drive of 2 km",
        costs.values().filter(|&&cost| cost <= 2000.0).count()
    );

    let crater = graph.to_graph(Window {
        column: 45,
        row: 35,
        width: 40,
        height: 35,
    })?;
    println!(
        "The crater's {} cells form {} separate regions",
        crater.node_count(),
        kosaraju_scc(&crater).len()
    );

    // petgraph's traits cannot fail, so a read error waits here.
    graph.health()
}
