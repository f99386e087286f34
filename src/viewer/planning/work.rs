//! Starts the work that a change to the draft calls for, and takes in what is finished.

use std::sync::Arc;

use nalgebra::Point2;

use super::draft::Draft;
use super::job::{self, Answer, Question};
use super::shown::Shown;
use super::{Overlay, Planning, stage_for};
use crate::error::{Error, Result};
use crate::mission::Diagnosis;
use crate::viewer::background::Background;
use crate::viewer::layers::{Interest, Layers};
use crate::viewer::skin::Skin;
use crate::viewer::stage::bounds;

#[derive(Default)]
pub(super) struct Work {
    /// The draft that the rest is for.
    draft: Option<Draft>,
    planning: Background<Answer>,
    explaining: Background<Result<Diagnosis>>,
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
    pub fn new(should_frame: bool) -> Self {
        Self {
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
        if self.work.draft.as_ref() != Some(draft) && !draft.paint.is_mid_stroke {
            self.start_on(draft.clone());
        }
        if self.work.tinted != Some(self.wanted_tint()) {
            self.start_tint();
        }
    }

    fn start_on(&mut self, draft: Draft) {
        let before = self.work.draft.replace(draft.clone());
        self.stop_replay();
        self.remedies.clear();
        self.work.explaining.stop();
        self.work.planning.stop();
        let has_new_ground = match self.outfit.suit(&draft) {
            Ok(has_new_ground) => has_new_ground,
            Err(error) => return self.answer = Some(Answer::of_error(error)),
        };
        if has_new_ground || before.is_none_or(|before| !before.has_rules_of(&draft)) {
            self.planners = self.outfit.planners(&draft);
            if has_new_ground {
                self.restage();
            }
            self.work.tinted = None;
            self.start_checks(&draft);
        }
        let Some(question) = Question::of(&draft, &self.planners) else {
            self.answer = None;
            self.needs_repaint = true;
            return;
        };
        let stage = self.scene.stage.clone();
        self.work
            .planning
            .start(move |cancel| question.answer(&stage, cancel));
    }

    /// The ground may now have other cells, or water on it.
    fn restage(&mut self) {
        self.scene
            .restage(stage_for(&self.planners, self.draft(), &self.given));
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
    }

    fn start_checks(&mut self, draft: &Draft) {
        let given = Arc::clone(&self.given);
        let outfit = self.outfit.clone();
        let draft = draft.clone();
        let stage = self.scene.stage.clone();
        self.work
            .checking
            .start(move |_| job::check_all(&given, &outfit, &draft, &stage));
    }

    fn wanted_tint(&self) -> (Overlay, bool) {
        (self.overlay, self.work.zones_left_out > 0)
    }

    fn start_tint(&mut self) {
        let (overlay, shows_zones) = *self.work.tinted.insert(self.wanted_tint());
        let planner = self.planners.main.clone();
        let stage = self.scene.stage.clone();
        self.work.tinting.start(move |_| {
            let skin = Skin::clear(&stage);
            let Ok(legs) = planner.legs() else {
                return skin;
            };
            let skin = match overlay {
                Overlay::Slope => skin.with_slopes(&stage),
                Overlay::Closed => skin.with_closed_ground(&legs),
                Overlay::Height | Overlay::Searched => skin,
            };
            let skin = if shows_zones {
                skin.with_zones(&legs)
            } else {
                skin
            };
            skin.with_obstacles(&legs)
        });
    }

    pub(super) fn take_in_work(&mut self) {
        let mut has_new_paths = false;
        if let Some(answer) = self.work.planning.poll() {
            self.start_explaining(&answer);
            self.answer = Some(answer);
            self.needs_repaint |= self.overlay == Overlay::Searched;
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
        if let Some((Ok(diagnosis), answer)) = self.work.explaining.poll().zip(self.answer.as_mut())
        {
            answer.outcome = Err(Error::NoRoute(Box::new(diagnosis.failure().clone())));
            self.remedies = diagnosis.remedies().to_vec();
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

    fn start_explaining(&mut self, answer: &Answer) {
        let question = self
            .work
            .draft
            .as_ref()
            .and_then(|draft| Question::of(draft, &self.planners));
        if let (Err(Error::NoRoute(failure)), Some(question)) = (&answer.outcome, question) {
            let failure = failure.clone();
            self.work
                .explaining
                .start(move |cancel| question.diagnose(&failure, cancel));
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
        let planner = self.planners.main.clone();
        self.work.layering.start(move |_| {
            let layers = planner
                .legs()
                .map(|legs| Layers::of(&legs, &stage, interest));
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
        match (&self.replay, searched) {
            (Some(replay), _) => skin.cover_with(&replay.skin()),
            (None, Some(searched)) if self.overlay == Overlay::Searched => {
                skin.cover_with(searched)
            }
            _ => {}
        }
        // Once a stroke has ended, it is among the obstacles of the tint.
        if self.draft().paint.is_mid_stroke || self.work.tinting.is_busy() {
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
