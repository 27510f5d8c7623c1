/* Lays an app out for one slot. The image builder defines TBF_START, FLASH_BYTES, RAM_START,
   RAM_BYTES and EXTRA_STACK_BYTES before it names this script. */

/* elf2tab reads these three. */
tbf_protected_region_size = 0x80;
_flash_origin = TBF_START + tbf_protected_region_size;
_sram_origin = RAM_START;

MEMORY {
    FLASH (rx) : ORIGIN = TBF_START + 0x80, LENGTH = FLASH_BYTES - 0x80
    RAM (rw)   : ORIGIN = RAM_START, LENGTH = RAM_BYTES
}

/* elf2tab asks the kernel for the stack plus the data segment, so .bss must be in that segment. */
PHDRS {
    code PT_LOAD FLAGS(5);
    data PT_LOAD FLAGS(6);
}

/* An app that must see the machine as the kernel left it defines its own _start. */
EXTERN(_start tockade_start);
PROVIDE(_start = tockade_start);
ENTRY(_start);

SECTIONS {
    /* The start-up words, which src/start.rs reads. The header names the entry point, so more
       can follow them without moving anything that a reader depends on. */
    .start : {
        LONG(_flash_origin);
        LONG(_break);
        LONG(ADDR(.stack) + SIZEOF(.stack));
        LONG(SIZEOF(.data));
        LONG(LOADADDR(.data));
        LONG(ADDR(.data));
        LONG(_break - ADDR(.bss));
        LONG(ADDR(.bss));
        /* A game's label, at tockade_abi::label::OFFSET. */
        KEEP(*(.label))
    } > FLASH :code

    .text : { *(.text .text.*) } > FLASH :code
    .rodata : { *(.rodata .rodata.*) . = ALIGN(4); } > FLASH :code

    /* Lowest in RAM, so that an overflow meets the MPU and not the app's data. */
    .stack (NOLOAD) : { KEEP(*(.stack)) . = ALIGN(8) + EXTRA_STACK_BYTES; } > RAM :NONE

    .data : ALIGN(4) { *(.data .data.*) . = ALIGN(4); } > RAM AT > FLASH :data
    /* Its load address keeps it in the segment, but outside the FLASH region: it takes no room. */
    .bss (NOLOAD) : AT(LOADADDR(.data) + SIZEOF(.data)) ALIGN(4) {
        *(.bss .bss.*)
        . = ALIGN(4);
        _break = .;
    } > RAM :data

    /DISCARD/ : { *(.ARM.exidx .ARM.exidx.* .ARM.extab .ARM.extab.*) }
}
