//! A sound file gives the right kernel wiring, manifest and wiring sheet.

use std::fs;

use miette::Diagnostic;
use tockade_abi::{
    Driver, DriverSet,
    manifest::{Policy, Restart},
    panel::{ColourOrder, ColumnChip, Panel},
    settings::{Button, Gamepad},
    text::{Language, Wording, banner, words},
};
use tockade_config::{Error, Exhibit, Sources};

const ARCADE: &str = include_str!("../../../kernel-config/arcade.toml");

const EVERY_KEY: &str = r#"
    [nodes.main.devices]
    pad = { kind = "gamepad", b = "fire", invert_y = true }
    fire = { kind = "button", pin = "PG4", debounce_ms = 25, active = "high" }

    [nodes.main.devices.panel]
    kind = "hub75"
    port = "F"
    clock = "PE11"
    size = "64x32"
    brightness = 40
    colour_order = "GBR"
    latch = "FM6126A"
    clock_mhz = 10.5

    [nodes.main.apps.bubble-trouble]
    drivers = ["screen", "frames"]
    restart = "never"
"#;

fn parse(text: &str) -> Exhibit {
    Exhibit::parse("test", text).unwrap()
}

#[test]
fn every_built_in_exhibit_is_sound_and_only_a_tft_needs_headers_soldered_on() {
    let built_in = Sources::own().exhibits();
    assert!(built_in.iter().any(|(name, _)| name == "arcade"));
    for (name, _) in built_in {
        let sheet = Exhibit::load(&name).unwrap().wiring_sheet();
        assert_eq!(sheet.contains("morpho"), sheet.contains("TFT"), "{name}");
    }
}

#[test]
fn names_and_settings_stay_out_of_the_wiring() {
    let other = ARCADE
        .replace("start1", "go")
        .replace("nodes.main", "nodes.cabinet")
        .replace(r#"clock = "PC6""#, r#"clock = "PC6", brightness = 10, size = "64x32""#);
    assert_eq!(parse(&other).nodes[0].wiring_code(), parse(ARCADE).nodes[0].wiring_code());
}

#[test]
fn a_gamepad_is_wired_after_the_devices_below_it() {
    let code = parse(EVERY_KEY).nodes[0].wiring_code();
    assert!(code.find("let button_1").unwrap() < code.find("b: Some(&button_1)").unwrap());
}

#[test]
fn every_setting_reaches_the_manifest() {
    let manifest = parse(EVERY_KEY).nodes[0].manifest();
    assert_eq!(manifest.settings(0), Some(Gamepad { invert_x: false, invert_y: true }));
    assert_eq!(
        manifest.settings(1),
        Some(Button { debounce_ms: 25, active_high: true, stuck_s: 30 })
    );
    let panel = Panel {
        clock_hz: 10_500_000,
        size: [64, 32],
        brightness_percent: 40,
        colour_order: ColourOrder::Gbr,
        chip: ColumnChip::Fm6126a,
        ..Panel::default()
    };
    assert_eq!(manifest.settings(2), Some(panel));
    let drivers = Driver::Screen | Driver::Frames;
    assert_eq!(manifest.policy("bubble-trouble"), Policy { drivers, restart: Restart::Never });
}

#[test]
fn an_app_has_the_guests_drivers_unless_it_lists_its_own() {
    let drivers = |keys: &str| {
        let exhibit = parse(&format!("[nodes.main.apps.bubble-trouble]\n{keys}"));
        exhibit.nodes[0].apps[0].policy.drivers
    };
    assert_eq!(drivers(""), tockade_abi::driver::GUEST_DRIVERS);
    assert_eq!(drivers("drivers = []"), DriverSet::default());
}

#[test]
fn the_app_named_launcher_may_launch_unless_it_lists_its_drivers() {
    let manifest = parse(ARCADE).nodes[0].manifest();
    let extra = |app| {
        manifest
            .policy(app)
            .drivers
            .iter()
            .filter(|&it| !tockade_abi::driver::GUEST_DRIVERS.contains(it))
    };
    assert_eq!(Vec::from_iter(extra("launcher")), [Driver::Launcher]);
    assert_eq!(extra("smacman").chain(extra("stranger")).count(), 0);
    assert!(!parse("nodes.main.apps.launcher.drivers = []").nodes[0].apps[0].is_launcher());
}

#[test]
fn a_nodes_idle_time_is_its_own_or_else_the_files() {
    let times = |text| Vec::from_iter(parse(text).nodes.iter().map(|node| node.manifest().idle_s));
    assert_eq!(times("[nodes.main]"), [60]);
    assert_eq!(
        times("idle_s = 5\n[nodes.a]\nidle_s = 0\n[nodes.b]\n[nodes.c]\nlike = 'a'"),
        [0, 5, 0]
    );
}

#[test]
fn a_node_like_another_is_as_if_written_out_with_its_own_keys_on_top() {
    let exhibit = parse(
        "[nodes.one]
        devices.a = { kind = 'button', pin = 'PF0', debounce_ms = 1 }
        devices.b = { kind = 'button', pin = 'PF1' }
        apps.smacman = { drivers = ['alarm', 'screen'], restart = 'never' }

        [nodes.two]
        like = 'One'
        devices.pad = { kind = 'gamepad', a = 'a' }
        devices.A.active = 'high'
        apps.smacman.drivers = ['rng']

        [nodes.three]
        like = 'two'
        devices.b.pin = 'PF2'

        [nodes.written]
        devices.a = { kind = 'button', pin = 'PF0', debounce_ms = 1, active = 'high' }
        devices.b = { kind = 'button', pin = 'PF2' }
        devices.pad = { kind = 'gamepad', a = 'a' }
        apps.smacman = { drivers = ['rng'], restart = 'never' }",
    );
    let [one, _, three, written] = &exhibit.nodes[..] else { panic!() };
    assert_eq!((&three.devices, three.apps[0].policy), (&written.devices, written.apps[0].policy));
    assert_eq!(
        one.manifest().settings(0),
        Some(Button { debounce_ms: 1, active_high: false, stuck_s: 30 })
    );
}

#[test]
fn nodes_that_are_built_alike_share_a_section_of_the_sheet() {
    let sheet = Exhibit::load("smacman").unwrap().wiring_sheet();
    assert_eq!(
        Vec::from_iter(sheet.lines().filter(|line| line.starts_with('#'))),
        ["# Smacman: node main", "# Smacman: each of nodes pad1 and pad2", "# Smacman: node music"]
    );
}

#[test]
fn letter_case_line_ends_and_a_bom_do_not_matter() {
    let clean = parse(ARCADE);
    for text in [
        ARCADE.to_uppercase(),
        ARCADE.to_lowercase(),
        format!("\u{feff}{}", ARCADE.replace('\n', "\r\n")),
        ARCADE.replace("\"P", "\" P"),
    ] {
        let node = &parse(&text).nodes[0];
        assert_eq!((node.name.as_str(), &node.devices), ("main", &clean.nodes[0].devices));
        assert_eq!(node.apps[1].name, "bubble-trouble");
    }
}

#[test]
fn an_exhibit_is_found_by_name_or_by_path() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("Foyer.toml");
    fs::write(&path, "[nodes.pad]\n[nodes.main]").unwrap();
    let foyer = Exhibit::load(&path).unwrap();
    assert_eq!([&foyer.name, &foyer.title, &foyer.main_node().name], ["Foyer", "Foyer", "main"]);
    assert_eq!(Exhibit::load("Arcade").unwrap().name, "arcade");

    let help = Exhibit::load("arcde").unwrap_err().help().unwrap().to_string();
    assert_eq!(help, "did you mean `arcade`?");
    let missing = Exhibit::load(folder.path().join("arcade.toml"));
    assert!(matches!(missing, Err(Error::Unreadable { .. })));
}

