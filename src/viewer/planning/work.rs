//! Starts the work that a change to the draft calls for, and takes in what is finished.

use std::sync::Arc;

use nalgebra::Point2;
use switchback::drawing::Overlays;
use switchback::{Answer, Crs, Error, Limit, Planner, Result, Runner};

use super::draft::Draft;
use super::job::{self, Reply};
use super::request::planner_of;
use super::shown::Shown;
use super::{Overlay, Planning, stage_for};
use crate::viewer::background::Background;
use crate::viewer::layers::{Interest, Layers};
use crate::viewer::skin::Skin;
use crate::viewer::stage::bounds;

#[derive(Default)]
pub(super) struct Work {
    /// The draft that was last planned.
    draft: Option<Draft>,
    /// The draft that the view's planner was made for.
    assembled: Option<Draft>,
    /// Reading files cannot be cancelled, so each of these is left to finish before the next starts.
    assembling: Background<(Draft, Result<Runner>)>,
    planning: Background<Reply>,
    explaining: Background<Result<Answer>>,
    checking: Background<Vec<Result<Shown, String>>>,
    layering: Background<Layers>,
    tinting: Background<Skin>,
    /// What the tint shows: an overlay, and whether zones are painted on the ground.
    tinted: Option<(Overlay, bool)>,
    tint: Option<Skin>,
    /// The camera is yet to be framed on what the viewer was opened with.
    should_frame: bool,
    pub zones_left_out: usize,
    pub roads_left_out: usize,
}

impl Work {
    pub fn new(assembled: Draft, should_frame: bool) -> Self {
        Self {
            assembled: Some(assembled),
            should_frame,
            ..Self::default()
        }
    }

    pub fn is_explaining(&self) -> bool {
        self.explaining.is_busy()
    }
}

impl Planning {
    /// Whether the route that is shown may not be that of the draft.
    pub(super) fn is_planning(&self) -> bool {
        self.work.draft.as_ref() != Some(self.draft()) || self.work.planning.is_busy()
    }

    pub(super) fn has_work(&self) -> bool {
        let work = &self.work;
        self.is_planning()
            || work.explaining.is_busy()
            || work.checking.is_busy()
            || work.layering.is_busy()
            || work.tinting.is_busy()
            || work.tinted != Some(self.wanted_tint())
    }

    pub(super) fn start_work(&mut self) {
        let draft = self.draft();
        if self.work.draft.as_ref() != Some(draft)
            && !draft.paint.is_mid_stroke
            && !self.work.assembling.is_busy()
        {
            self.start_on(draft.clone());
        }
        if self.work.tinted != Some(self.wanted_tint()) {
            self.start_tint();
        }
    }

    fn start_on(&mut self, draft: Draft) {
        self.stop_replay();
        self.work.explaining.stop();
        self.work.planning.stop();
        if !self
            .work
            .assembled
            .as_ref()
            .is_some_and(|it| it.has_planner_of(&draft))
        {
            self.work.draft = None;
            return self.work.assembling.start(move |_| {
                let runner = draft.assemble();
                (draft, runner)
            });
        }
        self.work.draft = Some(draft.clone());
        if !draft.has_trip() {
            self.answer = None;
            self.needs_repaint = true;
            return;
        }
        let (runner, stage) = (self.runner.clone(), self.scene.stage.clone());
        self.work.planning.start(move |cancel| {
            let reply = draft
                .request()
                .and_then(|it| Reply::to(it, runner, &stage, cancel));
            reply.unwrap_or_else(Reply::of_error)
        });
    }

    fn take_in_planner(&mut self, draft: Draft, runner: Result<Runner>) {
        self.work.assembled = None;
        let (planner, runner) = match runner.and_then(|it| Ok((planner_of(&it)?, it))) {
            Ok(assembled) => assembled,
            Err(error) => {
                self.work.draft = Some(draft);
                self.work.checking.stop();
                self.others.clear();
                return self.answer = Some(Reply::of_error(error));
            }
        };
        // Meshing the ground takes long, so it is done only for a change that may show.
        let looks = |planner: &Planner| {
            let vehicle = planner.vehicle();
            (vehicle.flies(), vehicle.limit(Limit::Footprint))
        };
        let has_new_ground = looks(&planner) != looks(&self.planner) || draft.base != self.staged;
        (self.planner, self.runner) = (planner, runner);
        self.work.assembled = Some(draft.clone());
        if has_new_ground {
            self.restage(&draft);
        }
        self.work.tinted = None;
        self.start_checks();
    }

    /// The ground may now be another DEM, or have other cells, or water on it.
    fn restage(&mut self, draft: &Draft) {
        let before = std::mem::replace(&mut self.staged, draft.base.clone());
        if before.dem.frame().crs().map(Crs::name) != draft.base.dem.frame().crs().map(Crs::name) {
            // Their coordinates mean nothing here.
            self.pinned.clear();
            self.given = Arc::default();
        }
        self.scene
            .restage(stage_for(self.planner.terrain(), draft, &self.given));
        let stage = &self.scene.stage;
        self.pinned = self
            .pinned
            .iter()
            .filter_map(|path| path.on(stage))
            .collect();
        self.answer = None;
        self.others.clear();
        self.work.tint = None;
        self.work.layering.stop();
        self.scene.layers = Default::default();
        self.needs_repaint = true;
        if before != draft.base {
            self.frame_afresh();
        }
    }

