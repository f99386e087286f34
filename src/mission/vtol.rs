//! What a VTOL does on its rotors: it rises, gathers speed until its wing carries it, brakes, and sinks.

use super::flight_plan::{Action, FlightPlan};
use crate::vehicle::{Spec, Vehicle};

/// ArduPilot's `Q_TRANS_DECEL` and PX4's `VT_B_DEC_MSS`. Gathering speed is taken to be no quicker.
const ACCELERATION_M_S2: f64 = 2.0;
/// On its rotors it keeps to a multirotor's usual rates, and takes this much longer over the last of a landing.
const RISE_M_S: f64 = 2.5;
const SINK_M_S: f64 = 1.5;
const TOUCHING_DOWN_S: f64 = 13.0;

/// The straight and level run that a transition takes, with the wind behind it.
pub(super) fn transition_m(vehicle: &Vehicle) -> f64 {
    (vehicle.spec(Spec::Speed) + vehicle.wind().speed_m_s()).powi(2) / (2.0 * ACCELERATION_M_S2)
}

fn transition_s(vehicle: &Vehicle) -> f64 {
    vehicle.spec(Spec::Speed) / ACCELERATION_M_S2
}

fn vertical_s(rise_m: f64) -> f64 {
    match rise_m {
        0.0.. => rise_m / RISE_M_S,
        _ => -rise_m / SINK_M_S + TOUCHING_DOWN_S,
    }
}

/// What a vertical take-off or landing adds to the flight's time. A transition is flown at half speed, on average.
pub(super) fn delay_s(vehicle: &Vehicle, rise_m: f64) -> f64 {
    vertical_s(rise_m) + transition_s(vehicle) / 2.0
}

/// What the rotors take over a whole flight, beyond the power of the cruise.
pub(super) fn hovering_j(vehicle: &Vehicle, flight_plan: &FlightPlan) -> f64 {
    let mut before_m = flight_plan.home.z;
    let mut hover_s = 0.0;
    for setpoint in &flight_plan.setpoints {
        if matches!(setpoint.action, Action::Rise | Action::Sink) {
            hover_s += vertical_s(setpoint.altitude_m - before_m) + transition_s(vehicle);
        }
        before_m = setpoint.altitude_m;
    }
    hover_s * (vehicle.spec(Spec::HoverPower) - vehicle.spec(Spec::Power)).max(0.0)
}
