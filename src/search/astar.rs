//! A* (Hart, Nilsson and Raphael, 1968) over states of any kind, for graphs that are not a plain
//! grid.
//!
//! Each state that is reached gets a *label*: its cost and its parent. States with the same key are rivals, and a label
//! is dropped when a rival *dominates* it: the rival costs no more and covers it. So one key can hold several labels,
//! none of which is better in every way.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::exploration::{ExplorationPenalty, Region};
use super::weight::Weight;

/// The index of no label.
const NONE: u32 = u32::MAX;

/// What [`AStar`] searches. Costs are finite and not negative.
pub trait Problem {
    /// Where the search can be.
    type State;
    /// States with the same key compete: one is dropped for another that costs no more and
    /// [covers](Self::covers) it.
    type Key: Eq + Hash;

    /// The key of a state.
    fn key(&self, state: &Self::State) -> Self::Key;

    /// Whether all that can follow `other` can follow `state` too, given the same key.
    fn covers(&self, _state: &Self::State, _other: &Self::State) -> bool {
        true
    }

    /// The heuristic: an estimate of the cost-to-go from a state. The path found is the cheapest if the estimate is
    /// admissible, which means that it is never more than the true cost.
    fn estimate(&self, state: &Self::State) -> f64;

    /// Whether the search ends at this state.
    fn is_goal(&self, state: &Self::State) -> bool;

    /// Offers each state that can follow `state`, which cost `cost` to reach.
    fn expand(&self, state: &Self::State, cost: f64, next: &mut Successors<'_, Self>);
}

type RegionOf<P> = fn(&P, &<P as Problem>::State) -> Region;

/// A state that has been reached.
pub(crate) struct Label<State> {
    pub state: State,
    pub cost: f64,
    /// Whether it still waits to be expanded.
    pub is_open: bool,
    /// Its weighted `g + h`.
    order: f64,
    parent: u32,
    /// The next live label with the same key.
    rival: u32,
}

struct Labels<P: Problem + ?Sized> {
    all: Vec<Label<P::State>>,
    first_with_key: FxHashMap<P::Key, u32>,
    /// Whether a state is expanded again when it is reached for less.
    reopens: bool,
}

impl<P: Problem + ?Sized> Labels<P> {
    fn get(&self, index: u32) -> Option<&Label<P::State>> {
        self.all.get(index as usize)
    }

    fn first(&self, key: &P::Key) -> u32 {
        self.first_with_key.get(key).copied().unwrap_or(NONE)
    }

    /// The label of this index and the rivals after it.
    fn rivals(&self, first: u32) -> impl Iterator<Item = &Label<P::State>> {
        std::iter::successors(self.get(first), |label| self.get(label.rival))
    }

    /// The states from that of this index back to a start.
    fn lineage(&self, index: u32) -> impl Iterator<Item = &P::State> {
        let labels = std::iter::successors(self.get(index), |label| self.get(label.parent));
        labels.map(|label| &label.state)
    }

    /// Whether one of the rivals from `first` on makes the state of no use at this cost.
    fn beat(&self, problem: &P, first: u32, state: &P::State, cost: f64) -> bool {
        self.rivals(first).any(|rival| {
            let is_final = !self.reopens && !rival.is_open;
            (rival.cost <= cost || is_final) && problem.covers(&rival.state, state)
        })
    }

    /// Closes the open rivals from `first` on that the state beats, and gives the first that is
    /// left.
    fn drop_beaten(&mut self, problem: &P, first: u32, state: &P::State, cost: f64) -> u32 {
        let mut survivors = NONE;
        let mut index = first;
        while let Some(rival) = self.all.get_mut(index as usize) {
            let next = rival.rival;
            if rival.is_open && cost <= rival.cost && problem.covers(state, &rival.state) {
                rival.is_open = false;
            } else {
                rival.rival = survivors;
                survivors = index;
            }
            index = next;
        }
        survivors
    }
}

/// Takes the states that follow the one being expanded.
pub struct Successors<'a, P: Problem + ?Sized> {
    problem: &'a P,
    labels: &'a Labels<P>,
    /// The index of the label being expanded.
    expanding: u32,
    offered: &'a mut Vec<(P::State, f64)>,
}

impl<P: Problem + ?Sized> std::fmt::Debug for Successors<'_, P> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Successors").finish_non_exhaustive()
    }
}

impl<'a, P: Problem + ?Sized> Successors<'a, P> {
    /// Offers a state, with the whole cost of reaching it from the start.
    pub fn offer(&mut self, state: P::State, cost: f64) {
        if cost.is_finite() {
            self.offered.push((state, cost));
        }
    }

