//! The LED driver.

use tockade_abi::Driver::Led;
use tockade_abi::ErrorCode::{Invalid, NoSupport};
use tockade_abi::Reply::One;
use tockade_abi::driver::led::{OFF, ON, STATE, TOGGLE};
use tockade_harness::fake::Pin;

use crate::board::{boot, order};

#[test]
fn any_process_can_light_and_read_them() {
    let (board, [front, back]) = boot(["front", "back"]);
    let lit = || board.leds.each_ref().map(Pin::get);
    assert_eq!((back.command(Led, 0, 0, 0), lit()), (Ok(One(3)), [false; 3]));
    order(&front, Led, ON, 0, 0);
    order(&back, Led, TOGGLE, 2, 0);
    assert_eq!((front.command(Led, STATE, 2, 0), lit()), (Ok(One(1)), [true, false, true]));
    order(&back, Led, OFF, 0, 0);
    order(&front, Led, TOGGLE, 2, 0);
    assert_eq!((front.command(Led, STATE, 2, 0), lit()), (Ok(One(0)), [false; 3]));
}

#[test]
fn a_bad_index_is_invalid_and_a_bad_command_unsupported() {
    let (_, [app]) = boot(["app"]);
    assert_eq!([ON, OFF, TOGGLE, STATE].map(|it| app.command(Led, it, 3, 0)), [Err(Invalid); 4]);
    assert_eq!(app.command(Led, 5, 3, 0), Err(NoSupport));
}
