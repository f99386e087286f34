//! A mission that its autopilot would refuse does not pass.

use switchback::{Autopilot, Fault, Refusal};

use super::*;

fn refusals(items: &[Row], autopilot: Option<Autopilot>) -> Vec<Refusal> {
    let mut mission = mission(items);
    if let Some(autopilot) = autopilot {
        mission = mission.flown_by(autopilot).unwrap();
    }
    let report = drone(&plain()).check_mission(&mission).unwrap();
    let reason = |fault| match fault {
        Fault::Refused { reason, .. } => Some(reason),
        _ => None,
    };
    report
        .breaches()
        .iter()
        .filter_map(|it| reason(it.fault))
        .collect()
}

#[test]
fn each_autopilot_has_its_own_cap_on_items() {
    let of_length = |count: u32| {
        let waypoints =
            (1..count).map(|index| go(WAYPOINT, -2000.0 + 5.0 * f64::from(index), 0.0, 50.0));
        Vec::from_iter([here(TAKE_OFF, 50.0)].into_iter().chain(waypoints))
    };
    for (autopilot, most) in [
        (Some(Autopilot::Px4), 500),
        (Some(Autopilot::ArduPilot), 648),
        (None, 648),
    ] {
        assert_eq!(refusals(&of_length(most), autopilot), [], "{autopilot:?}");
        let over = refusals(&of_length(most + 1), autopilot);
        assert!(
            matches!(over[..], [Refusal::TooManyItems { .. }, ..]),
            "{autopilot:?}"
        );
    }
}

#[test]
fn a_command_that_px4_lacks_is_a_breach_only_if_it_flies() {
    let items = [here(TAKE_OFF, 50.0), go(SPLINE, -1000.0, 0.0, 50.0)];
    assert!(matches!(
        refusals(&items, Some(Autopilot::Px4))[..],
        [Refusal::Command { number: SPLINE, .. }]
    ));
    assert_eq!(refusals(&items, Some(Autopilot::ArduPilot)), []);
    assert_eq!(refusals(&items, None), []);
}

#[test]
fn px4_flies_to_an_altitude_of_0_where_ardupilot_keeps_its_own() {
    let level = mission(&[here(TAKE_OFF, 50.0), go(WAYPOINT, 0.0, 0.0, 0.0)]);
    let faults = |autopilot| {
        flight_faults(
            &drone(&plain())
                .check_mission(&level.clone().flown_by(autopilot).unwrap())
                .unwrap(),
        )
    };
    assert_eq!(faults(Autopilot::ArduPilot), NONE);
    assert_eq!(faults(Autopilot::Px4), ["clearance"]);
}
