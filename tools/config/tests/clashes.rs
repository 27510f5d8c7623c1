//! Devices and nodes that cannot work together are refused, with the reason.

mod common;

use common::{PANEL, in_devices, mistakes};
use tockade_abi::map::DEVICE_STACK_BYTES;

const NONE: [&str; 0] = [];
const XBEE: &str = "xbee = { kind = 'xbee', tx = 'PD5', rx = 'PD6' }";
const DISPLAY: &str = "display = { kind = 'max7219', data = 'PB15', clock = 'PD3', load = 'PD4' }";
const TFT: &str =
    "tft = { kind = 'nt35510', select = 'PD7', rs = 'PD11', reset = 'PG2', backlight = 'PG3' }";
const CARD: &str =
    "card = { kind = 'sd-card', sck = 'PC10', miso = 'PC11', mosi = 'PC12', select = 'PD2' }";
const DECODER: &str = "decoder = { kind = 'vs1053', sck = 'PD3', miso = 'PC2', mosi = 'PC3', \
    xcs = 'PF3', xdcs = 'PF4', dreq = 'PF5', reset = 'PF10' }";

/// The one mistake's message, which must not depend on which of two devices comes first.
fn either_way(one: &str, other: &str) -> String {
    let [forwards, backwards] = [[one, other], [other, one]].map(|devices| {
        let [mistake] = &in_devices(&devices)[..] else { panic!("{:?}", in_devices(&devices)) };
        mistake.split(" | ").nth(1).unwrap().to_owned()
    });
    assert_eq!(forwards, backwards);
    forwards
}

fn with(device: &str, keys: &str) -> String {
    device.replace(" }", &format!(", {keys} }}"))
}

#[test]
fn swapped_serial_pins_are_both_reported() {
    assert_eq!(
        in_devices(&["mp3 = { kind = 'mp3', tx = 'PG9', rx = 'PG14' }"]),
        [
            "2:'PG9' | PG9 cannot send serial data | use PA0, PC6, PC10, PC12, PD5, PE8, PF7 or PG14",
            "2:'PG14' | PG14 cannot receive serial data | use PA3, PC7, PC11, PD2, PD6, PE7, PF6 or PG9",
        ]
    );
}

#[test]
fn the_pins_of_a_bus_must_be_of_one_unit() {
    assert_eq!(
        in_devices(&[&XBEE.replace("PD6", "PG9")]),
        ["2:'PG9' | PG9 cannot receive serial data together with PD5 | use PA3 or PD6"]
    );
    assert_eq!(
        in_devices(&["bus = { kind = 'i2c', scl = 'PB8', sda = 'PF0' }"]),
        ["2:'PF0' | PF0 cannot carry I2C data together with PB8 | use PB9"]
    );
    assert_eq!(
        in_devices(&[&DISPLAY.replace("PD3", "PC10")]),
        ["2:'PC10' | PC10 cannot clock SPI data together with PB15 | use PB10 or PD3"]
    );
}

#[test]
fn a_unit_serves_one_device() {
    let (key, mp3) = (
        "key = { kind = 'ibutton', pin = 'PC6' }",
        "mp3 = { kind = 'mp3', tx = 'PG14', rx = 'PG9' }",
    );
    assert_eq!(either_way(key, mp3), "serial port 6 is used twice");
    let buses = [
        "one = { kind = 'i2c', scl = 'PB10', sda = 'PB11' }",
        "two = { kind = 'i2c', scl = 'PF1', sda = 'PF0' }",
    ];
    assert_eq!(in_devices(&buses), ["3:'PF1' 2:'PB10' | I2C2 is used twice | use PB6 or PB8"]);
    assert_eq!(
        in_devices(&[DISPLAY, "strip = { kind = 'ws2812', pin = 'PC3', leds = 1 }"]),
        ["3:'PC3' 2:'PB15' | SPI2 is used twice | use PB5 or PC12"]
    );
}

#[test]
fn a_timer_has_one_frequency_and_each_channel_one_pin() {
    let arm = "arm = { kind = 'servo', pin = 'PD12' }";
    let [clash] = &in_devices(&[arm, "motor = { kind = 'pwm', pin = 'PD13' }"])[..] else {
        panic!()
    };
    assert!(
        clash.contains("TIM4 cannot run at both 50 Hz and 20000 Hz | use PA6, PB1,"),
        "{clash}"
    );
    assert!(!clash.contains("PD14"), "{clash}");
    assert_eq!(in_devices(&[arm, "motor = { kind = 'pwm', pin = 'PD13', hz = 50 }"]), NONE);
    let twin = "twin = { kind = 'servo', pin = 'PB6' }";
    assert_eq!(either_way(arm, twin), "channel 1 of timer TIM4 is used twice");
}

