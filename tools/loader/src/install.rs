//! Installs or uninstalls one app by tockloader's protocol. The caller moves the bytes and keeps
//! the time.

use std::{collections::VecDeque, mem, time::Duration};

use tockade_abi::{Span, map::APP_FLASH, tbf};

use crate::{
    App, Error, Layout, Verdict, VerdictReader,
    app::flash,
    layout::Survey,
    link::Link,
    wire::{ERASED, PAGE_BYTES, Reply, Request},
};

/// Longer than the slowest commit, and than the board's own timeout.
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Clone, Debug)]
pub enum Change {
    /// Adds the app, or replaces the one of its name.
    Install(App),
    Uninstall(String),
}

impl Change {
    pub fn app_name(&self) -> &str {
        match self {
            Self::Install(app) => app.name(),
            Self::Uninstall(name) => name,
        }
    }
}

#[derive(Debug)]
pub struct Install {
    change: Change,
    link: Link,
    state: State,
    /// Where the app goes, or was, once that is known.
    place: Span,
    /// The CRC that the board will give for that place, once it holds the new app.
    crc: u32,
    /// The board restarted after it was told to commit, so its verdict was lost.
    is_in_doubt: bool,
    text: Vec<u8>,
}

#[derive(Debug)]
enum State {
    New,
    Pinging,
    Surveying(Survey),
    /// The first step is the one that has been sent.
    Writing {
        steps: VecDeque<Step>,
        of: usize,
    },
    /// The CRC of the app's place has been asked for, to settle a doubt.
    Checking,
    /// `fault` is what to say unless the board gives a reason of its own.
    Judging {
        since: Duration,
        reader: VerdictReader,
        fault: Option<Error>,
    },
    Over(Result<Span, Error>),
}

#[derive(Debug)]
pub(crate) struct Step {
    pub request: Request,
    /// What the payload must be, if that matters.
    pub reply: Option<Vec<u8>>,
}

impl Install {
    pub fn new(app: App) -> Self {
        Self::of(Change::Install(app))
    }

    pub fn of(change: Change) -> Self {
        Self {
            change,
            link: Link::new(PATIENCE),
            state: State::New,
            place: Span::default(),
            crc: 0,
            is_in_doubt: false,
            text: Vec::new(),
        }
    }

    /// Reports that the board has lost power or been reset. If it had been told to commit, it may
    /// finish at its next boot, so further steps ask it what its flash holds.
    pub fn interrupt(&mut self) {
        self.is_in_doubt |= self.is_committing();
        self.link = Link::new(PATIENCE);
        match self.state {
            State::Over(_) => {}
            _ if self.is_in_doubt => self.state = State::New,
            _ => self.state = State::Over(Err(Error::Interrupted)),
        }
    }

    /// Whether the last step told the board to commit.
    pub fn is_committing(&self) -> bool {
        matches!(self.state, State::Judging { fault: None, .. })
    }

    /// An install that writes nothing, and only finds out whether this one's change was made.
    pub fn inquiry(&self) -> Self {
        Self {
            place: self.place,
            crc: self.crc,
            is_in_doubt: true,
            ..Self::of(self.change.clone())
        }
    }

    /// Whether only the board's next boot can tell if the change was made.
    pub fn is_in_doubt(&self) -> bool {
        self.is_in_doubt
    }

    /// Takes what the console has sent since the last call, and gives what to send to it.
    pub fn step(&mut self, received: &[u8], now: Duration) -> Vec<u8> {
        let reply = self.link.receive(received, now);
        let text = mem::take(&mut self.link.text);
        self.state = match (mem::replace(&mut self.state, State::New), reply) {
            (over @ State::Over(_), _) => over,
            (_, Err(error)) => State::Over(Err(error)),
            (state, Ok(reply)) => self.next(state, reply, &text, now),
        };
        self.text.extend(text);
        self.link.take_output()
    }

    pub fn percent(&self) -> u8 {
        match &self.state {
            _ if self.is_in_doubt => 100,
            State::New | State::Pinging | State::Surveying(_) => 0,
            State::Writing { steps, of } => (100 * (of - steps.len()) / of) as u8,
            State::Checking | State::Judging { .. } | State::Over(_) => 100,
        }
    }

    /// What the console has sent besides the protocol.
    pub fn take_text(&mut self) -> Vec<u8> {
        mem::take(&mut self.text)
    }

    /// Once it is over: the app's place, or why nothing changed.
    pub fn verdict(&self) -> Option<&Result<Span, Error>> {
        match &self.state {
            State::Over(verdict) => Some(verdict),
            _ => None,
        }
    }

    pub fn into_verdict(self) -> Option<Result<Span, Error>> {
        match self.state {
            State::Over(verdict) => Some(verdict),
            _ => None,
        }
    }

