//! A board for the app to run on, with a clock that moves only when it is told to.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::pin::Pin;
use std::rc::Rc;
use std::task::Waker;

use embassy_time::Duration;
use network::{Exhibit, Machine};
use tockade_abi::ErrorCode;
use tockade_abi::driver::ethernet::MAX_FRAME_BYTES;
use tockade_abi::driver::gallery::{Fault, LATEST, Outcome, Settings, Status};
use tockade_abi::driver::service::Entry;
use zerocopy::FromZeros;

pub const MAC_ADDRESS: [u8; 6] = [2, 0, 0, 0, 0, 1];

thread_local!(pub static NOW_MS: Cell<u64> = const { Cell::new(0) });

struct Clock;
embassy_time_driver::time_driver_impl!(static CLOCK: Clock = Clock);

impl embassy_time_driver::Driver for Clock {
    fn now(&self) -> u64 {
        NOW_MS.get()
    }

    fn schedule_wake(&self, _: u64, _: &Waker) {}
}

pub struct Board {
    pub has_link: Cell<bool>,
    pub incoming: RefCell<VecDeque<Vec<u8>>>,
    pub outgoing: RefCell<Vec<Vec<u8>>>,
    pub console: RefCell<Vec<String>>,
    /// What the last round asked for.
    pub rest_ms: Cell<u64>,
    pub kernel: RefCell<Kernel>,
}

/// What the `gallery` driver answers from.
pub struct Kernel {
    pub settings: Settings,
    pub status: Status,
    pub entries: BTreeMap<u32, Entry>,
    /// The entries from this place on are in flash that is being erased.
    pub erasing_from: u32,
    pub faults: Vec<Fault>,
    pub times_set: Vec<u32>,
    pub commands: Vec<Vec<u8>>,
    pub latest: Result<Outcome, ErrorCode>,
    pub latest_authentic: Result<Outcome, ErrorCode>,
    pub loader_replies: VecDeque<Vec<u8>>,
}

pub type App = Pin<Box<dyn Future<Output = ()>>>;

impl Board {
    pub fn new(settings: Settings) -> Rc<Self> {
        let kernel = Kernel {
            settings,
            status: Status::new_zeroed(),
            entries: BTreeMap::new(),
            erasing_from: u32::MAX,
            faults: Vec::new(),
            times_set: Vec::new(),
            commands: Vec::new(),
            latest: Err(ErrorCode::Invalid),
            latest_authentic: Err(ErrorCode::Invalid),
            loader_replies: VecDeque::new(),
        };
        let (incoming, outgoing, console, rest_ms) = Default::default();
        let (has_link, kernel) = (Cell::new(true), RefCell::new(kernel));
        Rc::new(Self { has_link, incoming, outgoing, console, rest_ms, kernel })
    }

    pub fn start_app(self: &Rc<Self>, seed: u64) -> App {
        let board = self.clone();
        Box::pin(async move {
            let Err(error) = network::run(&*board, &*board, seed).await;
            panic!("the app ended with {error:?}");
        })
    }
}

impl Machine for Board {
    fn mac_address(&self) -> [u8; 6] {
        MAC_ADDRESS
    }

    fn has_link(&self) -> bool {
        self.has_link.get()
    }

    fn receive<'a>(&self, buffer: &'a mut [u8; MAX_FRAME_BYTES]) -> Option<&'a [u8]> {
        let frame = self.incoming.borrow_mut().pop_front()?;
        let room = buffer.get_mut(..frame.len())?;
        room.copy_from_slice(&frame);
        Some(room)
    }

    fn send(&self, frame: &mut [u8]) {
        self.outgoing.borrow_mut().push(frame.to_vec());
    }

    fn say(&self, line: fmt::Arguments) {
        self.console.borrow_mut().push(line.to_string());
    }

    fn rest(&self, at_most: Duration) {
        self.rest_ms.set(at_most.as_millis());
    }
}

impl Exhibit for Board {
    fn settings(&self) -> Result<Settings, ErrorCode> {
        Ok(self.kernel.borrow().settings)
    }

    fn status(&self) -> Result<Status, ErrorCode> {
        Ok(self.kernel.borrow().status)
    }

    fn entry(&self, from_place: u32) -> Result<(u32, Entry), ErrorCode> {
        let kernel = self.kernel.borrow();
        let (&place, &entry) =
            kernel.entries.range(from_place..).next().ok_or(ErrorCode::Invalid)?;
        if place < kernel.erasing_from { Ok((place, entry)) } else { Err(ErrorCode::Busy) }
    }

    fn fault(&self, nth: u32) -> Result<Fault, ErrorCode> {
        self.kernel.borrow().faults.get(nth as usize).copied().ok_or(ErrorCode::Invalid)
    }

    fn set_time(&self, seconds: u32) -> Result<(), ErrorCode> {
        self.kernel.borrow_mut().times_set.push(seconds);
        Ok(())
    }

    fn submit(&self, command: &[u8]) -> Result<(), ErrorCode> {
        let mut kernel = self.kernel.borrow_mut();
        if kernel.latest == Err(ErrorCode::Busy) {
            return Err(ErrorCode::Busy);
        }
        kernel.commands.push(command.to_vec());
        kernel.latest = Err(ErrorCode::Busy);
        Ok(())
    }

    fn outcome(&self, which: u32) -> Result<Outcome, ErrorCode> {
        let kernel = self.kernel.borrow();
        if which == LATEST { kernel.latest } else { kernel.latest_authentic }
    }

    fn loader_reply(&self, buffer: &mut [u8]) -> Result<usize, ErrorCode> {
        let reply = self.kernel.borrow_mut().loader_replies.pop_front().unwrap_or_default();
        buffer[..reply.len()].copy_from_slice(&reply);
        Ok(reply.len())
    }
}
