#pragma once

#include "record.hpp"

#include <s2s/records/processor.hpp>

namespace s2s::records {

/// A step at work.
class Runner {
public:
    virtual ~Runner() = default;

    /// `pass` goes on to the next step. In place of `fail`, it throws an `Error` that names the field.
    virtual Otherwise apply(Record& record) = 0;

    bool uses_fields = false;
    /// Otherwise a tombstone passes over a step that uses fields.
    bool takes_tombstones = false;
};

/// Each throws `bad_config`.
std::unique_ptr<Runner> make_runner(const Filter& step, const Setting& setting);
std::unique_ptr<Runner> make_runner(const Validate& step, const Setting& setting);
std::unique_ptr<Runner> make_runner(const Map& step, const Setting& setting);
std::unique_ptr<Runner> make_runner(const Lookup& step, const Setting& setting);
std::unique_ptr<Runner> make_runner(const Set& step, const Setting& setting);
std::unique_ptr<Runner> make_runner(const Remove& step, const Setting& setting);
std::unique_ptr<Runner> make_runner(const Encrypt& step, const Setting& setting);
std::unique_ptr<Runner> make_runner(const Decrypt& step, const Setting& setting);
std::unique_ptr<Runner> make_runner(const Lineage& step, const Setting& setting);

/// Also refuses one that uses fields where there are none.
std::unique_ptr<Runner> make_runner(const Step& step, const Setting& setting, bool with_fields);

/// "an int", "a long".
std::string with_article(Type type);

}  // namespace s2s::records
