//! The commands of the process console.

use tockade_abi::status::{State, Status};
use tockade_exhibit::{Context, DeviceCommand, Supervisor};
use tockade_kernel::{FaultKind, Micros, Process, ProcessControl};

use super::shell::Mode;
use super::terminal::Text;
use super::{reports, time};

/// A full store must be erased and copied before it can save.
const LONGEST_SAVE: Micros = Micros::from_millis(3000);

#[derive(Clone, Copy)]
enum Verb {
    Help,
    List,
    Status,
    Attach,
    Service,
    Audit,
    SelfTest,
    Time,
    Sleep,
    Wake,
    Reset,
    OnProcess(Action),
}

#[derive(Clone, Copy)]
enum Action {
    Describe,
    Stop,
    Start,
    Terminate,
    Boot,
    Fault,
}

const COMMANDS: &[(&str, Verb, &str)] = &[
    ("help", Verb::Help, "show this list"),
    ("list", Verb::List, "show every process"),
    ("status", Verb::Status, "show the time since boot, and totals"),
    ("process", Verb::OnProcess(Action::Describe), "show one process in detail"),
    ("stop", Verb::OnProcess(Action::Stop), "suspend it"),
    ("start", Verb::OnProcess(Action::Start), "resume it"),
    ("terminate", Verb::OnProcess(Action::Terminate), "end it"),
    ("boot", Verb::OnProcess(Action::Boot), "run it afresh after it has ended"),
    ("fault", Verb::OnProcess(Action::Fault), "crash it"),
    ("attach", Verb::Attach, "type to the foreground app, until Ctrl-]"),
    ("service", Verb::Service, "open the service menu"),
    ("audit", Verb::Audit, "print the audits, for tockade audit"),
    ("selftest", Verb::SelfTest, "print facts about the chip, for tockade selftest"),
    ("time", Verb::Time, "show the time, or set it: time 2027-01-31 09:30"),
    ("sleep", Verb::Sleep, "sleep once nobody is playing; sleep now does not wait"),
    ("wake", Verb::Wake, "wake, even out of hours"),
    ("reset", Verb::Reset, "restart the board"),
];

/// Runs a command line, and returns the console's next mode.
pub fn run(
    line: &str,
    device_command: Option<&dyn DeviceCommand>,
    text: &mut Text,
    context: &mut Context,
    control: ProcessControl,
) -> Mode {
    let line = line.trim_ascii();
    let word_end = line.bytes().position(|byte| byte == b' ');
    let (word, rest) = word_end.and_then(|end| line.split_at_checked(end)).unwrap_or((line, ""));
    if let Some(command) = device_command
        && command.name_and_purpose().0.eq_ignore_ascii_case(word)
    {
        command.run(rest, context.now(), &mut |answer| text.line(answer));
        return Mode::Prompt;
    }
    let Some(&(name, verb, _)) = COMMANDS.iter().find(|(name, ..)| name.eq_ignore_ascii_case(word))
    else {
        if !word.is_empty() {
            text.line(format_args!("unknown command \"{word}\"; try help"));
        }
        return Mode::Prompt;
    };

    match (verb, rest.trim_ascii()) {
        (Verb::OnProcess(_), "") => {
            text.line(format_args!("{name} needs a process's name or number; try list"));
        }
        (Verb::OnProcess(action), app) => match find(app, context.processes(control).all()) {
            Ok(index) => act(action, index, text, context, control),
            Err(how_many) => text.line(format_args!("{how_many} is called \"{app}\"; try list")),
        },
        (Verb::Help, "") => help(device_command, text),
        (Verb::List, "") => reports::list(text, context, control),
        (Verb::Status, "") => reports::status(text, context, control),
        (Verb::Attach, "") => return attach(text, context),
        (Verb::Service, "") if Supervisor::new(context, control).open_service() => {
            return attach(text, context);
        }
        (Verb::Service, "") => text.line(format_args!("there is no service app")),
        (Verb::Audit | Verb::SelfTest, words) if words.bytes().any(|byte| byte == b' ') => {
            text.line(format_args!("{name} takes one word after it"));
        }
        (Verb::Audit, _) => return Mode::Auditing { next: 0 },
        (Verb::SelfTest, _) => return Mode::SelfTesting,
        (Verb::Time, typed) => time::run(typed, text, &mut context.shared),
        (Verb::Sleep, "") => {
            context.shared.sleep_when_idle(control);
            text.line(format_args!("sleeping once nobody is playing"));
        }
        (Verb::Sleep, when) if when.eq_ignore_ascii_case("now") => {
            context.shared.sleep_now(control);
            text.line(format_args!("sleeping"));
        }
        (Verb::Sleep, _) => text.line(format_args!("sleep takes only now after it")),
        (Verb::Wake, "") => {
            context.shared.wake();
            text.line(format_args!("waking"));
        }
        (Verb::Reset, "") => {
            text.line(format_args!("resetting"));
            return Mode::Saving { deadline: context.now() + LONGEST_SAVE };
        }
        _ => text.line(format_args!("{name} takes nothing after it")),
    }
    Mode::Prompt
}

