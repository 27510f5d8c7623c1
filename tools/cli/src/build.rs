//! `tockade build`: writes an exhibit's images, and says what is where in them.

use tockade_config::Exhibit;
use tockade_image::{Builder, Overrides, Toolchain, kib};

pub fn report(exhibit: &Exhibit) -> miette::Result<String> {
    let builder = Builder::new(&Toolchain::find()?);
    let images = builder.build(exhibit, &Overrides::default())?;
    let folder = builder.save(exhibit, &images)?;

    let mut report = String::new();
    for image in &images {
        report += &format!("{}\n", folder.join(&image.name).with_extension("bin").display());
        report += &format!("  {:20} {:>9} of flash\n", "kernel", kib(image.kernel_bytes));
        for app in &image.apps {
            report += &format!(
                "  {:20} {:>9} of flash at {:#010x}, {} of RAM at {:#010x}\n",
                app.name,
                kib(app.flash.len),
                app.flash.start,
                kib(app.ram.len),
                app.ram.start,
            );
        }
    }
    Ok(report)
}
