//! The Ethernet controller and its DMA, over RMII (RM0090 section 33).
//!
//! Its interrupt is never enabled. Of the errata in ES0206, those of the FIFOs are avoided by
//! storing whole frames and never flushing, and those of checksums by offloading none. The last is
//! that of [`settle`].

mod rings;

use tock_registers::fields::FieldValue;
use tock_registers::interfaces::{ReadWriteable, Readable, Writeable};
use tock_registers::registers::{ReadOnly, ReadWrite, WriteOnly};
use tock_registers::{register_bitfields, register_structs};
use tockade_hil::{EthernetMac, LinkMode, MacAddress};

pub use self::rings::Rings;
use crate::Mmio;
use crate::gpio::{Pin, Pull, Speed};
use crate::rcc::{CPU_HZ, Gate};

const ALTERNATE_FUNCTION: u32 = 11;
const CYCLES_PER_US: u32 = CPU_HZ / 1_000_000;
/// An exchange with the PHY is 64 clocks of MDC, which is 39 microseconds.
const PHY_POLL_US: u32 = 20;
const PHY_POLLS: u32 = 5;
/// What is read when nothing drives MDIO. No register that is worth reading holds this.
const UNDRIVEN: u16 = 0xFFFF;

register_structs! {
    Registers {
        (0x0000 => maccr: ReadWrite<u32, MACCR::Register>),
        (0x0004 => _filters),
        (0x0010 => macmiiar: ReadWrite<u32, MACMIIAR::Register>),
        (0x0014 => macmiidr: ReadWrite<u32>),
        (0x0018 => _flow_and_power),
        (0x0040 => maca0hr: ReadWrite<u32>),
        (0x0044 => maca0lr: ReadWrite<u32>),
        (0x0048 => _counters_and_time),
        (0x1000 => dmabmr: ReadWrite<u32, DMABMR::Register>),
        (0x1004 => dmatpdr: WriteOnly<u32>),
        (0x1008 => dmarpdr: WriteOnly<u32>),
        (0x100C => dmardlar: ReadWrite<u32>),
        (0x1010 => dmatdlar: ReadWrite<u32>),
        (0x1014 => dmasr: ReadOnly<u32, DMASR::Register>),
        (0x1018 => dmaomr: ReadWrite<u32, DMAOMR::Register>),
        (0x101C => _dmaier),
        (0x1020 => dmamfbocr: ReadOnly<u32, DMAMFBOCR::Register>),
        (0x1024 => @END),
    }
}

register_bitfields![u32,
    MACCR [RE 2, TE 3, DM 11, ROD 13, FES 14],
    MACMIIAR [
        MB OFFSET(0) NUMBITS(1) [],
        MW OFFSET(1) NUMBITS(1) [],
        CR OFFSET(2) NUMBITS(3) [Div102 = 0b100],
        MR OFFSET(6) NUMBITS(5) [],
        PA OFFSET(11) NUMBITS(5) [],
    ],
    DMABMR [
        SR OFFSET(0) NUMBITS(1) [],
        PBL OFFSET(8) NUMBITS(6) [],
        FB OFFSET(16) NUMBITS(1) [],
        AAB OFFSET(25) NUMBITS(1) [],
    ],
    DMASR [FBES 13],
    DMAOMR [SR 1, ST 13, TSF 21, RSF 25],
    DMAMFBOCR [MFC OFFSET(0) NUMBITS(16) [], MFA OFFSET(17) NUMBITS(11) []],
    PMC [MII_RMII_SEL 23],
];

// SAFETY: RM0090 table 1.
const ETH: Mmio<Registers> = unsafe { Mmio::at(0x4002_8000) };
// SAFETY: RM0090 section 9.3.2.
const SYSCFG_PMC: Mmio<ReadWrite<u32, PMC::Register>> = unsafe { Mmio::at(0x4001_3804) };

pub struct Mac {
    rings: Rings,
    phy_address: u8,
    /// Frames that reached RAM and were not fit to pass on.
    spoiled: u32,
}

impl Mac {
    /// `pins` are RMII's seven, MDC and MDIO, in any order. Nothing here waits for the PHY's clock.
    pub fn new(pins: [Pin; 9], phy_address: u8, rings: Rings) -> Self {
        // The interface must be chosen before the controller has its clocks.
        Gate::Apb2(14).open();
        SYSCFG_PMC.modify(PMC::MII_RMII_SEL::SET);
        for pin in pins {
            pin.into_alternate(ALTERNATE_FUNCTION, Pull::None, Speed::UpTo50Mhz);
        }
        // The controller's, the transmitter's and the receiver's.
        (25..=27).map(Gate::Ahb1).for_each(Gate::open);
        Self { rings, phy_address, spoiled: 0 }
    }

