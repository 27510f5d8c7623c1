//! The launcher as an app: the menu while it has the panel, and a watch on the game while it has not.
#![cfg_attr(target_os = "none", no_std, no_main)]
#![forbid(unsafe_code)]

use launcher::{Ending, Entry, Menu, Run, title_of};
use static_cell::ConstStaticCell;
use tockade_platform::abi::canvas::USUAL;
use tockade_platform::abi::label::Label;
use tockade_platform::session::Heart;
use tockade_platform::{ErrorCode, alarm, launcher as apps, println, screen, session};
use tockade_sdk::cabinet::Cabinet;
use tockade_sdk::{Canvas, STEP_MS};

tockade_platform::main!(start, stack_bytes = 3584);
// It tells the tools what size of display the menu needs.
tockade_platform::label!(Label::new(USUAL));

/// How often a running game is looked in on.
const WATCH_MS: u16 = 250;
/// How often the menu asks which games are on offer.
const REVIEW_STEPS: u32 = 500 / STEP_MS;
/// A demo sees a stick move, and exits, up to this long before the kernel counts that as input.
const STICK_LAG_MS: u32 = 120;

fn start() -> Result<(), ErrorCode> {
    serve().inspect_err(|&error| {
        // A display that is too small has been reported already, with both sizes.
        if error != ErrorCode::Size {
            println!(
                "launcher: stopped with error {error:?}: it needs a guest's drivers and launcher"
            );
        }
    })
}

fn serve() -> Result<(), ErrorCode> {
    // Three quarters of slot 0's RAM, which leaves no room for copies on the stack.
    static CANVAS: ConstStaticCell<Canvas> = ConstStaticCell::new(Canvas::BLACK);
    static MENU: ConstStaticCell<Menu> = ConstStaticCell::new(Menu::EMPTY);
    let (canvas, menu) = (CANVAS.take(), MENU.take());
    let session = session::describe()?;
    (menu.idle_s, menu.is_silent) = (session.idle_s, session.is_demo);
    report_misfits()?;
    loop {
        session::heartbeat();
        let run = match show(menu, canvas) {
            Ok(run) => Some(run),
            // A game was booted from the console or the service menu, or has outlived a crash of the launcher.
            Err(ErrorCode::Reserve) => resident()?.map(Run::game),
            Err(error) => return Err(error),
        };
        match run {
            Some(run) => {
                let run = watch(menu, run)?;
                if run.is_unwatched(apps::idle_ms()?) {
                    alarm::sleep_ms(STICK_LAG_MS)?;
                }
                menu.resume(run, apps::idle_ms()?);
            }
            None => apps::wait_for_return(WATCH_MS)?,
        }
    }
}

/// Says why any game that is too big for the display will not be in the menu.
#[inline(never)] // Its description must be off the stack before the menu runs.
fn report_misfits() -> Result<(), ErrorCode> {
    let (display, mut description) = (screen::largest_size()?, apps::Description::default());
    for app in 0..apps::count()? {
        if !apps::describe(app, &mut description)?.is_launcher
            && let Err(misfit) = description.fit(display)
        {
            println!("launcher: left out {}: {misfit}", title_of(&description));
        }
    }
    Ok(())
}

/// Brings the menu into line with what the kernel has.
fn review(menu: &mut Menu) -> Result<(), ErrorCode> {
    let (count, mut description) = (apps::count()?, apps::Description::default());
    let display = screen::largest_size()?;
    menu.has_withheld = false;
    for app in 0..count {
        let standing = apps::describe(app, &mut description)?;
        let is_withheld = standing.is_withheld || description.fit(display).is_err();
        menu.has_withheld |= is_withheld && !standing.is_launcher;
        if standing.is_launcher || is_withheld {
            menu.withdraw(app);
        } else if !menu.offers(app) {
            menu.offer(Entry::new(app, &description));
        }
    }
    Ok(())
}

/// Runs the menu until it has launched something.
fn show(menu: &mut Menu, canvas: &mut Canvas) -> Result<Run, ErrorCode> {
    // First, so that a launcher that starts behind a game knows where that is in its row.
    review(menu)?;
    let (mut cabinet, mut heart, mut steps) = (Cabinet::open()?, Heart::default(), 0);
    loop {
        steps = (steps + 1) % REVIEW_STEPS;
        if steps == 0 {
            review(menu)?;
        }
        let (input, was_worked) = cabinet.read()?;
        if let Some(run) = menu.step(&input, was_worked) {
            match apps::launch(run.app, run.is_demo) {
                Ok(()) => return Ok(run),
                Err(error) if !run.is_demo => {
                    println!("launcher: cannot start {}: error {error:?}", title(menu, run));
                }
                Err(_) => {}
            }
            menu.refuse(run);
        }
        cabinet.play(menu.music(), menu.effect());
        cabinet.show(canvas, |canvas| menu.draw(canvas))?;
        heart.advance(STEP_MS);
    }
}

/// Waits until no game is left, ending it if need be, and returns the last one to run.
fn watch(menu: &Menu, mut run: Run) -> Result<Run, ErrorCode> {
    while let Some(app) = resident_after(run)? {
        session::heartbeat();
        if app != run.app {
            run = Run::game(app);
        }
        if let Some(ending) = run.ending(apps::idle_ms()?, menu.idle_s) {
            apps::end_game()?;
            if ending == Ending::Abandoned {
                println!("launcher: ended {}, which nobody was playing", title(menu, run));
            }
            break;
        }
        apps::wait_for_return(WATCH_MS)?;
        run.age_ms = run.age_ms.saturating_add(WATCH_MS.into());
    }
    Ok(run)
}

/// Nearly always the same game, so that is asked about first.
fn resident_after(run: Run) -> Result<Option<u32>, ErrorCode> {
    if apps::is_resident(run.app)? { Ok(Some(run.app)) } else { resident() }
}

/// It need not be on offer: a technician can start any game.
fn resident() -> Result<Option<u32>, ErrorCode> {
    for app in 0..apps::count()? {
        let standing = apps::standing(app)?;
        if standing.is_resident && !standing.is_launcher {
            return Ok(Some(app));
        }
    }
    Ok(None)
}

fn title(menu: &Menu, run: Run) -> &str {
    menu.entries.iter().find(|entry| entry.app == run.app).map_or("a game", |entry| &entry.title)
}
