//! The tab in which the trip is edited.

use kiss3d::egui::{self, Ui};
use switchback::{Altitude, Autopilot, Limit, Place, Wind};

use super::{optional_number, vehicle};
use crate::viewer::planning::Planning;
use crate::viewer::planning::draft::{Draft, Stop};
use crate::viewer::planning::drawn_zone::DrawnZone;
use crate::viewer::planning::editing::Tool;
use crate::viewer::planning::paint::Paint;
use crate::viewer::stage::Stage;
use crate::viewer::widgets::heading;

const TOOLS: [(Tool, &str, &str); 6] = [
    (
        Tool::Ends,
        "ends",
        "Click for the start, right click for the goal. Drag a place to move it.",
    ),
    (
        Tool::Via,
        "via",
        "Click to add a via point. Right click one to remove it.",
    ),
    (
        Tool::Zone,
        "zone",
        "Click its corners. Enter or a right click closes it.",
    ),
    (
        Tool::Area,
        "survey",
        "Click the corners of an area to photograph. Enter or a right click closes it.",
    ),
    (Tool::Paint, "paint", "Drag to block the ground."),
    (Tool::Erase, "erase", "Drag to clear what was painted."),
];
const AUTOPILOTS: [(Option<Autopilot>, &str); 5] = [
    (None, "ArduPilot or PX4"),
    (Some(Autopilot::ArduPilot), "ArduPilot"),
    (Some(Autopilot::Px4), "PX4"),
    (Some(Autopilot::Dji), "DJI"),
    (Some(Autopilot::Litchi), "Litchi"),
];
const ALTITUDES: [(Altitude, &str); 3] = [
    (Altitude::Home, "above home"),
    (Altitude::Sea, "above the sea"),
    (Altitude::Terrain, "above terrain"),
];
const NAME_WIDTH: f32 = 42.0;
const USUAL_SNAP_M: f64 = 50.0;
const USUAL_RETURN_M: f64 = 100.0;
const USUAL_WIND_M_S: f64 = 5.0;

/// What a place's height is measured from.
#[derive(Clone, Copy, PartialEq)]
enum Datum {
    None,
    Ground,
    Sea,
}

pub(super) fn show(view: &mut Planning, draft: &mut Draft, ui: &mut Ui) {
    ui.horizontal(|ui| {
        vehicle::picker(draft, ui);
        if ui
            .checkbox(&mut draft.mission.is_some(), "as a mission")
            .changed()
        {
            draft.mission = draft.mission.xor(Some(view.mission_or_usual()));
        }
    });
    if let Some(choice) = &mut draft.mission {
        ui.horizontal(|ui| {
            choose(ui, "autopilot", &mut choice.autopilot, &AUTOPILOTS);
            choose(ui, "altitude", &mut choice.altitude, &ALTITUDES);
        });
        // Litchi's file cannot hold it, so its user has to say what the app is set to.
        if choice.autopilot == Some(Autopilot::Litchi) || draft.return_altitude_m.is_some() {
            ui.horizontal(|ui| {
                optional_number(
                    ui,
                    "set to return at",
                    &mut draft.return_altitude_m,
                    USUAL_RETURN_M,
                    |field| field.range(1.0..=8000.0).suffix(" m"),
                );
            });
        }
    }
    if draft.vehicle.flies() {
        ui.horizontal(|ui| wind(draft, ui));
    }
    heading(ui, "Pointer");
    tools(view, draft, ui);
    if draft.survey.is_some() {
        heading(ui, "Survey");
        super::survey::show(draft, ui);
    }
    heading(ui, "Places");
    for (stop, _) in draft.stops() {
        ui.push_id(stop, |ui| place(view, draft, stop, ui));
    }
    if draft.ends_on_shapes {
        ui.label("It may end on the lines and areas of a file.");
    }
    ui.horizontal(|ui| {
        optional_number(
            ui,
            "snap within",
            &mut draft.snap_m,
            USUAL_SNAP_M,
            |field| field.range(0.1..=10_000.0).suffix(" m"),
        );
    });
    if draft.mission.is_none() && draft.survey.is_none() {
        ui.horizontal(|ui| {
            let mut count = draft.alternatives.map(|it| it as f64);
            optional_number(ui, "alternatives", &mut count, 2.0, |field| {
                field.range(1..=8).max_decimals(0)
            });
            draft.alternatives = count.map(|it| it as usize);
        });
    }
    ui.horizontal(|ui| {
        if ui
            .add_enabled(view.history.can_undo(), egui::Button::new("undo"))
            .clicked()
        {
            view.history.undo();
        }
        if ui
            .add_enabled(view.history.can_redo(), egui::Button::new("redo"))
            .clicked()
        {
            view.history.redo();
        }
        if ui
            .add_enabled(
                view.finished().is_some(),
                egui::Button::new("pin this route"),
            )
            .clicked()
        {
            view.pin();
        }
    });
    if !draft.zones.is_empty() {
        heading(ui, "Drawn zones");
        zones(draft, &view.scene.stage, ui);
    }
}

