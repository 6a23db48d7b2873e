#include "driver/canonical_ids.h"

#include <bit>
#include <unordered_map>

#include "frontend/decoder.h"

namespace hone {
namespace {

// Modules can only share ids if they draw them from the same range, so all but the largest use this one.
constexpr uint32_t kUsualRange = 1U << 15U;

template <class Visit>
void for_each_instruction(Words words, Decoder& decoder, Visit&& visit) {
  for (uint32_t at = Decoder::kHeaderWords; at < words.size(); at += words[at] >> 16U) visit(decoder.decode(at));
}

struct Definition {
  uint32_t id;
  bool is_debug;
};

// An id's hash covers its decorations, its instruction, and the hashes of its type and operands. In a function,
// operands count only by what kind of thing they are, or one change would renumber everything that follows from it.
std::vector<Definition> hash_ids(Words words, Decoder& decoder, std::vector<uint32_t>& hashes) {
  std::vector<Definition> definitions;
  std::vector<uint32_t> kinds(hashes.size());
  std::vector<bool> is_debug_set(hashes.size());
  bool in_function = false;
  for_each_instruction(words, decoder, [&](const Instruction& inst) {
    const bool decorates = inst.op == OpDecorate || inst.op == OpMemberDecorate;
    in_function |= inst.op == OpFunction;
    if (inst.result == 0 && !decorates) return;
    const uint32_t id = decorates ? inst.operands[0] : inst.result;
    const uint32_t kind = hash_mix(inst.op, kinds[inst.type]);
    uint32_t hash = hash_mix(hashes[id], kind);
    for (uint32_t i = decorates ? 1 : 0; i < inst.operands.size(); ++i)
      hash = hash_mix(hash, inst.is_id(i) ? kinds[inst.operands[i]] : inst.operands[i]);
    hashes[id] = hash;
    if (decorates) return;
    kinds[id] = in_function ? kind : hash;
    if (inst.op == OpExtInstImport) is_debug_set[id] = ext_set_named(decode_string(inst.operands)) == ExtSet::DebugInfo;
    definitions.push_back({id, inst.op == OpString || (inst.op == OpExtInst && is_debug_set[inst.operands[0]])});
  });
  return definitions;
}

}  // namespace

void canonicalize_ids(std::vector<uint32_t>& words, uint32_t limit) {
  const std::vector<uint32_t> input = words;
  Decoder decoder(input, true);
  std::vector<uint32_t> ids(input[3]);  // first the hashes
  std::vector<Definition> definitions = hash_ids(input, decoder, ids);
  std::ranges::stable_sort(definitions, {}, &Definition::is_debug);

  const auto range =
      static_cast<uint32_t>(std::clamp<uint64_t>(std::bit_ceil(2 * uint64_t{input[3]}), kUsualRange, limit - 1));
  std::vector<bool> is_taken(range);
  std::unordered_map<uint32_t, uint32_t> seen;  // how often, by hash
  words[3] = 1;
  for (const Definition definition : definitions) {
    uint32_t& id = ids[definition.id];
    id = hash_mix(id, seen[id]++ << 8U) % range;
    while (is_taken[id]) id = (id + 1) % range;
    is_taken[id++] = true;
    words[3] = std::max(words[3], id + 1);
  }

  for_each_instruction(input, decoder, [&](const Instruction& inst) {
    uint32_t* operands = words.data() + (inst.operands.data() - input.data());
    if (inst.result != 0) operands[-1] = ids[inst.result];
    if (inst.type != 0) operands[-2] = ids[inst.type];
    for (uint32_t i = 0; i < inst.operands.size(); ++i) {
      if (inst.is_id(i)) operands[i] = ids[operands[i]];
    }
  });
}

}  // namespace hone
