//! Scenarios, behaviours, tracks and saves.

use switchback::sim::{Event, Mode, Scenario, Simulation};

use crate::support::{assert_near, faults, in_repository, mutate};

const SHIPPED: [&str; 3] = ["st_helens", "horde", "taxis"];

/// A yard of 2 m cells with a wall across most of its middle.
const YARD: &str = r#"
[terrain]
generate = { size = [61, 61], cell-size = 2, relief = 0 }
walls = [["cell:29,8", "cell:31,8", "cell:31,70", "cell:29,70"]]
[teams.cats]
hunts = ["mice"]
[teams.mice]
"#;

fn shipped(name: &str) -> Scenario {
    Scenario::open(in_repository(&format!("examples/scenarios/{name}.toml"))).unwrap()
}

fn yard(top: &str, vehicles: &str) -> Simulation {
    Simulation::new(Scenario::parse(&format!("{top}{YARD}{vehicles}"), "yard.toml").unwrap())
}

fn vehicle(name: &str, team: &str, start: &str, more: &str) -> String {
    format!(
        "[[vehicles]]\nname = '{name}'\nteam = '{team}'\nvehicle = 'land'\nstart = 'cell:{start}'\n{more}\n"
    )
}

fn run(simulation: &mut Simulation, ticks: u64) -> Vec<Event> {
    (0..ticks).flat_map(|_| simulation.step()).collect()
}

fn names(events: &[Event]) -> Vec<&str> {
    let mut names: Vec<_> = events.iter().map(|event| event.event).collect();
    names.dedup();
    names
}

fn assert_tracks_keep_limits(simulation: &Simulation) {
    for vehicle in simulation.vehicles() {
        assert_eq!(
            faults(vehicle.planner(), &vehicle.track()),
            [""; 0],
            "{}",
            vehicle.name()
        );
    }
}

#[test]
fn a_resumed_run_saves_the_same_bytes_and_every_track_passes_check() {
    let folder = tempfile::tempdir().unwrap();
    let [whole_path, halves_path] =
        ["whole.json", "halves.json"].map(|name| folder.path().join(name));
    for name in SHIPPED {
        let (mut whole, mut first_half) = (
            Simulation::new(shipped(name)),
            Simulation::new(shipped(name)),
        );
        let (events, mut events_in_halves) = (run(&mut whole, 600), run(&mut first_half, 300));
        first_half.save(&halves_path).unwrap();
        let mut second_half = Simulation::resume(shipped(name), &halves_path).unwrap();
        let one_thread = rayon::ThreadPoolBuilder::new()
            .num_threads(1)
            .build()
            .unwrap();
        events_in_halves.extend(one_thread.install(|| run(&mut second_half, 300)));
        whole.save(&whole_path).unwrap();
        second_half.save(&halves_path).unwrap();
        assert!(
            std::fs::read(&whole_path).unwrap() == std::fs::read(&halves_path).unwrap()
                && events == events_in_halves,
            "{name}"
        );
        assert!(
            names(&events).contains(&if name == "taxis" { "deliver" } else { "engage" }),
            "{name}: {:?}",
            names(&events)
        );
        assert!(
            whole
                .vehicles()
                .filter(|vehicle| vehicle.travelled_m() > 20.0)
                .count()
                + 1
                >= whole.vehicles().len(),
            "{name}"
        );
        assert_tracks_keep_limits(&whole);
    }
}

#[test]
fn a_hunter_does_not_see_through_a_wall_and_rejoins_its_patrol_when_it_loses_its_target() {
    let patrol =
        "patrol = ['cell:20,20', 'cell:20,10']\nneighbours = 40\nengage-range = 6\nturn-rate = 360";
    let with_mouse_at = |start: &str| {
        let mouse = vehicle(
            "mouse",
            "mice",
            start,
            "settings = { speed = 300 }\nheading = 180",
        );
        yard("", &(vehicle("cat", "cats", "26,20", patrol) + &mouse))
    };
    assert_eq!(names(&run(&mut with_mouse_at("35,20"), 120)), [""; 0]);
    let mut simulation = with_mouse_at("12,24");
    assert_eq!(names(&run(&mut simulation, 120)), ["hunt", "engage"]);
    // The mouse bolts out of the cat's senses.
    simulation.drive(1, 1.0, 0.0);
    assert!(names(&run(&mut simulation, 400)).ends_with(&["lost", "rejoined"]));
    assert_eq!(simulation.vehicles().next().unwrap().mode(), Mode::Patrol);
    assert_tracks_keep_limits(&simulation);
}

