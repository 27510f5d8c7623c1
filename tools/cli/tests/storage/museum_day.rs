//! The short form of the storage capsule's museum day, on the real image. What visitors were shown
//! is read off the panel, and compared with flash after every power cut.

use std::{cmp::Reverse, collections::BTreeMap, time::Duration};

use fastrand::Rng;
use tockade_abi::{
    driver::service::{board, game},
    map::{APP_FLASH, SLOTS},
    tbf::Header,
};
use tockade_bench::Action;
use tockade_harness::Tbf;
use tockade_image::package;

use crate::{
    apps::{IMAGE, offset, tab, tab_of},
    board::Board,
    proofs::endurance::records::{audit, counts_of},
    reading::says,
    rig::emulator,
};

/// The board has room for seven beside the launcher, so one is always away.
const GAMES: usize = 8;

fn name(game: usize) -> String {
    format!("game-{game}")
}

/// The `scorer` app under another name of the same length, linked for each slot.
fn binaries(game: usize) -> Vec<package::Tbf> {
    let mut variants = package::read(tab_of("scorer").as_ref()).unwrap();
    for package::Tbf { bytes, .. } in &mut variants {
        let footer_bytes = bytes.len() - Header::parse(bytes).unwrap().unwrap().binary_end as usize;
        let at = bytes.windows(6).position(|it| it == b"scorer").unwrap();
        bytes[at..][..6].copy_from_slice(name(game).as_bytes());
        Tbf::seal(bytes);
        Tbf::hash(bytes, footer_bytes);
    }
    variants
}

/// Puts these games in slots 1 to 7 and leaves the store alone, as `tockade flash` does.
fn flash_games(flash: &mut [u8], games: &[usize]) {
    flash[offset(SLOTS[1].flash.start)..offset(APP_FLASH.end())].fill(0xFF);
    for (&game, slot) in games.iter().zip(&SLOTS[1..]) {
        let is_here = |it: &package::Tbf| it.flash_start == Some(slot.flash.start);
        let mut bytes = binaries(game).into_iter().find(is_here).unwrap().bytes;
        let gap = slot.flash.len - bytes.len() as u32;
        bytes.extend((gap > 0).then(|| tockade_abi::tbf::padding(gap)).into_iter().flatten());
        flash[offset(slot.flash.start)..][..bytes.len()].copy_from_slice(&bytes);
    }
}

/// Each game's scores in the order that they were shown, with the initials that each may have.
#[derive(Default)]
struct Shown(BTreeMap<String, Vec<(u32, &'static [&'static str])>>);

impl Shown {
    fn check(&self, board: &mut Board) {
        let stored = board.bench.scores("main").unwrap();
        assert!(stored.keys().eq(self.0.keys()), "{stored:?} {:?}", self.0);
        for (game, shown) in &self.0 {
            let mut best = shown.clone();
            best.sort_by_key(|&(score, _)| Reverse(score));
            let mut pairs = best.iter().zip(&stored[game]);
            let agree = pairs.all(|(it, row)| it.0 == row.score && it.1.contains(&&*row.initials));
            assert!(agree && best.len() == stored[game].len(), "{best:?} {:?}", stored[game]);
        }
    }
}

impl Board<'_> {
    fn type_line(&mut self, line: &str, then_ms: u64) {
        self.apply(Action::console(format!("{line}\r")));
        self.wait(then_ms);
    }

    /// Plays a game to its end, and returns the score.
    fn play(&mut self, game: &str) -> u32 {
        self.type_line(&format!("terminate {game}"), 50);
        self.type_line(&format!("boot {game}"), 300);
        let before = self.console().len();
        self.tap("a1");
        self.wait(500);
        let said =
            self.console()[before..].split_once("playing for ").expect("the game has begun").1;
        said[..4].parse().unwrap()
    }

    fn crash_storm(&mut self, game: &str, crashes: u32) {
        for _ in 0..crashes {
            self.type_line(&format!("boot {game}\rfault {game}"), 120);
        }
    }
}

/// What may happen while a visitor is asked for their initials.
#[derive(Clone, Copy)]
enum Event {
    Signing,
    Crash,
    Hang,
    Install,
    BlueButton,
    PowerCut,
    PowerCutWhileSigning,
}

