#pragma once

#include "config/config.hpp"

#include <functional>
#include <iosfwd>

namespace s2s::bridge {

struct ProvisionOptions {
    bool apply = false;
    int partitions = -1;  ///< This and the next are the broker's own unless they are positive.
    int replicas = -1;
    /// Who changes NiFi, if not the bridge itself. Only the certificate, the user and the password count.
    ClientOptions admin{};
    std::string identity{};  ///< The bridge's, if NiFi maps it to another than its certificate's subject.
};

/// Something that is lacking, and how to make it.
struct Change {
    std::string words;
    std::function<void()> make;  ///< Throws `Error`.
};

using Plan = std::vector<Change>;

/// These two ask one server what it has, and throw `Error`.
Plan plan_topics(const Config& config, std::size_t cluster, const ProvisionOptions& options);
Plan plan_nifi(const Config& config, std::size_t cluster, const ProvisionOptions& options);

/// Shows what the routes need and lack, and with `apply` makes it. It never deletes or alters what is there, but for
/// adding a user to a policy. Gives whether all went well.
bool provision(const Config& config, const ProvisionOptions& options, std::ostream& out);

}  // namespace s2s::bridge
