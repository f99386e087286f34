//! A height as airspace files word it: `4500 ft AMSL`, `FL65`, `120m AGL`, `GND`, `UNL`.

use super::values::letters;
use crate::io::number;
use crate::layers::level::{FLIGHT_LEVEL_M, FOOT_M};

/// What a height is said to be measured from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Reference {
    Sea,
    Ground,
    Pressure,
    Ellipsoid,
}

#[derive(Clone, Copy)]
enum Word {
    Unit(f64),
    From(Reference),
    Unlimited,
}

/// Where one word begins another, the longer comes first.
const WORDS: [(&str, Word); 29] = [
    ("meansealevel", Word::From(Reference::Sea)),
    ("abovesealevel", Word::From(Reference::Sea)),
    ("amsl", Word::From(Reference::Sea)),
    ("msl", Word::From(Reference::Sea)),
    ("asl", Word::From(Reference::Sea)),
    ("qnh", Word::From(Reference::Sea)),
    ("abovegroundlevel", Word::From(Reference::Ground)),
    ("aboveground", Word::From(Reference::Ground)),
    ("agl", Word::From(Reference::Ground)),
    ("agnd", Word::From(Reference::Ground)),
    ("asfc", Word::From(Reference::Ground)),
    ("sfc", Word::From(Reference::Ground)),
    ("gnd", Word::From(Reference::Ground)),
    ("surface", Word::From(Reference::Ground)),
    ("ground", Word::From(Reference::Ground)),
    ("std", Word::From(Reference::Pressure)),
    ("wgs84", Word::From(Reference::Ellipsoid)),
    ("unlimited", Word::Unlimited),
    ("unlim", Word::Unlimited),
    ("unltd", Word::Unlimited),
    ("unl", Word::Unlimited),
    ("meters", Word::Unit(1.0)),
    ("metres", Word::Unit(1.0)),
    ("meter", Word::Unit(1.0)),
    ("m", Word::Unit(1.0)),
    ("feet", Word::Unit(FOOT_M)),
    ("ft", Word::Unit(FOOT_M)),
    ("fl", Word::Unit(FLIGHT_LEVEL_M)),
    ("f", Word::Unit(FOOT_M)),
];

/// What the words round a number say of it.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Wording {
    pub unit_m: Option<f64>,
    pub reference: Option<Reference>,
    pub is_unlimited: bool,
}

impl Wording {
    /// Adds words, which may be run together, as `ftmsl`. `None` if one is unknown, or contradicts another.
    pub fn and(mut self, words: &str) -> Option<Self> {
        let words = letters(words);
        let mut rest = words.as_str();
        while !rest.is_empty() {
            let (after, word) = WORDS
                .iter()
                .find_map(|&(known, word)| Some((rest.strip_prefix(known)?, word)))?;
            let agrees = match word {
                Word::Unit(unit_m) => *self.unit_m.get_or_insert(unit_m) == unit_m,
                Word::From(reference) => *self.reference.get_or_insert(reference) == reference,
                Word::Unlimited => {
                    self.is_unlimited = true;
                    true
                }
            };
            rest = agrees.then_some(after)?;
        }
        Some(self)
    }
}

/// A text's number, if it has one, and the words before and after that. `None` if the number cannot be read.
pub(super) fn split_number(text: &str) -> Option<(Option<f64>, String)> {
    let Some(start) =
        text.find(|letter: char| letter.is_ascii_digit() || "-\u{2212}.".contains(letter))
    else {
        return Some((None, text.to_owned()));
    };
    let (before, rest) = text.split_at(start);
    let (digits, after) = rest.split_at(rest.find(char::is_alphabetic).unwrap_or(rest.len()));
    let digits = digits.trim();
    let mark = match number::proven_mark(digits) {
        Some(mark) => mark,
        // No height is given to a thousandth, so `4,500` has a thousands separator. `4.500` has one in some countries.
        None if digits.contains('.') => return None,
        None => '.',
    };
    Some((
        Some(number::parse(digits, mark)?),
        format!("{before}{after}"),
    ))
}
