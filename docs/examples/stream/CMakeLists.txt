# Builds the job against an installed s2s:
#   cmake -S docs/examples/stream -B build-job -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build-job
cmake_minimum_required(VERSION 3.22)
project(log_levels LANGUAGES CXX)

find_package(s2s 0.1 REQUIRED COMPONENTS stream)
add_executable(log_levels log_levels.cpp)
target_link_libraries(log_levels s2s::stream)
