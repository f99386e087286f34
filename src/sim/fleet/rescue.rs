//! Being stranded, asking for fuel, and bringing it.

use super::goap::Goal;
use super::{FEW, Fleet, Stranded, Task, Turn, by_nearness};

const HELP_TRUST: f64 = 0.0;
const TRUST_FOR_HELP: f64 = 0.5;
const TRUST_FOR_A_REFUSAL: f64 = -0.1;
/// A stranded member wants this many times the fuel that takes it to a depot.
const WANTED_SHARE: f64 = 1.25;
/// A route to a stranded member costs a full search, so it asks seldom.
const ASK_EVERY_TICKS: u64 = 100;

impl Fleet {
    pub(super) fn strand(&mut self, member: usize, turn: &mut Turn) {
        let (fuel_m, tank_m) = (self.members[member].fuel_m, self.members[member].tank_m);
        let (wants_m, depot) = match self
            .depot_distance_m(member, turn)
            .filter(|&depot_m| depot_m <= tank_m)
        {
            Some(depot_m) => {
                let wants_m = ((depot_m * WANTED_SHARE).min(tank_m) - fuel_m).max(1.0);
                (
                    wants_m,
                    format!("the nearest depot is {depot_m:.0} m away; asks for {wants_m:.0} m"),
                )
            }
            None => (0.0, "no depot is within a full tank".into()),
        };
        turn.note(
            member,
            "stranded",
            self.minds[member].carrying,
            None,
            format!("has fuel for {fuel_m:.0} m and {depot}"),
        );
        self.minds[member].stranded = Some(Stranded {
            wants_m,
            refused_by: Vec::new(),
            next_ask_tick: 0,
        });
        self.call_off(member, turn);
    }

    pub(super) fn ask_for_help(&mut self, member: usize, turn: &mut Turn) {
        let (task, tick) = (Task::Help(member), turn.tick);
        let is_due = |stranded: &Stranded| stranded.wants_m > 0.0 && stranded.next_ask_tick <= tick;
        let Some(mut stranded) = self.minds[member].stranded.clone().filter(is_due) else {
            return;
        };
        if self.planning(task).next().is_some() {
            return;
        }
        let free = self.minds.iter().enumerate().filter(|&(other, mind)| {
            let is_busy =
                mind.carrying.is_some() || matches!(mind.plan.last(), Some(Task::Help(_)));
            let still_refuses =
                mind.trust[member] < HELP_TRUST && stranded.refused_by.contains(&other);
            mind.stranded.is_none() && mind.allows(task) && !is_busy && !still_refuses
        });
        let asked: Vec<_> =
            by_nearness(self.place(task), free.map(|(other, mind)| (other, mind.at)))
                .take(FEW)
                .collect();
        if !asked.is_empty() {
            stranded.next_ask_tick = tick.saturating_add(ASK_EVERY_TICKS);
        }
        for other in asked {
            let trust = self.trust(other)[member];
            let opinion = format!("trusts {} at {trust:.2}", self.members[member].name);
            if trust < HELP_TRUST {
                let grudge = self.shift_trust(member, other, TRUST_FOR_A_REFUSAL);
                let reason = format!("{opinion}, and helping takes {HELP_TRUST:.2}; {grudge}");
                turn.note(other, "refuse", None, Some(member), reason);
                stranded.refused_by.push(other);
            } else if let Some(plan) = self.plan(
                other,
                Goal::Help {
                    other: member,
                    gift_m: stranded.wants_m,
                },
                turn,
            ) {
                turn.note(
                    other,
                    "help",
                    None,
                    Some(member),
                    format!("{opinion}; {}", self.explain(other, &plan)),
                );
                self.adopt(other, plan, turn);
                break;
            } else {
                // Its turn goes to one further off, which may have the fuel.
                self.minds[other]
                    .barred
                    .push((task, tick.saturating_add(5 * ASK_EVERY_TICKS)));
            }
        }
        self.minds[member].stranded = Some(stranded);
    }

    pub(super) fn hand_over_fuel(&mut self, member: usize, other: usize, turn: &mut Turn) {
        let Some(stranded) = self.minds[other].stranded.take() else {
            return;
        };
        let gift_m = stranded.wants_m.min(self.fuel_m(member));
        self.members[member].fuel_m -= gift_m;
        self.members[other].fuel_m = (self.fuel_m(other) + gift_m).min(self.members[other].tank_m);
        for mind in &mut self.minds {
            mind.barred.retain(|&(task, _)| task != Task::Help(other));
        }
        let thanks = self.shift_trust(other, member, TRUST_FOR_HELP);
        turn.note(
            member,
            "rescue",
            None,
            Some(other),
            format!("handed over fuel for {gift_m:.0} m; {thanks}"),
        );
    }
}
