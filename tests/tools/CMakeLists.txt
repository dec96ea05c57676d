find_package(Boost 1.81 REQUIRED CONFIG)

s2s_add_test(cli_test
    SOURCES connection_test.cpp destination_test.cpp drain_test.cpp framing_test.cpp
    LIBRARIES s2s_commands)

# Through the shared library, so that a symbol which is not exported fails here.
s2s_add_test(bindings_test THREADED
    SOURCES asio_test.cpp c_api_test.cpp
    LIBRARIES s2s_shared Boost::headers)
s2s_allow_fences(bindings_test asio_test.cpp)

# Run by the interop tests, and so a part of every build.
find_package(Threads REQUIRED)
add_executable(s2s-c-api-steps c_api_steps.c)
target_link_libraries(s2s-c-api-steps PRIVATE s2s_shared Threads::Threads)
