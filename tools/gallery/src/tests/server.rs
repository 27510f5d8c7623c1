//! The API, its guards, and the text that it gives to other programs.

use std::io::{Read, Write};
use std::net::TcpStream;

use base64::prelude::{BASE64_STANDARD, Engine};
use tockade_gallery_wire::message::Fault;

use super::site::{PATIENCE, Site};
use crate::view::{Access, Details, Health, List};

fn list(site: &Site) -> List {
    serde_json::from_str(&site.get("/api/boards")).unwrap()
}

#[test]
fn a_boards_text_stays_text_in_every_form() {
    let site = Site::start(|_| {});
    let name = "=A1,\"\\\n<b>";
    let board = site.add(1, name);
    let id = board.id();
    board.change(|board| {
        board.faults.push(Fault { device: "@mp3".into(), problem: "no card".into() });
        board.play("+snake", "2027-05-01", 3);
        board.crash("+snake", 0x0804_8120);
    });
    site.wait(id, |board| !board.crashes.is_empty());

    assert_eq!(list(&site).boards[0].exhibit, name);
    let details: Details = serde_json::from_str(&site.get(&format!("/api/boards/{id}"))).unwrap();
    assert_eq!(
        (details.summary.health, details.crashes[0].pc),
        (Health::Attention, Some(0x0804_8120))
    );
    let plays = site.ask("POST /api/plays", &[], &format!(r#"{{"boards":["{id}"]}}"#));
    assert_eq!(plays, (200, r#"[{"date":"2027-05-01","plays":3}]"#.into()));

    for (table, part) in [
        ("boards", ",'@mp3: no card,awake,launcher,3,1,"),
        ("plays", ",main,2027-05-01,3\r\n"),
        ("apps", ",main,'+snake,3,0,1,true,true,false,false\r\n"),
        ("crashes", ",0x08048120,,0x00000000,\r\n"),
        ("wear", ",main,a1,button,3,true\r\n"),
    ] {
        let csv = site.get(&format!("/csv/{table}.csv"));
        let lines: Vec<_> = csv.lines().collect();
        assert!(lines[1].starts_with(&format!(r#"{id},"'=A1,""\\n<b>",main,"#)), "{csv}");
        assert!(csv.starts_with("\u{feff}board,exhibit,node,") && csv.contains(part), "{csv}");
        // The name has a comma of its own.
        assert_eq!(lines[0].matches(',').count() + 1, lines[1].matches(',').count(), "{csv}");
    }

    let (metrics, who) = (site.get("/metrics"), format!(r#"board="{id}",exhibit="=A1,\"\\\n<b>""#));
    for line in [
        "tockade_gallery_broker_connected 1".into(),
        "tockade_gallery_boards{health=\"attention\"} 1".into(),
        "# TYPE tockade_game_plays_total counter".into(),
        format!("tockade_board_health{{{who},node=\"main\",health=\"down\"}} 0"),
        format!("tockade_game_plays_total{{{who},node=\"main\",game=\"+snake\"}} 3"),
    ] {
        assert!(metrics.lines().any(|it| it == line), "{line} is not in\n{metrics}");
    }
}

#[test]
fn only_the_gallerys_own_page_is_answered() {
    let site = Site::start(|_| {});
    let status = |request, headers: &[(&str, &str)]| site.ask(request, headers, "").0;
    assert_eq!((list(&site).actions, status("POST /api/password", &[])), (Access::Open, 204));
    assert_eq!(status("GET /", &[("Origin", "")]), 200);
    assert_eq!(status("GET /metrics", &[("Host", "[::1]:80"), ("Origin", "")]), 200);
    assert_eq!(status("GET /api/boards", &[("Host", "rebound.example"), ("Origin", "")]), 403);
    for origin in ["http://other.example", "http://127.0.0.1:1", "null", ""] {
        assert_eq!(status("POST /api/password", &[("Origin", origin)]), 403, "{origin}");
    }
    assert_eq!(status("GET /api/boards/foyer", &[]), 400);
    assert_eq!(status("GET /api/boards/abababababababababababab", &[]), 404);
    assert_eq!([status("GET /key", &[]), status("GET /csv/key", &[])], [404, 404]);
}

#[test]
fn a_proxy_does_not_open_an_unshared_page_to_others() {
    let site = Site::start(|_| {});
    let by_address = [("Host", "192.0.2.5"), ("Origin", "https://192.0.2.5")];
    for headers in [&by_address[..], &[("X-Forwarded-For", "192.0.2.9")], &[("Forwarded", "for=x")]]
    {
        assert_eq!(site.ask("POST /api/password", headers, "").0, 403, "{headers:?}");
    }
}

#[test]
fn requests_that_never_finish_hold_up_no_others() {
    let site = Site::start(|_| {});
    let page = site.gallery.address();
    let _stalled = [(); 3].map(|()| {
        let mut stream = TcpStream::connect(page).unwrap();
        let headers = format!("Host: {page}\r\nOrigin: http://{page}\r\nExpect: 100-continue");
        let body = "Content-Type: application/json\r\nContent-Length: 2";
        write!(stream, "POST /api/plays HTTP/1.1\r\n{headers}\r\n{body}\r\n\r\n").unwrap();
        // The server says to go on once it is waiting for the body.
        let mut answer = [0; 12];
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.read_exact(&mut answer).unwrap();
        assert_eq!(&answer, b"HTTP/1.1 100");
        stream
    });
    assert!(site.get("/metrics").contains("tockade_gallery_broker_connected 1"));
}

const ACTIONS: [&str; 4] = [
    "POST /api/password",
    "POST /api/jobs",
    "POST /api/boards/abababababababababababab/dismiss",
    "DELETE /api/boards/abababababababababababab",
];

#[test]
fn a_shared_page_with_no_password_only_shows() {
    let site = Site::start(|options| options.names.push("Gallery.example".into()));
    assert_eq!(list(&site).actions, Access::Refused);
    let named = [("Host", "gallery.example"), ("Origin", "https://gallery.example")];
    assert_eq!(site.ask("POST /api/plays", &named, "{}").0, 200);
    for action in ACTIONS {
        let (status, why) = site.ask(action, &[], "");
        assert!(status == 403 && why.contains("--password-file"), "{action}: {status} {why}");
    }
}

#[test]
fn every_action_needs_the_password() {
    let site = Site::start(|options| options.password = Some("Zoë's: gallery".into()));
    assert_eq!(list(&site).actions, Access::Password);
    let status = |action, password: &str| {
        let header = format!("Basic {}", BASE64_STANDARD.encode(format!("anyone:{password}")));
        site.ask(action, &[("Authorization", &header)], "").0
    };
    for action in ACTIONS {
        assert_eq!([site.ask(action, &[], "").0, status(action, "Zoë's")], [401, 401], "{action}");
    }
    assert_eq!(status("POST /api/password", "Zoë's: gallery"), 204);
}
