//! Text that names settings without fixing how they are spelt.

use std::cell::RefCell;
use std::fmt;
use std::fmt::Display;

use super::setting::Setting;

/// Words for the user. Each setting in them is kept as a value, so that a front end can spell it in its own way.
///
/// It has no `Display`, since formatting it into another text would lose those settings. Use [`Message::spelled`] or
/// [`Message::plain`].
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Message(Vec<Part>);

#[derive(Debug, Clone, PartialEq, Eq)]
enum Part {
    Words(String),
    Mention(Mention),
}

/// Something in a message that each front end has its own name for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Mention {
    /// A setting.
    Setting(Setting),
    /// A setting with a value, as the value would be typed.
    Value(Setting, String),
    /// Another job that the library does, by its [`Task::name`](crate::Task::name).
    Task(&'static str),
}

/// How a front end writes what a message mentions.
pub type Spelling<'a> = &'a dyn Fn(&Mention) -> String;

impl Setting {
    /// It with a value, to be named in a message.
    pub fn at(self, value: impl Display) -> Mention {
        Mention::Value(self, value.to_string())
    }
}

impl Mention {
    /// As a request file has it, such as `` `max-climb = 12` ``.
    pub fn plain(&self) -> String {
        match self {
            Self::Setting(setting) => format!("`{}`", setting.key()),
            Self::Value(setting, value) => format!("`{} = {value}`", setting.key()),
            Self::Task(name) => format!("`{name}`"),
        }
    }
}

impl Message {
    /// The text, with each mention as a front end spells it.
    pub fn spelled(&self, spelling: Spelling) -> String {
        let text = |part: &Part| match part {
            Part::Words(words) => words.clone(),
            Part::Mention(mention) => spelling(mention),
        };
        self.0.iter().map(text).collect()
    }

    /// The text, with each mention as [`Mention::plain`] spells it.
    pub fn plain(&self) -> String {
        self.spelled(&Mention::plain)
    }

    /// The settings that it names, in order.
    pub fn settings(&self) -> impl Iterator<Item = Setting> + '_ {
        self.0.iter().filter_map(|part| match part {
            Part::Mention(Mention::Setting(setting) | Mention::Value(setting, _)) => Some(*setting),
            _ => None,
        })
    }

    /// Some messages in a row, with the `separator` between each two.
    pub fn join(parts: impl IntoIterator<Item = impl Into<Self>>, separator: &str) -> Self {
        let mut joined = Self::default();
        for (index, part) in parts.into_iter().enumerate() {
            if index > 0 {
                joined.push_words(separator);
            }
            joined.push(part);
        }
        joined
    }

    pub(crate) fn push(&mut self, more: impl Into<Self>) {
        for part in more.into().0 {
            match part {
                Part::Words(words) => self.push_words(&words),
                mention => self.0.push(mention),
            }
        }
    }

    /// Words in a row are kept as one part, so that equal texts compare as equal.
    fn push_words(&mut self, more: &str) {
        match self.0.last_mut() {
            _ if more.is_empty() => {}
            Some(Part::Words(words)) => words.push_str(more),
            _ => self.0.push(Part::Words(more.to_owned())),
        }
    }
}

impl From<&str> for Message {
    fn from(words: &str) -> Self {
        let mut message = Self::default();
        message.push_words(words);
        message
    }
}

impl From<String> for Message {
    fn from(words: String) -> Self {
        words.as_str().into()
    }
}

impl From<&Message> for Message {
    fn from(message: &Message) -> Self {
        message.clone()
    }
}

impl From<Mention> for Message {
    fn from(mention: Mention) -> Self {
        Self(vec![Part::Mention(mention)])
    }
}

impl From<Setting> for Message {
    fn from(setting: Setting) -> Self {
        Mention::Setting(setting).into()
    }
}

/// Like `format!`, but it makes a [`Message`]. A setting, or anything else that [`Mentions`] one, must be a positional
/// argument: `message!("{count} is too few. Raise {}", Setting::MaxWaypoints)`.
macro_rules! message {
    ($text:literal $(, $part:expr)* $(,)?) => {{
        #[allow(unused_imports, reason = "each argument needs one of the two")]
        use $crate::message::{Mentions as _, Plain as _};
        let composer = $crate::message::Composer::default();
        // Method lookup tries `Mentions` first, since `Plain` needs one more reference.
        composer.compose(format_args!($text $(, (&$part).shown_by(&composer))*))
    }};
}
pub(crate) use message;

/// An argument of [`message!`] that may name settings.
pub(crate) trait Mentions {
    fn to_message(&self) -> Message;

    fn shown_by(&self, composer: &Composer) -> impl fmt::Display {
        fmt::from_fn(move |_| {
            composer.0.borrow_mut().push(self.to_message());
            Ok(())
        })
    }
}

impl Mentions for Message {
    fn to_message(&self) -> Message {
        self.clone()
    }
}

impl Mentions for Mention {
    fn to_message(&self) -> Message {
        self.clone().into()
    }
}

impl Mentions for Setting {
    fn to_message(&self) -> Message {
        (*self).into()
    }
}

impl<T: Mentions> Mentions for &T {
    fn to_message(&self) -> Message {
        T::to_message(self)
    }
}

/// Any other argument of [`message!`].
pub(crate) trait Plain<'a, T: ?Sized> {
    fn shown_by(&self, composer: &Composer) -> &'a T;
}

impl<'a, T: fmt::Display + ?Sized> Plain<'a, T> for &'a T {
    fn shown_by(&self, _: &Composer) -> &'a T {
        self
    }
}

/// The message that [`message!`] is writing. Words reach it through the formatter, and mentions add themselves.
#[derive(Default)]
pub(crate) struct Composer(RefCell<Message>);

impl Composer {
    pub fn compose(mut self: &Self, text: fmt::Arguments) -> Message {
        // Writing to memory cannot fail.
        let _ = fmt::write(&mut self, text);
        self.0.take()
    }
}

impl fmt::Write for &Composer {
    fn write_str(&mut self, words: &str) -> fmt::Result {
        self.0.borrow_mut().push_words(words);
        Ok(())
    }
}
