//! `tockade time`: compares a board's clock with this computer's, or sets it from this computer's.

use std::{path::PathBuf, process::ExitCode, time::Duration};

use jiff::Timestamp;
use miette::bail;
use tockade_loader::{Cable, Port, find_port};

/// Ctrl-] and Ctrl-U.
const TO_AN_EMPTY_PROMPT: &str = "\x1D\x15";
/// A board that is starting or loading does not hear the question.
const ASK_AGAIN_AFTER: Duration = Duration::from_secs(3);
/// A `ds3231` that is in trouble is tried again each second.
const WRITING_TIME: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(100);
/// A board keeps whole seconds, so it cannot be nearer than this.
const AGREEMENT_S: i64 = 2;

#[derive(clap::Args)]
pub struct Args {
    /// Set the board's clock from this computer's
    #[arg(long)]
    set: bool,
    /// A board's serial port, such as /dev/ttyACM0 [default: the running emulator]
    #[arg(long)]
    port: Option<PathBuf>,
    /// Which of the running emulator's nodes [default: its main one]
    #[arg(long, conflicts_with = "port")]
    node: Option<String>,
}

pub fn main(args: Args) -> miette::Result<ExitCode> {
    let mut port = Port::open(&find_port(args.port.as_deref(), args.node.as_deref())?)?;
    crate::print(&report(&mut port, args.set, &Timestamp::now)?)
}

fn report(cable: &mut dyn Cable, set: bool, now: &dyn Fn() -> Timestamp) -> miette::Result<String> {
    let (began, patience) = (cable.now(), cable.patience());
    while cable.now() < began + patience {
        let command = if set { now().strftime("time %F %TZ").to_string() } else { "time".into() };
        let mut heard = String::new();
        match ask(cable, &command, &mut heard)? {
            None => {}
            Some(Answer::Unknown) => {
                return Ok("The board does not know the time, so it stays open. \
                    `tockade time --set` sets it.\n"
                    .into());
            }
            Some(Answer::Refused) => {
                bail!(help = "check this computer's date", "the board refused `{command}`")
            }
            Some(Answer::NoSuchCommand) => {
                bail!(help = "`tockade flash` updates it", "the board's kernel keeps no time")
            }
            Some(Answer::Time { time, text }) => {
                let difference = match time.as_second() - now().as_second() {
                    seconds if seconds.abs() <= AGREEMENT_S => "agrees with".into(),
                    seconds @ 0.. => format!("is {seconds} s ahead of"),
                    seconds => format!("is {} s behind", -seconds),
                };
                if set && let Some(fault) = ds3231_fault(cable, heard)? {
                    bail!(
                        help = "check its wiring and its battery, and set the time again",
                        "the board has the time, but a power cut will lose it, since its ds3231 \
                         has a fault: {}",
                        crate::printable(&fault)
                    );
                }
                return Ok(format!("{text}\nThe board's clock {difference} this computer's.\n"));
            }
        }
    }
    let help = "check that the board is on and this is its port, and close any terminal or other \
        program that is reading the port";
    bail!(help = help, "the board did not answer in {} s", patience.as_secs())
}

enum Answer {
    /// `text` is the time in the board's own zone, and whether the exhibit is open.
    Time {
        time: Timestamp,
        text: String,
    },
    Unknown,
    Refused,
    NoSuchCommand,
}

impl Answer {
    fn read(line: &str) -> Option<Self> {
        Some(match line.trim_end().split_once([':', ';'])? {
            ("time", " not known") => Self::Unknown,
            ("time", text) => {
                let (time, "open" | "closed") = text.trim().split_once(", ")? else { return None };
                Self::Time { time: time.parse().ok()?, text: text.trim().into() }
            }
            ("the time was not set", _) => Self::Refused,
            ("unknown command \"time\"", _) => Self::NoSuchCommand,
            _ => return None,
        })
    }
}

