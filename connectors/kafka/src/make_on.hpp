#pragma once

#include <s2s/stream/executor.hpp>

namespace s2s::kafka {

/// Makes an object on the thread where it is to live and die.
template <class T, class... Arguments>
std::shared_ptr<T> make_on(stream::Executor& thread, Arguments&&... arguments) {
    auto make = [&] { return std::make_unique<T>(std::forward<Arguments>(arguments)...); };
    return stream::confine(thread, stream::call_on(thread, make));
}

}  // namespace s2s::kafka
