// Our side of the benchmark of record steps: a pipeline on one thread, fed as a route feeds it, with no server.
//
//   s2s-bench-records csv|map FILE      prints the records, their bytes and the seconds

#include <s2s/core/pieces.hpp>
#include <s2s/records/processor.hpp>

#include <fstream>
#include <iostream>

namespace {

namespace records = s2s::records;

records::Pipeline pipeline_for(std::string_view work) {
    if (work == "csv") return {.from = {records::FormatType::csv}, .to = {records::FormatType::jsonl}};
    const records::Map map{{{.field = "$.billingId", .from = {"$.ACNT.BILL_ID"}},
                            {.field = "$.data.customerAccount.billingId", .from = {"$.ACNT.BILL_ID"}},
                            {.field = "$.timestamp", .from = {"$.EVT.ETS"}},
                            {.field = "$.data.utcOffset", .from = {"$.LOC.UTC_OFF"}, .type = records::Type::int32},
                            {.field = "$.eventSource", .from = {"set-top"}}}};
    return {.from = {records::FormatType::jsonl}, .steps = {map}};
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc != 3) throw std::invalid_argument{"usage: s2s-bench-records csv|map FILE"};
    const auto memory = s2s::core::Budget{SIZE_MAX}.open_account(SIZE_MAX);
    const auto processor = records::make_processor(pipeline_for(argv[1]), {.memory = memory, .log = {}});
    const std::vector<s2s::AttributeView> attributes{{"uuid", "1c7e4a52-0193-4000-8e5d-7c1a2f9d3e44"}, {"path", "./"}};
    std::ifstream file{argv[2], std::ios::binary | std::ios::ate};
    const auto size = static_cast<std::uint64_t>(file.tellg());
    file.seekg(0);

    std::uint64_t count = 0;
    std::uint64_t bytes = 0;
    const auto use = [&](s2s::stream::Delivery made) {
        if (!made.faults.empty()) throw s2s::Error{made.faults.front()};
        count += made.records->size();
        for (const auto record : *made.records) bytes += record.content.size();
        made.ack.settle();
    };
    const auto start = std::chrono::steady_clock::now();
    std::string run(s2s::core::piece_size, '\0');
    for (std::uint64_t offset = 0; offset < size; offset += run.size()) {
        run.resize(file.read(run.data(), std::ssize(run)).gcount());
        auto piece = s2s::core::make_piece(attributes, size, offset, run);
        process_now(*processor, s2s::stream::stray_delivery(std::move(piece), memory), use);
    }
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
    std::cout << count << ' ' << bytes << ' ' << took.count() << '\n';
} catch (const std::exception& error) {
    std::cerr << "s2s-bench-records: " << error.what() << '\n';
    return 1;
}
