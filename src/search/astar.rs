//! A* over states of any kind, for graphs that are not a plain grid.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::Weight;

const NONE: u32 = u32::MAX;

/// What [`AStar`] searches. Costs are finite and not negative.
pub trait Problem {
    /// Where the search can be.
    type State;
    /// States with the same key compete: one is dropped for another that costs no more and [covers](Self::covers) it.
    type Key: Eq + Hash;

    /// The key of a state.
    fn key(&self, state: &Self::State) -> Self::Key;

    /// Whether all that can follow `other` can follow `state` too, given the same key.
    fn covers(&self, _state: &Self::State, _other: &Self::State) -> bool {
        true
    }

    /// The cost that is left from a state. The path found is the cheapest if this is never over the truth.
    fn estimate(&self, state: &Self::State) -> f64;

    /// Whether the search ends at this state.
    fn is_goal(&self, state: &Self::State) -> bool;

    /// Offers each state that can follow `state`, which cost `cost` to reach.
    fn expand(&self, state: &Self::State, cost: f64, next: &mut Successors<'_, Self>);
}

struct Label<State> {
    state: State,
    cost: f64,
    parent: u32,
    /// The next live label with the same key.
    rival: u32,
    waiting: bool,
}

struct Labels<P: Problem + ?Sized> {
    all: Vec<Label<P::State>>,
    first_with_key: FxHashMap<P::Key, u32>,
}

/// Takes the states that follow the one being expanded.
pub struct Successors<'a, P: Problem + ?Sized> {
    problem: &'a P,
    labels: &'a Labels<P>,
    offered: &'a mut Vec<(P::State, f64)>,
    final_when_expanded: bool,
}

impl<P: Problem + ?Sized> Successors<'_, P> {
    /// Offers a state, with the whole cost of reaching it from the start.
    pub fn offer(&mut self, state: P::State, cost: f64) {
        if cost.is_finite() {
            self.offered.push((state, cost));
        }
    }

    /// Whether the state would be dropped at this cost: a way to skip work on one that cannot win.
    pub fn is_beaten(&self, state: &P::State, cost: f64) -> bool {
        let first = self
            .labels
            .first_with_key
            .get(&self.problem.key(state))
            .copied()
            .unwrap_or(NONE);
        self.labels
            .beat(self.problem, first, state, cost, self.final_when_expanded)
    }
}

impl<P: Problem + ?Sized> Labels<P> {
    fn beat(
        &self,
        problem: &P,
        first: u32,
        state: &P::State,
        cost: f64,
        final_when_expanded: bool,
    ) -> bool {
        let mut rivals = std::iter::successors(self.all.get(first as usize), |label| {
            self.all.get(label.rival as usize)
        });
        rivals.any(|rival| {
            (rival.cost <= cost || final_when_expanded && !rival.waiting)
                && problem.covers(&rival.state, state)
        })
    }
}

/// A state as the search expanded it, or as it waits.
pub(crate) struct Labelled<'a, State> {
    pub state: &'a State,
    pub parent: Option<&'a State>,
    pub cost: f64,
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
    /// By key as bits, then the newest first.
    queue: BinaryHeap<(Reverse<u64>, u32)>,
    offered: Vec<(P::State, f64)>,
    weight: Weight,
    reopens: bool,
    goal: Option<u32>,
    expanded: u64,
}

impl<P: Problem> AStar<P> {
    /// A search from any of `starts`.
    pub fn new(problem: P, starts: impl IntoIterator<Item = P::State>) -> Self {
        Self {
            reopens: true,
            ..Self::approximate(problem, starts, Weight::EXACT)
        }
    }

    /// A search that never expands a state which one already expanded covers, even at a lower cost.
    pub(crate) fn approximate(
        problem: P,
        starts: impl IntoIterator<Item = P::State>,
        weight: Weight,
    ) -> Self {
        let labels = Labels {
            all: Vec::new(),
            first_with_key: FxHashMap::default(),
        };
        let (queue, offered) = (BinaryHeap::new(), Vec::new());
        let mut search = Self {
            problem,
            labels,
            queue,
            offered,
            weight,
            reopens: false,
            goal: None,
            expanded: 0,
        };
        starts
            .into_iter()
            .for_each(|start| search.admit(start, 0.0, NONE));
        search
    }

