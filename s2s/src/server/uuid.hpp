#pragma once

#include <boost/uuid/uuid.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace s2s::core {

using Uuid = boost::uuids::uuid;

std::optional<Uuid> parse_uuid(std::string_view text);
std::string to_text(const Uuid& uuid);
Uuid random_uuid();

/// Version 5, in the namespace of URLs.
std::string uuid_of_name(const std::string& name);

}  // namespace s2s::core
