//! The cheapest chain through layers of candidate waypoints: the one step from which all refinement is built.

use rayon::prelude::*;

/// How two waypoints are joined.
pub(super) trait Joiner {
    type Knot: Copy;

    /// The cost of the way between two knots, if it keeps the limits and costs no more than `budget`.
    fn join(&self, from: &Self::Knot, to: &Self::Knot, budget: f64) -> Option<f64>;
    /// A quick figure that is roughly in proportion to that cost.
    fn guess(&self, from: &Self::Knot, to: &Self::Knot) -> f64;
    /// The share by which a true cost may be under a guess that has been scaled to the legs around it.
    fn doubt(&self) -> f64;
}

/// Knots, and the cost of the way from each to the next. Those ways are trusted and never checked again.
#[derive(Debug, Clone)]
pub(super) struct Chain<Knot> {
    pub knots: Vec<Knot>,
    pub costs: Vec<f64>,
}

#[derive(Clone, Copy)]
struct Candidate<Knot> {
    knot: Knot,
    layer: usize,
    /// Of the best chain that ends here, with each waypoint's price.
    score: f64,
    last_cost: f64,
    before: usize,
}

/// So many allowed ways into a candidate are compared, in the order of their guessed costs.
const WAYS_COMPARED: usize = 2;
/// Under this doubt the guesses are trusted to pick the way.
const SMALL_DOUBT: f64 = 0.01;
const WAYS_TRIED: usize = 10;

impl<Knot: Copy> Chain<Knot> {
    pub fn cost(&self) -> f64 {
        self.costs.iter().sum()
    }

    /// The cheapest chain when each inner knot may be kept, skipped, or traded for one of its `variants`.
    /// A way spans at most `span` of the present ones, and each waypoint costs `price`. It is never worse than this one.
    pub fn improved<J: Joiner<Knot = Knot>>(
        &self,
        joiner: &J,
        span: usize,
        price: f64,
        mut variants: impl FnMut(usize, &mut Vec<Knot>),
    ) -> Self {
        let mut all = vec![Candidate {
            knot: self.knots[0],
            layer: 0,
            score: 0.0,
            last_cost: 0.0,
            before: 0,
        }];
        // For each layer: its first candidate, and the true and the guessed cost of the present chain up to it.
        let mut layers = vec![(0, 0.0, 0.0)];
        let (mut knots, mut ways) = (Vec::new(), Vec::new());
        for layer in 1..self.knots.len() {
            let (previous, cost, guessed) = layers[layer - 1];
            let (cost, guessed) = (
                cost + self.costs[layer - 1],
                guessed + joiner.guess(&self.knots[layer - 1], &self.knots[layer]),
            );
            let earlier = layers[layer.saturating_sub(span)].0..all.len();
            layers.push((all.len(), cost, guessed));
            knots.clear();
            knots.push(self.knots[layer]);
            if layer + 1 < self.knots.len() {
                variants(layer, &mut knots);
            }
            for (variant, &knot) in knots.iter().enumerate() {
                let mut best = Candidate {
                    knot,
                    layer,
                    score: f64::INFINITY,
                    last_cost: self.costs[layer - 1],
                    before: previous,
                };
                if variant == 0 {
                    best.score = all[previous].score + best.last_cost + price;
                }
                ways.clear();
                ways.extend(
                    earlier
                        .clone()
                        .filter(|&from| variant > 0 || from != previous)
                        .map(|from| {
                            let (_, cost_there, guessed_there) = layers[all[from].layer];
                            let scale = if guessed > guessed_there {
                                (cost - cost_there) / (guessed - guessed_there)
                            } else {
                                0.0
                            };
                            let guess = joiner.guess(&all[from].knot, &knot) * scale;
                            (all[from].score + guess, guess, from)
                        }),
                );
                ways.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
                if variant > 0
                    && joiner.doubt() < SMALL_DOUBT
                    && let Some(&(score, ..)) = ways.first()
                {
                    // A move that lengthens the chain is of use only to make room for a neighbour's, so few are tried.
                    let (present, next) = (&all[layers[layer].0], &self.knots[layer + 1]);
                    let onward = joiner.guess(&knot, next) - joiner.guess(&present.knot, next);
                    if score + price + onward > present.score + price
                        && !(layer + variant + self.knots.len()).is_multiple_of(3)
                    {
                        continue;
                    }
                }
                let mut compared = 0;
                for &(score, guess, from) in ways.iter().take(WAYS_TRIED.max(span)) {
                    if compared
                        == if joiner.doubt() < SMALL_DOUBT {
                            1
                        } else {
                            WAYS_COMPARED
                        }
                        || score - guess * joiner.doubt() + price >= best.score
                    {
                        break;
                    }
                    let Some(cost) = joiner.join(&all[from].knot, &knot, f64::INFINITY) else {
                        continue;
                    };
                    compared += 1;
                    if all[from].score + cost + price < best.score {
                        best = Candidate {
                            score: all[from].score + cost + price,
                            last_cost: cost,
                            before: from,
                            ..best
                        };
                    }
                }
                if variant == 0 || best.score.is_finite() {
                    all.push(best);
                }
            }
        }
        let mut chosen: Vec<_> =
            std::iter::successors(all.last(), |at| (at.layer > 0).then(|| &all[at.before]))
                .collect();
        chosen.reverse();
        Self {
            knots: chosen.iter().map(|at| at.knot).collect(),
            costs: chosen[1..].iter().map(|at| at.last_cost).collect(),
        }
    }
}

impl<Knot: Copy + Send + Sync> Chain<Knot> {
    /// Applies `work` to stretches of the chain, on all cores. It is given each one's first index.
    /// The cuts depend only on `round`, and fall elsewhere in the next.
    pub fn by_stretches(&self, round: usize, work: impl Fn(usize, Self) -> Self + Sync) -> Self {
        const LEGS: usize = 14;
        let legs = self.costs.len();
        if legs < 2 * LEGS {
            return work(0, self.clone());
        }
        let inner = (LEGS / 2 + round * 5 % LEGS..legs - LEGS / 3).step_by(LEGS);
        let cuts: Vec<_> = [0].into_iter().chain(inner).chain([legs]).collect();
        let stretch = |cut: &[usize]| Self {
            knots: self.knots[cut[0]..=cut[1]].to_vec(),
            costs: self.costs[cut[0]..cut[1]].to_vec(),
        };
        let stretches: Vec<_> = cuts
            .par_windows(2)
            .map(|cut| work(cut[0], stretch(cut)))
            .collect();
        let knots = [self.knots[0]].into_iter().chain(
            stretches
                .iter()
                .flat_map(|stretch| stretch.knots[1..].iter().copied()),
        );
        Self {
            knots: knots.collect(),
            costs: stretches
                .iter()
                .flat_map(|stretch| stretch.costs.iter().copied())
                .collect(),
        }
    }
}

/// Numbers from 0 to 1 that are spread evenly and are the same in every run.
#[derive(Default)]
pub(super) struct Scatter(pub u64);

impl Scatter {
    pub fn next(&mut self) -> f64 {
        self.0 = self
            .0
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 11) as f64 / (1_u64 << 53) as f64
    }
}
