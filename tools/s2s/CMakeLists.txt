find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS json)
find_package(CLI11 REQUIRED)
find_package(OpenSSL 3 REQUIRED)

# All but the parser of arguments, so that tests can link it.
add_library(s2s_commands STATIC
    completion.cpp
    connection.cpp
    console.cpp
    exit_status.cpp
    inspect.cpp
    interrupt.cpp
    retry.cpp
    serve.cpp
    framing/flowfile_v3.cpp
    framing/framing.cpp
    framing/json.cpp
    framing/plain.cpp
    io/content.cpp
    io/file.cpp
    io/input.cpp
    io/output.cpp
    receive/drain.cpp
    receive/file_name.cpp
    receive/receive.cpp
    receive/to_command.cpp
    receive/to_folder.cpp
    receive/to_stream.cpp
    send/send.cpp
    send/sources.cpp
    send/uploader.cpp
)
target_include_directories(s2s_commands PUBLIC .)
target_link_libraries(s2s_commands PUBLIC s2s::core Boost::json PRIVATE OpenSSL::Crypto)

add_executable(s2s_cli command_line.cpp main.cpp)
target_link_libraries(s2s_cli PRIVATE s2s_commands CLI11::CLI11)
set_target_properties(s2s_cli PROPERTIES OUTPUT_NAME s2s)

if(S2S_INSTALL)
    install(TARGETS s2s_cli RUNTIME COMPONENT cli)
endif()