#[test]
fn an_endless_file_is_refused() {
    let Err(Error::Unreadable { source, .. }) = Exhibit::load("/dev/zero") else { panic!() };
    assert_eq!(source.to_string(), "it must be under 16 MiB");
}

#[test]
fn every_language_has_every_word_and_the_docs_list_them() {
    for (code, language) in
        [("es", Language::Spanish), ("FR", Language::French), ("de", Language::German)]
    {
        let wording =
            parse(&format!("language = '{code}'\n[nodes.main]")).nodes[0].manifest().wording;
        assert_eq!(Language::from_number(wording.language), language);
        assert!((0..words::ALL.len()).all(|number| wording.word(number).is_some()), "{code}");
    }
    for (number, entry) in words::ALL.iter().enumerate() {
        assert_eq!(entry.word.number(), number);
        let key = format!("`{}`", entry.name.to_lowercase());
        assert!(include_str!("../../../docs/languages.md").contains(&key), "{key}");
    }
}

#[test]
fn words_override_the_language_and_a_node_overrides_its_exhibit() {
    let exhibit = parse(
        r#"language = "es"
        words = { Loading = "ESPERA", out_of_order = ["AVERÍA", ""] }
        nodes.main = {}
        nodes.polite.words.press_a = "PULSE A"
        nodes.english.language = "en""#,
    );
    let [main, polite, english] = [0, 1, 2].map(|node| exhibit.nodes[node].manifest().wording);
    let said = |wording: &Wording| {
        let text = |word: words::Word| wording.word(word.number()).unwrap_or_default().to_vec();
        [words::LOADING, words::PRESS_A].map(|word| String::from_utf8(text(word)).unwrap())
    };
    assert_eq!(said(&main), ["ESPERA", "PULSA A"]);
    assert_eq!(said(&polite), ["ESPERA", "PULSE A"]);
    assert_eq!(main.banners.out_of_order, [banner::draw("AVERÍA"), [0; 8]]);
    assert_eq!(
        zerocopy::IntoBytes::as_bytes(&english),
        zerocopy::IntoBytes::as_bytes(&Wording::ENGLISH)
    );
}
