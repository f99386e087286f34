//! The brief, as text and in a browser.

use std::net::TcpListener;
use std::process::Command;
use std::sync::mpsc;

use super::*;

fn brief_of_a_site_named(name: &str) -> Folder {
    let folder = flat();
    folder.write("sites.csv", &format!("name,x,y\n{name},501200,5001200\n"));
    let trip = format!(
        "--from {} --to {} --via sites.csv",
        xy(0.0, 0.0),
        xy(400.0, 0.0)
    );
    folder.run(
        &format!("plan {DEM} {trip} --vehicle multirotor --max-agl 350ft -o m.plan -o brief.html"),
        0,
    );
    folder
}

#[test]
fn a_brief_has_the_limits_as_typed_the_parameters_and_the_dem() {
    let brief = text(&brief_of_a_site_named("<b>mast</b>"), "brief.html");
    for expected in [
        "350ft",
        "WPNAV_SPEED_UP",
        "dem.asc",
        "return altitude",
        "&lt;b&gt;mast",
        "data:image/png",
    ] {
        assert!(brief.contains(expected), "{expected}");
    }
}

#[test]
fn a_brief_of_a_check_gives_its_breach() {
    let folder = brief_of_a_site_named("mast");
    folder.run(
        &format!("check {DEM} m.plan --vehicle multirotor --clearance 60 -o check.html"),
        1,
    );
    assert!(text(&folder, "check.html").contains("class=\"warning\""));
    assert!(!text(&folder, "brief.html").contains("class=\"warning\""));
}

#[test]
#[ignore = "needs chromium"]
fn a_browser_asks_the_network_for_nothing_and_shows_markup_as_text() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let markup = format!("<img src=http://{}/a.png>", server.local_addr().unwrap());
    let (called, calls) = mpsc::channel();
    std::thread::spawn(move || server.incoming().try_for_each(|_| called.send(())));
    let folder = brief_of_a_site_named(&markup);
    let open = |name: &str| {
        let output = Command::new("chromium")
            .args([
                "--headless",
                "--no-sandbox",
                "--disable-gpu",
                "--disable-dev-shm-usage",
                "--no-proxy-server",
                "--dump-dom",
            ])
            // No name resolves, so the browser's own business stays on this machine.
            .arg("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
            .arg(format!(
                "--user-data-dir={}",
                folder.path("profile").display()
            ))
            .arg(folder.path(name))
            .output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };

    let page = open("brief.html");
    assert!(page.contains("&lt;img src=http://127.0.0.1"));
    assert_eq!(
        page.matches("<img").count(),
        page.matches(" src=\"data:image/png").count()
    );
    assert!(
        ["<script", "url(", "@import"]
            .iter()
            .all(|it| !page.contains(it))
    );
    assert_eq!(
        page.matches("href=").count(),
        page.matches("href=\"data:").count()
    );
    assert!(calls.try_recv().is_err());

    // The server does hear of markup that is not escaped.
    folder.write("raw.html", &markup);
    open("raw.html");
    assert!(calls.try_recv().is_ok());
}
