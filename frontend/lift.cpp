#include "frontend/lift.h"

#include <array>

#include "frontend/annotation_index.h"
#include "ir/builder.h"
#include "ir/cfg_edit.h"
#include "ir/declarations.h"
#include "ir/errors.h"
#include "ir/features.h"

namespace hone {
namespace {

constexpr uint32_t kDeepestConstruct = 1023;  // SPIR-V's universal limit

[[noreturn, gnu::cold, gnu::noinline]] void reject_id(uint32_t id, const char* fault) {
  throw InputError("id " + std::to_string(id) + " " + fault);
}

[[noreturn, gnu::cold, gnu::noinline]] void reject_place(Op op, const char* place) {
  throw InputError(std::string("Op").append(op_name(op)).append(" is out of place ").append(place));
}

// With these, a type or value may go on in later instructions, or exist only under a condition. The IR has neither.
void check_capability(uint32_t capability) {
  if (capability == kCapabilityLongComposites) throw LimitError("SPV_INTEL_long_composites is not supported");
  if (capability == kCapabilitySpecConditional || capability == kCapabilityFunctionVariants)
    throw LimitError("SPV_INTEL_function_variants is not supported; resolve the variants first");
}

bool belongs_in_function(Op op) {
  return (op >= OpFunctionParameter && op <= OpFunctionCall) || (op >= OpImageTexelPointer && op <= OpArrayLength) ||
         (op >= OpPhi && op <= OpUnreachable);
}

bool belongs_outside_function(Op op) { return op >= OpSourceContinued && op <= OpFunction && op != OpExtInst; }

class Lifter {
 public:
  Lifter(Words words, Module& m)
      : words_(words), m_(m), decoder_(words), annotations_(words[3], m), values_(words[3]) {}

  void run() {
    m_.version = words_[1];
    m_.generator = words_[2];
    for (uint32_t at = Decoder::kHeaderWords; at < words_.size(); at += words_[at] >> 16U) {
      const Words words = decoder_.words_at(at);
      const Op op = words[0] & 0xFFFFU;
      if (function_) {
        lift_in_function(decoder_.decode(at, op == OpSwitch && words.size() > 1 && is_narrow_integer(slot(words[1]))));
      } else if (op == OpEntryPoint || op == OpExecutionMode || op == OpExecutionModeId) {
        postponed_.push_back(at);  // they name what is not yet defined
      } else if (!annotations_.add(words)) {
        lift_global(decoder_.decode(at));
      }
    }
    if (function_) throw InputError("the module ends inside a function");
    for (const uint32_t at : postponed_) {
      if ((words_[at] & 0xFFFFU) == OpEntryPoint) {
        lift_entry_point(decoder_.words_at(at));
      } else {
        note_features(m_, m_.execution_modes.emplace_back(lift_plainly(decoder_.decode(at))));
      }
    }
    finish();
  }

 private:
  Value& slot(uint32_t id) {
    if (id == 0 || id >= values_.size()) reject_id(id, "is past the module's bound");
    return values_[id];
  }

  Value value(uint32_t id) {
    Value& known = slot(id);
    if (!known) {
      known = m_.reserve();
      forward_ids_.push_back(id);
    }
    return known;
  }

  Value defined(uint32_t id) {
    const Value known = slot(id);
    if (m_.is_erased(known)) reject_id(id, "is used before it is defined");
    return known;
  }

  bool is_narrow_integer(Value v) const { return is_int(m_, m_.type(v)) && bit_width(m_, m_.type(v)) <= 32; }

  Type type_of(const Instruction& inst) {
    if (inst.type == 0) return {};
    if (!is_type(m_, slot(inst.type))) reject_id(inst.type, "is used as a type, but is none");
    return Type(slot(inst.type));
  }

  const Operands& operands_of(const Instruction& inst) {
    operands_.clear();
    for (uint32_t i = 0; i < inst.operands.size(); ++i) {
      operands_.push_back(inst.is_id(i) ? value(inst.operands[i]) : lit(inst.operands[i]));
    }
    return operands_;
  }

