set_source_files_properties(runtime/inspect/report_page.S PROPERTIES
    OBJECT_DEPENDS "${CMAKE_CURRENT_LIST_DIR}/report.html;${CMAKE_CURRENT_LIST_DIR}/report.js")
target_link_libraries(vm PUBLIC :libnettle.a)
