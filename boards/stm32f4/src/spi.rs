//! SPI as a master in mode 0, served by DMA1 (RM0090 section 28).

use tock_registers::fields::FieldValue;
use tock_registers::interfaces::{ReadWriteable, Readable, Writeable};
use tock_registers::registers::{ReadOnly, ReadWrite};
use tock_registers::{register_bitfields, register_structs};
use tockade_hil::{SPI_HZ, SpiBus, SpiOut};
use tockade_kernel::Micros;

use crate::Mmio;
use crate::dma::{CR, DMA1, DmaBuffer};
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

/// The chip's other SPI units are served by DMA2, which is the display's.
#[derive(Clone, Copy)]
pub enum SpiUnit {
    Spi2,
    Spi3,
}

/// The parts of an SPI unit that both drivers use.
struct Port {
    registers: Mmio<Registers>,
    alternate_function: u32,
    /// These two are streams of DMA1, on request channel 0.
    receiving_stream: usize,
    sending_stream: usize,
}

impl Port {
    /// Starts the unit at [`SPI_HZ`].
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

    /// Has a stream move `len` bytes between the unit and `address`, which is a [`DmaBuffer`]'s.
    fn start_stream(
        &self,
        index: usize,
        direction: FieldValue<u32, CR::Register>,
        address: u32,
        len: usize,
    ) {
        let stream = &DMA1.streams[index];
        assert!(!stream.is_running(), "two drivers share an SPI unit");
        DMA1.clear_flags(index);
        stream.par.set((&raw const self.registers.dr).addr() as u32);
        stream.mar[0].set(address);
        stream.ndtr.set(len as u32);
        stream.cr.write(direction + CR::MINC::SET);
        stream.cr.modify(CR::EN::SET);
    }

    /// Whether both streams have stopped, and the last bit has left the wire.
    fn is_idle(&self) -> bool {
        // The sending stream stops two bytes before the wire does. This order is the manual's.
        !DMA1.streams[self.sending_stream].is_running()
            && !DMA1.streams[self.receiving_stream].is_running()
            && self.registers.sr.is_set(SR::TXE)
            && !self.registers.sr.is_set(SR::BSY)
    }
}

fn wire_time(bytes: usize, hz: u32) -> Micros {
    Micros((bytes as u32 * 8 * 1000).div_ceil(hz / 1000).into())
}

/// An SPI master that only sends.
pub struct Spi {
    port: Port,
    buffer: DmaBuffer<u8>,
}

impl Spi {
    /// `buffer` is not in core-coupled RAM.
    pub fn new(unit: SpiUnit, data: Pin, clock: Option<Pin>, buffer: &'static mut [u8]) -> Self {
        let port = Port::start(unit);
        port.registers.cr2.write(CR2::TXDMAEN::SET);
        clock.into_iter().chain([data]).for_each(|pin| port.connect(pin, Pull::Down));
        Self { port, buffer: DmaBuffer::new(buffer) }
    }
}

impl SpiOut for Spi {
    fn buffer(&mut self) -> Option<&mut [u8]> {
        // SAFETY: only this port's streams are given the buffer.
        unsafe { self.buffer.borrow(|| self.port.is_idle()) }
    }

    fn send(&mut self, len: usize) -> Micros {
        if self.buffer().is_some() {
            let direction = CR::DIR::MemoryToPeripheral + CR::PL::VeryHigh;
            let address = self.buffer.give_to_dma(len);
            self.port.start_stream(self.port.sending_stream, direction, address, len);
        }
        wire_time(len, SPI_HZ)
    }
}

/// An SPI master that sends and receives. Each byte has been sent before its place is needed for
/// the answer, so both streams use one buffer.
pub struct DuplexSpi {
    port: Port,
    buffer: DmaBuffer<u8>,
    /// CR1's BR field. The bit rate is the bus's clock divided by `2 << divider`.
    divider: u32,
}

impl DuplexSpi {
    /// `buffer` is not in core-coupled RAM. With nothing on the bus, every byte reads as `0xFF`.
    pub fn new(unit: SpiUnit, [sck, miso, mosi]: [Pin; 3], buffer: &'static mut [u8]) -> Self {
        let port = Port::start(unit);
        port.registers.cr2.write(CR2::RXDMAEN::SET + CR2::TXDMAEN::SET);
        // The pull holds the clock low while the unit is off for a change of rate.
        port.connect(sck, Pull::Down);
        port.connect(miso, Pull::Up);
        port.connect(mosi, Pull::Up);
        let divider = port.registers.cr1.read(CR1::BR);
        Self { port, buffer: DmaBuffer::new(buffer), divider }
    }

    /// Sets the fastest rate that is at most `most_hz`, and returns that rate.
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
        // SAFETY: only this port's streams are given the buffer.
        unsafe { self.buffer.borrow(|| self.port.is_idle()) }
    }

    fn exchange(&mut self, len: usize, hz: u32) -> Micros {
        if self.buffer().is_none() {
            return wire_time(len, hz);
        }
        let hz = self.set_rate(hz);
        let (port, address) = (&self.port, self.buffer.give_to_dma(len));
        // The receiver starts first and has the higher priority, so that it is never overrun.
        let receive = CR::DIR::PeripheralToMemory + CR::PL::VeryHigh;
        let send = CR::DIR::MemoryToPeripheral + CR::PL::High;
        port.start_stream(port.receiving_stream, receive, address, len);
        port.start_stream(port.sending_stream, send, address, len);
        wire_time(len, hz)
    }

    fn abort(&mut self) {
        for index in [self.port.sending_stream, self.port.receiving_stream] {
            let stream = &DMA1.streams[index];
            stream.cr.modify(CR::EN::CLEAR);
            // A stream stops after the byte that it is moving.
            while stream.is_running() {}
        }
        // Reading these registers in turn clears a stale byte and an overrun.
        self.port.registers.dr.get();
        self.port.registers.sr.get();
        // Take the buffer back now, since a unit that has failed may never report that it is idle.
        // SAFETY: both streams have stopped.
        unsafe { self.buffer.borrow(|| true) };
    }
}
