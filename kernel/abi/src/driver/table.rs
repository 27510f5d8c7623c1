//! Every driver: its number, its name and its slots, and then a module of its commands.
//!
//! The storage drivers also have data layouts, so their modules are in `stored.rs`.

use enumset::{EnumSetType, enum_set};

use super::DriverSet;

// The last column counts the driver's slots: for upcalls, for read-only buffers and for read-write
// buffers. There is room for 64 drivers.
drivers! {
    Alarm = 0x0, "alarm", [1, 0, 0];
    Console = 0x1, "console", [3, 2, 2];
    Led = 0x2, "led", [0, 0, 0];
    Button = 0x3, "button", [1, 0, 0];
    Gpio = 0x4, "gpio", [0, 0, 0];
    Adc = 0x5, "adc", [2, 0, 2];
    Debug = 0x8, "debug", [0, 0, 0];
    Pwm = 0x10, "pwm", [0, 0, 0];
    Rng = 0x4_0001, "rng", [1, 0, 1];
    KeyValue = 0x5_0003, "key-value", [1, 2, 1];
    Ninedof = 0x6_0004, "ninedof", [1, 0, 0];
    Screen = 0x9_0001, "screen", [1, 1, 0];
    Servo = 0x9_0009, "servo", [0, 0, 0];
    Frames = 0x8000_0000, "frames", [1, 0, 0];
    Gamepad = 0x8000_0001, "gamepad", [0, 0, 0];
    Session = 0x8000_0002, "session", [0, 1, 1];
    Launcher = 0x8000_0003, "launcher", [1, 0, 1];
    Sound = 0x8000_0004, "sound", [0, 0, 0];
    Radio = 0x8000_0005, "radio", [2, 1, 1];
    Digits = 0x8000_0006, "digits", [0, 0, 0];
    Sensors = 0x8000_0007, "sensors", [1, 0, 0];
    Strip = 0x8000_0008, "strip", [0, 1, 0];
    IButton = 0x8000_0009, "ibutton", [0, 0, 0];
    Audit = 0x8000_000A, "audit", [0, 0, 0];
    Service = 0x8000_000B, "service", [1, 0, 1];
    Serial = 0x8000_000C, "serial", [1, 0, 0];
    Card = 0x8000_000D, "card", [1, 0, 1];
    Stream = 0x8000_000E, "stream", [1, 1, 0];
    Buzzer = 0x9_0000, "buzzer", [1, 0, 0];
    Encoder = 0x8000_000F, "encoder", [0, 0, 0];
    Coin = 0x8000_0010, "coin", [0, 0, 0];
    Ethernet = 0x8000_0011, "ethernet", [1, 0, 1];
    Gallery = 0x8000_0012, "gallery", [0, 0, 0];
}

/// What an app may use when the exhibit's file does not name it.
pub const GUEST_DRIVERS: DriverSet = {
    use Driver::*;
    enum_set!(
        Alarm
            | Console
            | Led
            | Button
            | Adc
            | Debug
            | Rng
            | Screen
            | Frames
            | Gamepad
            | Session
            | Sound
            | KeyValue
            | Audit
            | Buzzer
            | Encoder
    )
};

// These are Tock's standard drivers.

pub mod alarm {
    /// As on Tock's own board. libtock-rs multiplies milliseconds by this in 32 bits, so a
    /// faster clock would cut long sleeps short.
    pub const TICKS_PER_SECOND: u32 = 16_000;

    pub const FREQUENCY: u32 = 1;
    pub const NOW: u32 = 2;
    pub const CANCEL: u32 = 3;
    pub const SET_RELATIVE: u32 = 5;
    pub const SET_ABSOLUTE: u32 = 6;

    pub const UPCALL_FIRED: u32 = 0;
}

pub mod console {
    pub const WRITE: u32 = 1;
    pub const READ: u32 = 2;
    pub const ABORT_READ: u32 = 3;

    pub const ALLOW_OUTPUT: u32 = 1;
    pub const ALLOW_INPUT: u32 = 1;
    pub const UPCALL_WRITTEN: u32 = 1;
    pub const UPCALL_READ: u32 = 2;
}

pub mod led {
    pub const ON: u32 = 1;
    pub const OFF: u32 = 2;
    pub const TOGGLE: u32 = 3;
    pub const STATE: u32 = 4;
}

