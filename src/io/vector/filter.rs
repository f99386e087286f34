//! Picks features by the value of an attribute.

use super::feature::Feature;
use crate::io::number;
use crate::io::text::{require_comparable, require_intact};
use crate::message::Message;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Test {
    Is,
    IsNot,
    Under,
    AtMost,
    Over,
    AtLeast,
}

/// Where one sign begins another, the longer comes first.
const SIGNS: [(&str, Test); 6] = [
    ("!=", Test::IsNot),
    ("<=", Test::AtMost),
    (">=", Test::AtLeast),
    ("=", Test::Is),
    ("<", Test::Under),
    (">", Test::Over),
];

/// A condition such as `type=river,canal` or `width>=3`, and what it has met so far.
#[derive(Debug, Clone)]
pub(super) struct Filter {
    key: String,
    test: Test,
    values: Vec<String>,
    has_met_key: bool,
    has_met_value: Vec<bool>,
}

impl Filter {
    pub fn is_condition(text: &str) -> bool {
        text.contains(['=', '<', '>'])
    }

    pub fn parse(text: &str) -> Result<Self, Message> {
        let misuse = || {
            format!(
                "'{text}' is not a filter. Write it as type=river,canal or type!=ditch or width>=3"
            )
        };
        let (key, rest) = text.split_at(text.find(['!', '=', '<', '>']).ok_or_else(misuse)?);
        let signed = SIGNS
            .iter()
            .find_map(|&(sign, test)| Some((rest.strip_prefix(sign)?, test)));
        let (values, test) = signed.ok_or_else(misuse)?;
        let values: Vec<_> = values
            .split(',')
            .map(|value| value.trim().to_lowercase())
            .collect();
        let is_one_number = matches!(&values[..], [value] if number::plain(value).is_some());
        if key.trim().is_empty() || !(matches!(test, Test::Is | Test::IsNot) || is_one_number) {
            return Err(misuse().into());
        }
        Ok(Self {
            key: key.trim().to_owned(),
            test,
            has_met_key: false,
            has_met_value: vec![false; values.len()],
            values,
        })
    }

    /// A missing attribute is an empty text, and is neither under nor over any number.
    pub fn passes(&mut self, feature: &Feature) -> Result<bool, Message> {
        for (key, _) in &feature.properties {
            require_comparable(key, &self.key)?;
        }
        self.has_met_key |= feature
            .properties
            .iter()
            .any(|(key, _)| key.eq_ignore_ascii_case(&self.key));
        let own = feature.text(&self.key).unwrap_or_default();
        for value in &self.values {
            match number::plain(value) {
                Some(_) if own.contains(|letter: char| letter.is_ascii_digit()) => {
                    require_intact(&own)?
                }
                _ => require_comparable(&own, value)?,
            }
        }
        let own = own.to_lowercase();
        let order = |value: &String| number::plain(&own)?.partial_cmp(&number::plain(value)?);
        let equal = self
            .values
            .iter()
            .position(|value| *value == own || order(value).is_some_and(|it| it.is_eq()));
        if let Some(index) = equal {
            self.has_met_value[index] = true;
        }
        let order = order(&self.values[0]);
        Ok(match self.test {
            Test::Is => equal.is_some(),
            Test::IsNot => equal.is_none(),
            Test::Under => order.is_some_and(|it| it.is_lt()),
            Test::AtMost => order.is_some_and(|it| it.is_le()),
            Test::Over => order.is_some_and(|it| it.is_gt()),
            Test::AtLeast => order.is_some_and(|it| it.is_ge()),
        })
    }

    pub fn is_on(&self, key: &str) -> bool {
        self.key.eq_ignore_ascii_case(key)
    }

    /// Its attribute, if no feature has had that.
    pub fn unknown_key(&self) -> Option<&str> {
        (!self.has_met_key).then_some(&self.key)
    }

    /// A warning for each value that no feature has had, which may be misspelt.
    pub fn doubts(&self) -> impl Iterator<Item = String> {
        let unmet = self
            .values
            .iter()
            .zip(&self.has_met_value)
            .filter(|(_, has_met)| !**has_met);
        let unmet = unmet.filter(|_| matches!(self.test, Test::Is | Test::IsNot));
        unmet.map(|(value, _)| {
            format!(
                "no feature has '{value}' as its {}. Check the spelling",
                self.key
            )
        })
    }
}
