//! Each mistake in an exhibit's file is reported at its place, with what to do about it.

mod common;

use common::{PANEL, in_devices, mistakes};
use proptest::{prelude::*, test_runner::RngSeed};
use tockade_config::Exhibit;

#[test]
fn a_misspelt_key_is_one_mistake() {
    assert_eq!(
        in_devices(&[r#"a = { kind = "button", pni = "PF0" }"#]),
        ["2:pni | unknown key `pni` | did you mean `pin`?"]
    );
    assert_eq!(mistakes("[node.main]"), ["1:node | unknown key `node` | did you mean `nodes`?"]);
}

#[test]
fn a_key_like_no_other_gets_the_list() {
    assert_eq!(
        mistakes("[nodes.main]\ngames = 1"),
        ["2:games | unknown key `games` | use `like`, `idle_s`, `loading`, `language`, `words`, \
          `time_zone`, `hours`, `devices`, `console` or `apps`"]
    );
}

#[test]
fn a_missing_key_is_reported_at_its_table() {
    assert_eq!(in_devices(&[r#"a = { kind = "button" }"#]), ["2:a | `a` needs `pin`"]);
    assert_eq!(in_devices(&[r#"a = { pin = "PF0" }"#]), ["2:a | `a` needs `kind`"]);
    assert_eq!(mistakes(""), ["1: | the file needs `nodes`"]);
}

#[test]
fn an_unknown_kind_is_not_blamed_on_its_keys_or_its_users() {
    assert_eq!(
        in_devices(&[
            r#"a = { kind = "buton", pin = "PF0" }"#,
            r#"p = { kind = "gamepad", a = "a" }"#
        ]),
        [r#"2:"buton" | unknown kind of device `buton` | did you mean `button`?"#]
    );
}

#[test]
fn a_link_must_name_a_device_of_the_right_kind() {
    assert_eq!(
        in_devices(&[
            r#"pad = { kind = "gamepad", x = "fire", a = "fier", b = "user" }"#,
            r#"fire = { kind = "button", pin = "PF0" }"#,
        ]),
        [
            r#"2:"fire" | `fire` is of kind `button`, not `analog` or `encoder` | add a device of kind `analog` or `encoder`, and name it here"#,
            r#"2:"fier" | this node has no device named `fier` | did you mean `fire`?"#,
            r#"2:"user" | the Nucleo's `user` cannot be used here | use `fire`"#,
        ]
    );
}

#[test]
fn unknown_apps_drivers_and_policies_are_all_reported() {
    let app = "[nodes.main.apps.bubble_trouble]\ndrivers = ['alarm', 'scren']\nrestart = 'backoff'";
    assert_eq!(
        mistakes(app),
        [
            "1:bubble_trouble | unknown app `bubble_trouble` | did you mean `bubble-trouble`?",
            "2:'scren' | unknown driver `scren` | did you mean `screen`?",
            "3:'backoff' | unknown restart policy `backoff` | did you mean `back-off`?",
        ]
    );
}

#[test]
fn a_pin_used_twice_is_shown_in_both_places() {
    assert_eq!(
        in_devices(&[
            r#"a = { kind = "button", pin = "PA3" }"#,
            r#"x = { kind = "analog", pin = "pa3" }"#
        ]),
        [
            r#"3:"pa3" 2:"PA3" | PA3 is used twice | use PA0, PA4, PA5, PA6, PB1, PC0, PC2, PC3, PF3, PF4, PF5, PF6, PF7, PF8, PF9 or PF10"#
        ]
    );
    assert_eq!(
        in_devices(&[PANEL, r#"a = { kind = "button", pin = "PE12" }"#]),
        [
            r#"3:"PE12" 2:"E" | PE12 is used twice | use a free pin, such as PA0, PA3, PA4, PA5, PA6 or PA15"#
        ]
    );
    assert_eq!(
        in_devices(&[&PANEL.replace("PC6", "PE9")]),
        [r#"2:"PE9" 2:"E" | PE9 is used twice | use PC6, PC7, PC8 or PC9"#]
    );
}

#[test]
fn nodes_do_not_share_pins() {
    let text = format!("[nodes.a.devices]\n{PANEL}\n[nodes.b.devices]\n{PANEL}");
    assert_eq!(Exhibit::parse("test", &text).unwrap().nodes.len(), 2);
}

#[test]
fn a_pin_that_cannot_do_the_job_gets_the_free_ones_that_can() {
    assert_eq!(
        in_devices(&[r#"a = { kind = "button", pin = "PC7" }"#, &PANEL.replace("PC6", "PF0")]),
        [r#"3:"PF0" | PF0 cannot clock a panel | use PC6, PC8 or PC9"#]
    );
    let [analog] = &in_devices(&[r#"x = { kind = "analog", pin = "PD0" }"#])[..] else { panic!() };
    assert!(analog.contains("PD0 cannot measure a voltage | use PA0, PA3, PA4,"), "{analog}");
}

#[test]
fn a_pin_that_does_not_exist_or_that_the_nucleo_uses_is_refused() {
    for (pin, message) in [
        ("PA16", "there is no pin `PA16`"),
        ("D7", "there is no pin `D7`"),
        ("PA7", "the Nucleo uses PA7 for Ethernet"),
        ("PA13", "the Nucleo uses PA13 for the debug probe"),
        ("PD8", "the Nucleo uses PD8 for the ST-LINK's serial port"),
    ] {
        let found = in_devices(&[&format!("a = {{ kind = 'button', pin = '{pin}' }}")]);
        assert!(
            found[0].starts_with(&format!("2:'{pin}' | {message} | use a free pin")),
            "{found:?}"
        );
    }
    assert_eq!(
        in_devices(&[&PANEL.replace("\"E\"", "'D'")]),
        ["2:'D' | the Nucleo uses PD8 for the ST-LINK's serial port | \
          a panel takes pins 2 to 14 of port E or F"]
    );
}

#[test]
fn a_timer_and_dma2_serve_one_device() {
    let first = r#"one = { kind = "hub75", port = "F", clock = "PC7" }"#;
    assert_eq!(in_devices(&[first, PANEL]), [r#"3:"PC6" 2:"PC7" | timer TIM8 is used twice"#]);
    let on_tim1 = in_devices(&[&first.replace("PC7", "PE9"), PANEL]);
    assert!(on_tim1.contains(&r#"3:"PC6" 2:"PE9" | DMA2 is used twice"#.to_owned()), "{on_tim1:?}");
}

#[test]
fn values_out_of_range_or_of_the_wrong_type_are_refused() {
    let with = |setting: &str| in_devices(&[&PANEL.replace(" }", &format!(", {setting} }}"))]);
    for clock in ["5.99", "21.01", "nan", "'12'", "-12"] {
        assert_eq!(
            with(&format!("clock_mhz = {clock}")),
            [format!("2:{clock} | `clock_mhz` must be a number from 6 to 21")]
        );
    }
    for level in ["0", "101", "356", "0.5", "99999999999999999999"] {
        assert_eq!(
            with(&format!("brightness = {level}")),
            [format!("2:{level} | `brightness` must be a whole number from 1 to 100")]
        );
    }
    assert_eq!(with("clock_mhz = 6, brightness = 100"), [""; 0]);
    assert_eq!(in_devices(&["a = 'PF0'"]), ["2:'PF0' | `a` must be a table"]);
}

#[test]
fn names_are_plain_and_distinct() {
    assert!(mistakes("[nodes.'../up']")[0].starts_with("1:'../up' | `../up` cannot be a name"));
    assert!(in_devices(&["Console = { kind = 'gamepad' }"])[0].contains("Nucleo's own parts"));
    assert_eq!(
        mistakes("[nodes.main]\n[nodes.Main]"),
        ["2:Main 1:main | `Main` is given twice | letter case does not tell names apart"]
    );
}

#[test]
fn the_first_app_or_device_too_many_is_marked() {
    let apps: String = (1..=9).map(|number| format!("[nodes.main.apps.app{number}]\n")).collect();
    assert_eq!(mistakes(&apps), ["9:app9 | a node can have 8 apps, not 9"]);
    let pads: Vec<_> = (1..=65).map(|number| format!("p{number}.kind = 'gamepad'")).collect();
    assert_eq!(in_devices(&[&pads.join("\n")]), ["66:p65 | a node can have 64 devices, not 65"]);
}

#[test]
fn bad_toml_is_reported_at_its_line() {
    assert!(in_devices(&[PANEL, "a = { kind = button }"])[0].starts_with("3:button | "));
}

#[test]
fn a_lookalike_space_or_quote_is_named() {
    assert!(mistakes("title =\u{a0}'Foyer'")[0].contains("this is U+00A0"));
    assert!(mistakes("title = “Foyer”")[0].contains("this is U+201C"));
}

#[test]
fn a_flood_of_mistakes_is_cut_short() {
    let text: String = (0..1000).map(|number| format!("key{number} = 0\n")).collect();
    assert_eq!(mistakes(&text).len(), 20);
    let summary = Exhibit::parse("test", &text).unwrap_err().to_string();
    assert_eq!(summary, "test.toml has 1001 mistakes, of which these are the first 20");
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_slip_gives_an_exhibit_or_a_mistake(
        text in prop::sample::select(&[
            include_str!("../../../kernel-config/arcade.toml"),
            include_str!("../../../kernel-config/helm.toml"),
            include_str!("every-kind.toml"),
        ][..]),
        at in any::<prop::sample::Index>(),
        removed in 0..8_usize,
        typed in r#"[a-zE0-9é"\[\]{}=,. \n]{0,3}"#,
    ) {
        let mut text = text.to_owned();
        let at = at.index(text.len() - removed);
        text.replace_range(at..at + removed, &typed);
        prop_assert_eq!(Exhibit::parse("test", &text).is_ok(), mistakes(&text).is_empty());
    }
}

#[test]
fn an_app_takes_only_the_settings_that_it_declares() {
    let file = |line: &str| {
        format!("[nodes.main.apps.witness]\n[nodes.main.apps.balloons.settings]\n{line}")
    };
    let setting = Exhibit::parse("test", &file("Rise_Factor = 3")).unwrap().nodes[0]
        .manifest()
        .app_settings[0];
    assert_eq!((setting.app, setting.name.as_str(), setting.value), (1, "rise_factor", 3));
    assert_eq!(
        mistakes(&file("rise_facter = 3")),
        ["3:rise_facter | `balloons` has no setting `rise_facter` | did you mean `rise_factor`?"]
    );
    assert!(mistakes(&file("rise_factor = 0"))[0].contains("from 1 to 10"));
}

#[test]
fn a_word_must_be_known_and_fit_its_display() {
    let mistake = |line: &str| common::mistakes(&format!("{line}\n[nodes.main]")).join("\n");
    let long = "e\u{301}\u{301}\u{301}".repeat(11);
    for (line, told) in [
        ("language = 'klingon'", "1:'klingon' | unknown language `klingon`"),
        ("words.hi_scores = 'A'", "unknown word `hi_scores` | did you mean `high_scores`?"),
        ("words.loading = 'CARGANDO…'", "has 11 letters, and the display has room for 8"),
        ("words.loading = 'ЖДИТЕ'", "the display cannot show `Ж` (U+0416)"),
        ("words.loading = \"A\\nB\"", "the display cannot show `\\n` (U+000A)"),
        ("words.loading = ''", "`loading` is empty"),
        ("words.loading = ['A']", "`loading` must be text in quotes"),
        ("words.out_of_order = 'A'", r#"must be a list of 2 lines, such as ["OUT OF", "ORDER"]"#),
        ("words.no_games = ['A', 'ABCDEFGH']", "1:'ABCDEFGH' | this line has 8 letters"),
        (&format!("words.high_scores = '{long}'"), "can have 72 bytes, not 77"),
        ("words = 'es'", "`words` must be a table"),
    ] {
        assert!(mistake(line).contains(told), "{line}: {}", mistake(line));
    }
}

#[test]
fn a_mistake_in_a_games_own_keys_is_marked_in_its_cargo_toml() {
    let folder = tempfile::tempdir().unwrap();
    let exhibit = format!("nodes.main.apps.flap.path = {:?}", folder.path());
    let found = |keys: &str| {
        let text = format!("[package]\nmetadata.other.key = 1\n[package.metadata.tockade]\n{keys}");
        std::fs::write(folder.path().join("Cargo.toml"), &text).unwrap();
        let error = Exhibit::parse("test", &exhibit).err()?;
        assert!(error.to_string().ends_with("Cargo.toml has a mistake"), "{error}");
        let tockade_config::Error::Mistakes(found) = error else { panic!("{error}") };
        let label = &found.all[0].labels.as_ref().unwrap()[0];
        Some(format!("{} | {}", &text[label.offset()..][..label.len()], found.all[0].message))
    };
    assert_eq!(
        found("exhibit = 'arcade'\nsettings = { Rounds = [3, 3], b = [0, 0xFFFFFFFF] }"),
        None
    );
    for (keys, expected) in [
        ("setings.rounds = [1, 9]", "setings | unknown key `setings`"),
        ("exhibit = 3", "3 | `exhibit` must be text in quotes"),
        ("settings = [1, 9]", "[1, 9] | `settings` must be a table"),
        ("settings.rounds = 5", "5 | the setting `rounds` must be a range"),
        ("settings.rounds = [1, 5, 9]", "[1, 5, 9] | the setting `rounds` must be a range"),
        ("settings.rounds = [9, 1]", "[9, 1] | the range of `rounds` is backwards"),
        ("settings.rounds = [-1, 9]", "-1 | `rounds` must be a whole number from 0 to 4294967295"),
    ] {
        assert_eq!(found(keys).as_deref(), Some(expected));
    }
}

#[test]
fn mistakes_in_the_opening_hours_are_explained() {
    let cases = [
        ("'17:00'", "`17:00` is not an opening time and a closing time"),
        ("'9am-5pm'", "give two times on the 24-hour clock"),
        ("'09:00-24:01'", "is not an opening time"),
        ("'09:60-17:00'", "is not an opening time"),
        ("'24:00-02:00'", "is not an opening time"),
        ("'10:00-5:30'", "for the afternoon, write 17:30; for the next morning, write 05:30"),
        ("['9:30-12:30', '1:30-5:00']", "afternoon, write 13:30; for the night, write 01:30"),
        ("['0:30-01:00', '01:30-5:00', '7:00-9:00', '6:59-22:00']", "write 18:59"),
        ("'00:00-00:00'", "opens and closes at the same time"),
        ("'closed'", "the exhibit would never open"),
        ("{}", "the exhibit would never open"),
        ("10", "`hours` must be text in quotes"),
        ("{ weekend = '10:00-17:00' }", "unknown day `weekend`"),
        ("{ s = '10:00-17:00' }", "unknown day `s`"),
        ("{ mon-fri = '10:00-17:00', wed = 'closed' }", "`wednesday` is given twice"),
        ("['1:00-2:00', '3:00-4:00', '5:00-6:00', '7:00-8:00', '9:00-9:30']", "at most 4 openings"),
    ];
    for (hours, explanation) in cases {
        let found = mistakes(&format!("time_zone = 'UTC'\nhours = {hours}\n[nodes.main]"));
        assert!(matches!(&found[..], [only] if only.contains(explanation)), "{hours}: {found:?}");
    }
}

#[test]
fn hours_need_a_time_zone_that_exists() {
    for (zone, explanation) in [
        ("", "`hours` needs a `time_zone`"),
        ("time_zone = 'Europe/Lodnon'", "did you mean `Europe/London`?"),
        ("time_zone = 'new york'", "did you mean `America/New_York`?"),
        ("time_zone = 'BST'", "use an IANA name"),
        ("time_zone = '+01:00'", "use an IANA name"),
    ] {
        let found = mistakes(&format!("{zone}\nhours = '10:00-17:00'\n[nodes.main]"));
        assert!(matches!(&found[..], [only] if only.contains(explanation)), "{zone}: {found:?}");
    }
}

#[test]
fn one_of_several_nodes_needs_controls_or_hours_of_its_own() {
    let file = "time_zone = 'UTC'\nhours = '10:00-17:00'\n\
        [nodes.desk.devices]\nfire = { kind = 'button', pin = 'PF13' }\n[nodes.wall]\n";
    let found = mistakes(file);
    assert!(matches!(&found[..], [only] if only.contains("`wall` has no controls")), "{found:?}");
    let mended = format!("{file}hours = '10:00-18:00'\n[nodes.door]\nlike = 'wall'");
    assert!(Exhibit::parse("test", &mended).is_ok());
}

/// The first public key of RFC 8032's tests.
const KEY: &str = "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a";

fn with_ethernet(keys: &str) -> String {
    format!("[nodes.main]\ndevices.net = {{ kind = 'ethernet', {keys} }}\n")
}

#[test]
fn a_networks_keys_mean_the_same_however_they_are_typed_and_change_no_wiring() {
    let node = |keys: &str| Exhibit::parse("test", &with_ethernet(keys)).unwrap().nodes.remove(0);
    let fixed = "address = '10.1.0.9/16', router = '10.1.0.1', dns = '9.9.9.9'";
    let rest = format!("username = 'Wall', password = ' P w ', {fixed}");
    let clean =
        node(&format!("broker = 'hub.org', time_server = '10.2.0.1:12', key = '{KEY}', {rest}"));
    let (first, last) = (KEY[..9].to_uppercase(), &KEY[9..]);
    let messy = format!(
        "broker = ' Hub.ORG. : 1883 ', time_server = '10.2.0.1:12 ', key = ' {first} {last}'"
    );
    assert_eq!(node(&format!("{messy}, {rest}")).network(), clean.network());

    let it = clean.network().unwrap();
    let texts = [&it.broker, &it.time_server, &it.username, &it.password].map(|it| it.as_str());
    assert_eq!(texts, ["hub.org", "10.2.0.1", "Wall", " P w "]);
    assert_eq!((it.broker_port, it.time_server_port, it.prefix_bits), (1883, 12, 16));
    assert_eq!([it.address, it.router, it.dns], [[10, 1, 0, 9], [10, 1, 0, 1], [9; 4]]);
    assert_eq!([it.key[0], it.key[31]], [0xD7, 0x1A]);
    assert_eq!(node("broker = '10.0.2.2'").wiring_code(), clean.wiring_code());
}

#[test]
fn a_networks_mistake_is_marked_with_its_cause() {
    let (weak, mistyped) = (format!("01{}", "0".repeat(62)), KEY.replace("d75a", "d57a"));
    let fixed = "address = '10.0.0.5/24'";
    for (keys, marked, cause) in [
        ("broker = '127.0.0.1:1883'", "'127.0.0.1:1883'", "10.0.2.2"),
        ("broker = 'LocalHost'", "'LocalHost'", "10.0.2.2"),
        ("broker = 'mqtts://hub'", "'mqtts://hub'", "URL"),
        ("broker = '[::1]:1883'", "'[::1]:1883'", "IPv4"),
        ("broker = 'hub:70000'", "'hub:70000'", "1 to 65535"),
        ("broker = 'my hub'", "'my hub'", "not a host's name"),
        ("broker = ''", "''", "not a host's name"),
        ("broker = 'pi.local'", "'pi.local'", "its address"),
        ("broker = '10.0.2.256'", "'10.0.2.256'", "four numbers"),
        (&format!("key = '{KEY}'"), "key", "needs `broker`"),
        ("broker = 'hub', key = 'abc'", "'abc'", "64 hexadecimal digits"),
        (&format!("broker = 'hub', key = '{weak}'"), "'01", "not an Ed25519"),
        (&format!("broker = 'hub', key = '{mistyped}'"), "'d57a", "not an Ed25519"),
        ("broker = 'hub', password = 'x'", "password", "needs `username`"),
        ("broker = 'hub', username = ''", "''", "1 to 48 bytes"),
        ("broker = 'hub', router = '10.0.0.1'", "router", "needs `address`"),
        ("broker = 'hub', address = '10.0.0.5'", "'10.0.0.5'", "`10.0.0.5/24`"),
        ("broker = 'hub', address = '10.0.0.0/24'", "'10.0.0.0/24'", "first and last"),
        (&format!("broker = 'hub', {fixed}"), "broker", "needs `dns`"),
        (&format!("broker = '10.0.1.1', {fixed}"), "broker", "needs `router`"),
        (
            &format!("broker = '10.0.0.1', {fixed}, router = '10.0.1.1'"),
            "'10.0.1.1'",
            "another host",
        ),
    ] {
        let found = mistakes(&with_ethernet(keys));
        let is_it = |it: &String| it.starts_with(&format!("2:{marked}")) && it.contains(cause);
        assert!(matches!(&found[..], [only] if is_it(only)), "{keys}: {found:?}");
    }
}

#[test]
fn no_listed_app_can_stand_in_for_the_network_app() {
    let [plain, networked] = ["", "broker = 'hub'"].map(with_ethernet);
    let found = |node: &str, app: &str| mistakes(&format!("{node}apps.{app}")).concat();
    assert_eq!(found(&plain, "net-echo.drivers = ['ethernet']"), "");
    assert!(found(&networked, "net-echo.drivers = ['ethernet']").contains("serves one app"));
    for node in [&plain, &networked] {
        assert!(found(node, "net-echo.drivers = ['gallery']").contains("only the network app"));
        assert!(found(node, "network = {}").contains("comes with the kernel"));
    }
}
