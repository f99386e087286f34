//! Settings and outcomes in Python's words.

use pyo3::prelude::*;
use serde_json::{Value, json};
use switchback::{Error, Form, Mention, Notice, Outcome, Request, Setting, Task};

/// The name of a setting's argument.
fn name(setting: Setting) -> String {
    let key = match setting {
        Setting::From => "start",
        Setting::To => "goal",
        Setting::FromHeading => "start_heading",
        Setting::ToHeading => "goal_heading",
        Setting::Output => "path",
        Setting::Dem => "terrain",
        Setting::Point => "place",
        Setting::Isochrones => "costs",
        _ => setting.key(),
    };
    key.replace('-', "_")
}

/// How Python writes what a message mentions.
pub(crate) fn spell(mention: &Mention) -> String {
    match mention {
        // A switch is mentioned when it has been turned.
        Mention::Setting(setting) => match Request::form_of(*setting) {
            Form::Switch { default: true } => format!("`{}=False`", name(*setting)),
            Form::Switch { default: false } => format!("`{}=True`", name(*setting)),
            _ => format!("`{}`", name(*setting)),
        },
        Mention::Value(setting, value) if value.parse().is_ok_and(f64::is_finite) => {
            format!("`{}={value}`", name(*setting))
        }
        Mention::Value(setting, value) => format!("`{}={value:?}`", name(*setting)),
        Mention::Task(task) if *task == Task::Fetch.name() => "`switchback.fetch`".to_owned(),
        Mention::Task(task) => format!("`Planner.{task}`"),
    }
}

/// Every setting as JSON, with the fields of `_settings.Setting`.
#[pyfunction]
pub(crate) fn settings() -> String {
    let entry = |&setting: &Setting| {
        let tasks_that = |test: fn(Task, Setting) -> bool| {
            let tasks = Task::ALL.iter().filter(|&&task| test(task, setting));
            Vec::from_iter(tasks.map(|task| task.name()))
        };
        let (form, default) = match Request::form_of(setting) {
            Form::Switch { default } => ("Switch".to_owned(), Some(default)),
            other => (format!("{other:?}"), None),
        };
        json!({
            "name": name(setting), "key": setting.key(), "group": format!("{:?}", setting.group()),
            "help": setting.help(), "form": form, "default": default, "is_list": Request::is_list(setting),
            "tasks": tasks_that(Task::takes), "only_one_in": tasks_that(Task::takes_only_one),
        })
    };
    Value::from_iter(Setting::ALL.iter().map(entry)).to_string()
}

pub(crate) fn notes(notices: &[Notice]) -> Vec<String> {
    notices.iter().map(|it| it.spelled(&spell)).collect()
}

/// An outcome as JSON, with the fields of `_calls.Facts`.
pub(crate) fn facts(outcome: &Outcome) -> String {
    let error = outcome.answer.as_ref().err();
    let path = match error {
        Some(Error::File { path, .. } | Error::Ambiguous { path, .. }) => {
            Some(path.to_string_lossy())
        }
        _ => None,
    };
    let facts = json!({
        "details": outcome.to_json(&spell),
        "summary": outcome.summary().unwrap_or_default().spelled(&spell),
        "notes": notes(&outcome.notices),
        "failure": outcome.failure().map(|message| message.spelled(&spell)),
        "argument": error.and_then(Error::blamed_setting).map(name),
        "path": path,
    });
    facts.to_string()
}
