//! The tab in which the vehicle's limits are set.

use kiss3d::egui::{self, Ui};
use switchback::{Limit, Objective, Spec, Vehicle};

use super::optional_number;
use crate::viewer::planning::draft::Draft;
use crate::viewer::stage::Stage;
use crate::viewer::widgets::heading;

const JOULES_PER_WATT_HOUR: f64 = 3600.0;
const NAME_WIDTH: f32 = 124.0;
const USUAL_BATTERY_WH: f64 = 100.0;
const USUAL_MAX_WAYPOINTS: f64 = 50.0;

pub(super) fn show(draft: &mut Draft, stage: &Stage, ui: &mut Ui) {
    picker(draft, ui);
    let mut vehicle = draft.vehicle.clone();
    ui.horizontal(|ui| {
        ui.label("least");
        let mut chosen = vehicle.objective();
        let earthwork = vehicle.is_road().then_some(Objective::Earthwork);
        for objective in [Objective::Distance, Objective::Time, Objective::Energy]
            .into_iter()
            .chain(earthwork)
        {
            ui.selectable_value(&mut chosen, objective, objective.name());
        }
        vehicle = vehicle.clone().minimizing(chosen);
    });
    heading(ui, "Limits");
    for &limit in Limit::ALL
        .iter()
        .filter(|limit| limit.applies(draft.vehicle.flies()))
    {
        ui.horizontal(|ui| slider(&mut vehicle, limit, stage, ui));
    }
    ui.horizontal(|ui| {
        let mut most = draft.max_waypoints.map(|most| most as f64);
        optional_number(
            ui,
            "max-waypoints",
            &mut most,
            USUAL_MAX_WAYPOINTS,
            |field| field.range(2..=65_535).max_decimals(0),
        );
        draft.max_waypoints = most.map(|most| most as usize);
    });
    heading(ui, "Speed and energy");
    ui.horizontal(|ui| {
        let mut speed_m_s = vehicle.spec(Spec::Speed);
        ui.label("speed");
        let field = egui::DragValue::new(&mut speed_m_s).clamp_existing_to_range(false);
        ui.add(field.range(0.1..=300.0).speed(0.1).suffix(" m/s"));
        vehicle = vehicle.clone().with_spec(Spec::Speed, speed_m_s);
    });
    ui.horizontal(|ui| battery(&mut vehicle, ui));
    draft.vehicle = vehicle;
}

pub(super) fn picker(draft: &mut Draft, ui: &mut Ui) {
    let name = draft.vehicle.name().to_owned();
    egui::ComboBox::from_id_salt("vehicle")
        .selected_text(&name)
        .height(400.0)
        .show_ui(ui, |ui| {
            for preset in Vehicle::presets() {
                if ui
                    .selectable_label(preset.name() == name, preset.name())
                    .clicked()
                {
                    draft.pick_preset(preset);
                }
            }
        });
}

fn slider(vehicle: &mut Vehicle, limit: Limit, stage: &Stage, ui: &mut Ui) {
    let [low_m, high_m] = stage.heights_m;
    let (range, usual) = match limit {
        _ if limit.is_angle() => (0.0..=60.0, 25.0),
        Limit::Ceiling => (low_m.floor()..=(high_m + 500.0).ceil(), high_m.round()),
        Limit::MaxCutFill => (0.0..=20.0, 4.0),
        Limit::Footprint | Limit::Tolerance => (0.0..=10.0, 2.0),
        Limit::VerticalRadius => (0.0..=2000.0, 200.0),
        Limit::MaxStep => (0.0..=2.0, 0.3),
        Limit::MaxAgl => (
            0.0..=500.0,
            vehicle.limit(Limit::Clearance).unwrap_or(0.0) + 90.0,
        ),
        _ => (0.0..=300.0, 30.0),
    };
    let mut is_set = vehicle.limit(limit).is_some();
    let mut value = vehicle.limit(limit).unwrap_or(usual);
    let name = ui.scope(|ui| {
        ui.set_width(NAME_WIDTH);
        ui.checkbox(&mut is_set, limit.name())
    });
    let mut is_dragged = false;
    if is_set {
        let slider = egui::Slider::new(&mut value, range)
            .clamping(egui::SliderClamping::Never)
            .suffix(if limit.is_angle() { "°" } else { " m" });
        is_dragged = ui.add(slider).changed();
    }
    if is_dragged || name.inner.changed() {
        let without = vehicle.clone().without(limit);
        *vehicle = if is_set {
            without.with(limit, value)
        } else {
            without
        };
    }
}

fn battery(vehicle: &mut Vehicle, ui: &mut Ui) {
    let was_wh = vehicle
        .battery_j()
        .map(|joules| joules / JOULES_PER_WATT_HOUR);
    let mut capacity_wh = was_wh;
    optional_number(ui, "battery", &mut capacity_wh, USUAL_BATTERY_WH, |field| {
        field.range(1.0..=1e7).suffix(" Wh")
    });
    match capacity_wh {
        _ if capacity_wh == was_wh => {}
        Some(capacity_wh) => *vehicle = vehicle.clone().with_battery_wh(capacity_wh),
        None => *vehicle = vehicle.clone().without_battery(),
    }
    if capacity_wh.is_some() {
        let mut percent = (100.0 * vehicle.reserve_fraction()).round() as u8;
        ui.label("reserve");
        if ui
            .add(egui::DragValue::new(&mut percent).range(0..=99).suffix("%"))
            .changed()
        {
            *vehicle = vehicle.clone().with_reserve(f64::from(percent) / 100.0);
        }
    }
}
