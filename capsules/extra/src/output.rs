//! Lamps, horns and relays, behind Tock's GPIO driver. They go off when their process ends, or
//! at the time limit that saves a solenoid's coil.

use tockade_abi::driver::{EXISTS, gpio};
use tockade_abi::{Driver, DriverSet, ErrorCode, Reply, settings};
use tockade_exhibit::{Context, Exhibit};
use tockade_hil::OutputPin;
use tockade_kernel::{Capsule, Command, Instant, Micros, Triggers};

use crate::owner_watch::OwnerWatch;

const TICK: Micros = Micros::from_millis(settings::Output::TICK_MS);

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Off,
    On,
    OnFor {
        ticks: u8,
    },
    /// It stays off until its app has turned it off too, since a game may set it in every step.
    TimedOut,
}

pub struct Output<P> {
    pin: P,
    settings: settings::Output,
    state: State,
}

impl<P: OutputPin> Output<P> {
    /// `pin` is already at the level for off.
    pub fn new(pin: P, settings: settings::Output) -> Self {
        Self { pin, settings, state: State::Off }
    }

    fn is_on(&self) -> bool {
        matches!(self.state, State::On | State::OnFor { .. })
    }

    fn switch(&mut self, on: bool) {
        self.enter(match (self.state, self.settings.max_on_ticks) {
            _ if !on => State::Off,
            (State::Off, 0) => State::On,
            (State::Off, ticks) => State::OnFor { ticks },
            (same, _) => same,
        });
    }

    fn tick(&mut self) {
        if let State::OnFor { ticks } = self.state {
            self.enter(if ticks > 1 { State::OnFor { ticks: ticks - 1 } } else { State::TimedOut });
        }
    }

    fn enter(&mut self, state: State) {
        self.state = state;
        self.pin.set_high(self.is_on() == self.settings.active_high);
    }
}

pub struct Outputs<P, const N: usize> {
    outputs: [Output<P>; N],
    owner_watch: OwnerWatch,
    /// `None` while no output is being timed.
    next_tick: Option<Instant>,
}

impl<P, const N: usize> Outputs<P, N> {
    pub fn new(outputs: [Output<P>; N]) -> Self {
        Self { outputs, owner_watch: OwnerWatch::default(), next_tick: None }
    }

    fn schedule_tick(&mut self, context: &mut Context) {
        let is_timing = self.outputs.iter().any(|it| matches!(it.state, State::OnFor { .. }));
        self.next_tick = is_timing.then(|| self.next_tick.unwrap_or(context.now() + TICK));
        context.wake_at(self.next_tick.unwrap_or(Instant::NEVER));
    }
}

impl<P: OutputPin, const N: usize> Capsule<Exhibit> for Outputs<P, N> {
    fn drivers(&self) -> DriverSet {
        Driver::Gpio.into()
    }

    fn triggers(&self) -> Triggers {
        Triggers::CHANGE
    }

    fn command(&mut self, command: Command, context: &mut Context) -> Result<Reply, ErrorCode> {
        let output = self.outputs.get_mut(command.arguments[0] as usize).ok_or(ErrorCode::Invalid);
        let is_on = output.as_ref().map(|output| output.is_on()).map_err(|error| *error);
        let on = match command.number {
            EXISTS => return Ok(Reply::Done),
            gpio::COUNT => return Ok(Reply::One(N as u32)),
            gpio::READ => return Ok(Reply::One(is_on?.into())),
            gpio::MAKE_OUTPUT => is_on?,
            gpio::TOGGLE => !is_on?,
            gpio::SET => true,
            gpio::CLEAR | gpio::DISABLE => false,
            _ => return Err(ErrorCode::NoSupport),
        };
        context.shared.require_foreground(command.caller).and(output)?.switch(on);
        self.schedule_tick(context);
        Ok(Reply::Done)
    }

    fn service(&mut self, context: &mut Context) {
        if self.owner_watch.has_lost_owner(context) {
            self.outputs.iter_mut().for_each(|output| output.switch(false));
        }
        if let Some(due) = self.next_tick.as_mut().filter(|due| context.now() >= **due) {
            *due = *due + TICK;
            self.outputs.iter_mut().for_each(Output::tick);
        }
        self.schedule_tick(context);
    }
}
