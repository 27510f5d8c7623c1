//! The questions: a technician who does as asked, and what is found when a part does not.

use tockade_abi::map::STORAGE_FLASH;
use tockade_bench::{Action, emulator::Probe};
use tockade_selftest::{Answer, Outcome, Question, QuestionKind::*, Verdict};

use crate::booth::{self, Booth, assert_problems, ms, subjects};

/// Works the arcade and the balloons, and says yes to an output only if it was seen to change.
pub fn technician(booth: &mut Booth, Question { kind, subject, text }: &Question) -> Answer {
    match (kind, subject.as_str()) {
        (Task, "reset-button") => booth.fault("chip", "reset"),
        (Task, "power-cut") => [false, true].into_iter().for_each(|is_on| {
            booth.apply(Action::Power(is_on));
            booth.wait(ms(100));
        }),
        (Task, "player1") => work(booth, "a1", &[1, 0]),
        (Task, "player2") => work(booth, "y2", &[0, 2048]),
        (Task, "beam") => work(booth, "beam", &[0, 1].repeat(5)),
        (Task, light @ ("light1" | "light2" | "light3")) => {
            work(booth, "laser", &[light[5..].parse().unwrap(), 0]);
        }
        (Task, button) if text.starts_with("Press") => work(booth, button, &[1, 0].repeat(5)),
        (Task, analog) => work(booth, analog, &[0, 4095, 2048]),
        (Judgement, "player1") => assert!(text.contains("saw A."), "{text}"),
        (Judgement, "player2") => assert!(text.contains("saw up."), "{text}"),
        (Demonstration, "panel") => {
            booth.wait(ms(200));
            let picture = booth.bench.node("main").unwrap().picture().unwrap().pixels();
            let is_red = |&&[red, green, blue]: &&[u8; 3]| red > green.max(blue);
            if 2 * picture.iter().filter(is_red).count() < picture.len() {
                return Answer::No;
            }
        }
        (Demonstration, output) => {
            let device = if output == "sound" { "mp3" } else { output };
            let since = booth.bench.now() - ms(50);
            booth.wait(ms(1100));
            let mut changes = booth.trace.iter().filter(|line| line.at > since);
            return if changes.any(|it| it.device == device) { Answer::Yes } else { Answer::No };
        }
        (Consent | Readiness | Judgement, _) => {}
    }
    Answer::Yes
}

fn work(booth: &mut Booth, input: &str, levels: &[i32]) {
    levels.iter().for_each(|&level| booth.set(input, level));
}

#[test]
fn without_consent_the_game_goes_on_and_nothing_restarts() {
    booth::with("balloons", |booth| {
        let mut questions = 0;
        let outcome = booth.test_with("", |_: &mut Booth, _: &Question| {
            questions += 1;
            Answer::No
        });
        assert_problems(&outcome, &[]);
        assert_eq!(subjects(&outcome, Verdict::Pass), "chip brown-out supply clock history");
        assert_eq!((questions, booth.resets()), (1, 0));
        assert!(!outcome.transcript.iter().any(|(_, line)| line.contains("service")));
    });
}

#[test]
fn a_servo_moves_only_once_its_own_question_has_been_agreed_to() {
    booth::with("balloons", |booth| {
        let mut agreed_at = None;
        let outcome = booth.test_with("outputs", |booth: &mut Booth, question: &Question| {
            match (question.kind, question.subject.as_str()) {
                (Consent, "balloon2") => agreed_at = Some(booth.bench.now()),
                (Consent, "restarts") | (Readiness | Demonstration, _) => {}
                _ => return Answer::No,
            }
            technician(booth, question)
        });
        assert_problems(&outcome, &[]);
        assert_eq!(subjects(&outcome, Verdict::Skip), "balloon1 balloon3 prize");
        let parked = |name: &str| if name == "prize" { 2000 } else { 600 };
        let moves = booth.trace.iter().filter(|line| {
            line.change["pulse_us"].as_u64().is_some_and(|us| us != parked(&line.device))
        });
        let moves: Vec<_> = moves.collect();
        assert!(!moves.is_empty());
        assert!(moves.iter().all(|it| it.device == "balloon2" && Some(it.at) > agreed_at));
    });
}

