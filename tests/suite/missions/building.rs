//! Missions that are built from items, and those that an autopilot would refuse.

use switchback::{
    Altitude, Autopilot, Command, Fault, Fence, FenceShape, MissionItem, Refusal, Vehicle,
};

use super::*;

/// From 1 km west of the middle to 1 km east of it.
fn hop(altitude_m: f64, frame: Altitude) -> Mission {
    let (home, goal) = (at(-1000.0, 0.0), at(1000.0, 0.0));
    let items = [
        MissionItem::navigation(Command::TakeOff, home, altitude_m, Altitude::Home),
        MissionItem::action(Command::ChangeSpeed, [1.0, 8.0, -1.0, 0.0]),
        MissionItem::navigation(Command::Waypoint, goal, altitude_m, frame)
            .with_params([5.0, 0.0, 0.0, 90.0]),
        MissionItem::navigation(Command::Land, goal, 0.0, Altitude::Home),
    ];
    Mission::new(home).with_items(items).unwrap()
}

fn circle(north_m: f64, radius_m: f64) -> Fence {
    let shape = FenceShape::Circle {
        centre: at(0.0, north_m),
        radius_m,
    };
    Fence {
        is_inclusion: false,
        shape,
    }
}

#[test]
fn a_built_mission_is_saved_read_back_and_checked() {
    let built = hop(60.0, Altitude::Home)
        .with_fences([circle(500.0, 100.0)])
        .unwrap();
    let read = open(saved(&built, "plan")).unwrap();
    assert_eq!(read.home(), Some(at(-1000.0, 0.0)));
    assert_eq!(read.fences(), [circle(500.0, 100.0)]);
    let commands: Vec<_> = read
        .items()
        .iter()
        .map(|item| item.command().number())
        .collect();
    assert_eq!(commands, [TAKE_OFF, SPEED, WAYPOINT, LAND]);
    let [_, speed, waypoint, _] = read.items() else {
        panic!("{read:?}")
    };
    assert_eq!(
        (speed.command(), speed.place(), speed.frame()),
        (Command::ChangeSpeed, None, None)
    );
    assert_eq!(waypoint.place(), Some(at(1000.0, 0.0)));
    assert_eq!(
        (waypoint.altitude_m(), waypoint.frame()),
        (60.0, Some(Altitude::Home))
    );
    assert_eq!(waypoint.params(), [5.0, 0.0, 0.0, 90.0]);

    let faults = |terrain, mission: &Mission| {
        flight_faults(
            &Planner::new(&terrain, Vehicle::multirotor())
                .check_mission(mission)
                .unwrap(),
        )
    };
    assert_eq!(faults(plain(), &read), NONE);
    assert_eq!(faults(ridge(), &read), ["clearance"]);
    let moved = read.with_fences([circle(50.0, 100.0)]).unwrap();
    assert_eq!(
        faults(plain(), &open(saved(&moved, "plan")).unwrap()),
        ["fence"]
    );
}

#[test]
fn what_no_file_could_hold_is_refused() {
    let mission = hop(60.0, Altitude::Home);
    let swapped = MissionItem::navigation(
        Command::Waypoint,
        LatLon::new(-122.0, 46.0),
        60.0,
        Altitude::Home,
    );
    let error = mission.clone().with_items([swapped]).unwrap_err();
    assert!(error.to_string().contains("item 1"), "{error}");
    let error = mission
        .clone()
        .with_fences([circle(0.0, f64::NAN)])
        .unwrap_err();
    assert!(error.to_string().contains("fence 1"), "{error}");
    let litchi = open("latitude,longitude,altitude(m),curvesize(m)\n47,9,50,0\n").unwrap();
    let error = litchi.with_items(mission.items().to_vec()).unwrap_err();
    assert!(error.to_string().contains("only waypoints"), "{error}");
}

#[test]
fn a_refusal_is_a_breach_when_every_autopilot_that_may_fly_it_refuses() {
    let planner = Planner::new(&plain(), Vehicle::multirotor());
    let check = |mission: Mission| planner.check_mission(&mission).unwrap();
    let over_terrain = hop(60.0, Altitude::Terrain);
    let for_px4 = check(over_terrain.clone().flown_by(Autopilot::Px4).unwrap());
    let [breach] = for_px4.breaches() else {
        panic!("{:?}", for_px4.breaches())
    };
    assert!(matches!(
        breach.fault,
        Fault::Refused {
            reason: Refusal::TerrainFrame,
            ..
        }
    ));
    assert_eq!((breach.fault.name(), breach.leg), ("autopilot", 2));

    let for_either = check(over_terrain);
    assert!(for_either.keeps_every_limit());
    assert!(
        for_either
            .notes()
            .iter()
            .any(|note| note.kind == switchback::NoticeKind::AutopilotRejects)
    );

    let of_length = |count: u32| {
        let waypoint = |step| {
            MissionItem::navigation(
                Command::Waypoint,
                at(f64::from(step), 0.0),
                60.0,
                Altitude::Home,
            )
        };
        check(
            Mission::new(at(0.0, 0.0))
                .with_items((0..count).map(waypoint))
                .unwrap(),
        )
    };
    assert_eq!(names(&of_length(600)), NONE);
    assert_eq!(names(&of_length(701)), ["autopilot"]);
}
