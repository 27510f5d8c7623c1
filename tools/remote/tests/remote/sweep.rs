//! Replaces a game over and over, with a different fault each time. The board must be left with the
//! old game or the new, byte for byte, and `Remote` must never be wrong about which.

use std::time::Duration;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use tockade_gallery_wire::command::Verdict;
use tockade_gallery_wire::tunnel::Piece;
use tockade_remote::Error;

use crate::board::{Board, Chip, game, install, offset_of};
use crate::network::{Message, Network};

/// Shorter than the loader's timeout, and longer.
pub const BRIEF: Duration = Duration::from_secs(5);
pub const LONG: Duration = Duration::from_secs(35);

/// How often each verdict was given.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Verdicts {
    pub done: usize,
    pub unchanged: usize,
    pub doubts_left_old: usize,
    pub doubts_left_new: usize,
}

pub struct Sweep {
    pub network: Network,
    pub verdicts: Verdicts,
    version: u8,
}

impl Sweep {
    pub fn new() -> Self {
        Self { network: Network::new(Chip::arcade()), verdicts: Verdicts::default(), version: 0 }
    }

    /// Returns how many messages and flash operations it took.
    pub fn replace(&mut self, prepare: impl FnOnce(&mut Network)) -> (usize, u64) {
        let network = &mut self.network;
        self.version ^= u8::from(network.board.app_flash()[offset_of(4) + 1536] == self.version);
        let (old, maze) = (network.board.app_flash(), game("maze", 4, self.version));
        let mut new = old.clone();
        new[offset_of(4)..][..maze.len()].copy_from_slice(&maze);

        let operations = network.board.flash.operations();
        prepare(network);
        let verdict = network.change(install(&maze));
        let cost = (network.messages, network.board.flash.operations().saturating_sub(operations));
        network.settle();

        let (now, verdicts) = (network.board.app_flash(), &mut self.verdicts);
        match verdict {
            Ok(()) if now == new => verdicts.done += 1,
            Err(Error::InDoubt) if now == new => verdicts.doubts_left_new += 1,
            Err(Error::InDoubt) if now == old => verdicts.doubts_left_old += 1,
            Err(_) if now == old => verdicts.unchanged += 1,
            _ => panic!("{verdict:?}, with old {} and new {}", now == old, now == new),
        }
        assert!(!network.board.is_loading());
        assert_eq!(network.board.installed(), ["snake", "maze"]);
        cost
    }
}

pub fn pull_the_cable_at_every_message(outage: Duration) -> Verdicts {
    let (messages, _) = Sweep::new().replace(|_| {});
    let mut sweep = Sweep::new();
    for message in 0..messages {
        sweep.replace(|network| (network.pull_at, network.outage) = (Some(message), outage));
    }
    sweep.verdicts
}

/// The cuts are spread evenly, and the last is at the last operation.
pub fn cut_the_power(cuts: u64, outage: Duration) -> Verdicts {
    let (_, operations) = Sweep::new().replace(|_| {});
    let mut sweep = Sweep::new();
    for cut in 1..=cuts {
        sweep.replace(|network| {
            let flash = &network.board.flash;
            flash.cut_at(flash.operations() + cut * operations / cuts - 1, cut as u8);
            network.outage = outage;
        });
    }
    sweep.verdicts
}

/// Loses, doubles and delays one message in twenty each.
pub fn unreliable(seed: u8) -> impl FnMut(Message, &Board) -> Vec<Message> {
    let (mut rng, mut late) = (rng(seed), Vec::new());
    move |message, _| match rng.next_u32() % 20 {
        0 => vec![],
        1 => vec![message.clone(), message],
        2 => {
            late.push(message);
            vec![]
        }
        3..8 => [message].into_iter().chain(late.pop()).collect(),
        _ => vec![message],
    }
}

/// Gets in ahead of one message in `odds`, with a false outcome or a false piece of a reply.
pub fn forger(seed: u8, odds: u32) -> impl FnMut(Message, &Board) -> Vec<Message> {
    let mut rng = rng(seed);
    move |message, _| {
        let mut below = |limit: usize| rng.next_u32() as usize % limit;
        let forgery = match message.piece() {
            _ if below(odds as usize) != 0 => None,
            None => message.forged_outcome(Verdict::ALL[below(Verdict::ALL.len())], seed),
            Some(piece) => {
                let mut bytes = piece.bytes.to_vec();
                let (place, mut is_last) = (below(bytes.len().max(1)), piece.is_last);
                match below(4) {
                    0 => bytes.truncate(place),
                    1 => is_last ^= true,
                    _ => {
                        bytes.iter_mut().skip(place).take(1).for_each(|byte| *byte ^= 1 << below(8))
                    }
                }
                Some(Message::of(Piece { bytes: &bytes, is_last, ..piece }))
            }
        };
        forgery.into_iter().chain([message]).collect()
    }
}

fn rng(seed: u8) -> TestRng {
    TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32])
}

pub fn install_through<M>(seeds: u8, meddler: impl Fn(u8) -> M) -> Verdicts
where
    M: FnMut(Message, &Board) -> Vec<Message> + 'static,
{
    let mut sweep = Sweep::new();
    for seed in 0..seeds {
        sweep.replace(|network| network.meddle(meddler(seed)));
    }
    sweep.verdicts
}

/// Returns how many backups were given, each of which must be true.
pub fn back_up_through<M>(seeds: u8, meddler: impl Fn(u8) -> M) -> usize
where
    M: FnMut(Message, &Board) -> Vec<Message> + 'static,
{
    let mut network = Network::new(Chip::arcade());
    let is_given = |&seed: &u8| {
        network.meddle(meddler(seed));
        let backup = network.back_up();
        let truth = network.board.contents();
        assert!(backup.as_ref().ok().is_none_or(|it| it.apps().eq(truth.apps())), "seed {seed}");
        network.settle();
        backup.is_ok()
    };
    (0..seeds).filter(is_given).count()
}
