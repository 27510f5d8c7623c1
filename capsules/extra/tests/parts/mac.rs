//! An Ethernet controller and its PHY, which panic if they are used out of order.

use std::cell::{RefCell, RefMut};
use std::collections::VecDeque;
use std::rc::Rc;

use tockade_hil::{EthernetMac, LinkMode, MacAddress};

const BUFFERS: usize = 4;

#[derive(Default)]
pub struct Hardware {
    pub has_no_clock: bool,
    pub has_no_phy: bool,
    /// Register 31 of the PHY, while there is a link.
    pub negotiated: Option<u16>,
    pub has_link_dropped: bool,
    pub has_bus_error: bool,
    /// No frame ever leaves.
    pub is_jammed: bool,
    /// Each buffer is filled again with this as soon as it is free.
    pub flood: Option<Vec<u8>>,
    pub started: Option<(MacAddress, LinkMode)>,
    pub starts: u32,
    pub sent: Vec<Vec<u8>>,
    is_fresh: bool,
    is_sending: bool,
    received: VecDeque<Vec<u8>>,
    losses: u32,
}

#[derive(Clone, Default)]
pub struct Mac(Rc<RefCell<Hardware>>);

impl Mac {
    pub const FULL_100: u16 = 0x1058;

    pub fn plugged_in() -> Self {
        let mac = Self::default();
        mac.hardware().negotiated = Some(Self::FULL_100);
        mac
    }

    pub fn hardware(&self) -> RefMut<'_, Hardware> {
        self.0.borrow_mut()
    }

    pub fn arrive(&self, frame: &[u8]) {
        let mut hardware = self.hardware();
        if hardware.received.len() < BUFFERS {
            hardware.received.push_back(frame.into());
        } else {
            hardware.losses += 1;
        }
    }

    fn running(&self) -> RefMut<'_, Hardware> {
        let hardware = self.hardware();
        assert!(hardware.started.is_some(), "it has not been started");
        hardware
    }
}

impl EthernetMac for Mac {
    fn reset(&mut self) {
        let mut hardware = self.hardware();
        assert!(hardware.started.is_none(), "it was reset while running");
        (hardware.is_fresh, hardware.is_sending, hardware.has_bus_error) = (true, false, false);
        hardware.received.clear();
    }

    fn has_reset(&self) -> bool {
        !self.hardware().has_no_clock
    }

    fn read_phy(&mut self, register: u8) -> Option<u16> {
        let mut hardware = self.hardware();
        assert!(!hardware.has_no_clock, "its reset has not ended");
        let value = match (register, hardware.negotiated) {
            (0, _) => 0x3000,
            (1, Some(_)) if !std::mem::take(&mut hardware.has_link_dropped) => 0x782D,
            (1, _) => 0x7809,
            (3, _) => 0xC131,
            (31, Some(outcome)) => outcome,
            _ => panic!("register {register} means nothing now"),
        };
        (!hardware.has_no_phy).then_some(value)
    }

    fn write_phy(&mut self, _: u8, _: u16) {}

    fn start(&mut self, address: MacAddress, mode: LinkMode) {
        let mut hardware = self.hardware();
        assert!(std::mem::take(&mut hardware.is_fresh), "it has not been reset");
        hardware.started = Some((address, mode));
        hardware.starts += 1;
    }

    fn stop(&mut self) {
        self.running().started = None;
    }

    fn has_failed(&self) -> bool {
        self.running().has_bus_error
    }

    fn is_sending(&self) -> bool {
        self.running().is_sending
    }

    fn send(&mut self, frame: &[u8]) {
        let mut hardware = self.running();
        assert!(!hardware.is_sending && frame.len() <= 1514);
        hardware.is_sending = hardware.is_jammed;
        hardware.sent.push(frame.into());
    }

    fn has_received(&self) -> bool {
        let hardware = self.running();
        hardware.flood.is_some() || !hardware.received.is_empty()
    }

    fn receive(&mut self, buffer: &mut [u8]) -> Option<usize> {
        let mut hardware = self.running();
        let frame = hardware.received.pop_front().or(hardware.flood.clone())?;
        buffer.get_mut(..frame.len())?.copy_from_slice(&frame);
        Some(frame.len())
    }

    fn discard_received(&mut self) {
        self.running().received.clear();
    }

    fn take_losses(&mut self) -> u32 {
        std::mem::take(&mut self.running().losses)
    }
}
