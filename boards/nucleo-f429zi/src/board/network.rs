//! The kernel's side of a networked node. Its state is too big for the stack, so it lives in app
//! RAM that no app could use. So does the loader's, which leaves more stack for devices.

use core::mem::{self, MaybeUninit};

use tockade_abi::driver::gallery::Settings;
use tockade_abi::manifest::Manifest;
use tockade_abi::map::GALLERY_RAM;
use tockade_capsules_gallery::{Gallery, Junction, Parts, Tunnel};
use tockade_capsules_loader::Loader;
use tockade_capsules_storage::Storage;
use tockade_exhibit::Troubles;
use tockade_hil::Entropy;
use tockade_stm32f4::supply;
use tockade_stm32f4::usart::Usart;

use super::{PROCESS_CONTROL, reset};
use crate::memory::Regions;

type Kept<'a> = (Tunnel, Loader<'a, Junction<'a, Usart>>, Gallery<'a>, Troubles);
const _: () = assert!(size_of::<Kept>() + PADDING <= GALLERY_RAM.len as usize);
/// The most that aligning those values can waste.
const PADDING: usize = 32;

pub struct Network {
    settings: &'static Settings,
    free_ram: &'static mut [u8],
}

impl Network {
    /// Ethernet must have taken its RAM already.
    pub fn new(mut regions: Regions) -> (Self, Regions) {
        let free_ram = regions.apps.ram.take(GALLERY_RAM);
        (Self { settings: regions.network_settings, free_ram }, regions)
    }

    pub fn gallery<'a>(
        &mut self,
        manifest: &'a Manifest,
        storage: &'a Storage,
        tunnel: &'a Tunnel,
        entropy: &mut dyn Entropy,
    ) -> &'a mut Gallery<'a> {
        let parts = Parts {
            settings: self.settings,
            manifest,
            audits: storage,
            preferences: storage,
            tunnel,
            reset,
            is_supply_low: supply::is_low,
            control: PROCESS_CONTROL,
        };
        self.keep(|| Gallery::new(parts, entropy))
    }

    /// Out of line, so that the stack in which the value is built is free afterwards.
    #[inline(never)]
    pub fn keep<'a, T>(&mut self, build: impl FnOnce() -> T) -> &'a mut T {
        let free = mem::take(&mut self.free_ram);
        let padding = free.as_ptr().align_offset(align_of::<T>());
        let room;
        (room, self.free_ram) = free[padding..].split_at_mut(size_of::<T>());
        // SAFETY: these bytes have the size and alignment of a `T`, and are ours alone for ever.
        unsafe { &mut *room.as_mut_ptr().cast::<MaybeUninit<T>>() }.write(build())
    }
}
