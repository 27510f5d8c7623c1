//! The verbs for the balloons' room and the pond.

use tockade_config::Scene;
use tockade_config::document::{Table, Value};

use crate::model::Scope;
use crate::node::check_row;
use crate::scenario::Verb;
use crate::scenario::expect::Expectation;
use crate::values::{Near, accepted};
use crate::{Action, Pond};

pub fn row(value: &Value, _: &mut Table, scope: &Scope) -> Option<Verb> {
    let level = |level: Value| level.integer(-Pond::TOP_LEVEL..=Pond::TOP_LEVEL);
    let [left, right] = pair(value, "[left, right]", level)?;
    accepted(value, check_row(scope.devices, [left, right]))?;
    Some(Verb::Do(Action::Row { left, right }))
}

pub fn expect_prizes(value: &Value, keys: &mut Table, scope: &Scope) -> Option<Verb> {
    let count = Near::count(value, keys);
    in_scene(value, scope, Scene::Balloons)?;
    Some(Verb::Expect(Expectation::Prizes(count?)))
}

pub fn expect_boat(value: &Value, keys: &mut Table, scope: &Scope) -> Option<Verb> {
    let (distance, node) = (Near::read(keys, Some(0.0), 1.0), &scope.devices.node);
    in_scene(value, scope, Scene::Pond)?;
    if !node.starts_with("craft") {
        return value.refuse(format!("node `{node}` is not a craft"), "name one with `node`");
    }
    let place = pair(value, "[x, y]", |it| it.number(0.0..=64.0))?;
    Some(Verb::Expect(Expectation::Boat { place, distance: distance? }))
}

fn in_scene(value: &Value, scope: &Scope, scene: Scene) -> Option<()> {
    if scope.exhibit.scene == Some(scene) {
        return Some(());
    }
    let message = format!("`{}` needs the scene `{}`", value.name(), scene.name());
    value.refuse(message, "an exhibit's file names its `scene`")
}

fn pair<T: Copy>(value: &Value, shape: &str, one: impl Fn(Value) -> Option<T>) -> Option<[T; 2]> {
    match value.list(|item| Some(one(item)))?[..] {
        [first, second] => Some([first?, second?]),
        _ => value.must_be(shape),
    }
}
