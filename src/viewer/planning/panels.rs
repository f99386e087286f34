//! The controls, the table and the legends of the planning view.

use kiss3d::egui::{self, Align2, Context, Ui, vec2};

use super::job::Shown;
use super::{Overlay, Paint, Planning, Tool, profile};
use crate::picture::palette::{height_colour, ramp};
use crate::viewer::scene::unused_name;
use crate::viewer::skin::{
    CLOSED, OBSTACLE, OPEN, SEARCHED, SLOPE_RAMP, SOME_HEADINGS, STEEPEST_SHOWN_DEG,
};
use crate::viewer::widgets::{self, GAP, card, heading, legend, ramp_legend, swatch};
use crate::{GridPoint, Limit, Objective, Vehicle};

const HELP: [(&str, &str); 10] = [
    (
        "Click",
        "Set the start, or the goal if only the start is set",
    ),
    ("Right click", "Set the goal"),
    ("Arrows, Shift arrows", "Nudge the goal, or the start"),
    (
        "R, S, N",
        "Show the raw path, the smoothed one, the straight attempt",
    ),
    ("B, E", "Paint or erase obstacles by dragging"),
    (
        "O",
        "Next overlay: height, slope, no-go ground, searched area",
    ),
    (
        "T, full stop, Shift T",
        "Replay the search: run or pause, one step, leave",
    ),
    ("Space", "Play the vehicle along the route"),
    ("C", "Chase camera"),
    ("W", "Save the route"),
];

pub(super) fn show(view: &mut Planning, context: &Context) {
    let window = context.content_rect();
    let side = widgets::side_card(context, |ui| {
        vehicle(view, ui);
        tools(view, ui);
        ground(view, ui);
        replay(view, ui);
        ride(view, ui);
    });
    let table = card(context, "table", Align2::RIGHT_TOP, vec2(-GAP, GAP), |ui| {
        status(view, ui)
    });
    let mut free = egui::Rect::from_min_max(
        egui::pos2(side.right(), table.bottom().min(window.height() / 8.0)),
        window.max,
    );
    let (paths, mut pointed) = (view.visible_paths().collect::<Vec<_>>(), None);
    if !paths.is_empty() {
        let ridden_m = view
            .ridden()
            .zip(view.ride.share)
            .map(|(path, share)| path.run_m() * share);
        let width = (window.right() - side.right() - 4.0 * GAP).max(100.0);
        free.max.y = card(
            context,
            "profile",
            Align2::RIGHT_BOTTOM,
            vec2(-GAP, -GAP),
            |ui| pointed = profile::show(ui, &paths, width, ridden_m),
        )
        .top();
    }
    view.profile_mark = pointed;
    widgets::help(context, &mut view.scene, &HELP);
    // Once the user is choosing ends, the ground must not move under the pointer as the cards come and go.
    if view.given.is_some() || view.start.is_none() || window.size() != view.window_size {
        widgets::leave_free(context, &mut view.scene, free);
    }
    view.window_size = window.size();
}

