//! The standard drivers and the process console, through the chip's own drivers.

use crate::rig::{assert_scan_untouched, guests, play};

#[test]
fn each_standard_driver_reaches_its_hardware() {
    let main = play(&format!(
        r#"exhibit = "arcade"
        until_ms = 1300
        {}
        steps = [
          {{ at_ms = 50, set = "x1", to = 4095 }},
          {{ at_ms = 50, set = "y1", to = 0 }},
          {{ at_ms = 50, set = "y2", to = 1234 }},
          {{ at_ms = 100, console = "attach" }},
          {{ at_ms = 150, console = "memops" }},
          {{ at_ms = 200, console = "upcalls" }},
          {{ at_ms = 400, console = "alarm" }},
          {{ at_ms = 495, expect_no_console = "alarm ok" }},
          {{ at_ms = 510, expect_console = "alarm ok" }},
          {{ at_ms = 550, console = "leds" }},
          {{ at_ms = 600, expect_led = "led_green", lit = true }},
          {{ at_ms = 600, expect_led = "led_blue", lit = false }},
          {{ at_ms = 600, expect_led = "led_red", lit = true }},
          {{ at_ms = 650, console = "adc" }},
          {{ at_ms = 750, console = "rng" }},
          {{ at_ms = 850, console = "debug" }},
          {{ at_ms = 950, console = "button" }},
          {{ at_ms = 1000, set = "user", to = 1, bounce_ms = 5 }},
          {{ at_ms = 1090, expect_no_console = "button ok" }},
          {{ at_ms = 1100, set = "user", to = 0, bounce_ms = 5 }},
          {{ at_ms = 1200, console = "exit" }},
          {{ at_ms = 1300, expect_process = "misfit", state = "terminated", faults = 0 }},
        ]"#,
        guests(&["misfit"]),
    ));
    let passed =
        ["memops", "upcalls", "leds", "adc", "rng", "debug", "button"].map(|it| format!("{it} ok"));
    let values = ["adc 0 = 4095", "adc 1 = 0", "adc 2 = 2048", "adc 3 = 1234", "c0ffee"];
    for text in passed.iter().map(String::as_str).chain(values) {
        assert!(main.console.contains(text), "no {text:?} in {}", main.console);
    }
}

#[test]
fn the_console_stops_ends_and_boots_the_game_without_touching_the_scan() {
    let main = play(
        r#"exhibit = "arcade"
        until_ms = 900
        steps = [
          { at_ms = 50, console = "boot bubble-trouble" },
          { at_ms = 100, console = "stop bubble-trouble" },
          { at_ms = 200, expect_process = "bubble-trouble", state = "stopped" },
          { at_ms = 200, console = "start bubble-trouble" },
          { at_ms = 300, expect_process = "bubble-trouble", state = ["running", "yielded"], restarts = 0 },
          { at_ms = 300, console = "terminate bubble-trouble" },
          { at_ms = 400, expect_process = "bubble-trouble", state = "terminated" },
          { at_ms = 400, console = "boot bubble-trouble" },
          { at_ms = 500, expect_process = "bubble-trouble", state = ["running", "yielded"], restarts = 0 },
          { at_ms = 500, console = "help" },
          { at_ms = 500, console = "list" },
          { at_ms = 500, console = "status" },
          { at_ms = 500, console = "process bubble-trouble" },
          { at_ms = 900, expect_console = "restart policy  back-off" },
        ]"#,
    );
    assert_scan_untouched(&main);
}

#[test]
fn the_menu_comes_back_after_a_reset_and_after_a_power_cut() {
    let main = play(
        r#"exhibit = "arcade"
        until_ms = 900
        steps = [
          { at_ms = 200, console = "reset" },
          { at_ms = 400, power = "off" },
          { at_ms = 500, power = "on" },
          { at_ms = 900, expect_process = "launcher", state = ["running", "yielded"] },
        ]"#,
    );
    assert_eq!(main.resets, 1);
    assert!(main.picture.unwrap().pixels().iter().any(|&pixel| pixel != [0; 3]));
}
