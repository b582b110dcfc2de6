# The start-up snapshots, which the new VM saves itself. See docs/start-up.md.
set(warm_up_folder ${PROJECT_BINARY_DIR}/warm_up)
add_custom_command(OUTPUT ${warm_up_folder}/WarmUp.class
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${warm_up_folder}
    COMMAND ${SYSTEM_JDK}/bin/javac -J-XX:TieredStopAtLevel=1 -Xlint:all -Werror -d ${warm_up_folder}
            ${CMAKE_CURRENT_LIST_DIR}/warm_up/WarmUp.java
    DEPENDS ${CMAKE_CURRENT_LIST_DIR}/warm_up/WarmUp.java VERBATIM)

set(snapshots)
foreach(stage core modules)
    foreach(mode mixed interpreted)
        set(snapshot ${JDK_HOME}/lib/server/${stage}-${mode}.snapshot)
        add_custom_command(OUTPUT ${snapshot}
            COMMAND env -i LC_ALL=C.UTF-8 ${JDK_HOME}/bin/java $<IF:$<STREQUAL:${mode},mixed>,-Xmixed,-Xint>
                    -XX:SaveSnapshot=${stage} -XX:-UsePerfData -version
            DEPENDS jvm jdk ${warm_up_folder}/WarmUp.class ${SYSTEM_JDK}/lib/modules
            WORKING_DIRECTORY ${warm_up_folder} VERBATIM)
        list(APPEND snapshots ${snapshot})
    endforeach()
endforeach()
add_custom_target(snapshots ALL DEPENDS ${snapshots})
