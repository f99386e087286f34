//! Every command's flags as data, from which the host makes its own arguments.

use clap::{Arg, ArgAction, Args, Command, CommandFactory};
use serde_json::{Map, Value, json};

use super::PlannerFlags;
use crate::cli::Arguments;
use crate::cli::flags::DemFlags;
use crate::cli::output::OutputFlags;

/// JSON with a key for each command, and for the groups `terrain`, `planner` and `save`. Each holds its flags by name.
pub fn flag_table() -> String {
    let groups = [
        DemFlags::augment_args(Command::new("terrain")),
        PlannerFlags::augment_args(Command::new("planner")),
        OutputFlags::augment_args(Command::new("save")),
    ];
    let program = Arguments::command();
    let entry = |command: &Command| {
        let flags = command.get_arguments().filter_map(flag).collect();
        (command.get_name().to_owned(), Value::Object(flags))
    };
    let table: Map<_, _> = program
        .get_subcommands()
        .chain(&groups)
        .map(entry)
        .collect();
    Value::Object(table).to_string()
}

fn flag(argument: &Arg) -> Option<(String, Value)> {
    let action = argument.get_action();
    let value_name = argument.get_value_names().and_then(<[_]>::first);
    let facts = json!({
        "value_name": value_name.filter(|_| action.takes_values()).map(|name| name.as_str()),
        "is_switch": !action.takes_values(),
        "repeats": matches!(action, ArgAction::Append),
        "help": argument.get_help().map(ToString::to_string),
    });
    Some((argument.get_long()?.to_owned(), facts))
}