pub(super) fn choose<Choice: Copy + PartialEq>(
    ui: &mut Ui,
    id: &str,
    chosen: &mut Choice,
    all: &[(Choice, &str)],
) {
    let name = all
        .iter()
        .find(|(choice, _)| choice == chosen)
        .map_or("", |&(_, name)| name);
    egui::ComboBox::from_id_salt(id)
        .selected_text(name)
        .show_ui(ui, |ui| {
            for &(choice, name) in all {
                ui.selectable_value(chosen, choice, name);
            }
        });
}

fn wind(draft: &mut Draft, ui: &mut Ui) {
    let wind = draft.vehicle.wind();
    let mut speed_m_s = wind.blows().then_some(wind.speed_m_s());
    let mut from_deg = wind.from_deg();
    optional_number(ui, "wind", &mut speed_m_s, USUAL_WIND_M_S, |field| {
        field.range(0.1..=60.0).speed(0.1).suffix(" m/s")
    });
    if speed_m_s.is_some() {
        ui.label("from");
        ui.add(
            egui::DragValue::new(&mut from_deg)
                .range(0.0..=360.0)
                .suffix("°"),
        );
    }
    if let Ok(wind) = Wind::new(from_deg, speed_m_s.unwrap_or(0.0)) {
        draft.vehicle = draft.vehicle.clone().in_wind(wind);
    }
}

fn tools(view: &mut Planning, draft: &mut Draft, ui: &mut Ui) {
    ui.horizontal_wrapped(|ui| {
        for (tool, name, _) in TOOLS {
            if ui.selectable_label(view.tool == tool, name).clicked() {
                view.set_tool(tool);
            }
        }
    });
    ui.label(egui::RichText::new(TOOLS[view.tool as usize].2).size(11.5));
    if view.scene.paints {
        ui.horizontal(|ui| {
            let size_m = view.scene.stage.size_m;
            let brush = egui::Slider::new(&mut view.brush_m, size_m / 1000.0..=size_m / 10.0);
            ui.add(brush.logarithmic(true).max_decimals(1).suffix(" m"));
            if !draft.paint.is_empty() && ui.button("clear all").clicked() {
                draft.paint = Paint::default();
            }
        });
    }
}

fn place(view: &mut Planning, draft: &mut Draft, stop: Stop, ui: &mut Ui) {
    let vehicle = draft.vehicle.clone();
    let Some(place) = draft.place_mut(stop) else {
        return;
    };
    let name = match stop {
        Stop::Start => "start".to_owned(),
        Stop::Via(index) => format!("via {}", index + 1),
        Stop::Goal(_) => "goal".to_owned(),
    };
    let mut is_removed = false;
    let mut moves_up = false;
    ui.horizontal(|ui| {
        let label = egui::Button::selectable(view.chosen_stop == Some(stop), name);
        if ui.add_sized([NAME_WIDTH, 18.0], label).clicked() {
            view.chosen_stop = Some(stop);
        }
        if let Err(error) = location(place, view.staged.dem.frame(), ui) {
            view.scene.notice = view.dialect.say_error(&error);
        }
        is_removed = ui.button("×").on_hover_text("Remove it").clicked();
        moves_up = matches!(stop, Stop::Via(1..))
            && ui.button("up").on_hover_text("Pass it sooner").clicked();
    });
    if vehicle.flies() {
        let usual_m = vehicle.limit(Limit::Clearance).unwrap_or(0.0) + 20.0;
        indented(ui, |ui| height(place, usual_m, &view.scene.stage, ui));
    }
    let heading_index = match stop {
        Stop::Start => Some(0),
        Stop::Goal(index) => (index + 1 == draft.goals.len()).then_some(1),
        Stop::Via(_) => None,
    };
    if let Some(index) = heading_index.filter(|_| draft.takes_headings()) {
        let heading_deg = &mut draft.headings_deg[index];
        indented(ui, |ui| {
            optional_number(ui, "heading", heading_deg, 0.0, |field| {
                field.range(0.0..=360.0).suffix("°")
            })
        });
    }
    match stop {
        _ if is_removed => {
            draft.remove(stop);
            view.chosen_stop = None;
        }
        Stop::Via(index) if moves_up => draft.vias.swap(index - 1, index),
        _ => {}
    }
}