pub mod button {
    pub const ENABLE_EVENTS: u32 = 1;
    pub const DISABLE_EVENTS: u32 = 2;
    pub const READ: u32 = 3;
    /// Tockade's own. Returns a count of presses that wraps, for pulses too quick to read one by one.
    pub const COUNT_PRESSES: u32 = 100;
    /// Tockade's own, for the foreground process. Takes the oldest press of an exhibit's button, and
    /// returns the button, or 0 if none waits, and the [`NOW_MS`](super::session::NOW_MS) at which
    /// it went down. From the first call on, presses are queued and timed to a millisecond.
    pub const NEXT_PRESS: u32 = 101;

    /// Past this many, a press is counted but not queued.
    pub const MAX_QUEUED_PRESSES: usize = 64;

    pub const UPCALL_CHANGED: u32 = 0;
}

/// An exhibit's on-off outputs. "Set" turns one on, whichever level that takes.
pub mod gpio {
    pub const MAKE_OUTPUT: u32 = 1;
    pub const SET: u32 = 2;
    pub const CLEAR: u32 = 3;
    pub const TOGGLE: u32 = 4;
    pub const READ: u32 = 6;
    pub const DISABLE: u32 = 9;
    pub const COUNT: u32 = 10;
}

pub mod adc {
    pub const SAMPLE: u32 = 1;
    pub const SAMPLE_REPEATEDLY: u32 = 2;
    pub const FILL_BUFFER: u32 = 3;
    pub const FILL_BUFFERS_IN_TURN: u32 = 4;
    pub const STOP: u32 = 5;
    pub const RESOLUTION_BITS: u32 = 101;
    pub const REFERENCE_MILLIVOLTS: u32 = 102;
}

pub mod debug {
    pub const ALERT: u32 = 1;
    pub const PRINT_1: u32 = 2;
    pub const PRINT_2: u32 = 3;

    pub const ALERT_PANIC: u32 = 1;
    pub const ALERT_WRONG_LOCATION: u32 = 2;
}

pub mod pwm {
    /// `output | (duty << 16)`, then a frequency. The exhibit's file fixes the real frequency, and
    /// the duty is scaled to its limit.
    pub const START: u32 = 1;
    pub const STOP: u32 = 2;
    pub const MAX_FREQUENCY: u32 = 3;
    pub const COUNT: u32 = 4;

    pub const FULL_DUTY: u32 = 10_000;
}

pub mod rng {
    pub const FILL: u32 = 1;

    pub const ALLOW_BUFFER: u32 = 0;
    pub const UPCALL_FILLED: u32 = 0;
}

pub mod ninedof {
    pub const READ_ACCELEROMETER: u32 = 1;

    /// `(x, y, z)`, signed, in 1024ths of gravity.
    pub const UPCALL_READING: u32 = 0;
}

/// For the foreground process, and silent when that ends.
pub mod buzzer {
    /// A frequency in [`HZ`], or 0 for a rest, then milliseconds up to [`LONGEST_MS`]. It follows
    /// the tone that is playing. BUSY if another already waits.
    pub const TONE: u32 = 1;
    /// The same, in place of any that plays or waits. Those get no upcall.
    pub const TONE_NOW: u32 = 2;
    /// OFF if it is silent.
    pub const STOP: u32 = 3;

    pub const HZ: core::ops::RangeInclusive<u32> = 20..=20_000;
    /// A longer tone is cut to this.
    pub const LONGEST_MS: u32 = 5000;

    /// A tone has ended or been stopped: `(status, 0, 0)`.
    pub const UPCALL_DONE: u32 = 0;
}

pub mod screen {
    /// A TFT's second resolution. Every process starts in the first, which is 64x64.
    pub const TFT_SIZE: [u32; 2] = [480, 800];

    pub const IS_CONFIGURABLE: u32 = 1;
    pub const SET_POWER: u32 = 2;
    pub const SET_BRIGHTNESS: u32 = 3;
    pub const INVERT_ON: u32 = 4;
    pub const INVERT_OFF: u32 = 5;
    pub const SET_INVERT: u32 = 6;
    pub const COUNT_RESOLUTIONS: u32 = 11;
    pub const NTH_RESOLUTION: u32 = 12;
    pub const COUNT_FORMATS: u32 = 13;
    pub const NTH_FORMAT: u32 = 14;
    pub const ROTATION: u32 = 21;
    pub const SET_ROTATION: u32 = 22;
    pub const RESOLUTION: u32 = 23;
    pub const SET_RESOLUTION: u32 = 24;
    pub const FORMAT: u32 = 25;
    pub const SET_FORMAT: u32 = 26;
    /// `(x << 16) | y`, then `(width << 16) | height`.
    pub const SET_WINDOW: u32 = 100;
    pub const WRITE: u32 = 200;
    pub const FILL: u32 = 300;

