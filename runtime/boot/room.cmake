# The start-up snapshots, which the new VM saves itself. See docs/start-up.md.
set(warm_up_folder ${JDK_HOME}/lib/warm_up)
add_custom_command(OUTPUT ${warm_up_folder}/WarmUp.class
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${warm_up_folder}
    COMMAND ${SYSTEM_JDK}/bin/javac -J-XX:TieredStopAtLevel=1 -Xlint:all -Werror -d ${warm_up_folder}
            ${CMAKE_CURRENT_LIST_DIR}/warm_up/WarmUp.java
    DEPENDS ${CMAKE_CURRENT_LIST_DIR}/warm_up/WarmUp.java VERBATIM)

set(last_snapshot ${JDK_HOME}/lib/server/modules-interpreted.snapshot)
add_custom_command(OUTPUT ${last_snapshot} COMMAND ${PROJECT_SOURCE_DIR}/cmake/save-snapshots ${JDK_HOME}
    DEPENDS jvm jdk ${warm_up_folder}/WarmUp.class ${JDK_HOME}/lib/system-jdk.state cmake/save-snapshots
    COMMENT "Saving the start-up snapshots" VERBATIM)
add_custom_target(snapshots ALL DEPENDS ${last_snapshot})
