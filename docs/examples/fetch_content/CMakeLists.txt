# Builds s2s as a part of another project:
#   cmake -S docs/examples/fetch_content -B build-examples -DREPOSITORY=URL && cmake --build build-examples
cmake_minimum_required(VERSION 3.22)
project(s2s_fetch_content_example LANGUAGES CXX)

set(REPOSITORY "" CACHE STRING "The git URL of s2s")

include(FetchContent)
FetchContent_Declare(s2s GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
FetchContent_MakeAvailable(s2s)

add_executable(hello ../hello.cpp)
target_link_libraries(hello PRIVATE s2s::s2s)
