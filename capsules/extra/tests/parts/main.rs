//! Actuators, sensors and small displays, from system calls to their wires.

mod buzzer;
mod coin;
mod encoder;
mod ethernet;
mod fakes;
mod ibutton;
mod mac;
mod max7219;
mod motors;
mod nes_pad;
mod sensors;
mod serial;
mod servo;
mod switch_stick;
mod ws2812;

use tockade_harness::{App, Harness, Setup};

/// Boots `game` in the foreground and `other` behind it. Both may use every driver.
fn boot(setup: Setup) -> (Harness, App) {
    let harness = setup.apps(&["game", "other"]).trust("game").trust("other").boot();
    let game = harness.app("game");
    (harness, game)
}

fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

/// Every way in which a game can stop being in charge.
const ENDINGS: [fn(&Harness, &App); 5] = [
    |_, game| game.crash(),
    |_, game| game.exit(0, 0),
    |harness, game| harness.supervisor(|supervisor| supervisor.terminate(game.index())).unwrap(),
    |harness, game| {
        harness.supervisor(|supervisor| supervisor.set_stopped(game.index(), true)).unwrap()
    },
    |harness, _| harness.context(|context| context.shared.rest_actuators()),
];
