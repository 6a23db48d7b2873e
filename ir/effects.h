// What each instruction may do besides giving its result. Whatever is not listed may do anything.
#pragma once
#include "ir/deref.h"

namespace hone {

// Memory that can change is divided into regions, a bit each; accesses to different regions never alias.
constexpr uint64_t kFunctionRegion = 1U << 0U;
constexpr uint64_t kOutputRegion = 1U << 1U;
constexpr uint64_t kWorkgroupRegion = 1U << 2U;
constexpr uint64_t kBufferRegion = 1U << 3U;  // storage images too
constexpr uint64_t kOtherRegion = 1U << 4U;   // ray payloads and the like
constexpr uint32_t kFirstPrivateBit = 5;      // Private variables share out the rest
constexpr uint64_t kPrivateRegions = ~0ULL << kFirstPrivateBit;
constexpr uint64_t kSharedRegions = kOutputRegion | kWorkgroupRegion | kBufferRegion | kOtherRegion;
constexpr uint64_t kAllRegions = ~0ULL;

enum EffectFlag : uint32_t {
  kMustRun = 1U << 0U,     // stays although its result is unused
  kMayTrap = 1U << 1U,     // must not run where the input did not run it
  kDerivative = 1U << 2U,  // looks at neighbouring invocations, but gives the same in any construct nested in its own
  kConvergent = 1U << 3U,  // depends on which invocations run it together
  kEndsInvocation = 1U << 4U,
};

/// Arithmetic, composites and derefs, which are most instructions and have no effects whatever their operands.
inline bool is_always_speculatable(Op op) {
  return (op >= OpConvertFToU && op <= OpBitCount && (op < OpUDiv || op > OpSMod || op == OpFDiv)) ||
         (op >= OpVectorShuffle && op <= OpTranspose) || is_deref(op);
}
Effects look_up_effects(const Module& m, Value inst);
inline Effects effects_of(const Module& m, Value inst) {
  return is_always_speculatable(m.op(inst)) ? Effects{} : look_up_effects(m, inst);
}
/// Whether `inst` may go when nothing uses it.
inline bool is_removable(const Effects& effects) { return effects.writes == 0 && (effects.flags & kMustRun) == 0; }
/// Whether the result depends on the operands alone.
inline bool is_pure(const Effects& effects) {
  return (effects.reads | effects.writes | (effects.flags & ~kMayTrap)) == 0;
}
/// Whether `inst` may run where the input did not run it.
inline bool is_speculatable(const Effects& effects) { return (effects.reads | effects.writes | effects.flags) == 0; }

/// The regions that pointers from `root` may reach; 0 if that memory never changes.
uint64_t region_of(const Module& m, Value root);
/// Whether others may watch or change the memory at any time.
bool is_volatile(const Module& m, Value root);
/// Records what calling `fn` may do. Its callees must have been summarized, or count as doing anything.
void summarize_effects(Module& m, Func fn);

/// Whether `inst` is a load, store or copy that touches nothing but what its pointers name.
inline bool is_simple_access(const Module& m, Value inst, const Effects& effects) {
  return is_access(m.op(inst)) && (effects.reads & effects.writes & kSharedRegions) != kSharedRegions;
}
bool may_write(const Module& m, Value inst, const DerefPath& path);
bool may_read(const Module& m, Value inst, const DerefPath& path);

/// The GLSL.std.450 instruction that `inst` is, or 0.
inline uint32_t glsl_op(const Module& m, Value inst) {
  const bool is_glsl = m.op(inst) == OpExtInst && ExtSet{m.extra(m.operand(inst, 0))} == ExtSet::Glsl;
  return is_glsl ? m.literal(inst, 1) : 0;
}

/// Erases `inst`, and then whatever only it kept alive.
void erase_with_operands(Module& m, Value inst);
/// Replaces `inst` by `value`, and erases whatever only it kept alive.
void replace_and_clean(Module& m, Value inst, Value value);
/// Erases `v` likewise, if it is an instruction that nothing needs.
bool erase_if_dead(Module& m, Value v);

}  // namespace hone
