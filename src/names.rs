//! Names as users type them: in any case and spacing, or mistyped, which Jaro-Winkler similarity catches.

/// Names are compared in thousandths of similarity.
const FULL_LIKENESS: f64 = 1000.0;
/// A name that is no more alike than this is not a slip of the hand, and a guess would mislead.
const LEAST_LIKENESS: u32 = 800;

/// The one of `known` that is close to `given`, if any is.
pub(crate) fn similar<'a>(given: &str, known: &[&'a str]) -> Option<&'a str> {
    let likeness = |name: &&str| (strsim::jaro_winkler(given, name) * FULL_LIKENESS) as u32;
    let nearest = known.iter().copied().max_by_key(likeness);
    nearest.filter(|name| likeness(name) > LEAST_LIKENESS)
}

/// "Did you mean ...?" where one of `known` is close to `given`, and the list of them.
pub(crate) fn suggest(given: &str, known: &[&str]) -> String {
    let guess = similar(given, known).map(|name| format!("Did you mean '{name}'? "));
    format!(
        "{}Choose from: {}",
        guess.unwrap_or_default(),
        known.join(", ")
    )
}

/// A name in lower case with hyphens between its words, as presets and settings have.
pub(crate) fn normal_name(given: &str) -> String {
    given.trim().to_lowercase().replace(['_', ' '], "-")
}