#[test]
fn flash_holds_all_that_visitors_were_shown() {
    use Event::*;
    let (mut dice, mut shown, mut emulator) = (Rng::with_seed(1), Shown::default(), emulator());
    let mut flash = IMAGE.flash.clone();
    for away in [0, GAMES - 1] {
        let games: Vec<_> = (0..GAMES).filter(|&game| game != away).collect();
        flash_games(&mut flash, &games);
        let mut board = Board::arcade(&mut emulator, &flash);
        let mut events =
            [Signing, Crash, Hang, Install, BlueButton, PowerCut, PowerCutWhileSigning].to_vec();
        dice.shuffle(&mut events);
        for (event, &number) in events.into_iter().zip(&games) {
            board.crash_storm(&name(dice.choice(&games).copied().unwrap()), dice.u32(..30));
            let game = name(number);
            let score = board.play(&game);
            board.await_text(&score.to_string());
            let initials = suffer(&mut board, event, number);
            shown.0.entry(game).or_default().push((score, initials));
            if !board.node().powered() || dice.bool() {
                board.apply(Action::Power(false));
                shown.check(&mut board);
                board.apply(Action::Power(true));
                board.await_launcher();
            }
        }
        board.apply(Action::Power(false));
        shown.check(&mut board);
        flash = board.flash();
    }
    assert_eq!(shown.0.len(), GAMES);
}

/// Returns the initials that the score may be left with.
fn suffer(board: &mut Board, event: Event, game: usize) -> &'static [&'static str] {
    board.wait(900);
    board.tap("a1");
    match event {
        Event::Signing => {
            (0..2).for_each(|_| board.tap("a1"));
            assert!(says(board.node().picture().unwrap(), "AAA"));
            return &["AAA"];
        }
        Event::PowerCutWhileSigning => {
            board.apply(Action::CutPower { operation: 9, seed: game as u32 });
            (0..2).for_each(|_| board.tap("a1"));
            assert!(!board.node().powered());
            return &["---", "AAA"];
        }
        Event::Crash => board.type_line(&format!("fault {}", name(game)), 300),
        Event::Hang => {
            board.type_line(&format!("fault {}", name(game)), 1500);
            board.type_line(&format!("boot {}", name(game)), 300);
            board.tap("b1");
            board.wait(3500);
            assert!(board.console().contains(&format!("{} faulted: hung", name(game))));
        }
        Event::Install => {
            let tab = tab(binaries(game).into_iter().map(|it| it.bytes));
            assert_eq!(board.install(&tab), Some(Ok(())));
            board.await_launcher();
        }
        Event::BlueButton => {
            board.apply(Action::set("user", 1));
            board.wait(3300);
            board.apply(Action::set("user", 0));
            assert!(board.is_running("service"));
            board.type_line("\x1Dterminate service", 300);
        }
        Event::PowerCut => board.apply(Action::Power(false)),
    }
    &["---"]
}

#[test]
fn after_a_storm_of_crashes_the_breaker_loses_under_five_minutes_of_counts() {
    let (mut flash, mut emulator) = (IMAGE.flash.clone(), emulator());
    flash_games(&mut flash, &[0, 1]);
    let mut board = Board::arcade(&mut emulator, &flash);
    board.crash_storm("game-0", 150);
    (0..3).for_each(|_| _ = board.play("game-1"));
    board.type_line("terminate game-1\rterminate launcher", 100);
    let before = audit(&mut board.bench, "main");
    assert!(counts_of(&before, "")[board::WRITE_DEBT] > 8192, "the storm was too short");
    board.advance(Duration::from_secs(290) - board.bench.now());
    for is_on in [false, true] {
        board.apply(Action::Power(is_on));
    }
    board.await_launcher();

    let after = audit(&mut board.bench, "main");
    let crashes = [&before, &after].map(|it| counts_of(it, "game-0")[game::CRASHES]);
    assert!(crashes[0] > 100 && crashes[0] == crashes[1], "{crashes:?}");
    assert_eq!((counts_of(&after, "game-1")[game::PLAYS], counts_of(&after, "a1")[0]), (3, 3));
}