#[test]
fn a_vehicle_keeps_its_speed_and_its_rate_of_turn() {
    let mut simulation = yard(
        "",
        &vehicle(
            "cat",
            "cats",
            "5,30",
            "patrol = ['cell:25,30']\nturn-rate = 45\nsettings = { speed = 4 }",
        ),
    );
    run(&mut simulation, 50);
    // It turns from north to east in two seconds, at a mean of 55% of its speed, and has three more.
    let cat = simulation.vehicles().next().unwrap();
    assert_near(cat.travelled_m(), 16.4, 1e-6, "metres");
    assert_near(cat.body().heading_deg, 90.0, 1e-6, "heading");
}

#[test]
fn a_search_is_spread_over_steps_and_survives_a_save() {
    let scenario = || {
        yard(
            "search-budget = 40\n",
            &vehicle("cat", "cats", "20,40", "patrol = ['cell:40,40']"),
        )
    };
    let (mut simulation, file) = (scenario(), tempfile::NamedTempFile::new().unwrap());
    run(&mut simulation, 7);
    assert!(
        simulation
            .vehicles()
            .all(|cat| cat.is_searching() && cat.travelled_m() == 0.0)
    );
    simulation.save(file.path()).unwrap();
    let mut resumed = Simulation::resume(scenario().scenario().clone(), file.path()).unwrap();
    let [a, b] = [&mut simulation, &mut resumed].map(|simulation| {
        run(simulation, 100);
        simulation.vehicles().next().unwrap().track()
    });
    assert!(a == b && a[0] != a[a.len() - 1]);
}

#[test]
fn a_path_that_stops_short_is_labelled_partial() {
    let closed = YARD.replace(",8\"", ",-8\"");
    let text = closed + &vehicle("cat", "cats", "5,30", "patrol = ['cell:55,30']");
    let mut simulation = Simulation::new(Scenario::parse(&text, "closed.toml").unwrap());
    assert_eq!(names(&run(&mut simulation, 30)), ["partial-route"]);
    assert!(
        simulation
            .vehicles()
            .all(|cat| cat.is_partial() && cat.activity().contains("partial"))
    );
}

#[test]
fn a_pack_shares_one_search_for_a_target_that_stands_still() {
    let cats = vehicle(
        "cat",
        "cats",
        "10,40",
        "count = 12\nscatter = 15\nalways-knows = true\nengage-range = 3\nradius = 0",
    );
    let mut simulation = yard(
        "step = 0.5\n",
        &(cats + &vehicle("mouse", "mice", "50,40", "radius = 0")),
    );
    run(&mut simulation, 80);
    assert_eq!(simulation.shared_searches(), 1);
    assert!(
        simulation
            .vehicles()
            .take(12)
            .all(|cat| cat.engagements() > 0)
    );
}

#[test]
fn a_hunter_with_a_turn_radius_keeps_it_as_it_replans() {
    let cat = vehicle(
        "cat",
        "cats",
        "10,40",
        "always-knows = true\nsettings = { turn-radius = 6, speed = 6 }\nengage-range = 1",
    );
    let mouse = vehicle(
        "mouse",
        "mice",
        "20,20",
        "patrol = ['cell:8,10', 'cell:20,50', 'cell:50,20']\nsettings = { speed = 7 }",
    );
    let mut simulation = yard("", &(cat + &mouse));
    run(&mut simulation, 400);
    assert!(simulation.vehicles().next().unwrap().travelled_m() > 150.0);
    assert_tracks_keep_limits(&simulation);
}

#[test]
fn a_driven_vehicle_stops_at_a_wall() {
    let mut simulation = yard("", &vehicle("cat", "cats", "20,30", "heading = 90"));
    simulation.drive(0, 1.0, 0.0);
    run(&mut simulation, 50);
    assert_near(
        simulation.vehicles().next().unwrap().body().at.column,
        28.5,
        0.5,
        "column",
    );
    assert_tracks_keep_limits(&simulation);
}

