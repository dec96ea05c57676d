add_library(s2s_nifi INTERFACE)
add_library(s2s::nifi ALIAS s2s_nifi)
target_include_directories(s2s_nifi INTERFACE include)
target_link_libraries(s2s_nifi INTERFACE s2s::stream)
