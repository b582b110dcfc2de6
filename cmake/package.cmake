# Installing and packaging. The component "vm" is Dewar's own files. The component "home" is what they and the system's
# JDK give rise to; the .deb leaves it out, and makes it on the user's machine whenever either changes.
set(home lib/jvm/dewar-17)
set(INSTALLED_HOME /usr/${home})

set(control_files deb/postinst deb/prerm deb/postrm deb/triggers)
foreach(template refresh-home ${control_files})
    configure_file(cmake/${template} package/${template} @ONLY)
endforeach()

install(TARGETS jvm DESTINATION ${home}/lib/server COMPONENT vm)
install(TARGETS dewar-worker DESTINATION ${home}/lib COMPONENT vm)
install(TARGETS dewar DESTINATION ${home}/bin COMPONENT vm)
install(DIRECTORY ${JDK_HOME}/lib/warm_up ${JDK_HOME}/lib/cache DESTINATION ${home}/lib OPTIONAL COMPONENT vm)
install(DIRECTORY jit/cache/corpus DESTINATION ${home}/lib USE_SOURCE_PERMISSIONS COMPONENT vm)
install(PROGRAMS cmake/lay-out-home cmake/save-snapshots ${PROJECT_BINARY_DIR}/package/refresh-home
    DESTINATION ${home}/lib COMPONENT vm)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/dewar COMPONENT vm)
install(FILES LICENSE RENAME copyright DESTINATION share/doc/dewar COMPONENT vm)
install(DIRECTORY docs DESTINATION share/doc/dewar COMPONENT vm FILES_MATCHING REGEX "\\.(md|png|svg)$")
install(FILES docs/dewar.1 DESTINATION share/man/man1 COMPONENT vm)

file(CREATE_LINK ../${home}/bin/dewar ${PROJECT_BINARY_DIR}/package/dewar SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/package/dewar DESTINATION bin COMPONENT vm)

install(CODE "execute_process(COMMAND \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${home}/lib/refresh-home\"
    COMMAND_ERROR_IS_FATAL ANY)" COMPONENT home)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME dewar)
set(CPACK_PACKAGE_CONTACT "The Dewar maintainers")
set(CPACK_PACKAGE_DESCRIPTION
    "Dewar runs Java programs on OpenJDK 17's class library, and keeps the code\nthat it compiles from one run to the next.")
set(CPACK_PACKAGE_FILE_NAME dewar-${PROJECT_VERSION}-linux-x86_64)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/package)

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_COMPONENTS_ALL vm)
set(CPACK_DEBIAN_VM_PACKAGE_NAME dewar)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION java)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "openjdk-17-jdk-headless, libc6 (>= 2.36), zlib1g, libgccjit0 (>= 12), binutils, libcapstone4, libgmp10, libnettle8, libdeflate0")
list(TRANSFORM control_files PREPEND ${PROJECT_BINARY_DIR}/package/ OUTPUT_VARIABLE CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
