//! The button driver, which also polls every [`Switch`] on behalf of the other capsules.

use heapless::Deque;
use tockade_abi::driver::{EXISTS, button};
use tockade_abi::manifest::MAX_DEVICES;
use tockade_abi::{Driver, DriverSet, ErrorCode, Reply};
use tockade_exhibit::{Context, Control, Exhibit};
use tockade_hil::InputPin;
use tockade_kernel::{Capsule, Command, Grant, Instant, Micros, ProcessId, Triggers};

use crate::Switch;

/// The board's own button.
const USER: usize = 0;
const POLL_PERIOD: Micros = Micros::from_millis(4);
/// While a change waits to be confirmed, and while a process is timing presses.
const QUICK_POLL_PERIOD: Micros = Micros::from_millis(1);

pub struct Buttons<'a, P> {
    user: &'a Switch<P>,
    controls: &'a [&'a Switch<P>],
    next_poll: Instant,
    listeners: Grant<Listener>,
    /// The foreground process, if it has asked for presses with their times.
    timing_for: Option<ProcessId>,
    presses: Deque<Press, { button::MAX_QUEUED_PRESSES }>,
}

/// A bit for each button whose events a process wants.
#[derive(Default)]
struct Listener([u8; (1 + MAX_DEVICES).div_ceil(8)]);

impl Listener {
    fn wants(&self, button: usize) -> bool {
        self.0.get(button / 8).is_some_and(|bits| bits >> (button % 8) & 1 != 0)
    }

    fn set(&mut self, button: usize, is_wanted: bool) {
        if let Some(bits) = self.0.get_mut(button / 8) {
            *bits = *bits & !(1 << (button % 8)) | u8::from(is_wanted) << (button % 8);
        }
    }
}

/// Packed, since the kernel's RAM is short.
#[repr(C, packed)]
struct Press {
    button: u8,
    at_ms: u32,
}

impl<'a, P: InputPin> Buttons<'a, P> {
    /// `user` is button 0, which any process may use, and which wakes a sleeping exhibit.
    /// `controls` belong to the foreground.
    pub fn new(user: &'a Switch<P>, controls: &'a [&'a Switch<P>]) -> Self {
        let (next_poll, listeners, timing_for, presses) = Default::default();
        Self { user, controls, next_poll, listeners, timing_for, presses }
    }

    fn switch(&self, index: usize) -> Option<&'a Switch<P>> {
        index.checked_sub(1).map_or(Some(self.user), |control| self.controls.get(control).copied())
    }

    fn poll(&mut self, now: Instant, context: &mut Context) {
        self.timing_for.take_if(|process| context.shared.foreground() != Some(*process));
        self.next_poll = now + self.timing_for.map_or(POLL_PERIOD, |_| QUICK_POLL_PERIOD);
        for index in 0.. {
            let Some(switch) = self.switch(index) else { break };
            let (was_down, was_stuck) = (switch.contact().is_down, switch.is_stuck());
            let worked_at = switch.poll(Control::Button(index as u8), now, context);
            let was_worked = worked_at.is_some();
            let (is_down, is_stuck) = (switch.contact().is_down, switch.is_stuck());
            if was_worked && let Some(presses) = context.shared.wear.presses.get_mut(index) {
                *presses = presses.wrapping_add(is_down.into());
            }
            if let Some(at) = worked_at.filter(|_| is_down && index != USER) {
                let press = Press { button: index as u8, at_ms: at.wrapping_millis() };
                self.presses.push_back(press).ok();
            }
            if was_worked && is_down && index == USER && context.shared.is_asleep() {
                context.shared.wake();
            }
            // An app sees a release when a held button is masked as stuck.
            if was_worked || (was_down && !is_down) {
                self.announce(index, is_down, context);
            }
            if is_stuck != was_stuck {
                context.shared.set_stuck(index, is_stuck);
            }
            if switch.awaits_confirmation() {
                self.next_poll = now + QUICK_POLL_PERIOD;
            }
        }
    }

    fn next_press(&mut self, caller: ProcessId, context: &Context) -> Result<Reply, ErrorCode> {
        context.shared.require_foreground(caller)?;
        // Those from before its first call were meant for some other app.
        if self.timing_for.replace(caller) != Some(caller) {
            self.presses.clear();
        }
        let press = self.presses.pop_front();
        Ok(press.map_or(Reply::Two(0, 0), |press| Reply::Two(press.button.into(), press.at_ms)))
    }

    fn announce(&mut self, index: usize, is_down: bool, context: &mut Context) {
        self.listeners.each(context, |process, listener, context| {
            if listener.wants(index) && may_use(process, index, context).is_ok() {
                let arguments = [index as u32, is_down.into(), 0];
                context.upcall(process, Driver::Button, button::UPCALL_CHANGED, arguments);
            }
        });
    }
}

impl<P: InputPin> Capsule<Exhibit> for Buttons<'_, P> {
    fn drivers(&self) -> DriverSet {
        Driver::Button.into()
    }

    fn command(&mut self, command: Command, context: &mut Context) -> Result<Reply, ErrorCode> {
        let Command { caller, number, arguments: [index, _], .. } = command;
        if number == EXISTS {
            return Ok(Reply::One(1 + self.controls.len() as u32));
        }
        let index = index as usize;
        let switch = self.switch(index).ok_or(ErrorCode::Invalid);
        let usable = switch.and_then(|switch| may_use(caller, index, context).and(Ok(switch)));
        let listen = match number {
            button::READ => return Ok(Reply::One(usable?.contact().is_down.into())),
            button::COUNT_PRESSES => return Ok(Reply::One(usable?.contact().presses)),
            button::NEXT_PRESS => return self.next_press(caller, context),
            button::ENABLE_EVENTS => usable.and(Ok(true))?,
            button::DISABLE_EVENTS => switch.and(Ok(false))?,
            _ => return Err(ErrorCode::NoSupport),
        };
        self.listeners.enter(caller).set(index, listen);
        Ok(Reply::Done)
    }

    fn triggers(&self) -> Triggers {
        Triggers::NONE
    }

    fn service(&mut self, context: &mut Context) {
        let now = context.now();
        if now >= self.next_poll {
            self.poll(now, context);
        }
        context.wake_at(self.next_poll);
    }
}

fn may_use(process: ProcessId, button: usize, context: &Context) -> Result<(), ErrorCode> {
    if button == USER { Ok(()) } else { context.shared.require_foreground(process) }
}
