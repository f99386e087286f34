//! The cards of the planning view, and where they go.

mod display;
mod key;
mod profile;
mod save;
mod search;
mod status;
mod survey;
mod table;
mod trip;
mod vehicle;
mod waypoints;

use kiss3d::egui::{self, Align2, Context, Rect, Ui, pos2, vec2};

use super::Planning;
use super::history::Run;
use crate::viewer::bearings;
use crate::viewer::widgets::{self, GAP, card};

const LEAST_STATUS_PX: f32 = 60.0;
/// With the camera's own margin, this keeps a route's end from under the north arrow and the scale.
const KEPT_FOR_BEARINGS_PX: f32 = 36.0;

const HELP: [(&str, &str); 17] = [
    ("Click, right click", "Set the start, and the goal"),
    ("Shift click", "Add a via point"),
    ("Drag a place", "Move it"),
    ("Right click a place", "Remove it"),
    (
        "Arrows, Shift arrows",
        "Nudge the chosen place or the goal; the start",
    ),
    ("Ctrl Z, Ctrl Y", "Undo, redo"),
    ("A, Z, B, E", "Tools: via points, draw a zone, paint, erase"),
    ("K", "Pin the route, to compare it with the next"),
    (
        "R, S, N",
        "Show the raw path, the route, the straight attempt",
    ),
    ("G", "Colour the route by grade, clearance or speed"),
    ("O, L", "Next overlay; contours"),
    ("J", "Go to the next breach"),
    ("Space, C", "Play the vehicle along the route; chase it"),
    (
        "T, full stop, Shift T",
        "Replay the search: run or pause, one step, leave",
    ),
    ("W or Ctrl S", "Save"),
    ("Ctrl C", "Copy the command that gives this plan"),
    ("U", "Hide or show the panels"),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
enum Tab {
    #[default]
    Trip,
    Vehicle,
    Show,
    Search,
    Waypoints,
}

#[derive(Default)]
pub(super) struct Layout {
    tab: Tab,
    /// The window's size, and whether it had panels, in the frame before.
    shape: Option<(egui::Vec2, bool)>,
}

pub(super) fn show(view: &mut Planning, context: &Context) {
    let window = context.content_rect();
    view.profile_mark = None;
    let (free, corner) = if view.scene.shows_panels {
        cards(view, context)
    } else {
        (window, window.left_bottom())
    };
    key::show(view, context, pos2(window.right(), corner.y));
    bearings::show(context, &view.scene, corner);
    widgets::help(context, &view.scene, &HELP);
    // Once the user is editing, the ground must not move under the pointer as the cards come and go.
    let shape = Some((window.size(), view.scene.shows_panels));
    let is_untouched = !view.history.can_undo() && !view.history.can_redo();
    if std::mem::replace(&mut view.layout.shape, shape) != shape || is_untouched {
        widgets::leave_free(context, &mut view.scene, free);
    }
    if !context.input(|input| input.pointer.any_down()) && !context.egui_wants_keyboard_input() {
        view.history.end(Run::OnPanel);
    }
}

/// Gives the room that is left for the routes, and the bottom left corner of what no card covers.
fn cards(view: &mut Planning, context: &Context) -> (Rect, egui::Pos2) {
    let window = context.content_rect();
    let side = widgets::side_card(context, |ui| controls(view, ui));
    let mut free = window.with_min_x(side.right());
    // A card has a margin within it, and a gap on each side.
    let width = (free.width() - 4.0 * GAP).max(100.0);
    if view.paths().next().is_some() {
        let offset = vec2(-GAP, GAP);
        free.min.y = card(context, "table", Align2::RIGHT_TOP, offset, |ui| {
            table::show(view, ui, width)
        })
        .bottom();
    }
    if view.focused().is_some() {
        let offset = vec2(-GAP, -GAP);
        free.max.y = card(context, "profile", Align2::RIGHT_BOTTOM, offset, |ui| {
            profile::show(view, ui, width)
        })
        .top();
    }
    let corner = free.left_bottom();
    if status::has_news(view) {
        let offset = vec2(-GAP, free.top() + GAP);
        // In a small window the other cards leave no room, and it lies over them.
        let height = (0.6 * free.height()).max(LEAST_STATUS_PX);
        let status = card(context, "status", Align2::RIGHT_TOP, offset, |ui| {
            status::show(view, ui, height)
        });
        // The routes get whichever is the larger: the room beside it, or that under it.
        let [beside, under] = [
            free.with_max_x(status.left()),
            free.with_min_y(status.bottom()),
        ];
        free = if beside.area() > under.area() {
            beside
        } else {
            under
        };
    }
    free.max.y -= KEPT_FOR_BEARINGS_PX;
    (free, corner)
}

fn controls(view: &mut Planning, ui: &mut Ui) {
    ui.horizontal_wrapped(|ui| {
        let tabs = [
            (Tab::Trip, "Trip"),
            (Tab::Vehicle, "Vehicle"),
            (Tab::Show, "Show"),
            (Tab::Search, "Search"),
            (Tab::Waypoints, "Points"),
        ];
        for (tab, name) in tabs {
            ui.selectable_value(
                &mut view.layout.tab,
                tab,
                egui::RichText::new(name).size(15.0),
            );
        }
        view.scene.shows_help ^= ui.button("help").clicked();
    });
    ui.separator();
    let before = view.draft().clone();
    let mut draft = before.clone();
    match view.layout.tab {
        Tab::Trip => trip::show(view, &mut draft, ui),
        Tab::Vehicle => vehicle::show(&mut draft, &view.scene.stage, ui),
        Tab::Show => display::show(view, ui),
        Tab::Search => search::show(view, ui),
        Tab::Waypoints => waypoints::show(view, ui),
    }
    if draft != before {
        view.edit(Some(Run::OnPanel), |present| *present = draft);
    }
    save::show(view, ui);
}

/// A box to tick, and a number while it is ticked. `usual` is what ticking gives.
fn optional_number(
    ui: &mut Ui,
    name: &str,
    value: &mut Option<f64>,
    usual: f64,
    field: impl FnOnce(egui::DragValue) -> egui::DragValue,
) {
    if ui.checkbox(&mut value.is_some(), name).changed() {
        *value = value.xor(Some(usual));
    }
    if let Some(value) = value {
        // What a flag gave stays as it is, until it is changed here.
        ui.add(field(
            egui::DragValue::new(value).clamp_existing_to_range(false),
        ));
    }
}
