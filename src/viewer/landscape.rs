//! The drawn ground: its mesh and its colours, made off the drawing thread.
//!
//! One image cannot show a large DEM and a fine photograph of a field in it. So there are two: one of the whole
//! stage, and a close-up of the ground round the camera's target, which is made again as that moves.

use nalgebra::{Point2, Vector2};
use switchback::Result;

use super::background::Background;
use super::camera::Camera;
use super::mesh::{self, Mesh};
use super::skin::{Look, Skin};
use super::stage::{Cells, Stage};

/// The side of the close-up, for each unit of the camera's distance.
const CLOSE_UP_SHARE: f64 = 2.0;
/// A close-up of more of the stage than this would add too little.
const WIDEST_CLOSE_UP_SHARE: f64 = 0.7;
const FEWEST_CLOSE_UP_CELLS: f64 = 8.0;
/// A close-up is kept until a corner should be this share of its size away.
const DRIFT_SHARE: f64 = 0.2;

/// What has changed since the window last asked.
#[derive(Default)]
pub(super) struct Changes {
    pub mesh: Option<Mesh>,
    pub whole: Option<Skin>,
    pub close_up: Option<Option<Skin>>,
}

pub(super) struct Landscape {
    /// About how many squares of the mesh lie along a side.
    pub detail: f64,
    pub look: Look,
    pub changes: Changes,
    /// The places under which the mesh has every cell.
    near: Vec<Point2<f64>>,
    close_up: Option<Cells>,
    /// What the colours were last asked for with.
    painted_look: Option<Look>,
    meshing: Background<Option<Mesh>>,
    painting: Background<Result<Skin>>,
    closing_in: Background<Result<Skin>>,
}

impl Landscape {
    pub fn new(stage: &Stage, detail: f64) -> Self {
        let mut landscape = Self {
            detail,
            look: Look::default(),
            changes: Changes::default(),
            near: Vec::new(),
            close_up: None,
            painted_look: None,
            meshing: Background::default(),
            painting: Background::default(),
            closing_in: Background::default(),
        };
        landscape.remesh(stage);
        landscape
    }

    pub fn detail_near(&mut self, stage: &Stage, places: Vec<Point2<f64>>) {
        self.near = places;
        self.remesh(stage);
    }

    pub fn is_busy(&self) -> bool {
        self.painted_look != Some(self.look)
            || self.meshing.is_busy()
            || self.painting.is_busy()
            || self.closing_in.is_busy()
    }

    /// Takes in finished work, and starts what the camera now needs. Imagery that cannot be read is an error once,
    /// and is then left out.
    pub fn tick(&mut self, stage: &Stage, camera: &Camera) -> Result<()> {
        let taken = self.take_finished();
        self.look.shows_imagery &= taken.is_ok();
        let look = self.look;
        let has_new_look = self.painted_look.replace(look) != Some(look);
        if has_new_look {
            let stage = stage.clone();
            self.painting
                .start(move |_| Skin::ground(&stage, stage.cells, look));
        }
        let wanted = close_up_for(stage, camera);
        let should_move = !self.closing_in.is_busy() && has_drifted(self.close_up, wanted);
        if has_new_look || should_move {
            self.close_in(stage, wanted);
        }
        taken
    }

    fn take_finished(&mut self) -> Result<()> {
        if let Some(mesh) = self.meshing.poll().flatten() {
            self.changes.mesh = Some(mesh);
        }
        if let Some(skin) = self.painting.poll() {
            self.changes.whole = Some(skin?);
        }
        if let Some(skin) = self.closing_in.poll() {
            self.changes.close_up = Some(Some(skin?));
        }
        Ok(())
    }

    fn close_in(&mut self, stage: &Stage, wanted: Option<Cells>) {
        if std::mem::replace(&mut self.close_up, wanted) != wanted {
            self.remesh(stage);
        }
        let Some(cells) = wanted else {
            self.closing_in.stop();
            self.changes.close_up = Some(None);
            return;
        };
        let stage = stage.clone();
        let look = self.look;
        self.closing_in
            .start(move |_| Skin::ground(&stage, cells, look));
    }

    fn remesh(&mut self, stage: &Stage) {
        let stage = stage.clone();
        let places = self.near.clone();
        let detail = self.detail;
        let close_up = self.close_up;
        self.meshing
            .start(move |cancel| mesh::build(&stage, &places, detail, close_up, cancel));
    }
}

fn close_up_for(stage: &Stage, camera: &Camera) -> Option<Cells> {
    let share = camera.distance * CLOSE_UP_SHARE;
    if share > WIDEST_CLOSE_UP_SHARE {
        return None;
    }
    let middle = nalgebra::center(&stage.cells[0], &stage.cells[1]);
    let size = stage
        .terrain
        .frame()
        .span_cells(middle, share * stage.size_m);
    let size = size
        .sup(&Vector2::repeat(FEWEST_CLOSE_UP_CELLS))
        .inf(&stage.size());
    let size = size.map(f64::floor);
    let first = (stage.to_cells(camera.target).xy() - size / 2.0).map(f64::round);
    let first = first.sup(&stage.cells[0]).inf(&(stage.cells[1] - size));
    Some([first, first + size])
}

fn has_drifted(present: Option<Cells>, wanted: Option<Cells>) -> bool {
    let (Some(present), Some(wanted)) = (present, wanted) else {
        return present != wanted;
    };
    let slack = DRIFT_SHARE * (wanted[1] - wanted[0]).max();
    (0..2).any(|corner| (present[corner] - wanted[corner]).amax() > slack)
}
