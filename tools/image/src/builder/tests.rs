//! Games that declare devices, on exhibits that do and do not have them. Nothing is compiled.

use tockade_abi::{
    Driver, DriverSet,
    canvas::USUAL,
    driver::GUEST_DRIVERS,
    need::{Kind, Need},
};
use tockade_harness::Tbf;

use super::*;

const NO_CANVAS: [u32; 2] = [0, 0];
const GATE: Need = Need::new(Kind::Servo, "prize-gate", None);
const BUTTONS: Need = Need::new(Kind::Switch, "button", Some(3));
const COIN: Need = Need::new(Kind::Coin, "coin", None);

const WALL: &str = "[nodes.main.devices]
    panel = { kind = 'hub75', port = 'E', clock = 'PC6' }
    button1 = { kind = 'button', pin = 'PF13' }
    button2 = { kind = 'button', pin = 'PF14' }
    button3 = { kind = 'button', pin = 'PF15' }
    prize-gate = { kind = 'servo', pin = 'PD12' }
    slot = { kind = 'coin', pin = 'PF0' }
    [nodes.main.apps.wall]
    path = 'wall.tbf'\n";

struct Trial {
    folder: tempfile::TempDir,
    builder: Builder,
}

impl Trial {
    fn of(canvas: [u32; 2], needs: &[Need]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let game = Tbf::new("wall").in_slot(1).with_label(canvas, needs);
        fs::write(folder.path().join("wall.tbf"), game.bytes()).unwrap();
        Self { folder, builder: Builder::new(&Toolchain::find().unwrap()) }
    }

    fn exhibit(&self, text: &str) -> Exhibit {
        let path = self.folder.path().join("test.toml");
        fs::write(&path, text).unwrap();
        Exhibit::load(path).unwrap()
    }

    /// The game's drivers, or each mistake as "line:marked text | message | help".
    fn on(&self, text: &str) -> Result<DriverSet, Vec<String>> {
        let exhibit = self.exhibit(text);
        let mut manifest = exhibit.main_node().manifest();
        match self.builder.own_apps(&exhibit, exhibit.main_node(), &mut manifest) {
            Ok(_) => Ok(manifest.policy("wall").drivers),
            Err(Error::Fit(found)) => Err(Vec::from_iter(found.all.into_iter().map(|mistake| {
                let label = &mistake.labels.unwrap()[0];
                let line = 1 + text[..label.offset()].matches('\n').count();
                let marked = &text[label.offset()..][..label.len()];
                format!("{line}:{marked} | {} | {}", mistake.message, mistake.help.unwrap())
            }))),
            Err(other) => panic!("{other}"),
        }
    }
}

fn without(text: &str, device: &str) -> String {
    Vec::from_iter(text.lines().filter(|line| !line.trim().starts_with(device))).join("\n") + "\n"
}

#[test]
fn a_listed_game_gets_a_guests_drivers_and_those_that_it_declares() {
    let drivers = Trial::of(USUAL, &[BUTTONS, GATE, COIN]).on(WALL);
    assert_eq!(drivers, Ok(GUEST_DRIVERS | Driver::Servo | Driver::Coin));
    assert_eq!(Trial::of(USUAL, &[]).on(WALL), Ok(GUEST_DRIVERS));
}

#[test]
fn a_guest_is_told_that_it_has_to_be_listed() {
    let trial = Trial::of(USUAL, &[BUTTONS, GATE, COIN]);
    let (exhibit, game) = (trial.exhibit(WALL), trial.folder.path().join("wall.tbf"));
    let mut manifest = Manifest::new(Policy::default());
    let error = trial.builder.guests(&[game], exhibit.main_node(), &mut manifest).unwrap_err();
    let told = "it needs the drivers `servo` for `prize-gate` and `coin` for `coin`, which no \
                guest may use; list it in the exhibit's file";
    assert!(error.to_string().contains(told), "{error}");
}

#[test]
fn a_game_that_is_run_on_an_exhibit_that_does_not_list_it_is_a_guest() {
    let trial = Trial::of(USUAL, &[GATE]);
    let manifest = "package.name = 'wall'\ndependencies.tockade-sdk = '1'";
    fs::write(trial.folder.path().join("Cargo.toml"), manifest).unwrap();
    let game = Game::at(trial.folder.path()).unwrap();
    assert!(game.is_in(&trial.exhibit(&WALL.replace("wall.tbf", "."))));

    let mut exhibit = game.on(trial.exhibit(WALL.split("[nodes.main.apps").next().unwrap()));
    exhibit.nodes[0].apps[0].path = Some(trial.folder.path().join("wall.tbf"));
    let Err(Error::Fit(found)) = trial.builder.check(&exhibit) else { panic!("it has a servo") };
    assert!(found.all[0].message.ends_with("which no guest may use"), "{found:?}");
}

