//! The WS2812B strip.

use proptest::prelude::*;
use tockade_abi::driver::strip::*;
use tockade_abi::{Driver, ErrorCode, settings};
use tockade_capsules_extra::ws2812::{Ws2812, buffer_bytes};
use tockade_harness::{App, Clock, Harness, Setup, seeded};
use tockade_hil::SPI_HZ;

use crate::fakes::{Sent, Spi};
use crate::{ENDINGS, boot};

fn rig(leds: u16, limit_ma: u16) -> (Harness, App, Sent) {
    let (clock, settings) = (Clock::default(), settings::Ws2812 { leds, limit_ma });
    let (spi, sent) = Spi::new(&clock, buffer_bytes(settings));
    let (harness, game) = boot(Setup::new(&clock).capsule(Ws2812::new(spi, settings)));
    (harness, game, sent)
}

/// The bytes that the LEDs take from the last frame, going by the length of each pulse.
fn received(harness: &Harness, sent: &Sent) -> Vec<u8> {
    harness.advance(30);
    let levels: String =
        sent.borrow().last().unwrap().1.iter().map(|byte| format!("{byte:08b}")).collect();
    let quiet_bits = levels.len() - levels.trim_end_matches('0').len();
    assert!(levels.starts_with('0') && quiet_bits as f64 / f64::from(SPI_HZ) >= 300e-6);
    let bits: Vec<_> = levels
        .split('0')
        .filter(|pulse| !pulse.is_empty())
        .map(|pulse| pulse.len() as u8 - 1)
        .collect();
    bits.chunks(8).map(|bits| bits.iter().fold(0, |byte, bit| byte << 1 | bit)).collect()
}

#[test]
fn it_is_dark_at_boot_and_takes_green_first() {
    let (harness, game, sent) = rig(3, 1000);
    assert_eq!(received(&harness, &sent), [0; 9]);
    game.command(Driver::Strip, FILL, 0x11_22_33, 0).unwrap();
    assert_eq!(received(&harness, &sent), [0x22, 0x11, 0x33].repeat(3));
    game.command(Driver::Strip, FILL, 0xFF_FF_FF, 0).unwrap();
    game.allow_read_only(Driver::Strip, ALLOW_COLOURS, game.buffer([1, 2, 3, 0xFE, 0xFF, 0x80, 9]));
    game.command(Driver::Strip, SHOW, 0, 0).unwrap();
    assert_eq!(received(&harness, &sent), [2, 1, 3, 0xFF, 0xFE, 0x80, 0, 0, 0]);
    assert_eq!(harness.app("other").command(Driver::Strip, FILL, 0, 0), Err(ErrorCode::Reserve));
}

#[test]
fn a_short_buffer_can_be_repeated_and_only_a_change_starts_a_frame() {
    let (harness, game, sent) = rig(3, 1000);
    game.allow_read_only(Driver::Strip, ALLOW_COLOURS, game.buffer([1, 2, 3, 4, 5, 6]));
    game.command(Driver::Strip, REPEAT, 0, 0).unwrap();
    assert_eq!(received(&harness, &sent), [2, 1, 3, 5, 4, 6, 2, 1, 3]);
    let frames = sent.borrow().len();
    game.command(Driver::Strip, REPEAT, 0, 0).unwrap();
    harness.advance(30);
    assert_eq!(sent.borrow().len(), frames);
}

#[test]
fn it_goes_dark_when_the_game_ends() {
    for end in ENDINGS {
        let (harness, game, sent) = rig(2, 1000);
        game.command(Driver::Strip, FILL, 0x40_40_40, 0).unwrap();
        end(&harness, &game);
        assert_eq!(received(&harness, &sent), [0; 6]);
    }
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn no_picture_draws_more_than_the_limit(bytes in prop::collection::vec(any::<u8>(), 900), limit_ma in 300..12_000_u16) {
        let (harness, game, sent) = rig(300, limit_ma);
        game.allow_read_only(Driver::Strip, ALLOW_COLOURS, game.buffer(&bytes));
        game.command(Driver::Strip, SHOW, 0, 0).unwrap();
        let current = |bytes: &[u8]| 300.0 + bytes.iter().map(|&it| f64::from(it) * 20.0 / 255.0).sum::<f64>();
        let (drawn, most) = (current(&received(&harness, &sent)), current(&bytes).min(limit_ma.into()));
        prop_assert!(drawn <= most + 1e-6 && drawn > most - 75.0, "{drawn} of {most}");
    }
}

#[test]
fn the_frame_is_sent_four_times_a_second_before_during_and_after_a_game() {
    let (harness, game, sent) = rig(2, 1000);
    let assert_refreshed = |expected: [u8; 6]| {
        assert_eq!(received(&harness, &sent), expected);
        let (_, frame) = sent.take().pop().unwrap();
        harness.advance(1000);
        let frames: Vec<_> = sent.borrow().iter().map(|(_, frame)| frame.clone()).collect();
        assert_eq!(frames, vec![frame; 4]);
    };
    assert_refreshed([0; 6]);
    game.command(Driver::Strip, FILL, 0x40_40_40, 0).unwrap();
    assert_refreshed([0x40; 6]);
    game.exit(0, 0);
    assert_refreshed([0; 6]);
}
