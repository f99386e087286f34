//! Roads as a graph. It has a node at each of their points, wherever two cross or nearly touch, and at least once a
//! cell in between, so that a search can join or leave a road anywhere.

use nalgebra::{Point2, Vector2};
use rustc_hash::FxHashMap;

use super::outlines::Outlines;
use crate::geometry::{Segment, first_contact, nearest_point};
use crate::terrain::Frame;

/// Nodes are looked up in square blocks of so many cells a side.
const BLOCK_CELLS: f64 = 4.0;
/// A gap is linked if it is within this fraction of the widest, so that rounding cannot take the link off the road.
const LINKED_FRACTION: f64 = 0.99;

#[derive(Debug, Default)]
pub(crate) struct Network {
    places: Vec<Point2<f64>>,
    /// Each link both ways, in order.
    links: Vec<[u32; 2]>,
    /// Where each node's links start, and where the last one's end.
    first_links: Vec<u32>,
    blocks: FxHashMap<[i32; 2], Vec<u32>>,
}

/// A network that is being made, with its nodes by their exact places.
#[derive(Default)]
struct Builder {
    network: Network,
    by_place: FxHashMap<[u64; 2], u32>,
}

impl Builder {
    /// A node that other segments may share.
    fn junction(&mut self, at: Point2<f64>) -> u32 {
        let key = [at.x, at.y].map(f64::to_bits);
        if let Some(&node) = self.by_place.get(&key) {
            return node;
        }
        let node = self.node(at);
        self.by_place.insert(key, node);
        node
    }

    fn node(&mut self, at: Point2<f64>) -> u32 {
        let node = self.network.places.len() as u32;
        self.network.places.push(at);
        self.network
            .blocks
            .entry(block_of(at))
            .or_default()
            .push(node);
        node
    }

    fn link(&mut self, one: u32, other: u32) {
        if one != other {
            self.network.links.extend([[one, other], [other, one]]);
        }
    }

    /// Links two junctions by steps of at most a cell.
    fn chain(&mut self, [from, to]: Segment) {
        let steps = (to - from).norm().ceil();
        let mut last = self.junction(from);
        for step in 1..steps as u32 {
            let next = self.node(from + (to - from) * (f64::from(step) / steps));
            self.link(last, next);
            last = next;
        }
        let end = self.junction(to);
        self.link(last, end);
    }
}

impl Network {
    /// Lines that come within `gap_m` of each other are linked there.
    pub(super) fn new(frame: &Frame, lines: &Outlines, gap_m: f64) -> Self {
        let segments: Vec<Segment> = lines.borders().collect();
        let mut stops: Vec<Vec<Point2<f64>>> = segments.iter().map(|ends| ends.to_vec()).collect();
        let mut builder = Builder::default();
        for (index, &segment) in segments.iter().enumerate() {
            let metric = frame.metric(segment[0]);
            for other in lines
                .sides_near(segment, metric.span(gap_m))
                .filter(|&other| other > index)
            {
                for [here, there] in meetings(segment, segments[other]) {
                    if metric.length_m(there - here) <= gap_m * LINKED_FRACTION {
                        stops[index].push(here);
                        stops[other].push(there);
                        let ends = [here, there].map(|at| builder.junction(at));
                        builder.link(ends[0], ends[1]);
                    }
                }
            }
        }
        for (mut stops, [from, to]) in stops.into_iter().zip(segments) {
            let along = |at: &Point2<f64>| (at - from).dot(&(to - from));
            stops.sort_by(|a, b| along(a).total_cmp(&along(b)));
            stops.dedup();
            for &part in stops.array_windows() {
                builder.chain(part);
            }
        }
        let mut network = builder.network;
        network.links.sort_unstable();
        network.links.dedup();
        let first_link = |node: u32| network.links.partition_point(|link| link[0] < node) as u32;
        network.first_links = (0..=network.places.len() as u32).map(first_link).collect();
        network
    }

    pub fn place(&self, node: u32) -> Point2<f64> {
        self.places[node as usize]
    }

    pub fn neighbours(&self, node: u32) -> impl Iterator<Item = u32> {
        let [first, end] = [node, node + 1].map(|node| self.first_links[node as usize] as usize);
        self.links[first..end].iter().map(|link| link[1])
    }

    /// The nodes within so many columns and rows of a place.
    pub fn near(&self, at: Point2<f64>, reach_cells: f64) -> impl Iterator<Item = u32> {
        let [left, top] = block_of(at - Vector2::repeat(reach_cells));
        let [right, bottom] = block_of(at + Vector2::repeat(reach_cells));
        let blocks = (top..=bottom)
            .flat_map(move |y| (left..=right).filter_map(move |x| self.blocks.get(&[x, y])));
        blocks
            .flatten()
            .copied()
            .filter(move |&node| (self.place(node) - at).amax() <= reach_cells)
    }
}

fn block_of(at: Point2<f64>) -> [i32; 2] {
    [at.x, at.y].map(|cells| (cells / BLOCK_CELLS).floor() as i32)
}

/// Pairs of a point on each segment at which the two may meet: where they cross, and each end with its nearest.
fn meetings(one: Segment, other: Segment) -> Vec<Segment> {
    if let Some(&shared) = one.iter().find(|end| other.contains(end)) {
        return vec![[shared; 2]];
    }
    let mut pairs = Vec::new();
    pairs.extend(one.map(|end| [end, nearest_point(other, end)]));
    pairs.extend(other.map(|end| [nearest_point(one, end), end]));
    let contact = first_contact(one, other);
    pairs.extend(contact.map(|fraction| [one[0] + (one[1] - one[0]) * fraction; 2]));
    pairs
}
