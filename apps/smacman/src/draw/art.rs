//! The game's colours and sprites.

use tockade_sdk::{Colour, Icon, Ink, Palette, Sprite, icon, rgb, sprite};

use crate::rules::Side;

pub const BLACK: Colour = rgb(0x000000);
pub const WHITE: Colour = rgb(0xFFFFFF);
pub const RED: Colour = rgb(0xFF2828);
pub const GOLD: Colour = rgb(0xFFD010);
pub const PINK: Colour = rgb(0xFF60C0);
pub const DEEP_PINK: Colour = rgb(0xB82880);

/// All that is in one player's colour.
pub struct Livery {
    /// A number and not the colour, since a cabinet's buttons may be of any colour.
    pub name: &'static str,
    pub light: Colour,
    pub body: Colour,
    /// For writing on the court, where all that is bright is in play.
    pub faint: Colour,
    pub floor: Colour,
    pub ink: Ink,
    pub monster: Palette,
}

const fn hide(light: u32, body: u32, shade: u32) -> [(char, Colour); 5] {
    [('+', rgb(light)), ('#', rgb(body)), ('=', rgb(shade)), ('w', WHITE), ('m', rgb(0x600018))]
}

const BLUE: Livery = Livery {
    name: "P1",
    light: rgb(0x90C0FF),
    body: rgb(0x2870FF),
    faint: rgb(0x3050A0),
    floor: rgb(0x081040),
    ink: Ink([rgb(0xB0D8FF), rgb(0x3888FF), rgb(0x1848F0), rgb(0x081060)]),
    monster: &hide(0x90C0FF, 0x2870FF, 0x1840C0),
};

const GREEN: Livery = Livery {
    name: "P2",
    light: rgb(0xA8FF90),
    body: rgb(0x28E040),
    faint: rgb(0x208038),
    floor: rgb(0x002818),
    ink: Ink::LIME,
    monster: &hide(0xA8FF90, 0x28E040, 0x109030),
};

pub const fn livery(side: Side) -> &'static Livery {
    match side {
        Side::Blue => &BLUE,
        Side::Green => &GREEN,
    }
}

#[rustfmt::skip]
pub const BALL: Sprite = sprite!(
    &[('*', WHITE), ('+', rgb(0xFF8878)), ('#', RED), ('=', rgb(0xC01020)), ('-', rgb(0x880818))],
    ".###.",
    "#*+#=",
    "#+##=",
    "###==",
    ".==-.",
);

/// Two frames of scuttling, then two of snapping. The pupils are drawn in afterwards.
const MONSTER: Sprite = sprite!(
    BLUE.monster,
    "+.....+ +.....+ +.....+ +.....+",
    ".++##=. .++##=. +ww#ww= .++##=.",
    "+ww#ww= +ww#ww= #ww#ww= +ww#ww=",
    "#ww#ww= #ww#ww= ######= #ww#ww=",
    "######= ######= #wmwmw= ######=",
    "##mmm#= ##mmm#= #mmmmm= #wwwww=",
    "=.=.=.= .==.==. .=w=w=. .=====.",
);

/// A monster's picture, and the top row of its eyes.
pub const fn monster(owner: Side, snapping: bool, beat: i32) -> (Sprite, i32) {
    let frame = (beat & 1) + if snapping { 2 } else { 0 };
    (MONSTER.frame(frame).recoloured(livery(owner).monster), if frame == 2 { 1 } else { 2 })
}

/// Facing right, with its mouth open and shut.
const GIANT: Sprite = sprite!(
    BLUE.monster,
    "..w....w....... ...............",
    "..ww...ww...... ..w....w.......",
    "...++++###..... ..ww...ww......",
    "..++###www##... ...++++###.....",
    ".++####wwm###.. ..++###www##...",
    ".+#####wwm####. .++####wwm###..",
    "++############= .+#####wwm####.",
    "+######mwmwmw.. ++############=",
    "#####mmmmm..... +#############=",
    "#####mmmm...... #####mwwmwwmww.",
    "=#####mmmwmw... ######wmwwmww#=",
    ".=###########=. .=###########=.",
    "..==#######==.. ..==#######==..",
    "...==.....==... ....==...==....",
    "..===.....===.. ....===..===...",
);

pub const fn giant(owner: Side, beat: i32) -> Sprite {
    GIANT.frame(beat).recoloured(livery(owner).monster)
}

pub const ICON: Icon = icon!(
    &[
        ('+', 0xA8FF90),
        ('#', 0x28E040),
        ('=', 0x109030),
        ('w', 0xFFFFFF),
        ('m', 0x600018),
        ('r', 0xFF2828),
        ('d', 0xC01020),
        ('b', 0x2870FF),
        ('l', 0x90C0FF),
    ],
    ".......llllllll.",
    ".......bbbbbbbb.",
    ".w...w..........",
    ".ww..ww.........",
    "..+++###........",
    ".++##www#.......",
    "++###wwm##......",
    "+####wwm###.rrr.",
    "+##########rwrrd",
    "####mwmwmw.rrrrd",
    "###mmmm....rrrdd",
    "###mmmm.....ddd.",
    "=###mmwmw.......",
    ".=########=.....",
    "..==...==.......",
    ".===...===......",
);
