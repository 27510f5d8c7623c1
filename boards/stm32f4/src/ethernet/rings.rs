//! The descriptors and buffers that the Ethernet DMA works through (RM0090 sections 33.6.7 and 8).
//!
//! A descriptor's OWN bit says whether DMA or the CPU has it and its buffer.

use core::cell::UnsafeCell;

use cortex_m::asm::{dmb, dsb};
use tock_registers::interfaces::{Readable, Writeable};
use tock_registers::registers::InMemoryRegister;
use tock_registers::{RegisterLongName, register_bitfields};
use tockade_abi::map::ETHERNET_RAM;

use crate::Mmio;

/// The longest frame, with a VLAN tag and its CRC, in whole words.
const BUFFER_BYTES: usize = 1524;
const CRC_BYTES: usize = 4;

register_bitfields![u32,
    RDES0 [
        LS OFFSET(8) NUMBITS(1) [],
        FS OFFSET(9) NUMBITS(1) [],
        ES OFFSET(15) NUMBITS(1) [],
        FL OFFSET(16) NUMBITS(14) [],
        OWN OFFSET(31) NUMBITS(1) [],
    ],
    RDES1 [RBS1 OFFSET(0) NUMBITS(13) [], RER OFFSET(15) NUMBITS(1) []],
    TDES0 [TER 21, FS 28, LS 29, OWN 31],
];

#[repr(C)]
struct Descriptor<Status: RegisterLongName, Size: RegisterLongName> {
    status: InMemoryRegister<u32, Status>,
    size: InMemoryRegister<u32, Size>,
    buffer: InMemoryRegister<u32>,
    second_buffer: InMemoryRegister<u32>,
}

type Buffer = UnsafeCell<[u8; BUFFER_BYTES]>;

#[repr(C)]
struct Memory {
    receivers: [Descriptor<RDES0::Register, RDES1::Register>; Rings::RECEIVE_BUFFERS],
    /// A ring of one. A frame leaves faster than an app makes the next.
    sender: Descriptor<TDES0::Register, ()>,
    received: [Buffer; Rings::RECEIVE_BUFFERS],
    to_send: Buffer,
}

const _: () = assert!(size_of::<Memory>() <= ETHERNET_RAM.len as usize);

// SAFETY: this is RAM, in which any bits are a valid `Memory`. Only a `Rings` uses it.
const MEMORY: Mmio<Memory> = unsafe { Mmio::at(ETHERNET_RAM.start as usize) };

/// A buffer holds a damaged frame, or part of one that was too long.
pub(super) struct Spoiled;

pub struct Rings {
    /// The descriptor of the oldest frame, or of the next to arrive.
    oldest: usize,
}

impl Rings {
    pub(super) const RECEIVE_BUFFERS: usize = 4;

    /// # Safety
    /// Nothing else may ever use [`ETHERNET_RAM`], not even another `Rings`.
    pub unsafe fn new() -> Self {
        Self { oldest: 0 }
    }

    /// Empties both rings, and gives the addresses of the receiver's and the sender's. DMA must have
    /// been reset, and until this call the rings hold garbage.
    pub(super) fn restart(&mut self) -> (u32, u32) {
        let Memory { receivers, sender, received, to_send } = MEMORY.block();
        for (index, (descriptor, buffer)) in receivers.iter().zip(received).enumerate() {
            let is_last = index == Self::RECEIVE_BUFFERS - 1;
            let size = RDES1::RBS1.val(BUFFER_BYTES as u32);
            descriptor.size.write(size + RDES1::RER.val(is_last.into()));
            descriptor.buffer.set(address_of(buffer));
            descriptor.second_buffer.set(0);
            descriptor.status.write(RDES0::OWN::SET);
        }
        sender.status.write(TDES0::TER::SET);
        sender.buffer.set(address_of(to_send));
        sender.second_buffer.set(0);
        self.oldest = 0;
        dsb();
        (address_of(receivers), address_of(sender))
    }

    pub(super) fn is_sending(&self) -> bool {
        MEMORY.sender.status.is_set(TDES0::OWN)
    }

    /// # Panics
    /// If the last frame has not left, or this one is too long.
    pub(super) fn send(&mut self, frame: &[u8]) {
        assert!(!self.is_sending());
        dmb();
        // SAFETY: the CPU has the descriptor, so DMA is not reading the buffer.
        let buffer = unsafe { &mut *MEMORY.to_send.get() };
        buffer[..frame.len()].copy_from_slice(frame);
        MEMORY.sender.size.set(frame.len() as u32);
        dmb();
        let whole_frame = TDES0::FS::SET + TDES0::LS::SET;
        MEMORY.sender.status.write(whole_frame + TDES0::TER::SET + TDES0::OWN::SET);
        dsb();
    }

    /// The oldest frame that has arrived, without its CRC.
    pub(super) fn oldest(&self) -> Option<Result<&[u8], Spoiled>> {
        let status = MEMORY.receivers[self.oldest].status.extract();
        if status.is_set(RDES0::OWN) {
            return None;
        }
        dmb();
        // SAFETY: the CPU has the descriptor, and cannot give it back while `self` is borrowed.
        let buffer = unsafe { &*MEMORY.received[self.oldest].get() };
        let is_whole = status.matches_all(RDES0::FS::SET + RDES0::LS::SET + RDES0::ES::CLEAR);
        let len = (status.read(RDES0::FL) as usize).checked_sub(CRC_BYTES).filter(|_| is_whole);
        Some(len.and_then(|len| buffer.get(..len)).ok_or(Spoiled))
    }

    /// Gives the oldest frame's buffer back to DMA, if there is such a frame.
    pub(super) fn release_oldest(&mut self) {
        if self.oldest().is_some() {
            MEMORY.receivers[self.oldest].status.write(RDES0::OWN::SET);
            self.oldest = (self.oldest + 1) % Self::RECEIVE_BUFFERS;
            dsb();
        }
    }
}

fn address_of<T>(item: &T) -> u32 {
    core::ptr::from_ref(item).expose_provenance() as u32
}
