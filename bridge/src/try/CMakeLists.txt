add_library(s2s_bridge_try STATIC try.cpp)
target_link_libraries(s2s_bridge_try PUBLIC s2s_bridge_letters PRIVATE Boost::json)
