target_sources(s2s_objects PRIVATE
    data/batch.cpp
    data/budget.cpp
    data/error.cpp
    data/flow_file.cpp
    data/sendable.cpp
    data/text.cpp
    settings/address.cpp
    settings/faults.cpp
    settings/settings.cpp
    settings/units.cpp
)
