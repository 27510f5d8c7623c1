//! The kernel's Ethernet driver, as a device for smoltcp.

use smoltcp::phy::{Device, DeviceCapabilities, Medium, RxToken, TxToken};
use smoltcp::time::Instant;
use tockade_platform::ethernet::{self, MAX_FRAME_BYTES};
use tockade_platform::{ErrorCode, alarm};

pub struct Port {
    incoming: [u8; MAX_FRAME_BYTES],
    outgoing: [u8; MAX_FRAME_BYTES],
}

impl Port {
    pub const IDLE: Self = Self { incoming: [0; _], outgoing: [0; _] };
}

pub struct Incoming<'a>(&'a [u8]);
pub struct Outgoing<'a>(&'a mut [u8]);

impl Device for Port {
    type RxToken<'a> = Incoming<'a>;
    type TxToken<'a> = Outgoing<'a>;

    fn receive(&mut self, _: Instant) -> Option<(Incoming<'_>, Outgoing<'_>)> {
        let frame = ethernet::receive(&mut self.incoming).ok()??;
        Some((Incoming(frame), Outgoing(&mut self.outgoing)))
    }

    fn transmit(&mut self, _: Instant) -> Option<Outgoing<'_>> {
        Some(Outgoing(&mut self.outgoing))
    }

    fn capabilities(&self) -> DeviceCapabilities {
        let mut capabilities = DeviceCapabilities::default();
        capabilities.medium = Medium::Ethernet;
        capabilities.max_transmission_unit = MAX_FRAME_BYTES;
        capabilities
    }
}

impl RxToken for Incoming<'_> {
    fn consume<R, F: FnOnce(&[u8]) -> R>(self, read: F) -> R {
        read(self.0)
    }
}

impl TxToken for Outgoing<'_> {
    /// A frame that finds no link is lost, as it would be on the cable.
    fn consume<R, F: FnOnce(&mut [u8]) -> R>(self, len: usize, write: F) -> R {
        let frame = &mut self.0[..len];
        let outcome = write(frame);
        while ethernet::send(frame) == Err(ErrorCode::Busy) && alarm::sleep_ms(1).is_ok() {}
        outcome
    }
}
