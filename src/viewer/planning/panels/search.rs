//! The tab that shows how the search went.

use kiss3d::egui::{self, Ui};
use switchback::GridPoint;

use crate::viewer::planning::Planning;
use crate::viewer::skin::{OPEN, SEARCHED};
use crate::viewer::widgets::legend;

pub(super) fn show(view: &mut Planning, ui: &mut Ui) {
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
