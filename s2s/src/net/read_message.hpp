#pragma once

#include <s2s/core/units.hpp>

#include "net/connection.hpp"
#include "wire/cursor.hpp"
#include "wire/messages.hpp"

namespace s2s::core {

/// Reads until `parse` has enough, which must be by the deadline and within `longest` bytes.
template <class Message>
Task<Message> read_message(Connection& connection, Message (*parse)(Cursor&), Time deadline,
                           std::size_t longest = SIZE_MAX) {
    while (true) {
        Cursor cursor{connection.input()};
        auto message = parse(cursor);
        if (!cursor.starved()) {
            connection.input().remove_prefix(cursor.position());
            co_return message;
        }
        if (connection.input().size() > longest) throw_protocol_error("a message of over " + format_size(longest));
        co_await connection.require_more(deadline);
    }
}

}  // namespace s2s::core