  DecorationSet decorations_of(uint32_t id) {
    slot(id);
    if (!annotations_.mentions(id)) return DecorationSet::None;
    return annotations_.decorations(id, [this](uint32_t argument) { return value(argument); });
  }

  // The node for a result that is about to be defined, with its annotations.
  Value node_for(uint32_t id) {
    if (id == 0) return m_.reserve();
    Value& known = slot(id);
    if (!m_.is_erased(known)) reject_id(id, "is defined twice");
    if (!known) known = m_.reserve();
    if (annotations_.mentions(id)) {
      m_.set_decorations(known, decorations_of(id));
      m_.set_names(known, annotations_.names(id));
    }
    return known;
  }

  // Makes `id` stand for a node that other ids may share.
  void bind(uint32_t id, Value node) {
    Value& known = slot(id);
    if (!m_.is_erased(known)) reject_id(id, "is defined twice");
    if (known) m_.replace(known, node);
    known = node;
    if (annotations_.mentions(id) && m_.names(node) == Names::None) m_.set_names(node, annotations_.names(id));
  }

  Value lift_as(const Instruction& inst, OperandSpan operands) {
    const Value node = node_for(inst.result);
    m_.define(node, inst.op, type_of(inst), operands);
    m_.set_location(node, location_);
    if (inst.result != 0 && inst.type == 0) m_.set_flag(node, kUntypedResult);
    return node;
  }
  Value lift_plainly(const Instruction& inst) { return lift_as(inst, operands_of(inst)); }

  void lift_interned(const Instruction& inst) {
    const Type type = type_of(inst);
    const DecorationSet decorations = decorations_of(inst.result);
    const bool is_zero = inst.op == OpConstantNull && is_scalar(m_, type) && bit_width(m_, type) <= 64 &&
                         !type_has(m_, type, kHasOddFloat);
    const Value node = is_zero ? make_constant(m_, type, 0) : m_.intern(inst.op, type, operands_of(inst), decorations);
    bind(inst.result, node);
    if (m_.has_trait(node, kBuiltIn)) m_.globals.push_back(node);  // WorkgroupSize counts although nothing uses it
  }

  // Scalar nulls are lifted as zeros, but Vulkan lets only OpConstantNull initialize a Workgroup variable.
  void keep_null_initializer(const Instruction& inst, Value variable) {
    const uint32_t at = inst.op == OpVariable ? 1 : 2;
    if (inst.operands[0] != StorageClassWorkgroup || inst.operands.size() <= at) return;
    const Value initializer = m_.operand(variable, at);
    if (constant_bits(m_, initializer) == 0U)
      m_.set_operand(variable, at, m_.intern(OpConstantNull, m_.type(initializer), {}));
  }

  void lift_type(const Instruction& inst) {
    const Value known = slot(inst.result);
    if (m_.has_flag(known, kForwardPointer)) {
      complete_forward_pointer(m_, known, inst.op, operands_of(inst));
    } else if (inst.op == OpTypeStruct || inst.op == OpTypeOpaque) {
      note_features(m_, lift_plainly(inst));
    } else {
      lift_interned(inst);
    }
  }

  ExtSet set_of(const Instruction& inst) {
    if (m_.op(slot(inst.operands[0])) != OpExtInstImport) reject_id(inst.operands[0], "is no instruction set");
    return ExtSet{m_.extra(slot(inst.operands[0]))};
  }

  bool lift_line(const Instruction& inst) {
    if (inst.op != OpLine && inst.op != OpNoLine) return false;
    source_.line = inst.op == OpLine ? m_.intern(OpLine, {}, operands_of(inst)) : Value{};
    location_ = m_.add_location(source_);
    return true;
  }

