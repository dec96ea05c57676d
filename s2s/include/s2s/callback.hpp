#pragma once

#include <s2s/error.hpp>

#include <concepts>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <variant>

namespace s2s {

/// A value, or the error that took its place.
template <class T>
class Result {
public:
    Result(T value) : state_{std::in_place_index<0>, std::move(value)} {}
    Result(Error error) : state_{std::in_place_index<1>, std::move(error)} {}

    explicit operator bool() const noexcept { return state_.index() == 0; }

    /// Throws the error, if there is one.
    T& value() & {
        if (!*this) throw Error{error()};
        return std::get<0>(state_);
    }
    T value() && { return std::move(value()); }

    /// Only for a result that is false.
    [[nodiscard]] const Error& error() const { return std::get<1>(state_); }

private:
    std::variant<T, Error> state_;
};

template <>
class Result<void> {
public:
    Result() = default;
    Result(Error error) : error_{std::move(error)} {}

    explicit operator bool() const noexcept { return !error_; }

    void value() const {
        if (error_) throw Error{*error_};
    }
    [[nodiscard]] const Error& error() const { return error_.value(); }

private:
    std::optional<Error> error_;
};

/// Like `std::function`, but it can hold what can only be moved. C++20 has no `std::move_only_function`.
template <class Signature>
class Function;

template <class Return, class... Arguments>
class Function<Return(Arguments...)> {
public:
    Function() = default;

    template <class Callable>
        requires(!std::same_as<Callable, Function> && std::is_invocable_r_v<Return, Callable&, Arguments...>)
    Function(Callable callable) : target_{std::make_unique<Holder<Callable>>(std::move(callable))} {}

    explicit operator bool() const noexcept { return target_ != nullptr; }
    Return operator()(Arguments... arguments) const { return target_->call(std::forward<Arguments>(arguments)...); }

private:
    struct Target {
        virtual ~Target() = default;
        virtual Return call(Arguments... arguments) = 0;
    };

    template <class Callable>
    struct Holder final : Target {
        explicit Holder(Callable&& held) : callable{std::move(held)} {}
        Return call(Arguments... arguments) override { return callable(std::forward<Arguments>(arguments)...); }
        Callable callable;
    };

    std::unique_ptr<Target> target_;
};

/// Called exactly once, on the context's I/O thread. It must not block or throw.
template <class T>
using Callback = Function<void(Result<T>)>;

}  // namespace s2s
