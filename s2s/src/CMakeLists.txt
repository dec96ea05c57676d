target_sources(s2s_objects PRIVATE
    data/budget.cpp
)
