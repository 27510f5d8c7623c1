//! A coin acceptor that gives pulses, and the credits that they buy.

mod line;

use core::mem;

use tockade_abi::driver::key_value::SLOW_REQUEST_MS;
use tockade_abi::driver::{EXISTS, coin};
use tockade_abi::{Driver, DriverSet, ErrorCode, Reply, settings};
use tockade_exhibit::{Context, Control, Exhibit};
use tockade_hil::InputPin;
use tockade_kernel::{Capsule, Command, Instant, Micros, ProcessId, Triggers};

use self::line::Line;
use crate::health::{Health, Trouble};

const STUCK: Trouble = Trouble("its line is stuck, so coins give no credit");

/// The money itself is in the exhibit's [purse](tockade_exhibit::Purse).
pub struct CoinAcceptor<P> {
    pin: P,
    settings: settings::Coin,
    line: Line,
    next_poll: Instant,
    play: Option<Play>,
    /// When the game will have waited too long for the end of its play to reach flash.
    rest_at: Instant,
    /// The exhibit's count of faults, as of the last service.
    faults: u32,
    health: Health,
}

/// A play that is not over. Its price stays in the purse until then, but cannot be spent again.
struct Play {
    game: ProcessId,
    pulses: u32,
    /// An install has paused the game. It goes on if the install comes to nothing.
    is_paused: bool,
}

impl<P: InputPin> CoinAcceptor<P> {
    pub fn new(pin: P, settings: settings::Coin) -> Self {
        let (line, next_poll, play, rest_at, faults) = Default::default();
        let health = Health::new("coin");
        Self { pin, settings, line, next_poll, play, rest_at, faults, health }
    }

    fn pulses_per_credit(&self) -> u32 {
        self.settings.pulses_per_credit.max(1).into()
    }

    fn unspent_pulses(&self, exhibit: &Exhibit) -> u32 {
        exhibit.purse.owed.saturating_sub(self.play.as_ref().map_or(0, |play| play.pulses))
    }

    fn poll(&mut self, now: Instant, context: &mut Context) {
        let is_active = self.pin.is_high() == self.settings.active_high;
        let (is_pulse, next_poll) = self.line.follow(is_active, now);
        self.next_poll = next_poll;
        let Exhibit { inputs, purse, wear, .. } = &mut context.shared;
        purse.is_coin_arriving = self.line.may_be_in_a_coin(now);
        if is_pulse {
            inputs.note(Control::Other, now);
            purse.owed = purse.owed.saturating_add(1);
            if purse.owed.is_multiple_of(self.pulses_per_credit()) {
                wear.credits = wear.credits.wrapping_add(1);
            }
        }
        self.health.set(self.line.is_stuck().then_some(STUCK), context);
    }

    fn end_play(&mut self, exhibit: &mut Exhibit) -> Option<Play> {
        exhibit.purse.is_play_under_way = false;
        self.play.take()
    }

    fn charge_for_play(&mut self, exhibit: &mut Exhibit) {
        if let Some(play) = self.end_play(exhibit) {
            exhibit.take_from_purse(play.pulses);
        }
    }

    /// Ends the play of a game that has gone. It is free if that was no choice of the visitor's.
    fn follow_foreground(&mut self, exhibit: &mut Exhibit) {
        let has_crashed = mem::replace(&mut self.faults, exhibit.faults()) != exhibit.faults();
        let Some(play) = &mut self.play else { return };
        let was_paused = mem::replace(&mut play.is_paused, exhibit.is_loading());
        if play.is_paused || exhibit.foreground() == Some(play.game) {
            return;
        }
        if has_crashed || was_paused || exhibit.is_in_service() || exhibit.is_asleep() {
            self.end_play(exhibit);
        } else {
            self.charge_for_play(exhibit);
        }
    }

    /// Is BUSY for as long as a power cut would still give the play's price back.
    fn finish(
        &mut self,
        game: ProcessId,
        now: Instant,
        exhibit: &mut Exhibit,
    ) -> Result<(), ErrorCode> {
        exhibit.require_foreground(game)?;
        if self.play.is_some() {
            self.rest_at = now + Micros::from_millis(SLOW_REQUEST_MS);
        }
        self.charge_for_play(exhibit);
        if !exhibit.purse.is_overstated() {
            return Ok(());
        }
        // A game that waits for an erase has not hung, but neither can it stop its motors.
        exhibit.excuse_silence(game);
        if now >= self.rest_at {
            self.rest_at = Instant::NEVER;
            exhibit.rest_actuators();
        }
        Err(ErrorCode::Busy)
    }
}

impl<P: InputPin> Capsule<Exhibit> for CoinAcceptor<P> {
    fn drivers(&self) -> DriverSet {
        Driver::Coin.into()
    }

    fn triggers(&self) -> Triggers {
        Triggers::CHANGE
    }

    fn command(&mut self, command: Command, context: &mut Context) -> Result<Reply, ErrorCode> {
        let Command { caller: game, number, arguments: [credits, _], .. } = command;
        let (now, exhibit) = (context.now(), &mut context.shared);
        let (unspent, price) = (self.unspent_pulses(exhibit), self.pulses_per_credit());
        match number {
            EXISTS => {}
            coin::CREDITS => return Ok(Reply::Three(unspent / price, unspent % price, price)),
            coin::IS_STUCK => return Ok(Reply::One(self.line.is_stuck().into())),
            coin::SPEND if exhibit.is_demo(game) => return Err(ErrorCode::Reserve),
            coin::SPEND => {
                exhibit.require_foreground(game)?;
                if credits > unspent / price {
                    return Err(ErrorCode::Size);
                }
                self.charge_for_play(exhibit);
                self.play = Some(Play { game, pulses: credits * price, is_paused: false });
                exhibit.purse.is_play_under_way = true;
            }
            coin::FINISH => self.finish(game, now, exhibit)?,
            // The service app runs alone.
            coin::CLEAR if exhibit.is_in_service() => exhibit.take_from_purse(unspent),
            coin::CLEAR => return Err(ErrorCode::Reserve),
            _ => return Err(ErrorCode::NoSupport),
        }
        Ok(Reply::Done)
    }

    fn service(&mut self, context: &mut Context) {
        self.follow_foreground(&mut context.shared);
        let now = context.now();
        if now >= self.next_poll {
            self.poll(now, context);
        }
        context.wake_at(self.next_poll);
    }
}
