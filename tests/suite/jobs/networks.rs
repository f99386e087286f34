//! Roads as OpenStreetMap tags them.

use fastrand::Rng;
use switchback::petgraph::algo::dijkstra;
use switchback::petgraph::graph::{DiGraph, NodeIndex};
use switchback::{Frame, GridPoint, Place, Planner, Road, RoadKinds, Spec, Terrain, Vehicle};

use super::*;
use crate::support::in_repository;

const ACROSS: &[[f64; 2]] = &[[-800.0, 0.0], [800.0, 0.0]];
/// So slow off the road that only roads matter.
const CRAWLER: &str = "--speed 0.01 --road-speed 50 --minimize time";

fn plan(folder: &Folder, ends: [f64; 2], more: &str, status: i32) -> Value {
    folder.json(
        &format!(
            "plan {DEM} --from {} --to {} --roads roads.geojson {more}",
            xy(ends[0], 0.0),
            xy(ends[1], 0.0)
        ),
        status,
    )
}

/// The km/h eastwards and westwards along a line with these tags, or 0 where it is no road.
fn speeds_km_h(vehicle: &str, tags: Value) -> [f64; 2] {
    let folder = flat();
    folder.write(
        "roads.geojson",
        &lines(&[
            (ACROSS, tags),
            (&[[0.0, 900.0], [9.0, 900.0]], json!({"highway": "road"})),
        ]),
    );
    [[-800.0, 800.0], [800.0, -800.0]].map(|ends| {
        let route = &plan(&folder, ends, &format!("--vehicle {vehicle} {CRAWLER}"), 0)["route"];
        (3.6 * number(&route["on_road_m"]) / number(&route["time_s"])).round()
    })
}

