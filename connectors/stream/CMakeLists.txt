find_package(Boost 1.81 REQUIRED CONFIG)
find_package(OpenSSL 3 REQUIRED)
find_package(Threads REQUIRED)

add_library(s2s_stream STATIC
    src/ack.cpp
    src/branching.cpp
    src/connector.cpp
    src/diverter.cpp
    src/health.cpp
    src/ledger.cpp
    src/ledger_note.cpp
    src/ledger_route.cpp
    src/letter.cpp
    src/letter_folder.cpp
    src/mailbox.cpp
    src/meter.cpp
    src/name_pattern.cpp
    src/outbox.cpp
    src/parcel.cpp
    src/route.cpp
    src/stage.cpp
    src/step_marks.cpp
    src/template.cpp
    src/tenure.cpp
    src/thread.cpp
    src/time_text.cpp
    src/unit_id.cpp
)
add_library(s2s::runtime ALIAS s2s_stream)
target_include_directories(s2s_stream PUBLIC include)
target_link_libraries(s2s_stream PUBLIC s2s::core PRIVATE Boost::headers OpenSSL::Crypto Threads::Threads)
s2s_allow_fences(s2s_stream src/thread.cpp)
