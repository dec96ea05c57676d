# Builds the examples against an installed s2s:
#   cmake -S docs/examples -B build-examples -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build-examples
cmake_minimum_required(VERSION 3.22)
project(s2s_examples LANGUAGES C CXX)

option(LINK_STATICALLY "Use the static library" OFF)
if(LINK_STATICALLY)
    find_package(s2s 0.1 REQUIRED COMPONENTS static)
    link_libraries(s2s::static)
else()
    find_package(s2s 0.1 REQUIRED)
    link_libraries(s2s::s2s)
endif()

add_executable(hello hello.cpp)
add_executable(hello_c hello.c)
add_executable(stream_c stream.c)

# Only this one needs Boost.
find_package(Boost 1.81 CONFIG)
if(Boost_FOUND)
    add_executable(event_loop event_loop.cpp)
    target_link_libraries(event_loop Boost::headers)
endif()
