//! How the program that opened the viewer names settings and requests.

use switchback::{Error, Mention, Message, Request};

type CommandWords = fn(&Request) -> Option<Vec<String>>;

#[derive(Clone, Copy)]
pub(crate) struct Dialect {
    pub spell: fn(&Mention) -> String,
    /// Gives the command that runs a request, if the program has commands.
    pub words: Option<CommandWords>,
}

impl Dialect {
    pub(super) const PLAIN: Self = Self {
        spell: Mention::plain,
        words: None,
    };

    pub(super) fn say(self, message: &Message) -> String {
        message.spelled(&self.spell)
    }

    pub(super) fn say_error(self, error: &Error) -> String {
        self.say(&error.message())
    }
}
