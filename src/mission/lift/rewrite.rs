//! A mission's items with the altitudes and the waypoints of its solved flight plan.

use crate::message::{Message, Notice, NoticeKind};
use crate::mission::autopilot::Autopilot;
use crate::mission::draft::ItemWriter;
use crate::mission::flight_plan::{Action, FlightPlan, SAME_PLACE_M, Setpoint};
use crate::mission::model::{CameraWork, Item, Mission, command, frame};
use crate::planner::Planner;

/// An altitude that changes by less than this is left as the file has it.
const UNCHANGED_M: f64 = 0.001;

impl Planner {
    /// The mission's items in the order in which they are carried out, with the new altitudes and waypoints.
    pub(super) fn rewritten(
        &self,
        mission: &Mission,
        flight_plan: &FlightPlan,
        setpoints: &[Setpoint],
    ) -> Result<Mission, Message> {
        let last_item = &mission.items[mission.items.len() - 1];
        let is_all_above_sea = mission.autopilot == Some(Autopilot::Dji)
            && mission.items.iter().all(|it| it.frame == frame::SEA);
        let mut items: Vec<Item> = Vec::new();
        let mut setpoints = setpoints
            .iter()
            .enumerate()
            .map(|(index, setpoint)| (setpoint, setpoints.get(index + 1)))
            .peekable();
        for step in 0..=flight_plan.steps.len() {
            let mut own = flight_plan
                .steps
                .get(step)
                .map(|&index| mission.items[index].clone());
            let frame = match steady_frame(own.as_ref().unwrap_or(last_item)) {
                // DJI takes one frame for all of a route, and Litchi has none for sea level.
                frame::SEA if !mission.is_mavlink() && !is_all_above_sea => frame::HOME,
                frame => frame,
            };
            while let Some((setpoint, next)) =
                setpoints.next_if(|(setpoint, _)| setpoint.step == step)
            {
                let writer = ItemWriter {
                    terrain: self.terrain(),
                    home_m: setpoint.home.z,
                    altimeter: flight_plan.altimeter,
                };
                let is_under_next = next.is_some_and(|next| {
                    setpoint.offset_to_m(next, self.terrain().frame()).norm() < SAME_PLACE_M
                        && next.altitude_m >= setpoint.altitude_m
                });
                match (&mut own, setpoint.action) {
                    (_, Action::Sink | Action::Glide) => {}
                    (Some(item), _) if setpoint.is_listed => {
                        set_altitude(item, writer.item(item.command, frame, setpoint.point())?)
                    }
                    (_, Action::Rise) if mission.is_mavlink() => {
                        items.push(writer.item(command::TAKE_OFF, frame, setpoint.point())?)
                    }
                    (_, Action::Rise) if is_under_next => {}
                    _ => {
                        let added = writer.item(command::WAYPOINT, frame, setpoint.point())?;
                        let before = items.last().unwrap_or(&mission.items[0]);
                        items.push(Item {
                            speed_m_s: before.speed_m_s,
                            camera: CameraWork {
                                photo_every_m: before
                                    .camera
                                    .photo_every_m
                                    .filter(|_| !items.is_empty() && own.is_some()),
                                ..CameraWork::default()
                            },
                            ..added
                        });
                    }
                }
            }
            items.extend(own.filter(|item| !is_jump(item)));
        }
        let mut lifted = Mission {
            items,
            ..mission.clone()
        };
        if !lifted.is_mavlink() {
            lifted.fit_curves(self.terrain());
        }
        if mission.items.iter().any(is_jump) {
            lifted.notes.push(Notice::note(
                NoticeKind::Interpretation,
                "jumps are written out, since a leg's heights depend on where it comes from",
            ));
        }
        if mission
            .items
            .iter()
            .any(|item| frame::plain(item.frame) == frame::TERRAIN)
        {
            lifted.notes.push(Notice::note(
                NoticeKind::Interpretation,
                "altitudes above the terrain are now above home",
            ));
        }
        Ok(lifted)
    }
}

pub(super) fn is_jump(item: &Item) -> bool {
    matches!(item.command, command::JUMP | command::JUMP_TO_TAG)
}

/// The item's frame if that is above sea level, and otherwise above home.
pub(super) fn steady_frame(item: &Item) -> u16 {
    if item.has_altitude() && matches!(frame::plain(item.frame), frame::SEA | frame::HOME) {
        item.frame
    } else {
        frame::HOME
    }
}

fn set_altitude(item: &mut Item, wanted: Item) {
    let is_same =
        item.frame == wanted.frame && (item.altitude_m - wanted.altitude_m).abs() < UNCHANGED_M;
    if item.command == command::RETURN_TO_LAUNCH || is_same {
        return;
    }
    item.frame = wanted.frame;
    item.altitude_m = wanted.altitude_m;
}
