add_library(cache_files STATIC jit/cache/folder.c jit/cache/pack.c jit/cache/progress.c jit/notes.c
    runtime/base/base.c runtime/base/containers.c runtime/base/files.c runtime/base/text.c)
target_link_libraries(cache_files PUBLIC :libxxhash.a z)

file(GLOB tool_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/cache/tools/*.c ${CMAKE_CURRENT_LIST_DIR}/show/*.c)
add_executable(dewar ${tool_sources} runtime/base/json_text.c)
target_link_libraries(dewar PRIVATE cache_files worker_digest :libjansson.a)
set_target_properties(dewar PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${JDK_HOME}/bin)

# libgccjit is never loaded into the VM: it runs in the worker, a program of its own.
file(GLOB worker_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/gcc/*.c)
add_executable(dewar-worker ${worker_sources} jit/channel.c jit/idle.c jit/job.c)
target_link_libraries(dewar-worker PRIVATE cache_files gccjit)
set_target_properties(dewar-worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${JDK_HOME}/lib)
add_dependencies(jvm dewar)

find_program(ASSEMBLER as REQUIRED)
find_library(GCCJIT libgccjit.so.0 REQUIRED)
set_source_files_properties(jit/code/worker.c jit/gcc/batch.c PROPERTIES
    COMPILE_DEFINITIONS "ASSEMBLER_PATH=\"${ASSEMBLER}\";GCCJIT_PATH=\"${GCCJIT}\"")

# Cached code is the worker's work too, so the worker's digest is part of the VM's identity.
add_custom_command(OUTPUT worker_digest.c DEPENDS dewar-worker VERBATIM
    COMMAND sh -c "printf 'const char worker_digest[] = \"%.64s\";\\n' \"`sha256sum <\"$0\"`\" >worker_digest.c"
        $<TARGET_FILE:dewar-worker>)
add_library(worker_digest STATIC ${PROJECT_BINARY_DIR}/worker_digest.c)
target_link_libraries(vm PUBLIC worker_digest)

# Clang, which only lints, does not search GCC's own headers.
execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=include/libgccjit.h
    OUTPUT_VARIABLE gccjit_header OUTPUT_STRIP_TRAILING_WHITESPACE)
configure_file(${gccjit_header} ${PROJECT_BINARY_DIR}/gccjit/libgccjit.h COPYONLY)
target_include_directories(dewar-worker SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/gccjit)

set_source_files_properties(jit/code/routines.c PROPERTIES COMPILE_OPTIONS "-O2;-fno-sanitize=all")
set_source_files_properties(jit/code/leaf_routines.c PROPERTIES COMPILE_OPTIONS "-O2;-fno-sanitize=all;-mgeneral-regs-only")

# The JDK ships compiled. This takes minutes and is redone whenever the VM changes, so it is not part of "all".
set(SHIPPED_CODE full CACHE STRING "How much of the JDK the target shipped_code compiles: full or reduced")
file(GLOB corpus_files CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/cache/corpus/*)
add_custom_command(OUTPUT shipped_code.stamp DEPENDS jvm dewar jdk ${corpus_files} ${SYSTEM_JDK}/release
    COMMAND ${CMAKE_CURRENT_LIST_DIR}/cache/corpus/train ${SYSTEM_JDK} ${JDK_HOME} ${SHIPPED_CODE}
    COMMAND touch shipped_code.stamp
    COMMENT "Compiling the JDK's hot methods" USES_TERMINAL VERBATIM)
add_custom_target(shipped_code DEPENDS shipped_code.stamp)