#[test]
fn a_panel_has_its_timer_its_ports_outputs_and_the_screen_to_itself() {
    let on_tim1 = "panel = { kind = 'hub75', port = 'F', clock = 'PE9' }";
    let arm = "arm = { kind = 'servo', pin = 'PE11' }";
    assert_eq!(either_way(on_tim1, arm), "a panel needs all of timer TIM1");
    let horn = "horn = { kind = 'output', pin = 'PE15' }";
    assert_eq!(either_way(PANEL, horn), "a panel overwrites every output on port E");
    assert_eq!(in_devices(&[PANEL, &horn.replace("output", "button")]), NONE);
    assert_eq!(
        in_devices(&[PANEL, DISPLAY]),
        ["3:display | a node has one screen, and `panel` is this one's | \
          put one of them on another node"]
    );
}

/// The console is on line 2, and the devices start on line 4.
fn with_console(tx: &str, rx: &str, devices: &[&str]) -> Vec<String> {
    let console = format!("console = {{ tx = '{tx}', rx = '{rx}' }}");
    mistakes(&format!("[nodes.main]\n{console}\n[nodes.main.devices]\n{}", devices.join("\n")))
}

#[test]
fn a_tft_needs_the_console_moved_and_says_how() {
    assert_eq!(
        in_devices(&[TFT]),
        ["2:'PD7' | a TFT's bus takes PD8 and PD9, which carry the console to the ST-LINK | move \
          the console to a USB serial adapter: give this node \
          `console = { tx = \"PB10\", rx = \"PB11\" }`"]
    );
    assert_eq!(with_console("PB10", "PB11", &[TFT]), NONE);
    assert_eq!(
        with_console("PD5", "PB11", &[TFT]),
        ["2:'PD5' | PD5 cannot send the console's output | use PB10 or PC10"]
    );
    assert_eq!(
        mistakes("[nodes.main]\nconsole = 'PB10'"),
        [
            "2:'PB10' | `console` must be two pins, as in `console = { tx = \"PB10\", rx = \"PB11\" }`"
        ]
    );
    let misplaced = in_devices(&["console = { tx = 'PB10', rx = 'PB11' }"]);
    assert!(misplaced[0].ends_with("to move it, put `console` beside `devices`"), "{misplaced:?}");
}

#[test]
fn a_moved_console_keeps_its_pins() {
    assert_eq!(
        with_console("PC10", "PB11", &[CARD]),
        ["4:'PC10' 2:'PC10' | PC10 is used twice | every pin that can do this is taken"]
    );
}

#[test]
fn a_clash_with_a_tfts_bus_names_the_pins_that_no_key_does() {
    let fire = "fire = { kind = 'button', pin = 'PE9' }";
    for devices in [[TFT, fire], [fire, TFT], [TFT, PANEL], [PANEL, TFT]] {
        let [clash] = &with_console("PB10", "PB11", &devices)[..] else { panic!() };
        assert!(clash.contains(" is used twice | a TFT's bus takes PD0, PD1,"), "{clash}");
    }
    let display = DISPLAY.replace("PD4", "PF0");
    let [clash] = &with_console("PB10", "PB11", &[TFT, &display])[..] else { panic!() };
    assert!(clash.contains("a node has one screen, and `tft` is this one's"), "{clash}");
}

#[test]
fn a_buzzer_has_its_timer_to_itself() {
    let (buzzer, arm) =
        ("buzzer = { kind = 'buzzer', pin = 'PD13' }", "arm = { kind = 'servo', pin = 'PD12' }");
    assert_eq!(either_way(buzzer, arm), "a buzzer needs all of timer TIM4");
    assert_eq!(in_devices(&[PANEL, &buzzer.replace("PD13", "PC7")]), NONE, "it has a second timer");
}

#[test]
fn a_card_and_a_decoder_need_a_bus_each_and_the_decoder_needs_ram() {
    assert_eq!(in_devices(&[CARD, DECODER]), NONE);
    let strip = "strip = { kind = 'ws2812', pin = 'PB5', leds = 1 }";
    assert_eq!(either_way(CARD, strip), "SPI3 is used twice");
    assert_eq!(
        in_devices(&[&CARD.replace("PC11", "PC2")]),
        ["2:'PC2' | PC2 cannot receive SPI data together with PC12 | use PB4 or PC11"]
    );
    assert_eq!(
        either_way(PANEL, DECODER),
        "`panel` leaves no RAM for the sound that a VS1053 is to play"
    );
}

