//! Bubble Trouble, played through the arcade's wires.

use crate::rig::{guests, play};

#[test]
fn it_shows_fifty_frames_a_second() {
    let frames = |until_ms| {
        let main = play(&format!(
            r#"exhibit = "arcade"
            until_ms = {until_ms}
            {}
            steps = [{{ at_ms = 100, set = "a1", to = 1 }}]"#,
            guests(&["bubble-trouble"]),
        ));
        main.scan.unwrap().frames_shown
    };
    assert_eq!(frames(3700) - frames(1700), 100);
}
