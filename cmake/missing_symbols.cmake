# A function that is called, or that the JDK imports, and has no definition fails by name when it is reached.
add_custom_command(OUTPUT missing_symbols.S
    COMMAND ${PROJECT_SOURCE_DIR}/cmake/stub-missing-symbols ${SYSTEM_JDK} $<TARGET_OBJECTS:vm>
    DEPENDS vm $<TARGET_OBJECTS:vm> cmake/stub-missing-symbols COMMAND_EXPAND_LISTS VERBATIM)
add_library(missing_symbols OBJECT missing_symbols.S)
