//! All that a board holds besides its firmware: its apps, and every record in its store. Only
//! the credits that have not been played are left out.

mod file;
mod records;
mod summary;

use tockade_abi::{
    Span,
    map::{APP_FLASH, STORAGE_FLASH},
    tbf,
};
use tockade_image::{nameplate, package::Tbf};
use tockade_store::FIRST_RECORD;

use self::records::Records;
pub use self::summary::Summary;
use crate::{
    App, Cable, Error, Installed, Layout, Verdict,
    install::{self, Step},
    session::{Session, await_verdict},
    wire::{ERASED, PAGE_BYTES, Request, code},
};

/// Where a session that has opened the store reads the half in use, and writes its replacement.
const STORE_WINDOW: Span = Span::new(STORAGE_FLASH.start, STORAGE_FLASH.len / 2);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Backup {
    /// The [`nameplate`] of the board that it is for.
    board: String,
    /// In order of address, each with its TBF.
    apps: Vec<(Installed, Vec<u8>)>,
    records: Records,
}

impl Backup {
    /// Reads a board while its games go on running. Also returns a sentence about each app
    /// that was left out, because it would make a board refuse the whole backup.
    pub fn take(cable: &mut dyn Cable) -> Result<(Self, Vec<String>), Error> {
        Self::take_with_progress(cable, |_| {})
    }

    /// As [`take`](Self::take). `progress` is given a percentage, which falls if a part is read again.
    pub fn take_with_progress(
        cable: &mut dyn Cable,
        mut progress: impl FnMut(u8),
    ) -> Result<(Self, Vec<String>), Error> {
        let mut report = |bytes| progress((100 * bytes / (STORE_WINDOW.len + APP_FLASH.len)) as u8);
        let (board, half, app_flash) = Session::read_only(cable, |session| {
            let board = open_store(session)?;
            let half = session.copy(STORE_WINDOW, &mut report)?;
            Ok((board, half, session.copy(APP_FLASH, |bytes| report(STORE_WINDOW.len + bytes))?))
        })?;
        Self::of_flash(board, &app_flash, &half)
    }

    /// As [`take`](Self::take), from the bytes of `APP_FLASH`, and of the store or its active half.
    pub fn of_flash(
        board: String,
        app_flash: &[u8],
        store: &[u8],
    ) -> Result<(Self, Vec<String>), Error> {
        let (mut apps, mut left_out) = (Vec::new(), Vec::new());
        for app in Layout::of(app_flash).apps {
            let offset = (app.flash.start - APP_FLASH.start) as usize;
            let tbf = app_flash[offset..][..app.flash.len as usize].to_vec();
            match flaw(&app, &tbf) {
                Some(flaw) => left_out.push(format!("{:?} is left out, because {flaw}", app.name)),
                None => apps.push((app, tbf)),
            }
        }
        let records = Records::read(store).ok_or(Error::NewerStore)?;
        Ok((Self { board, apps, records }, left_out))
    }

    /// Refuses a backup that was taken from another exhibit or node than `present` was.
    pub fn check_suits(&self, present: &Self) -> Result<(), Error> {
        self.check_is_for(&present.board)
    }

    /// Makes this a backup for the exhibit and node that `present` was taken from.
    pub fn readdress_to(&mut self, present: &Self) {
        self.board.clone_from(&present.board);
    }

    pub fn replace_apps_with(&mut self, other: &Self) {
        self.apps.clone_from(&other.apps);
    }

    /// Moves or drops each app whose RAM a device has on the board that `present` was taken from,
    /// since that board would refuse the whole backup. `relink` finds the same build of an app for
    /// other slots. Returns a sentence about each such app. Its records stay in any case.
    pub fn make_way_for(
        &mut self,
        reserved_ram: Vec<Span>,
        present: &Self,
        relink: impl Fn(&Tbf) -> Vec<Tbf>,
    ) -> Vec<String> {
        let has_lost_ram = |app: &Installed| {
            app.ram.is_some_and(|ram| reserved_ram.iter().any(|taken| taken.overlaps(ram)))
        };
        let displaced = Vec::from_iter(self.apps.extract_if(.., |(app, _)| has_lost_ram(app)));
        let apps = self.apps.iter().map(|(app, _)| app.clone()).collect();
        let mut layout = Layout { apps, reserved_ram, ..Layout::default() };
        let mut place = |variants: Vec<Tbf>| {
            let app = Some(App { variants }).filter(|app| !app.variants.is_empty())?;
            let tbf = layout.place(&app).ok()?.variants.pop()?;
            self.apps.push((layout.find(&tbf.name)?.clone(), tbf.bytes));
            Some(())
        };
        let explain = |(app, tbf): (Installed, Vec<u8>)| {
            let own = present.apps.iter().filter(|(other, _)| other.name == app.name);
            let fate = if place(Tbf::parse(&tbf).map_or(Vec::new(), |it| relink(&it))).is_some() {
                "it goes in another slot"
            } else if place(own.filter_map(|(_, tbf)| Tbf::parse(tbf).ok()).collect()).is_some() {
                "the board keeps its own copy"
            } else {
                "it is left out. Its scores are restored: install its TAB afterwards"
            };
            format!("A device of this board has the RAM of {:?}, so {fate}.", app.name)
        };
        let sentences = displaced.into_iter().map(explain).collect();
        self.apps.sort_by_key(|(app, _)| app.flash.start);
        sentences
    }

