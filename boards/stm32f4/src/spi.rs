//! SPI as a master in mode 0, served by DMA1 (RM0090 section 28).

use tock_registers::fields::FieldValue;
use tock_registers::interfaces::{ReadWriteable, Readable, Writeable};
use tock_registers::registers::{ReadOnly, ReadWrite};
use tock_registers::{register_bitfields, register_structs};
use tockade_hil::{SPI_HZ, SpiBus, SpiOut};
use tockade_kernel::Micros;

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
    CR2 [RXDMAEN 0, TXDMAEN 1],
    SR [TXE 1, BSY 7],
];

/// The others are served by DMA2, which is the display's.
#[derive(Clone, Copy)]
pub enum SpiUnit {
    Spi2,
    Spi3,
}

/// What both drivers use of a unit.
struct Port {
    registers: Mmio<Registers>,
    alternate_function: u32,
    /// Of DMA1, on request channel 0.
    receiving_stream: usize,
    sending_stream: usize,
}

impl Port {
    /// At [`SPI_HZ`].
    fn start(unit: SpiUnit) -> Self {
        let (address, gate, alternate_function, receiving_stream, sending_stream) = match unit {
            SpiUnit::Spi2 => (0x4000_3800, Gate::Apb1(14), 5, 3, 4),
            SpiUnit::Spi3 => (0x4000_3C00, Gate::Apb1(15), 6, 0, 5),
        };
        // SAFETY: RM0090 table 1.
        let registers: Mmio<Registers> = unsafe { Mmio::at(address) };
        gate.open();
        Gate::Ahb1(21).open();
        registers.cr1.write(CR1::MSTR::SET + CR1::BR::Div16 + CR1::SSM::SET + CR1::SSI::SET);
        registers.cr1.modify(CR1::SPE::SET);
        Self { registers, alternate_function, receiving_stream, sending_stream }
    }

    fn connect(&self, pin: Pin, pull: Pull) {
        pin.into_alternate(self.alternate_function, pull, Speed::UpTo25Mhz);
    }

    /// Has a stream move bytes to or from the unit.
    fn start_stream(&self, index: usize, way: FieldValue<u32, CR::Register>, bytes: &mut [u8]) {
        // They must be in RAM before DMA starts.
        cortex_m::asm::dmb();
        let stream = &DMA1.streams[index];
        DMA1.clear_flags(index);
        stream.par.set((&raw const self.registers.dr).addr() as u32);
        stream.mar[0].set(bytes.as_mut_ptr().expose_provenance() as u32);
        stream.ndtr.set(bytes.len() as u32);
        stream.cr.write(way + CR::MINC::SET);
        stream.cr.modify(CR::EN::SET);
    }
}

fn is_running(stream: usize) -> bool {
    DMA1.streams[stream].cr.is_set(CR::EN)
}

fn wire_time(bytes: usize, hz: u32) -> Micros {
    Micros((bytes as u32 * 8 * 1000).div_ceil(hz / 1000).into())
}

/// One that only sends.
pub struct Spi {
    port: Port,
    buffer: &'static mut [u8],
}

impl Spi {
    /// `buffer` is not in core-coupled RAM.
    pub fn new(unit: SpiUnit, data: Pin, clock: Option<Pin>, buffer: &'static mut [u8]) -> Self {
        let port = Port::start(unit);
        port.registers.cr2.write(CR2::TXDMAEN::SET);
        clock.into_iter().chain([data]).for_each(|pin| port.connect(pin, Pull::Down));
        Self { port, buffer }
    }
}

impl SpiOut for Spi {
    fn buffer(&mut self) -> Option<&mut [u8]> {
        // The stream is done two bytes before the wire is. This order is the manual's.
        let is_idle = !is_running(self.port.sending_stream)
            && self.port.registers.sr.is_set(SR::TXE)
            && !self.port.registers.sr.is_set(SR::BSY);
        is_idle.then_some(self.buffer)
    }

    fn send(&mut self, len: usize) -> Micros {
        let way = CR::DIR::MemoryToPeripheral + CR::PL::VeryHigh;
        self.port.start_stream(self.port.sending_stream, way, &mut self.buffer[..len]);
        wire_time(len, SPI_HZ)
    }
}

/// One that also receives. Each byte has been sent before its place is needed for the answer, so
/// both streams use one buffer.
pub struct DuplexSpi {
    port: Port,
    buffer: &'static mut [u8],
    /// As CR1 has it: the bus's clock is halved one more time than this.
    divider: u32,
    is_exchanging: bool,
}

impl DuplexSpi {
    /// `buffer` is not in core-coupled RAM. With nothing on the bus, every byte reads as `0xFF`.
    pub fn new(unit: SpiUnit, [sck, miso, mosi]: [Pin; 3], buffer: &'static mut [u8]) -> Self {
        let port = Port::start(unit);
        port.registers.cr2.write(CR2::RXDMAEN::SET + CR2::TXDMAEN::SET);
        // The pull holds it at rest while the unit is off for a change of rate.
        port.connect(sck, Pull::Down);
        port.connect(miso, Pull::Up);
        port.connect(mosi, Pull::Up);
        let divider = port.registers.cr1.read(CR1::BR);
        Self { port, buffer, divider, is_exchanging: false }
    }

    /// Gives the rate that it has set.
    fn set_rate(&mut self, most_hz: u32) -> u32 {
        const SLOWEST: u32 = 7;
        let rate = |divider: u32| APB1_HZ >> (divider + 1);
        let divider = (0..SLOWEST).find(|&divider| rate(divider) <= most_hz).unwrap_or(SLOWEST);
        if core::mem::replace(&mut self.divider, divider) != divider {
            let cr1 = &self.port.registers.cr1;
            cr1.modify(CR1::SPE::CLEAR);
            cr1.modify(CR1::BR.val(divider));
            cr1.modify(CR1::SPE::SET);
        }
        rate(divider)
    }
}

impl SpiBus for DuplexSpi {
    fn buffer(&mut self) -> Option<&mut [u8]> {
        if self.is_exchanging {
            // The last bit is in half a clock before the wire is at rest.
            if is_running(self.port.receiving_stream) || self.port.registers.sr.is_set(SR::BSY) {
                return None;
            }
            // What DMA wrote must not be read any sooner.
            cortex_m::asm::dmb();
            self.is_exchanging = false;
        }
        Some(self.buffer)
    }

    fn exchange(&mut self, len: usize, hz: u32) -> Micros {
        let hz = self.set_rate(hz);
        let (port, bytes) = (&self.port, &mut self.buffer[..len]);
        // The receiver goes first and has the higher priority, so that it is never overrun.
        port.start_stream(
            port.receiving_stream,
            CR::DIR::PeripheralToMemory + CR::PL::VeryHigh,
            bytes,
        );
        port.start_stream(port.sending_stream, CR::DIR::MemoryToPeripheral + CR::PL::High, bytes);
        self.is_exchanging = true;
        wire_time(len, hz)
    }

    fn abort(&mut self) {
        for stream in [self.port.sending_stream, self.port.receiving_stream] {
            DMA1.streams[stream].cr.modify(CR::EN::CLEAR);
            // It stops after the byte that it is moving.
            while is_running(stream) {}
        }
        // Reading these in turn clears a stale byte and an overrun.
        self.port.registers.dr.get();
        self.port.registers.sr.get();
        self.is_exchanging = false;
    }
}
