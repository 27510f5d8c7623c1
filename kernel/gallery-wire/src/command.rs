//! A command is `TKC1`, the board, the ticket, the action's number, its argument, and an Ed25519
//! signature of all those.

pub const MAGIC: [u8; 4] = *b"TKC1";
pub const SIGNATURE_BYTES: usize = 64;
/// This holds the loader's request to write a page, unless many of the page's bytes need escapes.
pub const MAX_ARGUMENT_BYTES: usize = 576;
const HEADER_BYTES: usize = MAGIC.len() + size_of::<BoardId>() + size_of::<Ticket>() + 1;
pub const MAX_BYTES: usize = HEADER_BYTES + MAX_ARGUMENT_BYTES + SIGNATURE_BYTES;

/// The chip's unique id.
pub type BoardId = [u8; 12];

/// A board obeys only a command that holds its current ticket, and then makes a new ticket. Tickets
/// are random at each boot, so none comes round again, and nothing about them need be stored.
pub type Ticket = [u8; 16];

/// Says which command an outcome is for.
pub type CommandId = [u8; 8];

/// The first bytes of the signature that ends `command`, or zeros if it is too short to have one.
pub fn id(command: &[u8]) -> CommandId {
    let signature = command.last_chunk::<SIGNATURE_BYTES>();
    signature.and_then(|it| it.first_chunk()).copied().unwrap_or_default()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Command<'a> {
    pub board: BoardId,
    pub ticket: Ticket,
    pub action: Action<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action<'a> {
    /// Once nobody is playing, as the console's `sleep`.
    Sleep,
    Wake,
    Restart,
    /// In percent of the exhibit's limit.
    Volume(u8),
    /// In percent of the exhibit's limit.
    Brightness(u8),
    /// Keeps the game of this name off the menu.
    Hide(&'a str),
    Show(&'a str),
    /// Seconds since 1970 began, in UTC.
    SetTime(u32),
    /// The next part of a session with the loader, for an install, a removal or a backup.
    Loader(&'a [u8]),
    /// Starts a trial of the game of this name or, during one, asks whether the game still runs.
    Try(&'a str),
}

/// What became of a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "messages", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "messages", serde(rename_all = "snake_case"))]
pub enum Verdict {
    Done,
    // These five leave the ticket as it was.
    /// The board has no key, or no random numbers to make tickets from.
    NoKey,
    Malformed,
    OtherBoard,
    StaleTicket,
    BadSignature,
    // The rest are for commands that were the gallery's, and so have used the ticket.
    VisitorPlaying,
    /// The service menu is open, or another client has the loader.
    Busy,
    NoSuchGame,
    OutOfRange,
    /// The game to be tried has crashed, has exited or cannot start.
    GameFailed,
    /// The game to be tried has exited because the board lacks a device that it needs.
    LacksDevice,
    /// The loader's session is over, or the gallery has believed a reply that the board did not send.
    OutOfStep,
}

impl Verdict {
    /// In the order of their numbers.
    pub const ALL: [Self; 13] = [
        Self::Done,
        Self::NoKey,
        Self::Malformed,
        Self::OtherBoard,
        Self::StaleTicket,
        Self::BadSignature,
        Self::VisitorPlaying,
        Self::Busy,
        Self::NoSuchGame,
        Self::OutOfRange,
        Self::GameFailed,
        Self::LacksDevice,
        Self::OutOfStep,
    ];
}

impl<'a> Command<'a> {
    /// Reads the bytes that come before the signature.
    pub fn decode(signed: &'a [u8]) -> Option<Self> {
        let (&board, rest) = signed.strip_prefix(&MAGIC)?.split_first_chunk()?;
        let (&ticket, rest) = rest.split_first_chunk()?;
        let action = match rest.split_first()? {
            (_, argument) if argument.len() > MAX_ARGUMENT_BYTES => return None,
            (1, []) => Action::Sleep,
            (2, []) => Action::Wake,
            (3, []) => Action::Restart,
            (4, &[percent]) => Action::Volume(percent),
            (5, &[percent]) => Action::Brightness(percent),
            (6, name) => Action::Hide(str::from_utf8(name).ok()?),
            (7, name) => Action::Show(str::from_utf8(name).ok()?),
            (8, seconds) => Action::SetTime(u32::from_le_bytes(seconds.try_into().ok()?)),
            (9, bytes) => Action::Loader(bytes),
            (10, name) => Action::Try(str::from_utf8(name).ok()?),
            _ => return None,
        };
        Some(Self { board, ticket, action })
    }

    /// Appends the bytes that are to be signed.
    pub fn encode(&self, signed: &mut impl Extend<u8>) {
        let (number, argument): (u8, &[u8]) = match self.action {
            Action::Sleep => (1, &[]),
            Action::Wake => (2, &[]),
            Action::Restart => (3, &[]),
            Action::Volume(percent) => (4, &[percent]),
            Action::Brightness(percent) => (5, &[percent]),
            Action::Hide(name) => (6, name.as_bytes()),
            Action::Show(name) => (7, name.as_bytes()),
            Action::SetTime(seconds) => (8, &seconds.to_le_bytes()),
            Action::Loader(bytes) => (9, bytes),
            Action::Try(name) => (10, name.as_bytes()),
        };
        let parts: [&[u8]; 5] = [&MAGIC, &self.board, &self.ticket, &[number], argument];
        signed.extend(parts.into_iter().flatten().copied());
    }
}

#[cfg(test)]
mod tests;
