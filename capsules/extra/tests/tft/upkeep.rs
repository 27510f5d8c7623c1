//! Start-up, failures and banners.

use tockade_abi::driver::frames::REDRAW;
use tockade_abi::driver::screen::*;
use tockade_kernel::Micros;

use crate::{BLACK, RED, Rig, WHITE, magnified, only};

#[test]
fn it_is_set_up_and_cleared_before_the_backlight_comes_on() {
    let rig = Rig::new();
    assert!(rig.harness.run_until(Micros::from_millis(400), || rig.glass.backlight.get()));
    rig.glass.assert_shows(|_, _| BLACK);
    let parameters = &rig.glass.chip.borrow().parameters;
    // Each parameter has its own address. These are the last of a gamma curve and of the page's key.
    assert_eq!([0xD633, 0xF004, 0x3600].map(|address| parameters[&address]), [0x6D, 0, 0]);
    assert_eq!(rig.harness.take_device_news(), [""; 0]);
}

#[test]
fn a_module_with_only_the_chips_own_id_works_and_is_left_on_page_0() {
    let rig = Rig::new();
    rig.glass.chip.borrow_mut().has_blank_id = true;
    rig.harness.advance(2000);
    rig.glass.assert_shows(|_, _| BLACK);
    assert_eq!(rig.glass.chip.borrow().parameters[&0xF004], 0);
    assert_eq!(rig.harness.take_device_news(), [""; 0]);
}

#[test]
fn after_a_power_cut_of_its_own_the_canvas_comes_back_with_no_help() {
    let rig = Rig::new();
    rig.fill([3, 4, 5, 6], RED);
    rig.order(INVERT_ON, 0, 0);
    rig.harness.advance(1000);
    rig.glass.chip.borrow_mut().lose_power();
    rig.harness.advance(1000);
    rig.glass.assert_shows(only(magnified([3, 4, 5, 6]), RED));
    assert!(rig.glass.chip.borrow().is_inverted);
    let news = ["nt35510: had lost its settings; starting it again", "nt35510: working again"];
    assert_eq!(rig.harness.take_device_news(), news);
}

#[test]
fn settings_that_noise_has_changed_are_put_right_at_the_next_check() {
    let rig = Rig::new();
    rig.harness.advance(1000);
    rig.glass.chip.borrow_mut().parameters.extend([(0x3600, 0xC0), (0x3A00, 0x77)]);
    rig.glass.chip.borrow_mut().is_inverted = true;
    rig.harness.advance(260);
    let chip = rig.glass.chip.borrow();
    assert_eq!([0x3600, 0x3A00].map(|address| chip.parameters[&address]), [0, 0x55]);
    assert!(!chip.is_inverted);
}

#[test]
fn at_full_size_the_app_is_told_once_to_draw_everything_again() {
    let rig = Rig::full_size();
    rig.fill([0, 0, 480, 800], WHITE);
    rig.glass.chip.borrow_mut().lose_power();
    let flags: Vec<_> = (0..50).map(|_| rig.show()[1]).filter(|&flags| flags != 0).collect();
    assert_eq!(flags, [REDRAW]);
    rig.glass.assert_shows(|_, _| BLACK);
}

#[test]
fn a_game_keeps_its_pace_with_no_display_and_has_it_when_it_is_plugged_in() {
    let rig = Rig::new();
    rig.glass.chip.borrow_mut().is_unplugged = true;
    rig.order(SET_RESOLUTION, 480, 800);
    rig.fill([0, 0, 480, 800], WHITE);
    for _ in 0..100 {
        rig.fill([0, 0, 10, 10], RED);
        assert_eq!(rig.show(), [0, 0]);
    }
    assert_eq!(rig.harness.troubles(), ["nt35510: not answering"]);
    rig.glass.chip.borrow_mut().is_unplugged = false;
    assert!((0..50).any(|_| rig.show()[1] == REDRAW));
    rig.fill([0, 0, 10, 10], RED);
    rig.harness.advance(300);
    rig.glass.assert_shows(only([0, 0, 10, 10], RED));
    assert_eq!(
        rig.harness.take_device_news(),
        ["nt35510: not answering", "nt35510: working again"]
    );
}

#[test]
fn a_banner_replaces_a_full_size_picture_which_must_then_be_drawn_again() {
    let rig = Rig::full_size();
    rig.fill([0, 0, 480, 800], WHITE);
    rig.harness.supervisor(|it| it.set_loading(Some(50)));
    rig.harness.advance(100);
    let mut colours = rig.glass.chip.borrow().memory.clone();
    colours.sort_unstable();
    colours.dedup();
    assert_eq!(colours, [BLACK, 0x06DF]);

    rig.harness.supervisor(|it| it.set_loading(None));
    assert_eq!(rig.show()[1], REDRAW);
    rig.glass.assert_shows(|_, _| BLACK);
}

#[test]
fn power_and_brightness_work_the_backlight_until_the_process_ends() {
    let rig = Rig::full_size();
    for (number, value, is_lit) in [
        (SET_POWER, 0, false),
        (SET_POWER, 1, true),
        (SET_BRIGHTNESS, 1, true),
        (SET_BRIGHTNESS, 0, false),
    ] {
        rig.order(number, value, 0);
        rig.show();
        assert_eq!(rig.glass.is_lit(), is_lit);
    }
    rig.game.crash();
    rig.show();
    assert!(rig.glass.is_lit());
}

#[test]
fn the_backlight_is_off_while_the_exhibit_sleeps() {
    let rig = Rig::new();
    rig.fill([3, 4, 5, 6], RED);
    rig.harness.advance(1000);
    rig.harness.context(|context| context.shared.sleep_now(tockade_harness::PROCESS_CONTROL));
    rig.harness.advance(100);
    assert!(!rig.glass.backlight.get());
    rig.harness.context(|context| context.shared.wake());
    rig.harness.advance(100);
    assert!(rig.glass.backlight.get());
    rig.glass.assert_shows(|_, _| BLACK);
}
