find_package(spdlog REQUIRED)

add_library(s2s_bridge_run STATIC
    bridge.cpp
    control.cpp
    log.cpp
    route_plan.cpp
    run.cpp
)
target_link_libraries(s2s_bridge_run PUBLIC s2s_bridge_config PRIVATE s2s::kafka s2s::nifi spdlog::spdlog)
