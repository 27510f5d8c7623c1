//! What a game has in place of a kernel when it is previewed in a browser. The calls that the SDK
//! makes of controls, devices and sound are passed on to the page, in `tools/panel/page/preview`.
//! Any other driver is missing, and nothing can wait.
#![allow(unsafe_code)]

use core::mem::MaybeUninit;
use core::panic::PanicInfo;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use tockade_abi::driver::gamepad::{self, Reading};
use tockade_abi::driver::{EXISTS, button, coin, console, gpio, servo, session, sound, strip};
use tockade_abi::syscall::{class, variant, yield_kind};
use tockade_abi::{Driver, ErrorCode};

/// An address is of bytes that the page only reads, and only during the call.
mod page {
    #[link(wasm_import_module = "page")]
    unsafe extern "C" {
        /// The number of the control or device with this name.
        pub safe fn find(name: usize, len: usize) -> u32;
        pub safe fn driver_of(device: u32) -> u32;
        /// 0 or 1 for a button, and from -2048 to 2047 for an axis.
        pub safe fn level(device: u32) -> i32;
        pub safe fn set_level(device: u32, level: u32);
        /// Whether a pad's button has gone down since this was last asked.
        pub safe fn take_pad_press(device: u32) -> bool;
        /// Of the oldest press of a declared switch, or 0.
        pub safe fn oldest_press_ms() -> u32;
        /// Drops that press, and returns its switch, or 0.
        pub safe fn take_oldest_press() -> u32;
        pub safe fn input_count() -> u32;
        pub safe fn now_ms() -> u32;
        pub safe fn credits() -> u32;
        pub safe fn spend(credits: u32);

        pub safe fn show(pixels: usize, len: usize);
        pub safe fn show_strip(colours: usize, len: usize);
        pub safe fn print(text: usize, len: usize);
        /// What is printed from now on is the reason for the crash that follows.
        pub safe fn begin_panic();

        /// Track 0 is silence.
        pub safe fn set_music(track: u32);
        pub safe fn play_effect(track: u32, length_ms: u32);
        pub safe fn play_voice(track: u32);
        pub safe fn is_speaking() -> bool;
    }
}

/// The page has the arcade's pads, whose parts have the same names.
const PADS: [[&str; 5]; 2] =
    [["x1", "y1", "a1", "b1", "start1"], ["x2", "y2", "a2", "b2", "start2"]];
/// What an exhibit's file gives a servo by default.
const TRAVEL_US: [u32; 2] = [1000, 2000];

/// The address and length of the buffer that was last shared. No call here needs two.
static SHARED: [AtomicUsize; 2] = [const { AtomicUsize::new(0) }; 2];

/// Shows a whole frame, in the screen driver's RGB565.
pub fn show(pixels: &[u8]) {
    page::show(pixels.as_ptr().expose_provenance(), pixels.len());
}

/// Moves a value to memory of its own, where it stays between the page's calls.
pub fn leak<T>(value: T) -> &'static mut T {
    const PAGE_BYTES: usize = 64 * 1024;
    const { assert!(align_of::<T>() <= PAGE_BYTES) };
    let first_page = core::arch::wasm32::memory_grow::<0>(size_of::<T>().div_ceil(PAGE_BYTES));
    assert!(first_page != usize::MAX, "the browser has no more memory");
    let place = core::ptr::with_exposed_provenance_mut::<MaybeUninit<T>>(first_page * PAGE_BYTES);
    // SAFETY: the new pages are aligned and big enough, nothing else has them, and they never go.
    unsafe { &mut *place }.write(value)
}

pub(crate) fn call(class: u8, [r0, r1, r2, r3]: [usize; 4]) -> [usize; 4] {
    let is_printing = r0 as u32 == yield_kind::WAIT_FOR && r1 as u32 == Driver::Console.number();
    let answer = match (class, Driver::from_number(r0 as u32)) {
        (class::YIELD, _) if is_printing => Ok([0; 4]),
        (class::YIELD | class::EXIT, _) => panic!("a preview cannot wait for a driver, or exit"),
        (class::COMMAND, Some(driver)) => command(driver, r1 as u32, r2 as u32, r3 as u32),
        (class::ALLOW_READ_ONLY, _) => {
            Ok(success([SHARED[0].swap(r2, Relaxed) as u32, SHARED[1].swap(r3, Relaxed) as u32]))
        }
        _ => Err(ErrorCode::NoDevice),
    };
    answer.unwrap_or_else(|error| [variant::FAILURE, error as u32, 0, 0]).map(|it| it as usize)
}

