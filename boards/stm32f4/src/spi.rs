//! SPI as a master that only sends, fed by DMA1 (RM0090 section 28).

use tock_registers::interfaces::{ReadWriteable, Readable, Writeable};
use tock_registers::registers::{ReadOnly, ReadWrite};
use tock_registers::{register_bitfields, register_structs};
use tockade_kernel::Micros;
use tockade_kernel::hil::{SPI_HZ, SpiOut};

use crate::Mmio;
use crate::dma::{CR, DMA1};
use crate::gpio::{Pin, Pull, Speed};
use crate::rcc::{APB1_HZ, Gate};

const _: () = assert!(APB1_HZ / 16 == SPI_HZ);

register_structs! {
    Registers {
        (0x00 => cr1: ReadWrite<u32, CR1::Register>),
        (0x04 => cr2: ReadWrite<u32, CR2::Register>),
        (0x08 => sr: ReadOnly<u32, SR::Register>),
        (0x0C => dr: ReadWrite<u32>),
        (0x10 => @END),
    }
}

register_bitfields![u32,
    CR1 [
        MSTR OFFSET(2) NUMBITS(1) [],
        BR OFFSET(3) NUMBITS(3) [Div16 = 0b011],
        SPE OFFSET(6) NUMBITS(1) [],
        SSI OFFSET(8) NUMBITS(1) [],
        SSM OFFSET(9) NUMBITS(1) [],
    ],
    CR2 [TXDMAEN 1],
    SR [TXE 1, BSY 7],
];

/// The others are served by DMA2, which is the panel's.
#[derive(Clone, Copy)]
pub enum SpiUnit {
    Spi2,
    Spi3,
}

pub struct Spi {
    registers: Mmio<Registers>,
    stream: usize,
    buffer: &'static mut [u8],
}

impl Spi {
    /// Mode 0. `buffer` is not in core-coupled RAM.
    pub fn new(unit: SpiUnit, data: Pin, clock: Option<Pin>, buffer: &'static mut [u8]) -> Self {
        let (address, gate, alternate_function, stream) = match unit {
            SpiUnit::Spi2 => (0x4000_3800, Gate::Apb1(14), 5, 4),
            SpiUnit::Spi3 => (0x4000_3C00, Gate::Apb1(15), 6, 5),
        };
        // SAFETY: RM0090 table 1.
        let registers: Mmio<Registers> = unsafe { Mmio::at(address) };
        gate.open();
        registers.cr1.write(CR1::MSTR::SET + CR1::BR::Div16 + CR1::SSM::SET + CR1::SSI::SET);
        registers.cr2.write(CR2::TXDMAEN::SET);
        registers.cr1.modify(CR1::SPE::SET);
        for pin in clock.into_iter().chain([data]) {
            pin.into_alternate(alternate_function, Pull::Down, Speed::UpTo25Mhz);
        }

        Gate::Ahb1(21).open();
        DMA1.streams[stream].par.set((&raw const registers.dr).addr() as u32);
        Self { registers, stream, buffer }
    }
}

impl SpiOut for Spi {
    fn buffer(&mut self) -> Option<&mut [u8]> {
        // The stream is done two bytes before the wire is. This order is the manual's.
        let is_idle = !DMA1.streams[self.stream].cr.is_set(CR::EN)
            && self.registers.sr.is_set(SR::TXE)
            && !self.registers.sr.is_set(SR::BSY);
        is_idle.then_some(self.buffer)
    }

    fn send(&mut self, len: usize) -> Micros {
        let bytes = &self.buffer[..len];
        // They must be in RAM before DMA starts.
        cortex_m::asm::dmb();
        let stream = &DMA1.streams[self.stream];
        DMA1.clear_flags(self.stream);
        stream.mar[0].set(bytes.as_ptr().expose_provenance() as u32);
        stream.ndtr.set(len as u32);
        // Bytes, on request channel 0.
        stream.cr.write(CR::DIR::MemoryToPeripheral + CR::MINC::SET + CR::PL::VeryHigh);
        stream.cr.modify(CR::EN::SET);
        Micros((len as u32 * 8 * 1000).div_ceil(SPI_HZ / 1000).into())
    }
}
