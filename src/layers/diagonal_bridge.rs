//! Finds where open land cover is joined only at the corners of cells, as a bridge that crosses a river at a slant is.
//!
//! No leg passes between two closed cells that share a corner, so such a bridge is closed. The runs of open cells in each
//! row are joined into areas by union-find, first across sides and then across corners too.

use std::ops::Range;

use petgraph::unionfind::UnionFind;

use super::land_cover::LandCover;
use crate::message::{Notice, NoticeKind, Setting, message};
use crate::terrain::{Frame, GridPoint, Location};

/// An area of fewer cells is a speck, or a step of the bridge itself.
const LEAST_AREA_CELLS: usize = 100;

impl LandCover {
    /// A warning, if a chain of corners is all that joins two areas of open ground.
    pub(crate) fn diagonal_bridge(&self, frame: &Frame) -> Option<Notice> {
        let mut areas = UnionFind::<usize>::new_empty();
        let mut cells = Vec::new();
        let mut corners = Vec::new();
        let mut above: Vec<(Range<usize>, usize)> = Vec::new();
        let mut values = vec![0.0; frame.width()];
        for row in 0..frame.height() {
            self.slowness.values().copy_row(0, row as i64, &mut values);
            let mut runs = Vec::new();
            let mut end = 0;
            for alike in values.chunk_by(|one, next| one.is_nan() == next.is_nan()) {
                let run = end..end + alike.len();
                end = run.end;
                if alike[0].is_nan() {
                    continue;
                }
                let number = areas.new_set();
                cells.push(run.len());
                let touching =
                    above[above.partition_point(|(other, _)| other.end < run.start)..].iter();
                for (other, its_number) in touching.take_while(|(other, _)| other.start <= run.end)
                {
                    if other.end == run.start || other.start == run.end {
                        corners.push((
                            [number, *its_number],
                            GridPoint::new(
                                run.start.max(other.start) as f64 - 0.5,
                                row as f64 - 0.5,
                            ),
                        ));
                    } else {
                        areas.union(number, *its_number);
                    }
                }
                runs.push((run, number));
            }
            above = runs;
        }
        let mut area_cells = vec![0; cells.len()];
        for (number, count) in cells.into_iter().enumerate() {
            area_cells[areas.find_mut(number)] += count;
        }
        for (numbers, at) in corners {
            let [one, other] = numbers.map(|number| areas.find_mut(number));
            let smaller = area_cells[one].min(area_cells[other]);
            if one != other && smaller >= LEAST_AREA_CELLS {
                let at = frame.to_map(at);
                let place = frame
                    .to_lat_lon(at)
                    .map_or(Location::Map(at), Location::LatLon);
                let words = message!(
                    "at {place:.5} its open cells meet only at their corners, as on a diagonal bridge. That is closed, and cuts off {smaller} cells. If it is a way across, give it as a line to {}",
                    Setting::Roads
                );
                return Some(Notice::warning(NoticeKind::Interpretation, words));
            }
            // Specks add up to no area.
            let larger = area_cells[one].max(area_cells[other]);
            areas.union(one, other);
            area_cells[areas.find_mut(one)] = larger;
        }
        None
    }
}
