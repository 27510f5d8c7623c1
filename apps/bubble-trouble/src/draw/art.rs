//! The game's colours and sprites.

use tockade_sdk::{Colour, Icon, Palette, Sprite, icon, rgb, sprite};

use crate::rules::Size;

pub const BLACK: Colour = rgb(0x000000);
pub const WHITE: Colour = rgb(0xFFFFFF);
pub const PURPLE: Colour = rgb(0xC050FF);
pub const RED: Colour = rgb(0xFF2828);
pub const YELLOW: Colour = rgb(0xFFD818);
pub const CYAN: Colour = rgb(0x18E0F8);

/// Glint, light, body, shade and the darkest edge.
const fn gloss(light: u32, body: Colour, shade: u32, edge: u32) -> [(char, Colour); 5] {
    [('*', WHITE), ('+', rgb(light)), ('#', body), ('=', rgb(shade)), ('-', rgb(edge))]
}

const RED_GLOSS: Palette = &gloss(0xFF8878, RED, 0xC01020, 0x780818);
const YELLOW_GLOSS: Palette = &gloss(0xFFF490, YELLOW, 0xE09800, 0x905000);
const CYAN_GLOSS: Palette = &gloss(0xA0F8FF, CYAN, 0x08A0D8, 0x085890);

const LARGE_BUBBLE: Sprite = sprite!(
    RED_GLOSS,
    "..-###-..",
    ".#++###=.",
    "-+**+##=-",
    "#+*+####=",
    "##+####==",
    "#######==",
    "-=####=#-",
    ".====##=.",
    "..-===-..",
);

#[rustfmt::skip]
const MEDIUM_BUBBLE: Sprite = sprite!(
    YELLOW_GLOSS,
    ".-###-.",
    "-+*+##-",
    "#**###=",
    "#+####=",
    "#####==",
    "-=##=#-",
    ".-===-.",
);

#[rustfmt::skip]
const SMALL_BUBBLE: Sprite = sprite!(
    CYAN_GLOSS,
    ".###.",
    "#*+#=",
    "#+##=",
    "###==",
    ".==-.",
);

pub const fn bubble(size: Size) -> (Sprite, Colour) {
    match size {
        Size::Small => (SMALL_BUBBLE, CYAN),
        Size::Medium => (MEDIUM_BUBBLE, YELLOW),
        Size::Large => (LARGE_BUBBLE, RED),
    }
}

#[rustfmt::skip]
pub const HEART: Sprite = sprite!(
    RED_GLOSS,
    "##.##",
    "#+##=",
    "####=",
    ".##=.",
    "..=..",
);

#[rustfmt::skip]
pub const ARROWHEAD: Sprite = sprite!(
    &[('*', WHITE), ('=', rgb(0xA0B0D0))],
    "..*..",
    ".**=.",
    "*.*.=",
);

const HERO: Palette = &[
    ('h', rgb(0xFF8020)), // hat
    ('H', rgb(0xB84810)),
    ('s', rgb(0xFFCC98)), // skin
    ('S', rgb(0xD08860)),
    ('e', rgb(0x181030)), // eyes
    ('c', rgb(0x38E058)), // coat
    ('C', rgb(0x149040)),
    ('t', rgb(0x6880FF)), // trousers
    ('T', rgb(0x4048C0)),
    ('b', rgb(0xD08040)), // boots
    ('w', rgb(0xF0F4FF)), // scarf and harpoon
];

/// Facing right.
pub const HERO_WALKING: Sprite = sprite!(
    HERO,
    "......... ...hhh... ......... ...hhh...",
    "...hhh... ..hhhhh.. ...hhh... ..hhhhh..",
    "..hhhhh.. ..HHHHHHH ..hhhhh.. ..HHHHHHH",
    "..HHHHHHH ..Hsses.. ..HHHHHHH ..Hsses..",
    "..Hsses.. ..Hsssss. ..Hsses.. ..Hsssss.",
    "w.Hsssss. ...SSS... ..Hsssss. ...SSS...",
    ".wwwww... wwwwww... .wwwww... wwwwww...",
    "..Ccccc.. ..cCCcc.. w.ccCCc.. ..cCCcc..",
    ".CCccccCs ..cCCcc.. .sccccCs. ..cCCcc..",
    ".sCCCCC.. ..CssCC.. ..CCCCC.. ..CssCC..",
    "..TTttt.. ...ttT... ..tttTT.. ...TTt...",
    "bTT..tt.. ..btt.... btt..TT.. ..bTT....",
    "bb...bbb. ...bbb... bb...bbb. ...bbb...",
);

const HERO_POSES: Sprite = sprite!(
    HERO,
    "...hhh... ...hhh... ...hwh... ...hhh... s..hhh..s",
    "..hhhhh.. ..hhhhh.. ..hswsh.. ..hhhhh.. c.hhhhh.c",
    ".HHHHHHH. .HHHHHHH. .cHHwHHc. .HHHHHHH. cHHHHHHHc",
    "..seses.. ..sssss.. .cseSesc. ..eesee.. C.seses.C",
    "..sssss.. ..sSsSs.. .CsssssC. s.sssss.s CCsssssCC",
    "...SSS... ...SSS... .C.SSS.C. c..SeS..c .C.SeS.C.",
    "..wwwww.. ..wwwww.. .CwwwwwC. CcwwwwwcC ..wwwww..",
    ".ccccwcc. .ccccwcc. ..cccwc.. ..cccwc.. ..cccwc..",
    ".CcccccC. .CcccccC. ..ccccc.. ..ccccc.. ..ccccc..",
    ".sCCCCCs. .sCCCCCs. ..CCCCC.. ..CCCCC.. ..CCCCC..",
    "..ttTtt.. ..ttTtt.. ..ttTtt.. .tttTttt. ..ttTtt..",
    "..tt.tt.. ..tt.tt.. .tt...tt. btt...ttb ..tt.tt..",
    ".bbb.bbb. .bbb.bbb. bbb...bbb bb.....bb .bbb.bbb.",
);

pub const HERO_STANDING: Sprite = HERO_POSES.frame(0);
pub const HERO_BLINKING: Sprite = HERO_POSES.frame(1);
pub const HERO_FIRING: Sprite = HERO_POSES.frame(2);
pub const HERO_HURT: Sprite = HERO_POSES.frame(3);
pub const HERO_CHEERING: Sprite = HERO_POSES.frame(4);

pub const ICON: Icon = icon!(
    &[
        ('*', 0xFFFFFF),
        ('+', 0xFF8878),
        ('#', 0xFF2828),
        ('=', 0xC01020),
        ('-', 0x780818),
        ('y', 0xFFD818),
        ('Y', 0xE09800),
        ('c', 0x18E0F8),
        ('C', 0x08A0D8),
        ('t', 0xB8B0A8),
    ],
    "...-###-....ccc.",
    "..#++###=..c*ccC",
    ".-+**+##=-.ccccC",
    ".#+*+####=.cccCC",
    ".##+####==..CCC.",
    ".#######==......",
    ".-=####=#-......",
    "..====##=...yyy.",
    "...-===-...y**yY",
    "...........y*yyY",
    ".....*.....yyyYY",
    "....***.....YYY.",
    "...*.*.*........",
    "......t.........",
    ".....t..........",
    "....t...........",
);
