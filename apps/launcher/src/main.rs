//! The launcher as an app: the menu while it has the panel, and a watch on the game while it has not.
#![cfg_attr(target_os = "none", no_std, no_main)]
#![forbid(unsafe_code)]

use launcher::{Ending, Entry, Menu, Run};
use static_cell::ConstStaticCell;
use tockade_platform::{ErrorCode, alarm, launcher as apps, println, session};
use tockade_sdk::Canvas;
use tockade_sdk::cabinet::Cabinet;

tockade_platform::main!(start, stack_bytes = 3584);

/// How often a running game is looked in on.
const WATCH_MS: u16 = 250;
/// A demo sees a stick move, and exits, up to this long before the kernel counts that as input.
const STICK_LAG_MS: u32 = 120;

fn start() -> Result<(), ErrorCode> {
    serve().inspect_err(|error| {
        println!("launcher: stopped with error {error:?}: it needs a guest's drivers and launcher");
    })
}

fn serve() -> Result<(), ErrorCode> {
    // Three quarters of slot 0's RAM, which leaves no room for copies on the stack.
    static CANVAS: ConstStaticCell<Canvas> = ConstStaticCell::new(Canvas::BLACK);
    static MENU: ConstStaticCell<Menu> = ConstStaticCell::new(Menu::EMPTY);
    let (canvas, menu) = (CANVAS.take(), MENU.take());
    list_games(menu)?;
    loop {
        let run = match show(menu, canvas) {
            Ok(run) => Some(run),
            // A game was booted from the console, or has outlived a crash of the launcher.
            Err(ErrorCode::Reserve) => resident(menu)?.map(Run::game),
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

/// Not inlined, so that its stack is given back.
#[inline(never)]
fn list_games(menu: &mut Menu) -> Result<(), ErrorCode> {
    menu.idle_s = session::describe()?.idle_s;
    let mut description = apps::Description::default();
    for app in 0..apps::count()? {
        if !apps::describe(app, &mut description)?.is_launcher {
            menu.entries.push(Entry::new(app, &description)).or(Err(ErrorCode::NoMemory))?;
        }
    }
    Ok(())
}

/// Runs the menu until it has launched something.
fn show(menu: &mut Menu, canvas: &mut Canvas) -> Result<Run, ErrorCode> {
    let mut cabinet = Cabinet::open()?;
    loop {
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
    }
}

/// Waits until no game is left, ending it if need be, and returns the last one to run.
fn watch(menu: &Menu, mut run: Run) -> Result<Run, ErrorCode> {
    while let Some(app) = resident_after(menu, run)? {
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
fn resident_after(menu: &Menu, run: Run) -> Result<Option<u32>, ErrorCode> {
    if apps::is_resident(run.app)? { Ok(Some(run.app)) } else { resident(menu) }
}

fn resident(menu: &Menu) -> Result<Option<u32>, ErrorCode> {
    for &Entry { app, .. } in &menu.entries {
        if apps::is_resident(app)? {
            return Ok(Some(app));
        }
    }
    Ok(None)
}

fn title(menu: &Menu, run: Run) -> &str {
    menu.entries.iter().find(|entry| entry.app == run.app).map_or("", |entry| &entry.title)
}