    fn next(&mut self, state: State, reply: Option<Reply>, text: &[u8], now: Duration) -> State {
        let judging = |fault| State::Judging { since: now, reader: Default::default(), fault };
        match (state, reply) {
            (State::New, _) => self.ask(Request::Ping, now, State::Pinging),
            (State::Pinging, Some(_)) => self.survey(Survey::new(), now),
            (State::Surveying(mut survey), Some(Ok(bytes))) => {
                survey.accept(bytes);
                self.survey(survey, now)
            }
            (State::Checking, Some(Ok(crc))) => self.settle(crc == self.crc.to_le_bytes(), now),
            (State::Surveying(_) | State::Checking, Some(Err(code))) => {
                self.ask(Request::Exit, now, State::Over(Err(Error::Reply(code))))
            }
            (State::Writing { mut steps, of }, Some(Ok(reply))) => {
                if steps.pop_front().and_then(|step| step.reply).is_some_and(|due| due != reply) {
                    // An exit would commit the damage. Silence makes the board drop it.
                    return judging(Some(Error::Damaged));
                }
                match steps.front() {
                    Some(step) => self.ask(step.request.clone(), now, State::Writing { steps, of }),
                    None => self.ask(Request::Exit, now, judging(None)),
                }
            }
            (State::Writing { .. }, Some(Err(code))) => {
                self.ask(Request::Exit, now, judging(Some(Error::Reply(code))))
            }
            (State::Judging { since, mut reader, fault }, _) => match (reader.push(text), fault) {
                (Some(Verdict::Refused(reason)), _) => State::Over(Err(Error::Refused(reason))),
                (Some(_), Some(fault)) => State::Over(Err(fault)),
                (Some(verdict), None) => State::Over(verdict.into_result().map(|()| self.place)),
                (None, _) if now > since + PATIENCE => State::Over(Err(Error::NoAnswer)),
                (None, fault) => State::Judging { since, reader, fault },
            },
            (state, _) => state,
        }
    }

    fn ask(&mut self, request: Request, now: Duration, then: State) -> State {
        self.link.ask(request, now);
        then
    }

    fn survey(&mut self, mut survey: Survey, now: Duration) -> State {
        if let Some((address, len)) = survey.next {
            return self.ask(Request::Read { address, len }, now, State::Surveying(survey));
        }
        if self.is_in_doubt {
            return self.check(&survey.layout, now);
        }
        match self.plan(&mut survey.layout) {
            Ok(steps) => {
                let first = steps[0].request.clone();
                self.ask(first, now, State::Writing { of: steps.len(), steps })
            }
            Err(error) => self.ask(Request::Exit, now, State::Over(Err(error))),
        }
    }

    fn plan(&mut self, layout: &mut Layout) -> Result<VecDeque<Step>, Error> {
        let app_steps = match &self.change {
            Change::Install(app) => {
                let tbf = layout.place(app)?.variants.remove(0);
                (self.place, self.crc) = (flash(&tbf), crc32fast::hash(&tbf.bytes));
                write(self.place.start, &tbf.bytes)
            }
            Change::Uninstall(name) => {
                self.place = layout.remove(name)?;
                Vec::new()
            }
        };
        Ok(steps(layout, app_steps))
    }

    /// Finds out from the board's apps whether an interrupted commit was finished.
    fn check(&mut self, layout: &Layout, now: Duration) -> State {
        let is_listed = layout.apps.iter().any(|app| app.flash == self.place);
        match self.change {
            Change::Install(_) if is_listed => {
                self.ask(Request::Crc(self.place), now, State::Checking)
            }
            Change::Install(_) => self.settle(false, now),
            Change::Uninstall(ref name) => self.settle(layout.find(name).is_none(), now),
        }
    }

    fn settle(&mut self, was_made: bool, now: Duration) -> State {
        let verdict = if was_made { Ok(self.place) } else { Err(Error::Interrupted) };
        self.ask(Request::Exit, now, State::Over(verdict))
    }
}

/// Any new app, the headers of any new padding, and the end of the list.
pub(crate) fn steps(layout: &Layout, app_steps: Vec<Step>) -> VecDeque<Step> {
    // tockloader looks below the apps before it rearranges them. From that the board knows to
    // commit nothing unless the end of the list follows.
    let look = Request::Read { address: APP_FLASH.start - 1, len: 1 };
    let mut steps = vec![Step { request: look, reply: None }];
    steps.extend(app_steps);
    for gap in layout.gaps().filter(|gap| !layout.padding.contains(gap)) {
        steps.extend(write(gap.start, &tbf::padding(gap.len)));
    }
    steps.push(Step { request: Request::ErasePage { address: layout.end() }, reply: None });
    steps.into()
}

/// The pages that tockloader would send, each run of them followed by its CRC. Of a stretch of
/// zeros it sends only the first page, and the board supplies the rest.
pub(crate) fn write(address: u32, bytes: &[u8]) -> Vec<Step> {
    let mut bytes = bytes.to_vec();
    bytes.resize(bytes.len().next_multiple_of(PAGE_BYTES), ERASED);
    let pages: Vec<_> = bytes.chunks(PAGE_BYTES).collect();
    let is_zero = |page: &[u8]| page.iter().all(|&byte| byte == 0);
    let sent: Vec<_> = (0..pages.len())
        .filter(|&n| !is_zero(pages[n]) || !is_zero(pages[n.saturating_sub(1)]))
        .collect();

    let mut steps = Vec::new();
    for run in sent.chunk_by(|a, b| a + 1 == *b) {
        let address_of = |page: usize| address + (page * PAGE_BYTES) as u32;
        steps.extend(run.iter().map(|&page| Step {
            request: Request::WritePage { address: address_of(page), bytes: pages[page].to_vec() },
            reply: None,
        }));
        let bytes = &bytes[run[0] * PAGE_BYTES..][..run.len() * PAGE_BYTES];
        steps.push(Step {
            request: Request::Crc(Span::new(address_of(run[0]), bytes.len() as u32)),
            reply: Some(crc32fast::hash(bytes).to_le_bytes().to_vec()),
        });
    }
    steps
}
