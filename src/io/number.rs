//! Numbers as people and spreadsheets write them: with a decimal point or a decimal comma.
//!
//! `1,234` may be either, so the mark is a property of a whole file, which one plain number in it can prove.
use crate::message::{Message, message};

/// Digits between thousands separators.
const GROUP_DIGITS: usize = 3;
const SEPARATORS: [char; 7] = ['.', ',', ' ', '\'', '\u{2019}', '\u{a0}', '\u{202f}'];

/// A number with no thousands separators, whose point or comma can only be the decimal mark. It may be NaN.
pub(crate) fn plain(text: &str) -> Option<f64> {
    let respelled = || text.replace(',', ".").replace('\u{2212}', "-");
    text.parse().ok().or_else(|| respelled().parse().ok())
}

/// A finite number as programs write it, with a decimal point.
pub(crate) fn finite(text: &str) -> Option<f64> {
    let number = text.trim().parse().ok();
    number.filter(|number: &f64| number.is_finite())
}

/// A finite number with this decimal mark, and perhaps its thousands set apart.
pub(crate) fn parse(text: &str, mark: char) -> Option<f64> {
    let (whole, fraction) = text.split_once(mark).unwrap_or((text, ""));
    let groups: Vec<_> = whole.split(SEPARATORS).collect();
    if let [first, others @ ..] = &groups[..]
        && !others.is_empty()
        && !(can_lead_groups(first) && others.iter().all(|group| group.len() == GROUP_DIGITS))
    {
        return None;
    }
    let mut digits = groups.concat();
    if !fraction.is_empty() {
        digits = format!("{digits}.{fraction}");
    }
    plain(digits.trim()).filter(|number| number.is_finite())
}

/// Whether these digits could stand before a thousands separator.
fn can_lead_groups(digits: &str) -> bool {
    let digits = digits.trim_start_matches(['-', '+', '\u{2212}']);
    (1..=GROUP_DIGITS).contains(&digits.len()) && !digits.starts_with('0')
}

/// A number's last point or comma, and whether that can only be a decimal mark.
fn last_mark(text: &str) -> Option<(char, bool)> {
    let at = text.bytes().rposition(|byte| matches!(byte, b'.' | b','))?;
    let mark = char::from(text.as_bytes()[at]);
    let whole = &text[..at];
    let could_group = text.len() - at == 1 + GROUP_DIGITS && can_lead_groups(whole);
    Some((mark, !could_group && !whole.contains(mark)))
}

/// The decimal mark that a number proves its file to use. `1,234` and `1.234` prove nothing.
pub(crate) fn proven_mark(text: &str) -> Option<char> {
    last_mark(text).and_then(|(mark, is_proof)| is_proof.then_some(mark))
}

/// Reads the values of a file too large to go through twice, and watches that their marks were decimal ones.
#[derive(Default)]
pub(crate) struct Numbers {
    point: Evidence,
    comma: Evidence,
}

#[derive(Default)]
struct Evidence {
    is_decimal: bool,
    /// The first value such as `1,234`, and its line.
    doubtful: Option<(usize, String)>,
}

impl Numbers {
    pub fn read(&mut self, word: &str, line: usize) -> Option<f64> {
        let value = plain(word)?;
        if let Some((mark, is_proof)) = last_mark(word) {
            let evidence = if mark == '.' {
                &mut self.point
            } else {
                &mut self.comma
            };
            if is_proof {
                evidence.is_decimal = true;
            } else if evidence.doubtful.is_none() {
                evidence.doubtful = Some((line, word.to_owned()));
            }
        }
        Some(value)
    }

    /// Fails if a value that was read may have had a thousands separator.
    pub fn finish(self) -> Result<(), Message> {
        let Self { point, comma } = self;
        let doubtful = match (comma.is_decimal, point.is_decimal) {
            (false, _) => comma.doubtful,
            (true, false) => point.doubtful,
            (true, true) => None,
        };
        doubtful.map_or(Ok(()), |(line, word)| {
            Err(message!(
                "line {line}: the mark in {word} may be for decimals or thousands. \
                 Save it with decimal points and no thousands separators"
            ))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_is_proven_only_where_it_cannot_group_thousands() {
        let cases = [
            ("1,5", Some(',')),
            ("0.125", Some('.')),
            ("1.234,5", Some(',')),
            ("1,234", None),
            ("1,234,567", None),
        ];
        for (text, mark) in cases {
            assert_eq!(proven_mark(text), mark, "{text}");
        }
    }

    #[test]
    fn groups_must_be_of_three_digits() {
        assert_eq!(parse("\u{2212}1.234,5", ','), Some(-1234.5));
        assert_eq!(parse("1'234'567", '.'), Some(1_234_567.0));
        for text in ["12,34.5", "0,123", "1.2,3", "nan"] {
            assert_eq!(parse(text, '.'), None, "{text}");
        }
    }
}