#[test]
fn what_is_missing_is_named_once_with_what_to_add() {
    let text = ["button2", "button3", "slot"]
        .iter()
        .fold(WALL.into(), |it: String, device| without(&it, device));
    let user = Need::new(Kind::Switch, "user", None);
    assert_eq!(
        Trial::of(USUAL, &[BUTTONS, COIN, BUTTONS, user]).on(&text).unwrap_err(),
        [
            "5:wall | `wall` needs `button2` and `button3`, of kind `button` or `beam`, which the \
             node lacks | add `button2 = { kind = \"button\", ... }`, and so on, to the node's \
             `devices`",
            "5:wall | `wall` needs a device of kind `coin`, and the node has none | add `coin = { \
             kind = \"coin\", ... }` to the node's `devices`",
            "5:wall | `wall` needs `user`, of kind `button` or `beam`, which the node lacks | \
             `user` is one of the Nucleo's own parts, so change the name in the game",
        ]
    );
}

#[test]
fn a_near_miss_or_a_wrong_kind_is_marked_at_the_device() {
    let trial = Trial::of(USUAL, &[GATE]);
    assert_eq!(
        trial.on(&WALL.replace("prize-gate", "Prize_Gate")).unwrap_err(),
        [
            "6:Prize_Gate | `wall` needs `prize-gate`, of kind `servo`, which the node lacks | it has \
          `prize_gate`: rename that `prize-gate`, or change the name in the game"
        ]
    );
    assert_eq!(
        trial.on(&WALL.replace("servo", "output")).unwrap_err(),
        ["6:prize-gate | `wall` needs `prize-gate` to be of kind `servo`, not `output` | change \
          its `kind`, or its type in the game's `devices!`"]
    );
}

#[test]
fn only_a_game_that_draws_needs_a_display_and_none_needs_a_buzzer() {
    let (text, needs) = (without(WALL, "panel"), [GATE, Need::new(Kind::Buzzer, "beep", None)]);
    let least = format!("{text}drivers = ['alarm', 'session', 'servo']");
    assert!(Trial::of(NO_CANVAS, &needs).on(&least).is_ok());
    let [mistake] = &Trial::of(USUAL, &needs).on(&text).unwrap_err()[..] else { panic!() };
    assert!(mistake.starts_with("7:wall | `wall` needs a display"), "{mistake}");
}

#[test]
fn a_drivers_list_must_have_each_driver_without_which_the_game_is_dead() {
    let trial = Trial::of(USUAL, &[BUTTONS, GATE]);
    let text = WALL.replace("slot =", "pad = { kind = 'gamepad', a = 'button1' }\nslot =");
    let vital = ["screen", "frames", "alarm", "session", "gamepad", "button", "servo"];
    assert_eq!(trial.on(&format!("{text}drivers = {vital:?}")).unwrap().len(), vital.len());
    for driver in vital {
        let rest = Vec::from_iter(vital.into_iter().filter(|it| *it != driver));
        let found = trial.on(&format!("{text}drivers = {rest:?}")).unwrap_err().concat();
        let start = format!("11:drivers | `wall` needs the driver `{driver}` ");
        assert!(found.starts_with(&start) && found.ends_with(&format!("{driver:?}")), "{found}");
    }
    let plain = format!("{WALL}drivers = ['screen', 'frames', 'alarm']");
    assert!(Trial::of(USUAL, &[]).on(&plain).is_ok(), "it has no devices, and the node no pad");
}

#[test]
fn a_kind_from_a_later_release_is_refused() {
    let trial = Trial::of(USUAL, &[GATE]);
    let path = trial.folder.path().join("wall.tbf");
    let mut bytes = fs::read(&path).unwrap();
    let name = bytes.windows(5).position(|it| it == b"prize").unwrap();
    bytes[name - 2] = 200;
    fs::write(path, bytes).unwrap();
    assert!(trial.on(WALL).unwrap_err()[0].contains("this release does not know"));
}

#[test]
fn a_tab_carries_its_settings_to_an_exhibit() {
    let trial = Trial::of(USUAL, &[]);
    let game = package::read(&trial.folder.path().join("wall.tbf")).unwrap();
    let ranges = SettingRanges::from([("rounds".into(), [1, 9])]);
    fs::write(trial.folder.path().join("wall.tab"), tab("wall", &game, &ranges).unwrap()).unwrap();
    let text = WALL.replace(".tbf", ".tab") + "settings.rounds = 9";
    assert_eq!(trial.exhibit(&text).main_node().apps[0].settings, [("rounds".into(), 9)]);

    let refusal = |text: String| {
        let path = trial.folder.path().join("wrong.toml");
        fs::write(&path, text).unwrap();
        format!("{:?}", Exhibit::load(path).unwrap_err())
    };
    assert!(refusal(text.replace("= 9", "= 10")).contains("a whole number from 1 to 9"));
    assert!(refusal(text.replace(".tab", ".tbf")).contains("this file declares none"));
}
