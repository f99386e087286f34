//! The planner's own A* agrees with petgraph's algorithms on the same graph.

use fastrand::Rng;
use switchback::petgraph::algo::{astar, dijkstra};
use switchback::petgraph::visit::{EdgeRef, IntoEdgeReferences, IntoEdges};
use switchback::{Error, Limit, Moves, Planner, Smoothing, Vehicle, Window};

use crate::support::{
    assert_near, cell, climber, faults, flat, hills, pitched, random_cell, random_layer, shaped,
};

const FIXED: [(Moves, usize); 5] = [
    (Moves::Four, 4),
    (Moves::Eight, 8),
    (Moves::Sixteen, 16),
    (Moves::ThirtyTwo, 32),
    (Moves::FortyEight, 48),
];

fn assert_optimal(dress: impl Fn(Planner, &mut Rng) -> Planner) {
    for (moves, _) in FIXED {
        let mut routes = 0;
        for seed in 0..6 {
            // Wide enough to span more than one tile of edges.
            let (terrain, mut rng) = (hills(seed, 70, 18), Rng::with_seed(seed));
            let planner = dress(Planner::new(&terrain, climber()), &mut rng)
                .moves(moves)
                .smoothing(Smoothing::Off);
            let graph = planner.graph().unwrap();
            let stored = graph
                .to_graph(Window {
                    column: 0,
                    row: 0,
                    width: 70,
                    height: 18,
                })
                .unwrap();
            let index = |node| {
                stored
                    .node_indices()
                    .find(|&index| stored[index] == node)
                    .unwrap()
            };
            let from = random_cell(&mut rng, terrain.frame());
            let start = graph.node(from).unwrap();
            let costs = dijkstra(&graph, start, None, |edge| *edge.weight());
            let stored_costs = dijkstra(&stored, index(start), None, |edge| *edge.weight());
            for to in (0..8)
                .map(|_| random_cell(&mut rng, terrain.frame()))
                .filter(|&to| to != from)
            {
                let (goal, case) = (
                    graph.node(to).unwrap(),
                    format!("{moves:?}, seed {seed}, {from:?} to {to:?}"),
                );
                match (
                    planner.plan(from, to),
                    costs.get(&goal),
                    stored_costs.get(&index(goal)),
                ) {
                    (Ok(plan), Some(&best), Some(&stored_best)) => {
                        assert_near(plan.raw().cost(), best, 1e-4 * best + 1e-3, &case);
                        assert_near(stored_best, best, 1e-6, &case);
                        assert!(
                            graph.estimate(start, goal) <= best,
                            "{case}: the estimate is too high"
                        );
                        assert_eq!(planner.check(plan.raw().points()).unwrap(), [], "{case}");
                        routes += 1;
                    }
                    (Err(Error::NoRoute(_)), None, None) => {}
                    (ours, best, stored) => panic!(
                        "{case}: {:?}, {best:?}, {stored:?}",
                        ours.map(|p| p.raw().cost())
                    ),
                }
            }
        }
        assert!(
            routes >= 10,
            "{moves:?} had only {routes} routes to compare"
        );
    }
}

#[test]
fn fixed_moves_give_the_optimum() {
    assert_optimal(|planner, _| planner);
}

#[test]
fn fixed_moves_give_the_optimum_round_blocked_cells() {
    assert_optimal(|planner, rng| {
        let mask = random_layer(planner.terrain().frame(), || f32::from(rng.f32() < 0.06));
        planner.avoid(mask)
    });
}

#[test]
fn fixed_moves_give_the_optimum_with_cost_factors() {
    for choices in [
        [1.0, 1.0, 2.5, 40.0],
        [0.05, 0.5, 1.0, 3.0],
        [0.0, 0.0, 0.4, 2.0],
    ] {
        assert_optimal(|planner, rng| {
            let factors = random_layer(planner.terrain().frame(), || choices[rng.usize(..4)]);
            planner.cost_factors(factors)
        });
    }
}

#[test]
fn fixed_moves_give_the_least_time_for_a_walker() {
    assert_optimal(|planner, _| planner.with_vehicle(Vehicle::hiker()));
}