#[test]
fn tags_say_who_may_use_a_road_which_way_and_how_fast() {
    let table = [
        ("land", json!({"highway": "track"}), [15.0; 2]),
        (
            "land",
            json!({"highway": "track", "maxspeed": "20 mph"}),
            [32.0; 2],
        ),
        (
            "land",
            json!({"highway": "primary", "maxspeed": "DE:zone:30"}),
            [30.0; 2],
        ),
        (
            "land",
            json!({"highway": "primary", "maxspeed": "none"}),
            [60.0; 2],
        ),
        (
            "land",
            json!({"highway": "primary", "maxspeed": "70;40", "maxspeed:backward": "20"}),
            [40.0, 20.0],
        ),
        (
            "land",
            json!({"highway": "service", "other_tags": r#""name"=>"A \"B\"","oneway"=>"-1""#}),
            [0.0, 15.0],
        ),
        ("land", json!({"highway": "motorway"}), [100.0, 0.0]),
        (
            "land",
            json!({"fclass": "tertiary", "oneway": "F", "bridge": "F", "maxspeed": 0}),
            [40.0, 0.0],
        ),
        ("land", json!({"railway": "rail"}), [0.0; 2]),
        ("land", json!({"name": "Border"}), [0.0; 2]),
        ("land", json!({"highway": "construction"}), [0.0; 2]),
        (
            "land",
            json!({"highway": "track", "access": "private"}),
            [0.0; 2],
        ),
        (
            "land",
            json!({"highway": "track", "access": "no", "motor_vehicle": "yes"}),
            [15.0; 2],
        ),
        ("land", json!({"highway": "footway"}), [0.0; 2]),
        ("rover", json!({"highway": "footway"}), [6.0; 2]),
        (
            "tank",
            json!({"highway": "track", "maxweight": "7.5"}),
            [0.0; 2],
        ),
    ];
    for (vehicle, tags, expected) in table {
        assert_eq!(
            speeds_km_h(vehicle, tags.clone()),
            expected,
            "{vehicle} on {tags}"
        );
    }
}

#[test]
fn a_table_replaces_the_speeds_of_kinds_and_a_walker_may_ride() {
    let folder = flat();
    folder.write(
        "roads.geojson",
        &lines(&[(ACROSS, json!({"highway": "track", "oneway": "yes"}))]),
    );
    folder.write("kinds.csv", "Kind;Speed_kmh\r\ntrack;36\r\n");
    let time_s = |ends, more: &str| {
        number(
            &plan(
                &folder,
                ends,
                &format!("--vehicle hiker --road-kinds kinds.csv {more}"),
                0,
            )["route"]["time_s"],
        )
    };
    let walked_s = 1600.0 / (6.0 / 3.6 * (-0.175_f64).exp());
    assert_near(time_s([-800.0, 800.0], "--ride"), 160.0, 0.2, "riding");
    assert_near(time_s([-800.0, 800.0], ""), walked_s, 1.0, "walking");
    assert_near(
        time_s([800.0, -800.0], "--ride"),
        walked_s,
        1.0,
        "walking against the traffic",
    );
    folder.write("kinds.csv", "kind,speed_kmh\ntrack,fast\n");
    assert!(
        RoadKinds::open(folder.path("kinds.csv"))
            .unwrap_err()
            .to_string()
            .contains("line 2")
    );
}

#[test]
fn a_pbf_file_gives_its_highways() {
    let folder = flat();
    let bytes = std::fs::read(in_repository("tests/fixtures/roads.osm.pbf")).unwrap();
    std::fs::write(folder.path("roads.geojson"), &bytes).unwrap();
    let route = &plan(
        &folder,
        [-800.0, 800.0],
        &format!("--vehicle land {CRAWLER}"),
        0,
    )["route"];
    assert_near(
        number(&route["time_s"]),
        2800.0 / 5.0,
        2.0,
        "round by the track, and not along the stream",
    );
    std::fs::write(folder.path("roads.geojson"), &bytes[..bytes.len() - 20]).unwrap();
    assert!(
        plan(&folder, [-800.0, 800.0], "--vehicle land", 2)["reason"]
            .as_str()
            .unwrap()
            .contains("cut short")
    );
}

#[test]
fn a_bridge_in_three_parts_runs_straight_over_a_river_and_is_entered_only_at_its_ends() {
    let folder = ground(|east_m, _| {
        if east_m.abs() < 290.0 {
            5.0
        } else {
            100.0 + 10.0 * f64::from(east_m > 0.0)
        }
    });
    let (road, bridge) = (
        json!({"highway": "road"}),
        json!({"highway": "road", "bridge": "viaduct"}),
    );
    let at = |east_m: f64| [east_m, 0.0];
    folder.write(
        "roads.geojson",
        &lines(&[
            (&[at(-800.0), at(-300.0)], road.clone()),
            (&[at(-300.0), at(-120.0)], bridge.clone()),
            (&[at(120.0), at(-120.0)], bridge.clone()),
            (&[at(120.0), at(300.0)], bridge),
            (&[at(300.0), at(800.0)], road.clone()),
            (&[[-120.0, -500.0], [-120.0, 500.0]], road),
        ]),
    );
    let area = |north_m: f64| {
        let corners = [
            [-1.0, -1.0],
            [1.0, -1.0],
            [1.0, 1.0],
            [-1.0, 1.0],
            [-1.0, -1.0],
        ];
        json!([corners.map(|[east, north]| utm([50.0 * east, north_m * north]))])
    };
    folder.write("river.geojson", &shape("Polygon", area(1100.0), json!({})));
    let route = plan(
        &folder,
        [-800.0, 800.0],
        "--vehicle truck --avoid river.geojson",
        0,
    )["route"]
        .clone();
    assert_near(number(&route["ascent_m"]), 10.0, 0.05, "ascent");
    assert_near(number(&route["length_m"]), 1600.7, 0.3, "length");

    plan(&folder, [-800.0, -120.0], "--vehicle truck --no-explain", 1);
    folder.write(
        "off.geojson",
        &lines(&[(&[at(-800.0), at(-120.0), [-120.0, 400.0]], json!({}))]),
    );
    let report = folder.json(
        &format!("check {DEM} off.geojson --vehicle truck --roads roads.geojson"),
        1,
    );
    assert_eq!(report["breaches"][0]["limit"], "roads");

    // A zone drawn on the bridge closes it, unless it is said to be water.
    for (properties, status) in [(json!({}), 1), (json!({"natural": "water"}), 0)] {
        folder.write("zone.geojson", &shape("Polygon", area(50.0), properties));
        plan(
            &folder,
            [-800.0, 800.0],
            "--vehicle truck --avoid zone.geojson --no-explain",
            status,
        );
    }
}

#[test]
fn on_a_network_alone_the_costs_are_those_of_dijkstra() {
    let terrain = Terrain::from_fn(Frame::local(130, 130, 10.0).unwrap(), |_, _| 0.0);
    for seed in 0..4 {
        let mut rng = Rng::with_seed(seed);
        let places = Vec::from_iter((0..144).map(|node| {
            GridPoint::new(
                f64::from(node % 12 * 10 + 5) + rng.f64() * 4.0,
                f64::from(node / 12 * 10 + 5) + rng.f64() * 4.0,
            )
        }));
        let (mut graph, mut roads) = (DiGraph::<(), f64>::new(), Vec::new());
        let nodes = Vec::from_iter((0..144).map(|_| graph.add_node(())));
        for (one, other) in (0..144).flat_map(|node| [(node, node + 1), (node, node + 12)]) {
            if other >= 144 || other % 12 < one % 12 || rng.f64() < 0.1 {
                continue;
            }
            let (from, to) = if rng.bool() {
                (one, other)
            } else {
                (other, one)
            };
            let speed_m_s = 2.0 + 20.0 * rng.f64();
            let time_s = 10.0
                * (places[from].column - places[to].column)
                    .hypot(places[from].row - places[to].row)
                / speed_m_s;
            let road = Road::new([places[from], places[to]]).speed_m_s(speed_m_s);
            graph.add_edge(nodes[from], nodes[to], time_s);
            if rng.f64() < 0.3 {
                roads.push(road.one_way());
            } else {
                graph.add_edge(nodes[to], nodes[from], time_s);
                roads.push(road);
            }
        }
        let vehicle = Vehicle::land()
            .with_spec(Spec::Speed, 1e-4)
            .with_setting("minimize", "time")
            .unwrap();
        let planner = Planner::new(&terrain, vehicle)
            .roads(roads)
            .road_speed_m_s(30.0);
        let expected = dijkstra(&graph, nodes[70], None, |edge| *edge.weight());
        assert!(expected.len() > 100);
        let reach = planner.reach(places[70]).unwrap();
        let sites = Vec::from_iter(places.iter().map(|&at| Place::new(at)));
        // With one goal the matrix searches backwards.
        let to_the_last = planner
            .matrix(&sites, &sites[143..], f64::INFINITY)
            .unwrap();
        for (node, &time_s) in expected.iter().map(|(node, time_s)| (node.index(), time_s)) {
            assert_near(
                reach.cost_at(places[node]).unwrap(),
                time_s,
                1e-4 * time_s + 1e-3,
                format!("node {node} of seed {seed}"),
            );
        }
        if let Some(&time_s) = expected.get(&NodeIndex::new(143)) {
            assert_near(
                to_the_last.cost(70, 0).unwrap(),
                time_s,
                1e-4 * time_s,
                "backwards",
            );
            assert_near(
                planner
                    .plan(places[70], places[143])
                    .unwrap()
                    .route()
                    .cost(),
                time_s,
                0.01 * time_s,
                "plan",
            );
            assert_near(
                planner
                    .corridor(places[70], places[143], 1.0)
                    .unwrap()
                    .best_cost(),
                time_s,
                1e-4 * time_s,
                "corridor",
            );
        }
    }
}
