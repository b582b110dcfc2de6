cmake_minimum_required(VERSION 3.25)
project(Dewar VERSION 0.1.0 LANGUAGES C ASM)

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(SYSTEM_JDK /usr/lib/jvm/java-17-openjdk-amd64 CACHE PATH "The JDK whose class library Dewar runs")

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-O2 -g -fno-strict-aliasing -fwrapv -ffp-contract=off -Wall -Wextra -Wconversion -Wno-sign-conversion)
include_directories(${PROJECT_SOURCE_DIR})
include_directories(SYSTEM ${SYSTEM_JDK}/include ${SYSTEM_JDK}/include/linux)

file(GLOB_RECURSE vm_sources CONFIGURE_DEPENDS runtime/*.c runtime/*.S gc/*.c interp/*.c)
add_library(jvm SHARED ${vm_sources})
