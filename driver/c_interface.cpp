#include <spirv-hone/hone.h>

#include <algorithm>
#include <spirv-hone/hone.hpp>

struct HoneResult {
  hone::Result result;
  hone::Size before;
};

struct HoneSpecializer {
  std::string fault;  // in the flags
  std::optional<hone::Specializer> specializer;
  hone::Size before;
};

namespace {

using Strings = std::span<const char* const>;

// Returns the first fault.
std::string add_flags(hone::Options& options, Strings flags, const std::string& prefix = "") {
  for (const char* flag : flags) {
    if (std::string fault = hone::add_flag(options, prefix + flag); !fault.empty()) return fault;
  }
  return {};
}

hone::Result refusal(std::string fault) {
  hone::Result result;
  result.status = hone::Status::BadInput;
  result.message = std::move(fault);
  return result;
}

// The C++ interface throws only if it has no memory for a message.
template <class Make>
auto or_null(Make&& make) noexcept -> decltype(make()) {
  try {
    return make();
  } catch (...) {
    return nullptr;
  }
}

}  // namespace

HoneResult* hone_optimize(const uint32_t* words, size_t word_count, const char* const* flags, size_t flag_count) {
  return or_null([&] {
    hone::Options options;
    const std::string fault = add_flags(options, {flags, flag_count});
    return new HoneResult{fault.empty() ? hone::optimize({words, word_count}, options) : refusal(fault),
                          hone::measure({words, word_count})};
  });
}

HoneSpecializer* hone_specializer_create(const uint32_t* words, size_t word_count, const char* const* flags,
                                         size_t flag_count) {
  return or_null([&] {
    hone::Options options;
    HoneSpecializer made{add_flags(options, {flags, flag_count}), std::nullopt, hone::measure({words, word_count})};
    if (made.fault.empty()) made.specializer.emplace(std::span(words, word_count), options);
    return new HoneSpecializer(std::move(made));
  });
}

HoneResult* hone_specialize(const HoneSpecializer* specializer, const char* const* values, size_t value_count) {
  if (specializer == nullptr) return nullptr;
  return or_null([&] {
    if (!specializer->specializer) return new HoneResult{refusal(specializer->fault), specializer->before};
    hone::Options options;
    const std::string fault = add_flags(options, {values, value_count}, "--specialize=");
    return new HoneResult{
        fault.empty() ? specializer->specializer->specialize(options.specializations) : refusal(fault),
        specializer->before};
  });
}

void hone_specializer_destroy(HoneSpecializer* specializer) { delete specializer; }

void hone_link(const uint32_t* const* stages, const size_t* word_counts, size_t stage_count, const char* const* flags,
               size_t flag_count, HoneResult** results) {
  std::fill_n(results, stage_count, nullptr);
  or_null([&] {
    hone::Options options;
    const std::string fault = add_flags(options, {flags, flag_count});
    std::vector<std::span<const uint32_t>> modules;
    for (size_t i = 0; i < stage_count; ++i) modules.emplace_back(stages[i], word_counts[i]);
    std::vector<hone::Result> linked =
        fault.empty() ? hone::link(modules, options) : std::vector(stage_count, refusal(fault));
    for (size_t i = 0; i < stage_count; ++i)
      results[i] = new HoneResult{std::move(linked[i]), hone::measure(modules[i])};
    return results;
  });
}

HoneStatus hone_result_status(const HoneResult* result) {
  if (result == nullptr || result->result.status == hone::Status::InternalError) return HONE_INTERNAL_ERROR;
  return result->result.status == hone::Status::Ok ? HONE_OK : HONE_BAD_INPUT;
}

const char* hone_result_message(const HoneResult* result) {
  return result != nullptr ? result->result.message.c_str() : "out of memory";
}

const uint32_t* hone_result_words(const HoneResult* result, size_t* word_count) {
  const bool has_words = hone_result_status(result) == HONE_OK;
  if (word_count != nullptr) *word_count = has_words ? result->result.words.size() : 0;
  return has_words ? result->result.words.data() : nullptr;
}

HoneStatistics hone_result_statistics(const HoneResult* result) {
  if (result == nullptr) return {};
  const hone::Size after = hone::measure(result->result.words);
  return {result->before.bytes, after.bytes, result->before.instructions, after.instructions};
}

void hone_result_destroy(HoneResult* result) { delete result; }

const char* hone_version() { return HONE_VERSION; }