  void lift_global(const Instruction& inst) {
    if (lift_line(inst)) return;
    switch (inst.op) {
      case OpNop: return;
      case OpCapability: check_capability(inst.operands[0]); [[fallthrough]];
      case OpExtension:
      case OpMemoryModel:
      case OpSamplerImageAddressingModeNV: return note_features(m_, m_.preamble.emplace_back(lift_plainly(inst)));
      case OpExtInstImport:
        m_.preamble.push_back(lift_plainly(inst));
        return m_.set_extra(m_.preamble.back(), static_cast<uint32_t>(ext_set_named(decode_string(inst.operands))));
      case OpString:
      case OpSource:
      case OpSourceContinued:
      case OpSourceExtension:
      case OpModuleProcessed: return m_.sources.push_back(lift_plainly(inst));
      case OpTypeForwardPointer: {
        if (m_.has_flag(slot(inst.operands[0]), kForwardPointer)) return;
        const Value pointer = node_for(inst.operands[0]);
        m_.define(pointer, OpTypePointer, {}, OperandList{lit(inst.operands[1]), void_type(m_)});
        return m_.set_flag(pointer, kForwardPointer);
      }
      case OpConstantTrue:
      case OpConstantFalse:
      case OpConstant:
      case OpConstantComposite:
      case OpConstantNull:
      case OpUndef: return lift_interned(inst);
      case OpFunction:
        in_trailer_ = true;
        function_ = m_.add_function(type_of(inst), inst.operands[0], node_for(inst.result));
        return m_.set_location(function_, location_);
      case kOpGraph:
      case kOpGraphEntryPoint: in_trailer_ = true; break;
      default:
        if (belongs_in_function(inst.op)) reject_place(inst.op, "outside a function");
        if (inst.result != 0 && inst.type == 0 && is_type_op(inst.op)) return lift_type(inst);
    }
    const Value global = lift_plainly(inst);
    if (inst.op == OpVariable || inst.op == kOpUntypedVariable) keep_null_initializer(inst, global);
    (in_trailer_ ? m_.trailer : m_.globals).push_back(global);
    note_features(m_, global);
    if ((inst.op == OpExtInst || inst.op == kOpExtInstWithForwardRefs) && set_of(inst) == ExtSet::DebugInfo) {
      debug_globals_.push_back(global);
    }
  }

  void append(Value inst) {
    m_.place(inst, block_);
    m_.set_location(inst, location_);
  }

  void lift_in_function(const Instruction& inst) {
    if (lift_line(inst)) return;
    if ((inst.op == OpLabel || inst.op == OpFunctionEnd || inst.op == OpFunctionParameter) ==
        static_cast<bool>(block_)) {
      if (inst.op == OpExtInst && set_of(inst) == ExtSet::DebugInfo && lift_debug(inst)) return;
      reject_place(inst.op, "in its function");
    }
    if (belongs_outside_function(inst.op)) reject_place(inst.op, "in a function");
    switch (inst.op) {
      case OpNop: return;
      case OpFunctionParameter:
        if (m_.is_defined(function_)) reject_place(inst.op, "after a block");
        return m_.body(function_).parameters.push_back(lift_plainly(inst));
      case OpFunctionEnd: function_ = {}; return;
      case OpLabel: block_ = m_.add_block(function_, node_for(inst.result)); return;
      case OpSelectionMerge:
        if (inst.operands.size() > 2) reject_place(inst.op, "with so many operands");
        [[fallthrough]];
      case OpLoopMerge: return m_.rewrite(block_, OpLabel, operands_of(inst));
      case OpPhi:
        if (inst.operands.size() % 2 != 0) reject_id(inst.result, "is a phi with half an entry");
        break;
      case OpUndef: return lift_interned(inst);
      case OpVariable: return lift_local(inst);
      case kOpUntypedVariable: return m_.body(function_).locals.push_back(lift_plainly(inst));
      case OpAccessChain:
      case OpInBoundsAccessChain:
      case OpPtrAccessChain:
      case OpInBoundsPtrAccessChain: return lift_chain(inst);
      case OpBitcast:
        if (lift_cast(inst)) return;
        break;
      case OpStore: return append_store(lift_plainly(inst));
      case OpCopyMemory:
        if (lift_copy(inst)) return;
        break;
      case OpCopyLogical:  // interning may have made its two types one
        if (m_.type(defined(inst.operands[0])) == type_of(inst)) return bind(inst.result, defined(inst.operands[0]));
        break;
      case OpExtInst:
        if (set_of(inst) == ExtSet::DebugInfo && lift_debug(inst)) return;
        break;
      default: break;
    }
    m_.place(lift_plainly(inst), block_);
    if (inst.op >= OpBranch && is_terminator(inst.op)) {
      block_ = {};
      source_ = {};
      location_ = Location::None;
    }
  }