#[test]
fn a_mistake_in_a_scenario_gets_its_line_and_the_fix() {
    for (team, start, more, line, fix) in [
        ("dogs", "5,5", "", 10, "cats, mice"),
        ("cats", "30,30", "", 12, "Move the point"),
        ("cats", "5,500", "", 12, "covers"),
        ("cats", "5,5", "petrol = []", 13, "patrol"),
        ("cats", "5,5", "turn-rate = -3", 13, "0.1 to"),
        ("cats", "5,5", "settings = { sped = 3 }", 13, "speed"),
        ("cats", "5,5", "tank = 100", 13, "depots"),
    ] {
        let Err(error) = Scenario::parse(
            &format!("{YARD}{}", vehicle("cat", team, start, more)),
            "yard.toml",
        ) else {
            panic!("{more} passed")
        };
        let message = error.to_string();
        assert!(
            message.starts_with(&format!("yard.toml: line {line}:")) && message.contains(fix),
            "{message}"
        );
    }
}

#[test]
fn a_version_1_save_opens_and_a_damaged_or_newer_one_is_refused() {
    let scenario = Scenario::open(in_repository("tests/fixtures/scenario_v1.toml")).unwrap();
    let text = std::fs::read_to_string(in_repository("tests/fixtures/simulation_v1.json")).unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    let resume = |text: &str| {
        std::fs::write(file.path(), text)
            .map(|()| Simulation::resume(scenario.clone(), file.path()))
            .unwrap()
    };
    let mut simulation = resume(&text).unwrap();
    assert_eq!(simulation.tick(), 40);
    assert!(names(&run(&mut simulation, 400)).contains(&"deliver"));
    for (spoilt, said) in [
        (text.replace("\"version\":1", "\"version\":3"), "newer"),
        (text[..500].to_owned(), "damaged"),
        (text.replace("\"cat 1\"", "\"dog\""), "other vehicles"),
    ] {
        assert!(
            resume(&spoilt).is_err_and(|error| error.to_string().contains(said)),
            "{said}"
        );
    }
    let mut rng = fastrand::Rng::with_seed(1);
    let digits: Vec<_> = text
        .match_indices(|c: char| c.is_ascii_digit())
        .map(|(at, _)| at)
        .collect();
    let opened = (0..150).filter_map(|_| {
        let (mut spoilt, at) = (text.clone(), *rng.choice(&digits).unwrap());
        spoilt.replace_range(
            at..=at,
            rng.choice(["9", "-7", "1e300", "99999999999", "0"])
                .unwrap(),
        );
        resume(&spoilt)
            .ok()
            .map(|mut simulation| run(&mut simulation, 6))
    });
    assert!((1..150).contains(&opened.count()));
}

#[test]
fn a_version_1_save_made_in_the_middle_of_a_search_resumes_and_the_vehicle_arrives() {
    // The first release wrote it after 4 ticks, when the scout's search had had 400 expansions.
    let scenario = Scenario::open(in_repository("tests/fixtures/searching_v1.toml")).unwrap();
    let save = in_repository("tests/fixtures/searching_v1.json");
    let mut simulation = Simulation::resume(scenario, save).unwrap();
    let scout = simulation.vehicles().next().unwrap();
    assert!(scout.is_searching());
    assert_eq!(scout.travelled_m(), 0.0);
    let goal = scout.goal().unwrap();
    let frame = scout.planner().terrain().frame();
    let goal_on_map = frame.to_map(goal);

    // It turns back at once, so it may be past the goal by the end of a step. Its track is not.
    let has_arrived = |simulation: &Simulation| {
        let track = simulation.vehicles().next().unwrap().track();
        let mut passed = track.iter();
        passed.any(|at| (at.x - goal_on_map.x).hypot(at.y - goal_on_map.y) < 0.01)
    };
    while !has_arrived(&simulation) {
        assert!(simulation.tick() < 400, "the scout has not arrived");
        let events = simulation.step();
        assert_eq!(names(&events), [""; 0]);
    }
    assert_tracks_keep_limits(&simulation);
}

#[test]
fn a_damaged_scenario_runs_or_is_refused() {
    let sound = std::fs::read(in_repository("tests/fixtures/scenario_v1.toml")).unwrap();
    // Its ground stays whole, because a digit more would only make it slow to generate.
    let ground = "generate = { size = [40, 40], cell-size = 5, relief = 4 }";
    let sound = String::from_utf8(sound).unwrap().replace(ground, "@");
    let mut rng = fastrand::Rng::with_seed(1);
    let opened = (0..400).filter_map(|_| {
        let mut bytes = sound.clone().into_bytes();
        mutate(&mut rng, &mut bytes);
        let scenario = Scenario::parse(
            &String::from_utf8_lossy(&bytes).replacen('@', ground, 1),
            "damaged.toml",
        );
        scenario
            .ok()
            .map(|scenario| run(&mut Simulation::new(scenario), 3))
    });
    assert!((1..400).contains(&opened.count()));
}
