find_package(Boost 1.81 REQUIRED CONFIG)
find_package(PkgConfig REQUIRED)
pkg_check_modules(RDKAFKA REQUIRED IMPORTED_TARGET GLOBAL rdkafka>=2.0.2)

add_library(s2s_kafka STATIC
    src/cluster.cpp
    src/consumer.cpp
    src/errors.cpp
    src/escape.cpp
    src/handle.cpp
    src/mapping.cpp
    src/partition.cpp
    src/producer.cpp
    src/properties.cpp
    src/subscription.cpp
)
add_library(s2s::kafka ALIAS s2s_kafka)
target_include_directories(s2s_kafka PUBLIC include)
target_link_libraries(s2s_kafka PUBLIC s2s::stream PkgConfig::RDKAFKA PRIVATE Boost::headers)