    /// Returns `None` if the exchange does not end. `data` is ignored in a read.
    fn ask_phy(
        &mut self,
        register: u8,
        direction: FieldValue<u32, MACMIIAR::Register>,
        data: u16,
    ) -> Option<u16> {
        let is_idle = || !ETH.macmiiar.is_set(MACMIIAR::MB);
        is_idle().then_some(())?;
        ETH.macmiidr.set(data.into());
        let target = MACMIIAR::PA.val(self.phy_address.into()) + MACMIIAR::MR.val(register.into());
        ETH.macmiiar.write(target + direction + MACMIIAR::CR::Div102 + MACMIIAR::MB::SET);
        // The scan's port shares a bus with these registers, so they are not read in a tight loop.
        let has_ended = (0..PHY_POLLS).any(|_| {
            cortex_m::asm::delay(PHY_POLL_US * CYCLES_PER_US);
            is_idle()
        });
        has_ended.then(|| ETH.macmiidr.get() as u16)
    }
}

/// A second write to a register is lost if it comes within four of the wire's clocks, which at
/// 10 Mbit/s is 1.6 microseconds.
fn settle() {
    cortex_m::asm::delay(4 * CYCLES_PER_US);
}

impl EthernetMac for Mac {
    fn reset(&mut self) {
        ETH.dmabmr.modify(DMABMR::SR::SET);
    }

    fn has_reset(&self) -> bool {
        !ETH.dmabmr.is_set(DMABMR::SR)
    }

    fn read_phy(&mut self, register: u8) -> Option<u16> {
        self.ask_phy(register, MACMIIAR::MW::CLEAR, 0).filter(|&value| value != UNDRIVEN)
    }

    fn write_phy(&mut self, register: u8, value: u16) {
        self.ask_phy(register, MACMIIAR::MW::SET, value);
    }

    fn start(&mut self, [first @ .., e, f]: MacAddress, mode: LinkMode) {
        // Writing the low half is what makes the address take effect.
        ETH.maca0hr.set(u16::from_le_bytes([e, f]).into());
        ETH.maca0lr.set(u32::from_le_bytes(first));
        let duplex = if mode.is_full_duplex { MACCR::DM::SET } else { MACCR::ROD::SET };
        ETH.maccr.modify(MACCR::FES.val(mode.is_100_mbit.into()) + duplex);

        // Short bursts, so that an app never waits long for its own RAM.
        ETH.dmabmr.write(DMABMR::PBL.val(4) + DMABMR::FB::SET + DMABMR::AAB::SET);
        let (to_receive, to_send) = self.rings.restart();
        ETH.dmardlar.set(to_receive);
        ETH.dmatdlar.set(to_send);
        ETH.dmaomr.write(DMAOMR::RSF::SET + DMAOMR::TSF::SET);

        settle();
        ETH.dmaomr.modify(DMAOMR::SR::SET + DMAOMR::ST::SET);
        ETH.maccr.modify(MACCR::RE::SET + MACCR::TE::SET);
        settle();
    }

    fn stop(&mut self) {
        ETH.maccr.modify(MACCR::RE::CLEAR + MACCR::TE::CLEAR);
        ETH.dmaomr.modify(DMAOMR::SR::CLEAR + DMAOMR::ST::CLEAR);
    }

    fn has_failed(&self) -> bool {
        ETH.dmasr.is_set(DMASR::FBES)
    }

    fn is_sending(&self) -> bool {
        self.rings.is_sending()
    }

    fn send(&mut self, frame: &[u8]) {
        self.rings.send(frame);
        ETH.dmatpdr.set(0);
    }

    fn has_received(&self) -> bool {
        self.rings.oldest().is_some()
    }

    fn receive(&mut self, buffer: &mut [u8]) -> Option<usize> {
        let copy = |frame: &[u8]| {
            buffer.get_mut(..frame.len())?.copy_from_slice(frame);
            Some(frame.len())
        };
        let len = self.rings.oldest()?.ok().and_then(copy);
        self.spoiled += u32::from(len.is_none());
        self.rings.release_oldest();
        ETH.dmarpdr.set(0);
        len
    }

    fn discard_received(&mut self) {
        (0..Rings::RECEIVE_BUFFERS).for_each(|_| self.rings.release_oldest());
        ETH.dmarpdr.set(0);
    }

    fn take_losses(&mut self) -> u32 {
        // Reading clears both counts.
        let missed = ETH.dmamfbocr.extract();
        missed.read(DMAMFBOCR::MFC)
            + missed.read(DMAMFBOCR::MFA)
            + core::mem::take(&mut self.spoiled)
    }
}
