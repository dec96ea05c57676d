s2s_add_test(records_test SOURCES records_test.cpp LIBRARIES s2s::records)
s2s_add_test(job_test SOURCES job_test.cpp LIBRARIES s2s::stream s2s::runtime)
target_include_directories(job_test PRIVATE ${PROJECT_SOURCE_DIR}/connectors)
