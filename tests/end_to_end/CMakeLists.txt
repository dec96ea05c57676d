add_library(bridge_process STATIC EXCLUDE_FROM_ALL bridge_process.cpp)
target_compile_definitions(bridge_process PRIVATE BRIDGE_PROGRAM="$<TARGET_FILE:s2s-bridge>")
target_link_libraries(bridge_process PUBLIC mock_kafka s2s::s2s)
add_dependencies(bridge_process s2s-bridge)

add_executable(s2s-demo EXCLUDE_FROM_ALL demo.cpp)
target_link_libraries(s2s-demo PRIVATE bridge_process)

s2s_add_test(end_to_end_test THREADED SOURCES bridge_test.cpp LIBRARIES bridge_process)
target_include_directories(end_to_end_test PRIVATE ../s2s)

add_dependencies(unit_tests s2s-demo)
add_test(NAME Demo.ShowsTheOrdersComingBack COMMAND s2s-demo)
set_tests_properties(Demo.ShowsTheOrdersComingBack PROPERTIES
    PASS_REGULAR_EXPRESSION "stands in for NiFi.*key 1003.*region: eu.*kafka.offset: 2.*have ended")