#[test]
fn faulty_controls_are_found_by_working_them() {
    booth::with("arcade", |booth| {
        let outcome = booth.test_with("inputs", |booth: &mut Booth, question: &Question| {
            match (question.kind, question.subject.as_str()) {
                (Consent, _) | (Task, "b1" | "player2") => {}
                (Task, "x1") => work(booth, "x1", &[1500, 2600, 2048]),
                (Task, "a1") => work(booth, "a1", &[1, 0].repeat(7)),
                (Task, "start1") => work(booth, "start1", &[1, 0].repeat(3)),
                (Task, "player1") => work(booth, "b1", &[1, 0]),
                (Judgement, _) => return Answer::No,
                _ => return Answer::Skip,
            }
            Answer::Yes
        });
        let expected = [
            "Fail x1: it read from 1500 to 2600",
            "Fail a1: 5 presses counted as 7; raise `debounce_ms`",
            "Fail b1: 5 presses counted as 0; check its pin",
            "Fail start1: 5 presses counted as 3; clean",
            "Fail player1: saw only B;",
            "Fail player2: no control was seen",
        ];
        assert_problems(&outcome, &expected);
    });
}

/// Does `task` for one input, and skips the others.
fn work_only(booth: &mut Booth, input: &str, task: fn(&mut Booth)) -> Outcome {
    booth.test_with("inputs", |booth: &mut Booth, question: &Question| {
        match question.kind {
            Consent => {}
            Task if question.subject == input => task(booth),
            _ => return Answer::Skip,
        }
        Answer::Yes
    })
}

#[test]
fn a_key_passes_only_if_it_is_read() {
    let touch = |booth: &mut Booth| {
        let probe = booth.bench.node("craft1").unwrap().device("key").unwrap();
        let present = probe.control().unwrap().operation.unwrap();
        for serial in [0xBEEF, 0] {
            booth.apply(Action::Operate(present("key", serial)));
            booth.wait(ms(500));
        }
    };
    booth::with("helm", |booth| {
        booth.isolate("craft1");
        let outcome = work_only(booth, "key", touch);
        assert_problems(&outcome, &[]);
        assert!(outcome.findings.iter().any(|finding| finding.text == "read the key beef"));

        for fault in ["bad-crc", "shorted"] {
            booth.fault("key", fault);
            assert_problems(&work_only(booth, "key", touch), &["Fail key: no key was read"]);
        }
    });
}

#[test]
fn a_tilt_sensor_passes_only_if_it_can_be_read_and_moves_far_enough() {
    let tilt_well = |booth: &mut Booth| work(booth, "tilt", &[-400, 400, 0]);
    booth::with("smacman", |booth| {
        booth.isolate("pad1");
        let outcome = work_only(booth, "tilt", tilt_well);
        assert_eq!(subjects(&outcome, Verdict::Pass), "tilt exhibit");

        let outcome = work_only(booth, "tilt", |booth| work(booth, "tilt", &[400, 0]));
        assert_problems(&outcome, &["Fail tilt: it read from 0 to 400, which is too little"]);

        booth.fault("tilt", "unplugged");
        assert_problems(&booth.test("controls"), &["Fail tilt: it cannot be read"]);
        assert_problems(&work_only(booth, "tilt", tilt_well), &["Fail tilt: it cannot be read"]);
    });
}

