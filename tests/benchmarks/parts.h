#pragma once
#include <cstdint>
#include <string>
#include <vector>

namespace hone::bench {

using Binary = std::vector<uint32_t>;

/// spirv-opt with these flags, in this process and without validation. The input, if it fails.
Binary run_peer(const Binary& input, const std::vector<std::string>& flags = {"-O"});
/// Times each stage of a run, and each way into the library, over all the modules, with Google Benchmark.
void time_parts(const std::vector<Binary>& modules);

}  // namespace hone::bench
