cmake_minimum_required(VERSION 3.25)
project(Dewar VERSION 0.1.0 DESCRIPTION "A drop-in Java 17 virtual machine" LANGUAGES C ASM)

set(SYSTEM_JDK /usr/lib/jvm/java-17-openjdk-amd64 CACHE PATH "The JDK whose class library Dewar runs")
set(JDK_HOME ${PROJECT_BINARY_DIR}/jdk)

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE DEWAR_VERSION="${PROJECT_VERSION}")
add_compile_options(
    -O2 -g -march=x86-64-v2 -fno-strict-aliasing -fwrapv -ffp-contract=off
    -fno-semantic-interposition -ftls-model=initial-exec -fdebug-prefix-map=${PROJECT_BINARY_DIR}=build
    -Wall -Wextra -Wconversion -Wno-sign-conversion -Werror=implicit-function-declaration)
add_link_options(-fuse-ld=gold LINKER:--build-id,--as-needed,-z,noexecstack,--exclude-libs,ALL)
include_directories(${PROJECT_SOURCE_DIR})
include_directories(SYSTEM ${SYSTEM_JDK}/include ${SYSTEM_JDK}/include/linux)

# The VM is every source file of its rooms, but for jit/gcc and the folders named tools, which hold other programs.
file(GLOB_RECURSE vm_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
    runtime/*.[cS] gc/*.[cS] interp/*.[cS] jit/*.[cS])
list(FILTER vm_sources EXCLUDE REGEX "^jit/gcc/|/tools/")
add_library(vm OBJECT ${vm_sources})

# Each shared library costs start-up time, so the small ones are linked in and the large ones opened on first use.
target_link_libraries(vm PUBLIC :libffi_pic.a :libxxhash.a :libjansson.a z m)

add_library(jvm SHARED)
target_link_libraries(jvm PRIVATE vm)
target_link_options(jvm PRIVATE LINKER:-z,defs,-Bsymbolic,--version-script=${PROJECT_SOURCE_DIR}/cmake/libjvm.map)
set_target_properties(jvm PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${JDK_HOME}/lib/server)

# Debian may upgrade its JDK at any time, so every build compares.
add_custom_target(jdk ALL COMMAND ${PROJECT_SOURCE_DIR}/cmake/lay-out-home ${SYSTEM_JDK} ${JDK_HOME}
    BYPRODUCTS ${JDK_HOME}/lib/system-jdk.state VERBATIM)

# A room adds its own programs, generated sources and options in a room.cmake.
file(GLOB room_files CONFIGURE_DEPENDS */room.cmake runtime/*/room.cmake)
foreach(room_file IN LISTS room_files)
    include(${room_file})
endforeach()

include(cmake/package.cmake)

enable_testing()
add_subdirectory(tests EXCLUDE_FROM_ALL)
