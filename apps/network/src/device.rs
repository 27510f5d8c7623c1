//! The board's Ethernet port, as a device for smoltcp.
//!
//! Frames are kept on the stack, and only while smoltcp works on them. So they share their RAM with
//! the tasks' calls.

use smoltcp::phy::{self, DeviceCapabilities, Medium, RxToken, TxToken};
use smoltcp::time::Instant;

use crate::{MAX_INCOMING_BYTES, Machine};

/// Of Ethernet, IPv4 and TCP.
const HEADER_BYTES: usize = 14 + 20 + 20;
/// Less than Ethernet allows, to save RAM. A command or a reply of the loader still fits one frame.
const MAX_OUTGOING_FRAME_BYTES: usize = HEADER_BYTES + MAX_INCOMING_BYTES;

pub struct Device<'a> {
    pub machine: &'a dyn Machine,
    pub arrival: Option<&'a [u8]>,
}

pub struct Incoming<'a>(&'a [u8]);
pub struct Outgoing<'a>(&'a dyn Machine);

impl<'a> phy::Device for Device<'a> {
    type RxToken<'b>
        = Incoming<'a>
    where
        Self: 'b;
    type TxToken<'b>
        = Outgoing<'a>
    where
        Self: 'b;

    fn receive(&mut self, _: Instant) -> Option<(Incoming<'a>, Outgoing<'a>)> {
        Some((Incoming(self.arrival.take()?), Outgoing(self.machine)))
    }

    fn transmit(&mut self, _: Instant) -> Option<Outgoing<'a>> {
        Some(Outgoing(self.machine))
    }

    fn capabilities(&self) -> DeviceCapabilities {
        let mut capabilities = DeviceCapabilities::default();
        capabilities.medium = Medium::Ethernet;
        capabilities.max_transmission_unit = MAX_OUTGOING_FRAME_BYTES;
        capabilities
    }
}

impl RxToken for Incoming<'_> {
    fn consume<R, F: FnOnce(&[u8]) -> R>(self, read: F) -> R {
        read(self.0)
    }
}

impl TxToken for Outgoing<'_> {
    #[inline(never)]
    fn consume<R, F: FnOnce(&mut [u8]) -> R>(self, len: usize, write: F) -> R {
        let frame = &mut [0; MAX_OUTGOING_FRAME_BYTES][..len];
        let outcome = write(frame);
        self.0.send(frame);
        outcome
    }
}