  void lift_local(const Instruction& inst) {
    const Value variable = lift_as(inst, OperandList{lit(inst.operands[0])});
    check_variable(m_, variable);
    if (!is_local(m_, variable)) reject_id(inst.result, "is declared in a function, but not with Function storage");
    m_.body(function_).locals.push_back(variable);
    if (inst.operands.size() > 1) append(m_.create(OpStore, {}, {variable, value(inst.operands[1])}));
  }

  bool is_typed_pointer(Value v) const { return m_.op(m_.type(v)) == OpTypePointer; }

  // Under --relax-struct-store, the value may be of a like type. Passes expect the very one.
  void append_store(Value store) {
    m_.place(store, block_);
    const Value pointer = m_.operand(store, 0);
    const Value stored = m_.operand(store, 1);
    if (!is_struct(m_, m_.type(stored)) || !is_typed_pointer(pointer)) return;
    const Type wanted = pointee_of(m_, pointer);
    if (wanted != m_.type(stored) && match_logically(m_, m_.type(stored), wanted))
      m_.set_operand(store, 1, Builder(m_, store).emit(OpCopyLogical, wanted, {stored}));
  }

  // A deref like one that this block has just made is that one: producers repeat chains all the time.
  Value deref(Op op, Type type, OperandList operands, DecorationSet decorations, bool in_bounds) {
    const Value parent = operands.begin()[0].value();
    const uint32_t step = operands.begin()[1].word;
    Value& recent = recent_derefs_[hash_mix(parent.index << 10U, step) % recent_derefs_.size()];
    if (m_.block_of(recent) != block_ || m_.op(recent) != op || m_.operand(recent, 0) != parent ||
        m_.literal(recent, 1) != step || m_.type(recent) != type || m_.decorations(recent) != decorations ||
        m_.has_flag(recent, kInBounds) != in_bounds) {
      recent = m_.create(op, type, operands);
      m_.set_decorations(recent, decorations);
      m_.set_flag(recent, kInBounds, in_bounds);
      append(recent);
    }
    return recent;
  }

  void lift_chain(const Instruction& inst) {
    const bool steps_pointer = inst.op == OpPtrAccessChain || inst.op == OpInBoundsPtrAccessChain;
    const bool in_bounds = inst.op == OpInBoundsAccessChain || inst.op == OpInBoundsPtrAccessChain;
    const DecorationSet decorations = decorations_of(inst.result);
    const DecorationSet inner_decorations = m_.annotations.only(decorations, kNonUniform);
    const Type result = type_of(inst);
    Value pointer = defined(inst.operands[0]);
    if (!is_typed_pointer(pointer) || m_.op(result) != OpTypePointer)
      throw InputError("an access chain's base or result is not a pointer");
    if (inst.operands.size() == 1)
      pointer = deref(OpDerefCast, result, {pointer, lit(OpAccessChain)}, decorations, false);
    for (uint32_t i = 1; i < inst.operands.size(); ++i) {
      const bool is_last = i + 1 == inst.operands.size();
      const DecorationSet marks = is_last ? decorations : inner_decorations;
      const Value index = defined(inst.operands[i]);
      if (steps_pointer && i == 1) {
        const Operand stride = lit(array_stride(m_, m_.type(pointer)));
        pointer = deref(OpDerefPtrAsArray, is_last ? result : m_.type(pointer),
                        {pointer, index, stride, lit(kChainStep)}, marks, in_bounds);
        continue;
      }
      const Type parent = pointee_of(m_, pointer);
      const bool is_member = is_struct(m_, parent);
      const uint64_t member = is_member ? constant_bits(m_, index).value_or(kNone) : 0;
      if (member >= m_.operand_count(parent) || !m_.is_id(parent, static_cast<uint32_t>(member)) ||
          !is_type(m_, element_type(m_, parent, static_cast<uint32_t>(member))))
        throw InputError("an access chain leaves its type");
      const Type type =
          is_last ? result
                  : pointer_type(m_, storage_of(m_, pointer), element_type(m_, parent, static_cast<uint32_t>(member)));
      pointer = is_member ? deref(OpDerefStruct, type, {pointer, lit(static_cast<uint32_t>(member))}, marks, in_bounds)
                          : deref(OpDerefArray, type, {pointer, index}, marks, in_bounds);
    }
    bind(inst.result, pointer);
  }

