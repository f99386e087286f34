//! The steps of planning that keep the returns safe by where the mission goes, and not by its parameters.

use nalgebra::Point3;

use super::airframe::Airframe;
use super::autopilot::Autopilot;
use super::draft::MissionDraft;
use super::flight_plan::FlightPlan;
use super::mission_plan::MissionPlan;
use super::model::{HIGHEST_RETURN_M, Mission};
use super::pipeline::Pipeline;
use super::returns::Manner;
use crate::error::{Error, Result};
use crate::message::{Message, Notice, NoticeKind, Setting, message};
use crate::planner::{Cause, Planner};
use crate::route::{Fault, Report, ReturnHazard};
use crate::vehicle::Limit;

impl Pipeline<'_> {
    /// The rules of each autopilot whose return is a straight one.
    pub(super) fn return_rules(&self, draft: &MissionDraft) -> Result<Vec<FlightPlan>> {
        let mission = self.mission_of(draft)?;
        let mut rules = Vec::new();
        for autopilot in mission.autopilots() {
            rules.push(self.flight_plan(&mission, autopilot)?);
        }
        rules.retain(|rule| {
            rule.airframe != Airframe::Rover && matches!(rule.manner_of_return(), Manner::Straight)
        });
        Ok(rules)
    }

    /// The same searcher, kept out of the places that have no safe return if one is asked for.
    pub(super) fn with_safe_returns(&self, searcher: Planner) -> Result<Planner> {
        let has_roof = [Limit::MaxAgl, Limit::Ceiling]
            .iter()
            .any(|&it| searcher.vehicle().limit(it).is_some());
        if !self.options.has_safe_return
            || !searcher.vehicle().flies()
            || !(has_roof || searcher.has_obstacles())
        {
            return Ok(searcher);
        }
        let ends = [
            self.ground_at(self.trip.start())?,
            self.ground_at(self.trip.goals()[0])?,
        ];
        let rules = self.return_rules(&self.draft_along(&ends)?)?;
        Ok(searcher.avoid(self.planner.cells_with_no_return(rules, self.allowance)?))
    }

    /// An aeroplane's mission for both autopilots, from its draft as it was and as it was solved. If ArduPlane cannot
    /// climb over the ground on some return, the flight is raised. Failing that, the mission becomes ArduPlane's own.
    pub(super) fn finish_with_returns(
        &self,
        finish: impl Fn(&Pipeline, MissionDraft) -> Result<MissionPlan>,
        [draft, solved]: [&MissionDraft; 2],
        pinned: &[Point3<f64>],
    ) -> Result<MissionPlan> {
        let plan = finish(self, solved.clone())?;
        if plan.report.breaches.is_empty() {
            return Ok(plan);
        }
        let mut rules = self.return_rules(draft)?;
        rules.retain(|rule| rule.autopilot == Autopilot::ArduPilot);
        for rule in &mut rules {
            rule.parameters.return_altitude_m = Some(HIGHEST_RETURN_M);
        }
        let raised = self.solve_with_returns(draft, pinned, rules)?.ok();
        match raised.map(|raised| finish(self, raised)) {
            Some(Ok(raised)) if raised.report.breaches.is_empty() => Ok(raised),
            _ if self.options.stays_for_both => Ok(plan),
            _ => {
                let options = self.options.clone().autopilot(Autopilot::ArduPilot);
                let mut plan = finish(
                    &Pipeline::new(self.planner, self.trip.clone(), &options)?,
                    solved.clone(),
                )?;
                plan.mission.notes.insert(0, ardupilot_alone());
                Ok(plan)
            }
        }
    }

    /// Where a safe return is asked for, a failure may well be its doing, and a bare route says nothing of that.
    pub(super) fn blame_returns(&self, error: Error) -> Error {
        match error {
            Error::NoRoute(why) if self.options.has_safe_return && !why.is_explained() => {
                self.failure(Cause::Return, no_safe_return(""))
            }
            other => other,
        }
    }

    /// Refuses a mission that has an unsafe return, but for the one kind that only its user can mend.
    pub(super) fn allow_returns(&self, mission: &mut Mission, report: &Report) -> Result<()> {
        let Some(returns) = report.returns() else {
            return Ok(());
        };
        let is_closed = |hazard| {
            matches!(hazard, ReturnHazard::Zone | ReturnHazard::NoData)
                && self.options.has_safe_return
        };
        let Some(stretch) = returns
            .stretches
            .iter()
            .find(|it| it.hazard.is_unsafe() || is_closed(it.hazard))
        else {
            return Ok(());
        };
        let place = self.name(
            self.planner
                .terrain()
                .frame()
                .point_to_grid(stretch.lowest_return[0])
                .xy(),
        );
        let fault = format!(
            "{}'s return from {place} {}. ",
            stretch.autopilot,
            stretch.hazard.words()
        );
        if self.options.has_safe_return {
            return Err(self.failure(Cause::Return, no_safe_return(&fault)));
        }
        match unsafe_return_advice(mission, report, Airframe::of(self.planner.vehicle())) {
            Ok(warning) => mission.notes.extend(warning),
            Err(advice) => return Err(self.failure(Cause::Return, message!("{fault}{}", advice))),
        }
        Ok(())
    }
}

