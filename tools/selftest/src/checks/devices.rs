//! The devices that have a wire back to the chip. Their drivers check them all the time, and tell
//! the console of each change, so this restarts the exhibit and listens to it run.

use std::{collections::BTreeMap, time::Duration};

use tockade_abi::{Driver, menu::Method};

use super::speed::has_panel;
use crate::{
    Result,
    Verdict::{self, *},
    ms,
    service::Ending,
    session::Session,
};

/// A radio is the slowest to give up, since it first tries every likely baud rate.
const LISTEN_TIME: Duration = ms(15_000);
const RECOVERY: &str = "working again";

/// The name on the console of the device behind each driver.
const KINDS: [(Driver, &str); 8] = [
    (Driver::Sound, "mp3"),
    (Driver::Stream, "vs1053"),
    (Driver::Radio, "xbee"),
    (Driver::Ninedof, "mma8452q"),
    (Driver::Digits, "ht16k33"),
    (Driver::IButton, "ibutton"),
    (Driver::Serial, "serial"),
    (Driver::Ethernet, "ethernet"),
];
/// How the names start of devices that have no driver to themselves.
const OTHER_KINDS: [&str; 4] = ["ds3231", "nes-pad", "radio-pad", "sd-card"];

pub fn answers(session: &mut Session) -> Result {
    let inventory = session.board.inventory()?;
    let fitted = KINDS.iter().filter(|&&(driver, _)| inventory.drivers.contains(driver));
    let mut news: BTreeMap<String, Vec<String>> =
        fitted.map(|&(_, kind)| (kind.into(), Vec::new())).collect();
    if inventory.devices.iter().any(|device| device.method == Method::Patterns) {
        let display = if has_panel(&mut session.board)? { "panel" } else { "nt35510" };
        news.insert(display.into(), Vec::new());
    }

    session.board.prepare_for_restart()?;
    let mark = session.board.console.mark();
    session.board.restart_by("reset")?;
    let heard_for = session.board.wait(LISTEN_TIME)?.unwrap_or(LISTEN_TIME);
    let lines = session.board.console.since(mark).iter().skip_while(|line| !line.is_banner());
    let mut app_problems = Vec::new();
    for line in lines {
        let Some((name, text)) = line.text.split_once(": ") else { continue };
        if news.contains_key(name) || OTHER_KINDS.iter().any(|kind| name.starts_with(kind)) {
            news.entry(name.into()).or_default().push(text.into());
        } else if name.ends_with(" faulted") || name.starts_with("skipped ") {
            app_problems.push(line.text.clone());
        }
    }

    let quiet = format!("no fault in {} s from a restart", heard_for.as_secs());
    for (name, news) in news {
        let (verdict, text) = judge(&news).unwrap_or((Pass, quiet.clone()));
        session.find_for(&name, verdict, text);
    }
    match app_problems.first() {
        None => session.find_for("apps", Pass, quiet),
        Some(problem) => session.find_for("apps", Fail, problem),
    }
    if inventory.drivers.contains(Driver::Card) { read_card(session) } else { Ok(()) }
}

fn judge(news: &[String]) -> Option<(Verdict, String)> {
    let trouble = news.iter().rfind(|&text| text != RECOVERY)?;
    Some(match news.last() {
        Some(last) if last == RECOVERY => (Warn, format!("{trouble} (it then recovered)")),
        _ => (Fail, trouble.clone()),
    })
}

/// The card's driver does nothing until an app asks.
fn read_card(session: &mut Session) -> Result {
    const BLOCKS_PER_MIB: u32 = 2048;
    let reply = session.board.request("card")?;
    let (verdict, text) = match (&reply.ending, &reply.words("card")[..]) {
        (Ending::Done, [blocks, read]) => {
            (Pass, format!("read {read} blocks from a card of {} MiB", blocks / BLOCKS_PER_MIB))
        }
        _ => (Fail, "the card cannot be read; push it home, or shorten its wires".into()),
    };
    session.find_for("sd-card", verdict, text);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_device_is_judged_by_its_last_news() {
        let verdict = |news: &[&str]| {
            judge(&news.iter().map(ToString::to_string).collect::<Vec<_>>()).map(|it| it.0)
        };
        assert_eq!(verdict(&[]), None);
        assert_eq!(verdict(&["no card", RECOVERY]), Some(Warn));
        assert_eq!(verdict(&["no card", RECOVERY, "no card"]), Some(Fail));
    }
}
