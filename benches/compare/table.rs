//! Timing, and the rows that report it.

use std::time::Instant;

use crate::pairs::Pair;

/// The costs of the two sides may differ by this share, which is rounding.
const COST_TOLERANCE: f64 = 1e-4;

pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let began = Instant::now();
    (work(), began.elapsed().as_secs_f64())
}

/// Each pair's answer, and the seconds that it took.
pub fn each<T>(pairs: &[Pair], query: impl Fn(Pair) -> T) -> (Vec<T>, Vec<f64>) {
    pairs.iter().map(|&pair| timed(|| query(pair))).unzip()
}

pub fn assert_equal(ours: &[Option<f64>], theirs: &[Option<f64>], peer: &str) {
    for (index, (ours, theirs)) in ours.iter().zip(theirs).enumerate() {
        let agree = ours.zip(*theirs).map_or(ours == theirs, |(ours, theirs)| {
            (ours - theirs).abs() <= COST_TOLERANCE * ours
        });
        assert!(
            agree,
            "pair {index} costs {ours:?}, and {theirs:?} by {peer}"
        );
    }
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

pub fn median(values: &[f64]) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[sorted.len() / 2]
}

pub fn heading(title: &str) {
    println!("\n{title}\n");
    println!("| Work | Ours | Peer | Theirs | Times faster |\n| --- | --- | --- | --- | --- |");
}

pub fn row(work: &str, ours_s: f64, peer: &str, theirs_s: f64) {
    println!(
        "| {work} | {:.1} ms | {peer} | {:.1} ms | {:.1} |",
        ours_s * 1e3,
        theirs_s * 1e3,
        theirs_s / ours_s
    );
}
