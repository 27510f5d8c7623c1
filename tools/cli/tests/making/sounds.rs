//! A game with an audio file of its own.

use std::fs;

use crate::user_with;

/// Sets off an effect in every step of its voice, and then says something that is not on the card.
const GAME: &str = r#"
#![cfg_attr(target_os = "none", no_std, no_main)]
use tockade_sdk::{Canvas, Game, Input, Random, Sound, log};

tockade_sdk::game!(Talker);

struct Talker { lines: u8, is_speaking: bool }

impl Game for Talker {
    fn new(_: Random) -> Self { Self { lines: 0, is_speaking: false } }
    fn draw(&self, _: &mut Canvas) {}
    fn update(&mut self, input: &Input) {
        self.is_speaking = input.is_speaking;
        self.lines = self.lines.saturating_add(u8::from(!input.is_speaking));
        if self.lines == 2 && !self.is_speaking { log!("said it") }
    }
    fn effect(&self) -> Option<Sound> { (self.lines == 1).then_some(Sound::COIN) }
    fn voice(&self) -> Option<Sound> {
        (!self.is_speaking && self.lines <= 2).then(|| Sound::new(10, self.lines))
    }
}"#;

#[test]
fn a_games_own_voice_is_heard_whole_on_every_module_and_mistakes_in_its_sounds_are_named() {
    let user = user_with("talker");
    user.write("talker/src/main.rs", GAME);
    let files = concat!(env!("CARGO_MANIFEST_DIR"), "/../sound/tests/sound/files");
    let add = |from: &str, to: &str| {
        let to = user.path("talker/sounds/10").join(to);
        fs::copy(format!("{files}/{from}"), to).unwrap();
    };
    user.write("talker/sounds/10/.DS_Store", "");
    add("tone.mp3", "001 Hello!.MP3");
    let arcade = include_str!("../../../../kernel-config/arcade.toml");
    let devices = arcade.split("[nodes.main.apps]").next().unwrap();
    user.write("foyer.toml", &format!("{devices}[nodes.main.apps]\ntalker.path = 'talker'"));

    // The voice lasts for a second, from when each module is ready.
    for (module, heard_ms, news) in [
        ("none", 3000, "track 10/002 is not on the card"),
        ("never-answers", 8000, "not answering"),
    ] {
        let (over_ms, until_ms) = (heard_ms + 1200, heard_ms + 3500);
        user.write(
            "talk.toml",
            &format!(
                "exhibit = 'foyer.toml'
                until_ms = {until_ms}
                steps = [
                  {{ at_ms = 0, fault = 'mp3', is = '{module}' }},
                  {{ at_ms = {heard_ms}, expect_playing = '10/001' }},
                  {{ at_ms = {heard_ms}, expect_no_console = 'said it' }},
                  {{ at_ms = {over_ms}, expect_console = 'said it' }},
                  {{ at_ms = {until_ms}, expect_console = 'mp3: {news}' }},
                ]"
            ),
        );
        let report: String = user.runs(".", &["play", "talk.toml"]).split_whitespace().collect();
        assert!(report.contains(r#""played":{"10/001":1},"missing":["10/002"]"#), "{report}");
    }

    for (name, mistake) in [("003.ogg", "003.ogg holds Opus"), ("notes.txt", "nothing would play")]
    {
        add("opus.ogg", name);
        user.is_told("talker", &["build"], &[mistake]);
        for command in ["check", "build", "card"] {
            user.is_told(".", &[command, "foyer.toml"], &[mistake]);
        }
    }
    user.is_told("talker", &["run", "--no-open", "--port", "0"], &["notes.txt"]);
}
