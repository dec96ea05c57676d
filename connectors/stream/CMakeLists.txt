add_library(s2s_stream STATIC
    src/name_pattern.cpp
    src/template.cpp
)
add_library(s2s::stream ALIAS s2s_stream)
target_include_directories(s2s_stream PUBLIC include)
target_link_libraries(s2s_stream PUBLIC s2s::core)
