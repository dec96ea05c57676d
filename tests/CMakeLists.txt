find_package(GTest REQUIRED)
include(GoogleTest)

# Tests stay out of the default target, so that a release build compiles the product alone.
add_custom_target(unit_tests)

# s2s_add_test(NAME SOURCES files... LIBRARIES targets...)
function(s2s_add_test name)
    cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
    add_executable(${name} EXCLUDE_FROM_ALL ${ARG_SOURCES})
    target_link_libraries(${name} PRIVATE ${ARG_LIBRARIES} GTest::gmock GTest::gtest_main)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
    add_dependencies(unit_tests ${name})
    gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endfunction()

add_subdirectory(s2s)
if(S2S_BUILD_PROGRAMS)
    add_subdirectory(connectors)
    add_subdirectory(simulation)
    add_subdirectory(bridge)
    add_subdirectory(end_to_end)
    add_subdirectory(tools)
endif()
