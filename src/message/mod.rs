//! What the library says to its user: messages, notices, and the settings that they name.

mod notice;
mod setting;
mod text;

pub use notice::{Level, Notice, NoticeKind};
pub use setting::{Group, Setting};
pub(crate) use text::{Composer, Mentions, Plain, message};
pub use text::{Mention, Message, Spelling};
