add_subdirectory(stream)
add_subdirectory(nifi)
add_subdirectory(kafka)
add_subdirectory(flink)
