//! The low-level debug driver. Messages outlive their process, since an app exits after an alert.

use core::mem;

use heapless::Vec;
use tockade_abi::ErrorCode;
use tockade_abi::driver::debug;
use tockade_exhibit::Apps;
use tockade_kernel::Command;

use super::terminal::Text;

#[derive(Default)]
pub struct DebugMessages {
    dropped: u32,
    /// Oldest first.
    queue: Vec<Command, 16>,
}

impl DebugMessages {
    pub fn post(&mut self, command: Command) -> Result<(), ErrorCode> {
        if !matches!(command.number, debug::ALERT | debug::PRINT_1 | debug::PRINT_2) {
            return Err(ErrorCode::NoSupport);
        }
        // After one message is dropped, drop the rest until the count is printed, to keep the
        // order.
        if self.dropped > 0 || self.queue.push(command).is_err() {
            self.dropped = self.dropped.saturating_add(1);
        }
        Ok(())
    }

    /// Says whether there was anything to print.
    pub fn print_next(&mut self, text: &mut Text, apps: Apps) -> bool {
        if self.queue.is_empty() {
            let count = mem::take(&mut self.dropped);
            if count > 0 {
                text.line(format_args!("{count} more debug messages came too fast to print"));
            }
            return count > 0;
        }
        let Command { caller, number, arguments, .. } = self.queue.remove(0);
        // An install may have removed the app since it sent the message.
        let app = apps.processes().all().get(caller.index()).map_or("an app", |app| app.name());
        match (number, &arguments) {
            (debug::ALERT, [debug::ALERT_PANIC, _]) => text.line(format_args!("{app} panicked")),
            (debug::ALERT, [debug::ALERT_WRONG_LOCATION, _]) => {
                text.line(format_args!("{app} is not at the address that it was linked for"));
            }
            (debug::ALERT, [code, _]) => text.line(format_args!("{app} raised alert {code:#x}")),
            (debug::PRINT_1, [value, _]) => text.line(format_args!("{app} prints {value:#x}")),
            (_, [first, second]) => text.line(format_args!("{app} prints {first:#x} {second:#x}")),
        }
        true
    }
}
