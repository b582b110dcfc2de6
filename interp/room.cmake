# Operations call one another in tail position, which holds only for optimised code that no tool has instrumented.
set(machine_options -O2 -fno-sanitize=all -fno-stack-protector -fcf-protection=none -fno-profile-arcs
    -fno-tree-vectorize -fno-tree-tail-merge -fno-crossjumping -fno-ipa-icf -fno-reorder-blocks-and-partition)
set_source_files_properties(interp/handlers.c interp/transfer.c PROPERTIES COMPILE_OPTIONS "${machine_options}")

# The same definitions again, with holes for operands, are cut into the templates that the stitcher copies.
add_library(template_code OBJECT interp/tools/templates.c)
set_target_properties(template_code PROPERTIES POSITION_INDEPENDENT_CODE OFF)
target_compile_options(template_code PRIVATE ${machine_options} -fno-pic -fno-lto -g0 -fno-reorder-functions
    -fno-align-jumps -fno-align-loops -fno-align-labels -fno-partial-inlining -Wno-array-bounds -Wno-stringop-overflow)
add_executable(cut_templates interp/tools/cut_templates.c)
target_link_libraries(cut_templates PRIVATE capstone)
add_custom_command(OUTPUT template_tables.c COMMAND cut_templates $<TARGET_OBJECTS:template_code> template_tables.c
    DEPENDS cut_templates template_code $<TARGET_OBJECTS:template_code> VERBATIM)
target_sources(vm PRIVATE template_tables.c)