/// The warning for an aeroplane's mission that was to suit both autopilots, and has had to mark its return path.
pub(super) fn ardupilot_alone() -> Notice {
    let words = message!(
        "this mission is for ArduPilot alone, since its returns are safe only with an item that PX4 refuses. For PX4, give {}",
        Setting::Autopilot.at("px4")
    );
    Notice::warning(NoticeKind::Return, words)
}

fn no_safe_return(fault: &str) -> Message {
    message!(
        "no mission was found from which the return is safe everywhere as the aircraft is set. {fault}End at the start \
         or at a {} point, give the aircraft's {} or its {}, or drop {} so that the parameters are changed",
        Setting::Rally,
        Setting::Params,
        Setting::ReturnAltitude,
        Setting::SafeReturn
    )
}

/// What to do about the unsafe returns of a mission that has been given all the parameters that help. It is only a
/// warning for an aeroplane's mission that is still for both autopilots.
pub(super) fn unsafe_return_advice(
    mission: &Mission,
    report: &Report,
    airframe: Airframe,
) -> Result<Option<Notice>, Message> {
    let Some(returns) = report
        .returns()
        .filter(|it| it.unsafe_stretches().next().is_some())
    else {
        return Ok(None);
    };
    let is_breach = report
        .breaches()
        .iter()
        .any(|it| matches!(it.fault, Fault::Return { .. }));
    let highest_m = mission.autopilots()[0].highest_m();
    match (&mission.autopilots()[..], returns.least_safe_altitude_m) {
        ([_, _], _) if airframe == Airframe::Aeroplane && is_breach => Ok(Some(Notice::warning(
            NoticeKind::Return,
            message!(
                "ArduPlane cannot climb over the ground on some returns, so do not fly this mission with it. Give {} for \
                 a mission whose returns follow it to its landing. PX4's do so already",
                Setting::Autopilot.at("ardupilot")
            ),
        ))),
        (_, Some(least_m)) if least_m > highest_m => Err(message!(
            "It would have to be {least_m} m above home, and the aircraft takes up to {highest_m} m. Take off higher up, or give {}",
            Setting::SafeReturn
        )),
        ([Autopilot::Litchi], Some(least_m)) => Err(message!(
            "Litchi's file cannot set the altitude of a return. Set {least_m} m or more in the app, and give {}",
            Setting::ReturnAltitude.at(least_m)
        )),
        _ => Err(message!(
            "No parameter mends that, or the aircraft's own fence holds the return down. Give {}, or a {} point",
            Setting::SafeReturn,
            Setting::Rally
        )),
    }
}
