//! The table of OpenStreetMap's kinds of road: the speed on each, and who may use it.

use std::collections::BTreeMap;

use csv::StringRecord;

use crate::error::{Error, Result};
use crate::io::number;
use crate::io::table::{self, TOO_MANY_FIELDS, Table};
use crate::layers::Traffic;
use crate::message::Message;
use crate::units::KM_H_M_S;

const BUILT_IN: &str = include_str!("../../../tables/road_kinds.csv");
/// In the order of [`Traffic`].
const TRAFFIC_NAMES: [&str; Traffic::ALL.len()] = ["foot", "robot", "car", "truck"];

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Kind {
    pub speed_m_s: Option<f64>,
    /// Indexed by [`Traffic`].
    pub is_open_to: [bool; Traffic::ALL.len()],
}

impl Kind {
    /// That of a road which the table does not know.
    pub const OPEN: Self = Self {
        speed_m_s: None,
        is_open_to: [true; Traffic::ALL.len()],
    };
}

/// The speed on each of OpenStreetMap's kinds of road, and the traffic that may use it.
#[derive(Debug, Clone, PartialEq)]
pub struct RoadKinds(BTreeMap<String, Kind>);

impl Default for RoadKinds {
    /// The table that is built in. Its speeds are estimates.
    fn default() -> Self {
        // A test shows that it parses.
        Self(BTreeMap::new())
            .changed_by(BUILT_IN)
            .unwrap_or(Self(BTreeMap::new()))
    }
}

impl RoadKinds {
    /// The table that is built in, with the rows of a CSV file in place of its own.
    ///
    /// The file has the columns `kind` and `speed_kmh`, where 0 closes a kind. A column `traffic` lists who may use it,
    /// of `foot`, `robot`, `car` and `truck`.
    pub fn open(file: impl crate::AsInputFile) -> Result<Self> {
        let file = file.as_input_file();
        Self::default()
            .changed_by(&file.text()?)
            .map_err(|problem| Error::file(file.name(), problem))
    }

    pub(super) fn get(&self, kind: &str) -> Option<Kind> {
        self.0.get(kind).copied()
    }

    fn changed_by(mut self, text: &str) -> Result<Self, Message> {
        let column = |row: &StringRecord, name: &str| {
            row.iter()
                .position(|field| field.eq_ignore_ascii_case(name))
        };
        let columns = |row: &StringRecord| Some([column(row, "kind")?, column(row, "speed_kmh")?]);
        let ([kind, speed], table) = Table::find(text, |row| columns(row).is_some())
            .and_then(|table| Some((columns(&table.header)?, table)))
            .ok_or("has no header row that names the columns kind and speed_kmh. Add one")?;
        let traffic = column(&table.header, "traffic");
        let mut listed = BTreeMap::new();
        for row in table.rows().filter(|row| !row[0].starts_with('#')) {
            let field = |column: usize| row.get(column).unwrap_or_default();
            let name = field(kind).to_lowercase();
            let known = self.get(&name).filter(|it| it.speed_m_s != Some(0.0));
            let entry = match table.overflows(&row) {
                true => Err(TOO_MANY_FIELDS.into()),
                false => entry(
                    &name,
                    known.unwrap_or(Kind::OPEN),
                    field(speed),
                    traffic.map(field),
                ),
            };
            let entry = entry.map_err(|problem| table::blame(&row, problem))?;
            if listed
                .insert(name, entry)
                .is_some_and(|other| other != entry)
            {
                return Err(table::blame(
                    &row,
                    "its kind is listed twice, with different values. Remove one",
                ));
            }
        }
        if listed.is_empty() {
            return Err("has no rows under its header. Add one for each kind of road".into());
        }
        self.0.append(&mut listed);
        Ok(self)
    }
}

fn entry(name: &str, mut kind: Kind, speed: &str, traffic: Option<&str>) -> Result<Kind, String> {
    if name.is_empty()
        || !name
            .chars()
            .all(|it| it.is_ascii_alphanumeric() || "_=".contains(it))
    {
        return Err(format!(
            "the kind is '{name:.40}'; give a value of highway, such as track"
        ));
    }
    if !speed.is_empty() {
        let km_h = number::plain(speed).filter(|km_h| (0.0..f64::INFINITY).contains(km_h));
        let km_h =
            km_h.ok_or_else(|| format!("the speed is '{speed:.40}'; give km/h, or 0 for closed"))?;
        kind.speed_m_s = Some(km_h * KM_H_M_S);
    }
    if let Some(words) = traffic.map(str::to_lowercase) {
        kind.is_open_to = Default::default();
        for word in words.split([' ', ',']).filter(|word| !word.is_empty()) {
            let index = TRAFFIC_NAMES.iter().position(|name| *name == word);
            kind.is_open_to[index.ok_or_else(|| {
                format!("'{word:.40}' is none of {}", TRAFFIC_NAMES.join(", "))
            })?] = true;
        }
    }
    Ok(kind)
}
