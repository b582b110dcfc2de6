# Programs that Clang builds with sanitizers: the fuzz targets, and unit tests again. The target `sanitized` builds them.
# Only the sources that are listed here are instrumented; whatever else a program needs comes from the ordinary build.
add_custom_target(sanitized)
add_library(vm_archive STATIC)
target_link_libraries(vm_archive PUBLIC vm)

# CMake has one C compiler, so a launcher puts Clang in its place.
set(use_clang ${CMAKE_CURRENT_SOURCE_DIR}/use-clang)

function(sanitize target sanitizers)
    set_target_properties(${target} PROPERTIES C_COMPILER_LAUNCHER "${use_clang}" C_LINKER_LAUNCHER "${use_clang}")
    target_compile_options(${target} PRIVATE -O1 -w -fsanitize=${sanitizers} -fno-sanitize-recover=all)
    # In place of the project's, which would hide the sanitizers' own malloc from the C library.
    set_target_properties(${target} PROPERTIES LINK_OPTIONS -fsanitize=${sanitizers})
endfunction()

function(add_sanitized_objects target sanitizers)
    list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/)
    file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
    add_library(${target} OBJECT ${sources})
    sanitize(${target} ${sanitizers})
    set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()

function(add_sanitized_program target sanitizers objects)
    add_executable(${target} ${ARGN})
    sanitize(${target} ${sanitizers})
    target_link_libraries(${target} PRIVATE ${objects} vm_archive)
    add_dependencies(sanitized ${target})
endfunction()

add_sanitized_objects(parsers fuzzer-no-link,address,undefined
    runtime/base/containers.c runtime/base/flag_table.c runtime/base/log.c runtime/base/text.c
    runtime/boot/*option*.c runtime/boot/assertions.c runtime/boot/properties.c
    runtime/inspect/attach.c runtime/inspect/command_line.c
    runtime/link/verify*.c runtime/model/bytecode.c runtime/model/class_*.c runtime/model/key_set.c
    runtime/model/slot_*.c
    jit/cache/pack.c jit/channel.c jit/gcc/object.c)

file(GLOB fuzz_targets CONFIGURE_DEPENDS fuzz/*_target.c)
foreach(source IN LISTS fuzz_targets)
    cmake_path(GET source STEM name)
    if(name MATCHES "class_file|verifier")
        list(APPEND source ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/classes.c)
    endif()
    add_sanitized_program(${name} fuzzer,address,undefined parsers ${source})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
    foreach(file IN LISTS source)
        file(STRINGS ${file} replaced REGEX "^REPLACE")
        list(TRANSFORM replaced REPLACE "^REPLACE\\(([A-Za-z0-9_]+).*" "LINKER:--wrap=\\1")
        target_link_options(${name} PRIVATE ${replaced})
    endforeach()
endforeach()

function(add_sanitized_tests sanitizers objects)
    foreach(name IN LISTS ARGN)
        add_sanitized_program(${name}_sanitized ${sanitizers} ${objects} unit/${name}_test.c)
        target_link_libraries(${name}_sanitized PRIVATE unit_helpers vm_archive cmocka)
    endforeach()
endfunction()

add_sanitized_objects(lock_free thread
    gc/allocation.c runtime/model/meta*.c runtime/model/safepoint.c runtime/model/symbol.c runtime/model/thread.c
    runtime/thread/event.c runtime/thread/monitor.c runtime/thread/reservation.c)
add_sanitized_tests(thread lock_free deque metaspace sharing)
add_sanitized_tests(fuzzer-no-link,address,undefined parsers class_file pack slot_map text)
