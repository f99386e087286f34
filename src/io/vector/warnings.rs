//! Warnings about features, with those that say the same thing told once.

use super::feature::Feature;
use crate::message::{Message, message};

/// A file of thousands of zones must not bury the result under its warnings.
const MOST_KINDS: usize = 8;

struct Kind {
    first_feature: String,
    warning: Message,
    last_origin: String,
    features: usize,
}

#[derive(Default)]
pub(super) struct Warnings {
    kinds: Vec<Kind>,
    untold: usize,
}

impl Warnings {
    pub fn add<P>(&mut self, feature: &Feature<P>, warning: impl Into<Message>) {
        let warning = warning.into();
        // Warnings that quote different numbers are of one kind.
        let words = |text: &Message| {
            text.plain()
                .replace(|letter: char| letter.is_ascii_digit(), "")
        };
        let own_words = words(&warning);
        let is_full = self.kinds.len() == MOST_KINDS;
        match self
            .kinds
            .iter_mut()
            .find(|kind| words(&kind.warning) == own_words)
        {
            Some(kind) if kind.last_origin == feature.origin => {}
            Some(kind) => {
                kind.last_origin.clone_from(&feature.origin);
                kind.features += 1;
            }
            None if is_full => self.untold += 1,
            None => self.kinds.push(Kind {
                first_feature: feature.title(),
                warning,
                last_origin: feature.origin.clone(),
                features: 1,
            }),
        }
    }

    pub fn into_lines(self) -> impl Iterator<Item = Message> {
        let lines = self.kinds.into_iter().map(|kind| match kind.features - 1 {
            0 => message!("{}: {}", kind.first_feature, kind.warning),
            others => message!("{} and {others} more: {}", kind.first_feature, kind.warning),
        });
        lines.chain(
            (self.untold > 0)
                .then(|| message!("{} more warnings like these are not shown", self.untold)),
        )
    }
}
