// Counts the grids under the key "grid" of a JSON Lines file with simdjson's On-Demand API, on
// all cores. A grid is a string of nine letters, or nested arrays of letters.
// Usage: simdjson_count FILE

#include <fcntl.h>
#include <simdjson.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <thread>
#include <vector>

static bool is_true(unsigned mask) {
    for (unsigned window : {0033u, 0066u, 0330u, 0660u})
        if (__builtin_popcount(mask & window) != 2) return true;
    return false;
}

static void add_cells(simdjson::ondemand::value value, unsigned& mask) {
    if (value.type() == simdjson::ondemand::json_type::array) {
        for (auto item : value.get_array()) add_cells(item.value(), mask);
    } else {
        for (char cell : std::string_view(value.get_string())) mask = mask << 1 | (cell == 'B');
    }
}

int main(int, char** arguments) {
    int file = open(arguments[1], O_RDONLY);
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0) return 2;
    // simdjson reads a little past the end, so the file is mapped over a longer run of zeros.
    size_t len = status.st_size;
    void* room = mmap(nullptr, len + simdjson::SIMDJSON_PADDING, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    std::string_view text(static_cast<char*>(mmap(room, len, PROT_READ, MAP_PRIVATE | MAP_FIXED, file, 0)), len);

    std::array<bool, 512> verdicts;
    for (unsigned mask = 0; mask < verdicts.size(); mask++) verdicts[mask] = is_true(mask);
    size_t parts = std::max(1u, std::thread::hardware_concurrency());
    auto start_of = [&](size_t part) {
        return part == 0 ? 0 : std::min(text.find('\n', len * part / parts), len - 1) + 1;
    };
    std::atomic<size_t> grids = 0, falses = 0;
    std::vector<std::thread> threads;
    for (size_t part = 0; part < parts; part++) {
        threads.emplace_back([&, start = start_of(part), end = start_of(part + 1)] {
            simdjson::ondemand::parser parser;
            simdjson::ondemand::document_stream records =
                parser.iterate_many(text.data() + start, end - start, 1 << 17);
            size_t own_grids = 0, own_falses = 0;
            for (auto record : records) {
                unsigned mask = 0;
                add_cells(record["grid"].value(), mask);
                own_grids++;
                own_falses += !verdicts.at(mask);
            }
            grids += own_grids;
            falses += own_falses;
        });
    }
    for (auto& thread : threads) thread.join();
    std::printf("{\"grids\":%zu,\"false\":%zu}\n", grids.load(), falses.load());
}
