//! The tasks that are more than one trip: a survey, and a round of many sites.

use super::fields::missing;
use super::ground::{maybe, no_presets};
use super::input::{Input, Site};
use super::outcome::Answer;
use super::places::one_place;
use super::runner::Run;
use crate::error::{Error, Result};
use crate::message::{Setting, message};
use crate::{
    Camera, MissionOptions, Planner, Scale, Survey, SurveyShape, Terrain, Trip, VectorFile,
};

impl Run<'_> {
    pub fn survey(&self) -> Result<Answer> {
        let request = self.request;
        let scale = match (request.gsd_m, request.height_m) {
            (Some(gsd_m), None) => Scale::GsdM(gsd_m),
            (None, Some(height_m)) => Scale::HeightM(height_m),
            _ => {
                return Err(Error::setting(
                    Setting::Gsd,
                    message!("give either that or {}", Setting::Height),
                ));
            }
        };
        let camera = match request
            .sensor
            .as_ref()
            .ok_or_else(|| missing(Setting::Sensor))?
        {
            Input::File(file) => Camera::open(file)?,
            Input::Named(name) => Camera::preset(name)?,
            Input::Value(camera) => camera.clone(),
        };
        let options = request.mission_options()?.unwrap_or_default();
        let shapes = self.survey_shapes(&self.dem()?)?;
        let mut survey = Survey::new(
            shapes,
            one_place(Setting::From, &request.from)?,
            camera,
            scale,
        );
        survey = maybe(survey, request.overlap_percent, |it, (front, side)| {
            it.overlap_percent(front, side)
        });
        survey = maybe(survey, request.width_m, Survey::width_m);
        survey = maybe(survey, request.angle_deg, Survey::angle_deg);
        survey = maybe(survey, request.crosshatch, Survey::crosshatch);
        survey = survey.headings_deg(request.from_heading_deg, request.to_heading_deg);
        let planner = self.planner()?;
        self.doing("planning the survey");
        let plan =
            planner
                .plan_survey(&survey, &options)
                .map_err(|error| match &request.shape {
                    Some(Input::File(file)) => error.for_file(Setting::Shape, file.name()),
                    _ => error,
                })?;
        Ok(Answer::Sorties {
            sorties: plan.sorties,
            photography: Some(Box::new(plan.photography)),
        })
    }

    pub fn survey_shapes(&self, terrain: &Terrain) -> Result<Vec<SurveyShape>> {
        match self
            .request
            .shape
            .as_ref()
            .ok_or_else(|| missing(Setting::Shape))?
        {
            Input::File(file) => {
                Ok(self.told(VectorFile::with_choices(file).survey_shapes(terrain)?))
            }
            Input::Value(shapes) => Ok(shapes.clone()),
            Input::Named(name) => Err(no_presets(Setting::Shape, name)),
        }
    }

    /// Whether its via points are sites, which are named in the outcome and may be shared between sorties.
    fn has_sites(&self) -> bool {
        self.request.any_order == Some(true)
            || self
                .request
                .via
                .iter()
                .any(|it| matches!(it, Site::File(_)))
    }

    /// The trip with its via points in the order in which they are to be passed.
    pub fn ordered(&self, planner: &Planner, trip: Trip) -> Result<Trip> {
        if !self.has_sites() {
            return Ok(trip);
        }
        let sites = self.sites(Setting::Via, &self.request.via, Some(&self.dem()?))?;
        let order = match self.order.get() {
            Some(known) => known.iter().map(|it| it.0).collect(),
            None if self.request.any_order == Some(true) => {
                self.doing("ordering the sites");
                planner.best_order(&trip)?
            }
            None => Vec::from_iter(0..sites.len()),
        };
        self.order.get_or_init(|| {
            order
                .iter()
                .map(|&index| (index, sites[index].name.clone()))
                .collect()
        });
        let vias = Vec::from_iter(order.into_iter().map(|index| trip.vias()[index]));
        Ok(trip.with_vias(vias))
    }

    pub fn mission_or_sorties(
        &self,
        planner: &Planner,
        trip: &Trip,
        options: &MissionOptions,
    ) -> Result<Answer> {
        if !self.has_sites() {
            return planner.plan_mission(trip, options).map(Answer::Mission);
        }
        Ok(
            match <[_; 1]>::try_from(planner.plan_sorties(trip, options)?) {
                Ok([only]) => Answer::Mission(only),
                Err(sorties) => Answer::Sorties {
                    sorties,
                    photography: None,
                },
            },
        )
    }
}