fn help(device_command: Option<&dyn DeviceCommand>, text: &mut Text) {
    for (name, verb, purpose) in COMMANDS {
        let argument = if matches!(verb, Verb::OnProcess(_)) { " APP" } else { "" };
        let width = 15 - name.len();
        text.line(format_args!("{name}{argument:width$}{purpose}"));
    }
    if let Some((name, purpose)) = device_command.map(DeviceCommand::name_and_purpose) {
        text.line(format_args!("{name:15}{purpose}"));
    }
    text.line(format_args!("APP is a name or a number from list."));
}

fn attach(text: &mut Text, context: &Context) -> Mode {
    let Some(process) = context.shared.foreground().and_then(|id| context.process(id)) else {
        text.line(format_args!("no app is in the foreground"));
        return Mode::Prompt;
    };
    let app = process.name();
    text.line(format_args!("attached to {app}; Ctrl-] comes back"));
    Mode::Attached
}

/// Finds an app by its exact name, else by its number, else by its name in any letter case.
fn find(app: &str, processes: &[Process]) -> Result<usize, &'static str> {
    let (exact, alike) = (|name: &str| name == app, |name: &str| name.eq_ignore_ascii_case(app));
    match (find_only(processes, &exact), app.parse()) {
        (Ok(index), _) => Ok(index),
        (_, Ok(index)) if index < processes.len() => Ok(index),
        _ => find_only(processes, &alike),
    }
}

fn find_only(
    processes: &[Process],
    is_meant: &dyn Fn(&str) -> bool,
) -> Result<usize, &'static str> {
    let mut found = (0..processes.len()).filter(|&it| is_meant(processes[it].name().trim_ascii()));
    match (found.next(), found.next()) {
        (Some(index), None) => Ok(index),
        (None, _) => Err("no process"),
        _ => Err("more than one process"),
    }
}

fn act(
    action: Action,
    index: usize,
    text: &mut Text,
    context: &mut Context,
    control: ProcessControl,
) {
    let mut supervisor = Supervisor::new(context, control);
    let Status { name, state, .. } = *supervisor.apps().processes().all()[index].status();
    let (app, was_stopped) = (name.as_str(), state == State::Stopped);
    let outcome = match action {
        Action::Describe => return reports::process(index, text, context, control),
        Action::Stop if was_stopped => Ok("is already stopped"),
        Action::Stop => supervisor.set_stopped(index, true).and(Ok("stopped")),
        Action::Start => {
            let news = if was_stopped { "resumed" } else { "is not stopped" };
            supervisor.set_stopped(index, false).and(Ok(news))
        }
        Action::Terminate => supervisor.terminate(index).and(Ok("terminated")),
        Action::Boot => match supervisor.boot(index) {
            Ok(()) => Ok("booted"),
            Err(error) => return text.line(format_args!("{app} was not booted: {error}")),
        },
        Action::Fault => match supervisor.fault(index, FaultKind::Forced.into()) {
            // The kernel prints its own message, so no answer is needed here.
            Ok(()) => return,
            Err(error) => Err(error),
        },
    };
    text.line(format_args!("{app} {}", outcome.unwrap_or("has ended; boot runs it afresh")));
}