    pub(super) fn start_checks(&mut self) {
        let (given, planner) = (self.given.clone(), self.planner.clone());
        let (stage, dialect) = (self.scene.stage.clone(), self.dialect);
        self.work
            .checking
            .start(move |_| job::check_all(&given, &planner, &stage, dialect));
    }

    fn wanted_tint(&self) -> (Overlay, bool) {
        (self.overlay, self.work.zones_left_out > 0)
    }

    fn start_tint(&mut self) {
        let (overlay, shows_zones) = *self.work.tinted.insert(self.wanted_tint());
        let planner = self.planner.clone();
        let stage = self.scene.stage.clone();
        self.work.tinting.start(move |_| {
            let skin = Skin::clear(&stage);
            let Ok(overlays) = Overlays::of(&planner) else {
                return skin;
            };
            let skin = match overlay {
                Overlay::Slope => skin.with_slopes(&stage),
                Overlay::Closed => skin.with_closed_ground(&overlays),
                Overlay::Height | Overlay::Searched => skin,
            };
            let skin = if shows_zones {
                skin.with_zones(&overlays)
            } else {
                skin
            };
            skin.with_obstacles(&overlays)
        });
    }

    pub(super) fn take_in_work(&mut self) {
        if let Some((draft, runner)) = self.work.assembling.poll() {
            self.take_in_planner(draft, runner);
        }
        let mut has_new_paths = false;
        if let Some(answer) = self.work.planning.poll() {
            self.start_explaining(&answer);
            let has_cover = self
                .answer
                .iter()
                .chain([&answer])
                .any(|it| it.cover.is_some());
            self.answer = Some(answer);
            self.needs_repaint |= self.overlay == Overlay::Searched || has_cover;
            has_new_paths = true;
        }
        if let Some(others) = self.work.checking.poll() {
            self.others = others;
            self.chosen_spot = None;
            has_new_paths = true;
        }
        if has_new_paths {
            self.show_new_paths();
        }
        // If the explanation fails, the first reason stands.
        if let Some((Ok(why), reply)) = self.work.explaining.poll().zip(self.answer.as_mut()) {
            reply.outcome.answer = Ok(why);
        }
        if let Some(layers) = self.work.layering.poll() {
            self.scene.layers = layers.sketch;
            self.scene.new_veils = Some(layers.veils);
            self.work.zones_left_out = layers.zones_left_out;
            self.work.roads_left_out = layers.roads_left_out;
        }
        if let Some(tint) = self.work.tinting.poll() {
            self.work.tint = Some(tint);
            self.needs_repaint = true;
        }
    }

    fn start_explaining(&mut self, reply: &Reply) {
        if let (Err(Error::NoRoute(failure)), Some(draft)) =
            (&reply.outcome.answer, &self.work.draft)
            && draft.survey.is_none()
        {
            let (failure, draft, runner) = (failure.clone(), draft.clone(), self.runner.clone());
            self.work.explaining.start(move |cancel| {
                runner
                    .cancel_with(cancel)
                    .explain(&draft.request()?, *failure)
            });
        }
    }

    /// Gives the ground its full detail under the paths, draws the layers round them, and may frame them.
    fn show_new_paths(&mut self) {
        let points: Vec<_> = self
            .paths()
            .flat_map(|path| &path.stations)
            .map(|station| station.at)
            .collect();
        let stage = self.scene.stage.clone();
        self.scene
            .landscape
            .detail_near(&stage, points.iter().map(|at| at.xy()).collect());
        let whole_stage = stage
            .cells
            .map(|at: Point2<f64>| at.coords.push(stage.heights_m[0]).into());
        let [low, high] = bounds(points.into_iter()).unwrap_or(whole_stage);
        let interest = Interest {
            middle: nalgebra::center(&low, &high).xy(),
            highest_m: high.z,
        };
        let planner = self.planner.clone();
        self.work.layering.start(move |_| {
            let flies = planner.vehicle().flies();
            let layers = Overlays::of(&planner).map(|it| Layers::of(&it, flies, &stage, interest));
            layers.unwrap_or_default()
        });
        if self.work.should_frame && !self.history.can_undo() {
            self.frame();
        }
        self.work.should_frame &= self.work.planning.is_busy() || self.work.checking.is_busy();
    }

    pub(super) fn repaint(&mut self) {
        let stage = &self.scene.stage;
        let mut skin = self.work.tint.clone().unwrap_or_else(|| Skin::clear(stage));
        let searched = self
            .answer
            .as_ref()
            .and_then(|answer| answer.searched.as_ref());
        if let Some(cover) = self.answer.as_ref().and_then(|it| it.cover.as_ref()) {
            skin.cover_with(cover);
        }
        match (&self.replay, searched) {
            (Some(replay), _) => skin.cover_with(&replay.skin()),
            (None, Some(searched)) if self.overlay == Overlay::Searched => {
                skin.cover_with(searched)
            }
            _ => {}
        }
        // Once a stroke has ended, it is among the obstacles of the tint.
        let is_tint_due = self.work.assembling.is_busy() || self.work.tinting.is_busy();
        if self.draft().paint.is_mid_stroke || is_tint_due {
            skin.cover_with(
                &self
                    .draft()
                    .paint
                    .show_on(stage.terrain.frame(), Skin::clear(stage)),
            );
        }
        self.scene.new_overlay = Some(skin);
    }
}