    /// A bit a pixel, the leftmost in the top bit. The only format of a one-colour display.
    pub const FORMAT_MONO: u32 = 0;
    /// Two bytes a pixel, the one with red first. On a panel, every process starts in this format.
    pub const FORMAT_RGB565: u32 = 2;
    pub const FORMAT_RGB888: u32 = 3;

    pub const ALLOW_PIXELS: u32 = 0;
    pub const UPCALL_DONE: u32 = 0;
}

/// A servo moves towards what it is set to, within the travel and speed of the exhibit's file.
pub mod servo {
    pub const COUNT: u32 = 1;
    /// 0 to 180, spread over its travel.
    pub const SET_DEGREES: u32 = 2;
    pub const DEGREES: u32 = 3;

    // The rest are Tockade's own. A width outside the travel is brought within it.
    pub const SET_PULSE_US: u32 = 100;
    pub const SET_PULSE_NS: u32 = 101;
    /// Returns the width that it has reached, and the one that it is heading for.
    pub const PULSE_NS: u32 = 102;
    /// Returns the shortest and the longest width.
    pub const TRAVEL_US: u32 = 103;
    pub const PARK: u32 = 104;
}

// The rest are Tockade's own drivers.

/// Whole, paced frames on top of [`screen`](super::screen).
pub mod frames {
    /// Shows what has been written to the screen; from the first call on, nothing else does.
    /// The first argument is the frame period in microseconds, up to [`MAX_PERIOD_US`].
    pub const SHOW: u32 = 1;
    pub const MAX_PERIOD_US: u32 = 10_000_000;

    /// The frame is lit and its period is over: `(status, whole periods missed, flags)`.
    pub const UPCALL_SHOWN: u32 = 0;
    /// The display has lost the picture and is black, so the next frame must draw all of it. Only
    /// at a TFT's full size, where the kernel has no copy.
    pub const REDRAW: u32 = 1 << 0;
}

/// Each player's controls, whatever hardware is behind them.
pub mod gamepad {
    pub const COUNT_PLAYERS: u32 = 1;
    /// Reads a player, counted from 0. Returns the two words of a [`Reading`].
    pub const READ: u32 = 2;
    /// Shows the two players' scores on any pads that have digits, until the caller ends.
    pub const SHOW_SCORES: u32 = 3;

    pub const A: u8 = 1 << 0;
    pub const B: u8 = 1 << 1;
    pub const START: u8 = 1 << 2;
    pub const SELECT: u8 = 1 << 6;
    /// These three are only in [`Reading::fitted`].
    pub const STICK_X: u8 = 1 << 3;
    pub const STICK_Y: u8 = 1 << 4;
    /// `x` is how far the player tilts a pad in their hands, in 1024ths of gravity.
    pub const TILT: u8 = 1 << 5;

    /// A stick or a tilt that moves by less than this is only trembling, and is no sign of a player.
    pub const LEAST_MOVE: u16 = 200;

    #[derive(
        Clone, Copy, Debug, Default, PartialEq, Eq, zerocopy::FromBytes, zerocopy::IntoBytes,
    )]
    #[repr(C)]
    pub struct Reading {
        /// From -2048 (left) to 2047 (right).
        pub x: i16,
        /// From -2048 (up) to 2047 (down).
        pub y: i16,
        /// The buttons that are down now.
        pub held: u8,
        /// The buttons that went down since this process last read this player.
        pub pressed: u8,
        /// The controls that this pad has.
        pub fitted: u8,
        /// 1 while a radio pad is not being heard, when all else reads as at rest.
        pub lost: u8,
    }

    impl Reading {
        pub fn to_words(self) -> [u32; 2] {
            zerocopy::transmute!(self)
        }

        pub fn from_words(words: [u32; 2]) -> Self {
            zerocopy::transmute!(words)
        }
    }
}

