# The two libraries inside the connector's jar. `make flink` builds them, and then the jar.
#
# Java will not load one file into two class loaders, and every job has a loader of its own. So each loader gets a copy
# of a tiny shim, and all shims share one core, which the dynamic linker knows by a name that holds its hash.

find_path(S2S_JNI_INCLUDE_DIR jni.h HINTS ENV JAVA_HOME PATHS /usr/lib/jvm/* PATH_SUFFIXES include)
if(NOT S2S_JNI_INCLUDE_DIR)
    message(STATUS "s2s: no JDK, so no Flink connector")
    return()
endif()
find_package(Boost 1.81 REQUIRED CONFIG)
find_package(Threads REQUIRED)

set(native_folder ${PROJECT_BINARY_DIR}/flink/native/s2s/flink/linux-${CMAKE_SYSTEM_PROCESSOR})
set(jni_includes ${S2S_JNI_INCLUDE_DIR} ${S2S_JNI_INCLUDE_DIR}/linux)

# There is no static ISA-L, so what uses it is compiled again without it.
set(library ${PROJECT_SOURCE_DIR}/s2s)
add_library(s2s_flink_objects OBJECT EXCLUDE_FROM_ALL
    native/glue.cpp ${library}/src/wire/checksum.cpp ${library}/src/wire/deflate.cpp)
target_include_directories(s2s_flink_objects PRIVATE ${library}/include ${library}/core ${library}/src)
target_include_directories(s2s_flink_objects SYSTEM PRIVATE ${jni_includes})
set_target_properties(s2s_flink_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)

set(core_objects
    $<TARGET_OBJECTS:s2s_flink_objects> "$<FILTER:$<TARGET_OBJECTS:s2s_objects>,EXCLUDE,wire/(checksum|deflate)>")
add_custom_command(
    OUTPUT ${native_folder}/core.name
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/native/link.sh ${native_folder} ${CMAKE_CXX_COMPILER}
        $<TARGET_OBJECTS:s2s_flink_shim> ${core_objects}
    DEPENDS native/link.sh native/core.map s2s_flink_shim s2s_flink_objects s2s_objects
        $<TARGET_OBJECTS:s2s_flink_shim> $<TARGET_OBJECTS:s2s_flink_objects> $<TARGET_OBJECTS:s2s_objects>
    COMMAND_EXPAND_LISTS VERBATIM)

add_library(s2s_flink_shim OBJECT EXCLUDE_FROM_ALL native/shim.c)
target_include_directories(s2s_flink_shim SYSTEM PRIVATE ${jni_includes})
set_target_properties(s2s_flink_shim PROPERTIES POSITION_INDEPENDENT_CODE ON)

add_custom_target(s2s-flink-native DEPENDS ${native_folder}/core.name)
