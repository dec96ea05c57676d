foreach(file index.html status.css status.js)
    string(MAKE_C_IDENTIFIER ${file} variable)
    file(READ page/${file} ${variable})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${file})
endforeach()
configure_file(page_files.hpp.in page_files.hpp @ONLY)

add_library(s2s_bridge_admin STATIC
    metrics.cpp
    pulse.cpp
    server.cpp
    status_command.cpp
    status_json.cpp
    vitals.cpp
)
target_include_directories(s2s_bridge_admin PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(s2s_bridge_admin PUBLIC s2s_bridge_config PRIVATE Boost::json)
