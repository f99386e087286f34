//! Names as users type them: in any case and spacing, or mistyped, which Jaro-Winkler similarity catches.

/// Names are compared in thousandths of similarity.
const FULL_LIKENESS: f64 = 1000.0;
/// A name that is no more alike than this is not a slip of the hand, and a guess would mislead.
const LEAST_LIKENESS: u32 = 800;

/// "Did you mean ...?" where one of `known` is close to `given`, and the list of them.
pub(super) fn suggest(given: &str, known: &[&str]) -> String {
    let likeness = |name: &str| (strsim::jaro_winkler(given, name) * FULL_LIKENESS) as u32;
    let choices = format!("Choose from: {}", known.join(", "));
    match known.iter().max_by_key(|name| likeness(name)) {
        Some(name) if likeness(name) > LEAST_LIKENESS => {
            format!("Did you mean '{name}'? {choices}")
        }
        _ => choices,
    }
}

/// A name in lower case with hyphens between its words, as presets and settings have.
pub(super) fn normal_name(given: &str) -> String {
    given.trim().to_lowercase().replace(['_', ' '], "-")
}
