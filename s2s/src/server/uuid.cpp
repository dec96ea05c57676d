#include "server/uuid.hpp"

#include <boost/uuid/name_generator_sha1.hpp>
#include <boost/uuid/random_generator.hpp>
#include <boost/uuid/string_generator.hpp>
#include <boost/uuid/uuid_io.hpp>

namespace s2s::core {

std::optional<Uuid> parse_uuid(std::string_view text) {
    try {
        return boost::uuids::string_generator{}(text.begin(), text.end());
    } catch (const std::runtime_error&) {
        return std::nullopt;
    }
}

std::string to_text(const Uuid& uuid) {
    return boost::uuids::to_string(uuid);
}

Uuid random_uuid() {
    return boost::uuids::random_generator{}();
}

std::string uuid_of_name(const std::string& name) {
    return to_text(boost::uuids::name_generator_sha1{boost::uuids::ns::url()}(name));
}

}  // namespace s2s::core
