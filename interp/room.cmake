# Operations call one another in tail position, which holds only for optimised code that no tool has instrumented.
set(machine_options -O2 -fno-sanitize=all -fno-stack-protector -fcf-protection=none -fno-profile-arcs
    -fno-tree-vectorize -fno-tree-tail-merge -fno-crossjumping -fno-ipa-icf -fno-reorder-blocks-and-partition)
set_source_files_properties(interp/handlers.c interp/transfer.c PROPERTIES COMPILE_OPTIONS "${machine_options}")