fn shared() -> [usize; 2] {
    SHARED.each_ref().map(|word| word.load(Relaxed))
}

fn command(driver: Driver, number: u32, a0: u32, a1: u32) -> Result<[u32; 4], ErrorCode> {
    use Driver::*;
    let [address, len] = shared();
    Ok(match (driver, number) {
        (Session, session::FIND_DEVICE) => {
            let device = page::find(address, len);
            success([page::driver_of(device), device])
        }
        (Session, session::LAST_INPUT) => success([page::input_count()]),
        (Session, session::NOW_MS) => success([page::now_ms()]),
        (Gamepad, gamepad::COUNT_PLAYERS) => success([PADS.len() as u32]),
        (Gamepad, gamepad::READ) => {
            success(read_pad(PADS.get(a0 as usize).ok_or(ErrorCode::Invalid)?).to_words())
        }
        (Button, button::READ) => success([page::level(a0) as u32]),
        (Button, button::NEXT_PRESS) => {
            let at_ms = page::oldest_press_ms();
            success([page::take_oldest_press(), at_ms])
        }
        (Coin, coin::CREDITS) => success([page::credits(), 0, 1]),
        (Coin, coin::IS_STUCK) => success([0]),
        (Servo, servo::TRAVEL_US) => success(TRAVEL_US),
        (Sound, sound::IS_SPEAKING) => success([page::is_speaking().into()]),
        _ => act(driver, number, a0, a1).map(|()| success([]))?,
    })
}

/// The commands that return no value.
fn act(driver: Driver, number: u32, a0: u32, a1: u32) -> Result<(), ErrorCode> {
    use Driver::*;
    let [address, len] = shared();
    match (driver, number) {
        (Button | Coin | Gpio | Strip, EXISTS) | (Coin, coin::FINISH) => {}
        // The page says that it does not show these.
        (Digits | Pwm | Servo, _) => {}
        (Console, console::WRITE) => page::print(address, len),
        (Coin, coin::SPEND) if a0 > page::credits() => return Err(ErrorCode::Size),
        (Coin, coin::SPEND) => page::spend(a0),
        (Gpio, gpio::SET) => page::set_level(a0, 1),
        (Gpio, gpio::CLEAR) => page::set_level(a0, 0),
        (Strip, strip::REPEAT) => page::show_strip(address, len),
        (Sound, sound::PLAY_MUSIC) => page::set_music(a0),
        (Sound, sound::STOP_MUSIC) => page::set_music(0),
        (Sound, sound::PLAY_EFFECT) => page::play_effect(a0, a1),
        (Sound, sound::PLAY_VOICE) => page::play_voice(a0),
        _ => return Err(ErrorCode::NoDevice),
    }
    Ok(())
}

fn success<const N: usize>(values: [u32; N]) -> [u32; 4] {
    use variant::*;
    let mut registers = [[SUCCESS, SUCCESS_U32, SUCCESS_2_U32, SUCCESS_3_U32][N], 0, 0, 0];
    registers[1..=N].copy_from_slice(&values);
    registers
}

fn read_pad(names: &[&str; 5]) -> Reading {
    use gamepad::{A, B, START, STICK_X, STICK_Y};
    let [x, y, a, b, start] = names.map(|it| page::find(it.as_ptr().expose_provenance(), it.len()));
    let bits = |is_set: fn(u32) -> bool| {
        [(a, A), (b, B), (start, START)].map(|(it, bit)| u8::from(is_set(it)) * bit).iter().sum()
    };
    Reading {
        x: page::level(x) as i16,
        y: page::level(y) as i16,
        held: bits(|button| page::level(button) != 0),
        pressed: bits(|button| page::take_pad_press(button)),
        fitted: A | B | START | STICK_X | STICK_Y,
        lost: 0,
    }
}

#[panic_handler]
fn panic(info: &PanicInfo) -> ! {
    page::begin_panic();
    crate::println!("{info}");
    core::arch::wasm32::unreachable()
}
