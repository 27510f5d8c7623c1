//! Swapping the card for an image file, in a scenario.

use std::path::Path;
use std::{fmt, fs};

use tockade_config::document::{Table, Value};

use super::SdCard;
use crate::Error;
use crate::model::{DeviceVerb, Operation, Scope, VerbReader};
use crate::values::{self, quoted};

const WHAT: &str = "an SD card";
const MAX_CARD_MIB: u64 = 512;

pub const VERBS: &[VerbReader] = &[("insert", insert)];

fn insert(value: &Value, keys: &mut Table, scope: &Scope) -> Option<DeviceVerb> {
    let image = keys.required("image").and_then(|image| {
        let path = values::existing(&image, values::path(&image, scope.folder, &["img"])?)?;
        values::accepted(&image, check_image(&path)).map(|()| path)
    });
    let (card, image) = (scope.named::<SdCard>(value, WHAT)?.name, image?);
    let step = format!("insert = {}, image = {}", quoted(&card), quoted(&image.to_string_lossy()));
    Some(DeviceVerb::Do(Operation::new(WHAT, &card, step, move |card: &mut SdCard, at, _| {
        check_image(&image)?;
        card.insert(at, fs::read(&image).map_err(|error| bad_image(&image, &error))?);
        Ok(())
    })))
}

/// Whether a file can be a card in the emulator.
fn check_image(path: &Path) -> Result<(), Error> {
    match path.metadata().map_err(|error| bad_image(path, &error))?.len() {
        0 => Err(bad_image(path, &"it is empty")),
        len if len > MAX_CARD_MIB << 20 => {
            Err(bad_image(path, &format!("it is over {MAX_CARD_MIB} MiB")))
        }
        _ => Ok(()),
    }
}

fn bad_image(path: &Path, cause: &dyn fmt::Display) -> Error {
    let message = format!("cannot use {} as a card: {cause}", path.display());
    Error::Refused { message, help: "`tockade card` writes an image".into() }
}
