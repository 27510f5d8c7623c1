//! High scores and the service menu on the real images, judged from their wires.

mod echo;
mod menu;
#[allow(dead_code, reason = "the scenarios use the rest")]
#[path = "../scenarios/reading.rs"]
mod reading;
#[allow(dead_code, reason = "the scenarios use the rest")]
#[path = "../scenarios/rig.rs"]
mod rig;
mod scores;

use std::fmt::Write;

use tockade_bench::{NodeReport, Picture, Report, TraceLine};

/// A scenario's steps, each a while after the last.
#[derive(Default)]
struct Script {
    now_ms: u32,
    steps: String,
}

impl Script {
    fn wait(&mut self, ms: u32) -> &mut Self {
        self.now_ms += ms;
        self
    }

    fn step(&mut self, step: &str) -> &mut Self {
        writeln!(self.steps, "{{ at_ms = {}, {step} }},", self.now_ms).unwrap();
        self
    }

    fn set(&mut self, input: &str, to: u32) -> &mut Self {
        self.step(&format!("set = '{input}', to = {to}"))
    }

    /// Player 1 of the arcade: `<>^v` flick the stick, and `a` and `b` tap the buttons.
    fn work(&mut self, moves: &str) -> &mut Self {
        for sign in moves.chars() {
            let (input, to, rest) = match sign {
                '<' => ("x1", 0, 2048),
                '>' => ("x1", 4095, 2048),
                '^' => ("y1", 0, 2048),
                'v' => ("y1", 4095, 2048),
                'a' => ("a1", 1, 0),
                _ => ("b1", 1, 0),
            };
            self.set(input, to).wait(80).set(input, rest).wait(80);
        }
        self
    }

    fn line(&mut self, line: &str) -> &mut Self {
        self.step(&format!("console = '{line}'")).wait(200)
    }

    fn expect(&mut self, text: &str) -> &mut Self {
        self.step(&format!("expect_console = '{text}'"))
    }

    fn snap(&mut self, name: &str) -> &mut Self {
        self.step(&format!("snapshot = 'service-{name}.png'"))
    }

    fn cut_power(&mut self) -> &mut Self {
        self.step("power = 'off'").wait(50).step("power = 'on'").wait(300)
    }

    /// `node` is the one that the steps are for.
    #[track_caller]
    fn play_on(&self, exhibit: &str, node: &str) -> Outcome {
        let steps = self.steps.replace("{ at_ms", &format!("{{ node = '{node}', at_ms"));
        let text =
            format!("exhibit = '{exhibit}'\nuntil_ms = {}\nsteps = [\n{steps}]", self.now_ms);
        let (mut report, trace) = rig::play_traced(&rig::BUILDER, &text);
        let problems: Vec<_> = report.problems().collect();
        let node = report.nodes.remove(node).unwrap();
        assert!(problems.is_empty(), "{problems:#?}\n{}", node.console);
        let forced = self.steps.matches("'fault ").count();
        assert_eq!(node.console.matches(" faulted: ").count(), forced, "{}", node.console);
        Outcome { report, node, trace }
    }

    #[track_caller]
    fn play(&self, exhibit: &str) -> Outcome {
        self.play_on(exhibit, "main")
    }
}

struct Outcome {
    report: Report,
    node: NodeReport,
    trace: Vec<TraceLine>,
}

impl Outcome {
    fn picture(&self, name: &str) -> &Picture {
        let file = format!("service-{name}.png");
        &self.report.snapshots.iter().find(|it| it.path.ends_with(&file)).unwrap().picture
    }

    #[track_caller]
    fn assert_shows(&self, name: &str, texts: &[&str]) {
        for text in texts {
            assert!(
                reading::says(self.picture(name), text),
                "no {text} in {name}\n{}",
                self.node.console
            );
        }
    }

    /// Spacing aside.
    #[track_caller]
    fn assert_printed(&self, text: &str) {
        let words: Vec<_> = self.node.console.split_whitespace().collect();
        assert!(words.join(" ").contains(text), "no {text} in\n{}", self.node.console);
    }
}
