//! Roads as a graph. It has a node at each of their points, wherever two cross or nearly touch, and at least once a
//! cell in between, so that a search can join or leave a road anywhere.

use nalgebra::{Point2, Vector2};
use rustc_hash::FxHashMap;

use super::deck::key_of;
use super::outlines::Outlines;
use super::road_set::Straight;
use crate::geometry::{Segment, first_contact, nearest_point};
use crate::terrain::Frame;
use crate::threads;

/// Nodes are looked up in square blocks of so many cells a side.
const BLOCK_CELLS: f64 = 8.0;
/// A gap is linked if it is within this fraction of the widest, so that rounding cannot take the link off the road.
const LINKED_FRACTION: f64 = 0.99;

/// A way from one node to another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Link {
    from: u32,
    pub to: u32,
    pub(super) straight: u32,
    /// It closes a gap between two roads, and has no direction.
    pub(super) is_gap: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Network {
    places: Vec<Point2<f64>>,
    /// Each link both ways, in order.
    links: Vec<Link>,
    /// Where each node's links start, and where the last one's end.
    first_links: Vec<u32>,
    /// The nodes that are on the ground.
    blocks: FxHashMap<[i32; 2], Vec<u32>>,
    is_on_ground: Vec<bool>,
}

/// A network that is being made, with its nodes by their exact places and whether they are on the ground.
#[derive(Default)]
struct Builder {
    network: Network,
    by_place: FxHashMap<([u64; 2], bool), u32>,
}

impl Builder {
    /// A node that other straights may share.
    fn junction(&mut self, at: Point2<f64>, is_on_ground: bool) -> u32 {
        let key = (key_of(at), is_on_ground);
        if let Some(&node) = self.by_place.get(&key) {
            return node;
        }
        let node = self.node(at, is_on_ground);
        self.by_place.insert(key, node);
        node
    }

    fn node(&mut self, at: Point2<f64>, is_on_ground: bool) -> u32 {
        let network = &mut self.network;
        let node = network.places.len() as u32;
        network.places.push(at);
        network.is_on_ground.push(is_on_ground);
        if is_on_ground {
            network.blocks.entry(block_of(at)).or_default().push(node);
        }
        node
    }

    fn link(&mut self, [one, other]: [u32; 2], straight: usize, is_gap: bool) {
        if one != other {
            let link = |(from, to)| Link {
                from,
                to,
                straight: straight as u32,
                is_gap,
            };
            self.network
                .links
                .extend([(one, other), (other, one)].map(link));
        }
    }

    /// Links two junctions on the ground by steps of at most a cell.
    fn chain(&mut self, [from, to]: Segment, straight: usize) {
        let steps = (to - from).norm().ceil();
        let mut last = self.junction(from, true);
        for step in 1..steps as u32 {
            let next = self.node(from + (to - from) * (f64::from(step) / steps), true);
            self.link([last, next], straight, false);
            last = next;
        }
        let end = self.junction(to, true);
        self.link([last, end], straight, false);
    }
}

impl Network {
    /// Roads that come within `gap_m` of each other on the ground are linked there. `lines` indexes the straights.
    pub(super) fn new(frame: &Frame, straights: &[Straight], lines: &Outlines, gap_m: f64) -> Self {
        let junctions_of = |index: usize| {
            let straight = &straights[index];
            let metric = frame.metric(straight.ends[0]);
            let later = lines
                .sides_near(straight.ends, metric.span(gap_m))
                .filter(move |&other| other > index);
            let met = later.flat_map(move |other| {
                meetings(straight, &straights[other])
                    .into_iter()
                    .map(move |places| ([index, other], places))
            });
            met.filter(move |(_, [here, there])| {
                metric.length_m(there - here) <= gap_m * LINKED_FRACTION
            })
        };
        let junctions = threads::map(0..straights.len(), |index| {
            Vec::from_iter(junctions_of(index))
        });
        let mut stops = Vec::from_iter(straights.iter().map(|straight| straight.ends.to_vec()));
        let mut builder = Builder::default();
        for ([one, other], places) in junctions.into_iter().flatten() {
            stops[one].push(places[0]);
            stops[other].push(places[1]);
            let ends = places.map(|at| builder.junction(at, true));
            builder.link(ends, one, true);
        }
        for (index, (mut stops, straight)) in stops.into_iter().zip(straights).enumerate() {
            let [from, to] = straight.ends;
            if let Some(deck) = straight.deck {
                let ends =
                    [0, 1].map(|end| builder.junction(straight.ends[end], deck[end].is_portal));
                builder.link(ends, index, false);
                continue;
            }
            let along = |at: &Point2<f64>| (at - from).dot(&(to - from));
            stops.sort_by(|a, b| along(a).total_cmp(&along(b)));
            stops.dedup();
            for &part in stops.array_windows() {
                builder.chain(part, index);
            }
        }
        let mut network = builder.network;
        network.links.sort_unstable();
        network.links.dedup();
        network.first_links = vec![0; network.places.len() + 1];
        for link in &network.links {
            network.first_links[link.from as usize + 1] += 1;
        }
        for node in 0..network.places.len() {
            network.first_links[node + 1] += network.first_links[node];
        }
        network
    }

    pub fn node_count(&self) -> usize {
        self.places.len()
    }

    /// Whether a node can be joined or left. One within a bridge or a tunnel cannot.
    pub fn is_on_ground(&self, node: u32) -> bool {
        self.is_on_ground[node as usize]
    }

    pub fn place(&self, node: u32) -> Point2<f64> {
        self.places[node as usize]
    }

    pub fn links(&self, node: u32) -> &[Link] {
        let [first, end] = [node, node + 1].map(|node| self.first_links[node as usize] as usize);
        &self.links[first..end]
    }

    /// The nodes on the ground within so many columns and rows of a place.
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

/// Pairs of a point on each straight at which the two may meet. A deck meets others only at its portals.
fn meetings(one: &Straight, other: &Straight) -> Vec<Segment> {
    match (one.deck, other.deck) {
        (None, None) => meetings_on_the_ground(one.ends, other.ends),
        (Some(_), None) => one
            .portals()
            .map(|at| [at, nearest_point(other.ends, at)])
            .collect(),
        (None, Some(_)) => other
            .portals()
            .map(|at| [nearest_point(one.ends, at), at])
            .collect(),
        (Some(_), Some(_)) => one
            .portals()
            .flat_map(|here| other.portals().map(move |there| [here, there]))
            .collect(),
    }
}

/// Pairs of a point on each segment at which the two may meet: where they cross, and each end with its nearest.
fn meetings_on_the_ground(one: Segment, other: Segment) -> Vec<Segment> {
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