/// How a game is being run.
pub mod session {
    /// Returns the flags below, and the seconds with no input after which a game is abandoned
    /// (0 for never).
    pub const DESCRIBE: u32 = 1;
    /// Looks up the device that the buffer names. Returns its driver's number, and its own number
    /// under that driver.
    pub const FIND_DEVICE: u32 = 2;
    /// Keeps the buffer, of at most [`RECOVERY_BYTES`], for the next run should this one crash. It
    /// is lost at power-off, at any other start, and if the app keeps crashing as it starts.
    pub const KEEP: u32 = 3;
    /// Copies what was kept to the read-write buffer, and returns its length.
    pub const RECALL: u32 = 4;
    /// Returns the number that the exhibit's file gives for the setting that the buffer names.
    pub const SETTING: u32 = 5;
    /// Promises the next heartbeat within so many milliseconds, or [`DEFAULT_HEARTBEAT_MS`] for 0.
    /// An app that has sent one and then breaks its promise has hung, which is a fault.
    pub const HEARTBEAT: u32 = 6;
    /// Puts every actuator to rest, as when the caller ends. Each obeys its next command as usual.
    pub const REST: u32 = 7;
    /// Returns the low 32 bits of the time in microseconds at which any control was last worked.
    pub const LAST_INPUT: u32 = 8;
    /// Says that someone is playing, by a means that the kernel cannot see, such as a raw radio.
    /// That holds off sleep and installs as a control does. A demo's or a launcher's is ignored.
    pub const IN_USE: u32 = 9;
    /// Returns the milliseconds since boot, which wrap after 49 days.
    pub const NOW_MS: u32 = 16;
    /// Returns the local date, as days since 1970 began. OFF if the board does not know the time.
    pub const TODAY: u32 = 24;
    /// Returns the number of the exhibit's [`Language`](crate::text::Language).
    pub const LANGUAGE: u32 = 20;
    /// Copies the exhibit's UTF-8 for the [word](crate::text::words) with this number to the
    /// read-write buffer, and returns its length. `Invalid` if the word stays in English.
    pub const WORD: u32 = 21;

    pub const DEFAULT_HEARTBEAT_MS: u32 = 3000;
    pub const MAX_HEARTBEAT_MS: u32 = 60_000;
    pub const RECOVERY_BYTES: usize = 128;
    pub const ALLOW_GIVEN: u32 = 0;
    pub const ALLOW_RECALLED: u32 = 0;

    /// The game is to play itself, and to exit at any input.
    pub const DEMO: u32 = 1 << 0;
    /// Exiting leads back to a menu.
    pub const HAS_LAUNCHER: u32 = 1 << 1;
}

/// Chooses which game runs. An app that may use it is its node's launcher.
pub mod launcher {
    /// Returns how many apps there are, the launcher included.
    pub const COUNT: u32 = 1;
    /// Copies an app's [`Name`](crate::manifest::Name) to the buffer, then its
    /// [`Label`](crate::label::Label) if it has one. Returns the flags below.
    pub const DESCRIBE: u32 = 2;
    /// Ends any other game, and starts an app in the foreground: as a demo if the second argument
    /// is 1.
    pub const LAUNCH: u32 = 3;
    /// Ends whatever game is running.
    pub const END_GAME: u32 = 4;
    /// Returns the milliseconds since anyone last worked a control.
    pub const IDLE_MS: u32 = 5;

    pub const HAS_LABEL: u32 = 1 << 0;
    pub const IS_LAUNCHER: u32 = 1 << 1;
    /// It is running, or waiting to restart.
    pub const IS_RESIDENT: u32 = 1 << 2;
    /// It has been set aside for crashing, or hidden by the technician, or has exited with `NoDevice`.
    pub const IS_WITHHELD: u32 = 1 << 3;

    pub const ALLOW_DESCRIPTION: u32 = 0;
    /// The last game has ended for good, and the launcher is in the foreground again.
    pub const UPCALL_RETURNED: u32 = 0;
}

/// Music, effects and voices, whatever player is behind them. A track is `(folder << 8) | file`, with
/// folders from 1 to 99 and files from 1 to 255. Calls return at once, and succeed even if the
/// player is dead, so that a game plays on.
pub mod sound {
    /// Loops a track. Asking for the one that is looping changes nothing.
    pub const PLAY_MUSIC: u32 = 1;
    /// Plays a track once, in place of the music. The music starts again when it ends or, if the
    /// second argument is not 0, that many milliseconds after this call.
    pub const PLAY_EFFECT: u32 = 2;
    /// Ends the music. An effect plays out.
    pub const STOP_MUSIC: u32 = 3;
    /// In percent of the exhibit's limit. Each process starts at 100.
    pub const SET_VOLUME: u32 = 4;
    /// Plays a track once, in place of anything else. Effects are dropped until it ends. The second
    /// argument is its length in milliseconds, or 0 if unknown, for a player that reports no end.
    pub const PLAY_VOICE: u32 = 5;
    pub const STOP_VOICE: u32 = 6;
    /// Returns 1 from [`PLAY_VOICE`] until the voice has ended or been given up, and otherwise 0.
    pub const IS_SPEAKING: u32 = 7;

