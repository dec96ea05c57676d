add_library(s2s_bridge_letters STATIC
    dead_letters.cpp
    replay.cpp
)
target_link_libraries(s2s_bridge_letters PUBLIC s2s_bridge_config PRIVATE s2s::kafka s2s::nifi)