fn indented(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        ui.add_space(NAME_WIDTH + ui.spacing().item_spacing.x);
        contents(ui);
    });
}

/// A field in which a place is typed as it is in a request. It is read when the typing ends.
fn location(place: &mut Place, dem: &switchback::Frame, ui: &mut Ui) -> switchback::Result<()> {
    let id = ui.id().with("typed");
    let typed = ui.data_mut(|data| data.remove_temp::<String>(id));
    let mut text = typed.unwrap_or_else(|| place.location().to_string());
    let field = ui.add(egui::TextEdit::singleline(&mut text).desired_width(160.0));
    if field.lost_focus() {
        let typed = text.parse::<Place>()?.off_the_grid(dem);
        *place = if typed.has_height() {
            typed
        } else {
            place.moved_to(typed.location())
        };
    } else if field.has_focus() {
        ui.data_mut(|data| _ = data.insert_temp(id, text));
    }
    Ok(())
}

/// A change of datum keeps the altitude. `usual_m` is the height above the ground that a place first gets.
fn height(place: &mut Place, usual_m: f64, stage: &Stage, ui: &mut Ui) {
    let bare = Place::new(place.location());
    let ground_m = stage.point_of(bare).map_or(0.0, |at| at.z);
    let (was, mut value_m) = match (place.height_m(), place.altitude_over_m(ground_m)) {
        (Some(height_m), _) => (Datum::Ground, height_m),
        (None, Some(altitude_m)) => (Datum::Sea, altitude_m),
        (None, None) => (Datum::None, usual_m),
    };
    let mut datum = was;
    let names = [
        (Datum::None, "no set height"),
        (Datum::Ground, "above ground"),
        (Datum::Sea, "above sea"),
    ];
    choose(ui, "datum", &mut datum, &names);
    match (was == Datum::Sea, datum == Datum::Sea) {
        (false, true) => value_m = (value_m + ground_m).round(),
        (true, false) => value_m = (value_m - ground_m).round(),
        _ => {}
    }
    if datum != Datum::None {
        ui.add(egui::DragValue::new(&mut value_m).suffix(" m"));
    }
    *place = match datum {
        Datum::None => bare,
        Datum::Ground => bare.above_ground_m(value_m),
        Datum::Sea => bare.above_sea_m(value_m),
    };
}

fn zones(draft: &mut Draft, stage: &Stage, ui: &mut Ui) {
    let flies = draft.vehicle.flies();
    let mut removed = None;
    for (index, zone) in draft.zones.iter_mut().enumerate() {
        let name = DrawnZone::name(index);
        let ground_m = highest_corner_m(zone, stage);
        ui.horizontal(|ui| {
            ui.label(&name);
            if flies {
                let mut is_above_ground = zone.is_above_ground;
                let datums = [(false, "above sea"), (true, "above ground")];
                choose(ui, &name, &mut is_above_ground, &datums);
                zone.set_datum(is_above_ground, ground_m);
            }
            if ui.button("×").on_hover_text("Remove it").clicked() {
                removed = Some(index);
            }
        });
        if flies {
            ui.horizontal(|ui| floor_and_top(zone, ground_m, ui));
        }
    }
    if let Some(index) = removed {
        draft.zones.remove(index);
    }
}

fn highest_corner_m(zone: &DrawnZone, stage: &Stage) -> f64 {
    let corners = zone
        .corners
        .iter()
        .filter_map(|&corner| stage.point_of(corner.into()));
    corners
        .map(|corner| corner.z.round())
        .reduce(f64::max)
        .unwrap_or(0.0)
}

fn floor_and_top(zone: &mut DrawnZone, ground_m: f64, ui: &mut Ui) {
    /// The floor and the top that a zone first gets, above its ground.
    const USUAL_HEIGHTS_M: [f64; 2] = [150.0, 300.0];
    let zero_m = if zone.is_above_ground { 0.0 } else { ground_m };
    let [floor_m, top_m] = USUAL_HEIGHTS_M.map(|height_m| zero_m + height_m);
    optional_number(ui, "floor", &mut zone.floor_m, floor_m, |field| {
        field.suffix(" m")
    });
    optional_number(ui, "top", &mut zone.top_m, top_m, |field| {
        field.suffix(" m")
    });
}
