//! The Ethernet driver: one process's frames, to and from the network. It looks inside none.
//!
//! The controller never interrupts. The capsule looks for frames once a period, and moves only a few
//! in each, so no traffic can take more of the CPU than that. The hardware drops the rest.

mod link;
mod phy;

use tockade_abi::driver::{EXISTS, ethernet};
use tockade_abi::{Driver, DriverSet, ErrorCode, Reply};
use tockade_exhibit::{Context, Exhibit};
use tockade_hil::{EthernetMac, MacAddress};
use tockade_kernel::{Capsule, Command, Instant, Micros, ProcessId, Triggers};

use self::link::Link;

const PERIOD: Micros = Micros::from_millis(ethernet::PERIOD_MS);

/// An address for a chip with this unique id. It is locally administered, so it is no maker's.
pub fn mac_address(unique_id: [u8; 12]) -> MacAddress {
    // FNV-1a, since the ids of chips from one wafer differ in only a few bits.
    let hash = unique_id.iter().fold(0xCBF2_9CE4_8422_2325_u64, |hash, &byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01B3)
    });
    let [a, b, c, d, e, ..] = (hash ^ hash >> 24).to_le_bytes();
    [0x02, a, b, c, d, e]
}

pub struct Ethernet<M> {
    link: Link<M>,
    owner: Option<ProcessId>,
    /// The owner has been told of a frame, and has not been refused one since.
    is_told: bool,
    period_ends: Instant,
    receives_left: u8,
    sends_left: u8,
}

impl<M: EthernetMac> Ethernet<M> {
    pub fn new(mac: M, address: MacAddress) -> Self {
        Self {
            link: Link::new(mac, address),
            owner: None,
            is_told: false,
            period_ends: Instant(0),
            receives_left: 0,
            sends_left: 0,
        }
    }

    fn claim(&mut self, caller: ProcessId, context: &mut Context) -> Result<(), ErrorCode> {
        if self.owner.is_none() {
            (self.owner, self.is_told) = (Some(caller), false);
            // What was meant for one process never reaches the next.
            if let Some(mac) = self.link.mac() {
                mac.discard_received();
                mac.take_losses();
            }
            context.wake_at(context.now());
        }
        if self.owner == Some(caller) { Ok(()) } else { Err(ErrorCode::Reserve) }
    }

    fn send(&mut self, frame: &[u8]) -> Result<(), ErrorCode> {
        if self.link.mac().ok_or(ErrorCode::Off)?.is_sending() || self.sends_left == 0 {
            return Err(ErrorCode::Busy);
        }
        self.sends_left -= 1;
        self.link.send(frame);
        Ok(())
    }

    /// Returns the frame's length, or 0 if there is none to be had now.
    fn receive(&mut self, buffer: &mut [u8]) -> usize {
        let mac = self.link.mac().filter(|_| self.receives_left > 0);
        let len = mac.and_then(|mac| mac.receive(buffer));
        self.receives_left -= u8::from(len.is_some());
        self.is_told &= len.is_some();
        len.unwrap_or(0)
    }
}

impl<M: EthernetMac> Capsule<Exhibit> for Ethernet<M> {
    fn drivers(&self) -> DriverSet {
        Driver::Ethernet.into()
    }

    fn triggers(&self) -> Triggers {
        Triggers::CHANGE
    }

    fn command(&mut self, command: Command, context: &mut Context) -> Result<Reply, ErrorCode> {
        let Command { caller, number, arguments: [len, _], .. } = command;
        match number {
            EXISTS => Ok(Reply::Done),
            ethernet::ADDRESS => {
                let [first @ .., e, f] = self.link.address();
                Ok(Reply::Two(u32::from_le_bytes(first), u16::from_le_bytes([e, f]).into()))
            }
            ethernet::SPEED => Ok(Reply::One(self.link.megabits())),
            ethernet::SEND => {
                self.claim(caller, context)?;
                let buffer = context.read_write(caller, Driver::Ethernet, ethernet::ALLOW_FRAME);
                let is_legal = |frame: &&[u8]| {
                    (ethernet::HEADER_BYTES..=ethernet::MAX_FRAME_BYTES).contains(&frame.len())
                };
                let frame = buffer.get(..len as usize).filter(is_legal).ok_or(ErrorCode::Size)?;
                self.send(frame).map(|()| Reply::Done)
            }
            ethernet::RECEIVE => {
                self.claim(caller, context)?;
                let buffer = context.read_write(caller, Driver::Ethernet, ethernet::ALLOW_FRAME);
                let buffer = buffer.get_mut(..ethernet::MAX_FRAME_BYTES).ok_or(ErrorCode::Size)?;
                Ok(Reply::One(self.receive(buffer) as u32))
            }
            _ => Err(ErrorCode::NoSupport),
        }
    }

    fn service(&mut self, context: &mut Context) {
        self.owner.take_if(|owner| !context.is_alive(*owner));
        let megabits = self.link.megabits();
        self.link.service(context);
        let Some(owner) = self.owner else { return };
        let mut has_news = self.link.megabits() != megabits;

        if let Some(mac) = self.link.mac() {
            let now = context.now();
            if now >= self.period_ends {
                self.period_ends = now + PERIOD;
                self.receives_left = ethernet::FRAMES_PER_PERIOD;
                self.sends_left = ethernet::FRAMES_PER_PERIOD;
                context.shared.count("ethernet frames dropped", mac.take_losses());
                if !self.is_told && mac.has_received() {
                    (self.is_told, has_news) = (true, true);
                }
            }
            context.wake_at(self.period_ends);
        }
        if has_news {
            context.upcall(owner, Driver::Ethernet, ethernet::UPCALL_NEWS, [0; 3]);
        }
    }
}