#[test]
fn a_node_can_have_every_kind_of_serial_device_at_once() {
    let devices = [
        XBEE,
        "mp3 = { kind = 'mp3', tx = 'PG14', rx = 'PG9' }",
        "key = { kind = 'ibutton', pin = 'PA0' }",
        "port = { kind = 'serial', rx = 'PD2', baud = 9600 }",
    ];
    assert_eq!(in_devices(&devices), NONE);
}

#[test]
fn a_key_that_is_there_already_is_not_what_was_meant() {
    assert_eq!(
        in_devices(&["port = { kind = 'serial', tx = 'PG14', rx = 'PG9', baud = 9600 }"]),
        ["2:tx | unknown key `tx` | the only keys here are `kind`, `baud` and `rx`"]
    );
}

#[test]
fn an_arrow_presses_one_button() {
    let one = "one = { kind = 'button', pin = 'PF0', arrow = 'up' }";
    assert_eq!(
        in_devices(&[one, &one.replace("one", "two").replace("PF0", "PF1")]),
        ["3:two | the up arrow already presses `one` | give each button an `arrow` of its own"]
    );
}

#[test]
fn a_pin_that_is_high_during_a_reset_drives_nothing() {
    for kind in ["servo", "pwm", "output"] {
        let found = in_devices(&[&format!("it = {{ kind = '{kind}', pin = 'PB4' }}")]);
        assert!(
            found[0].contains("PB4 cannot") && found[0].contains("during a reset"),
            "{found:?}"
        );
    }
}

#[test]
fn no_two_parts_can_share_an_i2c_address() {
    let bus = "bus = { kind = 'i2c', scl = 'PB8', sda = 'PB9' }";
    let (tilt, digits) =
        ("tilt = { kind = 'mma8452q', bus = 'bus' }", "digits = { kind = 'ht16k33', bus = 'bus' }");
    assert_eq!(
        in_devices(&[bus, tilt, &with(digits, "address = 0x1D")]),
        ["4:0x1D | `address` must be from 0x70 to 0x77, with no quotes"]
    );
    assert_eq!(
        in_devices(&[bus, digits, &digits.replace("digits", "more")]),
        ["4:more 3:digits | a node can have only one device of kind `ht16k33`"]
    );
}

#[test]
fn limits_must_agree_with_each_other() {
    let arm = "arm = { kind = 'servo', pin = 'PD12' }";
    for (device, expected) in [
        (with(arm, "park_us = 900"), "2:900 | `park_us` must be a whole number from 1000 to 2000"),
        (with(arm, "max_us = 900"), "2:arm | a servo cannot travel from 1000 to 900 us |"),
        (with(arm, "max_us = 2501"), "2:2501 | `max_us` must be a whole number from 500 to 2500"),
        (with(XBEE, "baud = 115200"), "2:115200 | `baud` must be 9600, 19200, 38400 or 57600"),
        (with(XBEE, "address = 0xFFFE"), "2:0xFFFE | `address` must be from 0x0 to 0xFFFD"),
        (
            with(PANEL, "latch = 'fm6126a', clock_mhz = 21"),
            "2:panel | an FM6126A cannot latch above 19 MHz",
        ),
        (
            "eye = { kind = 'light-sensor', pin = 'PA3', dark_below = 320 }".into(),
            "2:eye | a sensor cannot be lit above 320 and dark below 320 |",
        ),
        (
            "strip = { kind = 'ws2812', pin = 'PB5', leds = 122, limit_ma = 100 }".into(),
            "2:100 | `limit_ma` must be a whole number from 123 to 20000",
        ),
    ] {
        let found = in_devices(&[&device]);
        assert!(found.len() == 1 && found[0].starts_with(expected), "{found:?}");
    }
    assert_eq!(in_devices(&[&with(PANEL, "latch = 'fm6126a', clock_mhz = 19")]), NONE);
}

#[test]
fn a_radio_serves_two_polled_pads_or_one_stream_and_only_when_transparent() {
    let refusals = |xbee: &str, protocols: &[&str]| {
        let pads = protocols.iter().zip(1..).map(|(protocol, seat)| {
            format!("p{seat} = {{ kind = 'radio-pad', radio = 'xbee', protocol = '{protocol}' }}\n")
        });
        let found = in_devices(&[&pads.collect::<String>(), xbee]);
        Vec::from_iter(found.iter().map(|it| it.rsplit_once(" | ").unwrap().0.to_owned()))
    };
    assert_eq!(
        refusals(XBEE, &["polled"; 3]),
        ["4:p3 | `xbee` has no room for another polled pad"]
    );
    assert_eq!(
        refusals(XBEE, &["stream"; 2]),
        ["3:p2 | `xbee` has no room for another stream pad"]
    );
    assert_eq!(refusals(XBEE, &["stream", "polled"]), ["3:p2 | `xbee` cannot speak two protocols"]);
    assert_eq!(
        refusals(&with(XBEE, "mode = 'api'"), &["polled"]),
        ["2:p1 | a pad cannot use `xbee` in an API mode"]
    );
}

