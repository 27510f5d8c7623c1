//! The card as a disk. The music app's tests read it with another FAT library.

use std::fs;

use tockade_config::Sources;
use tockade_sound::{Card, Error, Image};

#[test]
fn every_track_is_where_the_image_says_and_the_file_is_the_same_each_time() {
    let card = Card::for_apps(&Sources::own(), []).unwrap();
    let image = card.image().unwrap();
    assert_eq!(image.files.len(), 18);
    for (file, track) in image.files.iter().zip(card.tracks()) {
        assert_eq!((&file.path, file.extent.start % 512), (&track.path(), 0));
        assert!(image.bytes[file.extent.clone()] == track.render(), "{}", file.path);
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new/card.img");
    card.image().unwrap().write(Image::claim(&path).unwrap()).unwrap();
    assert!(fs::read(path).unwrap() == image.bytes);
}

#[test]
fn an_earlier_image_is_replaced_unless_somebody_has_changed_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("card.img");
    let [old, new] = [1, 2].map(|byte| Image::of(&[("A.WAV".into(), vec![byte])]).unwrap());
    old.write(Image::claim(&path).unwrap()).unwrap();
    new.write(Image::claim(&path).unwrap()).unwrap();
    assert!(fs::read(&path).unwrap() == new.bytes);

    let (mut changed, mut bootable) = (old.bytes, new.bytes);
    (changed[40 << 20], bootable[0]) = (1, 1);
    for theirs in [&changed[..], &bootable, b"notes"] {
        fs::write(&path, theirs).unwrap();
        assert!(matches!(Image::claim(&path), Err(Error::Output(_))));
        assert!(fs::read(&path).unwrap() == theirs);
    }
}

#[test]
fn the_image_grows_with_its_files_up_to_what_fat16_holds() {
    let of_mib = |mib: usize| Image::of(&[("02/001.wav".into(), vec![0; mib << 20])]);
    assert_eq!([1, 33].map(|mib| of_mib(mib).unwrap().bytes.len() >> 20), [64, 128]);
    assert_eq!(of_mib(481).err().unwrap().to_string(), "they take 481 MiB, and it holds 480");
}

#[test]
fn a_folder_begins_with_its_two_dots_as_disk_checkers_require() {
    let image = Image::of(&[("02/001.wav".into(), vec![1])]).unwrap();
    let folder = &image.bytes[image.files[0].extent.start - 8192..];
    assert_eq!([&folder[..11], &folder[32..43]], [b".          ", b"..         "]);
}
