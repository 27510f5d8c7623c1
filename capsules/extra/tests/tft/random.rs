//! Calls and mishaps in any order.

use proptest::prelude::*;
use tockade_abi::driver::frames::SHOW;
use tockade_abi::driver::screen::*;
use tockade_abi::{Driver, Span};
use tockade_harness::seeded;
use tockade_kernel::{Micros, Process};

use crate::{RED, Rig, magnified, only};

#[derive(Clone, Debug)]
enum Event {
    Call(Driver, u32, [u32; 2]),
    Share(u32),
    Wait(u64),
    Crash,
    Load,
    PowerCut,
    Unplugged(bool),
}

fn event() -> impl Strategy<Value = Event> {
    let pair = |most: u32| (0..most, 0..most).prop_map(|(high, low)| high << 16 | low);
    let number = || prop_oneof![0..4_u32, pair(40), pair(500), any::<u32>()];
    let commands = [SET_WINDOW, WRITE, WRITE, FILL, SET_ROTATION, SET_FORMAT, SET_POWER, INVERT_ON];
    prop_oneof![
        12 => (prop::sample::select(commands.to_vec()), [number(), number()])
            .prop_map(|(number, arguments)| Event::Call(Driver::Screen, number, arguments)),
        3 => prop::sample::select(vec![[64, 64], TFT_SIZE, TFT_SIZE])
            .prop_map(|size| Event::Call(Driver::Screen, SET_RESOLUTION, size)),
        2 => Just(Event::Call(Driver::Frames, SHOW, [1000, 0])),
        4 => prop_oneof![0..4_u32, 0..12_000_u32].prop_map(Event::Share),
        6 => prop_oneof![0..2000_u64, 0..100_000_u64].prop_map(Event::Wait),
        1 => prop_oneof![Just(Event::Crash), Just(Event::Load), Just(Event::PowerCut)],
        1 => prop::bool::weighted(0.2).prop_map(Event::Unplugged),
    ]
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn nothing_misuses_the_bus_or_spoils_the_next_picture(
        events in prop::collection::vec(event(), 200),
    ) {
        let rig = Rig::new();
        rig.harness.app("other").park();
        for event in events {
            match event {
                Event::Call(driver, number, [first, second]) => {
                    _ = rig.game.command(driver, number, first, second);
                }
                Event::Share(len) => {
                    let buffer = Span::new(rig.game.process(Process::ram).start, len);
                    rig.game.allow_read_only(Driver::Screen, ALLOW_PIXELS, buffer);
                }
                Event::Wait(micros) => rig.harness.advance_by(Micros(micros)),
                Event::Crash => rig.game.crash(),
                Event::Load => {
                    for percent in [Some(0), None] {
                        rig.harness.supervisor(|supervisor| supervisor.set_loading(percent));
                        rig.harness.advance(1);
                    }
                }
                Event::PowerCut => rig.glass.chip.borrow_mut().lose_power(),
                Event::Unplugged(is_unplugged) => {
                    let mut chip = rig.glass.chip.borrow_mut();
                    if std::mem::replace(&mut chip.is_unplugged, is_unplugged) != is_unplugged {
                        chip.lose_power();
                    }
                }
            }
        }
        rig.glass.chip.borrow_mut().is_unplugged = false;
        rig.game.crash();
        rig.fill([1, 2, 3, 4], RED);
        rig.harness.advance(2000);
        rig.glass.assert_shows(only(magnified([1, 2, 3, 4]), RED));
        prop_assert!(!rig.glass.chip.borrow().is_inverted);
    }
}
