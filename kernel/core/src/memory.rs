//! App flash and app RAM, looked up by the addresses that apps use.

use tockade_abi::Span;
use tockade_abi::map::{APP_FLASH, APP_RAM};
use zerocopy::FromBytes;

use crate::cpu::Frame;

/// Knows nothing of who owns what: callers check that first.
pub struct Memory<'a> {
    pub(crate) flash: &'a [u8],
    pub(crate) ram: &'a mut [u8; APP_RAM.len as usize],
}

impl<'a> Memory<'a> {
    pub fn new(
        flash: &'a [u8; APP_FLASH.len as usize],
        ram: &'a mut [u8; APP_RAM.len as usize],
    ) -> Self {
        Self { flash, ram }
    }

    /// Empty unless `span` lies wholly in app RAM or wholly in app flash.
    #[inline]
    pub(crate) fn bytes(&self, span: Span) -> &[u8] {
        let (memory, base): (&[u8], _) =
            if span.start < APP_RAM.start { (self.flash, APP_FLASH) } else { (self.ram, APP_RAM) };
        memory.get(range(span, base)).unwrap_or_default()
    }

    /// Empty unless `span` lies wholly in app flash.
    pub(crate) fn flash(&self, span: Span) -> &'a [u8] {
        self.flash.get(range(span, APP_FLASH)).unwrap_or_default()
    }

    /// Empty unless `span` lies wholly in app RAM.
    #[inline]
    pub(crate) fn bytes_mut(&mut self, span: Span) -> &mut [u8] {
        self.ram.get_mut(range(span, APP_RAM)).unwrap_or_default()
    }

    /// The frame at `sp`, if it lies wholly in `within`.
    #[inline]
    pub(crate) fn frame(&mut self, sp: u32, within: Span) -> Option<&mut Frame> {
        let span = Span::new(sp, Frame::BYTES);
        within.contains(span).then(|| Frame::mut_from_bytes(self.bytes_mut(span)).ok())?
    }
}

#[inline]
fn range(span: Span, base: Span) -> core::ops::Range<usize> {
    let offset = span.start.wrapping_sub(base.start);
    offset as usize..offset.wrapping_add(span.len) as usize
}
