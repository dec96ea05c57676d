// A bare librdkafka producer with the bridge's guarantee, which shows what is the most that the bridge could do.
//
//   open BROKERS TOPIC SAMPLE SIZE HEADER=VALUE...     produce COUNT

#include <s2s/core/owned.hpp>

#include "commands.hpp"

#include <librdkafka/rdkafka.h>

#include <array>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

namespace {

using bench::Moved;
using bench::next_word;
using s2s::core::Owned;
using Producer = Owned<rd_kafka_t, rd_kafka_destroy>;

struct Headers {
    void set(const std::string& name, const std::string& value) { pairs.emplace_back(name, value); }
    std::vector<std::pair<std::string, std::string>> pairs;
};

Producer connect(const std::string& brokers, Moved& delivered) {
    Owned<rd_kafka_conf_t, rd_kafka_conf_destroy> conf{rd_kafka_conf_new()};
    std::array<char, 512> reason{};
    for (const auto& [name, value] :
         {std::pair{"bootstrap.servers", brokers.c_str()}, std::pair{"enable.idempotence", "true"},
          std::pair{"socket.nagle.disable", "true"}}) {
        if (rd_kafka_conf_set(conf.get(), name, value, reason.data(), reason.size()) != RD_KAFKA_CONF_OK) {
            throw std::runtime_error{reason.data()};
        }
    }
    rd_kafka_conf_set_opaque(conf.get(), &delivered);
    rd_kafka_conf_set_dr_msg_cb(conf.get(), [](rd_kafka_t*, const rd_kafka_message_t* message, void* opaque) {
        if (message->err != RD_KAFKA_RESP_ERR_NO_ERROR) return;
        ++static_cast<Moved*>(opaque)->flow_files;
        static_cast<Moved*>(opaque)->bytes += message->len;
    });
    Producer producer{rd_kafka_new(RD_KAFKA_PRODUCER, conf.get(), reason.data(), reason.size())};
    if (!producer) throw std::runtime_error{reason.data()};
    std::ignore = conf.release();
    return producer;
}

class Contender {
public:
    explicit Contender(std::istream& words)
        : producer_{connect(next_word<std::string>(words), delivered_)},
          topic_{rd_kafka_topic_new(producer_.get(), next_word<std::string>(words).c_str(), nullptr)},
          value_{bench::read_file(next_word<std::string>(words))} {
        value_.resize(next_word<std::size_t>(words));
        headers_ = bench::read_options<Headers>(words);
    }

    Moved produce(std::uint64_t left) {
        while (left > 0) {
            if (!try_one()) {
                rd_kafka_poll(producer_.get(), 10);
            } else if (--left % 1000 == 0) {
                rd_kafka_poll(producer_.get(), 0);
            }
        }
        rd_kafka_flush(producer_.get(), 60'000);
        return std::exchange(delivered_, {});
    }

private:
    /// Gives false if the queue is full.
    bool try_one() {
        Owned<rd_kafka_headers_t, rd_kafka_headers_destroy> headers{rd_kafka_headers_new(headers_.pairs.size())};
        for (const auto& [name, text] : headers_.pairs) {
            rd_kafka_header_add(headers.get(), name.data(), std::ssize(name), text.data(), std::ssize(text));
        }
        const auto code =
            rd_kafka_producev(producer_.get(), RD_KAFKA_VTYPE_RKT, topic_.get(), RD_KAFKA_VTYPE_VALUE, value_.data(),
                              value_.size(), RD_KAFKA_VTYPE_HEADERS, headers.get(), RD_KAFKA_VTYPE_END);
        if (code == RD_KAFKA_RESP_ERR__QUEUE_FULL) return false;
        if (code != RD_KAFKA_RESP_ERR_NO_ERROR) throw std::runtime_error{rd_kafka_err2str(code)};
        std::ignore = headers.release();
        return true;
    }

    Moved delivered_;
    Producer producer_;
    Owned<rd_kafka_topic_t, rd_kafka_topic_destroy> topic_;
    std::string value_;
    Headers headers_;
};

}  // namespace

int main() {
    std::optional<Contender> contender;
    return bench::serve_commands([&](const std::string& command, std::istream& words) {
        if (command != "open") return contender.value().produce(next_word<std::uint64_t>(words));
        contender.emplace(words);
        return Moved{};
    });
}
