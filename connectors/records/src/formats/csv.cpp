#include "formats/csv.hpp"

#include "formats/splitter.hpp"

#include <s2s/core/text.hpp>

#include <algorithm>
#include <set>

// As spreadsheets do, this takes a quote as special only at the start of a cell.

namespace s2s::records {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::string_view usual_separators = ",;\t";

/// Given the place of an opening quote, that of its closing one.
std::size_t closing_quote(std::string_view text, std::size_t open) {
    auto at = text.find('"', open + 1);
    while (at != npos && at + 1 < text.size() && text[at + 1] == '"') at = text.find('"', at + 2);
    return at;
}

/// Calls `visit` for each byte of the first row that is outside quotes. Gives where the row ends, which is the end of
/// the text if that comes first, or `npos` inside quotes.
template <class Visit>
std::size_t walk_row(std::string_view text, std::string_view separators, Visit visit) {
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char each = text[at];
        if (each == '\n' || each == '\r') return at;
        visit(each);
        if (each != '"' || (at > 0 && separators.find(text[at - 1]) == npos)) continue;
        at = closing_quote(text, at);
        if (at == npos) return npos;
    }
    return text.size();
}

std::string_view take_quoted(std::string_view& row, Arena& arena) {
    const auto close = closing_quote(row, 0);
    const auto inside = row.substr(1, close - 1);
    row.remove_prefix(close + 1);
    if (inside.find('"') == npos) return inside;
    std::string plain;
    for (std::size_t at = 0; at < inside.size(); at += inside[at] == '"' ? 2 : 1) plain += inside[at];
    return arena.keep(plain);
}

class CsvSplitter final : public Splitter {
public:
    explicit CsvSplitter(const Format& format)
        : Splitter{format}, separator_{format.separator}, wants_header_{format.header}, has_header_{format.header} {}

    Node* parse(std::string_view record, Arena& arena) override {
        auto& row = cells_of(record, arena);
        if (!has_header_) return &row;
        std::size_t count = 0;
        bool has_nameless = false;
        for (auto* cell = row.first; cell != nullptr; cell = cell->next, ++count) {
            if (count < names_.size()) cell->key = names_[count];
            if (!cell->key.empty()) continue;
            has_nameless = true;
            if (!cell->text.empty())
                throw_bad_record("its column " + std::to_string(count + 1) + " has no name in the header. " + advice);
        }
        if (count < names_.size()) {
            throw_bad_record("it has " + std::to_string(count) + " cells, and the header " +
                             std::to_string(names_.size()) + ". " + advice);
        }
        if (has_nameless) row.erase_if([](const Node& cell) { return cell.key.empty(); });
        row.kind = Kind::object;
        row.any_case = true;
        return &row;
    }

    [[nodiscard]] std::string head() const override { return head_; }
    [[nodiscard]] char separator() const noexcept override { return separator_; }

private:
    static constexpr const char* advice = "Put quotes round a cell that holds the separator or a line break.";

    std::optional<std::string_view> scan() override {
        if (!pass_byte_order_mark()) return std::nullopt;
        while (true) {
            const auto start = std::min(unread_.find_first_not_of("\r\n"), unread_.size());
            take_text(start, start);
            const auto separators = separator_ != '\0' ? std::string_view{&separator_, 1} : usual_separators;
            const auto end = walk_row(unread_, separators, [](char) {});
            if (unread_.empty() || (end >= unread_.size() && !is_last_)) return std::nullopt;
            if (end == npos) throw_bad_record("a quote is opened and never closed.");
            const auto row = unread_.substr(0, end);
            const auto is_filler = [&](char each) { return each == ' ' || separators.find(each) != npos; };
            const bool is_record = !std::ranges::all_of(row, is_filler) && !read_as_head(row);
            take_text(0, end);
            if (is_record) return row;
        }
    }

