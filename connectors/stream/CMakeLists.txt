find_package(Boost 1.81 REQUIRED CONFIG)
find_package(Threads REQUIRED)

add_library(s2s_stream STATIC
    src/ack.cpp
    src/connector.cpp
    src/health.cpp
    src/mailbox.cpp
    src/name_pattern.cpp
    src/outbox.cpp
    src/route.cpp
    src/template.cpp
    src/thread.cpp
)
add_library(s2s::stream ALIAS s2s_stream)
target_include_directories(s2s_stream PUBLIC include)
target_link_libraries(s2s_stream PUBLIC s2s::core PRIVATE Boost::headers Threads::Threads)
