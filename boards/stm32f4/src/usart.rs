//! USART3, 8N1 (RM0090 section 30).
//!
//! The receiver holds a single byte, for 87 microseconds at 115200 baud, and the kernel can be
//! busy for longer than that. So the interrupt handler itself moves bytes to and from the queues.

use core::cell::RefCell;
use core::fmt;

use critical_section::Mutex;
use heapless::Deque;
use tock_registers::interfaces::{ReadWriteable, Readable, Writeable};
use tock_registers::registers::ReadWrite;
use tock_registers::{register_bitfields, register_structs};
use tockade_cortex_m::{Source, enable_interrupt, wake_kernel};
use tockade_kernel::hil::Serial;

use crate::Mmio;
use crate::gpio::{Pin, Pull, Speed};
use crate::rcc::{APB1_HZ, Gate};

pub(crate) const INTERRUPT: u16 = 39;
const ALTERNATE_FUNCTION: u32 = 7;

register_structs! {
    Registers {
        (0x00 => sr: ReadWrite<u32, SR::Register>),
        (0x04 => dr: ReadWrite<u32>),
        (0x08 => brr: ReadWrite<u32>),
        (0x0C => cr1: ReadWrite<u32, CR1::Register>),
        (0x10 => @END),
    }
}

register_bitfields![u32,
    SR [FE 1, ORE 3, RXNE 5, TC 6, TXE 7],
    CR1 [RE 2, TE 3, RXNEIE 5, TXEIE 7, UE 13],
];

// SAFETY: RM0090 table 1.
const USART3: Mmio<Registers> = unsafe { Mmio::at(0x4000_4800) };

struct Queues {
    received: Deque<u8, 1024>,
    to_send: Deque<u8, 256>,
}

static QUEUES: Mutex<RefCell<Queues>> =
    Mutex::new(RefCell::new(Queues { received: Deque::new(), to_send: Deque::new() }));

fn with_queues<R>(work: impl FnOnce(&mut Queues) -> R) -> R {
    critical_section::with(|section| work(&mut QUEUES.borrow_ref_mut(section)))
}

#[non_exhaustive]
pub struct Usart3;

impl Usart3 {
    pub fn new(tx: Pin, rx: Pin, baud: u32) -> Self {
        Gate::Apb1(18).open();
        USART3.brr.set((APB1_HZ + baud / 2) / baud);
        USART3.cr1.write(CR1::UE::SET + CR1::TE::SET + CR1::RE::SET + CR1::RXNEIE::SET);
        tx.into_alternate(ALTERNATE_FUNCTION, Pull::None, Speed::UpTo2Mhz);
        // With the cable out, the line must rest at idle rather than pick up noise.
        rx.into_alternate(ALTERNATE_FUNCTION, Pull::Up, Speed::UpTo2Mhz);
        enable_interrupt(INTERRUPT);
        Self
    }
}

impl Serial for Usart3 {
    fn room(&self) -> usize {
        with_queues(|queues| queues.to_send.capacity() - queues.to_send.len())
    }

    fn send(&mut self, bytes: &[u8]) -> usize {
        // A byte at a time, so that interrupts are never held off for long.
        let queue = |&&byte: &&u8| with_queues(|queues| queues.to_send.push_back(byte).is_ok());
        let queued = bytes.iter().take_while(queue).count();
        if queued > 0 {
            critical_section::with(|_| USART3.cr1.modify(CR1::TXEIE::SET));
        }
        queued
    }

    fn is_idle(&self) -> bool {
        with_queues(|queues| queues.to_send.is_empty()) && USART3.sr.is_set(SR::TC)
    }

    fn receive(&mut self) -> Option<u8> {
        with_queues(|queues| queues.received.pop_front())
    }
}

pub(crate) fn on_interrupt() {
    let status = USART3.sr.extract();
    if status.any_matching_bits_set(SR::RXNE::SET + SR::ORE::SET) {
        // Reading the status and then the data clears the errors too.
        let byte = USART3.dr.get() as u8;
        if !status.is_set(SR::FE) && with_queues(|queues| queues.received.push_back(byte)).is_ok() {
            wake_kernel(Source::Device);
        }
    }
    if status.is_set(SR::TXE) && USART3.cr1.is_set(CR1::TXEIE) {
        match with_queues(|queues| queues.to_send.pop_front()) {
            Some(byte) => USART3.dr.set(byte.into()),
            None => {
                USART3.cr1.modify(CR1::TXEIE::CLEAR);
                wake_kernel(Source::Device);
            }
        }
    }
}

/// Writes to the port with no queue and no interrupt, for a kernel that has panicked.
pub struct LastWords;

impl fmt::Write for LastWords {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if !USART3.cr1.is_set(CR1::UE) {
            return Err(fmt::Error);
        }
        for byte in text.bytes() {
            while !USART3.sr.is_set(SR::TXE) {}
            USART3.dr.set(byte.into());
        }
        while !USART3.sr.is_set(SR::TC) {}
        Ok(())
    }
}