  bool lift_cast(const Instruction& inst) {
    const Value source = value(inst.operands[0]);
    if (m_.op(type_of(inst)) != OpTypePointer || !is_typed_pointer(source)) return false;
    bind(inst.result, deref(OpDerefCast, type_of(inst), {source, lit(OpBitcast)}, decorations_of(inst.result), false));
    return true;
  }

  bool lift_copy(const Instruction& inst) {
    const Value target = value(inst.operands[0]);
    const Value source = value(inst.operands[1]);
    if (!is_typed_pointer(target) || !is_typed_pointer(source) || pointee_of(m_, target) != pointee_of(m_, source))
      return false;
    if (type_has(m_, pointee_of(m_, target), kHasUnknownLength)) return false;  // it may not be loadable
    std::array<Access, 2> sides;
    uint32_t at = 2;
    for (Access& side : sides) {
      if (at == inst.operands.size()) {
        side = sides[0];  // one set of memory operands serves both sides
        break;
      }
      side.mask = inst.operands[at++];
      if (!side.is_complete()) return false;
      if ((side.mask & MemoryAccessAlignedMask) != 0) side.alignment = inst.operands[at++];
    }
    Builder b(m_, block_);
    b.set_location(location_);
    b.copy(target, source, sides[0], sides[1]);
    return true;
  }

  bool lift_debug(const Instruction& inst) {
    const uint32_t fewest = inst.operands[1] == kDebugDeclare || inst.operands[1] == kDebugValue ? 5 : 2;
    if (inst.operands.size() < fewest) reject_id(inst.result, "is debug information that is cut short");
    switch (inst.operands[1]) {
      case kDebugScope: source_.scope = lift_plainly(inst); break;
      case kDebugNoScope: source_.scope = {}; break;
      case kDebugLine: source_.debug_line = lift_plainly(inst); break;
      case kDebugNoLine: source_.debug_line = {}; break;
      case kDebugFunctionDefinition: {
        Operands operands = operands_of(inst);
        operands.back() = weak(function_);
        m_.body(function_).debug_definition = lift_as(inst, operands);
        return true;
      }
      case kDebugDeclare:
      case kDebugValue: {
        if (!block_) return true;
        const Operands& all = operands_of(inst);
        Operands operands{all[0], all[2], weak(all[3].value())};
        operands.append(OperandSpan(all).subspan(4));
        append(m_.create(inst.operands[1] == kDebugValue ? OpDebugValue : OpDebugDeclare, {}, operands));
        m_.features.has_debug_records = true;
        return true;
      }
      default: return false;
    }
    location_ = m_.add_location(source_);
    return true;
  }

  void lift_entry_point(Words words) {
    if (words.size() < 4 || m_.op(defined(words[2])) != OpFunction)
      throw InputError("an entry point names no function");
    EntryPoint entry{words[1], Func(defined(words[2])), decode_string(words.subspan(3)), {}};
    for (size_t i = 4 + entry.name.size() / 4; i < words.size(); ++i) entry.interface.push_back(defined(words[i]));
    m_.body(entry.function).is_entry_point = true;
    m_.entry_points.push_back(std::move(entry));
  }