fn vehicle(view: &mut Planning, ui: &mut Ui) {
    let mut vehicle = view.base.vehicle().clone();
    heading(ui, "Vehicle");
    egui::ComboBox::from_id_salt("vehicle")
        .selected_text(vehicle.name().to_owned())
        .height(400.0)
        .show_ui(ui, |ui| {
            for preset in Vehicle::presets() {
                if ui
                    .selectable_label(preset.name() == vehicle.name(), preset.name())
                    .clicked()
                {
                    vehicle = preset;
                }
            }
        });
    ui.horizontal(|ui| {
        ui.label("least");
        for objective in [Objective::Distance, Objective::Time, Objective::Energy] {
            if ui
                .selectable_label(vehicle.objective() == objective, objective.name())
                .clicked()
            {
                vehicle = vehicle.clone().minimizing(objective);
            }
        }
    });
    let [low_m, high_m] = view.scene.stage.heights_m;
    for &limit in Limit::ALL
        .iter()
        .filter(|limit| limit.applies(view.base.vehicle().flies()))
        // These have shaped the terrain, which the window does not make again.
        .filter(|limit| !matches!(limit, Limit::Footprint | Limit::MaxStep))
    {
        let (range, usual) = match limit {
            _ if limit.is_angle() => (0.0..=60.0, 25.0),
            Limit::Ceiling => (low_m.floor()..=(high_m + 500.0).ceil(), high_m.round()),
            Limit::MaxCutFill => (0.0..=20.0, 4.0),
            Limit::MaxAgl => (
                0.0..=500.0,
                vehicle.limit(Limit::Clearance).unwrap_or(0.0) + 90.0,
            ),
            _ => (0.0..=300.0, 30.0),
        };
        let (mut is_set, mut value) = (
            vehicle.limit(limit).is_some(),
            vehicle.limit(limit).unwrap_or(usual),
        );
        ui.horizontal(|ui| {
            let name = ui.scope(|ui| {
                ui.set_width(112.0);
                ui.checkbox(&mut is_set, limit.name())
            });
            let slider = egui::Slider::new(&mut value, range)
                .clamping(egui::SliderClamping::Never)
                .suffix(if limit.is_angle() { "°" } else { " m" });
            let is_dragged = is_set
                .then_some(slider)
                .is_some_and(|slider| ui.add(slider).changed());
            if is_dragged || name.inner.changed() {
                vehicle = if is_set {
                    vehicle.clone().with(limit, value)
                } else {
                    vehicle.clone().without(limit)
                };
            }
        });
    }
    if vehicle != *view.base.vehicle() {
        view.set_vehicle(vehicle);
    }
}

fn tools(view: &mut Planning, ui: &mut Ui) {
    heading(ui, "Pointer");
    ui.horizontal(|ui| {
        for (tool, name) in [
            (Tool::Ends, "start and goal"),
            (Tool::Paint, "paint"),
            (Tool::Erase, "erase"),
        ] {
            if ui.selectable_label(view.tool == tool, name).clicked() {
                view.set_tool(tool);
            }
        }
        if !view.paint.is_empty() && ui.button("clear").clicked() {
            (view.paint, view.needs_repaint) = (Paint::default(), true);
            view.apply_paint();
        }
    });
    if view.tool != Tool::Ends {
        let size_m = view.scene.stage.size_m;
        ui.add(
            egui::Slider::new(&mut view.brush_m, size_m / 1000.0..=size_m / 10.0)
                .logarithmic(true)
                .suffix(" m")
                .text("brush"),
        );
        legend(ui, OBSTACLE, "obstacle");
    }
}

fn ground(view: &mut Planning, ui: &mut Ui) {
    heading(ui, "Ground");
    ui.horizontal(|ui| {
        for (overlay, name) in Overlay::ALL {
            if ui.selectable_label(view.overlay == overlay, name).clicked() {
                view.set_overlay(overlay);
            }
        }
    });
    match view.overlay {
        Overlay::Height => ramp_legend(
            ui,
            view.scene
                .stage
                .heights_m
                .map(|height_m| format!("{height_m:.0} m")),
            height_colour,
        ),
        Overlay::Slope => ramp_legend(
            ui,
            ["0°".into(), format!("{STEEPEST_SHOWN_DEG}° or more")],
            |share| ramp(&SLOPE_RAMP, share),
        ),
        Overlay::Closed => {
            legend(ui, CLOSED, "this vehicle cannot cross");
            legend(ui, SOME_HEADINGS, "only on some headings");
        }
        Overlay::Searched => legend(ui, SEARCHED, "reached by the search"),
    }
    widgets::exaggeration(ui, &mut view.scene);
    if view.scene.stage.size() != view.base.terrain().frame().last() {
        ui.label("Only a part of this large DEM is shown.");
    }
}