#[test]
fn radios_that_hear_each_other_need_an_address_each() {
    let pair = |keys: &str| {
        mistakes(&format!("[nodes.one.devices]\n{XBEE}\n[nodes.two]\nlike = 'one'\n{keys}"))
    };
    assert_eq!(
        pair(""),
        ["3:two 1:one | the radios of `one` and `two` both have address 0x0000 | \
          give each radio an `address` of its own"]
    );
    for key in ["address", "channel", "pan_id"] {
        assert_eq!(pair(&format!("devices.xbee.{key} = 13")), NONE);
    }
}

#[test]
fn a_node_is_like_one_above_it_and_does_not_repeat_its_mistakes() {
    assert_eq!(
        mistakes("[nodes.pad1]\n[nodes.pad2]\nlike = 'pad2'\ndevices.xbee.address = 3"),
        ["3:'pad2' | there is no node named `pad2` above this one | did you mean `pad1`?"]
    );
    assert_eq!(
        mistakes("[nodes.one]\ndevices.a.kind = 'button'\n[nodes.two]\nlike = 'one'"),
        ["2:a | `a` needs `pin`"]
    );
}

#[test]
fn a_node_has_one_launcher() {
    assert_eq!(
        mistakes("[nodes.main.apps]\nlauncher = {}\nsmacman.drivers = ['launcher']"),
        ["3:smacman 2:launcher | a node can have only one app with the `launcher` driver"]
    );
}

#[test]
fn a_scene_says_which_devices_it_lacks() {
    let balloons = include_str!("../../../kernel-config/balloons.toml");
    assert_eq!(
        mistakes(&balloons.replace("light1", "eye").replace("light3", "ear")),
        ["5:\"balloons\" | the scene `balloons` needs `light1` and `light3` on node `main` | \
          add `light1` and `light3`, of kind `light-sensor`"]
    );
    assert_eq!(mistakes(&balloons.replace("PC3", "PD0")).len(), 1, "a wrong pin is one mistake");
    assert!(
        mistakes(&balloons.replace("nodes.main", "nodes.stall"))[0].contains("node named `main`")
    );

    let helm = include_str!("../../../kernel-config/helm.toml");
    let [lack] = &mistakes(&(helm.to_owned() + "\ndevices.pump.kind = 'output'"))[..] else {
        panic!()
    };
    assert!(lack.contains("needs `pump` on node `craft2` | add `pump`, of kind `pwm`"), "{lack}");
    assert_eq!(
        mistakes("scene = 'lake'\n[nodes.main]"),
        ["1:'lake' | unknown scene `lake` | use `balloons` or `pond`"]
    );
}

#[test]
fn an_apps_name_must_fit_the_manifest() {
    let app = |len| mistakes(&format!("nodes.main.apps.{} = {{ path = '.' }}", "a".repeat(len)));
    assert_eq!(app(48), NONE);
    assert!(app(49)[0].ends_with("a | this name can have 48 bytes, not 49"));
}

#[test]
fn the_first_device_that_the_kernel_has_no_ram_for_is_refused() {
    let players: Vec<_> = (1..=30).map(|it| format!("p{it} = {{ kind = 'gamepad' }}")).collect();
    let devices: Vec<_> = [PANEL, XBEE].into_iter().chain(players.iter().map(|it| &**it)).collect();
    let text = format!("[nodes.main.devices]\n{}", devices[..3].join("\n"));
    let first = &tockade_config::Exhibit::parse("test", &text).unwrap().nodes[0].devices;
    let [panel, radio, player] = [0, 1, 2].map(|place| first[place].kind.ram_bytes());
    let fit = (DEVICE_STACK_BYTES - panel - radio) / player;
    assert_eq!(in_devices(&devices[..2 + fit]), NONE);
    let [refusal] = &in_devices(&devices)[..] else { panic!() };
    let (line, next) = (4 + fit, 1 + fit);
    let start = format!("{line}:p{next} | the kernel has no RAM left for `p{next}`");
    assert!(refusal.starts_with(&start), "{refusal}");
}
