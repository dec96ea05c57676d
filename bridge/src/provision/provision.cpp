#include "provision/provision.hpp"

#include <s2s/core/text.hpp>
#include <s2s/error.hpp>

#include <ostream>

namespace s2s::bridge {
namespace {

void tell_of(const Error& error, std::ostream& out) {
    out << "  FAILED: " << core::with_code(error) << '\n';
}

}  // namespace

bool provision(const Config& config, const ProvisionOptions& options, std::ostream& out) {
    bool well = true;
    Plan all;
    const auto show = [&](std::string_view kind, const std::string& name, const std::function<Plan()>& make_plan) {
        out << kind << (name.empty() ? "" : " " + core::in_quotes(name)) << '\n' << std::flush;
        try {
            const auto plan = make_plan();
            for (const auto& change : plan) out << "  + " << change.words << '\n';
            if (plan.empty()) out << "  has all that the routes need\n";
            all.insert(all.end(), plan.begin(), plan.end());
        } catch (const Error& error) {
            well = false;
            tell_of(error, out);
        }
    };
    for (std::size_t index = 0; index < config.nifi.size(); ++index) {
        show("NiFi", config.nifi[index].name, [&] { return plan_nifi(config, index, options); });
    }
    for (std::size_t index = 0; index < config.kafka.size(); ++index) {
        show("Kafka", config.kafka[index].name, [&] { return plan_topics(config, index, options); });
    }
    if (all.empty()) return well;
    if (!options.apply || !well) {
        out << (well ? "\nNothing was changed. To make these, add --apply.\n"
                     : "\nNothing was changed, as the plan is not whole.\n");
        return well;
    }
    out << '\n';
    for (const auto& [words, make] : all) {
        try {
            make();
            out << "Made: " << words << '\n' << std::flush;
        } catch (const Error& error) {
            out << "Not made: " << words << '\n';
            tell_of(error, out);
            out << "Mend that, and run this again. It goes on from here.\n";
            return false;
        }
    }
    return true;
}

}  // namespace s2s::bridge