    /// Whether the state would be dropped at this cost: a way to skip work on one that cannot win.
    pub fn is_beaten(&self, state: &P::State, cost: f64) -> bool {
        let first = self.labels.first(&self.problem.key(state));
        self.labels.beat(self.problem, first, state, cost)
    }

    /// The state being expanded, and then each one before it back to a start.
    pub(crate) fn lineage(&self) -> impl Iterator<Item = &'a P::State> + use<'a, P> {
        self.labels.lineage(self.expanding)
    }
}

/// An A* search that runs a step at a time.
///
/// ```
/// use switchback::{AStar, Problem, Successors};
///
/// /// Reach 10 from 1 by adding one, at a cost of 1, or by doubling, at a cost of 2.
/// struct Counting;
///
/// impl Problem for Counting {
///     type State = u32;
///     type Key = u32;
///     fn key(&self, n: &u32) -> u32 { *n }
///     fn estimate(&self, _: &u32) -> f64 { 0.0 }
///     fn is_goal(&self, n: &u32) -> bool { *n == 10 }
///     fn expand(&self, n: &u32, cost: f64, next: &mut Successors<Self>) {
///         next.offer(n + 1, cost + 1.0);
///         next.offer(n * 2, cost + 2.0);
///     }
/// }
///
/// let mut search = AStar::new(Counting, [1]);
/// assert!(search.run(1000));
/// assert_eq!(search.solution().map(|(_, cost)| cost), Some(6.0));
/// ```
pub struct AStar<P: Problem> {
    problem: P,
    labels: Labels<P>,
    /// By weighted `g + h` and then the newest first. Floats that are not negative sort as their
    /// bits do.
    queue: BinaryHeap<(Reverse<u64>, u32)>,
    /// Working memory.
    offered: Vec<(P::State, f64)>,
    weight: Weight,
    /// A state whose `g + h` is this much or more is not expanded.
    cutoff: f64,
    /// With what gives a state's region.
    exploration: Option<(ExplorationPenalty, RegionOf<P>)>,
    goal: Option<u32>,
    expanded: u64,
}

impl<P: Problem> std::fmt::Debug for AStar<P> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("AStar")
            .field("open", &self.queue.len())
            .finish_non_exhaustive()
    }
}

impl<P: Problem> AStar<P> {
    /// A search from any of `starts`.
    pub fn new(problem: P, starts: impl IntoIterator<Item = P::State>) -> Self {
        let mut search = Self::approximate(problem, Weight::EXACT);
        search.labels.reopens = true;
        for start in starts {
            search.add_start(start, 0.0);
        }
        search
    }

    /// A search with no start yet. It never expands a state which one already expanded covers,
    /// even at a lower cost.
    pub(crate) fn approximate(problem: P, weight: Weight) -> Self {
        Self {
            problem,
            labels: Labels {
                all: Vec::new(),
                first_with_key: FxHashMap::default(),
                reopens: false,
            },
            queue: BinaryHeap::new(),
            offered: Vec::new(),
            weight,
            cutoff: f64::INFINITY,
            exploration: None,
            goal: None,
            expanded: 0,
        }
    }

    pub(crate) fn add_start(&mut self, state: P::State, cost: f64) {
        self.admit(state, cost, NONE);
    }

    /// From now on, leaves out each state whose cost and estimate come to this much or more.
    pub(crate) fn set_cutoff(&mut self, cutoff: f64) {
        self.cutoff = cutoff;
    }

    /// Puts off the states of regions that it has already worked hard in.
    pub(crate) fn set_exploration(
        &mut self,
        exploration: ExplorationPenalty,
        region_of: RegionOf<P>,
    ) {
        self.exploration = Some((exploration, region_of));
    }

    /// Goes on past the goal that has been reached, as if it were none.
    pub(crate) fn forget_goal(&mut self) {
        self.goal = None;
    }

    /// Expands up to `count` states, and returns whether the search is over.
    pub fn run(&mut self, count: u64) -> bool {
        for _ in 0..count {
            if self.expand_next().is_none() {
                return true;
            }
        }
        self.goal.is_some()
    }

    /// The states from a start to the goal, and their cost, once the goal is reached.
    pub fn solution(&self) -> Option<(Vec<&P::State>, f64)> {
        let goal = self.goal?;
        Some((self.path_to(goal), self.label(goal).cost))
    }