    /// The sounds that are on every card.
    pub const STOCK_FOLDER: u8 = 1;
    /// The longest that a track can be, in seconds.
    pub const MAX_TRACK_S: u32 = 600;
}

/// Bytes or packets to other nodes. The first live process to send or listen owns the radio.
pub mod radio {
    /// Queues the first so many bytes (second argument) of the buffer for a 16-bit address (first
    /// argument), which a transparent radio ignores. BUSY if the queue is full, and OFF until the
    /// module has been set up. There is no upcall.
    pub const SEND: u32 = 1;
    /// As [`SEND`], and [`UPCALL_DELIVERY`] follows. Not for a transparent radio.
    pub const SEND_AND_CONFIRM: u32 = 2;
    /// Starts keeping what arrives, in order.
    pub const LISTEN: u32 = 3;
    /// Moves the oldest packet, or as many of a transparent radio's bytes as fit, to the buffer.
    /// Returns the length, which is 0 if nothing waits, the sender's address and the signal's
    /// strength in -dBm.
    pub const RECEIVE: u32 = 4;
    /// Returns this radio's own 16-bit address.
    pub const ADDRESS: u32 = 5;

    pub const BROADCAST: u16 = 0xFFFF;
    /// The sender of a packet that carried a 64-bit address.
    pub const UNKNOWN_SENDER: u16 = 0xFFFE;
    pub const MAX_PAYLOAD_BYTES: usize = 100;

    pub const ALLOW_OUTGOING: u32 = 0;
    pub const ALLOW_INCOMING: u32 = 0;
    /// `(status, 0, 0)`: 0, NOACK, BUSY for a crowded channel, or FAIL.
    pub const UPCALL_DELIVERY: u32 = 0;
    /// Something waits. It is posted again only after [`RECEIVE`] has returned 0.
    pub const UPCALL_ARRIVED: u32 = 1;
}

/// Four seven-segment digits and a colon. They go blank when the caller ends.
pub mod digits {
    /// A byte of segments for each digit, the leftmost in the low byte and segment a in bit 0;
    /// then 1 to light the colon.
    pub const SHOW: u32 = 1;
}

/// Light sensors and sliders, which the kernel scans in the background. Counts have 12 bits.
pub mod sensors {
    pub const COUNT: u32 = 1;
    /// Returns a value, the latest counts and a baseline. A light sensor's value is 1 while it is
    /// lit. A slider's is its last accepted reading, and it has no baseline.
    pub const READ: u32 = 2;
    /// Has every light sensor take what it sees now as dark.
    pub const RETAKE_BASELINES: u32 = 3;

    /// `(sensor, value, 0)`, to the foreground process if it has subscribed.
    pub const UPCALL_CHANGED: u32 = 0;
}

/// A strip of colour LEDs, dimmed as need be to keep within the exhibit's current. It goes dark
/// when the foreground process ends.
pub mod strip {
    pub const COUNT: u32 = 1;
    /// Shows the buffer: red, green and blue for each LED from the first. The rest are dark.
    pub const SHOW: u32 = 2;
    /// Shows `0xRRGGBB` on every LED.
    pub const FILL: u32 = 3;
    /// As [`SHOW`], but repeats the buffer along the rest of the strip.
    pub const REPEAT: u32 = 4;

    pub const ALLOW_COLOURS: u32 = 0;
}

/// A probe for iButton keys.
pub mod ibutton {
    /// Returns how many reads in a row, 10 ms apart, have given the same sound key (0 for none),
    /// then its eight bytes as two little-endian words, the family code first.
    pub const READ: u32 = 1;
}

/// Bytes from a serial port of the exhibit's own, for the foreground process. Those that came
/// before it had the foreground are dropped.
pub mod serial {
    /// Takes the oldest byte. Returns 1 and the byte, or 0 and 0 if none waits.
    pub const READ: u32 = 1;

    /// A byte waits. It is posted again only after [`READ`] has found none.
    pub const UPCALL_ARRIVED: u32 = 0;
}

