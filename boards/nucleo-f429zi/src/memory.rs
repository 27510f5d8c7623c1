//! Turns the memory map into references, once, so that nothing else needs a raw address.

use core::ptr::with_exposed_provenance_mut as pointer;

use tockade_abi::Span;
use tockade_abi::map::{
    APP_FLASH, APP_RAM, ATTRIBUTES_FLASH, DMA_RAM, ETHERNET_RAM, KERNEL_FLASH, KERNEL_RAM,
    MANIFEST_FLASH, NETWORK_FLASH, SERVICE_FLASH, STAGING_FLASH, STORAGE_FLASH,
};
use tockade_abi::status::{TABLE_ADDRESS, Table};
use tockade_kernel::{Flash, Memory, Ram, Region};
use tockade_stm32f4::ethernet::Rings;

const _: () = assert!(size_of::<Table>() as u32 <= KERNEL_RAM.end() - TABLE_ADDRESS);

/// Only the holder of a `&mut` to flash can change that flash: see `tockade_stm32f4::flash`.
pub struct Regions {
    pub kernel: &'static [u8; KERNEL_FLASH.len as usize],
    pub manifest: &'static [u8; MANIFEST_FLASH.len as usize],
    pub attributes: &'static [u8; ATTRIBUTES_FLASH.len as usize],
    #[cfg(feature = "networked")]
    pub network_settings: &'static tockade_abi::driver::gallery::Settings,
    pub apps: Memory,
    pub storage: &'static mut [u8; STORAGE_FLASH.len as usize],
    pub staging: &'static mut [u8; STAGING_FLASH.len as usize],
    /// The DMA RAM that no device has taken yet.
    pub dma: &'static mut [u32],
    pub status_table: &'static mut Table,
}

impl Regions {
    /// # Safety
    /// This must be called at most once, since it makes `&mut` references to fixed addresses.
    pub unsafe fn take() -> Self {
        let status_table = pointer::<Table>(TABLE_ADDRESS as usize);
        // SAFETY: these regions are on the chip and apart from each other, and the linker has put
        // nothing in those that can change. Zeros are a valid status table, and any bits are valid
        // for the rest.
        unsafe {
            status_table.write_bytes(0, 1);
            Self {
                kernel: &*pointer(KERNEL_FLASH.start as usize),
                manifest: &*pointer(MANIFEST_FLASH.start as usize),
                attributes: &*pointer(ATTRIBUTES_FLASH.start as usize),
                #[cfg(feature = "networked")]
                network_settings: &*pointer(
                    tockade_abi::map::NETWORK_SETTINGS_FLASH.start as usize,
                ),
                apps: Memory {
                    flash: Flash {
                        installed: region_mut(APP_FLASH),
                        built_in: region(SERVICE_FLASH),
                        background: region(NETWORK_FLASH),
                    },
                    ram: Ram::new(region_mut(APP_RAM)),
                },
                storage: &mut *pointer(STORAGE_FLASH.start as usize),
                staging: &mut *pointer(STAGING_FLASH.start as usize),
                dma: &mut *pointer::<[u32; DMA_RAM.len as usize / 4]>(DMA_RAM.start as usize),
                status_table: &mut *status_table,
            }
        }
    }

    /// Takes Ethernet's RAM away from the apps.
    pub fn take_ethernet_ram(&mut self) -> Rings {
        self.apps.ram.take(ETHERNET_RAM);
        // SAFETY: the line above panics the second time. It has also dropped the only reference to
        // that RAM, so neither the kernel nor a process can reach it.
        unsafe { Rings::new() }
    }
}

/// # Safety
/// `span` must be memory that never changes.
unsafe fn region(span: Span) -> Region<&'static [u8]> {
    // SAFETY: the caller has promised that.
    Region { address: span.start, bytes: unsafe { &*bytes_at(span) } }
}

/// # Safety
/// `span` must be memory that nothing else refers to.
unsafe fn region_mut(span: Span) -> Region<&'static mut [u8]> {
    // SAFETY: the caller has promised that.
    Region { address: span.start, bytes: unsafe { &mut *bytes_at(span) } }
}

fn bytes_at(span: Span) -> *mut [u8] {
    core::ptr::slice_from_raw_parts_mut(pointer(span.start as usize), span.len as usize)
}
