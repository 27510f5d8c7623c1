//! App flash and app RAM, looked up by the addresses that apps use.

use core::ops::Range;

use tockade_abi::Span;
use zerocopy::FromBytes;

use crate::cpu::Frame;

/// Some memory, and the address at which apps see its first byte. On a board that is the memory's
/// own address. In a test on the host it is not.
pub struct Region<B> {
    pub address: u32,
    pub bytes: B,
}

impl<B: AsRef<[u8]>> Region<B> {
    pub(crate) fn span(&self) -> Span {
        Span::new(self.address, self.bytes.as_ref().len() as u32)
    }

    /// The offsets of `span` in the region. They are out of bounds if `span` is not all inside it.
    fn offsets(&self, span: Span) -> Range<usize> {
        let first = span.start.wrapping_sub(self.address);
        first as usize..first.wrapping_add(span.len) as usize
    }

    fn get(&self, span: Span) -> Option<&[u8]> {
        self.bytes.as_ref().get(self.offsets(span))
    }
}

/// All the memory that processes can use. Its methods do not check which process owns an address,
/// so their callers must.
pub struct Memory {
    /// The installed apps, one after another.
    pub app_flash: Region<&'static mut [u8]>,
    /// One app that comes with the kernel and cannot be replaced. The region may be empty.
    pub built_in_flash: Region<&'static [u8]>,
    pub ram: Region<&'static mut [u8]>,
    /// A part of `ram` that the board has given to a device. No process gets any of it, so the
    /// kernel never touches it. It may be empty.
    pub reserved_ram: Span,
}

/// The two regions of flash, borrowed apart from RAM.
#[derive(Clone, Copy)]
pub(crate) struct Flash<'m>(&'m Region<&'static mut [u8]>, &'m Region<&'static [u8]>);

impl<'m> Flash<'m> {
    /// Empty unless `span` lies wholly in one region.
    pub fn bytes(self, span: Span) -> &'m [u8] {
        self.0.get(span).or_else(|| self.1.get(span)).unwrap_or_default()
    }
}

pub(crate) type Ram = Region<&'static mut [u8]>;

impl Ram {
    /// The exception frame at `sp`, if all of the frame lies in `within`.
    pub(crate) fn frame(&mut self, sp: u32, within: Span) -> Option<&mut Frame> {
        let span = Span::new(sp, Frame::BYTES);
        if !within.contains(span) {
            return None;
        }
        let offsets = self.offsets(span);
        Frame::mut_from_bytes(self.bytes.get_mut(offsets)?).ok()
    }
}

impl Memory {
    /// Empty unless `span` lies wholly in one region.
    pub(crate) fn bytes(&self, span: Span) -> &[u8] {
        let flash = Flash(&self.app_flash, &self.built_in_flash);
        self.ram.get(span).unwrap_or_else(|| flash.bytes(span))
    }

    /// Empty unless `span` lies wholly in app RAM.
    pub(crate) fn ram_mut(&mut self, span: Span) -> &mut [u8] {
        let offsets = self.ram.offsets(span);
        self.ram.bytes.get_mut(offsets).unwrap_or_default()
    }

    pub(crate) fn split(&mut self) -> (&mut Ram, Flash<'_>) {
        (&mut self.ram, Flash(&self.app_flash, &self.built_in_flash))
    }
}
