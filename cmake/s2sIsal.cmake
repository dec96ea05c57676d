# Defines s2s::isal if Intel's ISA-L is installed, which has no CMake package of its own.
find_path(S2S_ISAL_INCLUDE_DIR isa-l/crc.h)
find_library(S2S_ISAL_LIBRARY isal)
mark_as_advanced(S2S_ISAL_INCLUDE_DIR S2S_ISAL_LIBRARY)

if(S2S_ISAL_INCLUDE_DIR AND S2S_ISAL_LIBRARY AND NOT TARGET s2s::isal)
    add_library(s2s::isal UNKNOWN IMPORTED)
    set_target_properties(s2s::isal PROPERTIES
        IMPORTED_LOCATION "${S2S_ISAL_LIBRARY}"
        INTERFACE_INCLUDE_DIRECTORIES "${S2S_ISAL_INCLUDE_DIR}")
endif()
