//! The answers to `list`, `status` and `process`.

use core::fmt;

use tockade_abi::DriverSet;
use tockade_abi::manifest::Restart;
use tockade_abi::status::Status;
use tockade_exhibit::{Apps, Context, Pause};
use tockade_kernel::{Activity, Instant, Process, ProcessControl};

use super::terminal::Text;

pub fn list(text: &mut Text, context: &Context, control: ProcessControl) {
    let processes = context.processes(control).all();
    if processes.is_empty() {
        return text.line(format_args!("there are no apps"));
    }
    let width = processes.iter().map(|it| it.name().len()).fold("name".len(), usize::max);
    text.line(format_args!("#  {:width$}  state       restarts  faults    syscalls", "name"));
    for (index, process) in processes.iter().enumerate() {
        let Status { state, restarts, faults, syscalls, .. } = process.status();
        let (name, state, place) = (process.name(), state.name(), place(process, context, control));
        text.line(format_args!(
            "{index}  {name:width$}  {state:10}{restarts:10} {faults:7} {syscalls:11}{place}"
        ));
    }
}

pub fn status(text: &mut Text, context: &Context, control: ProcessControl) {
    let processes = context.processes(control).all();
    let seconds = (context.now() - Instant(0)).seconds() as u32;
    let (hours, minutes, seconds) = (seconds / 3600, seconds / 60 % 60, seconds % 60);
    let active = processes.iter().filter(|process| process.is_alive()).count();
    let total = |of: fn(&Status) -> u32| {
        processes.iter().map(|process| of(process.status())).fold(0, u32::saturating_add)
    };
    field(text, "up for", &format_args!("{hours}:{minutes:02}:{seconds:02}"));
    field(text, "processes", &processes.len());
    field(text, "active", &active);
    field(text, "faults", &total(|status| status.faults));
    field(text, "expired slices", &total(|status| status.expired_slices));
    for (what, tally) in context.shared.counters() {
        field(text, what, &tally);
    }
}

pub fn process(index: usize, text: &mut Text, context: &Context, control: ProcessControl) {
    let Some(process) = Apps::new(context, control).get(index) else { return };
    let (status, policy) = (process.status(), process.policy());
    field(text, "name", &process.name());
    field(
        text,
        "state",
        &format_args!("{}{}", status.state.name(), place(&process, context, control)),
    );
    if let Activity::YieldedFor { driver, slot } = process.activity() {
        field(text, "waiting for", &format_args!("driver {driver:#x}, upcall {slot}"));
    }
    match process.pause() {
        Some(Pause::Restart { at }) => {
            field(
                text,
                "restarts in",
                &format_args!("{} ms", (at - context.now()).millis() as u32),
            );
        }
        Some(Pause::SetAside { until }) => {
            let seconds = (until - context.now()).seconds() as u32;
            field(text, "tried again in", &format_args!("{seconds} s"));
        }
        None => {}
    }
    field(text, "flash", &process.flash());
    field(text, "RAM", &process.ram());
    field(text, "break", &format_args!("{:#010x}", process.program_break()));
    field(text, "stack pointer", &format_args!("{:#010x}", process.stack_pointer()));
    field(text, "drivers", &Names(policy.drivers));
    let restart = match policy.restart {
        Restart::BackOff => "back-off",
        Restart::Always => "always",
        Restart::Never => "never",
    };
    field(text, "restart policy", &restart);
    field(text, "restarts", &status.restarts);
    field(text, "faults", &status.faults);
    field(text, "syscalls", &status.syscalls);
    field(text, "expired slices", &status.expired_slices);
    field(text, "queued events", &process.queued_events());
    field(text, "dropped events", &status.dropped_upcalls);
    if let Some(code) = process.exit_code() {
        field(text, "exit code", &code.cast_signed());
    }
    if let Some(report) = process.last_fault() {
        field(text, "last fault", &report);
    }
}

fn place(process: &Process, context: &Context, control: ProcessControl) -> &'static str {
    let background = context.processes(control).background().map(Process::id);
    match Some(process.id()) {
        id if id == context.shared.foreground() => "  foreground",
        id if id == background => "  background",
        _ => "",
    }
}

fn field(text: &mut Text, label: &str, value: &dyn fmt::Display) {
    text.line(format_args!("{label:15} {value}"));
}

struct Names(DriverSet);

impl fmt::Display for Names {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut names = self.0.iter().map(|driver| driver.name());
        f.write_str(names.next().unwrap_or("none"))?;
        names.try_for_each(|name| write!(f, " {name}"))
    }
}
