add_library(s2s_bridge_config INTERFACE)
target_include_directories(s2s_bridge_config INTERFACE src)
target_link_libraries(s2s_bridge_config INTERFACE s2s::kafka s2s::core)

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/src/run/CMakeLists.txt)
    add_subdirectory(src/run)
endif()
