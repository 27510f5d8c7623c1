//! `tockade test` runs these on your computer. One update is 20 ms of play.

use super::*;

fn wait(game: &mut Catch, ms: u32) {
    for _ in 0..ms / STEP_MS {
        game.update(&Inputs::default().into());
    }
}

fn press(game: &mut Catch) {
    game.update(&Inputs { button: Switch::pressed_at(0), ..Inputs::default() }.into());
}

#[test]
fn catching_the_light_opens_the_gate() {
    let mut game = Catch::new(Random::new(1));
    press(&mut game);
    wait(&mut game, 900);
    assert_eq!(game.outputs().lamps, [Lamp::Off, Lamp::Off, Lamp::On]);
    press(&mut game);
    assert_eq!(game.outputs().gate, Servo::Degrees(180));
}

#[test]
fn a_press_too_soon_wins_nothing() {
    let mut game = Catch::new(Random::new(1));
    press(&mut game);
    wait(&mut game, 500);
    press(&mut game);
    assert_eq!((game.phase, game.outputs().gate), (Phase::Waiting, Servo::Parked));
}
