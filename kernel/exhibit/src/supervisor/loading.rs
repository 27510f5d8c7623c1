//! Filling and emptying the process table: the installed apps, and the service app.

use tockade_abi::driver::SERVICE_DRIVERS;
use tockade_abi::manifest::{Policy, Restart};
use tockade_kernel::AppFlashWrite;

use super::Supervisor;
use crate::app::{Record, Role};
use crate::notice::Notice;
use crate::trouble::Change;

impl Supervisor<'_> {
    /// [Reads the apps](Self::read_apps), and starts those that run from power-on.
    pub fn load_apps(&mut self) {
        self.read_apps();
        self.boot_at_power_on();
    }

    /// Reads the apps from flash afresh. The console is told why any app cannot run.
    pub fn read_apps(&mut self) {
        let (manifest, exhibit) = (self.exhibit.manifest, &mut *self.exhibit);
        exhibit.change_troubles(Change::AppsForgotten);
        self.processes.load_apps(&|name| manifest.policy(name).drivers, &mut |skipped| {
            exhibit.post(Notice::Skipped(skipped));
            exhibit.change_troubles(Change::Skipped(skipped));
        });
        let first = self.processes.first_installed();
        exhibit.records.truncate(first);
        for process in &self.processes.all()[first..] {
            let policy = manifest.policy(self.processes.name_at(process.name_in_flash()));
            exhibit
                .records
                .push(Record::new(process, self.processes, policy, Role::Installed))
                .ok();
        }
        // The first app that the exhibit's file lists keeps the foreground, even if a guest is
        // installed before it in flash.
        let (apps, first_listed) = (self.processes.all(), manifest.apps[0].name.as_str());
        let by_name = (first..apps.len()).find(|&index| apps[index].name() == first_listed);
        let by_address =
            apps.iter().position(|app| app.flash().start == manifest.foreground_address);
        exhibit.first_game = by_name.or(by_address);
        self.summarise();
    }

    /// Ends and forgets every app in front, and lends their flash to be rewritten.
    pub fn unload_apps(&mut self, capability: AppFlashWrite) -> &mut [u8] {
        if !self.indices_in_front().is_empty() {
            self.truncate(self.processes.first_installed());
            self.exhibit.notices.drop_all();
        }
        self.exhibit.change_troubles(Change::AppsForgotten);
        self.processes.unload_apps(capability)
    }

    /// While an install is under way, no app in front runs or has the foreground. `None` ends that.
    pub fn set_loading(&mut self, percent: Option<u8>) {
        if core::mem::replace(&mut self.exhibit.loading_percent, percent) != percent {
            let now = self.now();
            self.exhibit.records.iter_mut().for_each(|record| record.excuse_silence(now));
            self.processes.set_paused(percent.is_some());
            self.summarise();
        }
    }

    /// Ends the apps in front, starts the service app, and returns whether that is now open. When
    /// it ends, or another app is booted, the apps start as at power-on.
    pub fn open_service(&mut self) -> bool {
        let policy = Policy { drivers: SERVICE_DRIVERS, restart: Restart::Never };
        if !self.exhibit.is_in_service()
            && !self.exhibit.is_loading()
            && let Some(index) = self.processes.load_built_in_app(policy.drivers)
        {
            let process = &self.processes.all()[index];
            let record = Record::new(process, self.processes, policy, Role::Service);
            self.exhibit.records.push(record).ok();
            self.exhibit.end_sleep();
            self.retire_each(|_| true);
            self.start(index);
        }
        self.exhibit.is_in_service()
    }

    pub(super) fn close_service(&mut self) {
        if self.exhibit.is_in_service() {
            self.truncate(self.apps().count() - 1);
            self.boot_at_power_on();
        }
    }

    fn truncate(&mut self, len: usize) {
        self.processes.truncate(len);
        self.exhibit.records.truncate(len);
        self.summarise();
    }
}
