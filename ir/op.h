// Opcodes: SPIR-V's own, and the few that the IR adds for memory and debug information.
#pragma once
#include <cstdint>
#include <spirv/unified1/spirv.hpp>
#include <string_view>

namespace hone {

using namespace spv;  // NOLINT(google-build-using-namespace): SPIR-V's enumerants are the IR's vocabulary
using Op = uint32_t;

// Operands are listed after each; `#` marks a literal.
constexpr Op OpDerefStruct = 9000;      // parent, #member
constexpr Op OpDerefArray = 9001;       // parent, index; also matrix columns and vector components
constexpr Op OpDerefWildcard = 9002;    // parent; every element, only on the way to a copy
constexpr Op OpDerefPtrAsArray = 9003;  // parent, index, #stride (0 if undeclared), #PointerStep
constexpr Op OpDerefCast = 9004;        // pointer, #SPIR-V opcode; the result type carries the new pointee and stride
constexpr Op OpCopy = 9005;             // target, source, then #mask and #alignment for each
constexpr Op OpDebugDeclare = 9006;     // set, source variable, weak pointer, expression, indices...
constexpr Op OpDebugValue = 9007;       // set, source variable, weak value, expression, indices...

/// How a `ptr_as_array` is written in SPIR-V.
enum PointerStep : uint32_t { kChainStep, kIntegerStep };

// Newer than the oldest SPIRV-Headers that the project builds with.
constexpr Op kOpGraphEntryPoint = 4182;
constexpr Op kOpGraph = 4183;
constexpr Op kOpTypeUntypedPointer = 4417;
constexpr Op kOpUntypedVariable = 4418;
constexpr Op kOpFma = 4427;
constexpr Op kOpExtInstWithForwardRefs = 4433;
constexpr Op kOpAbort = 5121;
constexpr Op kOpMemberDecorateId = 5127;
constexpr uint32_t kCapabilityLongComposites = 6089;
constexpr uint32_t kCapabilitySpecConditional = 6245;
constexpr uint32_t kCapabilityFunctionVariants = 6246;

/// The extended instruction sets that the IR tells apart.
enum class ExtSet : uint32_t { Unknown, Glsl, OpenCl, DebugInfo, NonSemantic };

// Instruction numbers shared by the OpenCL and NonSemantic debug information sets.
enum DebugOp : uint32_t {
  kDebugInfoNone = 0,
  kDebugScope = 23,
  kDebugNoScope = 24,
  kDebugInlinedAt = 25,
  kDebugDeclare = 28,
  kDebugValue = 29,
  kDebugFunctionDefinition = 101,
  kDebugLine = 103,
  kDebugNoLine = 104,
};

constexpr uint32_t kSpirv14 = 0x10400;

/// A step from an object to a part of it.
inline bool is_child_deref(Op op) { return op >= OpDerefStruct && op <= OpDerefWildcard; }
inline bool is_deref(Op op) { return op >= OpDerefStruct && op <= OpDerefCast; }
/// Debug records sit in blocks, but are not code: they count in no cost and stop no change.
inline bool is_debug_record(Op op) { return op >= OpDebugDeclare; }
inline bool is_branch(Op op) { return op >= OpBranch && op <= OpSwitch; }
inline bool is_return(Op op) { return op == OpReturn || op == OpReturnValue; }
bool is_terminator(Op op);
bool is_commutative(Op op);
bool is_type_op(Op op);
/// Whether each component of the result depends only on the same component of each vector operand.
bool is_componentwise(Op op);
bool is_componentwise_glsl(uint32_t instruction);

/// The name without "Op".
std::string_view op_name(Op op);
ExtSet ext_set_named(std::string_view name);

}  // namespace hone
