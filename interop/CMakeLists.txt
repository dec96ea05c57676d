add_executable(s2s-bench-client bench/client.cpp)
target_link_libraries(s2s-bench-client PRIVATE s2s::s2s)

add_executable(s2s-bench-records bench/records.cpp)
target_link_libraries(s2s-bench-records PRIVATE s2s::records)
