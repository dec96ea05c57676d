#pragma once

#include <s2s/client.hpp>

#include <boost/asio/associated_cancellation_slot.hpp>
#include <boost/asio/associated_executor.hpp>
#include <boost/asio/async_result.hpp>
#include <boost/asio/cancellation_type.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>

#include <exception>
#include <stop_token>
#include <string>
#include <type_traits>
#include <utility>

// The client's callbacks as Boost.Asio operations, for any completion token. The library itself exposes no Boost, so
// this header works with your own copy, from 1.81 on.
//
// A handler runs on its associated executor, or else on the one given, and never inside the call. Its
// `std::exception_ptr` holds an `s2s::Error`. Terminal cancellation ends an operation with the code `cancelled`.

namespace s2s {
namespace detail {

template <class T, class Handler>
void complete(Handler handler, Result<T> result) {
    boost::asio::get_associated_cancellation_slot(handler).clear();
    auto error = result ? nullptr : std::make_exception_ptr(result.error());
    if constexpr (std::is_void_v<T>) {
        std::move(handler)(std::move(error));
    } else {
        std::move(handler)(std::move(error), result ? std::move(result).value() : T{});
    }
}

/// The callback keeps the handler's event loop running until it has been called.
template <class T, class Executor, class Handler, class Cancel>
Callback<T> to_callback(const Executor& fallback, Handler handler, Cancel cancel) {
    namespace asio = boost::asio;
    if (auto slot = asio::get_associated_cancellation_slot(handler); slot.is_connected()) {
        slot.assign([cancel = std::move(cancel)](asio::cancellation_type type) mutable {
            if ((type & asio::cancellation_type::terminal) != asio::cancellation_type::none) cancel();
        });
    }
    auto work = asio::make_work_guard(asio::get_associated_executor(handler, fallback));
    return [handler = std::move(handler), work = std::move(work)](Result<T> result) mutable {
        asio::post(work.get_executor(), [handler = std::move(handler), result = std::move(result)]() mutable {
            complete<T>(std::move(handler), std::move(result));
        });
        work.reset();
    };
}

template <class T, class Executor, class Handler>
Callback<T> to_stoppable_callback(const Executor& fallback, Handler handler, std::stop_source stop) {
    return to_callback<T>(fallback, std::move(handler), [stop]() mutable { stop.request_stop(); });
}

}  // namespace detail

/// As `Client::send`. It completes with `(std::exception_ptr, SendResult)`.
template <class Executor, class Token>
auto async_send(const Executor& executor, const Client& client, std::string port, Batch flow_files, Token&& token) {
    auto start = [executor, client](auto handler, const std::string& to, Batch batch) {
        const std::stop_source stop;
        client.async_send(to, std::move(batch),
                          detail::to_stoppable_callback<SendResult>(executor, std::move(handler), stop),
                          stop.get_token());
    };
    return boost::asio::async_initiate<Token, void(std::exception_ptr, SendResult)>(
        std::move(start), token, std::move(port), std::move(flow_files));
}

/// As `Client::receive`. It completes with `(std::exception_ptr, ReceivedBatch)`.
template <class Executor, class Token>
auto async_receive(const Executor& executor, const Client& client, std::string port, const ReceiveOptions& options,
                   Token&& token) {
    auto start = [executor, client, options](auto handler, const std::string& from) {
        const std::stop_source stop;
        client.async_receive(from, options,
                             detail::to_stoppable_callback<ReceivedBatch>(executor, std::move(handler), stop),
                             stop.get_token());
    };
    return boost::asio::async_initiate<Token, void(std::exception_ptr, ReceivedBatch)>(std::move(start), token,
                                                                                       std::move(port));
}

/// As `ReceivedBatch::commit`. It completes with `(std::exception_ptr)`. The batch must stay where it is until then.
template <class Executor, class Token>
auto async_commit(const Executor& executor, ReceivedBatch& batch, Token&& token) {
    auto start = [executor, &batch](auto handler) {
        batch.async_commit(detail::to_callback<void>(executor, std::move(handler), [&batch] { batch.cancel(); }));
    };
    return boost::asio::async_initiate<Token, void(std::exception_ptr)>(std::move(start), token);
}

}  // namespace s2s