    /// Gives whether the row says something of the others, and is none of them.
    bool read_as_head(std::string_view row) {
        constexpr std::string_view hint = "sep=";
        if (!std::exchange(has_rows_, true) && row.size() == hint.size() + 1 && row.starts_with(hint)) {
            separator_ = row.back();
            head_.append(row) += '\n';
            return true;
        }
        if (separator_ == '\0') separator_ = separator_in(row);
        if (!wants_header_) return false;
        read_names(row);
        wants_header_ = false;
        head_.append(row) += '\n';
        return true;
    }

    static char separator_in(std::string_view row) {
        std::set<char> found;
        walk_row(row, usual_separators, [&](char each) {
            if (usual_separators.find(each) != npos) found.insert(each);
        });
        if (found.size() > 1) {
            throw_bad_record(
                "its first row has more than one of comma, semicolon and tab. Set the format's separator.");
        }
        return found.empty() ? ',' : *found.begin();
    }

    void read_names(std::string_view row) {
        Arena arena{1024};
        std::set<std::string> seen;
        for (const auto* cell = cells_of(row, arena).first; cell != nullptr; cell = cell->next) {
            const auto& name = names_.emplace_back(core::trim(cell->text));
            if (name.empty() || seen.insert(core::to_lower(name)).second) continue;
            throw_bad_record("column " + std::to_string(names_.size()) +
                             " of the header repeats a name. If the first row is data, set header: false.");
        }
        while (!names_.empty() && names_.back().empty()) names_.pop_back();
    }

    Node& cells_of(std::string_view row, Arena& arena) const {
        if (!core::is_utf8(row)) throw_bad_record("it is not UTF-8. In a spreadsheet, save it as \"CSV UTF-8\".");
        auto& cells = arena.make(Kind::array);
        for (bool more = true; more; row.remove_prefix(more ? 1 : 0)) {
            std::string_view text;
            if (row.starts_with('"') && closing_quote(row, 0) != npos) {
                text = take_quoted(row, arena);
                if (separator_ != ' ') row.remove_prefix(std::min(row.find_first_not_of(' '), row.size()));
            } else {
                text = row.substr(0, row.find(separator_));
                row.remove_prefix(text.size());
            }
            more = !row.empty();
            if (more && row.front() != separator_) {
                throw_bad_record("text follows a closing quote. Inside quotes, a quote is written twice.");
            }
            cells.append(arena.make(Kind::cell, text));
            if (arena.values() > max_values) check_limits(arena.values(), 0);
        }
        return cells;
    }

    char separator_;
    bool wants_header_;
    bool has_header_;
    bool has_rows_ = false;
    std::string head_;
    std::vector<std::string> names_;
};

void write_cell(std::string_view text, char separator, bool must_quote, std::string& out) {
    // The other usual separators get quotes too, so that a reader can tell which one counts.
    const auto is_special = [&](char each) {
        return each == separator || std::string_view{",;\t\"\r\n"}.find(each) != npos;
    };
    if (std::ranges::none_of(text, is_special) && !must_quote) {
        out += text;
        return;
    }
    out += '"';
    for (const char each : text) out.append(each == '"' ? 2 : 1, each);
    out += '"';
}

}  // namespace

std::unique_ptr<Splitter> make_csv_splitter(const Format& format) {
    return std::make_unique<CsvSplitter>(format);
}

void write_csv(const Node& record, CsvPart part, char separator, Arena& arena, std::string& out) {
    if (record.first == nullptr) throw_bad_record("it has no fields, so it cannot be a row of CSV.");
    const auto is_blank = [&](const Node& cell) { return core::trim(text_of(cell, arena)).empty(); };
    // A row of empty cells would be read as no row at all.
    bool all_blank = part == CsvPart::values;
    for (const auto* cell = record.first; all_blank && cell != nullptr; cell = cell->next) all_blank = is_blank(*cell);
    for (const auto* cell = record.first; cell != nullptr; cell = cell->next) {
        if (cell != record.first) out += separator;
        write_cell(part == CsvPart::keys ? cell->key : text_of(*cell, arena), separator, all_blank, out);
    }
}

}  // namespace s2s::records
