#include "interrupt.hpp"

#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <ctime>

namespace s2s::cli {
namespace {

// A signal handler may touch little else.
std::atomic<int> latest_signal{0};
sem_t wake_watcher;

void on_signal(int number) {
    const int saved = errno;
    latest_signal = number;
    ::sem_post(&wake_watcher);
    errno = saved;
}

void handle_with(void (*handler)(int)) {
    struct sigaction action{};
    action.sa_handler = handler;
    action.sa_flags = SA_RESTART;
    for (const int number : {SIGINT, SIGTERM}) ::sigaction(number, &action, nullptr);
}

void wait_for_wake(int seconds) {
    timespec deadline{};
    ::clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_sec += seconds;
    while (::sem_clockwait(&wake_watcher, CLOCK_MONOTONIC, &deadline) != 0 && errno == EINTR) {
    }
}

}  // namespace

Interrupt::Interrupt() {
    latest_signal = 0;
    ::sem_init(&wake_watcher, 0, 0);
    watcher_ = std::jthread{[this](const std::stop_token& closing) { watch(closing); }};
    handle_with(on_signal);
}

Interrupt::~Interrupt() {
    handle_with(SIG_DFL);
    watcher_.request_stop();
    ::sem_post(&wake_watcher);
}

bool Interrupt::requested() const noexcept {
    return latest_signal != 0;
}

void Interrupt::watch(const std::stop_token& closing) {
    // The handler then runs on the main thread, before any call there can see the signal's other effects.
    sigset_t all;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_BLOCK, &all, nullptr);

    while (::sem_wait(&wake_watcher) != 0) {
    }
    if (closing.stop_requested()) return;
    stop_.request_stop();
    wait_for_wake(10);
    if (closing.stop_requested()) return;
    abandon_.request_stop();
    wait_for_wake(2);
    if (closing.stop_requested()) return;
    handle_with(SIG_DFL);
    ::kill(::getpid(), latest_signal);
}

}  // namespace s2s::cli
