//! What the page is told of a scene: its plan once, and then its state.

use serde_json::{Value, json};
use tockade_bench::{Action, Balloons, Bench, Boat, Description, Pond, Team};
use tockade_config::Scene;

use crate::protocol::Level;

/// The page's own input on a helm: nine times the left side's level, plus the right's. The two are
/// one input because a side that changed a step late would give one strike more, and turn the boat.
pub const ROWING: &str = "rowing";
pub const TOP_ROWING: Level = (SIDE_LEVELS + 1) * TOP_LEVEL;
const TOP_LEVEL: Level = Pond::TOP_LEVEL as Level;
const SIDE_LEVELS: Level = 2 * TOP_LEVEL + 1;

pub fn row(rowing: Level) -> Action {
    let left = (rowing + TOP_LEVEL).div_euclid(SIDE_LEVELS);
    Action::Row { left: left as i8, right: (rowing - left * SIDE_LEVELS) as i8 }
}

/// What the scene's module in `page/scenes` takes.
pub fn plan(scene: Scene, main: &tockade_bench::Node) -> Value {
    match scene {
        Scene::Balloons => {
            let light = main.device(Balloons::ROOM_LIGHT).and_then(Description::control);
            let range = light.expect("the bench gives this scene its light").range;
            json!({ "name": scene.name(), "brightest_percent": range.end() })
        }
        Scene::Pond => json!({
            "name": scene.name(),
            "top_left": Pond::TOP_LEFT, "bottom_right": Pond::BOTTOM_RIGHT,
            "goals": { "red": Team::Red.goal(), "blue": Team::Blue.goal() },
            "goal_radius": Pond::GOAL_RADIUS, "boat_radius": Boat::RADIUS,
            "reach": Boat::REACH, "spread_deg": Boat::SPREAD_DEG,
        }),
    }
}

pub fn world(bench: &Bench) -> Option<Value> {
    bench.balloons().map(|it| json!(it)).or_else(|| bench.pond().map(|it| json!(it)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_range_of_rowing_is_every_pair_of_levels() {
        let pairs =
            (-4..=4).flat_map(|left| (-4..=4).map(move |right| Action::Row { left, right }));
        assert!((-TOP_ROWING..=TOP_ROWING).map(row).eq(pairs));
    }
}