/// The blocks of a memory card, to read. There is one request at a time, and a second is BUSY.
///
/// A request that fails closes the card, since the next one in the socket may be another. Its
/// status is NODEVICE if no card answers, NOSUPPORT for one that cannot be used, and FAIL for a
/// block that cannot be read.
pub mod card {
    /// Starts whichever card is in the socket, which can take a second.
    pub const OPEN: u32 = 1;
    /// Reads from a block (first argument) so many blocks (second argument) into the buffer. OFF
    /// unless the caller has the card open, INVAL past its end, and SIZE if the buffer is short.
    pub const READ: u32 = 2;

    pub const BLOCK_BYTES: usize = 512;

    pub const ALLOW_BLOCKS: u32 = 0;
    /// `(status, blocks, 0)`: how many the card has, or how many were read.
    pub const UPCALL_DONE: u32 = 0;
}

/// Sound files, byte by byte, to a decoder. The first live process to use it owns it, and the
/// sound stops when that process ends. There is one request at a time, and a second is BUSY.
///
/// FAIL, from a command or in an upcall, means that the decoder has had to be reset and the file
/// is lost: begin again from its first byte. OFF means that the decoder is not working yet, which
/// is worth trying again in a second.
pub mod stream {
    /// Adds the first so many bytes of the buffer to the file that is playing, or begins one. The
    /// upcall comes when the kernel has copied them all.
    pub const WRITE: u32 = 1;
    /// Ends the file. The upcall comes when the decoder has had all of it and is ready for another.
    pub const FINISH: u32 = 2;
    /// As [`FINISH`], but drops what the decoder has not had yet.
    pub const STOP: u32 = 3;
    /// In percent of the exhibit's limit. Each process starts at 100. There is no upcall.
    pub const SET_VOLUME: u32 = 4;

    pub const ALLOW_BYTES: u32 = 0;
    /// `(status, 0, 0)`.
    pub const UPCALL_DONE: u32 = 0;
}

/// Ethernet frames, without their CRC. The first live process to send or receive owns the driver.
pub mod ethernet {
    /// Returns the board's MAC address: its first four bytes, lowest first, and its last two.
    pub const ADDRESS: u32 = 1;
    /// Returns the link's speed in Mbit/s, or 0 while there is no link.
    pub const SPEED: u32 = 2;
    /// Sends the first so many bytes of the buffer. OFF while there is no link. BUSY until the last
    /// frame has left, and once the period's frames have been sent.
    pub const SEND: u32 = 3;
    /// Copies the oldest frame to the buffer, which must hold the longest, and returns its length.
    /// Returns 0 if there is none, and once the period's frames have been received.
    pub const RECEIVE: u32 = 4;

    pub const HEADER_BYTES: usize = 14;
    pub const MAX_FRAME_BYTES: usize = 1514;
    /// So many frames can be sent in each period, and as many received.
    pub const FRAMES_PER_PERIOD: u8 = 4;
    pub const PERIOD_MS: u32 = 4;

    /// One read-write buffer serves both ways, since each slot costs RAM in every kernel.
    pub const ALLOW_FRAME: u32 = 0;
    /// The link has changed, or a frame is waiting. There is no other upcall for a frame until
    /// [`RECEIVE`] has returned 0.
    pub const UPCALL_NEWS: u32 = 0;
}

/// Spinners, wheels and cranks, for the foreground process.
pub mod encoder {
    pub const COUNT: u32 = 1;
    /// Returns an encoder's counts since boot, which rise as it turns clockwise. They are signed,
    /// and wrap.
    pub const POSITION: u32 = 2;
}

/// The credits that a coin acceptor has been paid for. The kernel holds them, so they outlast any app.
pub mod coin {
    /// Returns the credits, the pulses towards the next credit, and the pulses that make one.
    pub const CREDITS: u32 = 1;
    /// Takes so many credits for a play of the foreground game. SIZE if there are fewer, and RESERVE
    /// for a demo. They come back if the play is cut short before the next `SPEND` or [`FINISH`].
    pub const SPEND: u32 = 2;
    /// The visitor has had the play that the caller last took credits for. BUSY until that is in
    /// flash, so the caller must repeat it.
    pub const FINISH: u32 = 3;
    /// Returns 1 while the acceptor's line is stuck.
    pub const IS_STUCK: u32 = 4;
    /// Clears the credits and the pulses. RESERVE for any app but the service app.
    pub const CLEAR: u32 = 5;
}