/// The answer is the line straight after the command's echo, since apps can print anything too.
fn ask(cable: &mut dyn Cable, command: &str, heard: &mut String) -> miette::Result<Option<Answer>> {
    cable.send(format!("{TO_AN_EMPTY_PROMPT}{command}\r").as_bytes())?;
    let deadline = cable.now() + ASK_AGAIN_AFTER;
    while cable.now() < deadline {
        *heard += &String::from_utf8_lossy(&cable.receive(POLL)?);
        let echo = format!("{command}\r\n");
        let mut lines = heard.split(&echo).skip(1).filter_map(|rest| rest.split_once('\n'));
        if let Some(answer) = lines.find_map(|(line, _)| Answer::read(line)) {
            return Ok(Some(answer));
        }
    }
    Ok(None)
}

/// Waits while the board writes its `ds3231`, and gives the last news of that chip if it is bad.
fn ds3231_fault(cable: &mut dyn Cable, mut heard: String) -> miette::Result<Option<String>> {
    let deadline = cable.now() + WRITING_TIME;
    while cable.now() < deadline {
        heard += &String::from_utf8_lossy(&cable.receive(POLL)?);
    }
    let news = heard.rsplit_once("ds3231: ").and_then(|(_, rest)| rest.lines().next());
    Ok(news.filter(|&news| news != "working again").map(String::from))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Gives each of its answers in turn, a few bytes at a time, and then falls silent.
    #[derive(Default)]
    struct Board {
        answers: Vec<&'static str>,
        typed: String,
        output: Vec<u8>,
        now: Duration,
    }

    impl Cable for Board {
        fn send(&mut self, bytes: &[u8]) -> Result<(), tockade_loader::Error> {
            self.typed = String::from_utf8_lossy(bytes).trim_matches(char::is_control).into();
            if let Some(answer) = self.answers.pop() {
                let noise = "time: 2031-01-01 00:00:00+00:00, open\r\n";
                self.output.extend(format!("{noise}tock$ {}\r\n{answer}\r\n", self.typed).bytes());
            }
            Ok(())
        }

        fn receive(&mut self, wait: Duration) -> Result<Vec<u8>, tockade_loader::Error> {
            self.now += wait;
            Ok(self.output.drain(..self.output.len().min(13)).collect())
        }

        fn now(&self) -> Duration {
            self.now
        }

        fn patience(&self) -> Duration {
            Duration::from_secs(20)
        }
    }

    fn run(set: bool, answers: &[&'static str]) -> (String, String) {
        let mut board =
            Board { answers: answers.iter().rev().copied().collect(), ..Board::default() };
        let outcome = report(&mut board, set, &|| "2027-07-01T08:00:00.7Z".parse().unwrap());
        (outcome.unwrap_or_else(|error| error.to_string()), board.typed)
    }

    #[test]
    fn the_time_is_sent_in_utc_and_again_if_the_answer_is_garbled() {
        let (said, typed) = run(true, &["tim", "time: 2027-07-01 09:00:00+01:00, closed"]);
        assert_eq!(typed, "time 2027-07-01 08:00:00Z");
        assert_eq!(
            said,
            "2027-07-01 09:00:00+01:00, closed\nThe board's clock agrees with this computer's.\n"
        );
    }

    #[test]
    fn a_setting_fails_if_the_ds3231_is_left_with_a_fault() {
        let (said, _) =
            run(true, &["time: 2027-07-01 08:00:00+00:00, open\r\nds3231: not answering"]);
        assert!(said.ends_with("its ds3231 has a fault: not answering"), "{said}");
        let mended = "time: 2027-07-01 08:00:00+00:00, open\r\n\
            ds3231: not answering\r\nds3231: working again";
        assert!(run(true, &[mended]).0.contains("agrees with"));
    }

    #[test]
    fn each_answer_is_explained() {
        for (answer, explanation) in [
            ("time: 2027-07-01 03:59:00-04:00, open", "is 60 s behind"),
            ("time: 2027-07-01 08:00:09+00:00, open", "is 9 s ahead of"),
            ("time: not known", "does not know the time"),
            ("the time was not set: give a date", "refused"),
            ("unknown command \"time\"; try help", "keeps no time"),
            ("", "did not answer in 20 s"),
        ] {
            let (said, typed) = run(false, &[answer]);
            assert!(said.contains(explanation) && typed == "time", "{answer}: {said}");
        }
    }
}
