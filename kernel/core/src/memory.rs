//! App flash and app RAM, looked up by the addresses that apps use.

use core::mem;
use core::ops::Range;

use tockade_abi::{HAS_BACKGROUND, Span};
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

impl Region<&'static mut [u8]> {
    #[inline]
    fn get_mut(&mut self, span: Span) -> Option<&mut [u8]> {
        let offsets = self.offsets(span);
        self.bytes.get_mut(offsets)
    }
}

/// App RAM. A device may take a part from the middle, so it is two banks with a gap between them.
pub struct Ram([Region<&'static mut [u8]>; 2]);

impl Ram {
    pub fn new(all: Region<&'static mut [u8]>) -> Self {
        let above = Region { address: all.span().end(), bytes: &mut [][..] };
        Self([all, above])
    }

    /// Takes `span` away from the kernel and its apps for good.
    ///
    /// # Panics
    /// If `span` is not app RAM, or does not end where an earlier one began.
    pub fn take(&mut self, span: Span) -> &'static mut [u8] {
        let [low, high] = &mut self.0;
        let Range { start, end } = low.offsets(span);
        let (rest, above) = mem::take(&mut low.bytes).split_at_mut(end);
        if !above.is_empty() {
            assert!(high.bytes.is_empty(), "there can be only one gap");
            *high = Region { address: span.end(), bytes: above };
        }
        let (below, taken) = rest.split_at_mut(start);
        low.bytes = below;
        taken
    }

    /// The bytes below the gap, and those above it.
    #[inline]
    pub fn banks(&mut self) -> [&mut [u8]; 2] {
        let [low, high] = &mut self.0;
        [low.bytes, high.bytes]
    }

    /// `None` unless `span` lies wholly in one bank.
    #[inline]
    pub fn get_mut(&mut self, span: Span) -> Option<&mut [u8]> {
        let [low, high] = &mut self.0;
        low.get_mut(span).or_else(|| high.get_mut(span))
    }

    /// From the first byte to the last, with the gap.
    pub(crate) fn span(&self) -> Span {
        Span::new(self.0[0].address, self.0[1].span().end() - self.0[0].address)
    }

    pub(crate) fn gap(&self) -> Span {
        let start = self.0[0].span().end();
        Span::new(start, self.0[1].address - start)
    }

    /// The exception frame at `sp`, if all of the frame lies in `within`.
    pub(crate) fn frame(&mut self, sp: u32, within: Span) -> Option<&mut Frame> {
        let span = Span::new(sp, Frame::BYTES);
        if !within.contains(span) {
            return None;
        }
        Frame::mut_from_bytes(self.get_mut(span)?).ok()
    }

    fn get(&self, span: Span) -> Option<&[u8]> {
        self.0[0].get(span).or_else(|| self.0[1].get(span))
    }
}

/// All the memory that processes can use. Its methods do not check which process owns an address,
/// so their callers must.
pub struct Memory {
    pub flash: Flash,
    pub ram: Ram,
}

/// The apps that come with the kernel cannot be replaced, and their regions may be empty.
pub struct Flash {
    /// The installed apps, one after another.
    pub installed: Region<&'static mut [u8]>,
    /// An app that is loaded when it is wanted, and may share its RAM with the installed apps.
    pub built_in: Region<&'static [u8]>,
    /// An app that stays loaded, has RAM to itself, and runs when no other wants to.
    pub background: Region<&'static [u8]>,
}

impl Flash {
    /// With no app that comes with the kernel.
    pub fn new(installed: Region<&'static mut [u8]>) -> Self {
        let none = || Region { address: 0, bytes: &[][..] };
        Self { installed, built_in: none(), background: none() }
    }

    /// Empty unless `span` lies wholly in one region.
    pub(crate) fn bytes(&self, span: Span) -> &[u8] {
        let background = || self.background.get(span).filter(|_| HAS_BACKGROUND);
        let built_in = || self.built_in.get(span).or_else(background);
        self.installed.get(span).or_else(built_in).unwrap_or_default()
    }
}

impl Memory {
    /// Empty unless `span` lies wholly in one region.
    pub(crate) fn bytes(&self, span: Span) -> &[u8] {
        self.ram.get(span).unwrap_or_else(|| self.flash.bytes(span))
    }

    /// Empty unless `span` lies wholly in app RAM.
    pub(crate) fn ram_mut(&mut self, span: Span) -> &mut [u8] {
        self.ram.get_mut(span).unwrap_or_default()
    }
}
