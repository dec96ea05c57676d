add_subdirectory(s2s)
