//! Filling and emptying the process table.

use tockade_abi::manifest::{Policy, Restart};
use tockade_abi::map::{APP_FLASH, SERVICE_FLASH};
use tockade_abi::tbf::{self, Header};
use tockade_abi::{DriverSet, MAX_PROCESSES, Span};
use zerocopy::FromZeros;

use super::lifecycle::retire;
use crate::app::{App, Entry};
use crate::notice::{self, Notice};
use crate::{Process, SkipReason, System};

impl System<'_> {
    /// Reads the apps from flash afresh, and starts those that run from power-on. A notice says why
    /// for each that cannot run.
    pub fn load_apps(&mut self) {
        self.truncate_table(0);
        let mut next = Some(APP_FLASH.start);
        while let Some(address) = next {
            self.load_app(address);
            next = self.entry_after(address);
        }
        // The first app that the exhibit lists keeps the foreground, even if a guest is below it.
        let first_listed = self.manifest.apps[0].name.as_str();
        let app =
            self.processes.iter().find(|it| !it.name().is_empty() && it.name() == first_listed);
        self.foreground_address =
            app.map_or(self.manifest.foreground_address, |app| app.flash().start);
        self.boot_at_power_on();
    }

    /// Ends and forgets every process, and lends their flash to be rewritten.
    pub fn unload_apps(&mut self) -> &mut [u8] {
        if !self.processes.is_empty() {
            self.truncate_table(0);
            self.notices.drop_all();
        }
        self.memory.flash
    }

    /// A number that changes whenever a process joins or leaves the table.
    pub fn loads(&self) -> u32 {
        self.loads
    }

    pub fn app_flash(&self) -> &[u8] {
        self.memory.flash
    }

    /// Whether the first entry of `chain` could run at `address`, if it were enabled and alone.
    pub fn check_app(&self, chain: &[u8], address: u32) -> Result<(), SkipReason> {
        self.admit_alone(chain, address).map(drop)
    }

    /// Ends every process and starts the service app, if the image has one. When that ends, or
    /// another is booted, the apps start as at power-on.
    pub fn open_service(&mut self) -> bool {
        if self.is_in_service() || self.loading.is_some() {
            return self.is_in_service();
        }
        let Ok(Some(app)) = &self.admit_alone(self.memory.service_flash, SERVICE_FLASH.start)
        else {
            return false;
        };
        for process in self.processes.iter_mut().filter(|process| process.is_resident()) {
            retire(process, self.round_began);
        }
        self.push(app, Policy { drivers: DriverSet::SERVICE, restart: Restart::Never });
        self.start(self.processes.len() - 1);
        true
    }

    pub fn is_in_service(&self) -> bool {
        self.processes.last().is_some_and(Process::is_service)
    }

    pub(crate) fn close_service(&mut self) {
        if self.is_in_service() {
            self.truncate_table(self.processes.len() - 1);
            self.boot_at_power_on();
        }
    }

    /// App flash from `address` on.
    fn chain_from(&self, address: u32) -> &[u8] {
        self.memory.flash.get((address - APP_FLASH.start) as usize..).unwrap_or_default()
    }

    fn entry_after(&self, address: u32) -> Option<u32> {
        let (entry, _) = tbf::split_first(self.chain_from(address)).ok()?;
        Some(address + entry.len() as u32)
    }

    fn load_app(&mut self, address: u32) {
        let bytes = self.chain_from(address);
        let (app, reason) = match &Header::parse(bytes) {
            // Padding, or the end, which is anything that is not a header, such as erased flash.
            Ok(None) | Err(tbf::Error::NotTbf) => return,
            Err(error) => (None, SkipReason::Malformed(*error)),
            Ok(Some(header)) => {
                let entry = Entry { header, bytes, address };
                match &self.admit(&entry) {
                    Ok(app) => return self.push(app, self.manifest.policy(header.name)),
                    Err(reason) => (Some(entry.name()), *reason),
                }
            }
        };
        self.notices.post(Notice::Skipped { address, app, reason });
    }

    fn admit(&self, entry: &Entry) -> Result<App, SkipReason> {
        if !entry.header.enabled {
            Err(SkipReason::Disabled)
        } else if self.processes.len() == MAX_PROCESSES {
            Err(SkipReason::TableFull)
        } else {
            entry.admit(self.can_fence, &|block| self.find_obstacle(block))
        }
    }

    /// Padding gives `None`.
    fn admit_alone(&self, bytes: &[u8], address: u32) -> Result<Option<App>, SkipReason> {
        match &Header::parse(bytes) {
            Ok(Some(header)) => {
                Entry { header, bytes, address }.admit(self.can_fence, &|_| None).map(Some)
            }
            Ok(None) => Ok(None),
            Err(error) => Err(SkipReason::Malformed(*error)),
        }
    }

    /// Another's RAM in `block`. Fixed addresses have first claim, even those of apps further on.
    fn find_obstacle(&self, block: Span) -> Option<Span> {
        if let Some(process) = self.processes.iter().find(|it| it.ram().overlaps(block)) {
            return Some(process.ram());
        }
        let mut address = APP_FLASH.start;
        loop {
            let bytes = self.chain_from(address);
            if let Ok(Some(header @ Header { enabled: true, .. })) = &Header::parse(bytes)
                && let Some(ram) = (Entry { header, bytes, address }).claim()
                && ram.overlaps(block)
            {
                return Some(ram);
            }
            address = self.entry_after(address)?;
        }
    }

    fn push(&mut self, app: &App, policy: Policy) {
        if let Some(status) = self.spare_statuses.pop() {
            let name = notice::name(&self.memory, app.name);
            let process =
                Process::new(self.processes.len(), *app, name, policy, self.routes.drivers, status);
            self.processes.push(process).ok();
            self.loads = self.loads.wrapping_add(1);
        }
    }

    fn truncate_table(&mut self, len: usize) {
        while self.processes.len() > len
            && let Some(Process { status, .. }) = self.processes.pop()
        {
            status.zero();
            self.spare_statuses.push(status).ok();
        }
        (self.loads, self.changed) = (self.loads.wrapping_add(1), true);
    }
}