  // Describing a variable or function is no reason to keep it.
  void weaken(Value description) {
    Operands operands = m_.operands(description);
    for (Operand& operand : operands) {
      const Op op = operand.kind == Operand::Kind::Id ? m_.op(operand.value()) : Op{OpNop};
      if (op == OpVariable || op == OpFunction) operand = weak(operand.value());
    }
    m_.rewrite(description, m_.op(description), operands);
  }

  // A branch is lifted before its target, so only now can it be seen that every target is a block.
  void check_targets(Func fn) {
    const auto check = [&](Value target) {
      if (m_.op(target) != OpLabel || m_.function_of(Block(target)) != fn)
        throw InputError("a branch target is not a block of its function");
    };
    const auto check_successor = [&](Block target) {
      check(target);
      if (target == m_.entry(fn)) throw InputError("a branch leads to the first block of its function");
    };
    for (const Block block : m_.body(fn).blocks) {
      m_.for_each_id(block, check);
      for_each_successor(m_, block, check_successor);
      for_each_phi(m_, block, [&](Value phi) {
        for (uint32_t i = 1; i < m_.operand_count(phi); i += 2) check(m_.operand(phi, i));
      });
    }
  }

  // The validator refuses this too, but only after work that is cubic in the depth.
  void check_nesting(const Cfg& cfg) const {
    const auto is_too_deep = [&](Block block) { return cfg.depth(block) > kDeepestConstruct; };
    if (m_.features.structured && std::ranges::any_of(cfg.blocks(), is_too_deep))
      throw LimitError("control flow is nested deeper than the limit of " + std::to_string(kDeepestConstruct));
  }

  // A loop of several blocks may name its header as its continue target. Passes expect one of its own.
  void separate_continue_targets(Func fn) {
    const Cfg& cfg = cfg_of(m_, fn);
    for (const Block header : cfg.blocks()) {
      if (!is_loop_header(m_, header) || continue_of(m_, header) != header || cfg.predecessors(header).empty())
        continue;
      const Block last = cfg.predecessors(header).back();
      if (cfg.index(last) <= cfg.index(header) || is_header(m_, last)) continue;
      const Block latch = split_block(m_, m_.terminator(last));
      Builder(m_, last).branch(latch);
      m_.set_operand(header, 1, latch);
    }
  }

  void finish() {
    for (const uint32_t id : forward_ids_) {
      if (m_.is_erased(values_[id])) reject_id(id, "is never defined");
    }
    if (std::ranges::none_of(m_.preamble, [&](Value v) { return m_.op(v) == OpMemoryModel; })) {
      throw InputError("the module has no OpMemoryModel");
    }
    for (const Value description : debug_globals_) weaken(description);
    for (const Func fn : m_.functions) {
      check_targets(fn);
      if (m_.body(fn).blocks.size() < 2) continue;
      check_nesting(cfg_of(m_, fn));
      remove_unreachable_blocks(m_, fn);
      separate_continue_targets(fn);
    }
  }

  Words words_;
  Module& m_;
  Decoder decoder_;
  AnnotationIndex annotations_;
  std::vector<Value> values_;  // by id
  std::vector<uint32_t> forward_ids_;
  std::vector<uint32_t> postponed_;
  std::vector<Value> debug_globals_;
  std::array<Value, 128> recent_derefs_{};
  Operands operands_;
  Func function_;
  Block block_;
  SourceLocation source_;
  Location location_ = Location::None;
  bool in_trailer_ = false;
};

}  // namespace

std::unique_ptr<Module> lift(Words words, const LiftOptions& options) {
  if (words.size() < Decoder::kHeaderWords || words[0] != MagicNumber) throw InputError("not a SPIR-V module");
  if (words[3] > options.max_id_bound) {
    throw LimitError("the id bound " + std::to_string(words[3]) + " is past the limit of " +
                     std::to_string(options.max_id_bound) + "; see --max-id-bound");
  }
  auto m = std::make_unique<Module>(words.size() / 2 + 64);
  m->features.handles_are_values = options.handles_are_values;
  Lifter(words, *m).run();
  return m;
}

}  // namespace hone
