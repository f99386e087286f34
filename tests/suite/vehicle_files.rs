//! Vehicle files open as written, or are refused with the line and the fix.

use switchback::{Limit, Objective, Result, Spec, Vehicle};

use crate::support::{assert_near, in_repository};

fn open(text: &str) -> Result<Vehicle> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mule.toml");
    std::fs::write(&path, text).unwrap();
    Vehicle::open(path)
}

#[test]
fn a_version_1_file_still_opens() {
    let vehicle = Vehicle::open(in_repository("tests/fixtures/vehicle_v1.toml")).unwrap();
    assert_eq!(
        (vehicle.name(), vehicle.objective()),
        ("survey buggy", Objective::Time)
    );
    assert_near(vehicle.limit(Limit::MaxClimb).unwrap(), 11.31, 0.001, "20%");
    let limits = [
        Limit::MaxDescent,
        Limit::MaxSideSlope,
        Limit::MaxSlope,
        Limit::Margin,
    ];
    assert_eq!(
        limits.map(|limit| vehicle.limit(limit)),
        [Some(15.0), Some(20.0), None, Some(5.0)]
    );
    assert_eq!(vehicle.spec(Spec::Speed), 4.5);
}

#[test]
fn a_file_with_only_a_base_is_that_preset_under_the_files_name() {
    let expected = Vehicle::helicopter().with_setting("name", "mule").unwrap();
    assert_eq!(open("base = 'helicopter'").unwrap(), expected);
}

#[test]
fn mistakes_are_explained() {
    for (text, expected) in [
        ("max-climb = 10", "has no base"),
        ("base = 'tnak'", "Did you mean 'tank'?"),
        ("base = 'land'\nmax-clim = 10", "Did you mean 'max-climb'?"),
        (
            "base = 'land'\nmax-climb = 120",
            "line 2: max-climb: 120 is not allowed",
        ),
        ("base = 'land'\nmax-climb = 10%", "line 2"),
        (
            "base = 'land'\nmax-climb = 10\nmax_climb = 12",
            "line 3: max-climb is given twice",
        ),
        ("base = 'tank'\nclearance = 10", "is a limit of an aircraft"),
        ("base = 'helicopter'\nmax-agl = 40", "leaves no room"),
        ("version = 2\nbase = 'land'", "use a newer Switchback"),
    ] {
        let message = open(text).unwrap_err().to_string();
        assert!(
            message.contains("mule.toml") && message.contains(expected),
            "{text:?} gave {message:?}"
        );
    }
}

#[test]
fn no_break_spaces_are_spaces() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "base\u{a0}= 'land'\nmax-climb =\u{a0}12").unwrap();
    assert_eq!(
        Vehicle::open(&file).unwrap().limit(Limit::MaxClimb),
        Some(12.0)
    );
}
