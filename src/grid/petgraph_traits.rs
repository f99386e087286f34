//! The traits through which petgraph's algorithms see a [`TerrainGraph`].

use std::collections::HashSet;

use petgraph::visit::{
    Data, EdgeRef, GraphBase, IntoEdgeReferences, IntoEdges, IntoNeighbors, Visitable,
};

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
