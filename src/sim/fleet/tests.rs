use super::*;

/// Straight roads over cells of one metre.
struct Straight;

impl Roads for Straight {
    fn distance_m(&mut self, _: usize, from: Spot, to: Spot) -> Option<f64> {
        Some(cells_between(from, to))
    }
}

#[derive(Clone)]
struct Town {
    fleet: Fleet,
    cars: Vec<(Spot, Option<Spot>)>,
    notes: Vec<Note>,
    tick: u64,
    is_blocked: bool,
}

impl Town {
    /// Each car is its column, fuel and greed. The depot is at 0,0.
    fn new(cars: &[(f64, f64, f64)], jobs: Vec<Job>) -> Self {
        let member = |&(x, fuel_m, greed): &(f64, f64, f64)| Member {
            name: format!("{x}"),
            tank_m: 1e3,
            fuel_m,
            greed,
        };
        let fleet = Fleet::new(cars.iter().map(member).collect(), vec![[0.0; 2]], jobs, 7);
        let cars = cars.iter().map(|car| ([car.0, 0.0], None)).collect();
        Self {
            fleet,
            cars,
            notes: Vec::new(),
            tick: 0,
            is_blocked: false,
        }
    }

    fn run(mut self, ticks: u64) -> Self {
        for _ in 0..ticks {
            let mut reports = Vec::new();
            for (member, (at, target)) in self.cars.iter_mut().enumerate() {
                let mut travelled_m = 0.0;
                if let Some(to) = target.take().filter(|_| !self.is_blocked) {
                    let left_m = cells_between(*at, to);
                    travelled_m = left_m.min(2.0).min(self.fleet.fuel_m(member));
                    *target = (travelled_m < left_m).then_some(to);
                    *at = target.map_or(to, |_| {
                        [0, 1].map(|i| at[i] + (to[i] - at[i]) * travelled_m / left_m)
                    });
                }
                reports.push(Report {
                    at: *at,
                    travelled_m,
                    is_moving: target.is_some(),
                });
            }
            for (member, order) in self.fleet.step(
                self.tick,
                self.tick as f64,
                &reports,
                &mut Straight,
                &mut self.notes,
            ) {
                self.cars[member].1 = if let Order::GoTo(to) = order {
                    Some(to)
                } else {
                    None
                };
            }
            self.tick += 1;
        }
        self
    }

    fn events(&self, member: usize) -> Vec<&str> {
        self.notes
            .iter()
            .filter(|note| note.member == member)
            .map(|note| note.event)
            .collect()
    }
}

fn job(from: f64, to: f64) -> Vec<Job> {
    vec![Job {
        pickup: [from, 0.0],
        dropoff: [to, 0.0],
        at_s: 0.0,
    }]
}

/// The second car is nearer the job, but too distrusted to be passed it.
fn rivals(greed: f64) -> Town {
    let mut town = Town::new(&[(0.0, 1e3, 0.0), (80.0, 1e3, greed)], job(100.0, 120.0));
    town.fleet.minds[0].trust[1] = 0.1;
    town.run(100)
}

fn busy() -> Town {
    let spot = |n: u32| [f64::from(n * 37 % 200), f64::from(n * 91 % 170)];
    let jobs = (0..40).map(|n| Job {
        pickup: spot(n),
        dropoff: spot(n * 3 + 50),
        at_s: f64::from(n * 40),
    });
    Town::new(
        &[
            (0.0, 1e3, 0.0),
            (50.0, 300.0, 0.5),
            (150.0, 600.0, 1.0),
            (90.0, 10.0, 0.3),
        ],
        jobs.collect(),
    )
}

#[test]
fn a_low_tank_is_filled_before_a_long_job() {
    let events = |fuel_m| {
        Town::new(&[(20.0, fuel_m, 0.0)], job(50.0, 400.0))
            .run(300)
            .events(0)[..3]
            .join(" ")
    };
    assert_eq!(
        events(600.0),
        "fetch refuel pickup",
        "enough for the job, but not for the way back"
    );
    assert_eq!(events(1e3), "fetch pickup deliver");
}

#[test]
fn a_theft_lowers_trust() {
    let (robbed, spared) = (rivals(1.0), rivals(0.0));
    assert_eq!(robbed.events(1), ["race", "pickup", "steal", "deliver"]);
    assert!(robbed.fleet.trust(0)[1] < 0.0);
    assert_eq!(
        (spared.fleet.trust(0)[1], spared.fleet.delivered(0)),
        (0.1, 1)
    );
}

#[test]
fn a_betrayed_taxi_refuses_to_help_and_an_unbetrayed_one_helps() {
    let [betrayed, unbetrayed] = [1.0, 0.0].map(|greed| {
        let mut town = rivals(greed);
        town.fleet.members[1].fuel_m = 0.0;
        town.notes.clear();
        town.run(400)
    });
    assert_eq!(betrayed.events(0), ["refuse"]);
    assert_eq!(betrayed.fleet.activity(1), "stranded");
    assert_eq!(unbetrayed.events(0), ["help", "rescue"]);
    assert_eq!(unbetrayed.events(1), ["stranded", "low-fuel", "refuel"]);
    assert!(unbetrayed.fleet.trust(1)[0] > FIRST_TRUST);
}

#[test]
fn a_job_is_passed_only_to_the_trusted() {
    let town = Town::new(&[(0.0, 1e3, 0.0), (80.0, 1e3, 0.0)], job(100.0, 120.0)).run(100);
    assert_eq!((town.events(0), town.fleet.delivered(1)), (vec!["pass"], 1));
    assert_eq!(rivals(0.0).events(0), ["fetch", "pickup", "deliver"]);
}

#[test]
fn a_task_with_no_route_is_given_up_once() {
    let town = Town {
        is_blocked: true,
        ..Town::new(&[(0.0, 1e3, 0.0)], job(100.0, 120.0))
    }
    .run(2000);
    assert_eq!(
        (town.events(0), town.fleet.open_jobs().count()),
        (vec!["fetch", "give-up"], 1)
    );
}

#[test]
fn a_run_resumed_from_json_continues_identically() {
    for ticks in [20, 333, 900] {
        let town = busy().run(ticks);
        let fleet: Fleet =
            serde_json::from_str(&serde_json::to_string(&town.fleet).unwrap()).unwrap();
        assert!(fleet.is_sound(4));
        let (resumed, straight) = (
            Town {
                fleet,
                ..town.clone()
            }
            .run(600),
            town.run(600),
        );
        assert_eq!(
            (resumed.fleet, resumed.notes),
            (straight.fleet, straight.notes)
        );
    }
}

#[test]
fn a_long_run_delivers_every_job() {
    let fleet = busy().run(6000).fleet;
    assert_eq!(
        (0..4).map(|member| fleet.delivered(member)).sum::<u32>(),
        40
    );
}

#[test]
fn a_damaged_fleet_is_not_sound() {
    let damages: [fn(&mut Fleet); 4] = [
        |fleet| fleet.minds[0].plan.push(Task::Refuel(1)),
        |fleet| fleet.minds[1].carrying = Some(40),
        |fleet| fleet.minds[2].trust.clear(),
        |fleet| fleet.is_taken.clear(),
    ];
    for damage in damages {
        let mut fleet = busy().fleet;
        damage(&mut fleet);
        assert!(!fleet.is_sound(4));
    }
}
