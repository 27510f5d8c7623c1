//! A game of the user's own: making it, testing it, building it and playing it.

mod sounds;
mod user;

use std::fs;

use tockade_abi::{map::SLOTS, tbf};
use tockade_image::{Builder, Game, Sources, Toolchain, package};

use user::User;

/// Each test's game has a name of its own, since all share one cache of builds.
fn user_with(game: &str) -> User {
    let user = User::of(env!("CARGO_BIN_EXE_tockade"));
    user.runs(".", &["new", game]);
    user
}

#[test]
fn a_new_game_is_short_and_tidy_and_passes_its_tests_inside_another_workspace() {
    let user = User::of(env!("CARGO_BIN_EXE_tockade"));
    user.write("Cargo.toml", "[workspace]\nmembers = ['games/*']\n");
    user.write("games/other/Cargo.toml", "[package]\nname = 'other'\nedition = '2024'\n");
    user.write("games/other/src/lib.rs", "");
    user.runs("games", &["new", "Flap"]);
    assert!(user.read("games/Flap/src/main.rs").lines().count() < 60);

    let kept = concat!(env!("CARGO_TARGET_TMPDIR"), "/new-game");
    let printed = user.runs("games/Flap/src", &["test", "--target-dir", kept]);
    assert!(printed.contains("2 passed") && !printed.contains("warning"), "{printed}");

    for (folder, arguments) in [("games/Flap", ["fmt", "--check"]), (".", ["tree", "--workspace"])]
    {
        let mut cargo = Toolchain::find().unwrap().cargo();
        let output = cargo.args(arguments).current_dir(user.path(folder)).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
}

#[test]
fn a_new_exhibit_is_tidy_and_passes_its_tests_and_its_scenario_as_the_manual_says() {
    let user = User::of(env!("CARGO_BIN_EXE_tockade"));
    user.is_told(".", &["new", "play", "--exhibit"], &["another use for play.toml"]);
    user.runs(".", &["new", "catch", "--exhibit"]);
    let manual = include_str!("../../../../docs/build-an-exhibit.md");
    let (example, _) = manual.split_once("```toml\n").unwrap().1.split_once("```").unwrap();
    assert!(user.read("catch/catch.toml").ends_with(example));

    let kept = concat!(env!("CARGO_TARGET_TMPDIR"), "/new-game");
    let printed = user.runs("catch", &["test", "--target-dir", kept]);
    assert!(printed.contains("2 passed") && !printed.contains("warning"), "{printed}");
    let mut cargo = Toolchain::find().unwrap().cargo();
    assert!(
        cargo.args(["fmt", "--check"]).current_dir(user.path("catch")).status().unwrap().success()
    );
    user.runs("catch", &["play", "play.toml"]);
    let (more, _) = manual.rsplit_once("```toml\n").unwrap().1.split_once("```").unwrap();
    user.edit("catch/catch.toml", "lamp1  =", &format!("{more}lamp1  ="));
    assert!(user.runs("catch", &["check"]).contains("main: 12 devices"));

    user.edit("catch/catch.toml", "gate  ", "door");
    user.is_told("catch", &["check"], &["`gate`", "servo"]);
    user.edit("catch/src/main.rs", "\"hop_ms\"", "\"hop\"");
    user.is_told("catch", &["build"], &["each name in `SETTINGS` needs a range"]);
}

#[test]
fn a_bad_name_or_a_taken_one_changes_nothing() {
    let user = User::of(env!("CARGO_BIN_EXE_tockade"));
    user.write("mine/src/main.rs", "my work");
    for (name, why) in [
        ("mine", "already exists"),
        ("", "must start with a letter"),
        ("2048", "must start with a letter"),
        ("../up", "must start with a letter"),
        ("my game", "can hold only"),
        ("café", "can hold only"),
        (&"a".repeat(33), "32 letters, not 33"),
        ("test", "try `my-test`"),
        ("tockade-sdk", "the build has a use for it"),
        ("Launcher", "built-in app"),
    ] {
        user.is_told(".", &["new", name], &[why]);
    }
    assert_eq!(fs::read_dir(user.path(".")).unwrap().count(), 1);
    assert_eq!(user.read("mine/src/main.rs"), "my work");
    user.is_told(".", &["build"], &["there is no game in", "tockade new"]);
}

#[test]
fn a_game_builds_for_every_slot_and_plays_as_the_manual_says() {
    let user = user_with("flap");
    let printed = user.runs("flap", &["build"]);
    assert!(!printed.contains("ERROR") && !printed.contains("warning"), "{printed}");
    let variants = package::read(&user.path("flap/target/flap.tab")).unwrap();
    let places: Vec<_> = variants.iter().map(|it| (it.flash_start, it.ram_start)).collect();
    assert_eq!(places, SLOTS.map(|slot| (Some(slot.flash.start), Some(slot.ram.start))));
    assert!(variants.iter().all(|it| tbf::sha256_holds(&it.bytes) == Some(true)));

    let manual = include_str!("../../../../docs/write-a-game.md");
    let mut examples = manual.split("```toml\n").skip(1).filter_map(|it| it.split("```").next());
    user.write("flap/play.toml", examples.find(|it| it.contains("until_ms")).unwrap());
    user.runs("flap", &["play", "play.toml"]);

    user.write("flap/target/flap.tab", "signed by hand");
    user.is_told("flap", &["build"], &["flap.tab is not a built file"]);
    fs::remove_file(user.path("flap/target/flap.tab")).unwrap();

    user.write("flap/hero.png", "painted over");
    user.is_told("flap", &["build"], &["hero.png is not a PNG"]);
}

#[test]
fn a_wide_game_is_given_panels_to_run_on_and_is_refused_by_a_display_that_is_too_small() {
    const SIZES: &str = "its canvas is 128x64, and the display has 64x64";
    let user = user_with("wide");
    let declaration = "type Canvas = tockade_sdk::CanvasOf<128, 64>;\nimpl Game<Canvas> for";
    user.edit("wide/src/main.rs", "{Canvas, ", "{");
    user.edit("wide/src/main.rs", "impl Game for", declaration);
    user.runs("wide", &["build"]);

    let (builder, game) = (Builder::new(&Toolchain::find().unwrap()), user.path("wide"));
    let exhibit = builder.exhibit_for(&Game::at(&game).unwrap()).unwrap();
    assert_eq!(exhibit.main_node().display(), Some([128, 64]));

    let arcade = include_str!("../../../../kernel-config/arcade.toml");
    user.write("own.toml", &format!("{arcade}wide.path = 'wide/target/wide.tab'"));
    user.is_told(".", &["check", "own.toml"], &["`wide` does not fit", "128x64", "64x64"]);
    user.write("guest.toml", "exhibit = 'arcade'\napps = ['wide']\nuntil_ms = 1\nsteps = []");
    user.is_told(".", &["play", "guest.toml"], &["cannot load", "128x64", "64x64"]);
    let install = "{ at_ms = 200, install = 'wide/target/wide.tab' }";
    user.write("play.toml", &format!("exhibit = 'arcade'\nuntil_ms = 800\nsteps = [{install}]"));
    user.is_told(".", &["play", "play.toml"], &["`wide` was not installed", SIZES]);
}

#[test]
fn a_moved_clone_builds_in_an_exhibit_and_its_crash_names_its_line() {
    let user = user_with("crashy");
    let fault = "unsafe { (0x1000_0000 as *mut u32).write_volatile(1) };";
    let update = "fn update(&mut self, input: &Input) {";
    user.edit("crashy/src/main.rs", update, &format!("{update}\n{fault}"));
    let line = 1 + user.read("crashy/src/main.rs").lines().position(|it| it == fault).unwrap();
    user.runs("crashy", &["build"]);
    fs::copy(user.path("crashy/target/crashy.tab"), user.path("first.tab")).unwrap();

    // What git would bring to another machine.
    for file in ["Cargo.toml", "Cargo.lock", "hero.png", "src/main.rs"] {
        let bytes = fs::read(user.path("crashy").join(file)).unwrap();
        assert!(!String::from_utf8_lossy(&bytes).contains("= \"/"), "{file} has a full path");
        fs::create_dir_all(user.path("clone/src")).unwrap();
        fs::write(user.path("clone").join(file), bytes).unwrap();
    }
    fs::remove_dir_all(user.path("crashy")).unwrap();

    let arcade = include_str!("../../../../kernel-config/arcade.toml");
    let devices = arcade.split("[nodes.main.apps]").next().unwrap();
    user.write("own.toml", &format!("{devices}[nodes.main.apps]\ncrashy.path = 'clone'"));
    let expect = format!("{{ at_ms = 500, expect_console = '(src/main.rs:{line})' }}");
    user.write("play.toml", &format!("exhibit = 'own.toml'\nuntil_ms = 500\nsteps = [{expect}]"));
    user.runs(".", &["play", "play.toml"]);

    // Another build, installed over it, crashes on its own line.
    user.edit("clone/src/main.rs", fault, &format!("\n{}", fault.replace("(1)", "(2)")));
    let steps = format!(
        "{{ at_ms = 500, expect_console = '(src/main.rs:{})' }},
        {{ at_ms = 500, expect_no_console = '(src/main.rs:{line})' }},
        {{ at_ms = 500, install = 'first.tab' }},
        {{ at_ms = 7000, expect_console = '(src/main.rs:{line})' }}",
        line + 1
    );
    user.write("play.toml", &format!("exhibit = 'own.toml'\nuntil_ms = 7000\nsteps = [{steps}]"));
    user.runs(".", &["play", "play.toml"]);

    user.edit("own.toml", "crashy.path", "other.path");
    user.is_told(".", &["check", "own.toml"], &["its own name is `crashy`"]);
}

#[test]
fn each_panic_names_its_own_line() {
    let user = user_with("panicky");
    let update = "fn update(&mut self, input: &Input) {";
    let panics = ["assert!(input.pads[0].dx() == 0);", "[0][input.pads[1].dx() as usize];"];
    user.edit("panicky/src/main.rs", update, &[update, panics[0], panics[1]].join("\n"));
    let line =
        2 + user.read("panicky/src/main.rs").lines().position(|it| it.contains(update)).unwrap();
    let steps = format!(
        "{{ at_ms = 200, set = 'x1', to = 4095 }},
        {{ at_ms = 300, set = 'x1', to = 2048 }},
        {{ at_ms = 400, expect_console = 'panicky faulted: panic, pc 0x' }},
        {{ at_ms = 400, expect_console = '(src/main.rs:{line}), stack ok' }},
        {{ at_ms = 1500, set = 'x2', to = 4095 }},
        {{ at_ms = 1600, expect_console = '(src/main.rs:{}), stack ok' }}",
        line + 1
    );
    let header = "exhibit = 'arcade'\napps = ['panicky']\nrestart = 'always'\nuntil_ms = 1600";
    user.write("play.toml", &format!("{header}\nsteps = [{steps}]"));
    user.runs(".", &["play", "play.toml"]);
}

/// Each stick brings on a crash of its own kind.
const BUGS: &str = "
fn misbehave(input: &Input) {
    let [one, two] = &input.pads;
    outer(one.dx()); // the first call
    core::hint::black_box([1, 2][usize::from(two.dx() > 0) * two.x as usize]); // the index
    if one.dy() != 0 {
        dig(0); // the descent
    }
    while core::hint::black_box(two.dy()) != 0 {} // the loop
}
fn outer(dx: i32) {
    middle(dx); // the second call
}
#[inline(never)]
fn middle(dx: i32) {
    assert!(dx == 0); // the assertion
}
fn dig(depth: u32) -> u32 {
    if core::hint::black_box(false) { 0 } else { core::hint::black_box(dig(depth + 1)) } // the recursion
}
";

#[test]
fn a_panic_an_overflow_and_a_hang_each_show_the_calls_that_led_there() {
    let (user, main) = (user_with("buggy"), "buggy/src/main.rs");
    let update = "fn update(&mut self, input: &Input) {";
    user.edit(main, update, &format!("{update} misbehave(input);"));
    let source = user.read(main) + BUGS;
    user.write(main, &source);
    let steps = ["x1", "x2", "y1", "y2"].iter().zip(1..).map(|(stick, turn)| {
        let (at, back) = (turn * 400, turn * 400 + 100);
        format!(
            "{{ at_ms = {at}, set = '{stick}', to = 4095 }},
            {{ at_ms = {back}, set = '{stick}', to = 2048 }},"
        )
    });
    let header = "exhibit = 'arcade'\napps = ['buggy']\nrestart = 'always'\nuntil_ms = 5000";
    user.write("play.toml", &format!("{header}\nsteps = [{}]", String::from_iter(steps)));
    let report = user.runs(".", &["play", "play.toml"]);

    // A line's end is escaped in the report.
    let call = |function: &str, text: &str| {
        let line = 1 + source.lines().position(|it| it.contains(text)).unwrap();
        format!("\\n  in {function} at src/main.rs:{line}")
    };
    let from_update = call("<buggy::Flight as tockade_sdk::Game>::update", update) + "\\n";
    let from = |text| call("buggy::misbehave", text) + &from_update;
    let inner = call("buggy::middle", "the assertion") + &call("buggy::outer", "the second call");
    for backtrace in [
        format!("restarting{inner}{}", from("the first call")),
        format!("restarting{}", from("the index")),
        call("buggy::dig", "the recursion") + "\\n  ... that call ",
        format!(" more times{}", from("the descent")),
        from("the loop"),
    ] {
        assert!(report.contains(&backtrace), "no {backtrace} in {report}");
    }
}

#[test]
fn a_game_that_is_too_big_or_does_not_compile_is_told_why() {
    let user = user_with("big");
    let (main, draw) = ("big/src/main.rs", "fn draw(&self, canvas: &mut Canvas) {");
    user.edit(main, draw, &format!("{draw} core::hint::black_box(&MAP);"));
    user.is_told("big", &["build"], &["cannot find value `MAP`", "--> src/main.rs:"]);

    user.edit(main, "struct Flight", "static MAP: [u8; 140 * 1024] = [1; _];\nstruct Flight");
    user.is_told("big", &["build"], &["big is too big: it needs 15", "a game can have 128 KiB"]);

    user.edit(main, "140 * 1024", "1");
    user.edit(main, draw, &format!("const STACK_BYTES: usize = 40 * 1024;\n{draw}"));
    user.is_told("big", &["build"], &["it needs 4", "KiB of RAM, and must need under 32 KiB"]);
    assert!(!user.path("big/target/big.tab").exists());
}

#[test]
fn saving_a_source_is_noticed_and_saving_a_recording_is_not() {
    let user = user_with("watched");
    let game = Game::at(&user.path("watched")).unwrap();
    user.write("watched/src/art.rs", r#"png!("art/new.png"); include_bytes!("../maze.bin");"#);
    for (file, is_source) in [
        ("src/main.rs", true),
        ("art/new.png", true),
        ("maze.bin", true),
        ("sounds/10/001-hello.wav", true),
        ("sounds/notes.txt", true),
        ("sounds/10/Thumbs.db", false),
        ("screenshot.png", false),
        ("art/new.xcf", false),
        ("src/sedA1b2C3", false),
        ("src/main.rs___jb_tmp___", false),
        ("src/main.rs.orig", false),
        ("Cargo.toml", true),
        ("play.toml", false),
        ("target/watched.tab", false),
        ("src/main.rs~", false),
        ("src/#main.rs#", false),
        ("src/.main.rs.swp", false),
    ] {
        let before = game.inputs().stamp();
        user.write(&format!("watched/{file}"), "saved");
        assert_eq!(game.inputs().stamp() != before, is_source, "{file}");
    }
}

#[test]
fn saves_count_in_path_dependencies_and_in_files_that_are_named_outside_the_folder() {
    let user = user_with("leaning");
    let game = Game::at(&user.path("leaning")).unwrap();
    let more = "[dev-dependencies]\nbot.path = '../bot'\n\
        [target.'cfg(unix)'.build-dependencies]\nmaps.path = '../maps'\n\
        [dependencies]\nrules = { path = '../lib/rules' }";
    user.edit("leaning/Cargo.toml", "[dependencies]", more);
    user.write("leaning/src/art.rs", r#"png!("../hero.png"); #[path = "../../one.rs"] mod one;"#);
    user.write("lib/Cargo.toml", "[workspace.dependencies]\nmaths.path = 'maths'");
    user.write("lib/rules/Cargo.toml", "[dependencies]\nmaths.workspace = true");
    user.write("lib/maths/Cargo.toml", "[dependencies]\nrules.path = '../rules'");
    for (file, is_source) in [
        ("lib/rules/src/lib.rs", true),
        ("lib/maths/src/lib.rs", true),
        ("maps/src/lib.rs", true),
        ("hero.png", true),
        ("one.rs", true),
        ("two.rs", false),
        ("bot/src/lib.rs", false),
        ("lib/rules/notes.txt", false),
        ("leaning/.tockade/apps/sdk/src/lib.rs", false),
    ] {
        let before = game.inputs().stamp();
        user.write(file, "saved");
        assert_eq!(game.inputs().stamp() != before, is_source, "{file}");
    }
}

#[test]
fn the_copy_of_the_sdk_follows_the_command() {
    let user = user_with("upgraded");
    let (changed, dropped) = ("upgraded/.tockade/apps/sdk/src/lib.rs", "upgraded/.tockade/old.rs");
    let current = user.read(changed);
    user.write(changed, "an older SDK");
    user.write(dropped, "an older SDK");
    Game::at(&user.path("upgraded")).unwrap().supply_sdk(&Sources::own()).unwrap();
    assert!(user.read(changed) == current && !user.path(dropped).exists());
    assert_eq!(user.read(&changed.replace(".tockade", ".tockade/.set-aside")), "an older SDK");
}

#[test]
fn a_game_that_hangs_in_new_gives_way_to_the_menu_within_five_seconds_of_the_press() {
    let user = user_with("frozen");
    let new = "fn new(random: Random) -> Self {";
    user.edit("frozen/src/main.rs", new, &format!("{new}\nwhile core::hint::black_box(true) {{}}"));
    let arcade = include_str!("../../../../kernel-config/arcade.toml");
    let devices = arcade.split("[nodes.main.apps]").next().unwrap();
    let apps = "[nodes.main.apps]\nlauncher = {}\nfrozen.path = 'frozen'\nsmacman = {}";
    user.write("own.toml", &format!("{devices}{apps}"));
    let steps = "
        { at_ms = 200, set = 'a1', to = 1 },
        { at_ms = 300, set = 'a1', to = 0 },
        { at_ms = 3000, expect_process = 'frozen', state = 'running' },
        { at_ms = 5200, expect_process = 'frozen', state = 'set-aside', faults = 1 },
        { at_ms = 5200, expect_playing = '01/017' }";
    user.write("play.toml", &format!("exhibit = 'own.toml'\nuntil_ms = 5200\nsteps = [{steps}]"));
    user.runs(".", &["play", "play.toml"]);
}