    /// Expands up to `count` states, and says whether the search is over.
    pub fn run(&mut self, count: u64) -> bool {
        (0..count).any(|_| self.step().is_none()) || self.goal.is_some()
    }

    /// The states from a start to the goal, and their cost, once the goal is reached.
    pub fn solution(&self) -> Option<(Vec<&P::State>, f64)> {
        self.goal
            .map(|goal| (self.path_to(goal), self.labels.all[goal as usize].cost))
    }

    /// How many states have been expanded.
    pub fn expanded(&self) -> u64 {
        self.expanded
    }

    pub(crate) fn problem(&self) -> &P {
        &self.problem
    }

    /// Expands one state and gives its index, unless the search is over.
    pub(crate) fn step(&mut self) -> Option<u32> {
        if self.goal.is_some() {
            return None;
        }
        let index = std::iter::from_fn(|| self.queue.pop())
            .find(|&(_, index)| self.labels.all[index as usize].waiting)?
            .1;
        self.labels.all[index as usize].waiting = false;
        self.expanded += 1;
        let label = &self.labels.all[index as usize];
        if self.problem.is_goal(&label.state) {
            self.goal = Some(index);
        } else {
            let mut offered = std::mem::take(&mut self.offered);
            let (problem, labels) = (&self.problem, &self.labels);
            let mut next = Successors {
                problem,
                labels,
                offered: &mut offered,
                final_when_expanded: !self.reopens,
            };
            problem.expand(&label.state, label.cost, &mut next);
            offered
                .drain(..)
                .for_each(|(state, cost)| self.admit(state, cost, index));
            self.offered = offered;
        }
        Some(index)
    }

    /// Every state that has been reached, and whether it is still open.
    pub(crate) fn reached(&self) -> impl Iterator<Item = (Labelled<'_, P::State>, bool)> {
        (0..)
            .zip(&self.labels.all)
            .map(|(index, label)| (self.labelled(index), label.waiting))
    }

    /// The states from a start to the one that `distance` puts nearest.
    pub(crate) fn path_to_nearest(&self, distance: impl Fn(&P::State) -> f64) -> Vec<&P::State> {
        let distances = (0..)
            .zip(&self.labels.all)
            .map(|(index, label)| (index, distance(&label.state)));
        distances
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map_or_else(Vec::new, |(index, _)| self.path_to(index))
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&self.labels.all[..])
            + 16 * self.queue.len()
            + 2 * size_of::<(P::Key, u32)>() * self.labels.first_with_key.len()
    }

    pub(crate) fn labelled(&self, index: u32) -> Labelled<'_, P::State> {
        let label = &self.labels.all[index as usize];
        let parent = self
            .labels
            .all
            .get(label.parent as usize)
            .map(|parent| &parent.state);
        Labelled {
            state: &label.state,
            parent,
            cost: label.cost,
        }
    }

    fn path_to(&self, index: u32) -> Vec<&P::State> {
        let all = &self.labels.all;
        let backwards = std::iter::successors(all.get(index as usize), |label| {
            all.get(label.parent as usize)
        });
        let mut path: Vec<_> = backwards.map(|label| &label.state).collect();
        path.reverse();
        path
    }

    fn admit(&mut self, state: P::State, cost: f64, parent: u32) {
        let key = self.problem.key(&state);
        let mut next = self
            .labels
            .first_with_key
            .get(&key)
            .copied()
            .unwrap_or(NONE);
        if self
            .labels
            .beat(&self.problem, next, &state, cost, !self.reopens)
        {
            return;
        }
        let mut survivors = NONE;
        while let Some(rival) = self.labels.all.get_mut(next as usize) {
            let index = std::mem::replace(&mut next, rival.rival);
            if rival.waiting && cost <= rival.cost && self.problem.covers(&state, &rival.state) {
                rival.waiting = false;
            } else {
                rival.rival = std::mem::replace(&mut survivors, index);
            }
        }
        let ((g_scale, h_scale), index) = (self.weight.scales(), self.labels.all.len() as u32);
        let order = (cost * g_scale + self.problem.estimate(&state) * h_scale).max(0.0);
        self.queue.push((Reverse(order.to_bits()), index));
        self.labels.first_with_key.insert(key, index);
        self.labels.all.push(Label {
            state,
            cost,
            parent,
            rival: survivors,
            waiting: true,
        });
    }
}
