//! The quickest way along a line that keeps a top speed on each stretch and a limit on acceleration.

/// A part of the line with one top speed, which is above 0.
#[derive(Debug, Clone, Copy)]
pub(super) struct Stretch {
    pub length_m: f64,
    pub top_m_s: f64,
}

/// A moment from which the acceleration is constant until the next.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Phase {
    pub time_s: f64,
    pub distance_m: f64,
    pub speed_m_s: f64,
    acceleration_m_s2: f64,
}

impl Phase {
    fn after_s(self, seconds: f64) -> Self {
        let speed_m_s = (self.speed_m_s + self.acceleration_m_s2 * seconds).max(0.0);
        Self {
            time_s: self.time_s + seconds,
            distance_m: self.distance_m + seconds * (self.speed_m_s + speed_m_s) / 2.0,
            speed_m_s,
            ..self
        }
    }

    fn after_m(self, metres: f64) -> Self {
        let speed_m_s = reached_m_s(self.speed_m_s, self.acceleration_m_s2, metres);
        let mean_m_s = (self.speed_m_s + speed_m_s) / 2.0;
        Self {
            time_s: self.time_s
                + if mean_m_s > 0.0 {
                    metres / mean_m_s
                } else {
                    0.0
                },
            distance_m: self.distance_m + metres,
            speed_m_s,
            ..self
        }
    }
}

fn reached_m_s(from_m_s: f64, acceleration_m_s2: f64, metres: f64) -> f64 {
    (from_m_s.powi(2) + 2.0 * acceleration_m_s2 * metres)
        .max(0.0)
        .sqrt()
}

#[derive(Debug, Clone)]
pub(super) struct Timing {
    phases: Vec<Phase>,
    pub end: Phase,
}

impl Timing {
    pub fn new(stretches: &[Stretch], acceleration_m_s2: f64, is_from_rest_to_rest: bool) -> Self {
        let mut speeds_m_s = vec![f64::INFINITY; stretches.len() + 1];
        if is_from_rest_to_rest || stretches.is_empty() {
            (speeds_m_s[0], speeds_m_s[stretches.len()]) = (0.0, 0.0);
        }
        // A pass forwards limits the gain of speed, and one backwards its loss.
        let forwards = (0..stretches.len()).map(|index| (index, index, index + 1));
        let backwards = (0..stretches.len())
            .rev()
            .map(|index| (index, index + 1, index));
        for (index, from, to) in forwards.chain(backwards) {
            let Stretch { length_m, top_m_s } = stretches[index];
            speeds_m_s[from] = speeds_m_s[from].min(top_m_s);
            let reached_m_s = reached_m_s(speeds_m_s[from], acceleration_m_s2, length_m);
            speeds_m_s[to] = speeds_m_s[to].min(top_m_s).min(reached_m_s);
        }
        let (mut phases, mut end) = (Vec::new(), Phase::default());
        for (stretch, &[first_m_s, last_m_s]) in stretches.iter().zip(speeds_m_s.array_windows()) {
            let mean_square = (first_m_s.powi(2) + last_m_s.powi(2)) / 2.0;
            let peak_m_s = (mean_square + acceleration_m_s2 * stretch.length_m)
                .sqrt()
                .min(stretch.top_m_s);
            let [gaining_m, losing_m] = [first_m_s, last_m_s]
                .map(|it| (peak_m_s.powi(2) - it.powi(2)) / (2.0 * acceleration_m_s2));
            for (speed_m_s, acceleration_m_s2, metres) in [
                (first_m_s, acceleration_m_s2, gaining_m),
                (peak_m_s, 0.0, stretch.length_m - gaining_m - losing_m),
                (peak_m_s, -acceleration_m_s2, losing_m),
            ] {
                if metres > 0.0 {
                    end = phases
                        .push_mut(Phase {
                            speed_m_s,
                            acceleration_m_s2,
                            ..end
                        })
                        .after_m(metres);
                }
            }
            end.speed_m_s = last_m_s;
        }
        Self { phases, end }
    }

    pub fn at_time(&self, time_s: f64) -> Phase {
        let time_s = time_s.max(0.0);
        let begun = self.phases.partition_point(|phase| phase.time_s <= time_s);
        match self.phases[..begun].last() {
            Some(phase) if time_s < self.end.time_s => phase.after_s(time_s - phase.time_s),
            _ => self.end,
        }
    }

    pub fn at_distance(&self, distance_m: f64) -> Phase {
        let distance_m = distance_m.max(0.0);
        let begun = self
            .phases
            .partition_point(|phase| phase.distance_m <= distance_m);
        match self.phases[..begun].last() {
            Some(phase) if distance_m < self.end.distance_m => {
                phase.after_m(distance_m - phase.distance_m)
            }
            _ => self.end,
        }
    }
}