#[test]
fn open_ground_has_an_edge_for_each_move() {
    for (moves, count) in FIXED {
        let graph = Planner::new(&flat(11, 11), Vehicle::land())
            .moves(moves)
            .graph()
            .unwrap();
        assert_eq!(graph.edges(graph.node(cell(5, 5)).unwrap()).count(), count);
    }
}

#[test]
fn every_edge_passes_the_check_and_weighs_its_cost() {
    let planner = Planner::new(&hills(2, 14, 14), climber()).moves(Moves::ThirtyTwo);
    let graph = planner.graph().unwrap();
    assert!(graph.edge_references().count() > 500);
    for edge in graph.edge_references() {
        let leg = [edge.source(), edge.target()].map(|node| graph.point(node));
        assert_eq!(planner.check(&leg).unwrap(), []);
        assert_near(
            *edge.weight(),
            planner.route(&leg).unwrap().cost(),
            0.01,
            format!("{edge:?}"),
        );
    }
}

#[test]
fn a_window_keeps_only_its_own_edges_and_must_fit() {
    let graph = Planner::new(&flat(11, 11), Vehicle::land())
        .moves(Moves::Four)
        .graph()
        .unwrap();
    let stored = graph
        .to_graph(Window {
            column: 4,
            row: 2,
            width: 3,
            height: 2,
        })
        .unwrap();
    assert_eq!((stored.node_count(), stored.edge_count()), (6, 14));
    assert!(
        graph
            .to_graph(Window {
                column: 9,
                row: 0,
                width: 3,
                height: 2
            })
            .is_err()
    );
}

#[test]
fn petgraph_flies_an_aircraft_over_a_wall() {
    let wall = shaped(21, 4, |column, _| if column == 10.0 { 25.0 } else { 0.0 });
    let aircraft = pitched(Vehicle::air(), 25.0, 25.0).with(Limit::Clearance, 10.0);
    let planner = Planner::new(&wall, aircraft).moves(Moves::Eight);
    let graph = planner.graph().unwrap();
    let [start, goal] = [cell(0, 1), cell(20, 1)].map(|at| graph.node(at).unwrap());
    let (cost, nodes) = astar(
        &graph,
        start,
        |node| node == goal,
        |edge| *edge.weight(),
        |node| graph.estimate(node, goal),
    )
    .unwrap();
    let flight: Vec<_> = nodes.iter().map(|&node| graph.point(node)).collect();
    assert_eq!(faults(&planner, &flight), [""; 0]);
    assert_near(cost, 2.0 * 100.0_f64.hypot(25.0), 3.0, "cost");
}

#[test]
fn petgraphs_other_algorithms_run_on_the_implicit_graph() {
    use switchback::petgraph::algo::{bidirectional_dijkstra, k_shortest_path, tarjan_scc};
    let terrain = hills(2, 14, 12);
    let wall = switchback::Layer::from_fn(terrain.frame(), |column, _| f32::from(column == 9));
    let planner = Planner::new(&terrain, climber())
        .moves(Moves::Eight)
        .avoid(wall);
    let graph = planner.graph().unwrap();
    let stored = graph.to_graph(Window::new(0, 0, 14, 12)).unwrap();
    let sizes = |mut sizes: Vec<usize>| {
        sizes.retain(|&size| size > 1);
        sizes.sort_unstable();
        sizes
    };
    let parts = sizes(tarjan_scc(&graph).iter().map(Vec::len).collect());
    assert!(parts.len() >= 2 && parts == sizes(tarjan_scc(&stored).iter().map(Vec::len).collect()));

    let start = graph.node(cell(3, 5)).unwrap();
    let costs = dijkstra(&graph, start, None, |edge| *edge.weight());
    let [first, second] =
        [1, 2].map(|k| k_shortest_path(&graph, start, None, k, |edge| *edge.weight()));
    assert!(costs.len() > 20);
    for (&node, &cost) in &costs {
        let both_ways = bidirectional_dijkstra(&graph, start, node, |edge| *edge.weight());
        for found in [
            first[&node],
            both_ways.filter(|_| node != start).unwrap_or(cost),
        ] {
            assert_near(found, cost, 1e-2, "cost");
        }
        assert!(both_ways.is_some() || node == start);
        assert!(second.get(&node).is_none_or(|&it| it >= first[&node]));
    }
}
