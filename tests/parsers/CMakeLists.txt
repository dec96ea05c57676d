find_package(rapidcheck REQUIRED)

add_library(parsers STATIC EXCLUDE_FROM_ALL steps.cpp stored.cpp trips.cpp typed.cpp wire.cpp)
target_include_directories(parsers PUBLIC ${PROJECT_SOURCE_DIR}/connectors ${PROJECT_SOURCE_DIR}/s2s/src ..)
target_link_libraries(parsers PUBLIC s2s_bridge_config s2s_commands)

s2s_add_test(parsers_test SOURCES codecs_test.cpp parsers_test.cpp LIBRARIES parsers rapidcheck)

# It links only in the preset `fuzz`. The others know of it, so that it is linted.
add_executable(s2s-fuzz EXCLUDE_FROM_ALL fuzz.cpp)
target_link_libraries(s2s-fuzz PRIVATE parsers)
target_link_options(s2s-fuzz PRIVATE -fsanitize=fuzzer)
