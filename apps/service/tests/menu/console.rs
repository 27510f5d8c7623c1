//! The menu worked by typing.

use service::{Order, Page, Reading};
use tockade_platform::abi::driver::service::{EVERY_GAME, board, flag};
use tockade_platform::abi::menu::Method;
use tockade_platform::coin::Balance;
use tockade_platform::{Driver, ErrorCode};

use crate::Rig;

#[test]
fn the_top_page_has_what_the_node_has_and_points_to_what_is_wrong() {
    let mut rig = Rig::new();
    rig.booth.devices.retain(|device| device.driver != Driver::Sound);
    rig.booth.readings[1] = Reading::Stuck;
    rig.booth.entries[4].1.flags = flag::STORE_FAILED;
    let page = "
== service ==
    storage       FAILED
 2  brightness    100%
 3  games         1 ASIDE
 4  inputs        1 STUCK
 5  outputs
 6  audits
 7  crashes       12
 8  reset scores
 9  exit
";
    let printed = rig.send("\r");
    assert!(printed.contains(page) && printed.ends_with("service> "), "{printed}");
}

#[test]
fn a_save_that_fails_is_told_at_once_and_then_heads_the_top_page() {
    let mut rig = Rig::new();
    assert!(!rig.send("\r").contains("failed"));
    rig.booth.entries[4].1.words[board::FAILED_SAVES] = 1;
    rig.wait(500);
    let printed = rig.look();
    assert!(printed.contains("== service ==\n    failed saves  1\n"), "{printed}");
    assert!(rig.menu.chosen().label == "failed saves" && rig.menu.chosen().is_alarm);

    rig.send("games\r");
    rig.booth.entries[4].1.words[board::FAILED_SAVES] = 2;
    rig.wait(5000);
    assert_eq!((rig.look().as_str(), rig.menu.page()), ("\na save failed\nservice> ", Page::Games));
    assert!(rig.send("back\r").contains("failed saves  2"));
}

#[test]
fn a_line_means_the_same_however_it_is_typed() {
    for line in ["volume 40\r", "  VOLUME\t40% \r\n", "1\n40\n", "volx\x7Fume 40\r", "x\x151 40\r"]
    {
        let mut rig = Rig::new();
        rig.send(line);
        assert_eq!((rig.booth.levels, rig.menu.page()), ([40, 100], Page::Top), "{line:?}");
    }
}

#[test]
fn a_mistake_is_named_and_changes_nothing() {
    let long = format!("volume 4{}0\r", " ".repeat(80));
    for (line, answer) in [
        ("brightness 5\r", "brightness is from 10 to 100"),
        ("volume 101\r", "volume is from 0 to 100"),
        ("volume -1\r", "no `-1` here"),
        ("0\r", "no `0` here"),
        ("99 yes\r", "no `99` here"),
        ("outputs hron 1\r", "no `hron` here"),
        ("volume 40 please\r", "no `please` here"),
        ("outputs horn now\r", "no `now` here"),
        ("reset yes no\r", "no `no` here"),
        ("exit games\r", "no `games` here"),
        ("games chase start back\r", "no `back` here"),
        ("5 horn\r", "numbers or words, not both"),
        ("8 2\r", "type `yes` or `no`"),
        (&long, "at most 80"),
    ] {
        let mut rig = Rig::new();
        assert!(rig.send(line).contains(answer), "{line}");
        rig.wait(100);
        assert_eq!(rig.booth.orders, []);
        assert!(rig.menu.is_open() && rig.menu.page() == Page::Top, "{line}");
    }
}

#[test]
fn one_line_can_do_several_things() {
    let mut rig = Rig::new();
    rig.send("volume 40 brightness 50 reset back games chase back back back exit\r");
    assert_eq!((rig.booth.levels, rig.menu.is_open()), ([40, 50], false));
}

#[test]
fn a_top_page_word_works_anywhere_and_an_unknown_one_stays_put() {
    let mut rig = Rig::new();
    rig.send("games chase\rwhat\r");
    assert_eq!(rig.menu.page(), Page::Game(1));
    rig.send("audits\rcrashes\r");
    assert_eq!(rig.menu.page(), Page::Crashes);
    rig.send("back\r");
    assert_eq!(rig.menu.page(), Page::Top);
    rig.send("inputs\rexit\r");
    assert!(!rig.menu.is_open());
}

