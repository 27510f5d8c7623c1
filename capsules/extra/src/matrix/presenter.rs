//! Gets finished frames onto the panel, each whole, without ever touching the buffer in play.

use tockade_abi::settings::Panel;
use tockade_exhibit::Context;
use tockade_hil::Scanner;
use tockade_kernel::{Instant, Micros};

use super::levels::{Levels, Look};
use super::waveform::Waveform;
use crate::display::canvas::Canvas;
use crate::health::{Health, Symptom, Trouble};

/// A scan that stops leaves one row lit, so it is not left for long.
const CHECK_PERIOD: Micros = Micros::from_millis(20);
const MOST_RESTARTS: u8 = 5;
/// The scan works again once it has run for this long, so a run of faults is reported as one.
const STEADY_TIME: Micros = Micros::from_millis(1000);

const DMA_ERROR: Trouble = Trouble("a DMA error stopped the scan; check the board's supply");
const STALLED: Trouble = Trouble("the scan had stopped; starting it again");

#[derive(Clone, Copy)]
enum State {
    /// Nothing has been scanned yet.
    Dark,
    /// The last frame is waiting for a pass to end.
    Swapping,
    /// The last frame is lit. It gets two refreshes at least, which bounds the time that an app can
    /// have the kernel spend on encoding, and lets an observer of the wires tell it from a tear.
    Lit { hold_until: Instant },
}

pub struct Presenter<S> {
    /// Since the scan was last seen playing.
    restarts: u8,
    scanner: S,
    waveform: Waveform,
    state: State,
    next_check: Instant,
    health: Health,
    playing: Symptom,
    levels: Levels,
}

impl<S: Scanner> Presenter<S> {
    pub fn new(scanner: S, settings: Panel) -> Self {
        let (waveform, levels) = (Waveform::new(settings), Levels::new(settings.colour_order));
        Self {
            scanner,
            waveform,
            levels,
            state: State::Dark,
            next_check: Instant(0) + CHECK_PERIOD,
            restarts: 0,
            health: Health::new("panel"),
            playing: Symptom::default(),
        }
    }

    /// Keeps up with the scanner, and says whether the last frame has reached the panel.
    pub fn poll(&mut self, now: Instant, context: &mut Context) -> bool {
        if matches!(self.state, State::Dark) {
            self.prepare_back_buffer();
            self.scanner.swap();
            self.prepare_back_buffer();
            self.state = State::Swapping;
        } else if now >= self.next_check {
            self.check(now, context);
            self.next_check = now + CHECK_PERIOD;
        }
        context.wake_at(self.next_check);
        if matches!(self.state, State::Swapping) && self.scanner.back_buffer().is_some() {
            self.state = State::Lit { hold_until: context.now() + self.scanner.pass_time() };
        }
        !matches!(self.state, State::Swapping)
    }

    /// Takes the frame if it can. If not, the capsule is serviced when it is worth trying again.
    pub fn present(&mut self, canvas: &Canvas, look: Look, context: &mut Context) -> bool {
        let State::Lit { hold_until } = self.state else { return false };
        if context.now() < hold_until {
            context.wake_at(hold_until);
            return false;
        }
        let Some(buffer) = self.scanner.back_buffer() else { return false };
        self.levels.set_look(look);
        self.waveform.encode(canvas, &self.levels, buffer);
        self.scanner.swap();
        self.state = State::Swapping;
        true
    }

    /// If restarts do not help, the watchdog is left to reset the board.
    fn check(&mut self, now: Instant, context: &mut Context) {
        let (is_playing, errors) = (self.scanner.is_playing(), self.scanner.take_errors());
        if self.restarts == 0 {
            context.shared.count("scan restarts", errors.max((!is_playing).into()));
        }
        if is_playing {
            self.restarts = 0;
        } else {
            self.restarts = self.restarts.saturating_add(1);
            self.scanner.restart();
        }
        context.shared.is_scan_dead = self.restarts > MOST_RESTARTS;

        let is_sound = is_playing && errors == 0;
        if self.playing.persists(is_sound, STEADY_TIME, now) {
            self.health.set(None, context);
        } else if !is_sound && self.health.is_well() {
            self.health.set(Some(if errors > 0 { DMA_ERROR } else { STALLED }), context);
        }
    }

    fn prepare_back_buffer(&mut self) {
        if let Some(buffer) = self.scanner.back_buffer() {
            self.waveform.prepare(buffer);
        }
    }
}
