target_sources(s2s_objects PRIVATE
    batches.cpp
    boundary.cpp
    client.cpp
    error.cpp
    streams.cpp
)
