//! The volume, the brightness and the hidden games, which the service menu and the gallery change.

use tockade_abi::ErrorCode;
use tockade_abi::driver::service::{LEAST_BRIGHTNESS, game, settings};
use tockade_exhibit::{Adjustments, Apps, Context, Preferences, Supervisor};

use crate::budget::SETTING_DEBT_LIMIT;
use crate::{Inner, Storage};

impl Inner<'_> {
    pub fn apply_settings(&mut self, context: &mut Context) {
        let words = &self.ledger.settings().entry.words;
        let less = |word: usize, least: u32| (100 - words[word].min(100 - least)) as u8;
        Supervisor::new(context, self.control).adjust(Adjustments {
            volume_percent: less(settings::QUIETER, 0),
            brightness_percent: less(settings::DIMMER, LEAST_BRIGHTNESS),
        });
    }

    pub fn adjust(
        &mut self,
        volume: u32,
        brightness: u32,
        context: &mut Context,
    ) -> Result<(), ErrorCode> {
        let (0..=100, LEAST_BRIGHTNESS..=100) = (volume, brightness) else {
            return Err(ErrorCode::Invalid);
        };
        self.ledger.settings().set(settings::QUIETER, 100 - volume);
        self.ledger.settings().set(settings::DIMMER, 100 - brightness);
        self.apply_settings(context);
        Ok(())
    }

    pub fn set_hidden(
        &mut self,
        index: usize,
        is_hidden: bool,
        context: &mut Context,
    ) -> Result<(), ErrorCode> {
        let app = Apps::new(context, self.control).get(index);
        let app =
            app.filter(|it| it.is_installed() && !it.is_launcher()).ok_or(ErrorCode::Invalid)?;
        self.app_line(app).ok_or(ErrorCode::Busy)?.set(game::HIDDEN, is_hidden.into());
        Supervisor::new(context, self.control).set_hidden(index, is_hidden);
        Ok(())
    }
}

/// A program can make changes much faster than a technician, so these are charged to the kernel's
/// write debt. They do not wait for quiet, since a stream of them would then put off every save.
impl Preferences for Storage<'_> {
    fn adjust(&self, adjustments: Adjustments, context: &mut Context) -> Result<(), ErrorCode> {
        let inner = &mut *self.0.borrow_mut();
        if adjustments != context.shared.adjustments() {
            let Adjustments { volume_percent, brightness_percent } = adjustments;
            inner.adjust(volume_percent.into(), brightness_percent.into(), context)?;
            inner.request_save(SETTING_DEBT_LIMIT);
        }
        Ok(())
    }

    fn set_hidden(
        &self,
        app: usize,
        is_hidden: bool,
        context: &mut Context,
    ) -> Result<(), ErrorCode> {
        let inner = &mut *self.0.borrow_mut();
        let was_hidden = Apps::new(context, inner.control).get(app).map(|it| it.is_hidden());
        inner.set_hidden(app, is_hidden, context)?;
        if was_hidden != Some(is_hidden) {
            inner.request_save(SETTING_DEBT_LIMIT);
        }
        Ok(())
    }
}
