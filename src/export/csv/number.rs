//! Numbers as spreadsheets write them.

use crate::export::finite;

/// The decimal mark that a number proves its file to use. `1,234` and `1.234` prove nothing.
pub(super) fn proven_mark(text: &str) -> Option<char> {
    let (whole, rest) = text.split_at(text.rfind(['.', ','])?);
    let (mark, whole) = (rest.chars().next()?, whole.trim_start_matches(['-', '+']));
    let could_group = rest.len() == 4 && (1..=3).contains(&whole.len()) && whole != "0";
    (!could_group && !whole.contains(mark)).then_some(mark)
}

/// A number with this decimal mark, and perhaps its thousands set apart.
pub(super) fn parse(text: &str, mark: char) -> Option<f64> {
    let text = text.replace('\u{2212}', "-");
    let (whole, fraction) = text.split_once(mark).unwrap_or((&text, ""));
    let groups: Vec<_> = whole
        .split(['.', ',', ' ', '\'', '\u{2019}', '\u{a0}', '\u{202f}'])
        .collect();
    let leads = (1..=3).contains(&groups[0].trim_start_matches(['-', '+']).len());
    if groups.len() > 1 && !(leads && groups[1..].iter().all(|group| group.len() == 3)) {
        return None;
    }
    finite(&if fraction.is_empty() {
        groups.concat()
    } else {
        format!("{}.{fraction}", groups.concat())
    })
}