fn replay(view: &mut Planning, ui: &mut Ui) {
    heading(ui, "Search");
    ui.checkbox(&mut view.shows_straight, "straight attempt");
    if let Some(straight) = view
        .answer
        .as_ref()
        .and_then(|answer| answer.straight.as_ref())
        .filter(|_| view.shows_straight)
    {
        ui.label(
            straight
                .stop
                .map_or("It keeps every limit.".into(), |(_, fault)| {
                    format!("First stopped where {fault}.")
                }),
        );
    }
    ui.horizontal(|ui| {
        let is_running = view.replay.as_ref().is_some_and(|replay| replay.is_running);
        for (name, by_one_step) in [
            (if is_running { "pause" } else { "replay" }, false),
            ("step", true),
        ] {
            if ui.button(name).clicked() {
                view.replay(by_one_step);
            }
        }
        if view.replay.is_some() && ui.button("leave").clicked() {
            view.stop_replay();
        }
    });
    let Some(replay) = &mut view.replay else {
        return;
    };
    ui.add(
        egui::Slider::new(&mut replay.nodes_per_second, 1.0..=1e6)
            .logarithmic(true)
            .max_decimals(0)
            .text("nodes a second"),
    );
    legend(ui, OPEN, &format!("open: {}", replay.open.len()));
    legend(ui, SEARCHED, &format!("closed: {}", replay.closed.len()));
    let cell = |at: GridPoint| format!("{:.0},{:.0}", at.column, at.row);
    ui.label(
        view.scene
            .pointed_at()
            .and_then(|at| replay.node_at(at))
            .map_or(
                "Point at a cell for its costs.\n".into(),
                |(node, is_open)| {
                    let (state, parent) = (
                        if is_open { "open" } else { "closed" },
                        node.parent.map_or("none".into(), cell),
                    );
                    format!(
                        "cell {}, {state}, parent {parent}\nf {:.1} = g {:.1} + h {:.1}",
                        cell(node.at),
                        node.f(),
                        node.g,
                        node.h
                    )
                },
            ),
    );
}

fn ride(view: &mut Planning, ui: &mut Ui) {
    heading(ui, "Route");
    ui.horizontal(|ui| {
        if ui
            .button(if view.ride.is_moving { "pause" } else { "play" })
            .clicked()
        {
            view.play();
        }
        ui.selectable_value(&mut view.ride.on_raw, false, "smoothed");
        ui.selectable_value(&mut view.ride.on_raw, true, "raw");
        if ui.checkbox(&mut { view.ride.is_chased }, "chase").clicked() {
            view.toggle_chase();
        }
    });
    ui.horizontal(|ui| {
        if ui.button("save route").clicked() {
            view.save();
        }
        if ui.button("screenshot").clicked() {
            view.scene.wanted_screenshot = Some(unused_name("view", "png"));
        }
        view.scene.shows_help ^= ui.button("help").clicked();
    });
    ui.label(&view.scene.notice);
}

fn status(view: &mut Planning, ui: &mut Ui) {
    ui.set_max_width(460.0);
    let message = match view.answer.as_ref().map(|answer| &answer.plan) {
        _ if view.planning.is_busy() => Some("Planning…".to_owned()),
        Some(Ok(_)) => None,
        Some(Err(error)) => Some(error.to_string()),
        None if view.start.is_none() => Some("Click the ground to set the start.".to_owned()),
        None => Some("Click again to set the goal.".to_owned()),
    };
    let mut toggled = None;
    if view.paths().next().is_some() {
        egui::Grid::new("paths")
            .spacing([14.0, 4.0])
            .show(ui, |ui| {
                ["", "points", "length", "climb", "steepest", "clearance"]
                    .into_iter()
                    .for_each(|title| _ = ui.label(title));
                ui.end_row();
                for path in view.paths().rev() {
                    ui.horizontal(|ui| {
                        swatch(ui, path.colour);
                        if ui
                            .checkbox(&mut !view.hidden.contains(&path.name), &path.name)
                            .clicked()
                        {
                            toggled = Some(path.name.clone());
                        }
                    });
                    figures(path)
                        .into_iter()
                        .for_each(|figure| _ = ui.label(figure));
                    ui.end_row();
                }
            });
    }
    toggled.inspect(|name| view.toggle(name));
    message.map(|message| ui.add(egui::Label::new(message).wrap()));
}

fn figures(path: &Shown) -> [String; 5] {
    let measures = path.route.measures();
    let steepest_deg = (measures.climb_deg.max(measures.descent_deg) * 10.0).round() / 10.0;
    [
        path.route.len().to_string(),
        format!("{:.0} m", measures.length_m),
        format!("{:.0} m", measures.ascent_m),
        Limit::MaxClimb.show(steepest_deg),
        measures
            .least_clearance_m
            .map_or("-".into(), |least_m| format!("{least_m:.0} m")),
    ]
}
