//! From tunes and audio files to the files on a card.

mod audio;
mod card;
mod image;
mod measure;
mod notation;
mod rendering;

use proptest::test_runner::{Config, RngSeed};
use tockade_sound::Tune;

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

#[track_caller]
fn tune(text: &str) -> Tune {
    Tune::parse("test.tune", text).unwrap()
}
