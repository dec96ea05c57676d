find_package(PkgConfig REQUIRED)
pkg_check_modules(RDKAFKA REQUIRED IMPORTED_TARGET GLOBAL rdkafka>=2.0.2)

add_library(s2s_kafka STATIC
    src/properties.cpp
)
add_library(s2s::kafka ALIAS s2s_kafka)
target_include_directories(s2s_kafka PUBLIC include)
target_link_libraries(s2s_kafka PUBLIC s2s::stream PkgConfig::RDKAFKA)
