/* The fixed parts of the HTML report, as C strings. */
.macro text_file name, path
    .globl \name
    .hidden \name
\name:
    .incbin "\path"
    .byte 0
.endm

    .section .rodata
    text_file report_markup, "runtime/inspect/report.html"
    text_file report_script, "runtime/inspect/report.js"
    .section .note.GNU-stack, "", @progbits
