//! sigrok's protocol decoders read the wires that `tockade play --vcd` writes.

use std::process::Command;

use serde_json::Value;

use crate::played::{Played, play};

/// What sigrok's decoders make of `wires.vcd`, one annotation a line, less the decoder's name.
fn decoded(played: &Played, nanoseconds_a_sample: u32, decoders: &str, rows: &str) -> Vec<String> {
    let mut sigrok = Command::new("sigrok-cli");
    sigrok.current_dir(&played.folder).args(["-i", "wires.vcd", "-P", decoders, "-A", rows]);
    let output = sigrok.args(["-I", &format!("vcd:downsample={nanoseconds_a_sample}")]).output();
    let output = output.expect("this test needs sigrok-cli, which `make cross-check` installs");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let text = String::from_utf8(output.stdout).unwrap();
    text.lines().map(|line| line.split_once(": ").unwrap().1.to_owned()).collect()
}

#[test]
fn sigrok_reads_the_console_the_max7219s_the_strip_and_a_servo_from_the_wires() {
    let scenario =
        "exhibit = 'balloons'\nuntil_ms = 100\nsteps = [{ at_ms = 40, console = 'list' }]";
    let played = play(scenario, &["--vcd", "wires.vcd", "--trace", "trace.jsonl"]);
    let report = played.report(0);
    let trace = String::from_utf8(played.file("trace.jsonl")).unwrap();
    let trace: Vec<Value> = trace.lines().map(|line| serde_json::from_str(line).unwrap()).collect();

    let text = |wire| {
        let bytes = decoded(&played, 500, &format!("uart:rx={wire}"), "uart=rx-data");
        let bytes = bytes.iter().map(|hex| u8::from_str_radix(hex, 16).unwrap());
        String::from_utf8(bytes.collect()).unwrap()
    };
    assert_eq!(text("console_rx"), "list\r");
    assert_eq!(text("console_tx").replace('\r', ""), report["nodes"]["main"]["console"]);

    // This decoder knows one chip, and reads the words for the farthest of the four.
    let spi = "spi:clk=display_clock:mosi=display_data:cs=display_load";
    let words = decoded(&played, 20, &format!("{spi},max7219"), "max7219=register:digit");
    for word in ["Scan limit: 8", "Decode: 0b00000000", "Display test: off", "Shutdown: off"] {
        assert!(words.iter().any(|each| each == word), "{word}: {words:?}");
    }
    assert!(words.iter().any(|word| word.starts_with("Digit") && !word.ends_with("00")));

    let frames = trace.iter().filter_map(|line| line["colours"].as_str());
    let runs = frames.flat_map(|frame| frame.split(", ")).map(|run| run.split_once(" x ").unwrap());
    let mut shown: Vec<_> = runs.map(|(_, colour)| colour.to_lowercase()).collect();
    let mut sent = decoded(&played, 100, "rgb_led_ws281x:din=strip", "rgb_led_ws281x=rgb");
    assert!(sent.len().is_multiple_of(122), "{}", sent.len());
    for colours in [&mut shown, &mut sent] {
        colours.retain(|colour| colour != "#000000");
        colours.dedup();
    }
    assert!(sent == shown && !sent.is_empty(), "{sent:?} {shown:?}");

    // 600 us in every 20 ms.
    let duties = decoded(&played, 1000, "pwm:data=balloon1", "pwm=duty-cycle");
    assert!(duties.len() > 1 && duties.iter().all(|duty| duty == "3.000000%"), "{duties:?}");
}
