//! The controls that get the plan out.

use kiss3d::egui::{self, Ui};

use crate::viewer::planning::Planning;
use crate::viewer::planning::saving::FORMATS;
use crate::viewer::scene::unused_name;
use crate::viewer::widgets::heading;

pub(super) fn show(view: &mut Planning, ui: &mut Ui) {
    heading(ui, "Save");
    ui.horizontal(|ui| {
        let next = view.saving.paths(view.draft().mission)[0]
            .display()
            .to_string();
        ui.add(
            egui::TextEdit::singleline(&mut view.saving.name)
                .hint_text(next)
                .desired_width(150.0),
        );
        let formats = egui::ComboBox::from_id_salt("format").selected_text("format");
        formats.width(70.0).height(400.0).show_ui(ui, |ui| {
            for (name, extension, autopilot) in FORMATS {
                if ui
                    .selectable_label(false, format!("{name} (.{extension})"))
                    .clicked()
                {
                    view.pick_format(extension, autopilot);
                }
            }
        });
    });
    for path in &view.saving.further {
        ui.label(format!("and {}", path.display()));
    }
    ui.horizontal(|ui| {
        if ui.button("save").clicked() {
            view.save();
        }
        if view.dialect.words.is_some() && ui.button("copy command").clicked() {
            view.copy_command();
        }
        if ui.button("screenshot").clicked() {
            view.scene.wanted_screenshot = Some(unused_name("view", "png"));
        }
    });
    // A planner that is the caller's own cannot be named in a file.
    if view.draft().base.runner.planner().is_none() {
        ui.horizontal(|ui| request_file(view, ui));
    }
    ui.label(&view.scene.notice);
}

fn request_file(view: &mut Planning, ui: &mut Ui) {
    let next = view.saving.request_path().display().to_string();
    let name = egui::TextEdit::singleline(&mut view.saving.request_name);
    ui.add(name.hint_text(next).desired_width(100.0));
    if ui.button("save request").clicked() {
        view.save_request();
    }
    if ui.button("open").clicked() {
        view.open_request();
    }
}
