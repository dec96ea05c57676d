#include "server/host_handle.hpp"

#include <s2s/core/settings.hpp>
#include <s2s/core/text.hpp>

#include "server/doorway.hpp"
#include "wire/port_refusal.hpp"

#include <sys/resource.h>

namespace s2s::core {
namespace {

template <class Interface, class Kind>
class HandleOf : public Interface {
public:
    HandleOf(std::shared_ptr<HostHandle> host, std::shared_ptr<Kind> port)
        : host_{std::move(host)}, port_{std::move(port)} {
        host_->add(port_);
    }
    HandleOf(const HandleOf&) = delete;
    HandleOf& operator=(const HandleOf&) = delete;
    ~HandleOf() override { host_->remove(std::move(port_)); }

    [[nodiscard]] const std::string& id() const override { return port_->id(); }
    void set_state(PortState state) override {
        post([state](Kind& port) { port.set_state(state); });
    }

protected:
    template <class Call>
    void post(Call call) {
        // The port is removed by a later post, so it is still there.
        host_->loop()->post([port = port_.get(), call = std::move(call)]() mutable { call(*port); });
    }

private:
    std::shared_ptr<HostHandle> host_;
    std::shared_ptr<Kind> port_;
};

class InletHandle final : public HandleOf<Inlet, InputPort> {
public:
    using HandleOf::HandleOf;

    void drain(Function<void()> drained) override {
        post([drained = std::move(drained)](InputPort& port) mutable { port.drain(std::move(drained)); });
    }
};

class OutletHandle final : public HandleOf<Outlet, OutputPort> {
public:
    using HandleOf::HandleOf;

    void offer(std::string lane, SharedBatch batch, Function<void(std::size_t)> done) override {
        post([lane = std::move(lane), batch = std::move(batch), done = std::move(done)](OutputPort& port) mutable {
            port.offer(std::move(lane), std::move(batch), std::move(done));
        });
    }
    void withdraw(std::string lane) override {
        post([lane = std::move(lane)](OutputPort& port) { port.withdraw(lane); });
    }
};

std::string local_url(const ServerOptions& options, Address address) {
    const auto advertised = parse_advertised(options.advertise).host;
    if (uses_tls(options) && !advertised.empty()) {
        address.host = advertised;
    } else if (address.host == "0.0.0.0" || address.host == "::" ||
               (uses_tls(options) && address.host == "127.0.0.1")) {
        // Certificates seldom cover an IP address.
        address.host = "localhost";
    }
    return (uses_tls(options) ? "https://" : "http://") + address.text() + "/nifi";
}

}  // namespace

HostHandle::HostHandle(const Context& context, const ServerOptions& options)
    : options_{options}, thread_{IoThread::of(context)} {
    throw_if_any(find_faults(options));
    doorway_ = std::make_unique<Doorway>(options, thread_->log());
    url_ = local_url(options, doorway_->address());
}

HostHandle::~HostHandle() {
    thread_->post([doorway = std::move(doorway_)]() mutable {
        doorway->station().remove_all();
        doorway.reset();
    });
    thread_->catch_up();
}

void HostHandle::add(std::shared_ptr<ServedPort> port) {
    const std::scoped_lock lock{mutex_};
    for (const auto* other : ports_) {
        if (other->type() == port->type() && other->name() == port->name()) {
            throw Error{ErrorCode::bad_config, "The " + describe(port->listing()) + " exists. Choose another name."};
        }
        if (other->id() == port->id()) {
            throw Error{ErrorCode::bad_config, "The ports " + in_quotes(other->name()) + " and " +
                                                   in_quotes(port->name()) + " have one id. Give each its own."};
        }
    }
    ports_.insert(port.get());
    thread_->post([doorway = doorway_.get(), port = std::move(port)] { doorway->station().add(port); });
}

void HostHandle::remove(std::shared_ptr<ServedPort> port) {
    const std::scoped_lock lock{mutex_};
    ports_.erase(port.get());
    thread_->post([doorway = doorway_.get(), port = std::move(port)] { doorway->station().remove(*port); });
}

std::unique_ptr<Inlet> HostHandle::inlet(const ServerPort& port, PortState state, Account memory,
                                         Function<void(Arrival)> handler) {
    check_identities(port.identities, uses_tls(options_));
    auto input = std::make_shared<InputPort>(port, options_, std::move(memory), holding_, loop(), std::move(handler));
    input->set_state(state);
    return std::make_unique<InletHandle>(shared_from_this(), std::move(input));
}

std::unique_ptr<Outlet> HostHandle::outlet(const ServerPort& port) {
    check_identities(port.identities, uses_tls(options_));
    return std::make_unique<OutletHandle>(shared_from_this(), std::make_shared<OutputPort>(port));
}

void HostHandle::start() {
    thread_->post([doorway = doorway_.get()] { doorway->start(); });
}

std::shared_ptr<Host> open_host(const Context& context, const ServerOptions& options) {
    return std::make_shared<HostHandle>(context, options);
}

void allow_many_connections() noexcept {
    rlimit files{};
    if (getrlimit(RLIMIT_NOFILE, &files) != 0) return;
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
}

void check_tls_files(const ServerOptions& options) {
    if (uses_tls(options)) TlsContext::for_serving(options.tls);
}

}  // namespace s2s::core
