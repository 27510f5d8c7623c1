//! What each node of a scenario boots.

use tockade_abi::map::{APP_FLASH, FLASH, KERNEL_FLASH};
use tockade_config::Sources;
use tockade_image::{Builder, NodeImage, Symbols};
use tockade_loader::Layout;

use super::Scenario;
use crate::{Error, Firmware};

impl Scenario {
    /// What each node is to boot, in the exhibit's order.
    pub fn build(&self, builder: &Builder) -> Result<Vec<Firmware>, Error> {
        let mut to_build = self.exhibit.clone();
        let main = &self.exhibit.main_node().name;
        to_build.nodes.retain(|node| self.image.is_none() || node.name != *main);
        let built = match to_build.nodes.is_empty() {
            true => Ok(Vec::new()),
            false => builder.build(&to_build, &self.overrides),
        };
        let is_carried = |node: &str| self.patches.iter().any(|patch| patch.covers(node));
        let mut built = match built {
            // The build would have given such a scenario nothing but source lines.
            Err(error) if to_build.nodes.iter().all(|node| is_carried(&node.name)) => {
                eprintln!("Faults will have no source lines, because {error}");
                Vec::new()
            }
            built => built?,
        };

        let firmware = self.exhibit.nodes.iter().map(|node| {
            let image = built.iter().position(|it| it.name == node.name).map(|at| built.remove(at));
            let mut flash = match &image {
                Some(image) => image.flash.clone(),
                None => self.image.clone().unwrap_or_default(),
            };
            let patches = self.patches.iter().filter(|patch| patch.node == node.name);
            patches.for_each(|patch| patch.apply(&mut flash));
            let symbols = image.map(|image| symbols(builder, image, &flash)).unwrap_or_default();
            Firmware { flash, symbols }
        });
        Ok(firmware.collect())
    }
}

/// Source lines for those parts of `flash` that are, byte for byte, what the sources here build.
fn symbols(builder: &Builder, image: NodeImage, flash: &[u8]) -> Symbols {
    if flash == image.flash {
        return image.symbols;
    }
    let apps = Layout::of(&flash[(APP_FLASH.start - FLASH.start) as usize..]).apps;
    for built_in in Sources::own().apps() {
        if apps.iter().any(|app| app.name == built_in.name) {
            // An app that no longer builds only goes without source lines.
            _ = builder.tab(&built_in.name);
        }
    }
    let mut symbols = builder.symbols(&image, flash);
    if !flash.starts_with(&image.flash[..image.kernel_bytes as usize]) {
        symbols.reread(KERNEL_FLASH, &[]);
    }
    symbols
}