#[test]
fn an_encoder_and_a_coin_acceptor_pass_only_if_they_count() {
    let exhibit = concat!(env!("CARGO_MANIFEST_DIR"), "/../panel/browser/controls.toml");
    booth::with(exhibit, |booth| {
        let mut turn_and_pay = |faults: [&str; 2], counts_per_s, pulses| {
            booth.fault("spinner", faults[0]);
            booth.test_with("inputs", |booth: &mut Booth, question: &Question| {
                match (question.kind, question.subject.as_str()) {
                    (Consent, _) => {}
                    (Task, "spinner") => work(booth, "spinner", &[counts_per_s, 0]),
                    (Task, "slot") => {
                        booth.fault("slot", faults[1]);
                        work(booth, "slot", &[pulses, 0]);
                    }
                    _ => return Answer::Skip,
                }
                Answer::Yes
            })
        };
        let outcome = turn_and_pay(["none", "none"], 1000, 1);
        assert_eq!(subjects(&outcome, Verdict::Pass), "spinner slot exhibit");

        let expected = ["Fail spinner: it counts backwards", "Fail slot: no pulse came"];
        assert_problems(&turn_and_pay(["none", "none"], -1000, 0), &expected);

        let expected = ["Fail spinner: it did not count", "Fail slot: its line is stuck"];
        assert_problems(&turn_and_pay(["broken-b", "stuck"], 1000, 1), &expected);
    });
}

#[test]
fn a_dead_output_and_a_sagging_supply_are_found_as_the_outputs_are_tried() {
    booth::with("balloons", |booth| {
        let mut strip_showings = 0;
        let outcome = booth.test_with("outputs", |booth: &mut Booth, question: &Question| {
            match (question.kind, question.subject.as_str()) {
                (Consent, "restarts" | "prize") | (Readiness, "strip") => Answer::Yes,
                (Demonstration, "prize") => {
                    booth.fault("chip", "browned-out");
                    Answer::Skip
                }
                (Demonstration, "strip") => {
                    strip_showings += 1;
                    if strip_showings == 1 { Answer::Again } else { Answer::No }
                }
                _ => Answer::Skip,
            }
        });
        let expected = [
            "Fail strip: it does not glow red",
            "Fail prize: the board restarted by itself; its last boot was `brown-out`",
        ];
        assert_problems(&outcome, &expected);
        assert_eq!(strip_showings, 2);
    });
}

#[test]
fn a_panel_with_the_wrong_colours_leads_to_panel_try() {
    booth::with("arcade", |booth| {
        booth.fault("panel", "wrong-colours");
        let outcome = booth.test_with("outputs", |booth: &mut Booth, question: &Question| {
            let is_about_colours = question.text.contains("red, green");
            if question.kind == Readiness && !is_about_colours {
                return Answer::Skip;
            }
            technician(booth, question)
        });
        assert_problems(&outcome, &["Fail panel: it does not show red"]);
        assert!(outcome.findings[0].text.contains("`panel try`"));
    });
}

#[test]
fn a_reset_or_a_power_cut_that_did_not_happen_is_not_believed() {
    booth::with("balloons", |booth| {
        let idler = |_: &mut Booth, _: &Question| Answer::Yes;
        let expected = [
            "Fail reset-button: the board did not restart",
            "Fail power-cut: the audits count no new boot",
        ];
        assert_problems(&booth.test_with("reset-button power-cut", idler), &expected);
    });
}

#[test]
fn scores_that_do_not_survive_a_power_cut_are_missed() {
    booth::with("balloons", |booth| {
        let outcome = booth.test_with("power-cut", |booth: &mut Booth, question: &Question| {
            if question.kind == Task {
                // Both copies of the store's header.
                for address in (STORAGE_FLASH.start..).step_by(4).take(8) {
                    booth.bench.probe("main", Probe::Write { address, value: 0 }).unwrap();
                }
                booth.wait(ms(1));
            }
            technician(booth, question)
        });
        let expected =
            ["Fail power-cut: the settings did not survive", "Fail exhibit: the settings changed"];
        assert_problems(&outcome, &expected);
    });
}
