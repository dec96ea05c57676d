find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS json url)
find_package(OpenSSL 3 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(Threads REQUIRED)
set(s2s_dependencies Boost::json Boost::url OpenSSL::SSL ZLIB::ZLIB Threads::Threads)

add_library(s2s_objects OBJECT)
add_subdirectory(src)
target_include_directories(s2s_objects PRIVATE include core src)
target_compile_definitions(s2s_objects PRIVATE S2S_VERSION="${PROJECT_VERSION}")
target_link_libraries(s2s_objects PRIVATE ${s2s_dependencies})
set_target_properties(s2s_objects PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON)

add_library(s2s STATIC $<TARGET_OBJECTS:s2s_objects>)
add_library(s2s::s2s ALIAS s2s)
target_include_directories(s2s PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_features(s2s PUBLIC cxx_std_20)
target_link_libraries(s2s PRIVATE ${s2s_dependencies})

# The library with its private core headers, for this project's own connectors and programs.
add_library(s2s_core INTERFACE)
add_library(s2s::core ALIAS s2s_core)
target_include_directories(s2s_core INTERFACE core)
target_link_libraries(s2s_core INTERFACE s2s)
