find_package(rapidcheck REQUIRED)

add_library(mock_kafka STATIC EXCLUDE_FROM_ALL mock_kafka.cpp)
target_include_directories(mock_kafka PUBLIC . ${PROJECT_SOURCE_DIR}/connectors)
target_link_libraries(mock_kafka PUBLIC s2s::kafka)

s2s_add_test(connectors_test THREADED
    SOURCES
        contract_test.cpp
        core_test.cpp
        fake_nifi.cpp
        kafka_test.cpp
        mapping_test.cpp
        route_test.cpp
    LIBRARIES mock_kafka s2s::nifi rapidcheck)