    /// How many states have been expanded.
    pub fn expanded(&self) -> u64 {
        self.expanded
    }

    pub(crate) fn problem(&self) -> &P {
        &self.problem
    }

    /// Expands one state and gives the index of its label, unless the search is over.
    pub(crate) fn expand_next(&mut self) -> Option<u32> {
        if self.goal.is_some() {
            return None;
        }
        let index = self.pop_open()?;
        self.expanded += 1;
        let label = &self.labels.all[index as usize];
        if self.problem.is_goal(&label.state) {
            self.goal = Some(index);
            return Some(index);
        }
        let mut offered = std::mem::take(&mut self.offered);
        let mut next = Successors {
            problem: &self.problem,
            labels: &self.labels,
            expanding: index,
            offered: &mut offered,
        };
        self.problem.expand(&label.state, label.cost, &mut next);
        for (state, cost) in offered.drain(..) {
            self.admit(state, cost, index);
        }
        self.offered = offered;
        Some(index)
    }

    pub(crate) fn label_count(&self) -> u32 {
        self.labels.all.len() as u32
    }

    pub(crate) fn label(&self, index: u32) -> &Label<P::State> {
        &self.labels.all[index as usize]
    }

    pub(crate) fn parent_of(&self, label: &Label<P::State>) -> Option<&Label<P::State>> {
        self.labels.get(label.parent)
    }

    /// The latest label with this key.
    pub(crate) fn label_with(&self, key: &P::Key) -> Option<&Label<P::State>> {
        self.labels.get(self.labels.first(key))
    }

    /// The states from a start to the one that `distance` puts nearest.
    pub(crate) fn path_to_nearest(&self, distance: impl Fn(&P::State) -> f64) -> Vec<&P::State> {
        let distances = self.labels.all.iter().map(|label| distance(&label.state));
        let nearest = (0..).zip(distances).min_by(|a, b| a.1.total_cmp(&b.1));
        nearest.map_or_else(Vec::new, |(index, _)| self.path_to(index))
    }

    /// The state with the least estimate.
    pub(crate) fn most_advanced(&self) -> Option<&P::State> {
        let states = self.labels.all.iter().map(|label| &label.state);
        let estimated = states.map(|state| (self.problem.estimate(state), state));
        let least = estimated.min_by(|a, b| a.0.total_cmp(&b.0));
        least.map(|(_, state)| state)
    }

    pub(crate) fn bytes(&self) -> usize {
        // A hash table is about half empty.
        let key_bytes = 2 * size_of::<(P::Key, u32)>() * self.labels.first_with_key.len();
        size_of_val(&self.labels.all[..]) + size_of_val(self.queue.as_slice()) + key_bytes
    }

    fn path_to(&self, index: u32) -> Vec<&P::State> {
        let mut path: Vec<_> = self.labels.lineage(index).collect();
        path.reverse();
        path
    }

    /// Closes the best label that is still open, and gives its index.
    fn pop_open(&mut self) -> Option<u32> {
        loop {
            let (Reverse(bits), index) = self.queue.pop()?;
            let label = &mut self.labels.all[index as usize];
            // The order is never over `g + h`.
            let is_past_cutoff = label.order >= self.cutoff && self.cutoff.is_finite();
            if !label.is_open || is_past_cutoff {
                continue;
            }
            if let Some((exploration, region_of)) = &mut self.exploration {
                let region = region_of(&self.problem, &label.state);
                let due = label.order + exploration.penalty(region);
                if due > f64::from_bits(bits) {
                    self.queue.push((Reverse(due.to_bits()), index));
                    continue;
                }
                exploration.count_expansion(region);
            }
            label.is_open = false;
            return Some(index);
        }
    }

    fn admit(&mut self, state: P::State, cost: f64, parent: u32) {
        let key = self.problem.key(&state);
        let first = self.labels.first(&key);
        if self.labels.beat(&self.problem, first, &state, cost) {
            return;
        }
        let estimate = self.problem.estimate(&state);
        if cost + estimate >= self.cutoff && self.cutoff.is_finite() {
            return;
        }
        let rival = self.labels.drop_beaten(&self.problem, first, &state, cost);
        let (g_scale, h_scale) = self.weight.scales();
        let order = (cost * g_scale + estimate * h_scale).max(0.0);
        let index = self.label_count();
        self.queue.push((Reverse(order.to_bits()), index));
        self.labels.first_with_key.insert(key, index);
        self.labels.all.push(Label {
            state,
            cost,
            is_open: true,
            order,
            parent,
            rival,
        });
    }
}
