#include "config/options.hpp"
#include "config/surroundings.hpp"

#include <gtest/gtest.h>

#include <string>

namespace s2s::bridge {
namespace {

std::string name_of(Kind kind) {
    switch (kind) {
        case Kind::text: return "text";
        case Kind::secret: return "secret";
        case Kind::path: return "path";
        case Kind::list: return "list";
        case Kind::map: return "map";
        case Kind::flag: return "flag";
        case Kind::count: return "count";
        case Kind::size: return "size";
        case Kind::duration: return "time";
        case Kind::record_text: return "record text";
        case Kind::section: break;
    }
    return "section";
}

std::string table_of(Scope scope, Direction direction) {
    std::string table = "| Key | Kind | Default | Meaning |\n|---|---|---|---|\n";
    for (const auto& option : all_options()) {
        if (option.scope != scope || option.direction != direction) continue;
        table.append("| `").append(option.name).append("` | ").append(name_of(option.kind)).append(" | ");
        if (!option.preset.empty()) table.append("`").append(option.preset).append("` ");
        table.append("| ").append(option.help).append(" |\n");
    }
    return table;
}

TEST(Manual, HasEveryOptionAsTheReaderKnowsIt) {
    const auto manual = read_small_file(CONFIG_MANUAL);
    for (const auto& table :
         {table_of(Scope::top, Direction::either), table_of(Scope::nifi, Direction::either),
          table_of(Scope::kafka, Direction::either), table_of(Scope::server, Direction::either),
          table_of(Scope::route, Direction::port_to_topic), table_of(Scope::route, Direction::topic_to_port),
          table_of(Scope::route, Direction::either)}) {
        EXPECT_NE(manual.find(table + "\n"), std::string::npos) << "docs/config.md must have this table:\n" << table;
    }
}

}  // namespace
}  // namespace s2s::bridge
