#pragma once
#include "ir/cfg.h"

namespace hone {

/// Turns one variable at a time into SSA values. Phis go on the iterated dominance frontier of its definitions,
/// and only where a question reaches them. The cost depends on the definitions, not on the size of the function.
class SsaBuilder {
 public:
  SsaBuilder(Module& m, const Cfg& cfg) : m_(m), cfg_(cfg) {}

  /// Starts a variable. `decorations` go on its phis.
  void begin(Type type, DecorationSet decorations = DecorationSet::None);
  /// Gives the value at the end of `block`; a later call for the same block wins. All come before any question.
  void define(Block block, Value value);
  Value value_at_start(Block block);
  Value value_at_end(Block block);
  /// The phis made for this variable so far.
  std::span<const Value> phis() const { return phis_; }

 private:
  struct Site {
    Block block;
    Value at_end;
    Value phi;
    bool joins = false;
  };
  /// From this preorder number on, the nearest dominating site.
  struct Span {
    uint32_t start;
    uint32_t site;
  };
  struct FrontierLink {
    Block block;
    uint32_t next;
  };

  uint32_t find_site(Block block) const;
  Site& site(Block block);
  void find_frontiers();
  void place_joins();
  Value phi_of(uint32_t site);
  Value look_up(Block block);
  void fill_phis();

  Module& m_;
  const Cfg& cfg_;
  Type type_;
  DecorationSet decorations_ = DecorationSet::None;
  std::vector<Site> sites_;
  std::vector<uint32_t> site_of_block_;  // stale entries are told apart by the site's block
  std::vector<Span> spans_;
  std::vector<Value> phis_;
  size_t filled_phis_ = 0;
  std::vector<uint32_t> frontier_heads_;
  std::vector<FrontierLink> frontier_links_;
};

/// Whether repair_ssa() can cope with `value` wherever it is used.
bool is_repairable(const Module& m, Value value);
/// After edges were added that pass by definitions, but never lead to their uses at run time: makes every use
/// dominated again, with phis or by repeating the instruction.
void repair_ssa(Module& m, Func fn);

}  // namespace hone
