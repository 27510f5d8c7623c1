//! A capsule with every kind of slot, which lets a test see what the kernel gives to capsules.

use tockade_abi::{Driver, DriverSet, ErrorCode, Reply};
use tockade_exhibit::{Context, Exhibit, Supervisor};
use tockade_harness::{App, Clock, Harness, PROCESS_CONTROL, Setup};
use tockade_kernel::{Capsule, Command, FaultKind, Grant, Instant, Micros};

pub const PROBE: Driver = Driver::Console;
pub const ABSENT: Driver = Driver::Rng;
/// The probe's driver has at least this many of each kind.
pub const SLOTS: u32 = 2;

/// Posts `(value, value + 1, value + 2)` to a slot.
pub const POST: u32 = 1;
/// Posts to slot 0 after so many microseconds.
pub const POST_LATER: u32 = 2;
/// Replies with so many of 11, 22 and 33.
pub const REPLY: u32 = 3;
/// Counts its calls in a grant.
pub const COUNT: u32 = 4;
pub const FAULT_CALLER: u32 = 5;

#[derive(Default)]
pub struct Probe(Grant<Client>);

#[derive(Default)]
struct Client {
    count: u32,
    due: Option<Instant>,
}

impl Capsule<Exhibit> for Probe {
    fn drivers(&self) -> DriverSet {
        PROBE.into()
    }

    fn command(&mut self, command: Command, context: &mut Context) -> Result<Reply, ErrorCode> {
        let Command { caller, number, arguments: [first, value], .. } = command;
        let client = self.0.enter(caller);
        match (number, first) {
            (POST, slot) => {
                context.upcall(caller, PROBE, slot, [0, 1, 2].map(|it| value.wrapping_add(it)));
            }
            (POST_LATER, delay) => {
                let due = *client.due.insert(context.now() + Micros(delay.into()));
                context.wake_at(due);
            }
            (0, _) | (REPLY, 0) => {}
            (REPLY, 1) => return Ok(Reply::One(11)),
            (REPLY, 2) => return Ok(Reply::Two(11, 22)),
            (REPLY, 3) => return Ok(Reply::Three(11, 22, 33)),
            (COUNT, _) => {
                client.count += 1;
                return Ok(Reply::One(client.count));
            }
            (FAULT_CALLER, _) => Supervisor::new(context, PROCESS_CONTROL)
                .fault(caller.index(), FaultKind::Forced.into())?,
            _ => return Err(ErrorCode::NoSupport),
        }
        Ok(Reply::Done)
    }

    fn service(&mut self, context: &mut Context) {
        self.0.each(context, |process, client, context| match client.due {
            Some(due) if context.now() < due => context.wake_at(due),
            Some(_) => {
                client.due = None;
                context.upcall(process, PROBE, 0, [0; 3]);
            }
            None => {}
        });
    }
}

pub fn setup() -> Setup {
    Setup::new(&Clock::default()).capsule(Probe::default())
}

pub fn boot<const N: usize>(names: [&str; N]) -> (Harness, [App; N]) {
    let harness = setup().apps(&names).boot();
    let apps = names.map(|name| harness.app(name));
    (harness, apps)
}

pub fn post(app: &App, slot: u32, value: u32) {
    assert_eq!(app.command(PROBE, POST, slot, value), Ok(Reply::Done));
}

pub fn post_later(app: &App, micros: u32) {
    assert_eq!(app.command(PROBE, POST_LATER, micros, 0), Ok(Reply::Done));
}