#[test]
fn any_game_can_be_withheld_or_started_and_its_name_cannot_drive_the_terminal() {
    let mut rig = Rig::new();
    let list = rig.send("games\r");
    assert!(list.contains(" 2  a-very-long-name?[2J  ASIDE\n 3  back"), "{list}");
    assert!(rig.send("chase offered\r").contains("offered       no"));
    rig.send("start\r");
    let orders = [Order::Hide { game: 1, is_hidden: true }, Order::StartOnLeaving(1)];
    assert_eq!((rig.booth.orders.as_slice(), rig.menu.is_open()), (&orders[..], false));
}

#[test]
fn with_no_launcher_there_is_no_offer_to_change() {
    let mut rig = Rig::new();
    rig.booth.entries[0].1.flags = 0;
    assert!(!rig.send("games chase\r").contains("offered"));
}

#[test]
fn scores_are_erased_only_on_a_yes_and_a_failure_is_not_called_success() {
    let mut rig = Rig::new();
    rig.send("reset\r\r\r2\ry\ryes please\rno\ryes\r");
    assert_eq!(rig.booth.orders, []);
    assert!(rig.send("reset yes\r").contains("scores erased"));
    rig.booth.refusal = Some(ErrorCode::Fail);
    let printed = rig.send("games chase reset yes\r");
    assert!(printed.contains("failed") && !printed.contains("erased"));
    assert_eq!(rig.booth.orders, [Order::ResetScores(EVERY_GAME), Order::ResetScores(1)]);
}

#[test]
fn a_row_of_two_words_can_be_typed_whole() {
    let mut rig = Rig::new();
    assert!(!rig.send("Reset Scores\r").contains("here"));
    assert_eq!((rig.menu.page(), rig.booth.orders.len()), (Page::Reset(EVERY_GAME), 0));
    rig.send("games chase reset scores yes\r");
    assert_eq!(rig.booth.orders, [Order::ResetScores(1)]);
}

#[test]
fn the_audits_and_the_crash_log_give_the_stored_figures() {
    let mut rig = Rig::new();
    let mut words = |line| rig.send(line).split_whitespace().collect::<Vec<_>>().join(" ");
    let audits =
        "hours 12.5 plays 17 abandoned 4 crashes 12 5 wear boots 31 power-on 30 watchdog 1";
    assert!(words("audits\r").contains(audits));
    assert!(words("wear\r").contains("fire 9876 gate 54"));
    assert!(words("crashes\r").contains("1 chase x8 2 kernel x1"));
    let crash = "chase data access violation pc 0x08048123 addr 0x00000004 stack overflow times 8";
    assert!(words("1\r").contains(&format!("{crash} in boot 31 after 1:02:05")));
    assert!(words("back 2\r").contains("kernel watchdog reset times 1 in boot 7 5 back"));
}

#[test]
fn inputs_are_told_as_they_change_but_not_as_they_tremble() {
    let mut rig = Rig::new();
    assert!(rig.send("inputs\rba").contains("slider  2000"));
    for counts in [2050, 1950, 2150, 2210, 2230] {
        rig.booth.readings[2] = Reading::Counts { counts, is_lit: false };
        rig.wait(20);
    }
    rig.booth.readings[0] = Reading::Switch { is_down: true };
    rig.booth.readings[1] = Reading::Stuck;
    rig.wait(100);
    assert_eq!(rig.look(), "\nslider: 2210\nservice> ba\nfire: DOWN\nfire-2: STUCK\nservice> ba");
}

#[test]
fn a_node_with_a_coin_acceptor_shows_its_credits_and_clears_them_only_when_told_to() {
    let mut rig = Rig::new();
    assert!(rig.send("credits\r").contains("no `credits` here"));
    rig.booth.devices[1].method = Method::Credits;
    rig.booth.readings[1] =
        Reading::Credits(Balance { credits: 2, pulses: 3, pulses_per_credit: 5 });
    let printed = rig.send("credits\r");
    assert!(printed.contains("    unspent  2 3/5\n 2  clear\n 3  back\n"), "{printed}");
    assert_eq!(rig.booth.orders, []);
    rig.send("clear\r");
    assert_eq!(rig.booth.orders, [Order::ClearCredits]);
}
