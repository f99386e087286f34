//! Ranges, round numbers and lengths in words.

/// The least and the greatest of the values that are finite.
pub fn span(values: impl IntoIterator<Item = f64>) -> Option<[f64; 2]> {
    let finite = values.into_iter().filter(|value| value.is_finite());
    finite
        .map(|value| [value; 2])
        .reduce(|[low, high], [value, _]| [low.min(value), high.max(value)])
}

/// The greatest of 1, 2 or 5 times a power of ten that is no more than `most`.
pub fn round_step(most: f64) -> f64 {
    let power = 10.0_f64.powf(most.log10().floor());
    [5.0, 2.0]
        .into_iter()
        .map(|times| times * power)
        .find(|&step| step <= most)
        .unwrap_or(power)
}

/// Up to about `most` round values within a range, and their labels.
pub fn ticks([low, high]: [f64; 2], most: usize) -> Vec<(f64, String)> {
    let step = round_step(2.5 * (high - low) / most as f64);
    let digits = (-step.log10().floor()).clamp(0.0, 6.0) as usize;
    let values = (0..=most).map(|index| ((low / step).ceil() + index as f64) * step + 0.0);
    values
        .take_while(|&value| value <= high)
        .map(|value| (value, format!("{value:.digits$}")))
        .collect()
}

/// A length in words, such as `250 m` or `1.25 km`.
pub fn length(length_m: f64) -> String {
    match length_m {
        1000.0.. if length_m % 1000.0 == 0.0 => format!("{} km", length_m / 1000.0),
        1000.0.. => format!("{:.2} km", length_m / 1000.0),
        10.0.. => format!("{length_m:.0} m"),
        _ => format!("{} m", (length_m * 1e3).round() / 1e3 + 0.0),
    }
}
