//! The traits through which petgraph's algorithms see a [`TerrainGraph`].

use std::collections::HashSet;

use petgraph::visit::{
    Data, EdgeRef, GraphBase, GraphProp, IntoEdgeReferences, IntoEdges, IntoEdgesDirected,
    IntoNeighbors, IntoNeighborsDirected, IntoNodeIdentifiers, NodeCompactIndexable, NodeCount,
    NodeIndexable, Visitable,
};
use petgraph::{Directed, Direction};

use super::terrain_graph::{GraphEdge, Node, TerrainGraph};

impl EdgeRef for GraphEdge {
    type NodeId = Node;
    type EdgeId = (Node, Node);
    type Weight = f64;

    fn source(&self) -> Node {
        self.source
    }

    fn target(&self) -> Node {
        self.target
    }

    fn weight(&self) -> &f64 {
        &self.cost
    }

    fn id(&self) -> (Node, Node) {
        (self.source, self.target)
    }
}

impl GraphBase for TerrainGraph {
    type NodeId = Node;
    type EdgeId = (Node, Node);
}

impl Data for TerrainGraph {
    type NodeWeight = ();
    type EdgeWeight = f64;
}

impl Visitable for TerrainGraph {
    type Map = HashSet<Node>;

    fn visit_map(&self) -> Self::Map {
        HashSet::new()
    }

    fn reset_map(&self, map: &mut Self::Map) {
        map.clear();
    }
}

impl IntoNeighbors for &TerrainGraph {
    type Neighbors = std::vec::IntoIter<Node>;

    fn neighbors(self, node: Node) -> Self::Neighbors {
        let targets: Vec<_> = self.edges(node).map(|edge| edge.target).collect();
        targets.into_iter()
    }
}

impl<'a> IntoEdgeReferences for &'a TerrainGraph {
    type EdgeRef = GraphEdge;
    type EdgeReferences = Box<dyn Iterator<Item = GraphEdge> + 'a>;

    fn edge_references(self) -> Self::EdgeReferences {
        Box::new(self.all_nodes().flat_map(|node| self.leaving(node)))
    }
}

impl IntoEdges for &TerrainGraph {
    type Edges = std::vec::IntoIter<GraphEdge>;

    fn edges(self, node: Node) -> Self::Edges {
        self.leaving(node).into_iter()
    }
}

impl GraphProp for TerrainGraph {
    type EdgeType = Directed;
}

impl NodeCount for TerrainGraph {
    fn node_count(&self) -> usize {
        self.count_of_nodes()
    }
}

impl NodeIndexable for TerrainGraph {
    fn node_bound(&self) -> usize {
        self.count_of_nodes()
    }

    fn to_index(&self, node: Node) -> usize {
        self.index_of(node)
    }

    fn from_index(&self, index: usize) -> Node {
        self.node_at(index)
    }
}

impl NodeCompactIndexable for TerrainGraph {}

impl IntoNodeIdentifiers for &TerrainGraph {
    type NodeIdentifiers = Box<dyn Iterator<Item = Node>>;

    fn node_identifiers(self) -> Self::NodeIdentifiers {
        Box::new(self.all_nodes())
    }
}

impl IntoNeighborsDirected for &TerrainGraph {
    type NeighborsDirected = std::vec::IntoIter<Node>;

    fn neighbors_directed(self, node: Node, direction: Direction) -> Self::NeighborsDirected {
        match direction {
            Direction::Outgoing => self.neighbors(node),
            Direction::Incoming => {
                Vec::from_iter(self.arriving(node).iter().map(|edge| edge.source)).into_iter()
            }
        }
    }
}

impl IntoEdgesDirected for &TerrainGraph {
    type EdgesDirected = std::vec::IntoIter<GraphEdge>;

    fn edges_directed(self, node: Node, direction: Direction) -> Self::EdgesDirected {
        match direction {
            Direction::Outgoing => self.edges(node),
            Direction::Incoming => self.arriving(node).into_iter(),
        }
    }
}