    /// The store's keys and values, in the order of the keys.
    pub fn records(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        self.records.iter()
    }

    /// Each app's address and TBF, in the order of flash.
    pub fn apps(&self) -> impl Iterator<Item = (u32, &[u8])> {
        self.apps.iter().map(|(app, tbf)| (app.flash.start, tbf.as_slice()))
    }

    /// Replaces all of the board's apps and stored data in one commit. After any error but
    /// [`Error::InDoubt`], nothing has changed.
    pub fn restore(&self, cable: &mut dyn Cable) -> Result<(), Error> {
        let mut session = Session::begin(cable)?;
        let steps = match self.plan(&mut session) {
            Ok(steps) => steps,
            Err(error) => return session.exit().and(Err(error)),
        };
        let sent = steps.into_iter().try_for_each(|Step { request, reply }| {
            let answer = session.ask(request)?;
            if reply.is_some_and(|due| due != answer) { Err(Error::Damaged) } else { Ok(()) }
        });
        match sent {
            Err(Error::Damaged | Error::Reply(code::GARBLED | code::UNKNOWN)) => {
                // A ping drops what was written, so that the exit cannot commit the damage.
                session.ask(Request::Ping)?;
                return session.exit().and(Err(Error::Damaged));
            }
            // The board's verdict explains any other error code.
            Ok(()) | Err(Error::Reply(_)) => {}
            // Left alone, the board drops what was written.
            Err(error) => return Err(error),
        }
        match (session.exit().and_then(|()| await_verdict(cable)), sent) {
            (Ok(Verdict::Refused(reason)), _) => Err(Error::Refused(reason)),
            (_, Err(error)) => Err(error),
            (Ok(verdict), Ok(())) => verdict.into_result(),
            (Err(_), Ok(())) => Err(Error::InDoubt),
        }
    }

    /// The requests that write the store, and then those of the apps that the board lacks.
    fn plan(&self, session: &mut Session) -> Result<Vec<Step>, Error> {
        self.check_is_for(&open_store(session)?)?;
        let mut writes = write_store(self.records.encode());
        for (address, tbf) in self.apps() {
            if !session.holds(address, tbf)? {
                writes.extend(install::write(address, tbf));
            }
        }
        let apps = self.apps.iter().map(|(app, _)| app.clone()).collect();
        Ok(install::steps(&Layout { apps, ..Layout::default() }, writes).into())
    }

    fn check_is_for(&self, board: &str) -> Result<(), Error> {
        if self.board == board {
            Ok(())
        } else {
            Err(Error::OtherBoard { backup: self.board.clone(), board: board.into() })
        }
    }
}

/// Returns the board's nameplate.
fn open_store(session: &mut Session) -> Result<String, Error> {
    match session.ask(Request::OpenStore) {
        Err(Error::Reply(code::UNKNOWN)) => Err(Error::NoBackups),
        reply => {
            reply.and_then(|_| Ok(nameplate::decode(&session.copy(nameplate::FLASH, |_| {})?)))
        }
    }
}

/// Every page of the encoded records, in order, and then their CRC. There is always a page, since
/// that is what tells the board to replace its store.
fn write_store(mut records: Vec<u8>) -> Vec<Step> {
    records.resize(records.len().max(1).next_multiple_of(PAGE_BYTES), ERASED);
    let span = Span::new(STORE_WINDOW.start + FIRST_RECORD as u32, records.len() as u32);
    let pages = records.chunks(PAGE_BYTES).zip((span.start..).step_by(PAGE_BYTES));
    let writes = pages.map(|(page, address)| Step {
        request: Request::WritePage { address, bytes: page.into() },
        reply: None,
    });
    let crc = crc32fast::hash(&records).to_le_bytes();
    writes.chain([Step { request: Request::Crc(span), reply: Some(crc.into()) }]).collect()
}

/// Why the loader could not put this app back.
fn flaw(app: &Installed, tbf: &[u8]) -> Option<&'static str> {
    if tbf::sha256_holds(tbf) == Some(false) {
        Some("it is damaged")
    } else if !app.fills_pages() {
        Some("it does not fill whole pages of flash")
    } else {
        None
    }
}
