find_package(rapidcheck REQUIRED)

s2s_add_test(connectors_test
    SOURCES
        contract_test.cpp
        core_test.cpp
        fake_nifi.cpp
        kafka_test.cpp
        mapping_test.cpp
        mock_kafka.cpp
        route_test.cpp
    LIBRARIES s2s::kafka s2s::nifi rapidcheck)
target_include_directories(connectors_test PRIVATE ${PROJECT_SOURCE_DIR}/connectors)
