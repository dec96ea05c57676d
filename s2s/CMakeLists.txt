find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS json url)
find_package(OpenSSL 3 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(Threads REQUIRED)
set(s2s_dependencies Boost::json Boost::url OpenSSL::SSL ZLIB::ZLIB Threads::Threads)

# Compiled once, for both libraries.
add_library(s2s_objects OBJECT)
add_subdirectory(src)
add_subdirectory(src/c_api)
s2s_allow_fences(s2s_objects src/async/loop.cpp)
target_include_directories(s2s_objects PRIVATE include core src)
target_compile_definitions(s2s_objects PRIVATE S2S_VERSION="${PROJECT_VERSION}")
set_target_properties(s2s_objects PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON)

option(S2S_USE_ISAL "Compute checksums and compress with ISA-L, if it is installed" ON)
set(s2s_has_isal OFF)
if(S2S_USE_ISAL)
    include(${PROJECT_SOURCE_DIR}/cmake/s2sIsal.cmake)
    if(TARGET s2s::isal)
        set(s2s_has_isal ON)
        list(APPEND s2s_dependencies s2s::isal)
        target_compile_definitions(s2s_objects PRIVATE S2S_HAVE_ISAL)
    endif()
endif()
message(STATUS "s2s: ISA-L is ${s2s_has_isal}")
target_link_libraries(s2s_objects PRIVATE ${s2s_dependencies})

add_library(s2s STATIC $<TARGET_OBJECTS:s2s_objects>)
add_library(s2s_shared SHARED $<TARGET_OBJECTS:s2s_objects>)
foreach(library s2s s2s_shared)
    target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
    target_compile_features(${library} PUBLIC cxx_std_20)
    target_link_libraries(${library} PRIVATE ${s2s_dependencies})
endforeach()

set(s2s_exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
target_link_options(s2s_shared PRIVATE LINKER:--version-script=${s2s_exports})
set_target_properties(s2s_shared PROPERTIES
    OUTPUT_NAME s2s
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    LINK_DEPENDS ${s2s_exports})

add_library(s2s::static ALIAS s2s)
if(BUILD_SHARED_LIBS AND NOT S2S_BUILD_PROGRAMS)
    add_library(s2s::s2s ALIAS s2s_shared)
else()
    add_library(s2s::s2s ALIAS s2s)
endif()

# The library with its private core headers, for this project's own connectors and programs.
add_library(s2s_core INTERFACE)
add_library(s2s::core ALIAS s2s_core)
target_include_directories(s2s_core INTERFACE core)
target_link_libraries(s2s_core INTERFACE s2s)

option(S2S_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
if(S2S_INSTALL)
    include(${PROJECT_SOURCE_DIR}/cmake/InstallLibrary.cmake)
else()
    set_target_properties(s2s s2s_shared PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
